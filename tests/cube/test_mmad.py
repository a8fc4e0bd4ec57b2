"""Mmad, on operands that NumPy has laid out."""

import ml_dtypes
import numpy as np
import pytest
from numpy.testing import assert_array_equal

from hcclsim import asc
from hcclsim._data.dtypes import fp4_e2m1
from support import drain
from support.cube import (
    A2,
    B2,
    CO1,
    in_l0,
    in_l1,
    left,
    local,
    multiply_out,
    nibbles,
    numbers,
    nz,
    on_cube,
    up,
    zn,
    zz,
)
from support.kernels import CHIPS, on

E4M3, E5M2, BF16 = ml_dtypes.float8_e4m3fn, ml_dtypes.float8_e5m2, ml_dtypes.bfloat16
INF, NAN = np.inf, np.nan


def product(flat_a, flat_b, m, n, k, sum_type=np.float32, dtype=None, first=None, **options):
    def kernel(x, y, out):
        a, b = in_l0(A2, x, flat_a.nbytes), in_l0(B2, y, flat_b.nbytes)
        if dtype:
            a, b = a.reinterpret_cast(dtype), b.reinterpret_cast(dtype)
        if first:
            first()
        multiply_out(out, a, b, m, n, k, **options)

    return on_cube(kernel, flat_a, flat_b, np.zeros((m, n), sum_type))


@pytest.mark.parametrize("chip", CHIPS)
def test_each_pair_of_types_ignores_what_pads_its_fractals(chip):
    pairs = [(each, each) for each in (np.int8, np.float16, BF16, np.float32)]
    pairs += [(E4M3, E4M3), (E4M3, E5M2), (E5M2, E4M3), (E5M2, E5M2)] * (chip == "950")

    def check():
        for of_a, of_b in pairs:
            a, b = numbers(30, 70, of_a), numbers(70, 40, of_b, 1)
            sum_type, junk = (np.int32, 99) if of_a is np.int8 else (np.float32, NAN)
            found = product(left(a, chip, padding=junk), zn(b, padding=junk), 30, 40, 70, sum_type)
            assert_array_equal(found, a.astype(float) @ b.astype(float))

    on(chip, check)


def test_int4_and_floats_in_even_bands_on_the_a2():
    a, b = numbers(20, 100, np.int8), numbers(100, 24, np.int8, 1)
    x, y = a[:, :36].astype(np.float32), b[:36].astype(np.float32)

    def check():
        packed = nibbles(zz(a, 64)), nibbles(zn(b, 64))
        found = product(*packed, 20, 24, 100, np.int32, asc.int4)
        assert_array_equal(found, a.astype(int) @ b)
        found = product(zz(x, padding=NAN, width=48), zn(y), 20, 24, 36, k_direction_align=True)
        assert_array_equal(found, x @ y)

    on("A2", check)


def test_hifloat8():
    one, two = 0x08, 0x10  # Their codes.
    a, b = np.full((16, 32), one, np.uint8), np.full((32, 16), two, np.uint8)
    assert (product(nz(a), zn(b), 16, 16, 32, dtype=asc.hifloat8) == 64).all()


def test_one_row_is_a_plain_vector_unless_that_is_disabled():
    a, b = numbers(1, 256, np.float16), numbers(256, 20, np.float16, 1)
    expected = a.astype(float) @ b
    assert_array_equal(product(a.ravel(), zn(b), 1, 20, 256), expected)
    assert_array_equal(product(nz(a), zn(b), 1, 20, 256, disable_gemv=True), expected)


@pytest.mark.parametrize("chip", CHIPS)
def test_where_the_sum_starts(chip):
    a, b = numbers(16, 16, np.float16), numbers(16, 32, np.float16, 1)
    bias, once = numbers(1, 32, np.float16, 2), a.astype(float) @ b

    def kernel(x, y, row, out):
        operands = in_l0(A2, x, 512), in_l0(B2, y, 1024)
        c, table = local(CO1, asc.float32), local(asc.TPosition.C2, asc.float32)
        asc.data_copy(table, in_l1(row, 64), asc.DataCopyParams(1, 2 if chip == "950" else 1))
        steps = [
            [table, asc.MmadParams(16, 32, 16, cmatrix_init_val=False)],
            [asc.MmadParams(16, 32, 16, cmatrix_init_val=False)],
            [asc.MmadParams(16, 32, 16)],
            [asc.MmadParams(16, 32, 16, is_bias=True)],
            [asc.MmadParams(16, 32, 16, cmatrix_source=True, cmatrix_init_val=False)],
        ]
        for at, step in enumerate(steps):
            drain()
            asc.mmad(c, *operands, *step)
            drain()
            asc.fixpipe(out[at * 512], c, asc.FixpipeParamsV220(32, 16, 16, 32))

    out = np.zeros((5, 16, 32), np.float32)
    found = on(chip, lambda: on_cube(kernel, left(a, chip), zn(b), bias, out))
    assert_array_equal(found, [once + bias, 2 * once + bias, once, 2 * once, once + bias])


