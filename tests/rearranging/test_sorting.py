"""Sort32, MrgSort, and the high-level Sort with its helpers."""

import numpy as np
import pytest

from hcclsim import asc, host, reg
from support import drain, ub
from support.kernels import CHIPS, in_ub, launch, local_floats, on, refusal, twins

PAIR = np.dtype([("score", np.float32), ("index", np.uint32)])
HALF_PAIR = np.dtype([("score", np.float16), ("gap", np.uint16), ("index", np.uint32)])
SCORES = np.random.default_rng(3).integers(-20, 20, 160)  # Many are equal.
INDEXES = np.arange(1000, 1160, dtype=np.uint32)


def ranked(scores, indexes):
    """Python's sort is stable, even in reverse."""
    return sorted(
        zip(scores.tolist(), indexes.tolist(), strict=True), key=lambda x: x[0], reverse=True
    )


def merged_by_hand(queues, stops):
    queues, result = [list(each) for each in queues], []
    while all(queues) if stops else any(queues):
        result.append(max(filter(None, queues), key=lambda queue: queue[0][0]).pop(0))
    return result, [len(each) for each in queues]


@pytest.mark.parametrize(("dtype", "pair"), [(np.float16, HALF_PAIR), (np.float32, PAIR)])
def test_sort32_sorts_each_group_and_keeps_the_order_of_ties(dtype, pair):
    def body(dst, scores, indexes):
        asc.sort32(dst, scores, indexes, 5)

    result, *_ = in_ub(body, np.zeros(160, pair).view(dtype), SCORES.astype(dtype), INDEXES)
    expected = [ranked(SCORES[at : at + 32], INDEXES[at : at + 32]) for at in range(0, 160, 32)]
    assert result.view(pair)[["score", "index"]].reshape(5, 32).tolist() == expected


def test_nan_comes_first_and_the_zeros_tie():
    scores = np.full(32, -5, np.float32)
    scores[:6] = -0.0, np.inf, -np.inf, -np.nan, 0.0, 3e38

    def body(dst, scores, indexes):
        asc.sort32(dst, scores, indexes, 1)

    result, *_ = in_ub(body, np.zeros(64, np.float32), scores, INDEXES - 1000)
    assert result.view(PAIR)["index"].tolist() == [3, 1, 5, 0, 4, *range(6, 32), 2]


@twins("uninitialised-data", "DataCopy writes", chips=CHIPS)
def test_an_unpadded_tail_spoils_even_the_best_score(x, y, faulty):
    scores, indexes, dst = local_floats(3)
    asc.duplicate(scores, 1.0, 20 if faulty else 32)
    asc.duplicate(indexes, 0.0, 32)
    asc.sort32(dst, scores, indexes.reinterpret_cast(asc.uint32), 1)
    drain()
    asc.data_copy(y, dst, 8)  # reported


@twins("operands-overlap", "before a later repeat reads it")
def test_pairs_that_cover_later_scores(x, y, faulty):
    u = ub(asc.float32, 128)
    asc.sort32(u, u[0 if faulty else 64], ub(asc.uint32, 64, 1024), 2)  # reported


@pytest.mark.parametrize("stops", [False, True])
@pytest.mark.parametrize("lengths", [(5, 9), (7, 0, 3), (33, 20, 1, 40)])
def test_a_merge_is_that_of_a_plain_loop(lengths, stops):
    starts = [0, 41, 80, 117][: len(lengths)]  # A queue needs only the alignment of a pair.
    queues = [
        ranked(SCORES[at:][:n], INDEXES[at:][:n]) for at, n in zip(starts, lengths, strict=True)
    ]
    memory, taken = np.zeros(160, PAIR), [-1] * 4
    for at, queue in zip(starts, queues, strict=True):
        memory[at : at + len(queue)] = queue

    def body(dst, src):
        tensors = asc.MrgSortSrcList(*(src[2 * at] for at in starts))
        info = asc.MrgSort4Info([*lengths, 9, 9][:4], stops, 2 ** len(lengths) - 1)
        asc.mrg_sort(dst, tensors, info)
        if stops and all(lengths):
            asc.get_mrg_sort_result(taken)

    result, _ = in_ub(body, np.zeros(320, np.float32), memory.view(np.float32))
    expected, left = merged_by_hand(queues, stops)
    assert result.view(PAIR).tolist() == expected + [(0, 0)] * (160 - len(expected))
    if stops and all(lengths):
        assert taken == [*np.subtract(lengths, left), 0, 0][:4]


def test_repeats_of_a_merge_in_the_c_api():
    def body(dst, work, scores, indexes):
        reg.asc_bitsort_sync(work, scores, indexes, 8)
        reg.asc_mrgsort4(dst, [work[64 * at] for at in range(4)], 2, 32, 32, 32, 32, False, 15)

    scores, indexes = np.resize(SCORES, 256).astype(np.float32), np.arange(256, dtype=np.uint32)
    result, *_ = in_ub(body, *np.zeros((2, 512), np.float32), scores, indexes)
    expected = ranked(scores[:128], indexes[:128]) + ranked(scores[128:], indexes[128:])
    assert result.view(PAIR).tolist() == expected


@twins("bad-vector-params", "end to end")
def test_repeats_of_queues_that_lie_apart(x, y, faulty):
    u, v = local_floats(size=256)
    asc.duplicate(u, 1.0, 256)
    queues = asc.MrgSortSrcList(u, u[16], u[32], u[56 if faulty else 48])
    asc.mrg_sort(v, queues, asc.MrgSort4Info([8] * 4, False, 15, 2))  # reported


