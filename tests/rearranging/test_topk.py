"""TopK, with the host's size and tiling functions."""

import numpy as np
import pytest

from hcclsim import asc, host
from support import drain, ub
from support.kernels import CHIPS, in_ub, launch, on, twins

NORMAL, SMALL = asc.TopKMode
RADIX = asc.TopKAlgo.RADIX_SELECT
SCORES = np.random.default_rng(4).integers(0, 40, (3, 96))  # Many are equal.


def tiling_for(inner, rows, k, size=4, has_indexes=False, mode=NORMAL, is_largest=True):
    tiling, platform = asc.TopkTiling(), host.get_ascendc_platform()
    assert host.topk_tiling_func(
        platform, inner, rows, k, size, has_indexes, mode, is_largest, tiling
    )
    return tiling


def best(rows, k, is_largest):
    """The places of each row's best, by Python's stable sort."""
    return np.array(
        [
            sorted(range(len(row)), key=row.__getitem__, reverse=is_largest)[:k]
            for row in rows.tolist()
        ]
    )


@pytest.mark.parametrize("chip", CHIPS)
@pytest.mark.parametrize(
    ("dtype", "mode", "is_largest", "pitches"),
    [
        (np.float32, NORMAL, True, (8, 8)),
        (np.float16, NORMAL, False, (16, 8)),
        (np.float16, SMALL, False, (5, 5)),
    ],
)
def test_the_best_of_each_row(chip, dtype, mode, is_largest, pitches):
    rows = SCORES[:, : 32 if mode is SMALL else 96].astype(dtype)
    inner, size = rows.shape[1], rows.itemsize

    def job():
        platform, tiling = (
            host.get_ascendc_platform(),
            tiling_for(inner, 3, 5, size, False, mode, is_largest),
        )
        _, least = host.get_topk_max_min_tmp_size(
            platform, inner, 3, False, False, mode, is_largest, size
        )

        def body(values, places, src):
            scratch, info = ub(asc.uint8, least, 8192), asc.TopKInfo(3, inner, inner)
            asc.topk(
                values,
                places,
                src,
                None,
                None,
                scratch,
                5,
                tiling,
                info,
                is_largest,
                topk_mode=mode,
            )

        return in_ub(
            body, np.zeros((3, pitches[0]), dtype), np.zeros((3, pitches[1]), np.int32), rows
        )

    values, places, _ = on(chip, job)
    expected = best(rows, 5, is_largest)
    assert places[:, :5].tolist() == expected.tolist()
    assert values[:, :5].tolist() == np.take_along_axis(rows, expected, 1).tolist()


def test_given_indexes_and_finished_rows():
    rows = SCORES[:, :32].astype(np.float32)
    rows[2, 7] = np.nan  # It comes first even among the smallest.

    def body(values, places, src, indexes, finish):
        tiling, info = tiling_for(32, 3, 2, 4, True, NORMAL, False), asc.TopKInfo(3, 32, 32)
        flags = {"is_init_index": True, "is_has_finish": True}
        scratch = ub(asc.uint8, 512, 8192)
        asc.topk(values, places, src, indexes, finish, scratch, 2, tiling, info, False, **flags)

    outputs = np.zeros((3, 8), np.float32), np.zeros((3, 8), np.int32)
    inputs = rows, np.arange(100, 132, dtype=np.int32), np.array([False, True, False])
    places = on("A3", lambda: in_ub(body, *outputs, *inputs))[1]
    first, last = best(rows[:1], 2, False)[0], [7, np.nanargmin(rows[2])]
    assert places[:, :2].tolist() == [[*first + 100], [32, 32], [*np.add(last, 100)]]


@pytest.mark.parametrize("is_sorted", [True, False])
def test_the_950_selects_integers_by_radix_and_ignores_the_padding(is_sorted):
    rows, config = (
        (SCORES - 20).astype(np.int64),
        asc.TopKConfig(RADIX, asc.TopKOrder.SMALLEST, is_sorted),
    )

    def job():
        _, least = host.get_topk_radix_max_min_tmp_size(
            96, 3, 8, False, False, NORMAL, False, asc.int64, config
        )

        def body(values, places, src):
            scratch, info = ub(asc.uint8, least, 8192), asc.TopKInfo(3, 96, 70)
            asc.topk(
                values, places, src, None, None, scratch, 8, asc.TopkTiling(), info, config=config
            )

        return in_ub(body, np.zeros((3, 8), np.int64), np.zeros((3, 8), np.int32), rows)

    values, places, _ = on("950", job)
    expected = best(rows[:, :70], 8, False)
    assert places.tolist() == (expected if is_sorted else np.sort(expected)).tolist()
    assert values.tolist() == np.take_along_axis(rows, places, 1).tolist()


def operands(filled=64):
    src = ub(asc.float32, 64, 1024)
    asc.duplicate(src, 1.0, filled)
    return ub(asc.float32, 64), ub(asc.int32, 64, 512), src, None, None


@twins("scratch-too-small", "needs 1280 bytes", chips=CHIPS)
def test_scratch_without_room_for_indexes(x, y, faulty):
    scratch, info = ub(asc.uint8, 64 * (16 if faulty else 20), 4096), asc.TopKInfo(1, 64, 64)
    asc.topk(*operands(), scratch, 8, tiling_for(64, 1, 8), info)  # reported


@twins("bad-vector-params", "not made for this call", chips=CHIPS)
def test_a_tiling_for_another_k(x, y, faulty):
    tiling, scratch = tiling_for(64, 4, 6 if faulty else 7), ub(asc.uint8, 2048, 4096)
    asc.topk(*operands(), scratch, 7, tiling, asc.TopKInfo(1, 64, 64))  # reported


@twins("bad-vector-params", "multiple of 32")
def test_rows_that_are_not_padded(x, y, faulty):
    info, scratch = asc.TopKInfo(1, 40 if faulty else 64, 40), ub(asc.uint8, 2048, 4096)
    asc.topk(*operands(), scratch, 8, tiling_for(64, 1, 8), info)  # reported


@twins("uninitialised-data", "DataCopy writes")
def test_padding_that_was_never_written(x, y, faulty):
    tensors, scratch = operands(40 if faulty else 64), ub(asc.uint8, 2048, 4096)
    asc.topk(*tensors, scratch, 8, tiling_for(64, 1, 8), asc.TopKInfo(1, 64, 40))
    drain()
    asc.data_copy(y, tensors[0], 8)  # reported


def test_radix_needs_the_950():
    def body():
        info, config = asc.TopKInfo(1, 64, 64), asc.TopKConfig(RADIX)
        asc.topk(*operands(), 8, asc.TopkTiling(), info, config=config)

    [found] = on("A3", lambda: launch(body))
    assert (found.rule, found.hint) == ("unsupported", "it needs --chip 950")


@pytest.mark.parametrize(("chip", "small"), [("A3", 16 * 128 + 64), ("950", 12 * 128)])
def test_the_sizes_of_scratch(chip, small):
    def job():
        platform = host.get_ascendc_platform()
        return [
            host.get_topk_max_min_tmp_size(platform, 256, 4, False, True, NORMAL, True, 4),
            host.get_topk_max_min_tmp_size(platform, 32, 4, False, False, SMALL, False, 2),
        ]

    assert on(chip, job) == [(4096, 4096), (small, small)]
