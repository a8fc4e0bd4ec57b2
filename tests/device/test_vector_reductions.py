"""ReduceSum in each chip's order, and ReduceMax and ReduceMin."""

import numpy as np
import pytest

from hcclsim import asc
from support import ub
from support.kernels import CHIPS, floats, in_ub, launch, local_floats, on, twins


def reduced(call, values, *args, **keywords):
    """The first elements of a destination that is aligned only to its element."""

    def body(dst, src):
        call(dst[1], src, ub(src.dtype, 256, at=65536), *args, **keywords)

    return in_ub(body, np.full(4, 7, values.dtype), values)[0][1:]


def tree(terms):
    """Of a power of two of terms, or fewer and then zeros."""
    half = 1 << (len(terms) - 1).bit_length() >> 1
    return terms[0] if len(terms) == 1 else tree(terms[:half]) + tree(terms[half:])


def in_sequence(terms):
    return terms[0] if len(terms) == 1 else in_sequence(terms[:-1]) + terms[-1]


@pytest.mark.parametrize("chip", CHIPS)
def test_sums_follow_the_chips_order(chip):
    random = np.random.default_rng(0)
    cases = [
        random.normal(size=count).astype(dtype)
        for dtype in (np.float16, np.float32)
        for count in (1, 7, 64, 129, 250, 257, 512, 513, 1000, 3001)
    ]
    sums = on(chip, lambda: [reduced(asc.reduce_sum, each, len(each)) for each in cases])
    for values, result in zip(cases, sums, strict=True):
        lanes = 256 // values.itemsize
        repeats = np.pad(values, (0, -len(values) % lanes)).reshape(-1, lanes)
        if chip == "A3":
            expected = in_sequence([tree(each) for each in repeats])
        else:
            expected = tree(in_sequence(repeats) if values.nbytes <= 1024 else values)
        assert list(result) == [expected, 7, 7]


def test_the_orders_differ():
    values = np.zeros(5 * 128, np.float16)
    values[::128] = 2048, 0, 1, 1, 0
    assert on("A3", lambda: reduced(asc.reduce_sum, values, 640))[0] == 2048
    assert on("A3", lambda: reduced(asc.reduce_sum, values, 128, 5, 8))[0] == 2050
    assert reduced(asc.reduce_sum, values, 640)[0] == 2050
    assert reduced(asc.reduce_sum, values, 512)[0] == 2048


def test_a_masked_sum_skips_lanes_and_blocks():
    values = np.arange(400, dtype=np.int32)
    expected = sum(values[80 * repeat :][:10].sum() for repeat in range(5))
    assert reduced(asc.reduce_sum, values, mask=10, repeat_time=5, src_rep_stride=10)[0] == expected


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.int16])
@pytest.mark.parametrize(("call", "sign"), [(asc.reduce_max, 1), (asc.reduce_min, -1)])
def test_extremes_come_with_their_lowest_index(call, sign, dtype):
    values = np.full(320, -9 * sign, dtype)
    values[[200, 290]], values[300] = -2 * sign, sign
    assert list(reduced(call, values, 300)) == [-2 * sign, 7, 7]
    result = reduced(call, values, 300, True)
    assert (result[0], result.view(f"u{values.itemsize}")[1], result[2]) == (-2 * sign, 200, 7)


@twins("uninitialised-data", "padding", chips=CHIPS)
def test_a_sum_over_the_padded_length(x, y, faulty):
    u, v = local_floats()
    asc.data_copy_pad(u, x, asc.DataCopyExtParams(1, 20))
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)
    asc.reduce_sum(v, u, v, 8 if faulty else 5)
    v.get_value(0)  # reported


@twins("uninitialised-data", "left in its temporary buffer", chips=["A3"])
def test_a_source_that_was_also_the_scratch(x, y, faulty):
    u, v = local_floats(2, 256)
    asc.duplicate(u, 1.0, 256)
    asc.reduce_max(v, u, u if faulty else v, 256)
    assert v.get_value(0) == 1
    u.get_value(0)  # reported


@twins("buffer-overrun", chips=["A3"])
def test_a_scratch_that_is_too_small(x, y, faulty):
    u, v = local_floats(2, 1024)
    asc.reduce_max(v, u, ub(asc.float32, 8 if faulty else 32, at=8192), 1024)  # reported


@pytest.mark.parametrize("reduce", [asc.whole_reduce_sum, asc.block_reduce_sum])
def test_a_partial_reduction_of_unwritten_lanes_is_uninitialised(reduce):
    def kernel(x, y):
        results, source = local_floats()
        reduce(results, source, 64, 1, 1, 1, 8)
        results.get_value(0)

    assert [each.rule for each in launch(kernel, *floats())] == ["uninitialised-data"]
