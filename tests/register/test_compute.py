"""Arithmetic, comparisons, masks, rearrangements and reductions, against plain Python."""

import math
import operator
from fractions import Fraction

import ml_dtypes
import numpy as np
import pytest
from register.harness import (
    ALL,
    KEEP_INF_NAN,
    Mask,
    assert_bits,
    call,
    execute,
    fault,
    lanes,
    random_flags,
    random_lanes,
)

from hcclsim import asc, reg

INTEGERS = ["i1", "u1", "i2", "u2", "i4", "u4"]
FLOATS = ["f2", "f4"]
NUMBERS = [*INTEGERS, *FLOATS, ml_dtypes.bfloat16]
WIDE = [*INTEGERS[2:], *FLOATS]
SIGNED = ["i1", "i2", "i4", *FLOATS]


def numbers(array):
    return (array if array.dtype.kind in "iu" else array.astype(float)).tolist()


def expect(function, dtype, flags, *operands):
    """`function` on Python numbers, wrapped or rounded to the type; inactive lanes are 0."""
    results = [
        function(*lane) if flag else 0
        for flag, *lane in zip(flags, *map(numbers, operands), strict=True)
    ]
    if np.dtype(dtype).kind in "iu":
        return np.array([int(each) % 2**64 for each in results], np.uint64).astype(dtype)
    return np.array(results, float).astype(dtype)


def exact_sum_of_product(a, b, c):
    return float(Fraction(a) * Fraction(b) + Fraction(c))


BINARY = {
    "add": (operator.add, NUMBERS),
    "sub": (operator.sub, NUMBERS),
    "mul": (operator.mul, [*WIDE, ml_dtypes.bfloat16]),
    "div": (operator.truediv, WIDE),
    "max": (max, NUMBERS),
    "min": (min, NUMBERS),
    "abs_sub": (lambda a, b: abs(a - b), FLOATS),
    "prelu": (lambda a, b: a if a > 0 else a * b, FLOATS),
    "and": (operator.and_, INTEGERS),
    "or": (operator.or_, INTEGERS),
    "xor": (operator.xor, INTEGERS),
}
UNARY = {
    "abs": (abs, SIGNED),
    "neg": (operator.neg, SIGNED),
    "not": (operator.invert, INTEGERS),
    "relu": (lambda a: max(a, 0), ["i4", *FLOATS]),
    "exp": (math.exp, FLOATS),
    "ln": (math.log, FLOATS),
    "log": (math.log, FLOATS),
    "sqrt": (math.sqrt, FLOATS),
}
WITH_SCALAR = {
    "add_scalar": (operator.add, NUMBERS),
    "mul_scalar": (operator.mul, WIDE),
    "max_scalar": (max, NUMBERS),
    "min_scalar": (min, INTEGERS + FLOATS),
    "leakyrelu": (lambda a, b: a if a > 0 else a * b, FLOATS),
    "shiftleft_scalar": (operator.lshift, INTEGERS),
    "shiftright_scalar": (operator.rshift, INTEGERS),
}


@pytest.mark.parametrize("name", BINARY)
def test_binary(name):
    function, dtypes = BINARY[name]
    for dtype in dtypes:
        a, b, flags = random_lanes(dtype, 1), random_lanes(dtype, 2), random_flags(dtype)
        result = call(f"asc_{name}", [dtype], a, b, Mask(flags))
        assert_bits(result, expect(function, dtype, flags, a, b))


@pytest.mark.parametrize("name", UNARY)
def test_unary(name):
    function, dtypes = UNARY[name]
    for dtype in dtypes:
        a, flags = random_lanes(dtype), random_flags(dtype)
        a = abs(a) if name in ("ln", "log", "sqrt") else a / 2 if name == "exp" else a
        assert_bits(call(f"asc_{name}", [dtype], a, Mask(flags)), expect(function, dtype, flags, a))


