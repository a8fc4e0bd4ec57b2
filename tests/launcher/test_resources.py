"""What a job costs while it waits, and as it goes on."""

import gc
import os
import pty
import resource
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hcclsim
from hcclsim._comm import collectives, exchange
from support import GENEROUS_SECONDS, HCCLSIM, ROOT, command, run, write_job
from support.hccl import FP32, SUM, launch, make_tiling
from support.processes import read_until, started

pytestmark = pytest.mark.slow


def test_a_terminal_shows_progress_and_is_left_clean(tmp_path):
    source = """
        import sys
        from hcclsim import asc

        @asc.jit
        def patient():
            if asc.get_block_idx() == 2:
                sys.stdin.readline()

        patient[3]()
        """
    screen, terminal = pty.openpty()
    words = *HCCLSIM, "launch", "-n", 1, write_job(tmp_path, source)
    environment = os.environ | {"TERM": "xterm"}
    with started(*words, stdin=subprocess.PIPE, stderr=terminal, env=environment) as job:
        read_until(screen, "launch 1 (patient), 2 of 3 cores done")
        job.stdin.close()
        shown = read_until(screen, "hcclsim: compute")
        assert job.wait(GENEROUS_SECONDS) == 0
    os.close(screen)
    os.close(terminal)
    assert "\r\x1b[Khcclsim: predicted" in shown


def test_a_blocked_rank_does_not_wake():
    def job():
        world = hcclsim.world()
        world.barrier()
        before = resource.getrusage(resource.RUSAGE_SELF).ru_nvcsw
        if world.rank == 0:
            sum(range(50_000_000))
        world.barrier()
        return resource.getrusage(resource.RUSAGE_SELF).ru_nvcsw - before

    assert run(job, 2)[1] < 30


@pytest.mark.timeout(1000)
@pytest.mark.parametrize("launches", [200, 10_000])
def test_launches_leave_nothing_behind(launches):
    def body(hccl, x):
        hccl.wait(hccl.all_reduce(x, x, 8, FP32, SUM, commit=True))

    def job():
        x, tiling, sizes = np.zeros(8, np.float32), make_tiling("AllReduce"), []
        tracemalloc.start()
        for number in range(200_000):  # so that Python's table of names is rebuilt while traced
            sys.intern(f"name {number}")
        for count in (50, launches):
            for _ in range(count):
                launch(body, x, tiling=tiling)
            gc.collect()
            sizes.append(tracemalloc.get_traced_memory()[0])
        return sizes[1] - sizes[0]

    assert max(run(job, 2, timeout=900)) < 32 << 10


@settings(max_examples=8)
@given(st.integers(2, 5), st.integers(1, 60_000), st.sampled_from(["float16", "float32"]))
def test_every_route_gives_the_same_sums(ranks, count, dtype):
    def job(central_bytes, slot_bytes):
        collectives._CENTRAL_BYTES, exchange.SLOT_BYTES = central_bytes, slot_bytes
        x = np.random.default_rng(hcclsim.world().rank).normal(size=count).astype(dtype)
        return [hcclsim.world().all_reduce(x, out=x).tobytes() for _ in range(3)]

    routes = [(2**30, 2**24, "auto"), (0, 2**24, "auto"), (0, 2**17, "auto"), (0, 2**17, "zmq")]
    results = [run(job, ranks, args=sizes, transport=way, chip="A3") for *sizes, way in routes]
    assert all(each == [results[0][0]] * ranks for each in results)


def test_groups_take_turns_with_shared_memory():
    def job():
        world = hcclsim.world()
        groups = [world, *(hcclsim.new_group(pair) for pair in ([0, 1], [1, 2], [0, 2]))]
        for turn in range(20):
            for group in filter(None, groups):
                gathered = group.all_gather(np.full(200_000, turn * 10 + group.rank))
                assert (turn * 10 + np.arange(group.size) == gathered.T).all()

    run(job, 3)


@pytest.mark.timeout(1300)
def test_the_main_job_on_256_ranks():
    result = command("launch", "-n", 256, ROOT / "examples/matmul_all_reduce_add.py", timeout=1200)
    assert "correct on 256 ranks" in result.stdout, result.stderr
