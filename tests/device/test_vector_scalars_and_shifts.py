"""Shifts, the 950's flexible scalars and algorithms, and the other calls that only it has."""

import operator

import numpy as np
import pytest

from hcclsim import asc, reg
from support import drain, ub
from support.kernels import CHIPS, floats, in_ub, launch, on, twins

RANDOM = np.random.default_rng(5)
X = RANDOM.uniform(-8, 8, 128).astype(np.float32)
UNARY = asc.UnaryRepeatParams()


def anything(dtype, size=128):
    return RANDOM.integers(0, 256, size * np.dtype(dtype).itemsize, np.uint8).view(dtype)


def wrapped(numbers, dtype):
    return np.array([each % 2**64 for each in numbers], np.uint64).astype(dtype).tolist()


def refused(chip, body):
    [found] = on(chip, lambda: launch(lambda x, y: body(ub(asc.float32, 256)), *floats()))
    return found.rule, found.message


@pytest.mark.parametrize("dtype", [np.int16, np.uint16, np.int32, np.uint32])
def test_shifts_by_a_scalar(dtype):
    a, distances = anything(dtype), (0, 3, 8 * np.dtype(dtype).itemsize)

    def results():
        return [
            in_ub(lambda a, call=call, by=by: call(a, a, by, 128), a)[0].tolist()
            for call in (asc.shift_left, reg.asc_shiftleft, asc.shift_right, reg.asc_shiftright)
            for by in distances
        ]

    left = [wrapped([x << by for x in a.tolist()], dtype) for by in distances]
    right = [[x >> by for x in a.tolist()] for by in distances]
    assert on("A3", results) == left * 2 + right * 2


def test_a_right_shift_can_round():
    a = np.resize(np.int16([17, 15, 16, -17, -16, 32767]), 128)

    def body(a, b, unsigned):
        asc.shift_right(a, a, 5, 128, 1, UNARY, True)
        reg.asc_shiftright_round(b, b, 5, 128)
        asc.shift_right(unsigned, unsigned, 5, 128, 1, UNARY, round_en=True)

    a, b, unsigned = on("A3", lambda: in_ub(body, a, a, np.full(128, 17, np.uint16)))
    assert a[:6].tolist() == b[:6].tolist() == [1, 0, 1, -1, 0, 1024]
    assert not unsigned.any()


def test_the_950_shifts_each_lane_by_its_own_distance():
    a, by = anything(np.int8), np.arange(128, dtype=np.int8) % 11

    def body(left, right, by):
        asc.shift_left(left, left, by, 128)
        asc.shift_right(right, right, by, 128)

    left, right, _ = in_ub(body, a, a, by)
    assert left.tolist() == wrapped(map(operator.lshift, a.tolist(), by.tolist()), np.int8)
    assert right.tolist() == list(map(operator.rshift, a.tolist(), by.tolist()))


@twins("bad-vector-params", "within 0 to 16", chips=["A3"])
def test_a_distance_is_at_most_the_width(x, y, faulty):
    u = ub(asc.int16, 16)
    asc.shift_left(u, u, 16 + faulty, 16)  # reported


@twins("uninitialised-data", "negative distance")
def test_a_negative_distance_gives_no_value(x, y, faulty):
    u = ub(asc.int32, 8)
    asc.duplicate(u, -1 if faulty else 1, 8)
    asc.shift_left(u, u, u, 8)
    drain()
    asc.data_copy(y, u.reinterpret_cast(asc.float32), 8)  # reported


def test_the_a3_takes_words_as_16_bit_lanes_in_and():
    a, b = anything(np.int32, 16), anything(np.int32, 16)
    result = on("A3", lambda: in_ub(lambda a, b: asc.bitwise_and(a, a, b, 16), a, b))[0]
    assert result.tolist() == [*(a & b)[:8], *a[8:]]


