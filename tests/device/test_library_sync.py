"""Synchronisation between cores through workspaces, and the older forms of the flags."""

from functools import partial

import numpy as np
import pytest

from hcclsim import asc
from hcclsim.asc import PipeID
from support import drain, ub
from support.cpp import load, needs_compiler
from support.kernels import floats, launch, on, outputs, refusal, twins

F32, I32 = asc.float32, asc.int32
three_cores = partial(twins, blocks=3, rounds=3)


def words(y):
    """The zeroed half of y as a workspace in GM, and one in UB."""
    return y.reinterpret_cast(I32)[512], ub(I32, 64, 4096)


def store(target, value):
    asc.duplicate(tile := ub(F32, 8), value, 8)
    drain()
    asc.data_copy(target, tile, 8)


def fetch(source, count=8):
    asc.data_copy(tile := ub(F32, count, 1024), source, count)
    drain()
    return tile


def double_and_add_index(x):
    """Its result depends on the order of the cores."""
    store(x, 2 * fetch(x).get_value(0) + asc.get_block_idx())


def in_order(cores, rounds):
    value = 0
    for index in [*range(cores)] * rounds:
        value = 2 * value + index
    return value


def results(kernel, **how):
    """x[0] after several interleavings."""
    return set(on("950", lambda: [outputs(kernel, *floats(), **how)[0][0] for _ in "abc"], seed=1))


def test_ib_flags_pass_a_turn_round_a_ring():
    def kernel(x, y):
        core = asc.get_block_idx()
        for turn in range(3):
            if core or turn:
                asc.ib_wait(*words(y), (core - 1) % 4, 1)
            double_and_add_index(x)
            if (core, turn) != (3, 2):
                asc.ib_set(*words(y), core, 1)

    assert results(kernel, blocks=4) == {in_order(4, 3)}


def test_an_ib_flag_is_a_word_of_the_workspace():
    _, y = outputs(lambda x, y: asc.ib_set(*words(y), asc.get_block_idx(), 2), *floats(), blocks=3)
    assert np.flatnonzero(y.view(np.int32)).tolist() == [512 + 8 * (3 * 2 + at) for at in range(3)]


@three_cores("deadlock", "IBWait on block_idx 0, event 1 for AIV 0")
def test_an_ib_wait_for_another_event(x, y, faulty):
    if asc.get_block_idx() == 0:
        asc.ib_set(*words(y), 0, 0)
    elif asc.get_block_idx() == 1:
        asc.ib_wait(*words(y), 0, int(faulty))  # reported


@twins("deadlock", "IBSet", blocks=2)
def test_a_second_ib_set_waits_for_the_flag_to_fall(x, y, faulty):
    if asc.get_block_idx() == 0:
        for _ in range(2):
            asc.ib_set(*words(y), 0, 0)  # reported
    elif not faulty:
        asc.ib_wait(*words(y), 0, 0)


@twins("bad-sync-workspace", "starts zeroed")
def test_an_ib_flag_that_is_not_zeroed(x, y, faulty):
    asc.ib_set(*words(x if faulty else y), 0, 0)  # reported


@twins("bad-sync-workspace", "is_aiv_only=False", kind="MIX_AIC_1_2")
def test_ib_flags_of_a_mixed_kernel(x, y, faulty):
    asc.ib_set(*words(y), asc.get_block_idx(), 0, is_aiv_only=faulty)  # reported


@twins("uninitialised-data", "left in its UB workspace")
def test_the_ub_workspace_is_overwritten(x, y, faulty):
    gm, own = words(y)
    own.set_value(0, 5)
    asc.sync_all(gm, own if faulty else own[8])
    own.get_value(0)  # reported


def test_blocks_take_turns_in_their_order():
    def kernel(x, y):
        asc.init_determine_compute_workspace(*words(x))
        for _ in range(3):
            asc.wait_pre_block(*words(x))
            double_and_add_index(x)
            asc.notify_next_block(*words(x))

    assert results(kernel, blocks=4) == {in_order(4, 3)}


@three_cores("deadlock", "for AIV 2, which already left")
def test_a_block_that_takes_fewer_turns(x, y, faulty):
    asc.init_determine_compute_workspace(*words(y))
    for _ in range(1 if faulty and asc.get_block_idx() == 2 else 3):
        asc.wait_pre_block(*words(y))  # reported
        asc.notify_next_block(*words(y))


@twins("bad-sync-workspace", "number of its turn")
def test_turns_without_their_initialisation(x, y, faulty):
    if not faulty:
        asc.init_determine_compute_workspace(*words(y))
    asc.wait_pre_block(*words(y))  # reported


