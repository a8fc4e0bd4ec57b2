"""Infinities, NaNs, zeros and subnormals. Expected values are from the vendor's boundary tables."""

import ml_dtypes
import numpy as np
import pytest

from hcclsim import asc, reg
from hcclsim.asc import CMPMODE, RoundMode, SaturationMode
from support import drain, ub
from support.kernels import CHIPS, in_ub, on, outputs

INF, NAN, TOP = np.inf, np.nan, 65504.0

# A call, its sources, and its result on halves: by default, and when saturating.
HALVES = [
    ("exp", [TOP], INF, TOP),
    ("exp", [NAN], NAN, 0.0),
    ("ln", [-0.0], -INF, -TOP),
    ("ln", [-TOP], NAN, 0.0),
    ("sqrt", [-0.0], -0.0, -0.0),
    ("rsqrt", [-0.0], -INF, -TOP),
    ("reciprocal", [-INF], -0.0, -0.0),
    ("abs", [-INF], INF, TOP),
    ("abs", [NAN], NAN, 0.0),
    ("relu", [-0.0], 0.0, 0.0),
    ("relu", [INF], INF, TOP),
    ("relu", [NAN], NAN, 0.0),
    ("add", [TOP, TOP], INF, TOP),
    ("add", [INF, -INF], NAN, 0.0),
    ("add", [-0.0, -0.0], -0.0, -0.0),
    ("sub", [-TOP, TOP], -INF, -TOP),
    ("mul", [0.0, INF], NAN, 0.0),
    ("div", [TOP, -0.0], -INF, -TOP),
    ("div", [0.0, 0.0], NAN, 0.0),
    ("max", [TOP, NAN], NAN, 0.0),
    ("max", [-0.0, 0.0], 0.0, 0.0),
    ("max", [-INF, -INF], -INF, -TOP),
    ("min", [0.0, -0.0], -0.0, -0.0),
    ("min", [INF, INF], INF, TOP),
    ("adds", [-TOP, -TOP], -INF, -TOP),
    ("maxs", [0.0, INF], INF, TOP),
    ("mins", [-TOP, NAN], NAN, 0.0),
    ("leaky_relu", [0.0, NAN], 0.0, 0.0),
    ("leaky_relu", [-0.0, INF], NAN, 0.0),
    ("add_relu", [TOP, TOP], INF, TOP),
]
WITH_SCALAR = ("adds", "maxs", "mins", "leaky_relu")


def set_modes(saturating):
    for mode in (SaturationMode.FLOAT, SaturationMode.INT) if saturating else ():
        asc.set_saturation_flag(mode, True)


def compute(name, sources, dtype="f2", saturating=False, old=0, count=1):
    def body(dst, *tensors):
        set_modes(saturating)
        operands = [tensors[0], sources[1]] if name in WITH_SCALAR else tensors
        getattr(asc, name)(dst, *operands, count)

    return in_ub(body, *(np.full(count, each, dtype) for each in (old, *sources)))[0][0]


def spelt(values):
    """Unlike the numbers, their spellings tell zeros apart, and make NaN equal to itself."""
    return [repr(float(each)) for each in values]


@pytest.mark.parametrize("chip", CHIPS)
@pytest.mark.parametrize("saturating", [False, True])
def test_halves(chip, saturating):
    results = on(chip, lambda: [compute(*row[:2], saturating=saturating) for row in HALVES])
    assert spelt(results) == spelt(row[2 + saturating] for row in HALVES)


def test_long_vectors_saturate_alike():
    assert compute("add", [TOP, TOP], count=2048) == INF
    assert compute("add", [TOP, TOP], count=2048, saturating=True) == TOP


@pytest.mark.parametrize("chip", CHIPS)
def test_floats_never_saturate_and_integers_only_when_asked(chip):
    def results():
        return [
            compute("mul", [3e38, 3e38], "f4", saturating=True),
            compute("abs", [-INF], "f4", saturating=True),
            compute("add", [32767, 32767], "i2"),
            compute("add", [32767, 32767], "i2", saturating=True),
            compute("mul", [-(2**31), -(2**31)], "i4", saturating=True),
        ]

    assert on(chip, results) == [INF, INF, -2, 32767, 2**31 - 1]


@pytest.mark.parametrize(
    ("chip", "expected"), [("A2", [NAN, INF, 0.0, -TOP]), ("950", [-INF, INF, TOP, 0.0])]
)
def test_only_the_950_fuses_a_product_with_a_sum(chip, expected):
    def results():
        return [
            compute("mul_add_dst", [TOP, TOP], old=-INF),
            compute("mul_add_dst", [TOP, TOP], old=-TOP),
            compute("mul_add_dst", [TOP, TOP], old=-TOP, saturating=True),
            compute("mul_add_dst", [0.0, INF], old=-TOP, saturating=True),
        ]

    assert spelt(on(chip, results)) == spelt(expected)


@pytest.mark.parametrize(("chip", "keeps"), [("A2", True), ("A3", True), ("950", False)])
def test_only_the_950_flushes_subnormals(chip, keeps):
    def results():
        return [
            compute("reciprocal", [TOP]),
            compute("exp", [-12]),
            compute("div", [1, 32768]),
            compute("sqrt", [2.0**-24]),
        ]

    exact = np.float16([1 / TOP, np.exp(-12), 2.0**-15, 2.0**-12])
    assert on(chip, results) == list(exact * keeps)


def test_a_long_half_softmax_sums_to_one_on_the_a3():
    """Each of its results is below the smallest normal half."""

    def body(x, total):
        asc.exp(x, x, 20_000)
        asc.duplicate(total, 20_000, 20_000)
        asc.div(x, x, total, 20_000)

    result = on("A3", lambda: in_ub(body, *np.zeros((2, 20_000), "f2")))[0]
    assert result.sum(dtype=float) == pytest.approx(1, rel=2e-3)


