"""The cube core's control register chooses between saturating and overflowing."""

import ml_dtypes
import numpy as np
import pytest

from hcclsim import asc, host, reg
from support import gm
from support.matmul import DIRECT, MIXED, PATHS, filled, kind, tiler_for, whole, word

INF, NAN = np.inf, np.nan
FP8 = ml_dtypes.float8_e4m3fn


def saturate():
    asc.set_ctrl_spr(48, 48, 0)


def row_sums(rows, source, target, before=bool, after=bool, path=DIRECT, scale=None, batch=False):
    """`before` runs ahead of register_matmul, and `after` behind it."""
    a = np.array(rows, source)
    b, c = np.ones((a.shape[1], 1), source), np.zeros(len(a), target)
    layout = "NORMAL" if batch else "NONE"
    types = [kind(each.dtype, layout=layout) for each in (a, b, c)]
    tiler = tiler_for(types, (len(a), 1, len(b)))
    if scale:
        tiler.set_dequant_type(host.DequantType.SCALAR)
    tiling = filled(tiler)

    @asc.jit(kernel_type=path)
    def kernel(a, b, c):
        pipe, mm = asc.TPipe(), asc.Matmul(*types)
        before()
        asc.register_matmul(pipe, asc.get_sys_workspace(), mm, tiling)
        after()
        if scale:
            mm.set_quant_scalar(word(scale))
        if batch:
            mm.set_tensor_a(gm(a))
            mm.set_tensor_b(gm(b))
            mm.iterate_batch(gm(c), 1, 1)
        else:
            whole(mm, gm(a), gm(b), gm(c))

    assert kernel[1](a, b, c).diagnostics == []
    return c.astype(float)


@pytest.mark.parametrize("batch", [False, True])
@pytest.mark.parametrize("path", PATHS)
@pytest.mark.parametrize("target", [np.float16, ml_dtypes.bfloat16, np.float32])
def test_floats_saturate_once_the_kernel_asks(target, path, batch):
    top = float(ml_dtypes.finfo(target).max)
    rows = [[top, top], [-top, -top], [INF, 1], [INF, -INF], [NAN, 1], [top, 0], [2, 1]]
    kept = [INF, -INF, INF, NAN, NAN, top, 3]
    for before, expected in [
        (saturate, [top, -top, top, 0, 0, top, 3]),
        (lambda: reg.asc_set_ctrl(0), [top, -top, top, 0, 0, top, 3]),
        (lambda: (saturate(), asc.set_ctrl_spr(48, 48, 1)), kept),
        (lambda: asc.set_ctrl_spr(59, 59, 1), kept),
    ]:
        actual = row_sums(rows, np.float32, target, before, path=path, batch=batch)
        np.testing.assert_array_equal(actual, expected)


@pytest.mark.parametrize(("path", "expected"), [(DIRECT, 65504), (MIXED, INF)])
def test_a_vector_cores_register_does_not_count(path, expected):
    assert row_sums([[6e4, 6e4]], np.float16, np.float16, after=saturate, path=path) == [expected]


@pytest.mark.parametrize(
    ("before", "expected"),
    [
        (bool, [NAN, NAN, NAN, 6]),
        (saturate, [448, -448, 0, 6]),
        (lambda: (saturate(), asc.set_ctrl_spr(50, 50, 1)), [448, -448, NAN, 6]),
    ],
)
def test_fp8_has_no_infinity(before, expected):
    rows = [[256, 1], [-256, -1], [NAN, 1], [2, 1]]
    np.testing.assert_array_equal(row_sums(rows, FP8, FP8, before, scale=2), expected)


def test_dequantised_integers_saturate():
    rows = [[127, 127], [-127, -127], [1, 2]]
    actual = row_sums(rows, np.int8, np.float16, saturate, scale=512)
    assert actual.tolist() == [65504, -65504, 1536]
