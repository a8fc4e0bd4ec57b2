"""Two groups, fine-grained steps, BatchWrite, the CCU and the deprecated calls."""

import struct

import numpy as np
import pytest

import hcclsim
from hcclsim import asc, host
from support import error, errors, gm, run
from support.hccl import CMD, INT32, SUM, Tiling, connect, launch, make_tiling, mixed

CCU = asc.HcclServerType.HCCL_SERVER_TYPE_CCU
read = asc.read_gm_by_pass_dcache


def two_groups_job(sync, late=False):
    class Both(asc.Struct):
        init: asc.Mc2InitTiling
        rows: asc.Mc2CcTiling
        columns: asc.Mc2CcTiling

    @asc.jit
    def kernel(x, tiling):
        row, column = asc.Hccl(), asc.Hccl()
        for index, (hccl, entry) in enumerate([(row, "rows"), (column, "columns")]):
            hccl.init_v2(asc.get_hccl_context(index), tiling)
            hccl.set_cc_tiling_v2(asc.offsetof(Both, entry))
        if not late:
            row.all_reduce(x, x, 4, INT32, SUM, repeat=2, commit=True)
        if sync is not None:
            column.inter_hccl_group_sync(0, sync)
        column.all_reduce(x, x + 8, 8, INT32, SUM, commit=True)
        if late:
            row.all_reduce(x, x, 4, INT32, SUM, repeat=2, commit=True)
        column.finalize()
        row.finalize()

    rank = hcclsim.world().rank
    groups = [hcclsim.new_group(ranks) for ranks in ([0, 1], [2, 3], [0, 2], [1, 3])]
    row, column = filter(None, groups)
    tiling = Both()
    config = host.Mc2CcTilingConfig(row.name, CMD.HCCL_CMD_ALLREDUCE, "AllReduce=level0:ring")
    config.get_tiling(tiling.init)
    config.get_tiling(tiling.rows)
    config.set_group_name(column.name)
    config.get_tiling(tiling.columns)
    kernel[1](x := np.full(16, 10**rank, np.int32), tiling, groups=[row, column])
    return x[8:].tolist()


@pytest.mark.parametrize("late", [False, True])
def test_group_sync_chains_two_groups(late):
    assert run(lambda: two_groups_job(0, late), 4, chip="A3") == [[1111] * 8] * 4


def test_without_the_sync_the_two_servers_race():
    found = errors(lambda: two_groups_job(None), 4, chip="A3")
    assert {each.rule for each in found} == {"hccl-buffer-race"}
    assert "inter_hccl_group_sync" in found[0].hint


def test_a_sync_on_a_handle_that_never_comes():
    found = error(lambda: two_groups_job(1), 4, chip="A3")
    assert found.rule == "deadlock"
    assert "InterHcclGroupSync" in str(found)


def stepwise_tiling(step, algorithm="fullmesh;level1:pairwise"):
    return make_tiling("AlltoAllV", algorithm=algorithm, configure=lambda c: c.set_step_size(step))


def prepare_steps(hccl, x, y, repeat, commit):
    counts, displacements = [2] * 4, range(0, 16, 4)
    sides = counts, displacements, INT32
    return hccl.all_to_all_v(x, *sides, y, *sides, repeat, commit=commit)


