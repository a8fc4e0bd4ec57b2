"""A report names the cause of a fault, and puts it ahead of its effects."""

import numpy as np
import pytest

import hcclsim
from hcclsim import asc
from support import ROOT, command, drain, error, errors, gm, lines_of, run, ub, write_job
from support.hccl import launch, mixed
from support.mutants import mutants_of
from support.windows import FLAGS, await_flag, get, put, window


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("effect", ["deadlock", "assertion"])
def test_a_race_comes_ahead_of_what_it_causes(effect, seed):
    @mixed
    def kernel(x):
        if asc.get_block_idx() == 1:
            put(x, 1)
        elif get(x) == 0:
            assert effect != "assertion"
            return
        asc.sync_all()

    assert errors(lambda: kernel[2](np.zeros(8, np.int32)), seed=seed)[0].rule == "core-race"


@pytest.mark.parametrize(("step", "severity"), [(0, "warning"), (1, "error")])
def test_two_writes_of_the_same_bytes_only_warn(step, severity):
    @asc.jit
    def in_gm(x):
        put(x, 5 + step * asc.get_block_idx())

    def in_a_window(hccl):
        put(window(hccl, 0), 5 + step * hccl.get_rank_id())

    def found(start, *arguments):
        try:
            diagnostics = start(*arguments).diagnostics
        except hcclsim.SimulationError as failure:
            diagnostics = failure.diagnostics
        return [(each.rule, each.severity) for each in diagnostics]

    def job():
        return found(in_gm[2], np.zeros(8, np.int32)) + found(launch, in_a_window)

    expected = [("core-race", severity), ("window-race", severity)]
    assert run(job, 2, chip="A3", strict=False)[0] == expected


def test_a_flag_that_overtakes_its_data_is_named():
    def body(hccl):
        target = window(hccl, 1)
        if hccl.get_rank_id() == 0:
            asc.duplicate(local := ub(asc.int32, 256), 1, 256)
            drain()
            asc.data_copy(gm(target), local, 256)
            asc.write_gm_by_pass_dcache(target + FLAGS, 1)
        else:
            await_flag(target + FLAGS, 1)
            asc.data_copy(ub(asc.int32, 256), gm(target), 256)

    found = error(lambda: launch(body), 2, chip="A3")
    assert lines_of(found)[-1] == "asc.write_gm_by_pass_dcache(target + FLAGS, 1)"
    assert "the flag can arrive before the data" in found.hint


def test_a_wait_that_an_earlier_launch_satisfies():
    def body(hccl, value):
        target = window(hccl, 1)
        if hccl.get_rank_id() == 0:
            put(target, value)
            put(target + FLAGS, 1)
        else:
            await_flag(target + FLAGS, 1)
            asc.data_copy(ub(asc.int32, 8), gm(target), 8)

    def job():
        for value in (1, 2):
            launch(body, value)
            hcclsim.world().barrier()

    assert (
        "satisfied by what rank 0 wrote in its launch 1"
        in errors(job, 2, chip="A3")[0].sites[-1].note
    )


def test_uninitialised_data_is_traced_back_through_its_copies():
    @asc.jit
    def kernel(scratch, y):
        first, second = ub(asc.int32, 16), ub(asc.int32, 16, at=64)
        asc.duplicate(first, 1, 8)
        drain()
        asc.data_copy(gm(scratch.cast(asc.int32)), first, 16)
        drain()
        asc.data_copy(second, gm(scratch.cast(asc.int32)), 16)
        drain()
        asc.data_copy(gm(y), second, 16)

    found = error(lambda: kernel[1](hcclsim.workspace(64), np.zeros(16, np.int32)))
    assert lines_of(found) == [
        "asc.data_copy(gm(y), second, 16)",
        "asc.data_copy(second, gm(scratch.cast(asc.int32)), 16)",
        "asc.data_copy(gm(scratch.cast(asc.int32)), first, 16)",
        "asc.duplicate(first, 1, 8)",
    ]


def test_a_matmul_that_reads_a_receive_buffer_is_told_to_wait():
    mutants = mutants_of(ROOT / "examples/mc2/all_gather_matmul.py")
    [no_wait] = [each for each in mutants if each.name.endswith("no wait #1")]
    found = errors(no_wait, 2, chip="A3")[0]
    assert (found.rule, found.core[:3]) == ("hccl-buffer-race", "AIC")
    assert found.hint.startswith("call wait on the handle first")


BARRIERS = """
    import operator, sys
    import hcclsim
    from support.hccl import launch
    from support.windows import get, put, window

    has_come = getattr(operator, sys.argv[1])

    def body(hccl):
        rank = hccl.get_rank_id()
        for epoch in (1, 2):
            put(window(hccl, 1 - rank), epoch)
            while not has_come(get(window(hccl, rank)), epoch):
                pass
        put(window(hccl, 1 - rank) + 128, 1)  # The fast rank then waits too, through no fault.
        while not get(window(hccl, rank) + 128):
            pass

    launch(body)
    """


@pytest.mark.slow
@pytest.mark.parametrize(("test", "status"), [("ge", 0), ("eq", 1)])
def test_seeds_find_a_wait_for_equality_that_a_fast_peer_skips(test, status, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "tests"))
    job = write_job(tmp_path, BARRIERS)
    ended = command("launch", "-n", "2", "--chip", "A3", "--seeds", "4", job, test)
    assert ended.returncode == status
    if status:
        assert "wait with >= and not with ==" in ended.stderr
        assert "--seed 1 " in ended.stderr
    assert ("seed 3 (4 of 4)" in ended.stderr) == (not status)


@pytest.mark.parametrize(
    ("flags", "words"),
    [(["--seeds", "0"], "from 1"), (["--seeds", "2", "--seed", "1"], "not both")],
)
def test_bad_seeds(flags, words, tmp_path):
    ended = command("launch", "-n", "1", *flags, write_job(tmp_path, "pass"))
    assert (ended.returncode, words in ended.stderr) == (2, True)
