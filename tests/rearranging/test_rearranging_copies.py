"""Slices, conversions between ND and NZ in UB, multi-dimensional copies, and the loop mode."""

import numpy as np
import pytest

from hcclsim import asc, reg
from support import drain, ub
from support.kernels import CHIPS, floats, launch, local_floats, on, outputs, twins

INWARD, OUTWARD = asc.DataCopyMVType.OUT_TO_UB, asc.DataCopyMVType.UB_TO_OUT


def fetched(copy, source, count):
    """The first `count` elements of a UB of zeros, after `copy(local, source)`."""

    def body(x, y):
        local = ub(x.dtype, count)
        asc.data_copy(local, y, count)
        drain()
        copy(local, x)
        drain()
        asc.data_copy(y, local, count)

    return outputs(body, source, np.zeros(count, source.dtype))[1]


def stored(copy, source, count):
    """`count` elements of GM, after `copy(target, local)` from a UB that holds `source`."""

    def body(x, y):
        asc.data_copy(local := ub(x.dtype, source.size), x, source.size)
        drain()
        copy(y, local)

    return outputs(body, source, np.zeros(count, source.dtype))[1]


def slices(*axes):
    return [asc.SliceInfo(*each) for each in axes]


@pytest.mark.parametrize("chip", CHIPS)
def test_slices_give_the_vendors_example(chip):
    whole = np.arange(1, 3 * 87 + 1, dtype=np.float32).reshape(3, 87)
    in_gm, in_ub = (
        slices((16, 70, 7, 3, 87), (0, 2, 1, 1, 3)),
        slices((0, 47, 0, 3, 48), (0, 1, 0, 1, 2)),
    )
    chosen = np.ix_([0, 2], [*range(16, 40), *range(47, 71)])

    def job():
        return (
            fetched(lambda dst, src: asc.data_copy(dst, src, in_ub, in_gm, 2), whole, 96),
            stored(
                lambda dst, src: asc.data_copy(dst, src, in_gm, in_ub, 2), whole[chosen], whole.size
            ),
        )

    inward, outward = on(chip, job)
    expected = np.zeros_like(whole)
    expected[chosen] = whole[chosen]
    assert (inward.tobytes(), outward.tobytes()) == (whole[chosen].tobytes(), expected.tobytes())


def test_a_slice_may_take_its_shape_from_the_tensor():
    whole = np.arange(4 * 3 * 20, dtype=np.int32).reshape(4, 3, 20)

    def copy(dst, src):
        src.set_shape_info(asc.ShapeInfo((20, 3, 4)))
        dst.set_shape_info(asc.ShapeInfo((8, 2, 2)))
        to, start = (
            slices((0, 7, 0, 1), *[(0, 1, 0, 1)] * 2),
            slices((3, 10, 0, 1), (1, 2, 0, 1), (0, 3, 2, 1)),
        )
        asc.data_copy(dst, src, to, start, 3)

    assert fetched(copy, whole, 32).tobytes() == whole[::3, 1:, 3:11].tobytes()


@twins("bad-copy-params", "spans 17 elements")
def test_an_end_index_that_is_one_too_far(x, y, faulty):
    u, _ = local_floats()
    asc.data_copy(u, x, slices((0, 15, 0, 2, 64)), slices((0, 15 + faulty, 0, 2, 64)))  # reported


@twins("bad-copy-params", "but its src slice has 1 lines of 3 bursts")
def test_slices_of_different_sizes(x, y, faulty):
    u, _ = local_floats()
    to, start = slices((0, 15, 0, 1, 64)), slices((0, 15 + 8 * faulty, 0, 1, 64))
    asc.data_copy(u, x, to, start)  # reported


@twins("bad-copy-params", "gaps in UB")
def test_a_gap_in_ub_that_is_not_whole_blocks(x, y, faulty):
    u, gap = ub(asc.float32, 64), 4 if faulty else 8
    asc.data_copy(u, x, slices((0, 15 + gap, gap, 1, 64)), slices((0, 15, 0, 1, 64)))  # reported


def test_nd_and_nz_give_the_vendors_examples():
    values = np.arange(1, 1025, dtype=np.float16)
    to_nz, to_nd = (
        asc.Nd2NzParams(1, 32, 32, 0, 32, 32, 1, 0),
        asc.Nz2NdParamsFull(1, 32, 32, 1, 32, 32, 1),
    )
    nz = fetched(lambda dst, src: asc.data_copy(dst, src, to_nz), values, 1024)
    nd = stored(lambda dst, src: asc.data_copy(dst, src, to_nd), values, 1024)
    assert nz.tolist() == values.reshape(32, 2, 16).swapaxes(0, 1).ravel().tolist()
    assert nd[:34].tolist() == [*range(1, 17), *range(513, 529), 17, 18]
    assert nd.tolist() == values.reshape(2, 32, 16).swapaxes(0, 1).ravel().tolist()


def test_strips_of_floats_have_16_columns_too():
    values, params = (
        np.arange(1, 513, dtype=np.float32),
        asc.Nz2NdParamsFull(2, 4, 32, 1, 4, 144, 40),
    )
    result = stored(lambda dst, src: asc.data_copy(dst, src, params), values, 4 * 144).reshape(
        4, 144
    )
    expected = np.zeros_like(result)
    for start, matrix in zip((0, 40), values.reshape(2, 4, 4, 16), strict=True):
        expected[:, start : start + 32] = np.hstack(matrix[:2])
    assert result.tolist() == expected.tolist()


