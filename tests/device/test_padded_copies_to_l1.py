"""DataCopyPad to L1. A Matmul is what reads the result, as the 950 has no copy from L1 to GM."""

import numpy as np
import pytest

from hcclsim import asc
from hcclsim.asc import DataCopyExtParams as Ext
from hcclsim.asc import DataCopyPadExtParams as Pad
from hcclsim.asc import Nd2NzParams, PaddingMode, TPosition
from support import drain, error, errors, run, ub
from support.kernels import CHIPS, floats, on, refusal
from support.kernels import launch as launch_plainly
from support.matmul import DIRECT, FLOAT, HALF, MIXED, kind, launch, tiling_for, whole

SOURCE = np.arange(1, 1025, dtype=np.float16)


def in_l1(copy, columns=16, path=DIRECT):
    """The 16-row NZ matrix that `copy(l1, x)` leaves, found by multiplying with the identity."""
    types, c = (kind(format="NZ", at="TSCM"), HALF, FLOAT), np.zeros((16, columns), np.float32)

    def body(mm, x, identity, c):
        position = TPosition.A1 if path is DIRECT else TPosition.TSCM
        copy(l1 := asc.LocalTensor(asc.half, position, 64, 16 * columns), x)
        drain()
        whole(mm, l1, identity, c)

    tiling = tiling_for(types, (16, columns, columns))
    launch(body, types, tiling, SOURCE, np.eye(columns, dtype=np.float16), c, path=path)
    return c


def test_rows_from_gm_are_padded():
    def copy(l1, x):
        asc.data_copy_pad(l1, x[3], Ext(16, 22, 6), Pad(asc.half, True, 2, 1, -1))

    rows = SOURCE[3 : 3 + 16 * 14].reshape(16, 14)[:, :11]
    expected = np.pad(rows, ((0, 0), (2, 3)), constant_values=-1)
    np.testing.assert_array_equal(run(lambda: in_l1(copy))[0], expected)


def test_compact_rows_from_gm_are_padded_once():
    def copy(l1, x):
        pad = Pad(asc.half, True, 0, 0, -1)
        asc.data_copy_pad(l1, x, Ext(10, 50, 2), pad, PaddingMode.Compact)

    expected = np.append(SOURCE[:260].reshape(10, 26)[:, :25], [-1] * 6)
    np.testing.assert_array_equal(run(lambda: in_l1(copy))[0].ravel(), expected)


def test_padding_in_l1_needs_its_own_value():
    def copy(l1, x):
        asc.set_pad_value(0)
        asc.data_copy_pad(l1, x, Ext(16, 30), Pad(asc.half, False, 0, 1))

    found = error(lambda: in_l1(copy))
    assert found.rule == "uninitialised-data"
    assert "without being given a value" in found.message


def staged(row_in_gm=25, matrices=1):
    """Rows of 21 halves, which are 48 apart in UB and 25 apart in GM."""

    def copy(l1, x):
        asc.data_copy(local := ub(asc.half, 1024), x, 1024)
        drain()
        nz = Nd2NzParams(matrices, 16, 21, 0, row_in_gm, 16, 1, 0)
        asc.data_copy_pad(l1, local, Ext(16, 42, 1, 8), nz)

    return lambda: in_l1(copy, 32, MIXED)


@pytest.mark.parametrize("chip", CHIPS)
def test_rows_from_ub_become_nz(chip):
    expected = np.pad(SOURCE[: 16 * 48].reshape(16, 48)[:, :21], ((0, 0), (0, 11)))
    np.testing.assert_array_equal(run(staged(), chip=chip)[0], expected)


@pytest.mark.parametrize(
    ("job", "rule", "words"),
    [
        (staged(row_in_gm=21), "uninitialised-data", "where no burst had put them"),
        (staged(row_in_gm=50), "uninitialised-data", "where no burst had put them"),
        (staged(matrices=2), "bad-copy-params", "nd_num is 2"),
    ],
)
def test_a_matrix_that_the_bursts_do_not_hold(job, rule, words):
    found = errors(job)[0]
    assert (found.rule, words in found.message) == (rule, True)


def l1(position="TSCM"):
    return asc.LocalTensor(asc.float32, TPosition[position], 0, 64)


def from_gm(x, y):
    asc.data_copy_pad(l1("A1"), x, Ext(1, 4), Pad(x.dtype))


def from_ub(x, y):
    asc.data_copy_pad(l1(), ub(x.dtype, 8), Ext(1, 4), Nd2NzParams(1, 1, 1, 0, 1, 1, 1))


@pytest.mark.parametrize(
    ("kernel", "kernel_type", "rule", "words"),
    [
        (from_gm, "AIC_ONLY", "unsupported", "A3 does not support DataCopyPad from GM to L1"),
        (lambda x, y: asc.data_copy_pad(y, l1(), Ext(1, 4)), "AIC_ONLY", "unsupported", "no path"),
        (from_ub, "AIV_ONLY", "matmul-not-ready", "has not registered a Matmul"),
    ],
)
def test_paths_that_are_not_open(kernel, kernel_type, rule, words):
    [found] = on("A3", lambda: launch_plainly(kernel, *floats(), kind=kernel_type))
    assert (found.rule, words in found.message) == (rule, True)


def test_the_wrong_params_are_named():
    narrow = asc.DataCopyParams(1, 4)
    assert "Ext forms" in refusal(lambda x, y: asc.data_copy_pad(l1(), x, narrow))
    assert "Nd2NzParams" in refusal(lambda x, y: asc.data_copy_pad(l1(), ub(x.dtype, 8), Ext(1, 4)))