@pytest.mark.parametrize("name", WITH_SCALAR)
def test_with_scalar(name):
    function, dtypes = WITH_SCALAR[name]
    for dtype in dtypes:
        a, flags = random_lanes(dtype), random_flags(dtype)
        result = call(f"asc_{name}", [dtype], a, 3, Mask(flags))
        assert_bits(result, expect(function, dtype, flags, a, lanes(dtype, rest=3)))


@pytest.mark.parametrize("dtype", INTEGERS)
def test_shifts_by_any_count(dtype):
    a, flags = random_lanes(dtype), random_flags(dtype)
    counts = (np.arange(a.size) % 70).astype(dtype.replace("u", "i"))
    for name, function in (("left", operator.lshift), ("right", operator.rshift)):
        result = call(f"asc_shift{name}", [dtype], a, counts, Mask(flags))
        assert_bits(result, expect(function, dtype, flags, a, counts))
        result = call(f"asc_shift{name}_scalar", [dtype], a, 257, Mask(flags))
        assert_bits(result, expect(function, dtype, flags, a, np.full(a.size, 257)))


@pytest.mark.parametrize("dtype", FLOATS)
def test_multiply_add_is_fused(dtype):
    a, b, d = (random_lanes(dtype, seed) for seed in range(3))
    flags = random_flags(dtype)
    result = call("asc_madd", [dtype], a, b, Mask(flags), initial=d)
    assert_bits(result, expect(exact_sum_of_product, dtype, flags, d, a, b))
    expected = expect(exact_sum_of_product, dtype, flags, a, b, d)
    assert_bits(call("asc_mula", [dtype], a, b, Mask(flags), initial=d), expected)
    assert_bits(call("asc_fma", [dtype], a, b, d, Mask(flags)), expected)
    result = call("asc_axpy", [dtype], a, 1.375, Mask(flags), initial=d)
    assert_bits(result, expect(exact_sum_of_product, dtype, flags, a, lanes(dtype, rest=1.375), d))


def test_multiply_add_does_not_round_twice():
    """The product is a tie between two floats, and float64 would lose the addend that breaks it."""
    x = lanes("f4", rest=1 + 2**-12)
    result = call("asc_madd", ["f4"], x, lanes("f4", [2.0**-80, -(2.0**-80)]), ALL, initial=x)
    assert result[:2].tolist() == [1 + 2**-11 + 2**-23, 1 + 2**-11]


@pytest.mark.parametrize("dtype", ["i4", "u4"])
def test_carries_and_long_products(dtype):
    a, b, flags = random_lanes(dtype, 1), random_lanes(dtype, 2), random_flags(dtype)
    x, y, carry = a.view("u4").astype("i8"), b.view("u4").astype("i8"), random_flags(dtype, 3)
    for name, extra, total, has_carry in (
        ("add", [], x + y, x + y >= 2**32),
        ("sub", [], x - y, x >= y),
        ("addc", [Mask(carry)], x + y + carry, x + y + carry >= 2**32),
        ("subc", [Mask(carry)], x - y - ~carry, x - y - ~carry >= 0),
    ):
        bits, result = call(f"asc_{name}", [Mask, dtype], a, b, *extra, Mask(flags))
        assert_bits(result, total * flags)
        assert_bits(bits, Mask(has_carry & flags).bits)
    low, high = call("asc_mull", [dtype, dtype], a, b, Mask(flags))
    assert_bits(low, expect(operator.mul, dtype, flags, a, b))
    assert_bits(high, expect(lambda p, q: p * q >> 32, dtype, flags, a, b))


def test_zeros_nans_and_subnormals():
    a, b = lanes("f4", [0.0, -0.0, np.nan, 1]), lanes("f4", [-0.0, 0.0, 1, np.nan])
    assert_bits(call("asc_max", ["f4"], a, b, ALL)[:4], [0.0, 0.0, np.nan, np.nan])
    assert_bits(call("asc_min", ["f4"], a, b, ALL)[:4], [-0.0, -0.0, np.nan, np.nan])
    tiny = lanes("f4", [1e-40, -2e-38])
    assert_bits(call("asc_div", ["f4"], tiny, lanes("f4", [1e-5], 4), ALL)[:2], [0.0, -0.0])
    assert call("asc_sqrt", ["f4"], tiny, ALL)[0] == 0
    assert call("asc_exp", ["f4"], lanes("f4", [-90]), ALL)[0] == 0
    assert call("asc_add", ["f4"], tiny, tiny, ALL)[0] == 2 * tiny[0]
    assert call("asc_abs", ["i1"], lanes("i1", [-128]), ALL)[0] == -128


