"""Prepare, Commit, Wait, Query and Finalize."""

import numpy as np
import pytest

import hcclsim
from hcclsim import asc
from support import drain, error, gm, lines_of, run, ub
from support.hccl import INT32, SUM, connect, launch, make_tiling, mixed


def peek(address):
    """The first element at a GM address, as a kernel would read it."""
    local = ub(asc.int32, 8)
    asc.data_copy(local, gm(address), 8)
    return local.get_value(0)


def ones(count=32):
    return np.ones(count, np.int32)


@pytest.mark.hcclsim(ranks=4, strict=True)
def test_each_commit_releases_one_turn_and_each_wait_consumes_one():
    seen = []

    def body(hccl, x):
        handle = hccl.all_reduce(x, x, 8, INT32, SUM, repeat=3)
        for turn in range(3):
            seen.append((hccl.query(handle), peek(x + 8 * turn)))
            hccl.commit(handle)
            seen.append((hccl.wait(handle), peek(x + 8 * turn)))
        seen.append(hccl.query(handle))

    launch(body, ones())
    assert seen == [(0, 1), (0, 4), (1, 1), (0, 4), (2, 1), (0, 4), 3]


@pytest.mark.hcclsim(ranks=3, strict=True)
def test_a_turn_reads_its_input_at_its_commit_not_at_the_prepare():
    def body(hccl, x):
        handle = hccl.all_reduce(x, x, 8, INT32, SUM)
        local = ub(asc.int32, 8)
        asc.duplicate(local, 5, 8)
        drain()
        asc.data_copy(gm(x), local, 8)
        drain()
        hccl.commit(handle)

    launch(body, x := ones(8))
    assert x[0] == 15


@pytest.mark.hcclsim(ranks=2, strict=True)
def test_commits_may_come_in_any_order_but_turns_run_in_prepare_order():
    def body(hccl, x):
        first = hccl.all_reduce(x, x + 8, 8, INT32, SUM)
        second = hccl.all_reduce(x + 8, x + 16, 8, INT32, SUM)
        hccl.commit(second)
        assert hccl.query(second) == 0
        hccl.commit(first)

    launch(body, x := ones())
    assert x[::8].tolist() == [1, 2, 4, 1]


def test_with_no_wait_a_core_sees_the_old_data():
    def job():
        seen = []

        def body(hccl, x):
            hccl.all_reduce(x, x, 8, INT32, SUM, commit=True)
            seen.append(peek(x))

        launch(body, ones())
        return seen

    assert run(job, 2, allow="hccl-buffer-race") == [[1], [1]]


@pytest.mark.hcclsim(ranks=3, strict=True)
def test_a_query_loop_ends_and_orders_the_data():
    seen = []

    def body(hccl, x):
        handle = hccl.all_reduce(x, x, 8, INT32, SUM, repeat=4, commit=True)
        assert hccl.query(handle) == 0  # no time has passed
        for turn in range(4):
            while hccl.query(handle) <= turn:
                pass
            seen.append(peek(x + 8 * turn))

    launch(body, ones(), blocks=3)
    assert seen == [3] * 12


@pytest.mark.hcclsim(ranks=2, strict=True)
def test_a_bounded_query_loop_may_give_up_while_a_peer_waits_for_this_rank():
    @asc.jit
    def kernel(x, tiling):
        one, other = connect(tiling, 0), connect(tiling, 1)
        late = other.all_reduce(x + 8, x + 8, 8, INT32, SUM)
        early = one.all_reduce(x, x, 8, INT32, SUM)
        if one.get_rank_id() == 0:
            one.commit(early)
            assert all(one.query(early) == 0 for _ in range(1000))
            other.commit(late)
        else:
            other.commit(late)
            other.wait(late)
            one.commit(early)
        one.finalize()
        other.finalize()

    world = hcclsim.world()
    kernel[1](x := ones(16), make_tiling(), groups=[world, world])
    assert x.tolist() == [2] * 16


@pytest.mark.hcclsim(ranks=2, strict=True)
def test_only_the_workers_arguments_count():
    @mixed
    def kernel(x, tiling):
        hccl = connect(tiling, config=asc.HcclServerConfig(asc.CoreType.ON_AIV, 2))
        own = x + 8 * asc.get_block_idx()
        hccl.all_reduce(own, own, 8, INT32, SUM, commit=True)
        hccl.finalize()

    kernel[4](x := ones(), make_tiling())
    assert x[::8].tolist() == [1, 1, 2, 1]


@pytest.mark.hcclsim(ranks=2, strict=True)
def test_a_new_object_after_finalize_starts_at_handle_0():
    @mixed
    def kernel(x, tiling):
        for _ in range(2):
            hccl = connect(tiling)
            assert hccl.wait(hccl.all_reduce(x, x, 8, INT32, SUM, commit=True)) == 0
            asc.sync_all()
            hccl.finalize()

    tasks = kernel[3](x := ones(), make_tiling()).tasks
    assert ([task.handle for task in tasks], x[0]) == ([0, 0], 4)