@twins("operands-overlap", "queue 2")
def test_a_merge_onto_a_queue(x, y, faulty):
    u = ub(asc.float32, 256)
    asc.duplicate(u, 1.0, 256)
    info = asc.MrgSort4Info([8, 8, 0, 0], False, 3)
    asc.mrg_sort(u[24 if faulty else 32], asc.MrgSortSrcList(u, u[16]), info)  # reported


@twins("result-not-ready", "stops when a queue is exhausted")
def test_the_counts_of_a_merge_that_does_not_stop(x, y, faulty):
    u, v = local_floats()
    asc.duplicate(u, 1.0, 64)
    asc.mrg_sort(v, asc.MrgSortSrcList(u, u[16]), asc.MrgSort4Info([8, 8, 0, 0], not faulty, 3))
    asc.get_mrg_sort_result([0] * 4)  # reported


def test_a_merge_of_one_queue_is_refused():
    def body(x, y):
        u, v = local_floats()
        asc.mrg_sort(v, asc.MrgSortSrcList(u), asc.MrgSort4Info([8, 0, 0, 0], False, 1))

    assert "valid_bit is 0b1;" in refusal(body)


@pytest.mark.parametrize("chip", CHIPS)
@pytest.mark.parametrize("dtype", [np.float16, np.float32])
def test_a_full_sort_from_concat_to_extract(chip, dtype):
    def job():
        size = host.get_sort_tmp_size(host.get_ascendc_platform(), 160, np.dtype(dtype).itemsize)

        def body(values, places, scores, indexes):
            kind = scores.dtype
            length = asc.get_sort_len(160, kind)
            pairs, tmp, concat = (
                ub(kind, length, 8192),
                ub(kind, length, 16384),
                asc.LocalTensor(kind),
            )
            assert tmp.get_length() == size == 1280
            asc.concat(concat, scores, tmp, 10)
            asc.sort(pairs, concat, indexes, tmp, 5, is_full_sort=True)
            asc.extract(values, places, pairs, 5)

        return in_ub(body, np.zeros(160, dtype), INDEXES * 0, SCORES.astype(dtype), INDEXES)

    values, places, *_ = on(chip, job)
    assert [*zip(values.tolist(), places.tolist(), strict=True)] == ranked(SCORES, INDEXES)


@twins("scratch-too-small", "needs 512 bytes", chips=CHIPS)
def test_a_full_sort_with_room_only_for_scores(x, y, faulty):
    scores, indexes, dst = ub(asc.float32, 64), ub(asc.uint32, 64, 256), ub(asc.float32, 128, 512)
    tmp = ub(asc.float32, 64 if faulty else 128, 1024)
    asc.sort(dst, scores, indexes, tmp, 2, is_full_sort=True)  # reported


@twins("uninitialised-data", "left in its scratch")
def test_only_a_full_sort_spoils_its_scratch(x, y, faulty):
    scores, indexes, dst, tmp = local_floats(4)
    asc.duplicate(ub(asc.float32, 256), 0.0, 256)
    asc.sort(dst, scores, indexes.reinterpret_cast(asc.uint32), tmp, 1, is_full_sort=faulty)
    drain()
    asc.data_copy(y, tmp, 64)  # reported


@twins("operands-overlap", "its source", chips=("A3",))
def test_scores_that_are_extracted_in_place(x, y, faulty):
    pairs, other = local_floats()
    values, indexes = (pairs, other) if faulty else (other, pairs)
    asc.extract(values, indexes.reinterpret_cast(asc.uint32), pairs, 1)  # reported


@pytest.mark.parametrize("is_descend", [False, True])
@pytest.mark.parametrize("dtype", [np.int8, np.uint16, np.float32, np.int64])
def test_the_950_sorts_by_radix(dtype, is_descend):
    scores = SCORES[:100].astype(dtype)

    def body(values, places, scores):
        config = asc.SortConfig(is_descend=is_descend)
        scratch = ub(asc.uint8, 4096, 8192)
        asc.sort(values, scores, 100, dst_index=places, shared_tmp_buffer=scratch, config=config)

    values, places, _ = in_ub(body, scores * 0, INDEXES[:100], scores)
    expected = sorted(range(100), key=scores.tolist().__getitem__, reverse=is_descend)
    assert (places.tolist(), values.tolist()) == (expected, scores[expected].tolist())


@twins("buffer-overrun", "Sort")
def test_a_merge_sort_takes_eight_bytes_of_dst_for_each_value(x, y, faulty):
    dst, src = ub(asc.float32, 32 if faulty else 64), ub(asc.float32, 32, 512)
    how = {
        "shared_tmp_buffer": ub(asc.uint8, 256, 1024),
        "config": asc.SortConfig(asc.SortType.MERGE_SORT),
    }
    asc.sort(dst, src, 32, **how)  # reported


def test_a_config_needs_the_950():
    [found] = on("A3", lambda: launch(lambda: asc.sort(*local_floats(), 32)))
    assert (found.rule, found.hint) == ("unsupported", "it needs --chip 950")


def test_the_scratch_of_a_radix_sort():
    def size(dtype, index_type, reuses, **flags):
        config = asc.SortConfig(**flags)
        return host.get_sort_max_min_tmp_size([1000], dtype, index_type, reuses, config)[1]

    def job():
        both = {"has_src_index": True, "has_dst_index": True}
        return [
            size(asc.uint32, asc.uint32, False),
            size(asc.half, asc.uint32, True, has_dst_index=True),
            size(asc.int64, asc.int64, False, **both),
            size(asc.int8, asc.uint32, False, has_dst_index=True),
        ]

    assert on("950", job) == [512 + 1024 * each for each in (11, 11, 23, 5)]
