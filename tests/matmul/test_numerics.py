"""Types, rounding, quantisation and the ways to sum over K."""

from itertools import product as every

import ml_dtypes
import numpy as np
import pytest

import hcclsim
from hcclsim import asc, host
from support import run
from support.matmul import (
    FLOAT,
    HALF,
    PATHS,
    filled,
    kind,
    product,
    silently,
    small,
    tiler_for,
    tiling_for,
    to_nz,
    whole,
    word,
)

# Inputs, biases, outputs and chips, as the vendor's table lists them.
TABLE = """
float32 | float32 float16 | float32 float16 bfloat16 | A2 A3 950
float16 bfloat16 | float32 | float32 float16 bfloat16 int8 | A2 A3 950
float16 | float16 | float32 bfloat16 | A2 A3 950
float16 | float16 | float16 | A3 950
bfloat16 | float16 | float32 float16 | A2 A3 950
float32 float16 bfloat16 | bfloat16 | float32 float16 bfloat16 | 950
int8 | int32 | int32 float16 int8 | A2 A3 950
int8 | int32 | bfloat16 | 950
int4 | int32 | int32 float16 | A2 A3
fp8_e4m3fn fp8_e5m2 | float32 float16 bfloat16 | fp8_e4m3fn float16 bfloat16 float32 | 950
hifloat8 | float32 float16 bfloat16 | hifloat8 float16 bfloat16 float32 | 950
"""
LISTED = {
    each
    for row in TABLE.strip().splitlines()
    for each in every(*(cell.split() for cell in row.split("|")))
}
HIFLOAT8_CODES = np.array([0, 0x08, 0x10, 0x14, 0x20, 0x22, 0x24, 0x26], np.uint8)  # 0 to 7


def encoded(values, dtype):
    if dtype is asc.int4:
        codes = values.astype(np.uint8) & 15
        return codes[..., ::2] | codes[..., 1::2] << 4
    if dtype is asc.hifloat8:
        return HIFLOAT8_CODES[np.abs(values)] | (values < 0).astype(np.uint8) << 7
    return values.astype(np.float32).astype(dtype.numpy)


def compute(types, a, b, bias=None, quant=None, setup=None, shape=None):
    """C for arrays that are encoded already."""
    m, n, _ = shape = shape or (len(a), b.shape[1], len(b))
    c = np.zeros((m, n), types[2].dtype.numpy)
    tiler = tiler_for(types, shape)
    tiler.set_dequant_type(int(np.ndim(quant)))
    words = np.array(quant or [0], np.uint64, ndmin=1)

    def body(mm, a, b, c, bias_row, words):
        if setup:
            setup(mm)
        if bias is not None:
            mm.set_bias(bias_row)
        if np.ndim(quant):
            mm.set_quant_vector(words)
        elif quant is not None:
            mm.set_quant_scalar(quant)
        whole(mm, *map(asc.GlobalTensor.reinterpret_cast, (a, b, c), (t.dtype for t in types)))

    silently(body, types, filled(tiler), a, b, c, words if bias is None else bias, words)
    return c


@pytest.mark.parametrize("chip", ["A2", "A3", "950"])
def test_exactly_the_listed_types_work(chip):
    def job():
        a, b, bias = (np.sign(small(shape, int)) for shape in ((5, 6), (6, 10), 10))
        for names in every(*(sorted({each[axis] for each in LISTED}) for axis in range(3))):
            source, bias_type, target = (getattr(asc, name) for name in names)
            types = kind(source), kind(source), kind(target), kind(bias_type)
            arrays = encoded(a, source), encoded(b, source), encoded(bias, bias_type)
            if (*names, chip) in LISTED:
                c = compute(types, *arrays, word(1.0), shape=(5, 10, 6))
                assert c.tobytes() == encoded(a @ b + bias, target).tobytes(), names
            else:
                with pytest.raises(hcclsim.SimulationError, match=f"the {chip} does not support"):
                    compute(types, *arrays, word(1.0), shape=(5, 10, 6))

    run(job, chip=chip)