def test_a_kernel_on_a_subgroup():
    def job():
        rank = hcclsim.world().rank
        group = hcclsim.new_group([3, 1], "odd")

        @asc.jit
        def kernel(x, y, tiling):
            hccl = connect(tiling)
            assert (hccl.get_rank_id(), hccl.get_rank_dim()) == ({3: 0, 1: 1}[rank], 2)
            hccl.all_gather(x, y, 1, INT32, commit=True)
            hccl.finalize()

        y = np.zeros(2, np.int32)
        if group:
            kernel[1](np.int32([rank]), y, make_tiling(group=group), groups=[group])
        return y.tolist()

    assert run(job, 4) == [[0, 0], [3, 1], [0, 0], [3, 1]]


def test_failing_calls_return_their_documented_values():
    def job():
        results = []

        def body(hccl, x):
            results.append(hccl.all_reduce(None, x, 8, INT32, SUM))
            results.append(hccl.all_reduce(x, x, 8, 255, SUM))
            results.append(hccl.all_reduce(x, x, 8, INT32, 4))
            results.append(hccl.all_to_all_v(x, [1], [0], INT32, x + 8, [1], [0], 4))
            handle = hccl.all_reduce(x, x, 8, INT32, SUM)
            results.extend([handle, hccl.wait(handle), hccl.wait(7), hccl.query(7)])
            hccl.commit(handle)

        with pytest.raises(hcclsim.SimulationError) as failure:
            launch(body, ones())
        return results, [each.rule for each in failure.value.diagnostics]

    rules = [*["bad-prepare"] * 4, "wait-without-commit", "bad-handle"]
    assert run(job) == [([-1, -1, -1, -1, 0, -1, -1, -1], rules)]


def test_a_tail_of_no_turns_only_warns():
    def job():
        def body(hccl, x):
            tail = hccl.all_reduce(x, x, 0, INT32, SUM, repeat=0)
            assert tail == asc.INVALID_HANDLE_ID
            hccl.commit(tail)
            assert hccl.wait(tail) == asc.HCCL_FAILED

        return {(each.rule, each.severity) for each in launch(body, ones()).diagnostics}

    assert run(job, strict=False) == [
        {("repeat-out-of-range", "warning"), ("bad-handle", "warning")}
    ]


@pytest.mark.hcclsim(ranks=2, strict=True)
def test_fewer_waits_and_idle_cores_are_silent():
    @mixed
    def kernel(x, tiling):
        hccl = connect(tiling)
        handle = hccl.all_reduce(x, x, 8, INT32, SUM, repeat=4)
        if asc.get_block_idx() == 0:
            for _ in range(4):
                hccl.commit(handle)
            hccl.wait(handle)
        hccl.finalize()

    kernel[3](x := ones(), make_tiling())
    assert x.tolist() == [2] * 32


def test_an_extent_beyond_its_argument_is_reported_at_the_prepare():
    def body(hccl, x):
        hccl.all_gather(x, x + 8, 4, INT32, stride_count=20, repeat=2)

    found = error(lambda: launch(body, ones()), 2)
    assert found.rule == "out-of-bounds"
    assert "AllGather writes 16 bytes past the end of argument 1" in found.message
    assert lines_of(found) == ["hccl.all_gather(x, x + 8, 4, INT32, stride_count=20, repeat=2)"]


def test_the_a2_has_no_all_to_all_v():
    def body(hccl, x):
        hccl.all_to_all_v(x, [1], [0], INT32, x + 8, [1], [0], INT32, commit=True)

    found = error(lambda: launch(body, ones()), chip="A2")
    assert (found.rule, found.hint) == ("unsupported", "it needs --chip 950 or A3")


def test_debug_mode_1_turns_communication_off():
    def job():
        def body(hccl, x):
            assert hccl.wait(hccl.all_reduce(x, x, 8, INT32, SUM, commit=True)) == 0

        if hcclsim.world().rank == 0:  # nothing waits for the rank that stays away
            tiling = make_tiling(configure=lambda config: config.set_debug_mode(1))
            launch(body, x := ones(), tiling=tiling)
            return x[0]
        return None

    assert run(job, 2) == [1, None]


@pytest.mark.hcclsim(ranks=2, chip="A3", strict=True)
def test_blocks_of_a_later_round_share_the_first_rounds_server():
    @asc.jit
    def kernel(x, tiling):
        hccl = connect(tiling)
        hccl.all_reduce(x, x, 8, INT32, SUM, commit=True)
        hccl.finalize()

    kernel[49](x := ones(), make_tiling())
    assert x[0] == 2
