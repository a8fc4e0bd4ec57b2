"""Peer windows."""

import os
import resource

import numpy as np
import pytest

import hcclsim
import support
from hcclsim import asc
from support import drain, gm, lines_of, slow, ub
from support.hccl import INT32, SUM, connect, launch, make_tiling, mixed
from support.windows import FLAGS, all_gather, await_flag, get, put, window


def run(job, ranks, **options):
    return support.run(job, ranks, chip="A3", **options)


def errors(job, ranks, **options):
    return support.errors(job, ranks, chip="A3", **options)


@pytest.mark.parametrize("options", [{}, {"seed": 3}, {"check": "none"}], ids=str)
@pytest.mark.parametrize("ranks", [1, 3, *slow(2, 5)])
def test_a_flag_protocol_over_repeated_launches(ranks, options):
    def job():
        seen = []
        for epoch in range(1, 5):
            launch(all_gather, seen, epoch, epoch % 2)
        return seen

    expected = [[10 * epoch + rank for rank in range(ranks)] for epoch in range(1, 5)]
    assert run(job, ranks, **options) == [expected] * ranks


def test_two_launches_that_share_one_half():
    def job():
        for epoch in (1, 2):
            launch(all_gather, [], epoch, 0)

    found = errors(job, 2)
    assert {each.rule for each in found} == {"window-race"}
    notes = sorted(site.note[: site.note.index(" (")] for site in found[0].sites)
    assert notes in [
        [
            f"read by AIV 0 of rank {a} in its launch 1",
            f"written by AIV 0 of rank {b} in its launch 2",
        ]
        for a, b in ((0, 1), (1, 0))
    ]
    assert "two halves" in found[0].hint


@pytest.mark.parametrize("writer", [0, 1])
def test_an_unordered_read_sees_the_old_bytes_and_is_a_race(writer):
    def body(hccl, seen):
        if hccl.get_rank_id() == writer:
            put(window(hccl, 1 - writer), 7)
        else:
            seen.append(get(window(hccl, 1 - writer)))

    def job():
        launch(body, seen := [])
        return seen

    assert [each.rule for each in errors(job, 2)] == ["window-race"]
    assert run(job, 2, allow="window-race")[1 - writer] == [0]


