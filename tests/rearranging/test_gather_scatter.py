"""Gather, Gatherb, Scatter, and what GatherMask shares with other calls."""

import numpy as np
import pytest

from hcclsim import asc, reg
from support import drain, ub
from support.kernels import CHIPS, floats, in_ub, launch, local_floats, on, twins

RANDOM = np.random.default_rng(2)
VALUES = RANDOM.permutation(512)
PLACES = RANDOM.permutation(256).astype(np.uint32)


def steps(address, step, count=64):
    """Offsets that count up by `step` bytes."""
    offsets = ub(asc.int32, count, address)
    asc.create_vec_index(offsets, 0, count)
    asc.muls(offsets, offsets, step, count)
    return offsets.reinterpret_cast(asc.uint32)


@pytest.mark.parametrize("dtype", [np.int8, np.float16, np.float32, np.int64])
def test_gather_and_scatter_by_count(dtype):
    values, size = VALUES.astype(dtype), np.dtype(dtype).itemsize

    def body(gathered, scattered, src, offsets):
        asc.gather(gathered, src, offsets, 3 * size, 200)
        asc.scatter(scattered, src, offsets, 3 * size, 200)

    empty = np.zeros(272, dtype)
    gathered, scattered, *_ = in_ub(body, empty, empty, values, PLACES * size)
    assert gathered.tolist() == [*values[3 + PLACES[:200]], *[0] * 72]
    expected = empty.copy()
    expected[3 + PLACES[:200]] = values[:200]
    assert scattered.tolist() == expected.tolist()


@pytest.mark.parametrize("chip", CHIPS)
def test_a_masked_gather_steps_over_a_whole_repeat_of_offsets(chip):
    values = VALUES.astype(np.float16)

    def body(dst, src, offsets):
        asc.gather(dst, src, offsets, 0, [0b101, 1], 2, 9)

    result, *_ = on(chip, lambda: in_ub(body, np.full(224, -1, np.float16), values, PLACES * 2))
    expected = np.full(224, -1, np.float16)
    expected[[0, 2, 64, 144, 146, 208]] = values[PLACES[[0, 2, 64, 128, 130, 192]]]
    assert result.tolist() == expected.tolist()


def test_a_masked_scatter_steps_through_its_source():
    def body(dst, src, offsets):
        asc.scatter(dst, src, offsets, 0, 3, 2, 1)

    result, *_ = in_ub(body, np.zeros(256, np.int32), VALUES.astype(np.int32), PLACES * 4)
    expected = np.zeros(256, np.int32)
    expected[PLACES[[0, 1, 2, 64, 65, 66]]] = VALUES[[0, 1, 2, 8, 9, 10]]
    assert result.tolist() == expected.tolist()


def test_gatherb_gives_the_vendors_example():
    def body(dense, spread, src, offsets):
        asc.gatherb(dense, src, offsets, 1, asc.GatherRepeatParams(0, 8))
        reg.asc_gather_datablock(spread, src, offsets, 0, 2, 1)

    src, offsets = np.arange(128, dtype=np.uint16), np.arange(224, -1, -32, dtype=np.uint32)
    arrays = np.zeros((8, 16), np.uint16), np.zeros((16, 16), np.uint16), src, offsets
    dense, spread, *_ = on("A2", lambda: in_ub(body, *arrays))
    assert dense.tolist() == spread[::2].tolist() == src.reshape(8, 16)[::-1].tolist()
    assert not spread[1::2].any()


def test_a_gather_carries_the_poison_of_only_what_it_takes():
    def body(x, y, step):
        src, dst = ub(asc.float32, 128), ub(asc.float32, 64, 512)
        asc.duplicate(src, 1.0, 64)
        asc.gather(dst, src, steps(1024, step), 0, 64)
        drain()
        asc.data_copy(y, dst, 64)

    assert not launch(lambda x, y: body(x, y, 4), *floats())
    [found] = launch(lambda x, y: body(x, y, 8), *floats())
    assert (found.rule, "bytes 128..255" in found.message) == ("uninitialised-data", True)


@twins("bad-offsets", "repeats an earlier one")
def test_a_scatter_to_one_place(x, y, faulty):
    u, v = local_floats()
    asc.duplicate(u, 1.0, 64)
    asc.scatter(v, u, steps(1024, 0 if faulty else 4), 0, 64)  # reported


