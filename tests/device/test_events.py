"""Flags, barriers and mutexes within one core, and what the compiler orders by itself."""

from itertools import permutations

import pytest

from hcclsim import asc
from hcclsim.asc import HardEvent, Mutex, PipeID
from support.kernels import CHIPS, floats, launch, local_floats, on, outputs, refusal, twins


def flag(event, event_id=0):
    asc.set_flag(event, event_id)
    asc.wait_flag(event, event_id)


# Any two of these conflict on u.
WORK = {
    "MTE2": lambda u, x, y: asc.data_copy(u, x, 64),
    "V": lambda u, x, y: asc.duplicate(u, 1.0, 64),
    "MTE3": lambda u, x, y: asc.data_copy(y, u, 64),
    "S": lambda u, x, y: u.set_value(3, 1.0),
}


def rules_broken(first, between, second):
    def kernel(x, y):
        [u] = local_floats(1)
        WORK["V"](u, x, y)
        asc.pipe_barrier(PipeID.PIPE_ALL)
        WORK[first](u, x, y)
        between()
        WORK[second](u, x, y)

    return [each.rule for each in launch(kernel, *floats())]


@pytest.mark.parametrize(("first", "second"), [*permutations(["MTE2", "V", "MTE3"], 2)])
def test_only_the_right_flag_or_a_full_barrier_orders_two_pipes(first, second):
    def outcome(between):
        return rules_broken(first, between, second)

    assert outcome(lambda: flag(HardEvent[f"{first}_{second}"])) == []
    assert outcome(lambda: asc.pipe_barrier(PipeID.PIPE_ALL)) == []
    assert outcome(lambda: flag(HardEvent[f"{first}_S"])) == []  # scalar code issues what follows
    assert outcome(lambda: asc.data_sync_barrier(asc.MemDsbT.UB)) == []
    assert outcome(lambda: None) == ["pipe-race"]
    assert outcome(lambda: flag(HardEvent[f"{second}_{first}"])) == ["pipe-race"]
    assert outcome(lambda: asc.pipe_barrier(PipeID[f"PIPE_{first}"])) == ["pipe-race"]


@pytest.mark.parametrize(
    ("first", "second"),
    [("V", "V"), *((pipe, "S") for pipe in WORK), *(("S", pipe) for pipe in ("V", "MTE2", "MTE3"))],
)
def test_the_compiler_orders_vector_work_and_scalar_code(first, second):
    assert rules_broken(first, lambda: None, second) == []


@pytest.mark.parametrize("pipe", ["MTE2", "MTE3"])
def test_copies_on_one_pipe_need_its_barrier(pipe):
    assert rules_broken(pipe, lambda: None, pipe) == ["pipe-race"]
    assert rules_broken(pipe, lambda: asc.pipe_barrier(PipeID[f"PIPE_{pipe}"]), pipe) == []


def test_flags_chain_through_an_idle_pipe():
    def chain():
        flag(HardEvent.MTE2_V)
        flag(HardEvent.V_MTE3)

    assert rules_broken("MTE2", chain, "MTE3") == []


def test_a_wait_may_be_issued_before_its_set():
    def wait_first():
        asc.wait_flag(HardEvent.MTE2_V)
        asc.set_flag(HardEvent.MTE2_V)

    assert rules_broken("MTE2", wait_first, "V") == []


@twins("pipe-race", "MTE3_MTE2", chips=CHIPS)
def test_ping_pong_must_wait_before_it_refills(x, y, faulty):
    tiles = local_floats(2)
    for side in (0, 1):
        asc.set_flag(HardEvent.MTE3_MTE2, side)
    for step in range(6):
        side = step % 2
        if faulty:  # this waits for the last load, and not for the last store
            flag(HardEvent.MTE2_S, side)
        else:
            asc.wait_flag(HardEvent.MTE3_MTE2, side)
        asc.data_copy(tiles[side], x[64 * step], 64)  # reported
        flag(HardEvent.MTE2_MTE3, side)
        asc.data_copy(y[64 * step], tiles[side], 64)  # reported
        if not faulty:
            asc.set_flag(HardEvent.MTE3_MTE2, side)
    for side in (0, 1):
        asc.wait_flag(HardEvent.MTE3_MTE2, side)


