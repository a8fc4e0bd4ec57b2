"""The values of the three fused matmuls, against torch on the CPU."""

import struct

import pytest
import torch
import torch.distributed as dist
import torch_npu

M, K, N = 8, 256, 24
HALVES = torch.float16, torch.bfloat16
job = pytest.mark.hcclsim


def whole(*shape, limit=2, dtype=torch.float16):
    """Small whole numbers keep every sum exact, in whatever order it is taken."""
    return torch.randint(-limit, limit + 1, shape).to(dtype)


def powers_of_two(*shape, dtype=torch.float32):
    return (2.0 ** torch.randint(-3, 0, shape)).to(dtype)


def on_npu(rank, **tensors):
    """Each tensor has a first axis of ranks."""
    return {name: each[rank].npu() for name, each in tensors.items()}


def assert_same(result, expected, dtype):
    assert (result.device.type, result.dtype) == ("npu", dtype)
    assert torch.equal(result.cpu(), expected.to(dtype))


@pytest.fixture(autouse=True)
def _seeded():
    torch.manual_seed(0)


@job(ranks=2)
def test_a_process_groups_name_serves_all_three_calls(world):
    torch.npu.set_device(world.rank)
    dist.init_process_group("hccl")
    hcom = dist.group.WORLD._get_backend(torch.device("npu")).get_hccl_comm_name(world.rank)
    for dtype in HALVES:
        x1, x2 = whole(2, M, K, limit=1, dtype=dtype), whole(2, N, K, limit=1, dtype=dtype)
        mine, weight = x1[world.rank].npu(), x2[world.rank].npu().t()
        total = (x1.float() @ x2.float().mT).sum(0)

        assert_same(torch_npu.npu_mm_all_reduce_base(mine, weight, hcom), total, dtype)
        share = torch.ops.npu.npu_mm_reduce_scatter_base.default(mine, weight, hcom, 2)
        assert_same(share, total.chunk(2)[world.rank], dtype)
        assert share.device == mine.device
        result, rows = torch_npu.npu_all_gather_base_mm(mine, weight, hcom, 2)
        assert_same(rows, x1.flatten(0, 1), dtype)
        assert_same(result, x1.flatten(0, 1).float() @ x2[world.rank].float().T, dtype)
        _, rows = torch_npu.npu_all_gather_base_mm(mine, weight, hcom, 2, gather_output=False)
        assert rows.shape == (0,)


@job(ranks=4)
def test_every_rank_adds_its_own_bias_and_x3(world):
    x1, x2, bias, x3 = whole(4, 2, 3, K), whole(4, K, N), whole(4, N), whole(4, 2, 3, N)
    result = torch_npu.npu_mm_all_reduce_base(
        hcom=world.name, **on_npu(world.rank, x1=x1, x2=x2, bias=bias, x3=x3)
    )
    expected = sum(x1[i].float() @ x2[i].float() + bias[i] + x3[i] for i in range(4))
    assert_same(result, expected, torch.float16)

    one_row_each = x1[:, :, :2].flatten(1, 2)
    share = torch_npu.npu_mm_reduce_scatter_base(
        hcom=world.name, world_size=4, **on_npu(world.rank, input=one_row_each, x2=x2, bias=bias)
    )
    expected = (one_row_each.float() @ x2.float() + bias[:, None]).sum(0)
    assert_same(share, expected[world.rank, None], torch.float16)


@job(ranks=2)
def test_a_product_is_summed_in_float32_and_rounded_before_it_travels(world):
    # Rank 0's product is 2051, which rounds to 2052. Summed in float16, it would stay at 2048.
    x1 = torch.zeros(2, 2, K, dtype=torch.float16)
    x1[0, :, :4] = torch.tensor([2048, 1, 1, 1])
    x1[1, :, 0] = -2048
    mine, ones = x1[world.rank].npu(), torch.ones(K, 1, dtype=torch.float16).npu()
    assert torch_npu.npu_mm_all_reduce_base(mine, ones, world.name).tolist() == [[4], [4]]
    assert torch_npu.npu_mm_reduce_scatter_base(mine, ones, world.name, 2).tolist() == [[4]]