@pytest.mark.parametrize(("step", "repeat"), [(1, 1), (2, 2), (4, 1)])
def test_iterate_yields_blocks_as_they_arrive(step, repeat):
    def job():
        seen = []

        def body(hccl, x, y):
            handle, sources = prepare_steps(hccl, x, y, repeat, True), [0] * step
            while hccl.iterate(handle, sources, step):
                seen.extend(
                    [(source, read(y + 4 * source + len(seen) // 4 * 2)) for source in sources]
                )
            assert hccl.query(handle) == 4 * repeat

        x = np.arange(16, dtype=np.int32) + 100 * hcclsim.world().rank
        launch(body, x, np.zeros(16, np.int32), tiling=stepwise_tiling(step))
        return seen

    for rank, seen in enumerate(run(job, 4, chip="A3")):
        sources = [(turn, (rank - p) % 4) for turn in range(repeat) for p in range(4)]
        assert seen == [(source, 100 * source + 4 * rank + 2 * turn) for turn, source in sources]


def test_iterate_names_the_next_block_to_produce():
    def job():
        def body(hccl, x, y):
            handle, target = prepare_steps(hccl, x, y, 1, False), [0]
            while hccl.iterate(handle, target, sync=False):
                asc.write_gm_by_pass_dcache(x + 4 * target[0], 10 * hccl.get_rank_id() + target[0])
                hccl.commit(handle)

        launch(body, np.zeros(16, np.int32), y := np.zeros(16, np.int32), tiling=stepwise_tiling(1))
        return y[::4].tolist()

    assert run(job, 4, chip="A3") == [[10 * q + r for q in range(4)] for r in range(4)]


@pytest.mark.parametrize(
    ("step", "algorithm", "commit", "length", "rule"),
    [
        (3, "fullmesh;level1:pairwise", True, 3, "bad-steps"),
        (1, "fullmesh", True, 1, "bad-steps"),
        (1, "fullmesh;level1:pairwise", True, 2, "bad-steps"),
        (1, "fullmesh;level1:pairwise", False, 1, "wait-without-commit"),
    ],
)
def test_steps_that_do_not_fit(step, algorithm, commit, length, rule):
    def body(hccl, x):
        hccl.iterate(prepare_steps(hccl, x, x + 16, 1, commit), [0] * length)

    def job():
        launch(body, np.zeros(32, np.int32), tiling=stepwise_tiling(step, algorithm))

    assert errors(job, 4, chip="A3")[0].rule == rule


def store_records(records, data):
    for index, word in enumerate(np.frombuffer(data, np.uint64).tolist()):
        gm(records).set_value(index, word)


def a3_record(source, target, length):
    return struct.pack("<Q20xIQQ16x", 0, length, int(source), int(target))


def batch_tiling(queues=0, cores=0, *other_ops):
    def configure(config):
        config.set_queue_num(queues)
        config.set_comm_block_num(cores)

    return make_tiling(CMD.HCCL_CMD_BATCH_WRITE, *other_ops, configure=configure)


def queue_job(flush=True, barriers=(0, 1)):
    @asc.jit
    def kernel(x, records, tiling, seen):
        hccl, core = connect(tiling), asc.get_block_idx()
        rank, queues = hccl.get_rank_id(), hccl.get_queue_num()
        own, peer = (hccl.get_windows_in_addr(r).cast(asc.int32) for r in (rank, 1 - rank))

        def send(slot, queue, source, target):
            store_records(records + 8 * slot, a3_record(source, target, 4))
            if flush:
                asc.data_cache_clean_and_invalid(records + 8 * slot)
            hccl.batch_write(records + 8 * slot, 1, queue)

        for queue in range(queues):
            slot = core * queues + queue
            send(slot, queue, x + slot, peer + slot)
        for queue in barriers:
            hccl.queue_barrier(queue)
        if core == 0:  # after the barrier, so it follows the data of every queue
            send(4, 0, x + 4, peer + 64)
        for queue in barriers:
            hccl.queue_barrier(queue)
        hccl.finalize(sync=False)
        while len(barriers) == queues and not read(own + 64):
            pass
        seen.append([read(own + slot) for slot in range(4 * (len(barriers) == queues))])

    x = np.arange(1, 6, dtype=np.int32) + 10 * hcclsim.world().rank
    kernel[2](x, np.zeros(40, np.uint64), batch_tiling(2, 2), seen := [])
    return seen


@pytest.mark.parametrize("seed", [0, 1])
def test_batch_write_through_queues_with_a_barrier(seed):
    assert run(queue_job, 2, chip="A3", seed=seed) == [[[11, 12, 13, 14]] * 2, [[1, 2, 3, 4]] * 2]


def test_records_must_be_flushed():
    assert errors(lambda: queue_job(flush=False), 2, chip="A3")[0].rule == "unflushed-write"


@pytest.mark.parametrize(
    ("call", "severity", "words"),
    [("wait", "warning", "says nothing about the data"), ("query", "error", "stays 0 for ever")],
)
def test_a_handle_tells_nothing_in_queue_mode(call, severity, words):
    @asc.jit
    def kernel(x, records, tiling):
        hccl = connect(tiling)
        peer = hccl.get_windows_in_addr(1 - hccl.get_rank_id())
        store_records(records, a3_record(x, peer, 4))
        asc.data_cache_clean_and_invalid(records)
        getattr(hccl, call)(hccl.batch_write(records, 1, 0))
        hccl.queue_barrier(0)
        hccl.finalize(sync=False)

    def job():
        kernel[1](np.ones(1, np.int32), np.zeros(8, np.uint64), batch_tiling(1, 1))

    with pytest.raises(hcclsim.SimulationError) as failure:
        run(job, 2, chip="A3", strict=severity == "warning")
    [found] = failure.value.diagnostics
    assert (found.rule, words in found.message) == ("bad-queue-mode", True)


@pytest.mark.parametrize(
    ("misuse", "rule", "words"),
    [
        (lambda hccl, records: hccl.batch_write(records, 0, 0), "bad-prepare", "no records"),
        (lambda hccl, records: hccl.batch_write(records, 1, 5), "bad-batch-write", "has 1 queue"),
        (
            lambda hccl, x: hccl.all_reduce(x, x, 1, INT32, SUM),
            "bad-queue-mode",
            "AllReduce cannot be used in queue mode",
        ),
    ],
    ids=["no records", "no such queue", "a collective"],
)
def test_a_prepare_that_does_not_suit_the_queues(misuse, rule, words):
    @asc.jit
    def kernel(records, tiling):
        misuse(connect(tiling), records)

    def job():
        kernel[1](np.zeros(8, np.uint64), batch_tiling(1, 1, "AllReduce"))

    found = errors(job, 2, chip="A3")
    assert any(each.rule == rule and words in each.message for each in found), found


def test_a_barrier_missing_on_some_queues():
    found = error(lambda: queue_job(barriers=[0]), 2, chip="A3", strict=False)
    assert (found.rule, "none on queue 1, 3" in found.message) == ("bad-queue-mode", True)


@pytest.mark.parametrize("target", [8, 1])
def test_the_a2_writes_between_servers_only(target):
    def body(hccl, records, seen):
        rank = hccl.get_rank_id()
        if rank == 0:
            source, remote = hccl.get_windows_out_addr(0), hccl.get_windows_in_addr(target)
            asc.write_gm_by_pass_dcache(source.cast(asc.int32) + 1, 9)
            store_records(
                records, struct.pack("<QQQII", int(source), int(remote), 2, INT32, target)
            )
            asc.data_cache_clean_and_invalid(records)
            assert hccl.wait(hccl.batch_write(records, 1)) == 0
        while rank == target == 8 and not seen:
            seen += filter(None, [read(hccl.get_windows_in_addr(8).cast(asc.int32) + 1)])

    def job():
        launch(body, np.zeros(4, np.uint64), seen := [], tiling=batch_tiling())
        return seen

    if target == 8:
        assert run(job, 9, chip="A2")[8] == [9]
    else:
        assert "only write to another server" in error(job, 9, chip="A2").message


def on_ccu(body, *args, ops=("AllReduce",), data_type=INT32, blocks=1):
    @mixed
    def kernel(tiling, *args):
        hccl = connect(tiling, server_type=CCU)
        body(hccl, *args)
        asc.sync_all()
        hccl.finalize()

    configure = lambda config: config.set_reduce_type(SUM, data_type, data_type)  # noqa: E731
    kernel[blocks](make_tiling(*ops, configure=configure), *args)


def test_on_the_ccu_the_tilings_type_and_op_replace_the_calls():
    def job():
        def body(hccl, x):
            hccl.all_reduce(x, x, 2, INT32, asc.HcclReduceOp.HCCL_REDUCE_MAX, commit=True)

        on_ccu(
            body, x := np.int32([0x00030002, 7]), data_type=asc.HcclDataType.HCCL_DATA_TYPE_INT16
        )
        return x.tolist()

    assert "the max of int32, but the CCU goes by the tiling" in error(job, 2).message
    assert run(job, 2, allow="ccu-override") == [[0x00060004, 7]] * 2


def test_on_the_ccu_turns_run_in_commit_order():
    def job():
        def body(hccl, x):
            first, second = (hccl.all_reduce(x + at, x + at + 1, 1, INT32, SUM) for at in (0, 1))
            hccl.commit(second)
            hccl.commit(first)
            hccl.wait(first)

        on_ccu(body, x := np.ones(3, np.int32))
        return x.tolist()

    assert run(job, 2, allow="ccu-order") == [[1, 2, 2]] * 2  # in Prepare order, [1, 2, 4]


@pytest.mark.parametrize(
    ("misuse", "rule"),
    [
        (lambda hccl, handle: hccl.query(handle), "unsupported"),
        (lambda hccl, handle: (hccl.commit(handle), hccl.wait(handle)), "extra-commit"),
        (lambda hccl, handle: None, "ccu-order"),
        (lambda hccl, handle: asc.get_block_idx() and hccl.wait(handle), "deadlock"),
    ],
)
def test_what_only_the_ccu_forbids(misuse, rule):
    def body(hccl, x):
        handles = [hccl.all_reduce(x, x, 1, INT32, SUM, commit=True) for _ in range(2)]
        misuse(hccl, handles[0])

    assert error(lambda: on_ccu(body, np.ones(1, np.int32), blocks=2), strict=False).rule == rule


def test_only_the_950_has_a_ccu():
    assert error(lambda: on_ccu(lambda hccl: None), chip="A3").hint == "it needs --chip 950"


def test_all_to_all_v_write_puts_both_halves_in_each_window():
    def job():
        def body(hccl, x, offsets, sizes):
            rank = hccl.get_rank_id()
            hccl.wait(hccl.all_to_all_v_write(x, offsets, sizes, 16 * rank, 3, commit=True))
            seen.extend(read(hccl.get_windows_in_addr(rank) + at) for at in range(48))
            first_output_window = bytes(read(asc.get_hccl_context(0) + 288 + at) for at in range(8))
            assert first_output_window == int(hccl.get_windows_in_addr(rank)).to_bytes(8, "little")

        seen, x = [], np.arange(30, dtype=np.uint8) + 50 * hcclsim.world().rank + 1
        offsets, sizes = np.uint64([0, 10, 20, 5, 15, 25]), np.uint64([2, 2, 2, 1, 1, 1])
        on_ccu(body, x, offsets, sizes, ops=[CMD.HCCL_CMD_HALF_ALLTOALLV])
        return seen

    for r, seen in enumerate(run(job, 3)):
        for q in range(3):
            picked = (0, 1, 2) if q == r else (0, 1, 5)
            assert seen[16 * q : 16 * q + 4] == [*(50 * q + 10 * r + at + 1 for at in picked), 0]


@pytest.mark.parametrize("form", ["struct", "gm", "no tiling"])
def test_the_deprecated_init_is_silent(form):
    @asc.jit
    def kernel(x, tiling, tiling_gm):
        hccl = asc.Hccl()
        init, entry = {
            "struct": (tiling.init, tiling.entries[0]),
            "gm": (tiling_gm, tiling_gm + asc.offsetof(Tiling, "entries")),
            "no tiling": (None, None),
        }[form]
        hccl.init(asc.get_hccl_context(0), init)
        assert entry is None or hccl.set_cc_tiling(entry) == asc.HCCL_SUCCESS
        hccl.all_reduce(x, x, 1, INT32, SUM, commit=True)
        hccl.finalize()

    def job():
        tiling, x = make_tiling("AllReduce", algorithm="ring"), np.ones(1, np.int32)
        [task] = kernel[1](x, tiling, np.frombuffer(tiling.pack(), np.uint8)).tasks
        return x[0], task.tiling_offset, task.algorithm

    expected = (3, 0, "fullmesh") if form == "no tiling" else (3, 64, "ring")
    assert run(job, 3, chip="A3") == [expected] * 3


@pytest.mark.parametrize(
    "mix",
    [
        lambda h, ctx, t: (h.init_v2(ctx, t), h.set_cc_tiling(t.entries[0])),
        lambda h, ctx, t: (h.init(ctx, t), h.set_cc_tiling_v2(64)),
        lambda h, ctx, t: (h.init(ctx), h.set_cc_tiling(t.entries[0])),
    ],
)
def test_the_two_generations_do_not_mix(mix):
    @asc.jit
    def kernel(tiling):
        assert mix(asc.Hccl(), asc.get_hccl_context(0), tiling)[1] == asc.HCCL_FAILED

    assert error(lambda: kernel[1](make_tiling()), chip="A2").rule == "bad-hccl-init"


@pytest.mark.parametrize(("mode", "text"), [(2, "offset 64"), (3, "byte 4 of arg"), (4, " us")])
def test_debug_modes_log_each_turn(mode, text, capsys):
    def job():
        tiling = make_tiling(configure=lambda config: config.set_debug_mode(mode))
        body = lambda h, x: h.all_reduce(x + 1, x + 1, 1, INT32, SUM, 2, commit=True)  # noqa: E731
        launch(body, np.ones(3, np.int32), tiling=tiling)

    run(job)
    assert [text in line for line in capsys.readouterr().err.splitlines()] == [True, True]
