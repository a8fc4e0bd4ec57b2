"""Cast, Compare and Select."""

import operator

import numpy as np
import pytest

from hcclsim import asc
from hcclsim.asc import CMPMODE, SELMODE, RoundMode
from support import drain, ub
from support.kernels import CHIPS, floats, in_ub, launch, local_floats, on, refusal, twins


def cast(values, dtype, mode="NONE"):
    def body(dst, src):
        asc.cast(dst, src, RoundMode[f"CAST_{mode}"], len(values))

    return in_ub(body, np.zeros(len(values), dtype), values)[0].tolist()


@pytest.mark.parametrize(
    ("mode", "whole"),
    [
        ("RINT", [0, 2, 2, -2, -2, 3]),
        ("ROUND", [1, 2, 3, -2, -3, 3]),
        ("FLOOR", [0, 1, 2, -2, -3, 2]),
        ("CEIL", [1, 2, 3, -1, -2, 3]),
        ("TRUNC", [0, 1, 2, -1, -2, 2]),
    ],
)
def test_rounding_modes(mode, whole):
    values = np.float32([0.5, 1.5, 2.5, -1.5, -2.5, 2.75])
    assert cast(values, np.int32, mode) == cast(values, np.float32, mode) == whole
    assert cast(values.astype(np.float16), np.int8, mode) == whole
    # From 1024 up, halves are whole numbers, and from 128 up bfloat16s are.
    for dtype, base in ((np.float16, 1024), (asc.bfloat16.numpy, 128)):
        offsets = np.copysign(np.float32(base), values)
        assert cast(values + offsets, dtype, mode) == list(whole + offsets)


def test_none_rounds_to_even_and_odd_to_odd():
    values = np.float32([1024.5, 1025.5, 1026, 1026.1])
    assert cast(values, np.float16) == [1024, 1026, 1026, 1026]
    assert cast(values, np.float16, "ODD") == [1025, 1025, 1026, 1027]


def test_integers_saturate_and_floats_overflow():
    assert cast(np.float32([1e6, -np.inf]), np.float16) == [np.inf, -np.inf]
    assert cast(np.float16([300, -300, np.nan]), np.int8) == [127, -128, 0]
    assert cast(np.int32([70000, -70000]), np.int16) == [32767, -32768]
    assert cast(np.int16([-5, 5]), np.uint32) == [0, 5]


def test_int4_packs_two_to_a_byte():
    def body(halves, packed):
        asc.cast(packed, halves, RoundMode.CAST_RINT, 4)
        asc.cast(halves, packed, RoundMode.CAST_NONE, 4, 1, asc.UnaryRepeatParams(1, 1, 8, 2))

    arrays = np.float16([1, -2, 9, -9]), np.zeros(3, np.uint8)
    halves, packed = in_ub(body, *arrays, types=[asc.half, asc.int4])
    assert (list(halves), list(packed)) == ([1, -2, 7, -8], [0xE1, 0x87, 0])


def test_a_repeat_has_the_lanes_of_the_wider_type():
    def body(dst, src):
        asc.cast(dst, src, RoundMode.CAST_NONE, 64, 3, asc.UnaryRepeatParams(1, 1, 8, 4))

    halves = np.arange(192, dtype=np.float16)
    assert (in_ub(body, np.zeros(192, np.float32), halves)[0] == halves).all()


@twins("uninitialised-data", "set_deq_scale", chips=CHIPS)
def test_int32_to_half_needs_its_scale(x, y, faulty):
    asc.duplicate(sums := ub(asc.int32, 8), 100_000, 8)
    if not faulty:
        asc.set_deq_scale(1 / 64)
    asc.cast(halves := ub(asc.half, 8, at=32), sums, RoundMode.CAST_NONE, 8)
    value = halves.get_value(7)  # reported
    assert faulty or value == 1562  # 1562.5, to even


