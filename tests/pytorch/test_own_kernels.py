"""The user's kernels and operators, with npu tensors and torch's groups."""

import pytest
import torch
import torch.distributed as dist
import torch_npu  # noqa: F401

import hcclsim
from hcclsim import asc, host
from support import ROOT, drain, gm, ub
from support.cpp import needs_compiler
from support.operators import operator
from support.pytorch import start


@asc.jit
def double(x):
    tile = ub(asc.float32, 8)
    asc.data_copy(tile, gm(x), 8)
    drain()
    asc.muls(tile, tile, 2.0, 8)
    drain()
    asc.data_copy(gm(x), tile, 8)


@pytest.mark.hcclsim(strict=True)
def test_a_kernel_works_on_the_tensors_own_bytes():
    whole = torch.ones(3, 8, device="npu")
    double[1](whole[1])
    assert whole[:, 0].tolist() == [1, 2, 1]
    with pytest.raises(ValueError, match="not C-contiguous"):
        double[1](whole.T)


@pytest.mark.hcclsim(strict=True)
def test_a_function_is_registered_with_its_schema():
    def doubled(x):
        double[1](y := x.clone())
        return y

    entry = hcclsim.register_torch_op("ours::doubled(Tensor x) -> Tensor", doubled)
    assert entry is torch.ops.ours.doubled
    for device in ("npu:0", "cpu"):
        y = entry(torch.ones(8, device=device))
        assert (str(y.device), y.tolist()) == (device, [2] * 8)
    for schema, message in {
        "doubled": "must start with a name",
        "ours::other": "needs a whole schema",
        "ours::other(Tensor x": "torch cannot define ours::other",
        "ours::doubled(Tensor x) -> Tensor": "torch cannot define ours::doubled",
    }.items():
        with pytest.raises(ValueError, match=message):
            hcclsim.register_torch_op(schema, doubled)


@needs_compiler
@pytest.mark.slow
@pytest.mark.hcclsim(ranks=4, strict=True)
@pytest.mark.parametrize("by_name", [False, True])
def test_a_cpp_kernel_takes_a_torch_group_or_its_name(by_name):
    rank, (pair, _) = start(), dist.new_subgroups(2)
    name = pair._get_backend(torch.device("npu")).get_hccl_comm_name(rank)
    source = ROOT / "examples/cpp/op_kernel/all_reduce.cpp"
    kernel = hcclsim.load_kernel(source, "all_reduce", defines={"DTYPE_X": "float"})
    tiling = kernel.struct("AllReduceTiling")(count=100)
    command = asc.HcclCMDType.HCCL_CMD_ALLREDUCE
    config = host.Mc2CcTilingConfig(name, command, "AllReduce=level0:fullmesh")
    config.get_tiling(tiling.init)
    config.get_tiling(tiling.allReduce)
    x, y = torch.full((100,), float(rank), device="npu"), torch.empty(100, device="npu")
    kernel[1](x, y, None, tiling, groups=name if by_name else pair)
    assert y.unique().tolist() == [[1, 5][rank // 2]]


@needs_compiler
@pytest.mark.slow
@pytest.mark.hcclsim(ranks=4, strict=True)
def test_an_operator_takes_a_torch_group_and_returns_an_npu_tensor():
    rank, (pair, _) = start(), dist.new_subgroups(2)
    op = hcclsim.load_operator(ROOT / "examples/matmul_all_reduce_op")
    x = torch.eye(256, dtype=torch.bfloat16, device="npu")
    y = op(x * rank, x, group=pair)
    assert (y.device, y.dtype) == (torch.device("npu", rank), torch.bfloat16)
    assert torch.equal(y, x * [1, 5][rank // 2])


@needs_compiler
@pytest.mark.slow
@pytest.mark.hcclsim(strict=True)
def test_an_operator_is_registered_by_its_op_def_or_by_the_users_schema():
    op, x = operator("Affine"), torch.arange(128.0, device="npu").view(4, 32)
    plain = hcclsim.register_torch_op("ours::affine", op)
    assert torch.equal(plain(x), x / 2)
    assert torch.equal(plain(x, x[0], alpha=3.0), x * 3 + x[0])
    schema = "ours::affine_into(Tensor input, Tensor(a!) y, float alpha=4.0) -> ()"
    hcclsim.register_torch_op(schema, op)(x, y := torch.empty_like(x))
    assert torch.equal(y, x * 4)
