"""Kernel collectives against element-by-element references."""

import functools
import itertools

import ml_dtypes
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hcclsim
from hcclsim import asc
from support import error, run, slow
from support.hccl import FP16, FP32, INT32, SUM, launch, make_tiling

TYPES = {
    "INT8": np.int8,
    "INT16": np.int16,
    "INT32": np.int32,
    "FP16": np.float16,
    "FP32": np.float32,
    "BFP16": ml_dtypes.bfloat16,
    "INT64": np.int64,
    "UINT64": np.uint64,
    "UINT8": np.uint8,
    "UINT16": np.uint16,
    "UINT32": np.uint32,
    "FP64": np.float64,
    "HIF8": np.uint8,
    "FP8E4M3": ml_dtypes.float8_e4m3fn,
    "FP8E5M2": ml_dtypes.float8_e5m2,
}
REDUCIBLE = {"A3": list(TYPES)[:6], "A2": list(TYPES)[:6], "950": list(TYPES)[1:6]}
MOVABLE = {"A3": list(TYPES)[:12], "A2": list(TYPES)[:12], "950": sorted(set(TYPES) - {"UINT64"})}
OPS = {"SUM": np.add, "MAX": np.maximum, "MIN": np.minimum}
UNTOUCHED = 7


def prepare(hccl, op, send, recv, count, kind, reduce, stride, repeat):
    if op == "AllReduce":
        return hccl.all_reduce(send, recv, count, kind, reduce, repeat, commit=True)
    if op == "ReduceScatter":
        return hccl.reduce_scatter(send, recv, count, kind, reduce, stride, repeat, commit=True)
    call = hccl.all_gather if op == "AllGather" else hccl.all_to_all
    return call(send, recv, count, kind, stride, repeat, commit=True)


def reference(op, sends, count, stride, repeat, reduce):
    """The documented address formulas, one element at a time."""
    ranks, stride = range(len(sends)), stride or count
    recvs = np.full_like(sends, UNTOUCHED)
    for r, t, k in itertools.product(ranks, range(repeat), range(count)):
        at = t * count + k
        source = at + r * stride * (op in ("ReduceScatter", "AlltoAll"))
        if op in ("AllReduce", "ReduceScatter"):
            recvs[r, at] = functools.reduce(reduce, sends[:, source])
        else:
            for q in ranks:
                recvs[r, at + q * stride] = sends[q, source]
    return recvs


def collective(op, sends, count, type_name, reduce, stride, repeat, algorithm="fullmesh"):
    send = sends[hcclsim.world().rank].copy()
    recv = np.full_like(send, UNTOUCHED)
    kind = asc.HcclDataType[f"HCCL_DATA_TYPE_{type_name}"]
    arguments = count, kind, asc.HcclReduceOp[f"HCCL_REDUCE_{reduce}"], stride, repeat
    tiling = make_tiling(op, algorithm=algorithm)
    launch(lambda hccl, x, y: prepare(hccl, op, x, y, *arguments), send, recv, tiling=tiling)
    return recv


@pytest.mark.slow
@settings(max_examples=60)
@given(st.data())
def test_any_ranks_type_stride_and_repeat(data):
    op = data.draw(st.sampled_from(["AllReduce", "AllGather", "ReduceScatter", "AlltoAll"]))
    chip = data.draw(st.sampled_from(["950", "A3", "A2"]))
    type_name = data.draw(st.sampled_from((REDUCIBLE if "Reduce" in op else MOVABLE)[chip]))
    algorithms = ["pairwise"] if op == "AlltoAll" else ["ring", "doublering"]
    algorithm = data.draw(st.sampled_from(["fullmesh", *algorithms]))
    ranks, count, repeat = (data.draw(st.integers(1, most)) for most in (7, 20, 3))
    gap = data.draw(st.integers(0 if repeat > 1 else -1, 5))
    stride = 0 if gap < 0 else repeat * count + gap
    reduce = data.draw(st.sampled_from(list(OPS)))
    shape = ranks, ranks * (repeat * count + 5)
    sends = np.random.default_rng(count).integers(0, 16, shape).astype(TYPES[type_name])

    arguments = op, sends, count, type_name, reduce, stride, repeat, algorithm
    recvs = run(lambda: collective(*arguments), ranks, chip=chip)

    assert (
        np.array(recvs).tobytes()
        == reference(op, sends, count, stride, repeat, OPS[reduce]).tobytes()
    )


