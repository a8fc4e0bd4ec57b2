"""Deadlocks are proved. Every test here would hang on hardware."""

import os
import threading

import numpy as np
import pytest

import hcclsim
from hcclsim import asc
from hcclsim.asc import PipeID
from support import drain, error, gm, lines_of, run, ub
from support.hccl import INT32, SUM, connect, launch, make_tiling, mixed


def deadlock(job, ranks=1, **options):
    found = error(job, ranks, **options)
    assert found.rule == "deadlock", str(found)
    return found


def x():
    return np.zeros(32, np.int32)


def reduce_and_wait(hccl, x):
    hccl.wait(hccl.all_reduce(x, x, 8, INT32, SUM, commit=True))


def test_cores_in_a_cycle():
    @asc.jit(kernel_type=asc.KernelType.MIX_AIC_1_1)
    def kernel():
        if asc.ascend_is_aic():
            asc.cross_core_wait_flag(1)
            asc.cross_core_set_flag(0, 2, PipeID.PIPE_FIX)
        else:
            asc.cross_core_wait_flag(0)
            asc.cross_core_set_flag(1, 2, PipeID.PIPE_MTE3)

    found = deadlock(lambda: kernel[4]())
    assert "AIC 0 waits in CrossCoreWaitFlag on flag 1\n-> AIV 0 waits" in found.message
    assert lines_of(found) == ["asc.cross_core_wait_flag(1)", "asc.cross_core_wait_flag(0)"]
    assert found.sites[1].note.startswith("AIV 0-3")


def test_a_local_deadlock_is_proved_while_other_ranks_are_busy():
    @mixed
    def kernel():
        if asc.get_block_idx():
            asc.sync_all()

    def job(wake):
        if hcclsim.world().rank:
            return os.read(wake[0], 100)
        with pytest.raises(hcclsim.SimulationError) as failure:
            kernel[3]()
        return os.write(wake[1], failure.value.diagnostics[0].message.encode())

    wake = os.pipe()
    message = run(lambda: job(wake), 2)[1]
    assert message == b"AIV 1 waits in SyncAll for AIV 0, which already left the kernel"


@pytest.mark.parametrize("leave", [lambda: None, lambda: os._exit(0)])
def test_a_rank_that_never_took_part(leave):
    found = deadlock(
        lambda: leave() if hcclsim.world().rank == 2 else launch(reduce_and_wait, x()), 4
    )
    assert "for rank 2, which already ended the job" in found.message
    assert found.ranks == (0, 1, 3)
    assert "hccl.wait(" in lines_of(found)[0]


def test_a_kernel_against_a_host_collective():
    def job():
        world = hcclsim.world()
        if world.rank:
            world.barrier()
        launch(reduce_and_wait, x())

    found = deadlock(job, 2)
    assert "cycle" in found.message
    assert "rank 1 waits in barrier" in found.message
    assert "world.barrier()" in lines_of(found)


def test_host_collectives_on_two_groups_in_opposite_orders():
    def job():
        groups = [hcclsim.new_group([0, 1], name) for name in ("a", "b")]
        groups[hcclsim.world().rank].barrier()

    message = deadlock(job, 2).message
    assert "rank 0 waits in barrier (number 1 on group 'a'" in message
    assert "rank 1 waits in barrier (number 1 on group 'b'" in message


def test_two_servers_in_opposite_orders():
    @asc.jit
    def kernel(x, tiling):
        both = [connect(tiling, 0), connect(tiling, 1)]
        for hccl in both[:: -1 if both[0].get_rank_id() else 1]:
            reduce_and_wait(hccl, x)
            hccl.finalize()

    found = deadlock(lambda: kernel[1](x(), make_tiling(), groups=[hcclsim.world()] * 2), 2)
    assert "cycle" in found.message
    assert found.ranks == (0, 1)


@pytest.mark.parametrize("ranks", [1, 3, 12])
def test_everyone_receives_first(ranks):
    found = deadlock(lambda: hcclsim.world().recv((hcclsim.world().rank + 1) % ranks), ranks)
    assert "waits in recv from rank" in found.message
    assert len(str(found).splitlines()) < 16