def test_each_chip_has_its_own_pairs_and_modes():
    def hint(source, target, mode):
        def kernel(x, y):
            asc.cast(ub(target, 32), ub(source, 32, at=256), RoundMode[f"CAST_{mode}"], 32)

        return "".join(each.hint for each in launch(kernel, *floats()))

    cases = [
        (asc.half, asc.bfloat16, "RINT"),
        (asc.float32, asc.int8, "RINT"),
        (asc.half, asc.float32, "RINT"),
        (asc.float32, asc.bfloat16, "NONE"),
    ]
    assert on("A2", lambda: [hint(*case) for case in cases]) == [
        "it needs --chip 950",
        "no chip supports it",
        "use CAST_NONE",
        "use CAST_RINT, CAST_FLOOR, CAST_CEIL, CAST_ROUND or CAST_TRUNC",
    ]
    assert hint(*cases[0]) == ""


@pytest.mark.parametrize("mode", CMPMODE)
def test_compare_gives_one_bit_for_each_element(mode):
    a, b = np.random.default_rng(0).integers(0, 3, (2, 256)).astype(np.float16)
    a[5] = np.nan
    relation, empty = getattr(operator, mode.name.lower()), np.zeros(32, np.uint8)

    def body(by_count, by_repeats, by_scalar, a, b):
        asc.compare(by_count, a, b, mode, 256)
        asc.compare(by_repeats, a, b, mode, 128, 2, asc.BinaryRepeatParams())
        asc.compare_scalar(by_scalar, a, 1, mode, 256)

    results = in_ub(body, empty, empty, empty, a, b)
    for bits, other in zip(results, (b, b, np.ones(256)), strict=False):
        expected = sum(int(each) << index for index, each in enumerate(relation(a, other)))
        assert int.from_bytes(bits, "little") == expected


