"""Conversions, against a reference that shares nothing with them.

The reference lists every value of the target type, and picks a neighbour by comparisons alone.
Floats with 32 bits are too many to list, so their neighbours come from exact fractions.
"""

import math
import re
from fractions import Fraction
from functools import cache

import ml_dtypes
import numpy as np
import pytest
from register.harness import (
    ALL,
    KEEP_INF_NAN,
    SUFFIX_DECIDES,
    Mask,
    assert_bits,
    assert_reported,
    call,
    everything,
    lanes,
    launch,
)

from hcclsim import reg
from support.table import REGISTER_FORMS


def hifloat8_value(code):
    """From the format's paper: sign, a dot field that sizes the exponent, exponent, fraction."""
    sign, rest = (-1) ** (code >> 7), code & 0x7F
    if rest < 8:
        return sign * 2.0 ** (rest - 23) if rest else (math.nan if code else 0.0)
    if rest == 0x6F:
        return sign * math.inf
    size, kept = [(0, 3), (1, 3), (1, 3), *[(2, 3)] * 4, *[(3, 2)] * 4, *[(4, 1)] * 4][
        rest // 8 - 1
    ]
    field = rest >> kept & (1 << size) - 1
    exponent = (field | 1 << size - 1) * (-1) ** (field >> size - 1) if size else 0
    return sign * (1 + rest % 2**kept / 2**kept) * 2.0**exponent


# name: bits, register type, and either a NumPy type or the value of each bit pattern
TYPES = {
    "half": (16, reg.vector_half, np.float16),
    "bfloat16": (16, reg.vector_bfloat16_t, ml_dtypes.bfloat16),
    "float": (32, reg.vector_float, np.float32),
    "e4m3": (8, reg.vector_fp8_e4m3fn_t, ml_dtypes.float8_e4m3fn),
    "e5m2": (8, reg.vector_fp8_e5m2_t, ml_dtypes.float8_e5m2),
    "hif8": (8, reg.vector_hifloat8_t, [hifloat8_value(code) for code in range(256)]),
    "e2m1x2": (4, reg.vector_fp4x2_e2m1_t, np.arange(16, dtype="u1").view(ml_dtypes.float4_e2m1fn)),
    "e1m2x2": (4, reg.vector_fp4x2_e1m2_t, [sign * n / 4 for sign in (1, -1.0) for n in range(8)]),
    "int4x2": (4, reg.vector_int4x2_t, [*range(8), *range(-8, 0)]),
    **{
        name: (np.iinfo(name).bits, getattr(reg, f"vector_{name}_t"), np.dtype(name).type)
        for name in ("int8", "uint8", "int16", "uint16", "int32", "uint32", "int64")
    },
}
BEYOND = {"half": 2.0**16, "bfloat16": 2.0**128, "e4m3": 480, "e5m2": 2.0**16, "hif8": 49152}
NAME = re.compile(f"asc_({'|'.join(TYPES)})2({'|'.join(TYPES)})(?:_(r[a-z]+))?(_sat)?")
CONVERSIONS = [match for name in REGISTER_FORMS if (match := NAME.fullmatch(name))]


def decode(codes, name):
    bits, _, kind = TYPES[name]
    if not isinstance(kind, type):
        return np.array(kind, float)[codes]
    with np.errstate(invalid="ignore"):
        return codes.view(kind).astype(object if bits == 64 else float)


@cache
def inputs(name):
    """Every bit pattern of a narrow type. Of a wide one, random patterns and many near ties."""
    bits = TYPES[name][0]
    if bits <= 16:
        return np.resize(np.arange(2**bits), max(2**bits, 512)).astype(f"u{max(bits // 8, 1)}")
    rng = np.random.default_rng(bits)
    codes = rng.integers(0, 2**bits, 2048, f"u{bits // 8}")
    if name == "float":
        codes[:1536] = (
            (rng.normal(size=1536) * 2 ** rng.uniform(-26, 34, 1536)).astype("f4").view("u4")
        )
    else:
        codes >>= rng.integers(0, bits, codes.size).astype(codes.dtype)
    cut = rng.integers(1, bits - 8, codes.size).astype(codes.dtype)
    ties = (codes >> cut | 1) << cut
    edges = np.array([0, -0.0, np.inf, -np.inf, np.nan, 65504, 65520, 464, 2**31, -(2**63)], "f4")
    ties[: edges.size] = edges.view("u4")
    return np.concatenate([codes, ties, ties + 1, -ties])


