"""Every wait is in the trace, with its cause and its line. Times are worked out by hand."""

import itertools
import json

import numpy as np
import pytest

import hcclsim
from hcclsim import asc
from hcclsim._device.machine.recorded_pipe import RecordedPipe
from support import ROOT, command, drain, gm, run, ub
from support.hccl import launch, mixed
from support.timing import overlapped, round_chip, work
from support.traces import Trace, source_text
from support.windows import await_flag, put, window

V_MTE3 = asc.HardEvent.V_MTE3


@pytest.fixture
def traced(tmp_path):
    def trace(job, ranks=1, base="A2"):
        run(job, ranks, chip=round_chip(tmp_path, base), trace=tmp_path / "t.json")
        return Trace(tmp_path / "t.json")

    return trace


def test_sync_all_names_the_last_to_arrive(traced):
    @mixed
    def kernel():
        work((1, 3, 2)[asc.get_block_idx()])
        asc.sync_all()

    trace = traced(lambda: kernel[3]())
    for core in range(3):
        assert trace.waits(f"AIV {core} PIPE_S") == [("SyncAll", "AIV 1, the last to arrive", 3)]
    assert source_text(trace.slices["rank 0", "AIV 0 PIPE_S"][0]) == "asc.sync_all()"


@pytest.mark.parametrize("waits_first", [False, True])
def test_a_flag_stalls_its_pipe_from_when_the_wait_is_issued(traced, waits_first):
    @asc.jit
    def kernel():
        work(1)
        drain()
        if waits_first:
            asc.wait_flag(V_MTE3, 0)
        work(2)
        asc.set_flag(V_MTE3, 0)
        if not waits_first:
            asc.wait_flag(V_MTE3, 0)

    trace = traced(lambda: kernel[1]())
    assert trace.waits("AIV 0 PIPE_S") == [("PipeBarrier", "PIPE_V", 1)]
    assert trace.waits("AIV 0 PIPE_MTE3") == [("WaitFlag", "PIPE_V (V_MTE3)", 2)]


def test_a_queue_stalls_both_of_its_pipes(traced):
    @asc.jit
    def kernel(x):
        pipe, queue = asc.TPipe(), asc.TQue(asc.TPosition.VECIN, 1)
        pipe.init_buffer(queue, 1, 25600)
        for _ in range(2):
            tile = queue.alloc_tensor(asc.float32)
            asc.data_copy(tile, gm(x), 6400)
            queue.enque(tile)
            tile = queue.deque(asc.float32)
            asc.duplicate(tile, 0.0, 6400)
            queue.free_tensor(tile)

    trace = traced(lambda: kernel[1](np.zeros(6400, np.float32)))
    assert trace.waits("AIV 0 PIPE_V") == [("DeQue", "PIPE_MTE2 (MTE2_V)", 0.256)] * 2
    assert trace.waits("AIV 0 PIPE_MTE2")[0] == ("AllocTensor", "PIPE_V (V_MTE2)", 0.1)


@pytest.mark.parametrize(("base", "stalled"), [("A2", "PIPE_S"), ("950", "PIPE_MTE2")])
def test_a_cross_core_flag_names_its_last_setter(traced, base, stalled):
    @mixed
    def kernel():
        if asc.get_block_idx() == 0:
            work(2)
        asc.cross_core_set_flag(3, 0, asc.PipeID.PIPE_V)
        asc.cross_core_wait_flag(3, 0, asc.PipeID.PIPE_MTE2)

    trace = traced(lambda: kernel[2](), base=base)
    busy = sum(each["dur"] for each in trace.slices["rank 0", "AIV 0 PIPE_V"])
    expected = "CrossCoreWaitFlag", "flag 3 from AIV 0", pytest.approx(busy)
    assert trace.waits(f"AIV 1 {stalled}") == [expected]


@pytest.mark.slow
def test_a_mutex_names_the_pipe_that_held_it(traced):
    @asc.jit
    def kernel():
        for pipe in (asc.PipeID.PIPE_V, asc.PipeID.PIPE_MTE3):
            asc.Mutex.lock(2, pipe)
            if pipe is asc.PipeID.PIPE_V:
                work(1)
            asc.Mutex.unlock(2, pipe)

    [(call, awaited, _)] = traced(lambda: kernel[1](), base="950").waits("AIV 0 PIPE_MTE3")
    assert (call, awaited) == ("Mutex::Lock", "PIPE_V to unlock mutex 2")


