"""What the fused matmuls refuse, and what they report."""

import re

import pytest
import torch
import torch.distributed as dist
import torch_npu

import hcclsim
from hcclsim._diagnostics.errors import is_our_bug

job = pytest.mark.hcclsim


def ones(*shape, dtype=torch.float16):
    return torch.ones(shape, dtype=dtype).npu()


def int8(*shape):
    return ones(*shape, dtype=torch.int8)


def all_reduce(group, **changes):
    arguments = {"x1": ones(4, 256), "x2": ones(256, 8), "hcom": group.name}
    return torch_npu.npu_mm_all_reduce_base(**arguments | changes)


def all_gather(group, **changes):
    arguments = {"x1": ones(4, 256), "x2": ones(256, 8), "world_size": group.size}
    return torch_npu.npu_all_gather_base_mm(hcom=group.name, **arguments | changes)[0]


def reduce_scatter(group, x1=None, **changes):
    arguments = {"x2": ones(256, 8), "hcom": group.name, "world_size": group.size}
    x1 = ones(4, 256) if x1 is None else x1
    return torch_npu.npu_mm_reduce_scatter_base(x1, **arguments | changes)


def report_of(call, group, **changes):
    with pytest.raises(hcclsim.SimulationError) as caught:
        call(group, **changes)
    (found,) = caught.value.diagnostics
    assert found.sites[0].file == __file__
    return f"{found.rule}: {found.message}"


@job(ranks=2)
def test_a_mistake_names_the_call_and_the_argument(world):
    floats, fp8 = ones(8, dtype=torch.float32), torch.ones(4, 256).to(torch.float8_e5m2).npu()
    weight = {"x2": int8(256, 8), "antiquant_scale": ones(8)}
    both = {"x1": int8(4, 256), "x2": int8(256, 8)}
    scaled = both | {"dequant_scale": ones(8, dtype=torch.bfloat16)}
    packed = both | {"x2_scale": ones(1, 8, dtype=torch.int64)}
    for call, changes, message in [
        (all_reduce, {"x2": torch.ones(256, 8).half()}, "x2 is on cpu, not on an NPU"),
        (all_reduce, {"x2": ones(256, 8).to("npu:1")}, "x1 is on npu:0 and x2 is on npu:1"),
        (all_reduce, {"x2": None}, "x2 must be a tensor, not None"),
        (all_reduce, {"hcom": world}, "hcom must be of type str"),
        (all_reduce, {"hcom": "tp"}, "no group of that name"),
        (all_reduce, {"bais": None}, "no argument bais; did you mean bias?"),
        (all_reduce, {"reduce_op": "max"}, "reduce_op must be 'sum', not 'max'"),
        (all_reduce, {"comm_turn": 2}, "comm_turn must be 0, not 2"),
        (all_reduce, {"x1": ones(256)}, "x1 must be 2-D or 3-D"),
        (all_reduce, {"x1": ones(256, 4).t()}, "x1 may not be transposed"),
        (all_reduce, {"x1": ones(4, 256).float()}, "bfloat16 or int8, not float32"),
        (all_reduce, {"x2": ones(8, 256)}, "differ in k"),
        (all_reduce, {"x2": ones(256, 8).bfloat16()}, "x2 must be float16 or int8, not bfloat16"),
        (all_reduce, {"bias": ones(1, 8)}, "bias must have shape (8,), not (1, 8)"),
        (all_reduce, {"x3": ones(8)}, "x3 must have shape (4, 8)"),
        (all_reduce, {"x1": fp8}, "does not model the 950's 8-bit floats"),
        (all_reduce, {"y_dtype": 15}, "leave y_dtype at its default"),
        (all_reduce, {"antiquant_scale": ones(8)}, "antiquant_scale must be None unless"),
        (all_reduce, {"x2": int8(256, 8)}, "antiquant_scale is needed"),
        (all_reduce, weight | {"dequant_scale": floats}, "dequant_scale must be None unless"),
        (all_reduce, weight | {"antiquant_group_size": 48}, "a multiple of 32"),
        (all_reduce, weight | {"antiquant_group_size": 64}, "must have shape (4, 8)"),
        (all_reduce, both, "dequant_scale is needed"),
        (all_reduce, both | {"dequant_scale": floats}, "npu_trans_quant_param"),
        (all_reduce, scaled | {"bias": ones(8)}, "bias must be int32"),
        (all_reduce, scaled | {"comm_quant_scale_1": ones(8)}, "comm_quant_scale_2 is needed"),
        (all_gather, {"world_size": 4}, "world_size is 4, but group 'hccl_world_group' has size 2"),
        (all_gather, {"world_size": 2.0}, "world_size must be an integer"),
        (all_gather, {"output_dtype": floats}, "output_dtype may not be a tensor"),
        (all_gather, {"gather_index": 1}, "gather_index must be 0"),
        (all_gather, {"x1": ones(1, 4, 256)}, "x1 must be 2-D"),
        (all_gather, {"x2_scale": floats}, "x2_scale must be None unless"),
        (all_gather, both, "x2_scale is needed"),
        (all_gather, packed | {"bias": ones(8)}, "does not model a bias other than zero"),
        (all_gather, packed | {"output_dtype": torch.bfloat16}, "the result is float16"),
        (reduce_scatter, {"x1": ones(3, 256)}, "must divide the 3 rows"),
        (reduce_scatter, {"comm_mode": "aicpu"}, "comm_mode must be"),
    ]:
        with pytest.raises(RuntimeError, match=rf"^npu_\w+.*{re.escape(message)}") as caught:
            call(world, **changes)
        assert not is_our_bug(caught.value)