@pytest.mark.parametrize(("chip", "expected"), [("A3", 0b1000), ("950", 0b1111)])
def test_nan_is_unequal_only_on_the_950(chip, expected):
    def body(bits, a, b):
        asc.compare(bits, a, b, CMPMODE.NE, 64)

    a, b = np.zeros((2, 64), "f4")
    a[:4], b[:4] = [NAN, 1, NAN, 1], [1, NAN, NAN, 2]
    assert on(chip, lambda: in_ub(body, np.zeros(8, "u1"), a, b))[0][0] == expected


def cast(values, source, target, saturating=False):
    def body(dst, src):
        set_modes(saturating)
        asc.cast(dst, src, RoundMode.CAST_RINT, len(values))

    return spelt(in_ub(body, np.zeros(len(values), target), np.array(values, source))[0])


@pytest.mark.parametrize("chip", CHIPS)
@pytest.mark.parametrize("target", [np.float16, ml_dtypes.bfloat16])
def test_narrowing_casts(chip, target):
    values, top = [np.finfo("f4").max, -INF, NAN], ml_dtypes.finfo(target).max
    results = on(chip, lambda: [cast(values, "f4", target, each) for each in (False, True)])
    assert results == [spelt([INF, -INF, NAN]), spelt([top, -top, 0])]


def test_casts_to_whole_numbers_on_the_a2():
    assert on("A2", lambda: cast([TOP, -INF, NAN], "f2", "i1")) == spelt([127, -128, 0])
    assert on("A2", lambda: cast([-0.0, -INF], "f4", "f4")) == spelt([0.0, -INF])


@pytest.mark.parametrize(
    ("name", "count", "last", "default", "saturated"),
    [
        ("reduce_sum", 256, NAN, NAN, 254),
        ("reduce_sum", 256, -INF, -INF, -65248),
        ("reduce_max", 256, NAN, NAN, 1),  # Only the repeat that has the NaN gives 0.
        ("reduce_max", 128, NAN, NAN, 0),
        ("reduce_min", 256, -INF, -INF, -TOP),
    ],
)
def test_reductions_of_ones_and_one_special_value(name, count, last, default, saturated):
    def result(saturating):
        def body(dst, src):
            set_modes(saturating)
            getattr(asc, name)(dst, src, ub(asc.half, 64, 4096), count)

        source = np.float16([1] * (count - 1) + [last])
        return in_ub(body, np.zeros(1, "f2"), source)[0][0]

    assert spelt(on("A2", lambda: [result(False), result(True)])) == spelt([default, saturated])


@pytest.mark.parametrize("chip", CHIPS)
@pytest.mark.parametrize(
    ("set_mode", "default", "saturated"),
    [
        (asc.set_atomic_add, [INF, NAN, NAN, 0.0], [TOP, 0.0, 0.0, 0.0]),
        (asc.set_atomic_max, [TOP, INF, NAN, 0.0], [TOP, TOP, 0.0, 0.0]),
        (asc.set_atomic_min, [TOP, -INF, NAN, -0.0], [TOP, -TOP, 0.0, -0.0]),
    ],
)
def test_atomic_copies_of_halves(chip, set_mode, default, saturated):
    def kernel(x, y):
        asc.data_copy(local := ub(asc.half, 16), x, 16)
        drain()
        set_mode(asc.half)
        asc.data_copy(y, local, 16)
        set_modes(True)
        asc.data_copy(y[16], local, 16)
        asc.set_atomic_none()

    x, y = np.float16([TOP, INF, NAN, -0.0] * 4), np.float16([[TOP, -INF, 1, 0.0] * 4] * 2)
    results = on(chip, lambda: outputs(kernel, x, y))[1]
    assert [spelt(row[:4]) for row in results] == [spelt(default), spelt(saturated)]


@pytest.mark.parametrize(
    ("name", "value", "default", "saturated"),
    [
        ("asc_neg", INF, -INF, -TOP),
        ("asc_reduce_max", NAN, NAN, 0.0),
        ("asc_reduce_min_datablock", -INF, -INF, -TOP),
        ("asc_pair_reduce_sum", TOP, INF, TOP),
        ("asc_rint", INF, INF, INF),
    ],
)
def test_halves_in_registers(name, value, default, saturated):
    @reg.simd_vf
    def function(x):
        result, mask = reg.vector_half(), reg.asc_create_mask_b16(reg.PAT_ALL)
        getattr(reg, name)(result, reg.asc_loadalign(x), mask)
        reg.asc_storealign(x, result, mask)

    def body(first, second):
        function(first)
        set_modes(True)
        function(second)

    results = in_ub(body, *np.full((2, 128), value, "f2"))
    assert spelt(each[0] for each in results) == spelt([default, saturated])


@pytest.mark.parametrize(
    ("dtype", "patterns"),
    [
        (np.float16, np.uint16([0x7C01, 0x7E55, 0xFFFF])),
        (ml_dtypes.bfloat16, np.uint16([0x7F81, 0x7FD5, 0xFFFF])),
        (np.float32, np.uint32([0x7F800001, 0x7FC12345, 0xFFFFFFFF])),
    ],
)
def test_scalar_code_keeps_the_bits_of_a_nan(dtype, patterns):
    def body(source, stored, filled):
        for index in range(3):
            stored.set_value(index, source.get_value(index))
        asc.duplicate(filled, source.get_value(0), 3)

    _, stored, filled = in_ub(body, patterns.view(dtype), *np.zeros((2, 3), dtype))
    assert stored.tobytes() == patterns.tobytes()
    assert filled.tobytes() == patterns[:1].tobytes() * 3
