"""The C++ overloads of the reductions, normalisations, quantisation and changes of shape."""

from pathlib import Path

import numpy as np
import pytest

import hcclsim
from support import run
from support.cpp import needs_compiler
from support.high_level import normal

HERE = Path(__file__).parent
pytestmark = [needs_compiler, pytest.mark.slow]


@pytest.mark.parametrize("chip", ["A3", "950"])
def test_each_overload_gives_its_result(chip):
    def job():
        lines = np.zeros(256, np.int32)
        hcclsim.load_kernel(HERE / "overloads.cpp", "overloads")[1](lines)
        return lines[lines != 0].tolist()

    assert run(job, chip=chip) == [[1]]


def standardised(x, axis):
    return (x - x.mean(axis, keepdims=True)) / np.sqrt(x.var(axis, keepdims=True) + 0.125)


@pytest.mark.parametrize("chip", ["A3", "950"])
def test_an_operator_tiles_and_runs_each_normalisation(chip):
    x = normal(8, 16)
    # Each result has a slot of the same size, which the smaller ones do not fill.
    options = {"chip": chip, "allow": "unwritten-output"}
    [results] = run(lambda: hcclsim.load_operator(HERE / "norm_operator")(x), **options)
    by_row = standardised(x, 1)
    expected = [
        2 * x / np.sqrt((x * x).mean(1, keepdims=True) + 0.125),
        2 * standardised(3 * x, 1) + 1,
        2 * standardised(x, 0) + 1,
        2 * standardised(x.reshape(2, 64), 1) + 1,
        2 * by_row + 1,
        2 * by_row + 1,
        2 * by_row,
        by_row,
        np.array([(x * x).sum(0), x.sum(0)]),
        x,
        x.var(),
        x.mean(),
    ]
    for with_or_without_scratch in results:
        for found, wanted in zip(with_or_without_scratch, expected, strict=True):
            np.testing.assert_allclose(found.flat[: wanted.size], wanted.ravel(), 1e-4, 1e-5)
