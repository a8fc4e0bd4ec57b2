"""Asynchronous calls, and the faults that the backend proves at the script's own lines."""

import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
import torch.distributed as dist
import torch_npu  # noqa: F401

import hcclsim
from hcclsim import asc
from hcclsim._comm import collectives
from hcclsim._job.context import current
from support import GENEROUS_SECONDS, error, errors, lines_of, run
from support.pytorch import start


def ones(count=4):
    return torch.ones(count, device="npu")


@pytest.mark.hcclsim(ranks=3, strict=True)
def test_two_groups_may_start_in_opposite_orders():
    rank = start()
    groups, tensors = [dist.new_group(), dist.new_group()], [ones(), ones(100_000) * 2]
    order = [1, 0] if rank == 1 else [0, 1]
    works = [dist.all_reduce(tensors[at], group=groups[at], async_op=True) for at in order]
    for work in works:
        work.wait()
    assert [each.unique().tolist() for each in tensors] == [[3], [6]]


def test_two_groups_that_block_in_opposite_orders_deadlock():
    def job():
        rank = start()
        first, second = dist.new_group(), dist.new_group()
        if rank == 0:
            dist.all_reduce(ones(), group=first)
        dist.all_reduce(ones(), group=second)

    found = error(job, 2)
    assert found.rule == "deadlock"
    assert lines_of(found) == [
        "dist.all_reduce(ones(), group=first)",
        "dist.all_reduce(ones(), group=second)",
    ]


def test_one_groups_calls_keep_their_order():
    def job():
        rank = start()
        calls = [
            lambda: dist.all_reduce(ones(), async_op=True),
            lambda: dist.broadcast(ones(), 0, async_op=True),
        ]
        works = [call() for call in (reversed(calls) if rank else calls)]
        works[1].wait()

    found = error(job, 2)
    assert found.rule == "collective-mismatch"
    assert sorted(lines_of(found)) == [
        "lambda: dist.all_reduce(ones(), async_op=True),",
        "lambda: dist.broadcast(ones(), 0, async_op=True),",
    ]


def test_a_ring_of_blocking_sends_deadlocks():
    def job():
        rank = start()
        dist.send(ones(), (rank + 1) % 3)
        dist.recv(ones(), (rank - 1) % 3)

    found = error(job, 3)
    assert (found.rule, found.ranks) == ("deadlock", (0, 1, 2))
    assert "rank 0 waits in send to rank 1" in found.message
    assert lines_of(found) == ["dist.send(ones(), (rank + 1) % 3)"]
    assert all("/torch/" not in file for file, _ in found.sites[0].callers)


def test_a_receive_of_another_size_is_a_mismatch():
    def job():
        if start() == 0:
            dist.send(ones(4), 1)
        else:
            dist.recv(ones(5), 0)

    found = error(job, 2)
    assert found.rule == "collective-mismatch"
    assert sorted(lines_of(found)) == ["dist.recv(ones(5), 0)", "dist.send(ones(4), 1)"]


@pytest.mark.parametrize("leave", [lambda: None, lambda: exit(0)], ids=["return", "exit"])
def test_a_call_that_nobody_waits_for_still_ends_or_deadlocks(leave):
    def job(partner_comes):
        if start() == 0:
            dist.isend(ones() * 7, 1)
            return leave()
        x = ones()
        if partner_comes:
            dist.recv(x, 0)
        return x.tolist()

    assert run(lambda: job(True), 2)[1] == [7] * 4
    found = error(lambda: job(False), 2)
    assert (found.rule, lines_of(found)) == ("deadlock", ["dist.isend(ones() * 7, 1)"])


def test_a_call_goes_on_while_its_rank_is_in_host_code(tmp_path):
    def job():
        rank, x = start(), ones()
        work = dist.all_reduce(x, async_op=True)
        deadline = time.monotonic() + GENEROUS_SECONDS
        while rank == 0 and not (tmp_path / "done").exists():
            assert time.monotonic() < deadline
            time.sleep(0.01)
        work.wait()
        (tmp_path / "done").touch()
        return x.tolist()

    assert run(job, 2) == [[2] * 4] * 2


@pytest.mark.hcclsim(ranks=2, strict=True)
def test_a_call_goes_on_while_its_rank_is_in_another_groups_call(world):
    rank, x = start(), ones()
    work = dist.all_reduce(x, group=dist.new_group(), async_op=True)
    steps = [world.barrier, work.wait]
    for step in reversed(steps) if rank else steps:
        step()
    assert x.tolist() == [2] * 4


@pytest.mark.hcclsim(ranks=2, strict=True)
def test_polling_never_blocks_for_good_and_never_depends_on_timing():
    rank, x, other = start(), ones(), dist.new_group()
    if rank == 0:
        work = dist.irecv(x, 1)
        assert [work.is_completed() for _ in range(3)] == [False] * 3
    dist.all_reduce(ones(), group=other)
    if rank == 0:
        assert work.is_completed()
        assert x.tolist() == [5] * 4
    else:
        time.sleep(0.05)
        dist.send(x * 5, 0)


