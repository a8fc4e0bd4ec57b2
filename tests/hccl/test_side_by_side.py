"""Ranks run their window kernels at the same time, and yet a run repeats exactly."""

import gc
import multiprocessing
import random
import runpy
import sys
import time
import tracemalloc

import pytest

from hcclsim import asc
from support import GENEROUS_SECONDS, drain, gm, run, slow, ub
from support.cpp import KERNELS, needs_compiler
from support.hccl import launch
from support.windows import FLAGS, all_gather, await_flag, barrier, get, put, window


def test_ranks_are_inside_their_kernels_at_once():
    both_here = multiprocessing.get_context("fork").Barrier(4)

    def body(hccl):
        barrier(hccl, 1)
        both_here.wait(GENEROUS_SECONDS)
        barrier(hccl, 2)

    assert len(run(lambda: launch(body), 4, chip="A3")) == 4


@pytest.mark.parametrize("seed", [0, 1])
def test_a_rank_in_another_librarys_barrier_holds_nobody_up(seed):
    foreign = multiprocessing.get_context("fork").Barrier(3)

    def job():
        seen = []
        for epoch in (1, 2):
            launch(all_gather, seen, epoch, epoch % 2)
            foreign.wait(GENEROUS_SECONDS)
        return seen

    assert run(job, 3, chip="A3", seed=seed) == [[[10, 11, 12], [20, 21, 22]]] * 3


def first_come_first_served(hccl, order):
    """Its result depends on the order in which flags are seen. The sleeps vary the real order."""
    rank, size = hccl.get_rank_id(), hccl.get_rank_dim()
    for peer in range(size):
        time.sleep(random.SystemRandom().random() / 100)
        put(window(hccl, peer) + FLAGS + 8 * rank, 1)
    while len(order) < size:
        for peer in range(size):
            if peer not in order and get(window(hccl, rank) + FLAGS + 8 * peer):
                order.append(peer)


@pytest.mark.parametrize("seed", [1, *slow(0, 2)])
def test_results_reports_and_times_repeat(seed):
    def job():
        return launch(first_come_first_served, order := []), order

    first, *others = (run(job, 4, chip="A3", seed=seed, strict=False) for _ in range(3))
    assert others == [first, first]


def test_waiting_for_a_flag_is_not_compute():
    def body(hccl):
        if hccl.get_rank_id() == 0:
            for _ in range(200):
                asc.duplicate(ub(asc.int32, 8192), 0, 8192)
            put(window(hccl, 1), 1)
        else:
            await_flag(window(hccl, 1), 1)

    worker, waiter = run(lambda: launch(body), 2, chip="A3")
    assert waiter.time_us >= worker.compute_us > 10 * waiter.compute_us


def test_a_stream_behind_one_counter_costs_linear_work():
    def body(hccl, tiles):
        target = window(hccl, 1)
        for tile in range(tiles):
            if hccl.get_rank_id() == 0:
                put(target + 8 * tile, tile)
                put(target + FLAGS, tile + 1)
            else:
                await_flag(target + FLAGS, tile + 1)
                asc.data_copy(ub(asc.int32, 8), gm(target + 8 * tile), 8)
                drain()

    def calls(tiles):
        events = []
        sys.setprofile(lambda *_: events.append(None))
        launch(body, tiles)
        sys.setprofile(None)
        return len(events)

    few, many = (sum(run(calls, 2, args=[tiles], chip="A3")) for tiles in (50, 200))
    assert many < 4.4 * few


@pytest.mark.slow
@needs_compiler
def test_an_moe_ranks_memory_is_flat_over_rounds():
    example = runpy.run_path(KERNELS.parent / "moe_job.py")

    def held_after(rounds):
        example["main"](**example["DEFAULTS"] | {"rounds": rounds})
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    def job():
        tracemalloc.start()
        return held_after(8), held_after(12)

    for early, late in run(job, 2, chip="A3"):
        assert late - early < 64 << 10
