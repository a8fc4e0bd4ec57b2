"""IterateNBatch, and GetBatchTensorC."""

import numpy as np
import pytest

from hcclsim import asc, host
from support import error, ub
from support.matmul import FLOAT, MIXED, filled, kind, product, silently, small, tiler_for

B, HEADS, M, N, K = 2, 4, 5, 8, 16
LOOPS, COUNT = 4, 2
AXES = {"BNGS1S2": (0, 1, 2, 3), "BSNGD": (0, 2, 1, 3), "SBNGD": (2, 0, 1, 3)}
X, Y = small((B, HEADS, M, K)), small((B, HEADS, N, K), seed=1)
BIAS = small((B, HEADS, 1, N), np.float32)
EXPECTED = product(X, Y.swapaxes(2, 3)) + BIAS


def run_loops(layout, then, is_n_batch=True, has_workspace=True, **how):
    types = kind(layout=layout), kind(trans=True, layout=layout), kind(asc.float32, layout=layout)
    tiler = tiler_for((*types, FLOAT), (M, N, K), cls=host.BatchMatmulTiling)
    tiler.set_a_layout(B, M, HEADS, 1, K)
    tiler.set_b_layout(B, N, HEADS, 1, K)
    tiler.set_c_layout(B, M, HEADS, 1, N)
    tiler.set_batch_num(COUNT)

    def body(mm, a, b, bias, c):
        mm.set_tensor_a(a)
        mm.set_tensor_b(b, True)
        mm.set_bias(bias)
        if has_workspace:
            mm.set_workspace(c)
        mm.iterate_n_batch(LOOPS, COUNT, COUNT, **how)
        then(mm)

    a, b, c = (
        each.transpose(AXES[layout]).copy() for each in (X, Y, np.zeros_like(EXPECTED, "f4"))
    )
    config = asc.MatmulConfig(is_n_batch=is_n_batch)
    silently(body, (*types, FLOAT), filled(tiler), a, b, BIAS, c, path=MIXED, config=config)
    np.testing.assert_array_equal(c, EXPECTED.transpose(AXES[layout]))


@pytest.mark.parametrize("layout", AXES)
def test_each_layout_and_its_copy_to_ub(layout):
    def then(mm):
        local = ub(asc.float32, EXPECTED.size)
        _, head, row, _ = np.argsort(AXES[layout])
        strides = np.array(np.empty(EXPECTED.transpose(AXES[layout]).shape, "u1").strides)
        last = int(strides[head] * (COUNT - 1) + strides[row] * (M - 1) + N - 1)
        for expected in EXPECTED.reshape(LOOPS, -1):
            mm.get_batch_tensor_c(COUNT, COUNT, tensor=local)
            asc.pipe_barrier(asc.PipeID.PIPE_ALL)
            assert (local.get_value(0), local.get_value(last)) == (expected[0], expected[-1])

    run_loops(layout, then, sync=False)


def test_batches_are_awaited_one_by_one_or_together():
    def one_by_one(mm):
        for expected in EXPECTED.reshape(LOOPS, -1):
            assert mm.get_batch_tensor_c(COUNT, COUNT).get_value(3) == expected[3]

    run_loops("BNGS1S2", one_by_one, sync=False)
    run_loops("BSNGD", lambda mm: mm.wait_iterate_batch(), sync=False, wait_iterate_batch=True)


@pytest.mark.parametrize(
    ("how", "words"),
    [({}, "no batch is waiting"), ({"has_workspace": False}, "no workspace")],
)
def test_a_call_that_is_not_ready(how, words):
    found = error(lambda: run_loops("BSNGD", lambda mm: mm.get_batch_tensor_c(2, 2), **how))
    assert found.rule == "matmul-not-ready"
    assert words in found.message


def test_the_configuration_must_permit_it():
    found = error(lambda: run_loops("BSNGD", bool, is_n_batch=False))
    assert found.rule == "matmul-bad-mode"
    assert "without isNBatch" in found.message