@pytest.mark.parametrize(
    ("call", "reference", "a"),
    [
        (asc.adds, np.add, X),
        (asc.subs, np.subtract, X),
        (asc.muls, np.multiply, X),
        (asc.divs, np.divide, X),
        (asc.maxs, np.maximum, X),
        (asc.mins, np.minimum, X),
        (asc.ands, np.bitwise_and, anything(np.uint16)),
        (asc.ors, np.bitwise_or, anything(np.int16)),
    ],
)
def test_a_scalar_may_come_first_or_from_a_tensor(call, reference, a):
    lanes = 256 // a.itemsize

    def body(out, a):
        call(out, a, 3, 128)
        call(out[128], 3, a, lanes, 128 // lanes, UNARY)
        call(out[256], a, a[5], 128)
        call(out[384], a[5], a, lanes, 128 // lanes, UNARY, config=asc.BinaryConfig(0))

    three = a.dtype.type(3)
    expected = [reference(*pair) for pair in [(a, three), (three, a), (a, a[5]), (a[5], a)]]
    out, _ = in_ub(body, np.zeros(512, a.dtype), a)
    np.testing.assert_array_equal(out, np.concatenate(expected))


@twins("operands-overlap")
def test_a_scalars_tensor_is_apart_from_dst(x, y, faulty):
    u = ub(asc.float32, 128)
    asc.duplicate(u, 1.0, 128)
    asc.muls(u, u, u if faulty else u[64], 64)  # reported


@twins("uninitialised-data")
def test_an_unset_scalar_spoils_every_lane(x, y, faulty):
    u = ub(asc.float32, 128)
    asc.duplicate(u, 1.0, 64 if faulty else 65)
    asc.adds(u, u, u[64], 64)
    drain()
    asc.data_copy(y, u[56], 8)  # reported


def test_calls_that_only_the_950_has():
    def body(out, a, b):
        asc.neg(out, a, 128)
        asc.prelu(out[128], a, b, 128)
        asc.abs_sub(out[256], a, b, 128)
        asc.truncate(out[384], a, 128, asc.RoundMode.CAST_FLOOR)
        asc.duplicate(out[512], a[3], 128)
        asc.copy(out[640], a, 128)

    b = X[::-1].copy()
    expected = [-X, np.where(X > 0, X, X * b), abs(X - b), np.floor(X), np.full(128, X[3]), X]
    out, *_ = in_ub(body, np.zeros(768, np.float32), X, b)
    np.testing.assert_array_equal(out, np.concatenate(expected))


def test_the_reciprocal_of_an_integer_is_truncated():
    [a] = in_ub(lambda a: asc.reciprocal(a, a, 4), np.int64([1, -1, 2, -7]))
    assert a.tolist() == [1, -1, 0, 0]


@pytest.mark.parametrize("dtype", [np.int32, np.uint32])
def test_mull_gives_both_words(dtype):
    a, b = anything(dtype), anything(dtype)
    low, high, *_ = in_ub(lambda *each: asc.mull(*each, 128), a, a, a, b)
    products = list(map(operator.mul, a.tolist(), b.tolist()))
    assert (low.tolist(), high.tolist()) == (wrapped(products, dtype), [p >> 32 for p in products])


@pytest.mark.parametrize(
    ("call", "config", "dtype", "operands", "kept"),
    [
        (asc.exp, asc.ExpConfig(asc.ExpAlgo(2)), np.float32, [-100], np.exp(-100)),
        (asc.ln, asc.LnConfig(asc.LnAlgo(2)), np.float32, [2.0**-140], -140 * np.log(2)),
        (asc.sqrt, asc.SqrtConfig(asc.SqrtAlgo(1)), np.float32, [2.0**-140], 2.0**-70),
        (asc.sqrt, asc.SqrtConfig(asc.SqrtAlgo(4)), np.float16, [2.0**-20], 2.0**-10),
        (asc.sqrt, asc.SqrtConfig(asc.SqrtAlgo(1)), np.float32, [1e38], 0),
        (asc.rsqrt, asc.RsqrtConfig(asc.RsqrtAlgo(3)), np.float32, [2.0**-140], 2.0**70),
        (asc.reciprocal, asc.ReciprocalConfig(asc.ReciprocalAlgo(2)), np.half, [2**15], 2**-15),
        (asc.div, asc.DivConfig(asc.DivAlgo(4)), np.float32, [2.0**-140, 2], 2.0**-141),
    ],
)
def test_an_algorithm_changes_the_extremes(call, config, dtype, operands, kept):
    def result(**how):
        arrays = (np.full(16, each, dtype) for each in operands)
        return in_ub(lambda *each: call(each[0], *each, 16, **how), *arrays)[0][0]

    assert result(config=config) == dtype(kept) != result()


@pytest.mark.parametrize(
    ("chip", "body", "words"),
    [
        ("A3", lambda u: asc.adds(u, 1.0, u, 8), "src must be a LocalTensor"),
        ("A3", lambda u: asc.neg(u, u, 8), "does not support Neg"),
        ("A3", lambda u: asc.exp(u, u, 8, config=asc.ExpConfig(asc.ExpAlgo(2))), "FTZ_FALSE"),
        ("950", lambda u: asc.truncate(u, u, 8, asc.RoundMode.CAST_ODD), "round with CAST_ODD"),
        ("950", lambda u: asc.abs(*[u.reinterpret_cast(asc.int8)] * 2, 8, 1, UNARY), "and repeats"),
        (
            "950",
            lambda u: asc.shift_right(*[u.reinterpret_cast(asc.int32)] * 2, 1, 8, 1, UNARY, True),
            "with round_en",
        ),
        (
            "950",
            lambda u: asc.div(
                *[u.reinterpret_cast(asc.half)] * 3, 8, config=asc.DivConfig(asc.DivAlgo(4))
            ),
            "Div of float16 with PRECISION_0ULP_FTZ_FALSE",
        ),
    ],
)
def test_what_a_chip_lacks_is_refused(chip, body, words):
    assert words in refused(chip, body)[1]


@pytest.mark.parametrize("chip", CHIPS)
def test_operators_work_on_whole_tensors(chip):
    b, words = X[::-1].copy(), anything(np.int32)

    def body(a, b, total, less, product, ratio, bits, words, both, either):
        total[:] = a + b
        less[64:] = a - b
        product[:] = a * b
        ratio[:] = a / b
        for at, relation in enumerate([a < b, a <= b, a > b, a >= b, a == a, a != b]):
            bits[32 * at :] = relation
        both[:] = both & words
        either[:] = either | words
        assert a in [b, a]
        assert {a: 1}[a]

    arrays = (
        X,
        b,
        X,
        X,
        X,
        X,
        np.zeros(192, np.uint8),
        words,
        words[::-1].copy(),
        words[::-1].copy(),
    )
    _, _, *results, bits, _, both, either = on(chip, lambda: in_ub(body, *arrays))
    np.testing.assert_array_equal(results, [X + b, np.r_[X[:64], (X - b)[:64]], X * b, X / b])
    pairs = [(name, X if name == "eq" else b) for name in ("lt", "le", "gt", "ge", "eq", "ne")]
    expected = np.packbits(
        [getattr(operator, name)(X, other) for name, other in pairs], 1, "little"
    )
    np.testing.assert_array_equal(bits.reshape(6, 32)[:, :16], expected)
    np.testing.assert_array_equal([both, either], [words & words[::-1], words | words[::-1]])
