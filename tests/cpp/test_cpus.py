"""A kernel behaves alike on x86-64 and AArch64. `.ci/aarch64` runs these tests on the latter."""

import linecache

import numpy as np
import pytest

from support import error
from support.cpp import load, needs_compiler

pytestmark = [needs_compiler, pytest.mark.slow, pytest.mark.usefixtures("each_compiler")]

SOURCE = """
    int quotient(int dividend, int divisor) { return dividend / divisor; }
    int first(int* numbers) { return *numbers; }
    void give_up() { __builtin_trap(); }
    __global__ __mix__(0, 1) void kernel(__gm__ float* y, int which, float factor) {
        int zero = GetBlockIdx();
        switch (which) {
        case 0: y[0] = char(200 + zero), y[1] = CHAR_MIN, y[2] = factor * factor - 1; break;
        case 1: y[0] = quotient(1, zero); break;
        case 2: y[0] = first(nullptr); break;
        case 3: give_up(); break;
        case 4: while (*(volatile __gm__ float*)y == 0) {} break;
        }
    }
    """


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("cpus")


def test_a_char_is_signed_and_a_product_is_rounded_before_its_sum(folder):
    factor = np.float32(1 + 2**-12)  # Its square needs 25 bits.
    load(folder, SOURCE)[1](y := np.zeros(3, np.float32), 0, factor)
    assert y.tolist() == [-56, -128, 2**-11]


@pytest.mark.parametrize(
    ("which", "words", "code"),
    [
        (1, "an integer division by zero", "dividend / divisor"),
        (2, "a null or wild pointer", "*numbers"),
        (3, "an illegal instruction", "__builtin_trap"),
        (4, "a loop that polls", "while"),
    ],
)
def test_a_fault_is_reported_at_its_line(folder, which, words, code):
    kernel = load(folder, SOURCE)
    found = error(lambda: kernel[1](np.zeros(3, np.float32), which, 0))
    assert words in str(found)
    site = found.sites[0]
    lines = [linecache.getline(*each) for each in [(site.file, site.line), *site.callers]]
    assert code in lines[0]
    assert any(f"case {which}:" in line for line in lines)