def choose(mode, x, below, above, below_is_even):
    middle = (below + above) / 2
    goes_up = {
        "rn": (x > middle) | ((x == middle) & ~below_is_even),
        "rna": (x > middle) | ((x == middle) & (x > 0)),
        "rd": False,
        "ru": True,
        "rz": x < 0,
        "ro": below_is_even,
    }[mode]
    return np.where((x != below) & goes_up, above, below)


def to_listed_float(x, target, mode, saturates):
    listed = decode(inputs(target), target)
    magnitudes = np.unique(np.abs(listed[np.isfinite(listed)]))
    largest = magnitudes[-1]
    magnitudes = np.append(magnitudes, BEYOND.get(target, 2 * largest))
    grid = np.concatenate([-magnitudes[:0:-1], magnitudes])
    inside = np.clip(np.nan_to_num(x), grid[0], grid[-1])
    at = np.minimum(np.searchsorted(grid, inside, "right") - 1, grid.size - 2)
    rounded = choose(mode, inside, grid[at], grid[at + 1], (at - magnitudes.size) % 2 == 1)
    rounded = np.where(inside == grid[-1], inside, rounded)
    saturates = saturates or target not in BEYOND
    overflow = largest if saturates else np.nan if target == "e4m3" else np.inf
    rounded = np.copysign(np.where(np.abs(rounded) > largest, overflow, rounded), x)
    return np.where(
        np.isnan(x), 0 if saturates else np.nan, rounded + 0.0 if target == "hif8" else rounded
    )


