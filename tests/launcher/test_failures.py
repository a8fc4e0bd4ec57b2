"""A failure has one root cause, and leaves nothing behind."""

import os
import select
import signal
import subprocess
import sys
import threading

import pytest

import hcclsim
from hcclsim import asc
from support import GENEROUS_SECONDS, HCCLSIM, command, error, lines_of, run, write_job
from support.processes import ends_soon, read_line, started


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("raise KeyError('lost')", "KeyError: 'lost'"),
        ("sys.exit(3)", "rank 1 exited with status 3"),
        ("sys.exit('no input')", "rank 1 exited: no input"),
        ("os._exit(4)", "rank 1 exited with status 4"),
        ("os.kill(os.getpid(), signal.SIGKILL)", "rank 1 was killed by SIGKILL"),
        ("os.kill(os.getpid(), signal.SIGSEGV)", "rank 1 was killed by SIGSEGV"),
    ],
)
def test_one_root_cause_and_no_echoes(fault, cause, tmp_path):
    source = f"""
        import os, signal, sys, hcclsim
        if hcclsim.world().rank == 1:
            print("last words", end="")
            {fault}
        hcclsim.world().barrier()
        """
    result = command("launch", "-n", 3, write_job(tmp_path, source))
    assert (result.returncode, result.stdout) == (1, "[rank 1] last words\n")
    assert result.stderr.count("error[") == 1
    assert result.stderr.startswith("error[rank-failed]: rank 1 ")
    assert cause in result.stderr
    assert "hcclsim/" not in result.stderr


def test_the_same_exception_on_every_rank_is_printed_once():
    found = error(lambda: 1 / 0, 4)
    assert (found.ranks, found.message.count("Traceback")) == ((0, 1, 2, 3), 1)


def test_a_failure_does_not_wait_for_a_rank_that_never_blocks():
    def job():
        if hcclsim.world().rank == 0:
            threading.Event().wait()
        raise OSError("disk full")

    assert error(job, 2).rank == 1


@pytest.mark.parametrize("leave", [sys.exit, os._exit])
def test_exit_status_0_is_success(leave):
    assert run(lambda: leave(0) if hcclsim.world().rank else "done", 2) == ["done", None]


def test_an_exception_in_a_kernel_names_its_core():
    @asc.jit
    def kernel():
        assert asc.get_block_idx() != 2

    found = error(lambda: kernel[4]())
    assert "raised on AIV 2" in found.message
    assert lines_of(found) == ["assert asc.get_block_idx() != 2"]


def test_a_bug_of_ours_says_so(monkeypatch):
    monkeypatch.setattr("hcclsim._network.traffic.LINKS", ())
    found = error(lambda: hcclsim.world().all_reduce(1), 3, chip="A2")
    assert found.rule == "internal-error"
    assert "bug in hcclsim, not in your code" in found.hint


STUCK_JOB = """
    import os, subprocess, sys, threading, numpy, hcclsim
    world = hcclsim.world()
    world.all_reduce(numpy.ones(1 << 20))  # through shared memory
    witness = int(os.environ["WITNESS"])
    if world.rank == 0:
        subprocess.Popen(["sleep", "infinity"], pass_fds=[witness])
        print("ready")
        threading.Event().wait()
    world.barrier()
    """


@pytest.mark.parametrize(
    ("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143), (signal.SIGKILL, -9)]
)
def test_ending_the_launcher_leaves_nothing_behind(number, status, tmp_path_factory):
    temporary = tmp_path_factory.mktemp("t")
    job = write_job(tmp_path_factory.mktemp("job"), STUCK_JOB)
    shared_before = set(os.listdir("/dev/shm"))
    ended, witness = os.pipe()  # every rank, and the process that one starts, holds it open
    with started(
        *[*HCCLSIM, "launch", "-n", 4, job],
        env={**os.environ, "TMPDIR": str(temporary), "WITNESS": str(witness)},
        pass_fds=[witness],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    ) as launcher:
        os.close(witness)
        assert read_line(launcher.stdout) == "[rank 0] ready\n"
        assert any(temporary.glob("*/rank-0"))
        with open(f"/proc/{launcher.pid}/task/{launcher.pid}/children") as file:
            children = [int(pid) for pid in file.read().split()]
        launcher.send_signal(number)
        assert b"Traceback" not in launcher.communicate(timeout=GENEROUS_SECONDS)[1]
        assert launcher.returncode == status
    assert len(children) == 5  # the ranks and the janitor
    assert select.select([ended], [], [], GENEROUS_SECONDS)[0]
    os.close(ended)
    assert all(map(ends_soon, children))
    assert list(temporary.iterdir()) == []
    assert set(os.listdir("/dev/shm")) <= shared_before


def test_runs_leak_no_descriptors():
    run(int, 2)
    before = len(os.listdir("/proc/self/fd"))
    run(int, 3)
    error(lambda: 1 / 0, 3)
    assert len(os.listdir("/proc/self/fd")) == before