def test_the_two_fp8_types_mix():
    a, b = small((9, 40), ml_dtypes.float8_e4m3fn), small((40, 7), ml_dtypes.float8_e5m2)
    c = compute((kind(asc.fp8_e4m3fn), kind(asc.fp8_e5m2), FLOAT), a, b)
    np.testing.assert_array_equal(c, product(a, b))


def test_int4_in_nz_over_its_whole_range():
    def job():
        a, b = (np.random.default_rng(0).integers(-8, 8, s) for s in ((32, 128), (128, 192)))
        types = kind(asc.int4, "NZ"), kind(asc.int4, "NZ"), kind(asc.int32)
        stored = (encoded(to_nz(each, 64), asc.int4) for each in (a, b))
        np.testing.assert_array_equal(compute(types, *stored, shape=(32, 192, 128)), a @ b)

    run(job, chip="A2")


def test_sums_are_float32_and_round_once():
    a = np.array([[2048, 1, 1], [2048, 1, 0], [2050, 1, 0], [65504, 65504, 0]], np.float16)
    c = compute((HALF, HALF, HALF), a, np.ones((3, 1), np.float16))
    assert c.ravel().tolist() == [2050, 2048, 2052, np.inf]


INT8, INT32 = kind(asc.int8), kind(asc.int32)


@pytest.mark.parametrize("k", [1024, 1025, 100_000])
def test_int8_is_exact_at_any_k(k):
    a, b = (np.random.default_rng(k).integers(120, 128, s, np.int8) for s in ((3, k), (k, 5)))
    np.testing.assert_array_equal(compute((INT8, INT8, INT32), a, b), a.astype(int) @ b)


def test_integer_sums_saturate_on_the_way():
    a, b = np.full((1, 256), 100, np.int8), np.repeat(np.int8([[100], [-1]]), 128, 0)
    c = compute((INT8, INT8, INT32, INT32), a, b, np.int32([2**31 - 10]))
    assert c.item() == 2**31 - 1 - 128 * 100


def quantised(sums, target, quant):
    zeros = np.zeros((1, len(sums)), np.int8)
    types = INT8, INT8, kind(target), INT32
    return compute(types, zeros[:, :1].copy(), zeros, np.int32(sums), quant)[0].tolist()


def test_quant_words():
    sums = [1, 3, -5, 1000, -1000]
    assert quantised(sums, asc.int8, word(0.5)) == [0, 2, -2, 127, -128]
    assert quantised(sums, asc.int8, word(1, offset=-200)) == [-128, -128, -128, 55, -128]
    assert quantised(sums, asc.int8, word(1, 2, signed=False)) == [3, 5, 0, -1, 0]
    assert quantised(sums, asc.float16, word(0.25, offset=9)) == [0.25, 0.75, -1.25, 250, -250]
    assert quantised([1024], asc.float16, word(1 + 2**-10 + 2**-11 + 2**-12)) == [1025]
    assert quantised([8] * 3, asc.int8, [word(1), word(2, 1), word(-0.5)]) == [8, 17, -4]


def test_only_the_older_chips_shift_first():
    def job():
        return quantised([103, -103], asc.float16, word(1) | 1 << 36 | 1 << 32)

    assert (run(job, chip="A3"), job()) == ([[25, -26]], [103, -103])


def test_hifloat8_output_rounds_ties_away():
    ones = np.full((1, 1), 0x08, np.uint8)
    types = (*[kind(asc.hifloat8)] * 3, FLOAT)
    assert compute(types, ones, ones, np.float32([3.25]), word(1)).item() == 0x21  # 4.5