@twins("pipe-race")
def test_a_flag_covers_only_earlier_work(x, y, faulty):
    [u] = local_floats(1)
    if faulty:
        asc.set_flag(HardEvent.MTE2_V)
    asc.data_copy(u, x, 64)  # reported
    if not faulty:
        asc.set_flag(HardEvent.MTE2_V)
    asc.wait_flag(HardEvent.MTE2_V)
    asc.abs(u, u, 64)  # reported


@twins("flag-never-set", "needs one set ahead")
def test_a_loop_that_waits_before_it_sets(x, y, faulty):
    [u] = local_floats(1)
    if not faulty:
        asc.set_flag(HardEvent.V_MTE2)
    asc.wait_flag(HardEvent.V_MTE2)  # reported
    asc.data_copy(u, x, 64)


@twins("unsupported", "PIPE_S")
def test_a_barrier_on_the_scalar_unit(x, y, faulty):
    asc.pipe_barrier(PipeID.PIPE_S if faulty else PipeID.PIPE_V)  # reported


@twins("wrong-core", "PIPE_M")
def test_an_event_of_the_cube_core(x, y, faulty):
    event = HardEvent.MTE2_M if faulty else HardEvent.M_FIX  # The usual ones do nothing.
    asc.set_flag(event)  # reported
    asc.wait_flag(event)


@twins("unsupported", "FIX_S on a cube core", chips=["A3"], kind="AIC_ONLY")
def test_an_older_cube_core_has_no_scalar_events(x, y, faulty):
    event = HardEvent.FIX_S if faulty else HardEvent.FIX_M
    asc.set_flag(event)  # reported
    asc.wait_flag(event)


def test_swapped_arguments_are_noticed():
    assert "order of the arguments" in refusal(lambda x, y: Mutex.lock(PipeID.PIPE_V, 3))
    assert "member of HardEvent" in refusal(lambda x, y: asc.set_flag(PipeID.PIPE_V))


def test_mutexes_order_a_double_buffered_pipeline():
    def kernel(x, y):
        tiles, ids = local_floats(2), [asc.alloc_mutex_id(), asc.alloc_mutex_id()]
        assert ids == [0, 1]
        for start in range(0, 1024, 64):
            tile, mutex = tiles[start // 64 % 2], ids[start // 64 % 2]
            for pipe, work, *args in (
                (PipeID.PIPE_MTE2, asc.data_copy, tile, x[start]),
                (PipeID.PIPE_V, asc.muls, tile, tile, 3),
                (PipeID.PIPE_MTE3, asc.data_copy, y[start], tile),
            ):
                Mutex.lock(mutex, pipe)
                work(*args, 64)
                Mutex.unlock(mutex, pipe)
        asc.release_mutex_id(0)
        assert asc.alloc_mutex_id() == 0

    x, y = outputs(kernel, *floats())
    assert (y == 3 * x).all()
    [refused] = on("A3", lambda: launch(kernel, *floats()))
    assert (refused.rule, refused.hint) == ("unsupported", "it needs --chip 950")


@twins("pipe-race", "pipe_barrier(PipeID.PIPE_MTE2)")
def test_a_mutex_does_not_order_a_pipe_after_itself(x, y, faulty):
    [u] = local_floats(1)
    for start in (0, 64):
        Mutex.lock(0, PipeID.PIPE_MTE2)
        asc.data_copy(u, x[start], 64)  # reported
        Mutex.unlock(0, PipeID.PIPE_MTE2)
        if not faulty:
            asc.pipe_barrier(PipeID.PIPE_MTE2)


@twins("mutex-misuse", "not held")
def test_unlock_before_lock(x, y, faulty):
    if not faulty:
        Mutex.lock(0, PipeID.PIPE_V)
    Mutex.unlock(0, PipeID.PIPE_V)  # reported


@twins("mutex-misuse", "taken on PIPE_V")
def test_unlock_on_another_pipe(x, y, faulty):
    Mutex.lock(0, PipeID.PIPE_V)
    Mutex.unlock(0, PipeID.PIPE_MTE2 if faulty else PipeID.PIPE_V)  # reported


@twins("mutex-misuse", "when the kernel ends")
def test_a_mutex_that_is_never_released(x, y, faulty):
    Mutex.lock(0, PipeID.PIPE_V)  # reported
    if not faulty:
        Mutex.unlock(0, PipeID.PIPE_V)


@twins("bad-event-id", "0 to 31")
def test_a_mutex_id_that_does_not_exist(x, y, faulty):
    Mutex.lock(31 + faulty, PipeID.PIPE_V)  # reported
    Mutex.unlock(31 + faulty, PipeID.PIPE_V)  # reported