@pytest.mark.parametrize("order", ["host barrier", "send", "collective", "third rank"])
def test_other_communication_orders_window_accesses_too(order):
    def job():
        world, seen = hcclsim.world(), []

        def write(hccl, x):
            if world.rank == 0:
                put(window(hccl, 1), 7)

        def read(hccl, x):
            if world.rank == 1:
                seen.append(get(window(hccl, 1)))

        def both(hccl, x):
            write(hccl, x)
            if order == "collective":
                hccl.wait(hccl.all_reduce(x, x, 8, INT32, SUM, commit=True))
            else:  # 0 tells 2, which tells 1
                if world.rank:
                    await_flag(window(hccl, world.rank) + FLAGS, 1)
                if world.rank != 1:
                    put(window(hccl, 2 - world.rank // 2) + FLAGS, 1)
            read(hccl, x)

        x = np.zeros(8, np.int32)
        if order in ("collective", "third rank"):
            launch(both, x)
            return seen
        launch(write, x)
        if order == "host barrier":
            world.barrier()
        elif world.rank < 2:
            world.recv(0) if world.rank else world.send(0, 1)
        launch(read, x)
        return seen

    assert run(job, 3) == [[], [7], []]


def send(address, count):
    asc.data_copy(gm(address), ub(asc.int32, 256, at=1024), count)


def exchange(sender, receiver):
    """A job in which rank 0 sends ones to rank 1's window."""

    def body(hccl):
        if hccl.get_rank_id():
            receiver(window(hccl, 1))
        else:
            asc.duplicate(ub(asc.int32, 256, at=1024), 1, 256)
            drain()
            sender(window(hccl, 1))

    return lambda: launch(body)


@pytest.mark.parametrize("flag_words", [8, 128])
def test_a_flag_may_overtake_data_on_its_own_pipe(flag_words):
    def sender(target, barrier=False):
        send(target, 256)
        if barrier:
            asc.pipe_barrier(asc.PipeID.PIPE_MTE3)
        send(target + FLAGS, flag_words)

    def receiver(target):
        await_flag(target + FLAGS, 1)
        assert get(target) == 1

    [found] = errors(exchange(sender, receiver), 2, strict=True)
    assert found.rule == "flag-overtakes-data"
    assert "bytes 0..31 of rank 1's input window" in found.message
    assert "the flag can arrive before the data: call pipe_barrier(PipeID.PIPE_MTE3)" in found.hint
    assert len(run(exchange(lambda target: sender(target, barrier=True), receiver), 2)) == 2


@pytest.mark.parametrize("flag_words", [8, 128])
def test_a_flag_need_not_wait_for_data_that_it_does_not_announce(flag_words):
    def sender(target):
        send(target, 256)
        asc.pipe_barrier(asc.PipeID.PIPE_MTE3)
        send(target + 256, 256)
        send(target + FLAGS, flag_words)
        send(target + FLAGS + 128, flag_words)
        asc.pipe_barrier(asc.PipeID.PIPE_MTE3)
        send(target + FLAGS + 256, flag_words)

    def receiver(target):
        for flag in (128, 0):
            await_flag(target + FLAGS + flag, 1)
            put(target + FLAGS + flag, 0)
        assert get(target) == 1
        await_flag(target + FLAGS + 256, 1)
        assert get(target + 256) == 1

    assert len(run(exchange(sender, receiver), 2)) == 2


def test_reading_and_polling_a_peers_window():
    def body(hccl, seen):
        rank, size = hccl.get_rank_id(), hccl.get_rank_dim()
        if rank < size - 1:  # each waits for the next, so the last must go first
            await_flag(window(hccl, rank + 1) + FLAGS, 1)
            seen.append(get(window(hccl, rank + 1)))
        put(window(hccl, rank), 100 + rank)
        put(window(hccl, rank) + FLAGS, 1)

    def job():
        launch(body, seen := [])
        return seen

    assert run(job, 4) == [[101], [102], [103], []]


def test_atomic_adds_from_every_core_of_every_rank():
    def body(hccl, seen):
        asc.set_atomic_add(asc.int32)
        put(window(hccl, 0), hccl.get_rank_id() + 1)
        put(window(hccl, 0) + FLAGS, 1)
        asc.set_atomic_none()
        await_flag(window(hccl, 0) + FLAGS, 3 * 4)
        seen.append(get(window(hccl, 0)))

    def job():
        launch(body, seen := [], blocks=4)
        return seen

    assert run(job, 3) == [[4 * (1 + 2 + 3)] * 4] * 3


def test_a_rank_that_leaves_without_writing_its_flag():
    def body(hccl):
        if hccl.get_rank_id() == 0:
            await_flag(window(hccl, 0) + FLAGS, 1)

    [found] = errors(lambda: launch(body, blocks=48), 2)
    assert found.rule == "deadlock"
    assert (
        "polls bytes 262144..262175 of rank 0's input window, and nobody is left" in found.message
    )


def test_a_bounded_retry_gives_up_by_itself():
    def body(hccl, seen):
        seen.append(any(get(window(hccl, hccl.get_rank_id())) for _ in range(500)))

    def job():
        launch(body, seen := [], blocks=2)
        return seen

    assert run(job, 2) == [[False, False]] * 2


def test_a_write_past_the_window(monkeypatch):
    monkeypatch.setenv("HCCL_BUFFSIZE", "1")
    [found] = errors(lambda: launch(lambda hccl: put(window(hccl, 1) + (1 << 18) - 4, 0)), 2)
    assert "16 bytes past the end of rank 1's input window" in found.message
    assert "HCCL_BUFFSIZE=2" in found.hint


@pytest.mark.parametrize(
    ("sizes", "message"), [(["1", "2"], "differ in HCCL_BUFFSIZE"), (["1G", "1G"], "whole number")]
)
def test_a_bad_window_size_is_named(sizes, message):
    def job():
        os.environ["HCCL_BUFFSIZE"] = sizes[hcclsim.world().rank]
        launch(lambda hccl: put(window(hccl, 1 - hccl.get_rank_id()), 0))

    assert message in errors(job, 2)[0].message


def test_windows_take_memory_only_where_touched(monkeypatch):
    monkeypatch.setenv("HCCL_BUFFSIZE", "8192")

    def job():
        before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        launch(lambda hccl: put(window(hccl, 1 - hccl.get_rank_id()) + (1 << 30), 1))
        hcclsim.world().barrier()
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before

    assert max(run(job, 2)) < 50 * 1024  # KiB


@pytest.mark.parametrize("writer", [0, 1])
def test_scalar_stores_that_were_not_flushed_before_the_flag(writer):
    def body(hccl, lines):
        target = window(hccl, 1 - writer)
        if hccl.get_rank_id() == writer:
            gm(target).set_value(0, 1)
            gm(target).set_value(16, 2)
            for line in range(lines):
                asc.data_cache_clean_and_invalid(target + 16 * line)
            put(target + FLAGS, 1)
        else:
            await_flag(target + FLAGS, 1)
            assert lines == 1 or (get(target), get(target + 16)) == (1, 2)
            get(target + 16)

    [found] = errors(lambda: launch(body, 1), 2)
    assert found.rule == "unflushed-write"
    assert "bytes 64..67" in found.message
    assert lines_of(found)[0] == "gm(target).set_value(16, 2)"
    assert len(run(lambda: launch(body, 2), 2)) == 2


def test_a_collective_may_use_the_own_window():
    def job():
        def body(hccl, y):
            own = window(hccl, hccl.get_rank_id())
            put(own, 3)
            hccl.all_reduce(own, y, 8, INT32, SUM, commit=True)

        tiling = make_tiling("AllReduce", configure=lambda c: c.set_skip_buffer_window_copy(2))
        launch(body, y := np.zeros(8, np.int32), tiling=tiling)
        return y[0]

    assert support.run(job, 4, chip="A2") == [12] * 4


def test_each_group_has_windows_of_its_own_and_needs_no_finalize():
    @mixed
    def kernel(tiling, seen):
        first, second = connect(tiling, 0), connect(tiling, 1)
        put(window(first, 0), 5)
        seen += get(window(second, 0)), get(first.get_windows_out_addr(0).cast(asc.int32))

    def job():
        kernel[1](make_tiling(), seen := [], groups=[hcclsim.world(), hcclsim.new_group([0])])
        return seen

    assert run(job, 1) == [[0, 0]]


def test_a_window_kernel_with_nothing_to_send_needs_no_finalize_either():
    @mixed
    def kernel(tiling, rows):
        first, second = connect(tiling, 0), connect(tiling, 1)
        for hccl in (first, second)[:rows]:
            put(window(hccl, 0), 5)

    def job():
        groups = [hcclsim.world(), hcclsim.new_group([0])]
        return [kernel[1](make_tiling(), rows, groups=groups).diagnostics for rows in (1, 0)]

    assert run(job, 1) == [[[], []]]


def test_the_950s_ai_cpu_client_has_no_windows():
    found = support.error(lambda: launch(lambda hccl: window(hccl, 0)))
    assert (found.rule, found.hint) == ("unsupported", "it needs --chip A3 or A2")


def test_a_poll_that_is_never_seen_to_wait_is_only_a_warning():
    def job():
        def first(hccl):
            put(window(hccl, 1 - hccl.get_rank_id()), 1)

        def second(hccl):
            put(window(hccl, 1 - hccl.get_rank_id()), 2)
            await_flag(window(hccl, hccl.get_rank_id()), 1)

        launch(first)
        hcclsim.world().barrier()
        return [(each.rule, each.severity) for each in launch(second).diagnostics]

    assert run(job, 2, strict=False) == [[("window-race", "warning")]] * 2


def test_two_ranks_that_store_to_one_cache_line():
    def body(hccl, spacing):
        gm(window(hccl, 0)).set_value(spacing * hccl.get_rank_id(), 1)

    assert [each.rule for each in errors(lambda: launch(body, 1), 2)] == ["cache-line-clash"]
    assert len(run(lambda: launch(body, 16), 2)) == 2


def test_a_killed_owner_is_the_only_cause():
    def job():
        if hcclsim.world().rank:
            os.kill(os.getpid(), 9)
        launch(lambda hccl: put(window(hccl, 1), 1))

    assert [each.message for each in errors(job, 2)] == ["rank 1 was killed by SIGKILL"]