def test_a_group_barrier_orders_each_round_both_ways():
    def kernel(x, y):
        barrier, core = asc.GroupBarrier(y[512], 2, 2), asc.get_block_idx()
        assert barrier.get_workspace_len() == 1024
        for turn in range(3):
            if core < 2:
                store(x[16 * turn + 8 * core], 10 * turn + core)
                barrier.arrive(core)
                drain()
            else:
                barrier.wait(core - 2)
                assert fetch(x[16 * turn], 16).get_value(8) == 10 * turn + 1

    assert results(kernel, blocks=4) == {0}


@three_cores("core-race")
def test_a_group_barrier_orders_only_those_that_arrive(x, y, faulty):
    barrier, core = asc.GroupBarrier(y, 1 if faulty else 2, 1), asc.get_block_idx()
    if core == 2:
        barrier.wait(0)
        asc.data_copy(ub(F32, 16), x, 16)  # reported
        return
    asc.duplicate(tile := ub(F32, 8), 1, 8)
    drain()
    asc.data_copy(x[8 * core], tile, 8)  # reported
    if core == 0 or not faulty:
        barrier.arrive(core)


@three_cores("deadlock", "after 1 of 2 cores) for AIV 1")
def test_a_group_that_is_one_short(x, y, faulty):
    barrier, core = asc.GroupBarrier(y, 2, 1), asc.get_block_idx()
    if core == 2:
        barrier.wait(0)  # reported
    elif core == 0 or not faulty:
        barrier.arrive(core)


@twins("sync-out-of-turn", "more than 2 times", blocks=3)
def test_a_group_that_is_one_too_many(x, y, faulty):
    asc.GroupBarrier(y, 3 - faulty, 1).arrive(0)  # reported


def test_a_group_barriers_workspace_must_be_zeroed_for_each_launch():
    def kernel(x, y):
        asc.GroupBarrier(y, 1, 1).arrive(0)

    arrays = floats()
    found = [[each.rule for each in launch(kernel, *arrays)] for _ in range(2)]
    assert found == [[], ["bad-sync-workspace"]]


def test_group_barriers_that_make_no_sense():
    assert "only MTE3" in refusal(lambda x, y: asc.GroupBarrier(y, 1, 1, asc.PipeMode.SCALAR_MODE))
    assert "Wait's index" in refusal(lambda x, y: asc.GroupBarrier(y, 1, 1).wait(1))
    [found] = launch(lambda x, y: asc.GroupBarrier(y[8], 1, 1), *floats())
    assert "aligned to 512" in found.message


@pytest.mark.parametrize(("chip", "rules"), [("A2", set()), ("950", {"core-race"})])
def test_sync_all_joins_the_cube_cores_of_the_older_chips(chip, rules):
    def kernel(x, y):
        if asc.get_block_idx() == 0:
            y.set_value(0, 1)
            asc.data_cache_clean_and_invalid(y)
        asc.sync_all()
        asc.data_copy(asc.LocalTensor(F32, asc.TPosition.A1, 0, 8), y, 8)

    found = on(chip, lambda: launch(kernel, *floats(), blocks=2, kind="MIX_AIC_1_0"))
    assert {each.rule for each in found} == rules


@three_cores("core-race", kind="MIX_AIV_1_0")
def test_a_config_narrows_the_barrier(x, y, faulty):
    asc.duplicate(tile := ub(F32, 8), 1, 8)
    drain()
    asc.data_copy(y[8 * asc.get_block_idx()], tile, 8)  # reported
    waits = PipeID.PIPE_MTE3 if faulty else PipeID.PIPE_MTE2
    for _ in range(2):
        asc.sync_all(config=asc.SyncAllConfig(PipeID.PIPE_MTE3, waits))
    asc.data_copy(ub(F32, 8, 1024), y[(8 * asc.get_block_idx() + 8) % 24], 8)  # reported


@twins("task-sync-unpaired", "a second time", severity="warning")
def test_waiting_twice_for_the_task_before(x, y, faulty):
    for _ in range(1 + faulty):
        asc.wait_pre_task_end()  # reported