@job(ranks=2, chip=["A2", "A3", "950"])
def test_each_chip_has_its_own_limits(world):
    quantised = {"x1": int8(4, 256), "x2": int8(256, 8), "x2_scale": ones(1, 8).float()}
    short = {"x1": ones(4, 255), "x2": ones(255, 8)}
    for call, changes, chips, message in [
        (all_gather, short, "A2 A3 950", "k to be from 256 to 65534, not 255"),
        (all_reduce, short, "A3", "is not supported"),
        (reduce_scatter, {"bias": ones(8)}, "A2 A3", "no bias other than zero"),
        (reduce_scatter, {"bias": 0 * ones(8)}, "", ""),
        (reduce_scatter, {"x1": ones(0, 256)}, "A2 A3", "no empty matrix"),
        (reduce_scatter, quantised, "A2 A3 950", "int8 matrices"),
        (reduce_scatter, quantised | {"comm_mode": "aiv"}, "950", "takes no int8"),
        (all_gather, {"comm_mode": "ccu"}, "A2 A3", "has no comm_mode 'ccu'"),
        (all_gather, {"comm_mode": "aiv", "gather_output": False}, "A2 A3 950", "'aiv'"),
    ]:
        if hcclsim.chip().name in chips:
            assert re.match(f"fused-limit: .*{message}", report_of(call, world, **changes))
        else:
            assert call(world, **changes).shape[1] == 8


@job(ranks=3, expect="fused-limit")
def test_three_ranks_are_reported(world):
    all_gather(world)


@job(ranks=3, allow=["fused-limit"])
def test_an_allowed_limit_gives_the_result(world):
    assert reduce_scatter(world, ones(3, 5), x2=ones(5, 2)).tolist() == [[15, 15]]


def test_one_rank_only_warns(capfd):
    assert hcclsim.run(lambda: all_gather(hcclsim.world())[0, 0].item(), 1) == [256]
    assert re.search(r"warning\[fused-limit\].*2, 4, 8, 16 or 32, not 1", capfd.readouterr().err)


@job(ranks=2, chip=["A2", "950"], strict=True)
def test_the_a2s_matmuls_must_share_a_group(world):
    other = hcclsim.new_group([0, 1], "other")
    all_gather(world)
    if hcclsim.chip().name == "A2":
        assert report_of(all_reduce, other).startswith("fused-group: ")
        assert all_gather(other, comm_mode="aiv").shape == (8, 8)
    else:
        assert all_reduce(other)[0, 0].item() == 512


def different_scales(world):
    scale = ones(8, dtype=torch.bfloat16)
    scales = {"comm_quant_scale_1": scale, "comm_quant_scale_2": scale + world.rank}
    all_reduce(world, x1=int8(4, 256), x2=int8(256, 8), dequant_scale=scale, **scales)


@pytest.mark.parametrize(
    ("call", "word"),
    [
        (lambda world: all_reduce(world, x1=ones(4 + world.rank, 256)), "shape"),
        (lambda world: (all_gather, all_reduce)[world.rank](world), "npu_all_gather_base_mm"),
        (different_scales, "comm_quant_scales"),
    ],
    ids=["shapes", "calls", "scales"],
)
def test_ranks_that_disagree_are_reported(call, word):
    with pytest.raises(hcclsim.SimulationError) as caught:
        hcclsim.run(lambda: call(hcclsim.world()), 2)
    (found,) = caught.value.diagnostics
    assert (found.rule, found.sites[0].file) == ("collective-mismatch", __file__)
    assert word in found.message


@job(ranks=2, expect="missing-work-wait")
def test_an_input_that_a_collective_still_writes_is_reported(world):
    dist.init_process_group("hccl")
    x1 = ones(4, 256)
    dist.all_reduce(x1, group=dist.new_group(), async_op=True)
    all_reduce(world, x1=x1)