def hybrid(value, source):
    """One value, rounded as the API page does it: with bit fields of a normalised significand."""
    if not math.isfinite(value) or abs(value) < 2**-23:
        return value if not math.isfinite(value) else 0.0
    width, exponent = 10 if source == "half" else 23, math.frexp(value)[1] - 1
    bits = f"{int(Fraction(abs(value)) / Fraction(2) ** (exponent - width)):b}"
    kept = {0: 4, 1: 3, 2: 2, 3: 2}.get(abs(exponent) // 4, 1 if exponent > -23 else 0)
    threshold = bits[-1] + "1" if source == "half" else bits[-14:]
    up = bits[kept] == "1" if kept == 4 else bits[kept:][: len(threshold)] >= threshold
    return math.copysign((int(bits[:kept] or "0", 2) + up) * 2.0 ** (exponent + 1 - kept), value)


def integer_to_float(x, mode):
    steps = np.array([2 ** max(abs(int(n)).bit_length() - 24, 0) for n in x], object)
    exact = np.array([Fraction(int(n)) for n in x])
    below = exact // steps
    return choose(mode, exact, below * steps * Fraction(1), (below + 1) * steps, below % 2 == 0)


def to_integer(x, target, mode, saturates):
    bits = TYPES[target][0]
    low = -(2 ** (bits - 1)) * target.startswith("int")
    high = low + 2**bits - 1
    if x.dtype == object:
        whole = x
    else:
        finite = np.nan_to_num(x, posinf=0, neginf=0)
        whole = choose(mode, finite, np.floor(finite), np.ceil(finite), np.floor(finite) % 2 == 0)
    distinct, places = np.unique(whole, return_inverse=True)
    fitted = [
        min(max(int(n), low), high) if saturates else (int(n) - low) % 2**bits + low
        for n in distinct
    ]
    return np.select([x == np.inf, x == -np.inf], [high, low], np.array(fitted)[places])


def expected_values(x, source, target, mode, saturates):
    if "int" in target:
        return to_integer(x, target, mode, saturates or (source, target) == ("int16", "uint32"))
    if mode == "rh":  # what is left is to limit the range
        x, mode = np.array([hybrid(each, source) for each in x.tolist()]), "rz"
    if target != "float":
        return to_listed_float(x, target, mode, saturates)
    return integer_to_float(x, mode) if source in ("int32", "int64") else x


def through_registers(name, source, target, codes):
    """Convert any number of values, with the narrow ones in each register's first position."""
    (source_bits, source_kind, _), (target_bits, target_kind, _) = TYPES[source], TYPES[target]
    ratio = max(source_bits, target_bits) // min(source_bits, target_bits)
    if source_bits == 4:
        codes = codes[::2] | codes[1::2] << 4
    src = codes.repeat(ratio if source_bits < target_bits else 1).view(np.uint8)
    dst = np.zeros_like(src)

    @reg.simd_vf
    def function(out, into):
        out, into = (
            out.reinterpret_cast(target_kind.dtype),
            into.reinterpret_cast(source_kind.dtype),
        )
        mask = everything()
        for _ in range(into.get_length() // 256):
            offset = reg.asc_update_addr_reg_b8(256)
            result = getattr(reg, name)(reg.asc_loadalign(into, offset), mask)
            reg.asc_storealign(out, result, offset, mask)

    for start in range(0, src.size, 2**16):
        part = slice(start, start + 2**16)
        found = launch(function, dst[part], src[part], ctrl=SUFFIX_DECIDES)
        assert {each.rule for each in found} <= {"negative-to-unsigned"}
    result = dst.view(f"u{max(target_bits // 8, 1)}")[:: ratio if source_bits > target_bits else 1]
    return np.stack([result & 15, result >> 4], -1).ravel() if target_bits == 4 else result.copy()


def test_every_pair_is_tested():
    assert len({match.group(1, 2) for match in CONVERSIONS}) == 53


@pytest.mark.parametrize("match", CONVERSIONS, ids=lambda match: match[0])
def test_exact(match):
    name, source, target, mode, sat = match[0], *match.groups()
    x = decode(inputs(source), source)
    actual = decode(through_registers(name, source, target, inputs(source)), target)
    with np.errstate(all="ignore"):
        expected = expected_values(x, source, target, mode or "rn", bool(sat)).astype(actual.dtype)
    np.testing.assert_array_equal(actual, expected)
    if "int" not in target:
        np.testing.assert_array_equal(*(np.signbit(y[actual == 0]) for y in (actual, expected)))


@pytest.mark.parametrize(
    ("name", "mode"),
    [("rint", "rn"), ("round", "rna"), ("floor", "rd"), ("ceil", "ru"), ("trunc", "rz")],
)
@pytest.mark.parametrize("kind", ["half", "bfloat16", "float"])
def test_round_to_integral(name, mode, kind):
    x = decode(inputs(kind), kind)
    actual = decode(through_registers(f"asc_{name}", kind, kind, inputs(kind)), kind)
    with np.errstate(all="ignore"):
        expected = choose(mode, x, np.floor(x), np.ceil(x), np.floor(x) % 2 == 0)
    np.testing.assert_array_equal(actual, expected)


def test_worked_ties():
    tie, up = lanes("f4", [0.5 + 2**-12]), 0.5 + 2**-11
    for mode, expected in {"rn": 0.5, "rna": up, "rd": 0.5, "ru": up, "rz": 0.5, "ro": up}.items():
        assert call(f"asc_float2half_{mode}", ["f2"], tie, ALL)[0] == expected
    assert call("asc_int322float_rn", ["f4"], lanes("i4", [2**25 + 3]), ALL)[0] == 2**25 + 4


def test_worked_hybrid_rounding():
    """Between 16 and 20, a float goes up if its place there reaches its low 14 bits / 2**14."""
    step = 2.0**-19
    cases = {
        17 + 4096 * step: 20,
        17 + 8192 * step: 16,
        19 + 16383 * step: 16,
        16: 20,  # 0 reaches 0
        1.0625: 1.125,
        1.06: 1,
        0: 0,
    }
    codes = np.resize(np.array(list(cases), "f4"), 64).view("u4")
    actual = decode(through_registers("asc_float2hif8_rh", "float", "hif8", codes), "hif8")
    assert actual[: len(cases)].tolist() == list(cases.values())


QUARTERS = [
    getattr(reg, f"ASC_DISPERSE_{n}_QUARTER") for n in ("FIRST", "SECOND", "THIRD", "FOURTH")
]
HALVES = [reg.ASC_POSITION_EVEN, reg.ASC_POSITION_ODD]


@pytest.mark.parametrize(
    ("name", "source", "target", "positions"),
    [
        ("asc_float2half_rn", "f4", "f2", HALVES),
        ("asc_half2float", "f2", "f4", HALVES),
        ("asc_int642int32", "i8", "i4", HALVES),
        ("asc_int322uint8_sat", "i4", "u1", QUARTERS),
        ("asc_uint82uint32", "u1", "u4", QUARTERS),
    ],
)
def test_lanes_are_not_compacted(name, source, target, positions):
    src = (np.arange(lanes(source).size) % 255 + 1).astype(source)
    flags = np.arange(src.size) % 3 != 0  # the mask is read at the source's lanes
    for k, position in enumerate(positions):
        expected = lanes(target)
        if expected.size > src.size:
            expected[k :: len(positions)] = src * flags
        else:
            expected[:] = (src * flags)[k :: len(positions)]
        assert_bits(call(name + f"_v{k + 1}" * (k > 0), [target], src, Mask(flags)), expected)
        assert_bits(call(name, [target], src, Mask(flags), position), expected)


@reg.simd_vf
def narrow(dst, src, name):
    reg.asc_storealign(dst, getattr(reg, name)(reg.asc_loadalign(src), everything()), everything())


@pytest.mark.parametrize(
    ("name", "ctrl", "expected", "warns"),
    [
        ("asc_float2half_rn", 1 << 60, [65504, 0], True),
        ("asc_float2half_rn_sat", 1 << 60, [65504, 0], False),
        ("asc_float2half_rn", None, [np.inf, np.nan], False),
        ("asc_float2half_rn_sat", 1 << 60 | KEEP_INF_NAN, [np.inf, np.nan], True),
        ("asc_float2int16_rn", None, [32767, 0], True),
        ("asc_float2int16_rn_sat", 1 << 60 | 1 << 59, [70000 - 65536, 0], True),
    ],
)
def test_control_register_overrides_the_suffix(name, ctrl, expected, warns):
    dst = lanes("f2" if "half" in name else "i2")
    found = launch(narrow, dst, lanes("f4", [70000, np.nan]), name, ctrl=ctrl)
    np.testing.assert_array_equal(dst[[0, 2]], expected)
    assert [each.rule for each in found] == ["saturation-overridden"] * warns
    assert not launch(narrow, dst, lanes("f4", [7]), name, ctrl=ctrl)


def test_bit_50_keeps_nan_in_saturated_fp8():
    src, e4m3 = lanes("f4", [np.nan, 1e6]), ml_dtypes.float8_e4m3fn
    for ctrl, first in ((SUFFIX_DECIDES, 0), (1 << 50, np.nan)):
        result = call("asc_float2e4m3_rn_sat", [e4m3], src, ALL, ctrl=ctrl).astype(float)
        np.testing.assert_array_equal(result[[0, 4]], [first, 448])


def test_negative_to_unsigned_warns_unless_saturation_is_asked_for():
    src = lanes("i4", [-7])
    (found,) = launch(narrow, lanes("u2"), src, "asc_int322uint16")
    assert_reported(found, "negative-to-unsigned", "getattr(reg, name)")
    assert not launch(narrow, lanes("u2"), src, "asc_int322uint16_sat")


def test_muls_rounds_ties_away_into_halves():
    src = lanes("f4", [0.25 + 2**-13, 3])
    assert_bits(call("asc_muls", ["f2"], src, 2.0, ALL), lanes("f2", [0.5 + 2**-11, 0, 6]))
    assert_bits(call("asc_muls_v2", ["f2"], src, 2.0, ALL), lanes("f2", [0, 0.5 + 2**-11, 0, 6]))


def test_exp_sub():
    a, b = (np.arange(128) / 16).astype("f2"), lanes("f2", rest=3)
    flags = np.arange(128) % 3 != 0
    expected = np.exp(a.astype(float) - 3) * flags
    assert_bits(call("asc_exp_sub", ["f4"], a, b, Mask(flags)), expected[::2])
    assert_bits(call("asc_exp_sub_v2", ["f4"], a, b, Mask(flags)), expected[1::2])
    odd = call("asc_exp_sub_half2float", ["f4"], a, b, Mask(flags), reg.ASC_POSITION_ODD)
    assert_bits(odd, expected[1::2])
    wide = [x[:64].astype("f4") for x in (a, b)]
    assert_bits(call("asc_exp_sub", ["f4"], *wide, Mask(flags[:64])), expected[:64])
