"""Where a failed job's diagnostics lie in its trace."""

import numpy as np
import pytest

import hcclsim
from hcclsim import asc, reg
from support import drain, errors, gm, ub
from support.hccl import FP32, SUM, connect, launch, make_tiling, mixed
from support.timing import LAUNCH_US, overlapped, round_chip, work
from support.traces import Trace, source_text
from support.windows import put, window

SERVER = "Hccl server hccl_world_group"


@pytest.fixture
def failed(tmp_path):
    def trace(job, ranks=1, base="A2"):
        errors(job, ranks, strict=True, chip=round_chip(tmp_path, base), trace=tmp_path / "t.json")
        return Trace(tmp_path / "t.json")

    return trace


def test_a_pipe_race_marks_the_round_in_which_it_happens(failed):
    @asc.jit
    def kernel(x):
        tile = ub(asc.float32, 6400)
        for number in range(4):
            asc.duplicate(tile, 1.0, 6400)
            if number != 2:
                drain()
            asc.data_copy(gm(x), tile, 6400)
            drain()

    trace = failed(lambda: kernel[1](np.zeros(6400, np.float32)))
    assert trace.marks() == [
        ("rank 0", "AIV 0 PIPE_MTE3", "DataCopy reads"),
        ("rank 0", "AIV 0 PIPE_V", "Duplicate writes"),
    ]
    for mark in trace.phase("i"):
        assert mark["name"] == "error[pipe-race]"
        assert trace.slices[trace.place(mark)].index(trace.holder(mark)) == 2


def test_a_race_in_a_vector_function_marks_that_call_of_it(failed):
    @reg.simd_vf
    def double(tile):
        value, mask = reg.vector_float(), reg.asc_create_mask_b32(reg.PAT_ALL)
        reg.asc_loadalign(value, tile)
        reg.asc_add(value, value, value, mask)
        reg.asc_storealign(tile, value, mask)

    @asc.jit
    def kernel(x):
        tiles = [ub(asc.float32, 64, 256 * number) for number in range(3)]
        for number in (0, 2, 1):
            asc.data_copy(tiles[number], gm(x), 64)
            if number != 1:
                drain()
        for tile in tiles:
            double(tile)

    trace = failed(lambda: kernel[1](np.zeros(64, np.float32)), base="950")
    [mark] = [each for each in trace.phase("i") if each["args"]["note"] == "asc_loadalign reads"]
    assert trace.slices[trace.place(mark)].index(trace.holder(mark)) == 1
    assert source_text(mark) == "double(tile)"


def test_a_window_race_is_marked_on_both_ranks(failed):
    def body(hccl):
        put(window(hccl, 0), hccl.get_rank_id())

    trace = failed(lambda: launch(body), 2, "A3")
    assert trace.marks() == [(f"rank {n}", "AIV 0 PIPE_MTE3", "DataCopy writes") for n in range(2)]


def test_a_race_with_the_server_marks_its_turn(failed):
    def body(hccl, x):
        handle = hccl.all_reduce(x, x, 64, FP32, SUM, 2)
        hccl.commit(handle)
        hccl.commit(handle)
        hccl.wait(handle)
        asc.data_copy(ub(asc.float32, 64), gm(x + 64), 64)
        hccl.wait(handle)

    trace = failed(lambda: launch(body, np.zeros(128, np.float32)), 2)
    marked = {trace.holder(each)["name"] for each in trace.phase("i")}
    assert marked == {"DataCopy", "turn 1 of AllReduce (handle 0)"}


def test_a_race_of_finalize_with_a_wait_marks_both_calls(failed):
    @mixed
    def kernel(tiling, x):
        hccl = connect(tiling)
        hccl.wait(hccl.all_reduce(x, x, 64, FP32, SUM, commit=True))
        hccl.finalize()

    trace = failed(lambda: kernel[2](make_tiling(), np.zeros(64, np.float32)))
    assert trace.marks() == [
        ("rank 0", "AIV 0 PIPE_S", "Finalize"),
        ("rank 0", "AIV 1 PIPE_S", "Wait"),
    ]


def test_each_blocked_call_of_a_deadlock_is_marked(failed):
    @mixed
    def kernel():
        work(1 + asc.get_block_idx())
        drain()
        if asc.get_block_idx() < 2:
            asc.sync_all()

    trace = failed(lambda: kernel[3]())
    assert trace.marks() == [("rank 0", f"AIV {n} PIPE_S", "blocked in SyncAll") for n in range(2)]
    blocked = [each for each in trace.phase("X") if each["cat"] == "blocked"]
    assert [each["ts"] - LAUNCH_US for each in blocked] == [1, 2]
    assert {(each["args"]["waits_for"], source_text(each)) for each in blocked} == {
        ("AIV 2", "asc.sync_all()")
    }


def test_a_deadlock_between_a_kernel_and_host_code(failed):
    def job():
        return hcclsim.world().barrier() if hcclsim.world().rank else overlapped(1, 3)

    trace = failed(job, 2)
    assert [mark[:2] for mark in trace.marks()] == [
        ("rank 0", "AIV 0 PIPE_S"),
        ("rank 0", SERVER),
        ("rank 1", "host stream"),
    ]
    assert trace.slices["rank 0", SERVER][0]["ts"] > LAUNCH_US + 3  # It was committed only then.
    assert len(trace.slices["rank 0", "AIV 0 PIPE_V"]) == 30


def test_a_rank_that_waits_for_a_failed_one_keeps_its_launch(failed):
    trace = failed(lambda: 1 / 0 if hcclsim.world().rank else overlapped(1, 3), 2)
    assert trace.marks() == [("rank 1", "host stream", "the rank's timeline ends here")]
    assert trace.whole["otherData"]["stopped_ranks"] == [0]
    assert len(trace.slices["rank 0", "AIV 0 PIPE_V"]) == 30
    assert trace.slices["rank 0", "AIV 0 PIPE_S"][-1]["cat"] == "blocked"


def test_another_error_marks_the_call_that_made_it(failed):
    @asc.jit
    def kernel(x):
        for start in (0, 1024):
            asc.data_copy(ub(asc.float32, 64, 4 * start), gm(x + start), 64)

    trace = failed(lambda: kernel[1](np.zeros(64, np.float32)))
    [mark] = trace.phase("i")
    assert trace.holder(mark) is trace.slices["rank 0", "AIV 0 PIPE_MTE2"][1]
