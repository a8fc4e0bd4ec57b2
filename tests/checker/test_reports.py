"""What a report looks like, and that it repeats."""

import os
import pty
import shlex
import sys
from contextlib import ExitStack

import numpy as np
import pytest

import hcclsim
from hcclsim import asc
from hcclsim._rules.registry import RULES
from support import HCCLSIM, command, complaints, drain, errors, gm, run, slow, ub, write_job
from support.hccl import INT32, SUM, launch
from support.processes import execute, read_until, started

RACY_JOB = """
    import numpy as np
    from hcclsim import asc

    @asc.jit
    def kernel(x):
        source, local = asc.GlobalTensor(), asc.LocalTensor(asc.int32, tile_size=8)
        source.set_global_buffer(x)
        asc.data_copy(local, source, 8)
        asc.duplicate(local, 1, 8)  # \x1b[2J

    kernel[72](np.zeros(8, np.int32))
    """


def test_one_finding_on_every_rank_and_core_is_printed_once(tmp_path):
    write_job(tmp_path, RACY_JOB, "my job.py")
    result = command("launch", "-n", 16, "--seed", 0, "my job.py", "--size", "1 2", cwd=tmp_path)
    assert result.returncode == 1
    assert result.stderr.splitlines() == [
        "error[pipe-race]: AIV 0 writes UB[0x0:0x20] while PIPE_MTE2 may still be writing them",
        "  my job.py:8  asc.data_copy(local, source, 8)",
        "      written by AIV 0 on PIPE_MTE2 (DataCopy)",
        "  my job.py:9  asc.duplicate(local, 1, 8)  # \\x1b[2J",
        "      written by AIV 0 on PIPE_V (Duplicate)",
        "  on: ranks 0-15; AIV 0-71",
        "  hint: call set_flag(HardEvent.MTE2_V) after the first and wait_flag(HardEvent.MTE2_V) "
        "before the second",
        "",
        "Reproduce with: hcclsim launch -n 16 --chip 950 --seed 0 'my job.py' --size '1 2'",
    ]


@pytest.mark.slow
def test_a_report_stays_short_at_64_ranks_by_72_cores(tmp_path):
    report = command("launch", "-n", 64, write_job(tmp_path, RACY_JOB)).stderr
    assert "on: ranks 0-63; AIV 0-71" in report
    assert len(report.splitlines()) == 9


def test_the_last_line_reproduces_the_report(tmp_path):
    words = "--seed 7 --chip a2 --strict --allow misaligned --transport zmq".split()  # noqa: SIM905
    first = command("launch", "-n", 3, *words, write_job(tmp_path, RACY_JOB)).stderr
    again = shlex.split(first.splitlines()[-1].removeprefix("Reproduce with: hcclsim "))
    assert "error[pipe-race]" in first
    assert command(*again).stderr == first


def test_plain_python_prints_the_report_and_no_traceback(tmp_path):
    job = write_job(tmp_path, RACY_JOB)
    result = execute(sys.executable, job)
    assert (result.returncode, result.stderr[:16]) == (1, "error[pipe-race]")
    assert "Traceback" not in result.stderr


@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_colour_on_a_terminal(no_color, coloured, tmp_path):
    screen, terminal = pty.openpty()
    environment = {**os.environ, "NO_COLOR": no_color, "TERM": "xterm"}
    words = [*HCCLSIM, "launch", "-n", "1", write_job(tmp_path, RACY_JOB)]
    execute(*words, stderr=terminal, env=environment)
    shown = read_until(screen, "Reproduce with")
    os.close(terminal)
    os.close(screen)
    assert "pipe-race" in shown
    assert ("\x1b[" in shown) == coloured


def test_check_none_lets_a_race_pass(tmp_path):
    result = command("launch", "-n", 2, "--check", "none", write_job(tmp_path, RACY_JOB))
    assert (result.returncode, complaints(result)) == (0, "")


def test_explain_prints_hardware_fault_and_fix():
    text = command("explain", "pipe-race").stdout
    faulty, fixed = text.split("Faulty:")[1].split("Fixed:")
    assert "On hardware: Pipes run at once" in text
    assert ("set_flag" in faulty, "set_flag" in fixed) == (False, True)
    listed = [line.split()[0] for line in command("explain").stdout.splitlines() if line[:1] == " "]
    assert listed == list(RULES)


def last_writer_wins():
    """A racy job, whose result and report show the interleaving."""

    def body(hccl, x):
        local = ub(asc.int32, 8)
        for turn in range(3):
            asc.duplicate(local, asc.get_block_idx() + 10 * hccl.get_rank_id(), 8)
            drain()
            asc.data_copy(gm(x + 8 * turn), local, 8)
            asc.sync_all()
            handle = hccl.all_reduce(x + 8 * turn, x + 8 * turn, 8, INT32, SUM, commit=True)
            while not hccl.query(handle):
                polls.append(asc.get_block_idx())

    polls, x = [], np.zeros(24, np.int32)
    time_us = launch(body, x, blocks=6).time_us
    return x.tobytes(), tuple(polls), time_us


def test_seeds_explore_other_interleavings():
    results = {run(last_writer_wins, 2, seed=seed, allow="core-race")[0][0] for seed in range(6)}
    assert len(results) > 2


@pytest.mark.parametrize("seed", [5, *slow(0)])
def test_one_seed_gives_the_same_bits_and_report_under_load(seed):
    def outcome():
        results = run(last_writer_wins, 4, seed=seed, allow="core-race")
        return results, errors(last_writer_wins, 4, seed=seed)

    calm = outcome()
    with ExitStack() as load:
        for _ in range(3):
            load.enter_context(started(sys.executable, "-c", "while True: pass"))
        assert [outcome(), outcome()] == [calm, calm]


def test_a_kernel_that_retries_a_failing_call_for_ever_still_ends():
    def body(hccl):
        while hccl.wait(0) != asc.HCCL_SUCCESS:
            pass

    assert [each.rule for each in errors(lambda: launch(body))] == ["bad-handle"]


def test_a_caught_error_does_not_fail_the_job():
    def job():
        with pytest.raises(hcclsim.SimulationError):
            launch(lambda hccl: hccl.wait(0))
        return "went on"

    assert run(job, 2) == ["went on"] * 2