@pytest.mark.parametrize("chip", ["950", "A3", "A2"])
def test_every_type_and_reduce_op_that_the_chip_allows(chip):
    cases = [("AllGather", name, "SUM") for name in MOVABLE[chip]]
    cases += itertools.product(["AllReduce", "ReduceScatter"], REDUCIBLE[chip], OPS)
    values = np.random.default_rng(0).integers(0, 16, (3, 12))

    def job():
        return [collective(op, values.astype(TYPES[t]), 4, t, how, 0, 1) for op, t, how in cases]

    for case, *recvs in zip(cases, *run(job, 3, chip=chip), strict=True):
        op, name, how = case
        expected = reference(op, values.astype(TYPES[name]), 4, 0, 1, OPS[how])
        assert np.array(recvs).tobytes() == expected.tobytes(), case


@pytest.mark.parametrize(
    ("chip", "op", "type_name", "hint"),
    [
        ("950", "AllReduce", "INT8", "--chip A3 or A2"),
        ("950", "AllGather", "UINT64", "--chip A3 or A2"),
        ("A3", "ReduceScatter", "INT64", "no chip"),
    ],
)
def test_a_type_that_the_chip_lacks_is_refused(chip, op, type_name, hint):
    sends = np.ones((1, 4), TYPES[type_name])
    found = error(lambda: collective(op, sends, 4, type_name, "SUM", 0, 1), chip=chip)
    assert found.rule == "unsupported-collective"
    assert hint in found.hint


@pytest.mark.slow
@given(st.data())
def test_all_to_all_v_with_any_counts(data):
    ranks, repeat = data.draw(st.integers(1, 5)), data.draw(st.integers(1, 2))
    rng = np.random.default_rng(data.draw(st.integers(0, 999)))
    counts = rng.integers(0, 4, (ranks, ranks))  # from row to column
    sdispls, rdispls = ([10 * rng.permutation(ranks) for _ in range(ranks)] for _ in range(2))
    sends = rng.integers(100, 999, (ranks, 10 * ranks), np.int32)

    def job():
        r, recv = hcclsim.world().rank, np.full(10 * ranks, UNTOUCHED, np.int32)

        def body(hccl, x, y):
            mine = counts[r], sdispls[r], INT32, y, counts[:, r], rdispls[r], INT32
            hccl.all_to_all_v(x, *mine, repeat, commit=True)

        launch(body, sends[r].copy(), recv)
        return recv

    expected = np.full_like(sends, UNTOUCHED)
    for q, r in itertools.product(range(ranks), repeat=2):
        for k in range(repeat * counts[q, r]):
            expected[r, rdispls[r][q] + k] = sends[q, sdispls[q][r] + k]
    np.testing.assert_array_equal(run(job, ranks, chip="A3"), expected)


