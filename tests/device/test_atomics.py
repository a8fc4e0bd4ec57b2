"""Copies that add to GM, or keep its maximum or minimum."""

import numpy as np
import pytest

from hcclsim import asc
from support import drain, ub
from support.kernels import floats, launch, local_floats, on, outputs, twins

MODES = {asc.set_atomic_add: np.sum, asc.set_atomic_max: np.max, asc.set_atomic_min: np.min}


def combine(set_mode, rows, start):
    """Each core sends one row of 45 elements, which is no whole number of blocks."""

    def kernel(x, y):
        local, burst = ub(x.dtype, 64), asc.DataCopyExtParams(1, start.nbytes)
        asc.data_copy_pad(local, x[45 * asc.get_block_idx()], burst)
        drain()
        set_mode(x.dtype)
        asc.data_copy_pad(y, local, burst)
        asc.disable_dma_atomic()

    return outputs(kernel, rows, start, blocks=len(rows))[1]


@pytest.mark.parametrize("set_mode", MODES)
@pytest.mark.parametrize("dtype", ["int8", "int16", "int32", "float16", "bfloat16", "float32"])
def test_cores_combine_with_what_gm_held(set_mode, dtype):
    values = np.random.default_rng(0).integers(-20, 20, (6, 45))
    typed = values.astype(getattr(asc, dtype).numpy)
    assert (combine(set_mode, typed[1:], typed[0]) == MODES[set_mode](values, axis=0)).all()


def test_the_order_of_a_sum_depends_on_the_seed():
    rows = np.float16([[2048] * 45, [1] * 45, [1] * 45])

    def sums():
        return {float(combine(asc.set_atomic_add, rows, 0 * rows[0])[0]) for _ in range(16)}

    assert on("950", sums, seed=1) == {2048, 2050}
    assert len(sums()) == 1


def test_the_mode_is_sticky_and_spares_loads():
    def kernel(x, y):
        [u] = local_floats(1)
        asc.set_atomic_add(asc.float32)
        asc.data_copy(u, x, 64)
        drain()
        for _ in range(3):  # atomic copies need no barrier among themselves
            asc.data_copy(y, u, asc.DataCopyParams(2, 1, 0, 1))
        asc.set_atomic_none()
        asc.data_copy(x[64], u, 8)

    x, y = outputs(kernel, *floats())
    assert list(y[:24]) == [*range(0, 24, 3), *[0] * 8, *range(24, 48, 3)]
    assert list(x[64:72]) == [*range(8)]


def test_a_type_that_has_no_atomics_is_refused():
    [found] = launch(lambda x, y: asc.set_atomic_add(asc.int64), *floats())
    assert (found.rule, found.hint) == ("unsupported", "no chip supports it")


@twins("core-race", "atomically updates", rounds=4, blocks=3, kind="MIX_AIV_1_0")
def test_zeroing_must_come_before_the_sums(x, y, faulty):
    [u] = local_floats(1)
    asc.duplicate(u, 0.0, 64)
    drain()
    if asc.get_block_idx() == 0:
        asc.data_copy(y, u, 64)  # reported
        drain()
    if not faulty:
        asc.sync_all()
    asc.set_atomic_add(asc.float32)
    asc.data_copy(y, u, 64)  # reported
    asc.set_atomic_none()


@twins("uninitialised-data")
def test_adding_a_fresh_buffer(x, y, faulty):
    [u] = local_floats(1)
    asc.duplicate(u, 1.0, 63 if faulty else 64)
    drain()
    asc.set_atomic_add(asc.float32)
    asc.data_copy(y, u, 64)  # reported
    asc.set_atomic_none()