@pytest.mark.parametrize("chip", CHIPS)
@pytest.mark.parametrize(
    ("dtype", "mask", "flags"),
    [
        (np.float32, 28, 2**28 - 1),
        (np.float32, [0x33333333, 0], 0x33333333),
        (np.float16, [5, 1 << 63], 5 | 1 << 127),
    ],
)
def test_only_the_950_compares_under_a_mask(chip, dtype, mask, flags):
    lanes = 256 // np.dtype(dtype).itemsize
    a, b = np.random.default_rng(0).integers(0, 3, (2, 2 * lanes)).astype(dtype)

    def kernel(out, x, y):
        u, v, bits = ub(x.dtype, a.size), ub(x.dtype, a.size, 512), ub(asc.uint8, 64, 1024)
        asc.data_copy(u, x, a.size)
        asc.data_copy(v, y, a.size)
        asc.duplicate(bits.reinterpret_cast(asc.uint16), 0xFFFF, 32)
        drain()
        asc.compare(bits, u, v, CMPMODE.LE, mask, 2, asc.BinaryRepeatParams())
        asc.compare_scalar(bits[32], u, 1, CMPMODE.LE, mask, 2, asc.UnaryRepeatParams())
        drain()
        asc.data_copy(out, bits, 64)

    def job():
        return launch(kernel, out := np.zeros((2, 32), np.uint8), a, b), out

    found, out = on(chip, job)
    warnings = [("bad-vector-params", "warning")] * 2 * (chip != "950")
    assert [(each.rule, each.severity) for each in found] == warnings
    for bits, truths in zip(out, (a <= b, a <= 1), strict=True):
        expected = sum(int(each) << index for index, each in enumerate(truths))
        expected &= flags | flags << lanes if chip == "950" else -1
        assert bits.tobytes() == expected.to_bytes(a.size // 8, "little").ljust(32, b"\xff")


@twins("uninitialised-data")
def test_lanes_that_a_compare_masks_out_need_no_value(x, y, faulty):
    u, bits = ub(asc.float32, 64), ub(asc.uint8, 8, at=256)
    asc.duplicate(u, 1.0, 20)
    asc.compare(bits, u, u, CMPMODE.EQ, 21 if faulty else 20, 1, asc.BinaryRepeatParams())
    drain()
    asc.data_copy_pad(y, bits.reinterpret_cast(y.dtype), asc.DataCopyExtParams(1, 8))  # reported


def test_hybrid_rounding_of_halves_follows_their_last_bit():
    """From 16 to 20, an even half goes up from 17 and an odd one from 19."""
    halves = np.array([16.5, 17, 17 + 2**-6, 19 + 2**-6, -17, 1.0625], np.float16)

    def body(narrow, values):
        asc.cast(narrow, values, RoundMode.CAST_HYBRID, 6)
        asc.cast(values, narrow, RoundMode.CAST_NONE, 6)

    _, rounded = in_ub(body, np.zeros(6, np.uint8), halves, types=[asc.hifloat8, asc.half])
    assert rounded.tolist() == [16, 20, 16, 20, -20, 1.125]


def test_select_in_its_three_modes():
    a, bits = np.arange(1, 151, dtype=np.float32), np.random.default_rng(0).bytes(32)
    chosen = np.array([bits[index // 8] >> index % 8 & 1 for index in range(150)])

    def body(tensors, scalar, repeating, strided, bits, a, b):
        asc.select(tensors, bits, a, b, SELMODE.VSEL_TENSOR_TENSOR_MODE, 150)
        asc.select(scalar, bits, a, 0.5, SELMODE.VSEL_TENSOR_SCALAR_MODE, 150)
        asc.select(repeating, bits, a, b, SELMODE.VSEL_CMPMASK_SPR, 150)
        params = asc.BinaryRepeatParams()
        asc.select(strided, bits, a, b, SELMODE.VSEL_TENSOR_TENSOR_MODE, 20, 3, params)

    results = in_ub(body, *[0 * a] * 4, np.frombuffer(bits, np.uint8), a, -a)
    assert (results[0] == np.where(chosen, a, -a)).all()
    assert (results[1] == np.where(chosen, a, 0.5)).all()
    assert (results[2] == np.where(chosen[np.arange(150) % 64], a, -a)).all()
    assert (results[3] == np.where(chosen, a, -a) * (np.arange(150) % 64 < 20)).all()


@twins("uninitialised-data", "bytes 200..203", chips=CHIPS)
def test_a_compared_tail_spoils_only_its_own_bits(x, y, faulty):
    u, v = local_floats()
    bits, count = ub(asc.uint8, 32, at=512), 51 if faulty else 50
    asc.duplicate(u, 1.0, 50)
    asc.duplicate(v, 2.0, 64)
    asc.compare_scalar(bits, u, 0.0, CMPMODE.GT, 64)
    asc.select(v, bits, v, 0.0, SELMODE.VSEL_TENSOR_SCALAR_MODE, count)
    drain()
    asc.data_copy(y, v, 64)  # reported


@twins("uninitialised-data")
def test_poison_that_is_not_selected_does_no_harm(x, y, faulty):
    u, fresh = local_floats()
    asc.duplicate(bits := ub(asc.uint16, 4, at=512), 0x0100 if faulty else 0, 4)
    asc.select(u, bits, fresh, 0.0, SELMODE.VSEL_TENSOR_SCALAR_MODE, 64)
    drain()
    asc.data_copy(y, u, 64)  # reported


@twins("unsupported", "int32 with LT", chips=["A3"])
def test_older_chips_compare_int32_only_for_equality(x, y, faulty):
    a, bits = ub(asc.int32, 64), ub(asc.uint8, 8, at=256)
    asc.compare(bits, a, a, CMPMODE.LT if faulty else CMPMODE.EQ, 64)  # reported


def test_calls_that_make_no_sense_say_why():
    def compare(dtype, *lanes):
        u = ub(asc.float32, 64)
        asc.compare(ub(dtype, 8, at=256), u, u, CMPMODE.EQ, *lanes)

    assert "make it uint8" in refusal(lambda x, y: compare(asc.float32, 64))
    assert "even count" in refusal(lambda x, y: asc.cast(ub(asc.int4, 64), ub(asc.half, 8), 0, 3))