@pytest.mark.parametrize(("mode", "steps"), [(0, [0, 2, 1, 0]), (1, [1, 2, 1, 0])])
def test_hf32_rounds_the_inputs(mode, steps):
    a = np.float32(1 + np.array([[0.5], [1.5], [0.51], [0.49]]) / 1024)
    c = compute((FLOAT,) * 3, a, np.float32([[-1]]), setup=lambda mm: mm.set_hf32(True, mode))
    assert c.ravel().tolist() == [-1 - step / 1024 for step in steps]


@pytest.mark.parametrize("path", PATHS)
@pytest.mark.parametrize(("mode", "combine"), [(1, np.add), (2, np.maximum), (3, np.minimum)])
def test_atomic_writes(path, mode, combine):
    a, b, c = small((20, 8)), small((8, 24)), small((20, 24), np.float32)
    types, expected = (HALF, HALF, FLOAT), combine(c, product(a, b))

    def body(mm, a, b, c):
        mm.set_tensor_a(a)
        mm.set_tensor_b(b)
        while mm.iterate():
            mm.get_tensor_c(c, mode)

    silently(body, types, tiling_for(types, (20, 24, 8), base_n=16), a, b, c, path=path)
    np.testing.assert_array_equal(c, expected)


@pytest.mark.parametrize("path", PATHS)
def test_split_k_with_the_bias_in_one_slice(path):
    a, b, bias = small((16, 2000)), small((2000, 16)), small(16, np.float32)
    types, c = (HALF, HALF, FLOAT, FLOAT), np.zeros((16, 16), np.float32)
    tiler = tiler_for(types, (16, 16, 2000), cls=host.MultiCoreMatmulTiling)
    tiler.set_dim(4)
    tiler.enable_multi_core_split_k(True)
    t = filled(tiler)

    def body(mm, a, b, bias, c):
        first = asc.get_block_idx() * t.single_core_k
        mm.set_tail(tail_k=min(t.single_core_k, 2000 - first))
        mm.set_tensor_a(a[first])
        mm.set_tensor_b(b[first * 16])
        if not first:
            mm.set_bias(bias)
        mm.iterate_all(c, en_atomic=1)

    silently(body, types, t, a, b, bias, c, path=path, blocks=4)
    np.testing.assert_array_equal(c, product(a, b) + bias)


@pytest.mark.parametrize("path", PATHS)
def test_partial_sums_stay_in_the_accumulator(path):
    a, b, bias = small((32, 48)), small((48, 32)), small(32, np.float32)
    types, c = (HALF, HALF, FLOAT, FLOAT), np.zeros((32, 32), np.float32)

    def body(mm, a, b, bias, c):
        mm.set_bias(bias)
        for first in (0, 16, 32):
            mm.set_tensor_a(a[first])
            mm.set_tensor_b(b[first * 32])
            assert mm.iterate(en_partial_sum=first > 0)
        mm.get_tensor_c(c)

    silently(body, types, tiling_for(types, (32, 32, 16), (32, 32, 48)), a, b, bias, c, path=path)
    np.testing.assert_array_equal(c, product(a, b) + bias)


@pytest.mark.parametrize("path", PATHS)
def test_partial_output_yields_each_slice_of_k(path):
    a, b, c = small((32, 40)), small((40, 16)), np.zeros((2, 3, 16, 16), np.float32)
    types, config = (HALF, HALF, FLOAT), asc.get_mdl_config(is_partial_output=True)

    def body(mm, a, b, c):
        mm.set_tensor_a(a)
        mm.set_tensor_b(b)
        while mm.iterate():
            mm.get_tensor_c(c, en_sequential_write=True)
            c = c[256]

    tiling = tiling_for(types, (32, 16, 40), base_m=16, base_k=16)
    silently(body, types, tiling, a, b, c, path=path, config=config)
    for tile, part in np.ndindex(2, 3):
        rows, ks = slice(16 * tile, 16 * tile + 16), slice(16 * part, 16 * part + 16)
        np.testing.assert_array_equal(c[tile, part], product(a[rows, ks], b[ks]))