def pass_a_flag(words, local):
    (asc.ib_wait if asc.get_block_idx() else asc.ib_set)(gm(words), local, 0, 0)


def take_turns(words, local):
    asc.init_determine_compute_workspace(gm(words), local)
    asc.wait_pre_block(gm(words), local)
    asc.notify_next_block(gm(words), local)


def meet_in_groups(words, _):
    barrier = asc.GroupBarrier(words, 1, 1)
    (barrier.wait if asc.get_block_idx() else barrier.arrive)(0)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("meet", "expected"),
    [
        (pass_a_flag, ("IBWait", "AIV 0 to raise the flag")),
        (take_turns, ("WaitPreBlock", "AIV 0 to end its turn")),
        (meet_in_groups, ("GroupBarrier::Wait", "AIV 0, the last of the other group")),
    ],
)
def test_a_wait_through_a_workspace_names_the_other_core(traced, meet, expected):
    @mixed
    def kernel(words):
        if asc.get_block_idx() == 0:
            work(2)
            drain()
        meet(words, ub(asc.int32, 64, at=32768))

    waits = traced(lambda: kernel[2](np.zeros(256, np.int32))).waits("AIV 1 PIPE_S")
    assert [(call, what) for call, what, time in waits if time > 1.9] == [expected]


def test_a_poll_names_the_write_that_ends_it(traced):
    def body(hccl):
        if hccl.get_rank_id() == 1:
            work(5)
            drain()
            put(window(hccl, 0), 7)
        else:
            await_flag(window(hccl, 0), 7)

    trace = traced(lambda: launch(body), 2, "A3")
    [poll] = [each for each in trace.slices["rank 0", "AIV 0 PIPE_S"] if each["dur"] > 1]
    write = trace.slices["rank 1", "AIV 0 PIPE_MTE3"][-1]
    assert (poll["name"], poll["args"]["waits_for"]) == ("polling", "DataCopy by AIV 0 of rank 1")
    assert "asc.data_copy(local :=" in source_text(poll)
    assert poll["ts"] + poll["dur"] == pytest.approx(write["ts"] + write["dur"])
    assert poll["dur"] > 5


def test_a_wait_for_the_server_names_its_turn(traced):
    trace = traced(lambda: overlapped(work_us=1), 2)
    turns = [what for name, what, _ in trace.waits("AIV 0 PIPE_S") if name == "Wait"]
    assert turns == [f"turn {number} of AllReduce (handle 0)" for number in range(2)]


def test_only_a_recorded_job_pays_for_its_waits(tmp_path, monkeypatch):
    @asc.jit
    def kernel():
        asc.duplicate(ub(asc.float32, 8), 0.0, 8)
        drain()

    monkeypatch.setattr(RecordedPipe, "__init__", lambda *_: 1 / 0)
    run(lambda: kernel[1]())
    with pytest.raises(hcclsim.SimulationError, match="ZeroDivisionError"):
        run(lambda: kernel[1](), trace=tmp_path / "t.json")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("example", "chip"), [("matmul_all_reduce_add.py", "950"), ("window_barrier.py", "A3")]
)
def test_waits_change_no_time_and_leave_no_gap_on_a_scalar_unit(tmp_path, example, chip):
    def launches(*options):
        job = ROOT / "examples" / example
        command(
            "launch", "-n", 2, "--chip", chip, "--report", tmp_path / "r.json", *options, job
        ).check_returncode()
        return json.loads((tmp_path / "r.json").read_text())["launches"]

    assert launches() == launches("--trace", tmp_path / "t.json")
    for (_, track), slices in Trace(tmp_path / "t.json").slices.items():
        gaps = [round(b["ts"] - a["ts"] - a["dur"], 3) for a, b in itertools.pairwise(slices)]
        assert min(gaps, default=0) >= 0, track
        if track.endswith("PIPE_S"):
            assert not any(gaps), track
            assert all(each["args"].get("waits_for") for each in slices if each["cat"] == "wait")