def test_control_bits_make_arithmetic_saturate():
    big = lanes("f2", [60000, -60000, np.nan])
    assert call("asc_add", ["f2"], big, big, ALL, ctrl=1 << 60)[:3].tolist() == [65504, -65504, 0]
    unbounded = call("asc_add", ["f2"], big, big, ALL)
    np.testing.assert_array_equal(unbounded[:3], [np.inf, -np.inf, np.nan])
    words = lanes("i4", [2**30, -(2**30), 3])
    assert call("asc_mul", ["i4"], words, abs(words), ALL)[:3].tolist() == [0, 0, 9]
    clamped = call("asc_mul", ["i4"], words, abs(words), ALL, ctrl=1 << 53)
    assert clamped[:3].tolist() == [2**31 - 1, -(2**31), 9]


def test_each_core_starts_with_the_documented_control_bits():
    seen = []

    @asc.jit
    def kernel():
        seen.append(reg.asc_get_ctrl())
        reg.asc_set_ctrl(5)
        seen.extend([reg.asc_get_ctrl(), reg.asc_get_vf_len()])

    kernel[2]()
    assert sorted(seen) == [5, 5, 256, 256, *[1 << 60 | KEEP_INF_NAN] * 2]


@pytest.mark.parametrize(("name", "operand"), [("asc_div", 0), ("asc_shiftleft", -1)])
def test_undefined_operands_count_only_in_active_lanes(name, operand):
    @reg.simd_vf
    def function(src, count):
        x = reg.asc_loadalign(src)
        getattr(reg, name)(x, x, x, reg.asc_update_mask_b32(reg.uint32(count)))

    src = lanes("i4", [1, 1, 1, operand], 1)
    execute(function, src, 3)
    found = fault(function, src, 4)
    assert (found.rule, found.message[-6:]) == ("undefined-operand", "lane 3")


@pytest.mark.parametrize("name", ["eq", "ne", "lt", "le", "gt", "ge"])
def test_compare(name):
    for dtype in INTEGERS + FLOATS:
        a, b = (np.floor(random_lanes(dtype, seed) % 4).astype(dtype) for seed in (1, 2))
        a[0] = np.nan if dtype in FLOATS else 0
        flags, holds = random_flags(dtype), getattr(operator, name)
        result = call(f"asc_{name}", [Mask], a, b, Mask(flags))
        assert_bits(result, Mask(holds(a, b) & flags).bits)
        result = call(f"asc_{name}_scalar", [Mask], a, 2, Mask(flags))
        assert_bits(result, Mask(holds(a, 2) & flags).bits)


@pytest.mark.parametrize("dtype", NUMBERS)
def test_select_copy_duplicate_and_squeeze(dtype):
    a, b, flags = random_lanes(dtype, 1), random_lanes(dtype, 2), random_flags(dtype)
    mask, zero = Mask(flags), lanes(dtype)
    assert_bits(call("asc_select", [dtype], a, b, mask), np.where(flags, a, b))
    assert_bits(call("asc_copy", [dtype], a, mask, initial=b), np.where(flags, a, b))
    assert_bits(call("asc_duplicate", [dtype], a, mask), np.where(flags, a[0], zero))
    assert_bits(call("asc_duplicate_scalar", [dtype], 7, mask), 7 * flags)
    assert_bits(call("asc_duplicate_scalar", [dtype], 7), lanes(dtype, rest=7))
    assert_bits(call("asc_squeeze", [dtype], a, mask), lanes(dtype, a[flags]))
    index = random_lanes(f"u{a.itemsize}")
    assert_bits(call("asc_gather", [dtype], a, index), a[index.astype(int) % a.size])


