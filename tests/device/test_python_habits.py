"""Python's own ways with objects either work on ours, or say what to write instead."""

import numpy as np

import hcclsim
from hcclsim import asc
from support import gm, run
from support.kernels import refusal


def test_a_tensor_is_not_a_list():
    def assign(x, y):
        y[0] = 1.0

    assert "use t.set_value(n, value)" in refusal(assign)
    assert "use get_value for each element" in refusal(lambda x, y: list(x))


def test_a_jit_function_may_be_a_method():
    class Writer:
        value = 7

        @asc.jit
        def write(self, y):
            gm(y).set_value(0, self.value)

    y = np.zeros(1, np.int32)
    asc.jit(lambda y: Writer().write(y))[1](y)
    assert y[0] == 7


def test_equal_addresses_are_one_key():
    keys = set()
    asc.jit(lambda y: keys.update([y + 1, y + 1, y + 2]))[1](np.zeros(4, np.int32))
    assert len(keys) == 2


def test_a_struct_and_a_group_print_their_contents():
    class Tiling(asc.Struct):
        count: asc.uint32
        offsets: asc.int32 * 2

    (tiling := Tiling(count=3)).offsets[1] = -4
    assert repr(tiling) == "Tiling(count=3, offsets=[0, -4])"
    assert run(lambda: repr(hcclsim.world()), 2)[1].endswith(": rank 1 of 2>")


def test_dir_offers_the_names_that_load_lazily():
    assert {"load_kernel", "load_operator", "run", "world"} <= set(dir(hcclsim))