@needs_compiler
@pytest.mark.parametrize("chip", ["950", pytest.param("A2", marks=pytest.mark.slow)])
def test_cpp(tmp_path, chip):
    source = """
        void step(__gm__ int* x) {
            auto tile = ub<int>(0, 8);
            DataCopy(tile, gm(x), 8), drain();
            tile.SetValue(0, 2 * tile.GetValue(0) + GetBlockIdx()), drain();
            DataCopy(gm(x), tile, 8);
        }
        extern "C" __global__ __mix__(1, 1) void kernel(__gm__ int* x, __gm__ int* zeros) {
            WaitPreTaskEnd(), SetSyncBaseAddr(0), set_ffts_base_addr(0);
            auto own = ub<int>(1024, 32);
            auto flags = gm(zeros + 256), turns = gm(zeros + 512);
            int core = GetBlockIdx();
            if ASCEND_IS_AIC {
                wait_flag_dev(1);
                ffts_cross_core_sync(PIPE_FIX, GetffstMsg(0, 2)), WaitEvent(2);
                NotifyEvent<PIPE_FIX>(3);
            } else {
                InitDetermineComputeWorkspace(turns, own);
                WaitPreBlock(turns, own), step(x), NotifyNextBlock(turns, own);
                ffts_cross_core_sync(PIPE_MTE3, 1 | 2 << 4 | 1 << 8), wait_flag_dev(3);
                if (core == 1) step(x), IBSet<false>(flags, own, 1, 0);
                else IBWait<false>(flags, own, 1, 0), step(x);
                GroupBarrier<PipeMode::MTE3_MODE> barrier((GM_ADDR)zeros, 1, 1);
                if (core == 0) barrier.Arrive(barrier.GetWorkspaceLen() - 512);
                else barrier.Wait(0), step(x);
            }
        #if __NPU_ARCH__ == 3510
            static constexpr SyncAllConfig STORES = {PIPE_MTE3, PIPE_ALL};
            SyncAll<true, STORES>(), SyncAll<true, DEFAULT_SYNC_ALL_CONFIG>();
            if ASCEND_IS_AIC CrossCoreSetFlag<2, PIPE_FIX>(5);
            else wait_flag_dev(PIPE_MTE2, 5);
        #endif
            SetNextTaskStart<PIPE_V>();
        }
        """

    def run():
        x = np.ones(8, np.int32)
        assert load(tmp_path, source)[2](x, np.zeros(1024, np.int32)).diagnostics == []
        return int(x[0])

    assert on(chip, run) == 0b101101  # A 1, and then the cores in the order 0, 1, 1, 0, 1.


CUBE_GROUP = """
    struct Message { CubeGroupMsgHead head; int value, skips; __gm__ int* sum; char rest[104]; };
    struct NoMatmul {};
    template <class Matmul, class Message> struct Adder {
        int total;
        static void Init(Adder& self, Matmul&, GM_ADDR) { self.total = 0; }
        void Call(Matmul&, __gm__ Message* message, CubeResGroupHandle<Message>& handle) {
            int skips = message->skips;
            WriteGmByPassDCache(message->sum, total = 3 * total + message->value);
            handle.FreeMessage(message);
            if (skips) handle.FreeMessage(message + 1, CubeMsgState::FAKE), handle.SetSkipMsg(1);
        }
    };
    extern "C" __global__ __mix__(1, 2) void kernel(__gm__ int* y, GM_ADDR zeros, int fault) {
        TPipe pipe;
        if ASCEND_IS_AIC wait_intra_block(PIPE_S, 4), wait_intra_block(PIPE_S, 16 + 4);
        else set_intra_block(PIPE_MTE3, 4);
        KfcWorkspace workspace(zeros);
        auto group = CreateCubeResGroup<1, NoMatmul, Adder, Message>(
            workspace, 2, 4, fault == 1 ? 1 : 5, nullptr);
        int core = GetBlockIdx();
        if (g_coreType == AIC || core == 5) return;
        group.AssignQueue(core);
        for (int turn = 0; turn < 5; ++turn) {
            auto* slot = group.AllocMessage();
            Message message{{CubeMsgState::VALID, 0}, core + 1, core == 0, y + 16 * core};
            if (core == 1) group.Wait(group.PostFakeMsg(slot));
            else if (core == 2) group.PostMessage<PipeMode::MTE3_MODE>(slot, message);
            else for (auto at = group.PostMessage(slot, message); !group.Wait<false>(at);) {}
        }
        if (fault != 2 || core != 4) group.SetQuit(group.AllocMessage());
        if (core == 0) y[96] = workspace.GetKfcWorkspace() - zeros;
    }
    """


@needs_compiler
def test_cube_groups_serve_their_queues_in_turn(tmp_path):
    kernel = load(tmp_path, CUBE_GROUP)

    def run(fault):
        y = np.zeros(112, np.int32)
        assert kernel[3](y, np.zeros(4096, np.uint8), fault).diagnostics == []
        return y[::16].tolist()

    def totals(values):
        return np.frompyfunc(lambda total, value: 3 * total + value, 2, 1).accumulate(values)

    first, second = totals([1, 3] * 5), totals([4, 5] * 5)
    assert run(0) == [first[-2], 0, first[-1], second[-2], second[-1], 0, 2 * 4 * 3 * 128]
    with pytest.raises(Exception, match="none of the 1 queues"):
        run(1)
    with pytest.raises(Exception, match=r"deadlock.*AIC 2"):
        run(2)