@pytest.mark.parametrize("dtype", INTEGERS)
def test_interleave_and_unsqueeze(dtype):
    a, b, flags = random_lanes(dtype, 1), random_lanes(dtype, 2), random_flags(dtype)
    mixed = [each for pair in zip(a, b, strict=True) for each in pair]
    assert_bits(np.concatenate(call("asc_intlv", [dtype] * 2, a, b)), mixed)
    even, odd = call("asc_deintlv", [dtype] * 2, a, b)
    assert_bits(even, [*a[::2], *b[::2]])
    assert_bits(odd, [*a[1::2], *b[1::2]])
    below = [flags[:i].sum() for i in range(a.size)]
    assert_bits(call("asc_unsqueeze", [dtype], Mask(flags)), below)


@pytest.mark.parametrize("dtype", SIGNED)
def test_arange(dtype):
    rising = 10 + np.arange(lanes(dtype).size)
    assert_bits(call("asc_arange", [dtype], 10), rising)
    assert_bits(call("asc_arange_descend", [dtype], 10), rising[::-1])


@pytest.mark.parametrize(
    ("narrow", "wide"), [("i1", "i2"), ("u1", "u2"), ("i2", "i4"), ("u2", "u4")]
)
def test_pack_and_unpack(narrow, wide):
    a, target = random_lanes(wide), narrow.replace("i", "u")
    for low, high in (("asc_pack", "asc_pack_v2"), ("asc_pack_to_low", "asc_pack_to_high")):
        assert_bits(call(low, [target], a), np.concatenate([a, 0 * a]))
        assert_bits(call(high, [target], a), np.concatenate([0 * a, a]))
    b = random_lanes(narrow)
    assert_bits(call("asc_unpack_lower", [wide], b), b[: a.size])
    assert_bits(call("asc_unpack_upper", [wide], b), b[a.size :])


def tree_sum(values):
    half = len(values) // 2
    return tree_sum(values[:half]) + tree_sum(values[half:]) if half else values[0]


@pytest.mark.parametrize("dtype", WIDE)
def test_reductions(dtype):
    a, flags = random_lanes(dtype), random_flags(dtype)
    total = {"i2": "i4", "u2": "u4"}.get(dtype, dtype)
    terms = np.where(flags, a, 0).astype(total)[:, None]
    assert_bits(call("asc_reduce_sum", [total], a, Mask(flags)), lanes(total, tree_sum(terms)))
    sums = [tree_sum(block)[0] for block in np.split(terms, 8)]
    assert_bits(call("asc_reduce_sum_datablock", [total], a, Mask(flags)), lanes(total, sums))
    for best in (max, min):
        expected = lanes(dtype, [best(a[flags])])
        expected.view(f"u{a.itemsize}")[1] = np.flatnonzero(flags & (a == expected[0]))[0]
        assert_bits(call(f"asc_reduce_{best.__name__}", [dtype], a, Mask(flags)), expected)
        blocks = [best(x[on]) for x, on in zip(np.split(a, 8), np.split(flags, 8), strict=True)]
        result = call(f"asc_reduce_{best.__name__}_datablock", [dtype], a, Mask(flags))
        assert_bits(result, lanes(dtype, blocks))
    if dtype in FLOATS:
        pairs = (terms[::2] + terms[1::2])[:, 0]
        assert_bits(call("asc_pair_reduce_sum", [dtype], a, Mask(flags)), lanes(dtype, pairs))


def test_reduction_edges():
    assert call("asc_reduce_sum", ["f4"], lanes("f4", [2**24, 1, 1, 1]), ALL)[0] == 2**24 + 2
    result = call("asc_reduce_max", ["f4"], lanes("f4", [9, 1, np.nan, np.nan]), ALL)
    assert (np.isnan(result[0]), result.view("u4")[1]) == (True, 2)
    none = Mask([False] * 64)
    assert_bits(call("asc_reduce_max", ["f4"], random_lanes("f4"), none), lanes("f4", [-np.inf]))
    assert_bits(call("asc_reduce_min", ["i4"], random_lanes("i4"), none), lanes("i4", [2**31 - 1]))


