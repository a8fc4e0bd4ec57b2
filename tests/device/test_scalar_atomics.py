"""Atomic updates of one word of GM by scalar code."""

import numpy as np
import pytest

from hcclsim import asc, reg
from support import drain, ub
from support.kernels import floats, launch, on, outputs, refusal, twins

TOP = 2**64 - 1


@pytest.mark.parametrize(
    ("function", "dtype", "old", "operands", "new"),
    [
        (asc.atomic_add, "i4", 2**31 - 1, [2], -(2**31) + 1),
        (asc.atomic_add, "f4", 2.0**24, [1], 2.0**24),
        (asc.atomic_add, "u8", TOP - 1, [1], TOP),
        (asc.atomic_max, "u4", 2**31, [5], 2**31),
        (asc.atomic_max, "f4", -0.0, [0.0], 0.0),
        (asc.atomic_min, "i8", 5, [-(2**60) - 1], -(2**60) - 1),
        (asc.atomic_exch, "u8", 7, [TOP], TOP),
        (asc.atomic_cas, "u4", 7, [7, 9], 9),
        (asc.atomic_cas, "u4", 7, [8, 9], 7),
        (reg.asc_atomic_cas, "f4", 1.5, [1.5, -2], -2),
        (reg.asc_atomic_sub, "u4", 1, [2], 2**32 - 1),
        (reg.asc_atomic_and, "i4", 0b1100, [0b1010], 0b1000),
        (reg.asc_atomic_or, "i8", 0b1100, [0b1010], 0b1110),
        (reg.asc_atomic_xor, "u4", 0b1100, [0b1010], 0b0110),
        (reg.asc_atomic_inc, "u4", 2, [3], 3),
        (reg.asc_atomic_inc, "u8", 3, [3], 0),
        (reg.asc_atomic_dec, "u4", 3, [3], 2),
        (reg.asc_atomic_dec, "u4", 0, [3], 3),
        (reg.asc_atomic_dec, "u8", 4, [3], 3),
    ],
)
def test_an_update_gives_the_old_value(function, dtype, old, operands, new):
    def kernel(words):
        assert function(words[1], *operands) == old

    [words] = outputs(kernel, np.array([1, old, 1], dtype))
    assert words.tobytes() == np.array([1, new, 1], dtype).tobytes()


@pytest.mark.parametrize("seed", [0, 1, 2])
def test_each_ticket_is_drawn_once(seed):
    def kernel(counter, owners):
        for _ in range(5):
            asc.write_gm_by_pass_dcache(owners[asc.atomic_add(counter, 1)], asc.get_block_idx())

    arrays = np.zeros(1, "i4"), np.full(20, -1, "i4")
    counter, owners = on("950", lambda: outputs(kernel, *arrays, blocks=4), seed=seed)
    assert (counter[0], np.bincount(owners).tolist()) == (20, [5] * 4)


@pytest.mark.parametrize("seed", [0, 1, 2])
@pytest.mark.parametrize("unlock", [asc.atomic_exch, asc.write_gm_by_pass_dcache])
def test_a_lock_orders_the_work_that_it_guards(unlock, seed):
    def kernel(lock, total):
        for _ in range(2):
            while asc.atomic_cas(lock, 0, 1):
                pass
            asc.nop(50_000)  # The others poll meanwhile.
            asc.write_gm_by_pass_dcache(total, asc.read_gm_by_pass_dcache(total) + 1)
            unlock(lock, 0)

    arrays = np.zeros(1, "u4"), np.zeros(1, "i4")
    lock, total = on("950", lambda: outputs(kernel, *arrays, blocks=3), seed=seed)
    assert (lock[0], total[0]) == (0, 6)


def test_a_lock_that_nobody_frees_is_a_deadlock():
    def kernel(lock):
        while asc.atomic_cas(lock, 0, 1):
            pass

    [found] = launch(kernel, np.zeros(1, "u4"), blocks=2)
    assert found.rule == "deadlock"


@twins("core-race", blocks=3)
def test_the_last_core_to_count_sees_only_finished_copies(x, y, faulty):
    local = ub(asc.float32, 32)
    asc.duplicate(local, 1, 8)
    drain()
    asc.data_copy(y[8 * asc.get_block_idx()], local, 8)  # reported
    if not faulty:
        drain()
    if asc.atomic_add(x, 1) == 2:
        drain()
        asc.data_copy(local, y, 24)  # reported


@twins("core-race", blocks=2, kind="MIX_AIV_1_0")
def test_a_counter_is_cleared_before_others_count(x, y, faulty):
    if asc.get_block_idx() == 0:
        asc.write_gm_by_pass_dcache(y, 0)  # reported
    if not faulty:
        asc.sync_all()
    asc.atomic_add(y, 1)  # reported


@twins("pipe-race")
def test_the_compiler_puts_no_wait_between_a_copy_and_an_update(x, y, faulty):
    local = ub(asc.float32, 8)
    asc.duplicate(local, 1, 8)
    drain()
    asc.data_copy(y, local, 8)  # reported
    if not faulty:
        drain()
    asc.atomic_add(y, 1)  # reported


@twins("stale-cache-line")
def test_an_update_goes_past_the_data_cache(x, y, faulty):
    x.get_value(3)
    asc.atomic_add(x[3], 10)
    if not faulty:
        asc.data_cache_clean_and_invalid(x)
    assert x.get_value(3) == (3 if faulty else 13)  # reported


def test_chips_and_types():
    def hints(function):
        return [each.hint for each in launch(lambda x, y: function(x, 1), *floats())]

    assert on("A3", lambda: hints(asc.atomic_add)) == ["it needs --chip 950"]
    assert hints(asc.atomic_exch) == ["no chip supports it; it takes uint32 or uint64"]
    assert "GlobalAddress" in refusal(lambda x, y: asc.atomic_add(ub(asc.int32, 8), 1))


def test_the_store_config_reads_back_and_leaves_copies_alone():
    def kernel(x, y):
        assert asc.get_store_atomic_config() == (0, 0)
        asc.set_store_atomic_config(asc.AtomicDtype.ATOMIC_F32, asc.AtomicOp.ATOMIC_SUM)
        assert asc.get_store_atomic_config() == (1, 0)
        reg.asc_set_store_atomic_config_v2(5, 2)
        assert reg.asc_get_store_atomic_config() == 2 << 3 | 5
        asc.data_copy(local := ub(asc.float32, 8), y, 8)
        drain()
        asc.data_copy(x, local, 8)

    assert not outputs(kernel, *floats())[0][:8].any()