@pytest.mark.hcclsim(ranks=2, strict=True)
def test_a_new_call_ends_the_knowledge_that_no_peer_can_go_on():
    if start() == 0:
        assert not dist.irecv(ones(), 1).is_completed()
        dist.barrier(async_op=True)
        # Otherwise the next kernel to poll a window would take the peer for stuck.
        assert not current().mailbox.token
    else:
        dist.barrier()
        dist.send(ones(), 0)


@asc.jit
def does_nothing(x):
    pass


@asc.jit
def clears(x, at):
    asc.write_gm_by_pass_dcache(x.cast(asc.int32) + at, 0)


USES = {
    "a read": lambda x, y: y.sum(),
    "a write to the input": lambda x, y: x.zero_(),
    "a copy to the host": lambda x, y: y[5:].cpu(),
    "another group's call": lambda x, y: dist.all_reduce(y, group=dist.new_group()),
    "a kernel": lambda x, y: does_nothing[1](y),
    "a kernel that writes the input": lambda x, y: clears[1](x, 3),
    "our own collective's output": lambda x, y: hcclsim.world().all_reduce(x, out=x),
}


@pytest.mark.parametrize("use", USES)
def test_a_use_before_the_wait_names_both_lines(use):
    def job():
        start()
        x, y = ones(), ones(8)
        dist.all_gather_into_tensor(y, x, async_op=True)
        USES[use](x, y)

    found = error(job, 2)
    assert found.rule == "missing-work-wait"
    assert lines_of(found)[0].startswith(f'"{use}": lambda')
    assert lines_of(found)[1] == "dist.all_gather_into_tensor(y, x, async_op=True)"


@pytest.mark.hcclsim(ranks=2, strict=True)
def test_uses_that_do_not_race_are_silent():
    rank, whole, x = start(), torch.zeros(4, 4, device="npu"), ones(2)
    own = whole[:2].view(-1).chunk(2)[rank].fill_(rank + 1)
    dist.all_gather_into_tensor(whole[:2].view(-1), own, async_op=True)
    dist.broadcast(x, 0, async_op=True)
    whole[2:] += own.sum()
    assert rank == 1 or x.sum() == 2
    torch.npu.synchronize()
    assert whole[:, 0].tolist() == [1, 2, 4 * (rank + 1), 4 * (rank + 1)]


@pytest.mark.hcclsim(ranks=2, strict=True)
def test_a_kernel_may_take_an_input_in_flight_and_write_beside_it():
    start()
    whole, y = ones(12), ones(8).zero_()
    work = dist.all_gather_into_tensor(y, whole[4:8], async_op=True)
    clears[1](whole, 3)
    clears[1](whole[2:], 6)
    work.wait()
    assert y.tolist() == [1] * 8
    assert whole.tolist() == [1, 1, 1, 0, 1, 1, 1, 1, 0, 1, 1, 1]
    clears[1](whole, 4)


@pytest.mark.hcclsim(ranks=2, strict=True)
def test_a_tensor_in_flight_may_be_a_model_for_others_and_may_be_freed():
    rank, x, y = start(), ones(), ones(8)
    work = dist.all_gather_into_tensor(y, x, async_op=True)
    like = [torch.empty_like(y), torch.zeros_like(y), y.new_ones(8), torch.rand_like(y)]
    views = [y.chunk(2)[rank], y.detach(), y.view(2, 4).t(), y.contiguous(), y.float(), y.npu()]
    x.untyped_storage().resize_(0)
    work.wait()
    assert [each.shape for each in like] == [(8,)] * 4
    assert [each.unique().tolist() for each in views] == [[1]] * 6


@pytest.mark.hcclsim(ranks=2, allow="missing-work-wait")
def test_an_allowed_use_gets_the_result():
    start()
    dist.all_reduce(x := ones(), async_op=True)
    assert x.tolist() == [2] * 4


@pytest.mark.hcclsim(ranks=[1, 2], strict=True)
def test_one_work_of_a_batch_stands_for_all(world):
    rank, y = start(), ones()
    peer = (rank + 1) % world.size
    ops = [dist.P2POp(dist.isend, ones() * (rank + 5), peer), dist.P2POp(dist.irecv, y, peer)]
    dist.batch_isend_irecv(ops)[0].wait()
    assert y.tolist() == [peer + 5] * 4