@job(ranks=2, chip="A2")
def test_an_int8_weight_is_restored_by_tensor_channel_or_group(world):
    k = 80  # The last group of 32 rows is not full.
    x1, x2 = whole(2, M, k), whole(2, k, N, dtype=torch.int8)
    for shape, size in [((1,), 0), ((N,), 0), ((1, N), 0), ((3, N), 32)]:
        scale, offset = powers_of_two(2, *shape, dtype=torch.float16), whole(2, *shape, limit=1)
        given = on_npu(world.rank, x1=x1, x2=x2, antiquant_scale=scale, antiquant_offset=offset)
        result = torch_npu.npu_mm_all_reduce_base(
            hcom=world.name, antiquant_group_size=size, **given
        )
        rows = torch.arange(k) // 32 if size else ...
        expected = sum(
            x1[i].float() @ ((x2[i] + offset[i][rows]) * scale[i][rows]).float() for i in range(2)
        )
        assert_same(result, expected, torch.float16)


@job(ranks=2, chip="A2")
def test_int8_matrices_are_scaled_after_their_bias(world):
    x1, x2 = whole(2, M, K, limit=127, dtype=torch.int8), whole(2, K, N, limit=127).to(torch.int8)
    bias = whole(2, N, limit=1000, dtype=torch.int32)
    exact = (x1.long() @ x2.long() + bias[:, None]).float()
    scale, per_token = powers_of_two(N) / 64, powers_of_two(2, M)
    given = on_npu(world.rank, x1=x1, x2=x2, bias=bias) | {"hcom": world.name}
    for dequant_scale, has_tokens, dtype in [
        (torch_npu.npu_trans_quant_param(scale.npu()), False, torch.float16),
        (scale.npu(), True, torch.float16),
        (scale.bfloat16().npu(), False, torch.bfloat16),
        (scale.bfloat16().npu(), True, torch.bfloat16),
    ]:
        result = torch_npu.npu_mm_all_reduce_base(
            dequant_scale=dequant_scale,
            pertoken_scale=per_token[world.rank].npu() if has_tokens else None,
            **given,
        )
        partials = (exact * scale * (per_token[..., None] if has_tokens else 1)).to(dtype)
        assert_same(result, partials[0] + partials[1], dtype)


@job(ranks=4)
def test_quantised_communication_rounds_and_saturates_twice(world):
    x1, x2 = whole(4, 7, K, dtype=torch.int8), whole(4, K, N, dtype=torch.int8)
    first, second = torch.full([N], 0.5), 2 * powers_of_two(N) + 0.5
    result = torch_npu.npu_mm_all_reduce_base(
        hcom=world.name,
        dequant_scale=torch.ones(1).bfloat16().npu(),
        comm_quant_scale_1=first.bfloat16().npu(),
        comm_quant_scale_2=second.bfloat16().npu(),
        **on_npu(world.rank, x1=x1, x2=x2),
    )
    sent = (x1.float() @ x2.float() / first).round()
    summed = (sent.clamp(-128, 127).sum(0) * (first / second)).round()
    assert sent.max() > 127 < summed.max()
    assert_same(result, summed.clamp(-128, 127) * second, torch.bfloat16)