@pytest.mark.parametrize("half", [0, 1])
def test_histograms_accumulate(half):
    a, flags = random_lanes("u1"), random_flags("u1")
    counts = np.bincount(a[flags], minlength=256)
    for kind, bins in (("frequency", counts), ("cumulative", counts.cumsum())):
        result = call(f"asc_{kind}_histogram_bin{half}", ["u2"], a, Mask(flags), initial=5)
        assert_bits(result, 5 + np.split(bins, 2)[half])


def masks_of(make):
    @reg.simd_vf
    def function(dst):
        for mask in make():
            reg.asc_storealign_postupdate(dst, mask, 32)

    packed = np.zeros(32 * 16, np.uint8)
    execute(function, packed)
    return np.unpackbits(packed, bitorder="little").astype(bool).reshape(16, 256)


@pytest.mark.parametrize("bits", [8, 16, 32])
def test_patterns_and_tails(bits):
    i = np.arange(2048 // bits)
    patterns = {f"VL{n}": i < n for n in (1, 2, 3, 4, 8, 16, 32, 64, 128)}
    patterns |= {"ALL": i >= 0, "ALLF": i < 0, "M3": i % 3 == 0, "M4": i % 4 == 0}
    patterns |= {"H": i < i.size // 2, "Q": i < i.size // 4}
    create, update = (getattr(reg, f"asc_{verb}_mask_b{bits}") for verb in ("create", "update"))
    made = masks_of(lambda: (create(getattr(reg, f"PAT_{name}")) for name in patterns))
    assert_bits(made[:15], [Mask(flags).bits for flags in patterns.values()])
    count = reg.uint32(2 * i.size - 1)
    made = masks_of(lambda: [update(count) for _ in range(3)])
    assert_bits(made[:3], [Mask(i < n).bits for n in (i.size, i.size - 1, 0)])
    assert count.value == 0


def test_instructions_on_masks():
    a, b, on = (random_flags("u1", seed) for seed in range(3))
    zeros = np.zeros(128, bool)
    for name, operands, expected in (
        ("and", (a, b, on), a & b & on),
        ("or", (a, b, on), (a | b) & on),
        ("xor", (a, b, on), (a ^ b) & on),
        ("not", (a, on), ~a & on),
        ("select", (a, b, on), np.where(on, a, b)),
        ("copy", (a, on), a & on),
        ("copy", (a,), a),
        ("pack", (a,), [*a[::2], *zeros]),
        ("pack_v2", (a,), [*zeros, *a[::2]]),
        ("unpack_lower", (a,), Mask(a[:128]).bits),
        ("unpack_upper", (a,), Mask(a[128:]).bits),
    ):
        assert_bits(call(f"asc_{name}", [Mask], *map(Mask, operands)), expected)
    for width in (1, 2, 4):
        mixed = call(f"asc_intlv_b{8 * width}", [Mask] * 2, Mask(a), Mask(b))
        expected = np.hstack([a.reshape(-1, width), b.reshape(-1, width)])
        assert_bits(np.concatenate(mixed), expected.ravel())
        assert_bits(
            np.array(call(f"asc_deintlv_b{8 * width}", [Mask] * 2, *map(Mask, mixed))), [a, b]
        )


@pytest.mark.parametrize("width", [2, 4])
def test_masks_from_a_vector_and_from_the_special_register(width):
    words = random_lanes(f"u{width}")
    parts = np.unpackbits(words.view("u1"), bitorder="little").repeat(width).reshape(-1, 256)
    assert_bits(call("asc_copy", [Mask], words, 5), parts[5])

    @reg.simd_vf
    def function(dst):
        reg.asc_storealign(dst, getattr(reg, f"asc_get_mask_spr_b{8 * width}")())

    def set_then_run(dst):
        reg.asc_set_vector_mask(*words.view("u8")[1::-1])
        reg.asc_vf_call(function, dst)

    packed = np.zeros(32, np.uint8)
    execute(set_then_run, packed)
    assert_bits(np.unpackbits(packed, bitorder="little"), parts[0])