@twins("bad-copy-params", "not a multiple of 16")
def test_nz_with_a_ragged_strip(x, y, faulty):
    asc.duplicate(u := ub(asc.float32, 256), 1.0, 256)
    drain()
    asc.data_copy(y, u, asc.Nz2NdParamsFull(1, 4, 24 if faulty else 32, 1, 4, 32, 1))  # reported


GRID = np.arange(1, 241, dtype=np.int16).reshape(2, 3, 5, 8)
LINES = GRID.reshape(30, 8)[:2]


@pytest.mark.parametrize(
    ("loops", "config", "expected"),
    [
        (
            ([1, 8], [1, 16], [8, 2], [3, 1], [5, 1]),
            {},
            np.pad(LINES, ((1, 1), (3, 5)), constant_values=-7),
        ),
        (
            ([1, 8], [1, 12], [8, 2]),
            {"is_nearest_value_mode": True, "loop_lp_size": 1, "loop_rp_size": 3},
            np.pad(LINES, (1, 3), "edge"),
        ),
        (([1, 0], [1, 8], [8, 6]), {}, np.tile(LINES[0], 6)),
        (([1, 8, 40, 120], [30, 1, 10, 5], [8, 5, 3, 2]), {}, GRID.transpose(3, 1, 0, 2)),
        (([3, 16, 80, 120], [1, 3, 9, 18], [3, 3, 2, 2]), {}, GRID[:, ::2, ::2, ::3]),
    ],
)
def test_multi_dimensional_copies(loops, config, expected):
    params = asc.NdDmaParams(asc.NdDmaLoopInfo(*loops), -7)
    result = fetched(
        lambda dst, src: asc.data_copy(dst, src, params, config=asc.NdDmaConfig(**config)),
        GRID,
        256,
    )
    assert result.tolist() == [*expected.ravel(), *[0] * (256 - expected.size)]


@twins("bad-copy-params", "overlap in UB")
def test_a_stride_that_forgets_the_padding(x, y, faulty):
    loops = asc.NdDmaLoopInfo([1, 8], [1, 8 if faulty else 9], [8, 2], [1, 0], [0, 0])
    asc.data_copy(ub(asc.float32, 64), x, asc.NdDmaParams(loops))  # reported


def test_the_gaps_of_a_multi_dimensional_copy_do_not_race():
    def body(x, y):
        u, v = local_floats()
        asc.duplicate(v, 1.0, 8)
        drain()
        asc.data_copy(y[8], v, 8)
        asc.data_copy(u, y, asc.NdDmaParams(asc.NdDmaLoopInfo([1, 16, 100], [1, 8, 16], [8, 2, 2])))

    assert not launch(body, *floats())


def test_the_loop_mode_gives_the_vendors_example():
    values = (np.arange(384) % 100 + 1).astype(np.int8)

    def copy(dst, src):
        asc.set_loop_mode_para(asc.LoopModeParams(2, 2, 96, 128, 192, 288), INWARD)
        asc.data_copy_pad(dst, src, asc.DataCopyExtParams(2, 48), mode=asc.PaddingMode.Compact)
        asc.reset_loop_mode_para(INWARD)

    expected = np.zeros(512, np.int8)
    for start, part in zip((0, 128, 288, 416), values.reshape(4, 96), strict=True):
        expected[start : start + 96] = part
    assert fetched(copy, values, 512).tolist() == expected.tolist()


def test_loops_belong_to_one_core_and_direction_and_end_with_their_reset():
    def body(x, y):
        u, start = ub(asc.float32, 64), 128 * asc.get_block_idx()
        if not start:
            reg.asc_set_ub2gm_loop1_stride(0, 64)
            reg.asc_set_ub2gm_loop_size(3, 1)
        asc.data_copy(u, x[1], 8)
        drain()
        asc.data_copy(y[start], u, 8)
        asc.reset_loop_mode_para(OUTWARD)
        asc.data_copy(y[start + 64], u, 8)

    result = outputs(body, *floats(), blocks=2)[1]
    assert np.flatnonzero(result == 1).tolist() == [0, 16, 32, 64, 128, 192]


@twins("bad-copy-params", "steps in UB")
def test_a_step_in_ub_that_is_not_whole_blocks(x, y, faulty):
    asc.set_loop_mode_para(asc.LoopModeParams(2, 1, 40, 40 if faulty else 64), INWARD)  # reported
    asc.reset_loop_mode_para(INWARD)


@pytest.mark.parametrize(
    "body",
    [
        lambda x, y: asc.set_loop_mode_para(asc.LoopModeParams(), INWARD),
        lambda x, y: asc.data_copy(
            ub(x.dtype, 8), x, asc.NdDmaParams(asc.NdDmaLoopInfo([1], [1], [8]))
        ),
    ],
)
def test_loops_need_the_950(body):
    [found] = on("A3", lambda: launch(body, *floats()))
    assert (found.rule, found.hint) == ("unsupported", "it needs --chip 950")