@job(ranks=2, chip="A3")
def test_the_sharded_calls_scale_int8_by_row_and_column(world):
    x1, x2 = whole(2, M, K, limit=50, dtype=torch.int8), whole(2, K, N, limit=50, dtype=torch.int8)
    by_row, by_column = powers_of_two(2, M, 1), powers_of_two(2, 1, N)
    mine, rank = [x1[world.rank].npu(), x2[world.rank].npu(), world.name, 2], world.rank
    plain = by_column[rank].npu()
    for options, dtype in [
        ({"x2_scale": plain}, torch.bfloat16),
        ({"x2_scale": torch_npu.npu_trans_quant_param(plain)}, torch.float16),
        (
            {"x2_scale": plain, "x1_scale": by_row[rank].npu(), "output_dtype": torch.float16},
            torch.float16,
        ),
    ]:
        left = x1 * (by_row if "x1_scale" in options else 1.0)
        result, rows = torch_npu.npu_all_gather_base_mm(*mine, comm_mode="aiv", **options)
        assert_same(rows, x1.flatten(0, 1), torch.int8)
        assert_same(result, left.flatten(0, 1) @ (x2 * by_column)[rank], dtype)
        share = torch_npu.npu_mm_reduce_scatter_base(*mine, comm_mode="aiv", **options)
        partials = (left @ (x2 * by_column)).to(dtype)
        assert_same(share, (partials[0] + partials[1]).chunk(2)[rank], dtype)


@job()
def test_a_packed_scale_keeps_19_bits(world):
    def packed(value, **options):
        return torch_npu.npu_trans_quant_param(torch.tensor([value]).npu(), **options).tolist()

    def word(value):
        return 1 << 46 | struct.unpack("I", struct.pack("f", value))[0]

    step = 2**-10
    assert packed(-1 - 1.75 * step) == [word(-1 - step)]
    assert packed(-1 - 1.75 * step, round_mode=1) == [word(-1 - 2 * step)]
    assert packed(1 + 0.5 * step, round_mode=1) == [word(1)]
    assert packed(1 + 1.5 * step, round_mode=1) == [word(1 + 2 * step)]
    offsets = torch.tensor([2.6, -1, 900]).npu()
    assert packed(1.0, offset=offsets) == [word(1) | bits << 37 for bits in (3, 511, 255)]


@job()
def test_autocast_and_the_default_device_change_nothing(world):
    x1, x2 = whole(M, K, limit=9), whole(K, N, limit=9)
    expected, x1, x2 = x1.float() @ x2.float(), x1.npu(), x2.npu()
    with torch.device("npu"), torch.autocast("cpu"), torch.autocast("npu", torch.bfloat16):
        result = torch_npu.npu_mm_all_reduce_base(x1, x2, world.name)
    assert_same(result, expected, torch.float16)


@job()
def test_backward_fails_and_does_not_drop_the_gradient(world):
    x, weight = whole(M, K), torch.nn.Parameter(whole(K, N).npu())
    result = torch_npu.npu_mm_all_reduce_base(x.npu(), weight, world.name)
    assert_same(result.detach(), x.float() @ weight.detach().cpu().float(), torch.float16)
    with pytest.raises(RuntimeError, match="npu_mm_all_reduce_base has no derivative"):
        (result.sum() + weight.sum()).backward()
    with torch.no_grad():
        assert not torch_npu.npu_mm_all_reduce_base(x.npu(), weight, world.name).requires_grad


@pytest.mark.slow
@job(ranks=2)
def test_a_call_works_among_torchs_own_distributed_tools(world):
    from torch.distributed import _functional_collectives
    from torch.distributed.tensor import DeviceMesh, distribute_tensor

    torch.npu.set_device(world.rank)
    dist.init_process_group("hccl")
    x1, x2 = whole(M, K), whole(K, N)
    expected, x1, x2 = 4 * x1.float() @ x2.float(), x1.npu(), x2.npu()

    def layer(x):
        return torch_npu.npu_mm_all_reduce_base(x, x2, world.name)

    not_waited_for = _functional_collectives.all_reduce(x1, "sum", dist.group.WORLD)
    assert_same(layer(not_waited_for), expected, torch.float16)
    compiled = torch.compile(lambda x: layer(2 * x), backend="eager")
    assert_same(compiled(x1), expected, torch.float16)
    with pytest.raises(RuntimeError, match="x1 is a DTensor"):
        layer(distribute_tensor(x1, DeviceMesh("npu", [0, 1])))
