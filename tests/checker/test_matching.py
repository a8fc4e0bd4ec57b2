"""Every collective is matched across ranks."""

import numpy as np
import pytest

import hcclsim
from hcclsim import asc
from support import error, errors, lines_of, run
from support.hccl import FP32, INT32, SUM, launch, make_tiling

MAX = asc.HcclReduceOp.HCCL_REDUCE_MAX
USUAL = {"count": 8, "data_type": INT32, "op": SUM, "repeat": 2}


@pytest.mark.parametrize(
    ("odd", "claim"),
    [
        ({"count": 4}, "rank 2 has count 4, but ranks 0-1, 3 have count 8"),
        ({"data_type": FP32}, "rank 2 has type float32, but ranks 0-1, 3 have type int32"),
        ({"op": MAX}, "rank 2 has reduce op max, but ranks 0-1, 3 have reduce op sum"),
        ({"repeat": 1}, "rank 2 has op Finalize, but ranks 0-1, 3 have op AllReduce"),
        ({"repeat": 3}, "rank 2 has op AllReduce, but ranks 0-1, 3 have op Finalize"),
    ],
)
def test_the_odd_rank_is_shown_against_the_majority(odd, claim):
    def body(hccl, x):
        hccl.all_reduce(x, x, **USUAL, commit=True)  # a later one of its kind must be checked too
        if hccl.get_rank_id() == 2:
            hccl.all_reduce(x, x, **USUAL | odd, commit=True)
        else:
            hccl.all_reduce(x, x, **USUAL, commit=True)

    def job():
        launch(body, np.zeros(32, np.int32))

    found = error(job, 4)
    assert (found.rule, found.rank, found.ranks) == ("collective-mismatch", 2, (2,))
    assert claim in found.message
    if "repeat" not in odd:
        assert ["odd" in line for line in lines_of(found)] == [True, False]


def test_the_first_rank_can_be_the_odd_one():
    found = error(lambda: hcclsim.world().all_gather(np.ones(2 + (hcclsim.world().rank > 0))), 3)
    assert "rank 0 has shape [2], but ranks 1-2 have shape [3]" in found.message


@pytest.mark.parametrize("transport", ["auto", "zmq"])
@pytest.mark.parametrize(
    ("call", "term"),
    [
        (lambda w: w.barrier() if w.rank else w.all_reduce(np.ones(1 << 17)), "op"),
        (lambda w: w.all_reduce(np.ones(1 << 17 * w.rank)), "shape"),
        (lambda w: w.broadcast(1, root=w.rank), "root"),
        (lambda w: hcclsim.new_group([w.rank]), "ranks"),
    ],
)
def test_host_collectives_are_matched(call, term, transport):
    found = error(lambda: call(hcclsim.world()), 2, transport=transport)
    assert f"rank 1 has {term} " in found.message


def test_ranks_must_select_one_algorithm():
    def job():
        tiling = make_tiling("AllReduce", algorithm=["ring", "fullmesh"][hcclsim.world().rank])
        x = np.zeros(32, np.int32)
        launch(lambda hccl, x: hccl.all_reduce(x, x, **USUAL, commit=True), x, tiling=tiling)

    assert "algorithm fullmesh" in error(job, 2, chip="A3").message
    assert run(job, 2, chip="A2") == [None, None]


def test_all_to_all_v_counts_are_matched_pair_by_pair():
    def body(hccl, x):
        expected = [2, 2, 3 if hccl.get_rank_id() == 1 else 2]
        hccl.all_to_all_v(
            x, [2] * 3, [0, 4, 8], INT32, x + 16, expected, [0, 4, 8], INT32, commit=True
        )

    found = error(lambda: launch(body, np.zeros(32, np.int32)), 3)
    assert "rank 2 sends 2 elements to rank 1, which expects 3" in found.message


def test_turns_may_be_split_into_handles_differently():
    def body(hccl, x):
        for start, repeat in [[(0, 3)], [(0, 1), (8, 2)]][hccl.get_rank_id()]:
            hccl.all_reduce(x + start, x + start, 8, INT32, SUM, repeat, commit=True)

    def job():
        launch(body, x := np.ones(24, np.int32))
        return x.tolist()

    assert run(job, 2, allow="collective-differs") == [[2] * 24] * 2
    assert {each.rule for each in errors(job, 2, strict=True)} == {"collective-differs"}
