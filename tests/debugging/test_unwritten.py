"""Bytes that nothing wrote: in a workspace that is used, and in an output that is returned."""

import numpy as np
import pytest

import hcclsim
from hcclsim import asc
from support import drain, error, gm, lines_of, run, ub
from support.cpp import needs_compiler
from support.operators import operator

F32 = asc.float32


def by_scalar(scratch, y):
    gm(scratch).get_value(8)


def by_vector(scratch, y):
    asc.data_copy(tile := ub(F32, 16), gm(scratch), 16)
    drain()
    asc.adds(tile, tile, 1.0, 16)
    drain()
    asc.data_copy(gm(y), tile, 16)


def by_atomic_add(scratch, y):
    asc.set_atomic_add(F32)
    asc.data_copy(gm(scratch), ub(F32, 16), 16)
    asc.set_atomic_none()
    drain()
    by_vector(scratch, y)


@pytest.mark.parametrize("is_the_systems", [False, True])
@pytest.mark.parametrize("use", [by_scalar, by_vector, by_atomic_add])
def test_using_the_unwritten_part_of_a_workspace_is_reported(use, is_the_systems):
    @asc.jit
    def kernel(workspace, y, count):
        scratch = (asc.get_sys_workspace() if is_the_systems else workspace).cast(F32)
        asc.duplicate(tile := ub(F32, 16), 0.0, 16)
        drain()
        asc.data_copy(gm(scratch), tile, count)
        drain()
        use(scratch, y)

    def launch(count):
        return kernel[1](hcclsim.workspace(64), np.zeros(16, np.float32), count)

    with pytest.raises(hcclsim.SimulationError, match="a workspace that nothing had written"):
        launch(8)
    assert launch(16).diagnostics == []


@needs_compiler
@pytest.mark.slow
def test_an_output_that_was_made_for_the_call_must_be_filled():
    x = np.ones((2, 32), np.float32)
    found = error(lambda: operator("Faulty")(x), strict=True)
    assert (found.rule, len(lines_of(found))) == ("unwritten-output", 1)
    assert "64 of the 64 elements of Faulty's output 'y'; the first is [0, 0]" in found.message
    assert run(lambda: operator("Faulty")(x, out=x.copy()).sum()) == [64]
