"""Jobs that call hcclsim from threads of their own."""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import hcclsim
from hcclsim._rankworker import other_threads
from support import GENEROUS_SECONDS, error, errors, lines_of, run

LONGER_THAN_A_PROOF = 0.5  # The slowness under test, in seconds: fifty times the quiet period.


def on_a_thread(work):
    (thread := threading.Thread(target=work)).start()
    return thread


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