@pytest.mark.parametrize(
    ("mode", "expected"),
    [(None, 1 + 2**-11), (asc.HF32TransMode.NEAREST_EVEN, 1), (True, 1 + 2**-10)],
)
def test_hf32_rounds_a_tie(mode, expected):
    def settings():
        asc.set_hf32_mode(asc.HF32Mode.DISABLE if mode is None else asc.HF32Mode.ENABLE)
        asc.set_hf32_trans_mode(mode or False)

    a, b = np.full((16, 1), 1 + 2**-11, np.float32), np.ones((1, 16), np.float32)
    assert (product(nz(a), zn(b), 16, 16, 1, first=settings) == expected).all()


def test_the_vendors_boundary_values():
    """Each case is a row of A, a column of B, and their product."""
    cases = [
        ([INF, 0], [2, 0], INF),
        ([INF, 0], [-INF, 0], -INF),
        ([-INF, 0], [0, 0], NAN),
        ([NAN, 0], [0, 0], NAN),
        ([3e38, 0], [-3e38, 0], -INF),
        ([INF, -INF], [1, 1], NAN),
        ([-INF, 5], [1, 1], -INF),
    ]
    a, b, expected = (np.array(each, np.float32) for each in zip(*cases, strict=True))
    operands = nz(a), nz(b), len(cases), len(cases), 2
    assert_array_equal(product(*operands).diagonal(), expected)
    saturated = product(*operands, first=lambda: asc.set_ctrl_spr(48, 48, 0))
    largest = np.finfo(np.float32).max
    assert saturated.diagonal().tolist() == [largest, -largest, 0, 0, -largest, 0, -largest]


def test_sparse_b():
    m, n, k = 20, 32, 128
    rng, a = np.random.default_rng(0), numbers(m, k, np.int8)
    kept = numbers(k // 2, n, np.int8, 1)
    places = np.sort(rng.random((k // 4, n, 4)).argsort()[..., :2])
    b, indices = np.zeros((k, n), int), np.zeros((k // 2, n), np.uint8)
    for (group, column, which), place in np.ndenumerate(places):
        b[4 * group + place, column] = kept[2 * group + which, column]
        indices[2 * group + which, column] = place - which
    packed = (zn(indices).reshape(-1, 4) @ [1, 4, 16, 64]).astype(np.uint8)

    def kernel(x, y, z, out):
        left_operand, right, c = in_l0(A2, x, up(m) * k), local(B2, asc.int8), local(CO1, asc.int32)
        sources = in_l1(y, kept.size), in_l1(z, packed.size, 4096)
        asc.load_data_with_sparse(right, *sources, asc.LoadData2DParams(0, 1))
        asc.load_data_with_sparse(right[512], *sources, asc.LoadData2DParams(1, 3))
        drain()
        asc.mmad_with_sparse(c, left_operand, right, asc.MmadParams(m, n, k))
        drain()
        asc.fixpipe(out, c, asc.FixpipeParamsV220(n, m, up(m), n))

    found = on("A2", lambda: on_cube(kernel, zz(a), zn(kept), packed, np.zeros((m, n), np.int32)))
    assert_array_equal(found, a @ b)


@pytest.mark.parametrize("bits", [8, 4])
def test_mx_scales(bits):
    m, n, k, rng = 32, 48, 128, np.random.default_rng(0)
    dtype, c0 = (E4M3, 32) if bits == 8 else (ml_dtypes.float4_e2m1fn, 64)
    a, b = numbers(m, k, dtype), numbers(n, k, dtype, 1)
    of_a, of_b = (rng.integers(125, 130, (rows, k // 32), np.uint8) for rows in (m, n))
    flat = [nz(each.view(np.uint8), c0) for each in (a, b)]
    flat = flat if bits == 8 else list(map(nibbles, flat))

    def kernel(x, y, x_scales, y_scales, out):
        element = asc.fp8_e4m3fn if bits == 8 else fp4_e2m1
        operands = local(A2, element, 1024), local(B2, element, 2048)
        for dst, data, scales, rows in zip(
            operands, (x, y), (x_scales, y_scales), (m, n), strict=True
        ):
            src = in_l1(data, rows * k * bits // 8).reinterpret_cast(element)
            src_mx = in_l1(scales, rows * 4, 8192).reinterpret_cast(asc.fp8_e8m0)
            block = asc.LoadData2DParamsV2(0, 0, rows // 16, k // c0, rows // 16, rows // 16)
            asc.load_data(
                dst, src, src_mx, block, asc.LoadData2DMxParams(0, 0, rows // 16, 2, 2, 2)
            )
            drain()
        c = local(CO1, asc.float32)
        asc.mmad_mx(c, *operands, asc.MmadParams(m, n, k))
        drain()
        asc.fixpipe(out, c, asc.FixpipeParamsV220(n, m, m, n))

    found = on_cube(kernel, *flat, zz(of_a, 2), zz(of_b, 2), np.zeros((m, n), np.float32))
    a, b = (x.astype(float) * 2.0 ** (s.repeat(32, 1) - 127.0) for x, s in ((a, of_a), (b, of_b)))
    assert_array_equal(found, a @ b.T)
