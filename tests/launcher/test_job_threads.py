"""Jobs that call hcclsim from threads of their own."""

import os
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import hcclsim
import hcclsim.testing
from hcclsim._job.context import current
from hcclsim._rankworker import other_threads
from support import GENEROUS_SECONDS, error, errors, lines_of, run, write_job
from support.processes import execute

LONGER_THAN_A_PROOF = 0.5  # The slowness under test, in seconds: fifty times the quiet period.


def on_a_thread(work, daemon=False):
    (thread := threading.Thread(target=work, daemon=daemon)).start()
    return thread


def wait_until(condition):
    for _ in range(int(GENEROUS_SECONDS * 100)):
        if condition():
            return
        threading.Event().wait(0.01)
    raise TimeoutError


def test_a_collective_on_a_second_thread_gives_its_result():
    def job():
        with ThreadPoolExecutor() as pool:
            return int(pool.submit(hcclsim.world().all_reduce, 1).result(GENEROUS_SECONDS))

    assert run(job, 2) == [2, 2]


def test_a_second_thread_may_make_its_call_after_the_script_has_ended(tmp_path):
    def job():
        def later():
            threading.Event().wait(LONGER_THAN_A_PROOF * world.rank)
            (tmp_path / str(world.rank)).write_text(str(world.all_reduce(1)))

        world = hcclsim.world()
        on_a_thread(later)

    run(job, 2)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["2", "2"]


def test_a_call_beside_another_threads_is_refused_and_is_no_deadlock():
    def job():
        def later():
            threading.Event().wait(LONGER_THAN_A_PROOF)
            second.barrier()

        first, second = hcclsim.world(), hcclsim.new_group([0, 1])
        if first.rank:
            first, second = second, first
        on_a_thread(later)
        first.barrier()

    for found in errors(job, 2):
        assert "on two threads at once" in found.message
        assert lines_of(found) == ["second.barrier()"]


@pytest.mark.parametrize("is_busy", [False, True], ids=["idle", "busy daemon"])
def test_a_deadlock_is_reported_beside_a_thread_that_makes_no_call(is_busy, monkeypatch):
    monkeypatch.setattr(other_threads, "ASLEEP_SECONDS", 0.3)

    def bystander():
        while not threading.Event().wait(0.001 if is_busy else GENEROUS_SECONDS):
            sum(range(10_000))

    def job():
        threading.Thread(target=bystander, daemon=True).start()
        world = hcclsim.world()
        world.recv(1 - world.rank)

    assert error(job, 2).rule == "deadlock"


def test_a_rule_that_a_thread_breaks_fails_the_job_at_the_users_line():
    def job():
        world = hcclsim.world()
        on_a_thread(lambda: world.all_reduce(np.ones(4 + world.rank))).join(GENEROUS_SECONDS)

    found = error(job, 2)
    assert found.rule == "collective-mismatch"
    assert [site.callers for site in found.sites] == [(), ()]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("ending", "message"),
    [
        (lambda: 1 / 0, "raised ZeroDivisionError"),
        (lambda: None, "a daemon thread is still inside"),
    ],
    ids=["crash", "end"],
)
def test_a_script_that_ends_beside_a_blocked_thread_is_reported(ending, message):
    def job():
        world = hcclsim.world()
        on_a_thread(lambda: world.recv(1 - world.rank), daemon=True)
        wait_until(lambda: current().mailbox.is_busy)
        ending()

    found = errors(job, 2)[0]
    assert (found.rule, message in found.message) == ("rank-failed", True)


def test_threads_that_load_kernels_at_once_take_turns():
    def job():
        def load(_):
            with current().mailbox.attended():  # A compile holds it.
                threading.Event().wait(0.02)
            return "loaded"

        with ThreadPoolExecutor(4) as pool:
            return list(pool.map(load, range(4), timeout=GENEROUS_SECONDS))

    assert run(job, 2) == [["loaded"] * 4] * 2


@hcclsim.asc.jit
def divide_by_zero():
    return 1 / 0


@pytest.mark.parametrize(
    ("work", "message"),
    [
        (lambda: hcclsim.testing.assert_close(np.ones(3), np.zeros(3)), "raised MismatchError"),
        (lambda: divide_by_zero[1](), "raised ZeroDivisionError"),
    ],
    ids=["assert_close", "kernel"],
)
def test_any_error_of_our_calls_on_a_thread_fails_the_job(work, message):
    assert message in error(lambda: on_a_thread(work).join(GENEROUS_SECONDS), 1).message


def test_a_threads_own_error_does_not_fail_the_job():
    assert run(lambda: on_a_thread(lambda: 1 / 0).join(GENEROUS_SECONDS), 1) == [None]


@pytest.mark.slow
def test_a_lone_rank_that_waits_for_its_failed_thread_is_ended():
    def job():
        on_a_thread(lambda: hcclsim.world().all_reduce("text"))
        threading.Event().wait(2 * GENEROUS_SECONDS)

    assert "needs a numeric array" in error(job, 1).message


def test_the_threads_of_a_ranks_child_keep_pythons_hook(monkeypatch):
    monkeypatch.setattr(threading, "excepthook", lambda _: os._exit(7))

    def job():
        if child := os.fork():
            return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        on_a_thread(hcclsim.world).join(GENEROUS_SECONDS)
        os._exit(0)

    assert run(job, 1) == [7]


@pytest.mark.slow
def test_a_timeout_shows_the_thread_that_outlives_the_script():
    def stay():
        while True:
            time.sleep(GENEROUS_SECONDS)

    found = error(lambda: on_a_thread(stay), 1, timeout=2)
    assert (found.rule, lines_of(found)) == ("timeout", ["time.sleep(GENEROUS_SECONDS)"])


@pytest.mark.slow
def test_without_a_launcher_a_threads_bad_call_shows_no_frame_of_ours(tmp_path):
    source = """
        import threading, hcclsim
        threading.Thread(target=lambda: hcclsim.world().all_reduce("text")).start()
        """
    complaint = execute(sys.executable, write_job(tmp_path, source)).stderr
    assert "needs a numeric array" in complaint
    assert "group.py" not in complaint


def test_the_transports_own_thread_delays_no_verdict():
    def job():
        hcclsim.world().all_reduce(np.ones(1 << 20))
        return len(threading.enumerate()), [each.name for each in other_threads.of_the_job()]

    # Beside the job's thread and the service thread, pyzmq has one that frees sent buffers.
    assert run(job, 2, transport="zmq") == [(3, [])] * 2