def summed_in_order(values, algorithm):
    """Each rank's slice in the order that the algorithm's description gives."""
    size, length = len(values), -(-values.shape[1] // len(values))
    result = np.empty_like(values[0])
    for index in range(values.shape[1]):
        owner, within = divmod(index, length)
        own_length = min(length, values.shape[1] - owner * length)
        backwards = algorithm == "doublering" and within >= -(-own_length // 2)
        if algorithm == "fullmesh":
            order = [owner, *(rank for rank in range(size) if rank != owner)]
        else:
            order = [(owner + (-hop if backwards else hop)) % size for hop in range(1, size + 1)]
        result[index] = functools.reduce(np.add, values[order, index])
    return result


@pytest.mark.parametrize("algorithm", ["fullmesh", "ring", "doublering"])
@pytest.mark.parametrize(("ranks", "count"), [(3, 67), *slow((3, 64), (8, 203))])
def test_the_selected_algorithm_fixes_the_bits(algorithm, ranks, count):
    values = np.random.default_rng(1).normal(size=(ranks, count)).astype(np.float16)
    arguments = "AllReduce", values, count, "FP16", "SUM", 0, 1, algorithm
    for recv in run(lambda: collective(*arguments), ranks, chip="A3"):
        np.testing.assert_array_equal(recv, summed_in_order(values, algorithm))


@pytest.mark.parametrize(
    ("chip", "algorithm", "sums"),
    [
        ("A3", "fullmesh", [2048, 2048, 2048]),
        ("A3", "ring", [2050, 2048, 2048]),  # the first slice adds 1 + 1 before it meets 2048
        ("A2", "ring", [2048, 2048, 2048]),  # only the A3 reads algConfig
    ],
)
def test_2048_plus_1_plus_1_depends_on_the_order(chip, algorithm, sums):
    values = np.repeat(np.float16([[2048], [1], [1]]), 3, axis=1)
    arguments = "AllReduce", values, 3, "FP16", "SUM", 0, 1, algorithm
    np.testing.assert_array_equal(run(lambda: collective(*arguments), 3, chip=chip), [sums] * 3)


@pytest.mark.parametrize("transport", ["auto", *slow("zmq")])
def test_buffers_longer_than_one_round(transport):
    count = 5_000_001  # 20 MB, against rounds of 8 MiB

    def values(rank):
        return np.random.default_rng(rank).random(count, np.float32)

    def job():
        x, gathered = values(hcclsim.world().rank), np.empty((3, count), np.float32)

        def body(hccl, x, gathered):
            hccl.all_gather(x, gathered, count, FP32, commit=True)
            hccl.all_reduce(x, x, count, FP32, SUM, commit=True)

        launch(
            body, x, gathered, tiling=make_tiling("AllGather", "AllReduce", algorithm="doublering")
        )
        a, b, c = inputs = [values(rank) for rank in range(3)]
        np.testing.assert_array_equal(gathered, inputs)
        orders = [b + c + a, c + b + a, c + a + b, a + c + b, a + b + c, b + a + c]
        edges = [0, 833_334, 1_666_667, 2_500_001, 3_333_334, 4_166_668, count]
        for order, (start, end) in zip(orders, itertools.pairwise(edges), strict=True):
            np.testing.assert_array_equal(x[start:end], order[start:end])
        return True

    assert run(job, 3, chip="A3", transport=transport) == [True] * 3


@pytest.mark.parametrize("type_name", ["INT8", "FP8E4M3"])
def test_the_950_widens_a_reduce_scatter_of_bytes(type_name):
    def job():
        send, recv = np.full(8, 96, TYPES[type_name]), np.zeros(4, np.float16)
        kind = asc.HcclDataType[f"HCCL_DATA_TYPE_{type_name}"]
        tiling = make_tiling(
            "ReduceScatter", configure=lambda c: c.set_reduce_type(SUM, FP16, kind)
        )
        body = lambda hccl, x, y: hccl.reduce_scatter(x, y, 4, kind, SUM, commit=True)  # noqa: E731
        launch(body, send, recv, tiling=tiling)
        return recv

    np.testing.assert_array_equal(run(job, 2), np.full((2, 4), 192))


def test_the_a2_can_skip_the_own_block():
    def job():
        send, recv = np.full(2, hcclsim.world().rank + 1, np.int32), np.zeros(4, np.int32)
        tiling = make_tiling("AllGather", configure=lambda c: c.set_skip_local_rank_copy(1))
        launch(lambda h, x, y: h.all_gather(x, y, 2, INT32, commit=True), send, recv, tiling=tiling)
        return recv.tolist()

    assert run(job, 2, chip="A2") == [[0, 0, 2, 2], [1, 1, 0, 0]]


@pytest.mark.parametrize("stride", [2**31, 2**61, 2**64 - 8])
def test_a_huge_stride_is_unused_on_one_rank_and_out_of_bounds_on_two(stride):
    def gather(hccl, x, y):
        hccl.wait(hccl.all_gather(x, y, 8, INT32, stride, commit=True))

    def job():
        launch(gather, np.arange(8, dtype=np.int32), y := np.zeros(16, np.int32))
        return y[:8].tolist()

    assert run(job) == [list(range(8))]
    assert error(job, 2).rule == "out-of-bounds"