def test_a_wait_behind_a_turn_that_is_committed_only_afterwards():
    def body(hccl, x):
        first = hccl.all_reduce(x, x, 8, INT32, SUM)
        hccl.wait(hccl.all_reduce(x + 8, x + 8, 8, INT32, SUM, commit=True))
        hccl.commit(first)

    found = deadlock(lambda: launch(body, x()), 2)
    assert "only it could do" in found.message
    assert "has not committed AllReduce (handle 0)" in found.hint
    assert found.ranks == (0, 1)


def test_the_worker_is_guarded_out():
    @mixed
    def kernel(x, tiling):
        if asc.get_block_idx() == 1:
            reduce_and_wait(connect(tiling), x)

    found = deadlock(lambda: kernel[2](x(), make_tiling()))
    assert "for AIV 0, which already left the kernel" in found.message


def busy(x):
    asc.data_copy(ub(asc.int32, 8), gm(x + 24), 8)
    drain()


@pytest.mark.parametrize("between", [lambda x: None, lambda x: asc.sync_all()])
@pytest.mark.parametrize("fault", ["uncommitted", "absent peer", "too many turns"])
def test_a_query_loop_that_can_never_finish(fault, between):
    def body(hccl, x):
        if fault == "absent peer" and hccl.get_rank_id():
            return
        handle = hccl.all_reduce(x, x, 8, INT32, SUM, commit=fault != "uncommitted")
        while hccl.query(handle) < 1 + (fault == "too many turns"):
            between(x)

    found = deadlock(lambda: launch(body, x()), 1 + (fault == "absent peer"))
    assert any(line.startswith("while hccl.query(handle)") for line in lines_of(found))


def test_a_query_loop_that_works_meanwhile_is_proved_stuck_too():
    def body(hccl, x):
        handle = hccl.all_reduce(x, x, 8, INT32, SUM)
        while not hccl.query(handle):
            busy(x)

    assert "a Query loop on handle 0" in deadlock(lambda: launch(body, x()), check="none").message


def test_many_queries_between_real_work_are_no_deadlock():
    def body(hccl, x):
        handle = hccl.all_reduce(x, x, 8, INT32, SUM)
        for _ in range(3000):
            assert hccl.query(handle) == 0
            busy(x)
        hccl.commit(handle)

    assert len(run(lambda: launch(body, x()).tasks)) == 1


def test_a_slow_rank_is_never_called_deadlocked():
    def job():
        world = hcclsim.world()
        if world.rank == 1:
            threading.Event().wait(0.5)  # the slowness under test: fifty times the quiet period
        launch(reduce_and_wait, x())
        return int(world.all_reduce(1))

    assert run(job, 3) == [3, 3, 3]


def test_ranks_that_catch_a_deadlock_can_go_on():
    def job():
        world = hcclsim.world()
        with pytest.raises(hcclsim.SimulationError, match="deadlock"):
            world.barrier() if world.rank else launch(reduce_and_wait, x())
        launch(reduce_and_wait, x())
        return int(world.all_reduce(1))

    assert run(job, 3) == [3, 3, 3]


@pytest.mark.slow
def test_timeout_shows_where_every_rank_stands():
    @asc.jit
    def spin():
        while asc.get_block_idx() == 0: pass  # noqa: E701  # fmt: skip

    def job():
        world = hcclsim.world()
        if world.rank == 0:
            spin[1]()
        if world.rank == 1:
            sum(range(10**12))  # one native call, which no Python signal handler interrupts
        world.barrier()

    found = error(job, 4, timeout=2)
    assert found.rule == "timeout"
    assert [site.note for site in found.sites] == [
        "rank 0: running",
        "rank 1: inside a long native call",
        "ranks 2-3: waiting in barrier (number 1 on group 'hccl_world_group' in host code)",
    ]
    assert [line[:9] for line in lines_of(found)] == ["while asc", "sum(range", "world.bar"]
