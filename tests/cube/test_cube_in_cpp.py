"""Every C++ overload of the cube level, in one kernel for each architecture."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import hcclsim
from support import ROOT, run
from support.cpp import needs_compiler
from support.cube import numbers, nz

pytestmark = needs_compiler

A, B = numbers(32, 32, np.float16), numbers(32, 32, np.float16, 1)


def results(chip, source):
    def job():
        out = np.zeros((8, 32, 32), np.float32)
        hcclsim.load_kernel(ROOT / "tests/cube/kernels" / source, "kernel")[1](A, B, out)
        return out

    return run(job, chip=chip)[0]


def test_on_the_a2():
    out = results("A2", "a2.cpp")
    sums = A @ np.ones((32, 32), np.float32)
    twice = 2 * sums + B[0]
    in_nz = nz(np.maximum(twice, 0), 16).reshape(32, 32)
    assert_array_equal(out[:6], [A @ B, B @ A, sums + B[0], in_nz, twice, twice])
    assert_array_equal(out[6].view(np.uint8).reshape(4, 32, 32), [twice.clip(0, 255)] * 4)
    assert (out[7].view(np.int32) == 32).all()


@pytest.mark.slow
def test_with_pointers():
    out = results("A3", "pointers.cpp")
    assert_array_equal(out[:2], [A @ B, A.T @ B.T])
    halves = out[2].ravel().view(np.float16)
    assert_array_equal(halves[:1792], np.concatenate([nz(A.T @ B.T), B.ravel()[:768]]))


@pytest.mark.slow
def test_on_the_950():
    out = results("950", "950.cpp")
    scaled = np.full((32, 32), 2 * 64 * 4 + 1)
    assert_array_equal(out[:6], [A @ B, (A @ B).T, A @ B, A.T @ B, scaled, A @ B])
    assert (out[6, :2] == 1).all()