@twins("bad-offsets", "not below 131072")
def test_the_950_has_narrow_offsets_for_halves(x, y, faulty):
    src, dst = ub(asc.half, 70000, 4096), ub(asc.half, 16)
    asc.gather(dst, src, steps(1024, 131072 if faulty else 131070, 2), 0, 2)  # reported


@twins("bad-offsets", "base address is 2")
def test_a_base_that_counts_elements(x, y, faulty):
    u, v = local_floats()
    asc.gather(v, u, steps(1024, 4), 2 if faulty else 8, 8)  # reported


@twins("uninitialised-data", "used as offsets", chips=CHIPS)
def test_offsets_that_were_never_written(x, y, faulty):
    u, v = local_floats()
    offsets = ub(asc.uint32, 64, 1024)
    asc.duplicate(offsets, 0, 8)  # reported
    asc.gather(v, u, offsets, 0, 9 if faulty else 8)  # reported


@twins("buffer-overrun", "Gather")
def test_an_offset_beyond_the_source(x, y, faulty):
    u, v = ub(asc.float32, 64), ub(asc.float32, 64, 2048)
    asc.gather(v, u, steps(1024, 8 if faulty else 4), 0, 64)  # reported


@twins("operands-overlap", "cannot work in place")
def test_a_gather_in_place(x, y, faulty):
    u, _ = local_floats()
    asc.gather(u[0 if faulty else 32], u, steps(1024, 4), 0, 32)  # reported


@twins("bad-vector-params", "only 16383 elements", chips=("A2",))
def test_a_count_of_more_than_255_repeats(x, y, faulty):
    src, dst = ub(asc.float32, 8), ub(asc.float32, 16384, 1024)
    offsets = ub(asc.uint32, 16384, 1 << 17)
    asc.duplicate(offsets, 0, 16384)
    asc.gather(dst, src, offsets, 0, 16384 if faulty else 16383)  # reported


@twins("pipe-race", "reads UB[0x40:0x44]")
def test_only_the_elements_that_are_gathered_can_race(x, y, faulty):
    src, dst = ub(asc.float32, 1024), ub(asc.float32, 64, 4096)
    offsets = steps(8192, 64)
    asc.data_copy(src[16 if faulty else 8], x, 8)  # reported
    asc.gather(dst, src, offsets, 0, 64)  # reported


@twins("operands-overlap", "before a later repeat reads it")
def test_gather_mask_may_pack_in_place_but_not_ahead(x, y, faulty):
    u = ub(asc.float32, 256)
    params = asc.GatherMaskParams(1, 2, 8, 0)
    asc.gather_mask(u[64 if faulty else 0], u, 1, False, 0, params)  # reported


@twins("bad-vector-params", "src1_repeat_stride is 256")
def test_gather_masks_pattern_stride_has_eight_bits(x, y, faulty):
    u, v = local_floats()
    asc.gather_mask(v, u, 1, False, 0, asc.GatherMaskParams(1, 1, 8, 255 + faulty))  # reported


def test_gather_mask_ends_counter_mode():
    def body(dst, src):
        asc.set_mask_count()
        asc.gather_mask(dst, src, 7, True, 8, asc.GatherMaskParams(1, 1, 8, 0))
        asc.duplicate(dst[8], -1, 4, 2, 1, 1)

    result, _ = on("A3", lambda: in_ub(body, np.zeros(24, np.int32), VALUES.astype(np.int32)))
    assert result.tolist() == [*VALUES[:8], *[-1, -1, -1, -1, 0, 0, 0, 0] * 2]


def test_the_c_api_packs_and_counts():
    def body(dst, src, bits):
        reg.asc_reduce_sync(dst, src, bits, 34)
        dst.set_value(7, reg.asc_get_rsvd_count())

    arrays = np.zeros(8, np.uint32), PLACES, np.uint32([0b1001, 0b110])
    assert on("A3", lambda: in_ub(body, *arrays))[0].tolist() == [
        *PLACES[[0, 3, 33]],
        0,
        0,
        0,
        0,
        3,
    ]


def test_scatter_needs_the_950():
    [found] = on("A3", lambda: launch(lambda: asc.scatter(*local_floats(), steps(1024, 4), 0, 8)))
    assert (found.rule, found.hint) == ("unsupported", "it needs --chip 950")