@pytest.mark.hcclsim(ranks=2)
def test_a_caught_deadlock_gives_up_the_calls_in_flight():
    rank, x = start(), ones()
    abandoned = dist.irecv(x, 1 - rank)
    with pytest.raises(hcclsim.SimulationError, match="deadlock"):
        dist.irecv(ones(), 1 - rank).wait()
    with pytest.raises(ValueError, match="given up"):
        abandoned.wait()
    dist.all_reduce(x)
    assert x.tolist() == [2] * 4


@pytest.mark.hcclsim(ranks=2, strict=True)
def test_a_call_that_started_early_does_not_let_a_peer_overwrite_shared_memory():
    rank, other, x = start(), dist.new_group(), ones(1 << 16)
    gathered, copy = ones(2 << 16), collectives.copy
    if rank == 1:
        dist.all_reduce(x, group=other, async_op=True)
        # This rank is slow to read the gather's bytes, while its peer goes on to the sum.
        collectives.copy = lambda *ends: (time.sleep(0.05), copy(*ends))
    dist.all_gather_into_tensor(gathered, ones(1 << 16) * 7)
    if rank == 0:
        dist.all_reduce(x, group=other)
    assert gathered.unique().tolist() == [7]


@pytest.mark.hcclsim(ranks=2, strict=True)
def test_a_completed_call_stands_for_the_earlier_ones_of_its_group():
    start()
    dist.all_reduce(x := ones(), async_op=True)
    assert dist.all_reduce(ones(), async_op=True).is_completed()
    assert x.tolist() == [2] * 4


@pytest.mark.hcclsim(ranks=2, strict=True)
def test_the_device_does_not_wait_for_gloo():
    rank, gloo, message = start(), dist.new_group(backend="gloo"), torch.zeros(1)
    work = dist.irecv(message, 1 - rank, gloo)
    torch.npu.synchronize()
    dist.barrier()
    dist.send(torch.ones(1), 1 - rank, gloo)
    work.wait()
    assert message.item() == 1


@pytest.mark.hcclsim
def test_hccl_is_not_blamed_for_what_only_our_gloo_lacks():
    start("gloo")
    with pytest.raises(RuntimeError, match="stand-in for Gloo cannot receive from any rank"):
        dist.recv(torch.ones(1))
    with pytest.raises(RuntimeError, match="BAND with hcclsim's stand-in for Gloo"):
        dist.all_reduce(torch.ones(1, dtype=torch.int32), dist.ReduceOp.BAND)


def test_a_deadlock_shows_the_mismatch_that_nobody_has_waited_for():
    def job():
        rank = start()
        dist.all_reduce(ones(4 + rank), async_op=True)
        dist.recv(ones(), 1 - rank)

    assert {each.rule for each in errors(job, 2)} == {"collective-mismatch", "deadlock"}


@pytest.mark.hcclsim(ranks=[1, 3], strict=True)
def test_a_second_thread_may_use_gloo_while_the_first_is_in_a_call(world):
    rank, gloo, is_calling = start(), dist.new_group(backend="gloo"), threading.Event()

    def gather_ranks():
        assert is_calling.wait(GENEROUS_SECONDS)
        ranks = [None] * world.size
        dist.all_gather_object(ranks, rank, gloo)
        return ranks

    with ThreadPoolExecutor() as pool:
        future = pool.submit(gather_ranks)
        is_calling.set()
        if rank == 0:  # The other ranks must serve this while they wait for it.
            future.result(GENEROUS_SECONDS)
        dist.all_reduce(x := ones(1))
    assert (future.result(), x.item()) == (list(range(world.size)), world.size)


@pytest.mark.hcclsim(ranks=2)
def test_a_second_thread_gets_its_own_mismatch():
    rank, gloo = start(), dist.new_group(backend="gloo")
    with ThreadPoolExecutor() as pool, pytest.raises(hcclsim.SimulationError, match="mismatch"):
        pool.submit(dist.all_reduce, torch.ones(1 + rank), group=gloo).result(GENEROUS_SECONDS)


def spans_of_rank_0(job, tmp_path):
    run(job, 2, trace=tmp_path / "trace.json")
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    return [each for each in events if each["ph"] == "X" and each["pid"] == 1]


def test_two_groups_overlap_in_time_and_one_groups_calls_do_not(tmp_path):
    def job():
        start()
        other = dist.new_group()
        for group in (None, None, other):
            dist.all_reduce(ones(1 << 16), group=group, async_op=True)
        torch.npu.synchronize()

    spans = spans_of_rank_0(job, tmp_path)
    moving = sorted((s["ts"], s["dur"]) for s in spans if s["cat"] == "communication")
    length = moving[0][1]
    assert [start for start, _ in moving] == pytest.approx([0, 0, length], abs=0.002)
    assert sum(s["dur"] for s in spans if s["cat"] == "wait") == pytest.approx(2 * length, abs=0.01)
    assert {s["args"]["source"].rpartition(":")[0] for s in spans} == {__file__}
    assert spans == spans_of_rank_0(job, tmp_path)
