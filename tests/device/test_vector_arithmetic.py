"""Element-wise instructions on local tensors, in both forms."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hcclsim
from hcclsim import asc
from hcclsim.asc import BinaryRepeatParams, RoundMode, UnaryRepeatParams
from support import drain, ub
from support.kernels import floats, in_ub, launch, local_floats, on, refusal, twins

COUNT, SCALAR = 77, 3

# By name: the sources, and the result in float64 from them and from the old destination d.
FORMULAS = {
    "add": ("ab", lambda a, b, d: a + b),
    "sub": ("ab", lambda a, b, d: a - b),
    "mul": ("ab", lambda a, b, d: a * b),
    "div": ("ab", lambda a, b, d: a / b),
    "max": ("ab", lambda a, b, d: np.maximum(a, b)),
    "min": ("ab", lambda a, b, d: np.minimum(a, b)),
    "add_relu": ("ab", lambda a, b, d: (a + b).clip(0)),
    "sub_relu": ("ab", lambda a, b, d: (a - b).clip(0)),
    "mul_add_dst": ("ab", lambda a, b, d: a * b + d),
    "fused_mul_add": ("ab", lambda a, b, d: a * d + b),
    "mul_add_relu": ("ab", lambda a, b, d: (a * d + b).clip(0)),
    "adds": ("as", lambda a, b, d: a + SCALAR),
    "muls": ("as", lambda a, b, d: a * SCALAR),
    "maxs": ("as", lambda a, b, d: a.clip(SCALAR)),
    "mins": ("as", lambda a, b, d: a.clip(None, SCALAR)),
    "leaky_relu": ("as", lambda a, b, d: np.where(a > 0, a, a * SCALAR)),
    "axpy": ("as", lambda a, b, d: a * SCALAR + d),
    "exp": ("a", lambda a, b, d: np.exp(a)),
    "abs": ("a", lambda a, b, d: np.abs(a)),
    "relu": ("a", lambda a, b, d: a.clip(0)),
    "ln": ("b", lambda a, b, d: np.log(b)),
    "sqrt": ("b", lambda a, b, d: b**0.5),
    "rsqrt": ("b", lambda a, b, d: b**-0.5),
    "reciprocal": ("b", lambda a, b, d: 1 / b),
    "duplicate": ("s", lambda a, b, d: 0 * d + SCALAR),
}


def check(name, dtype, source_type=None):
    """Exactly the first COUNT elements are the formula's value, rounded once.

    The A2 and A3 round a product before they add to it.
    """
    random, (inputs, formula) = np.random.default_rng(0), FORMULAS[name]
    rounds_twice = hcclsim.chip().name != "950" and ("add" in name or name == "axpy")
    a, b = (random.uniform(low, 8, 96).astype(source_type or dtype) for low in (-8, 1))
    d = random.uniform(-8, 8, 96).astype(dtype)

    def body(dst, a, b):
        getattr(asc, name)(dst, *({"a": a, "b": b, "s": SCALAR}[each] for each in inputs), COUNT)

    expected = d.copy()
    working_type = dtype if rounds_twice else np.float64
    expected[:COUNT] = formula(*(each.astype(working_type) for each in (a, b, d)))[:COUNT]
    np.testing.assert_array_equal(in_ub(body, d, a, b)[0], expected, name)


@pytest.mark.parametrize("chip", ["950", "A2"])
def test_every_instruction_on_halves_and_floats(chip):
    on(chip, lambda: [check(name, dtype) for name in FORMULAS for dtype in ("f2", "f4")])


@pytest.mark.parametrize("dtype", ["int16", "int32", "int64"])
def test_integer_instructions(dtype):
    for name in ("add", "sub", "mul", "div", "max", "min", "adds", "muls", "maxs", "mins", "abs"):
        check(name, dtype)


@pytest.mark.parametrize("name", ["axpy", "mul_add_dst"])
def test_halves_accumulate_into_floats(name):
    check(name, np.float32, np.float16)


def test_logic_works_on_the_bits():
    a, b = np.random.default_rng(0).integers(0, 2**16, (2, 48), np.uint16)

    def body(both, either, inverse, a, b):
        asc.bitwise_and(both, a, b, 48)
        asc.bitwise_or(either, a, b, 48)
        asc.bitwise_not(inverse, a, 48)

    np.testing.assert_array_equal(in_ub(body, a, a, a, a, b)[:3], [a & b, a | b, ~a])


def test_halves_overflow_unless_the_control_bit_is_clear():
    def body(saturated, infinite):
        asc.muls(infinite, infinite, 2, 1)
        assert (asc.get_ctrl_spr(48, 49), asc.get_ctrl_spr(60, 60)) == (1, 1)
        asc.set_ctrl_spr(48, 48, 0)
        asc.muls(saturated, saturated, 2, 1)

    assert in_ub(body, np.float16([60000]), np.float16([60000])) == [65504, np.inf]


def test_each_chip_has_its_own_types():
    def hints(dtype):
        def kernel(x, y):
            asc.add(ub(dtype, 32), ub(dtype, 32), ub(dtype, 32), 32)

        return [each.hint for each in launch(kernel, *floats())]

    assert hints(asc.bfloat16) == []
    assert on("A3", lambda: hints(asc.bfloat16)) == ["it needs --chip 950"]
    types = "int16, int32, float16 or float32"
    assert on("A3", lambda: hints(asc.float64)) == [f"no chip supports it; it takes {types}"]


@given(
    st.sampled_from([np.float16, np.int32]),
    st.integers(1, 64) | st.tuples(st.integers(1, 2**64 - 1), st.integers(0, 2**64 - 1)),
    st.integers(1, 4),
    st.tuples(st.integers(1, 2), st.integers(0, 2), st.integers(0, 2)),
    st.tuples(st.integers(16, 18), st.integers(0, 9), st.integers(0, 9)),
)
def test_masks_repeats_and_strides_pick_the_lanes(dtype, mask, repeats, blocks, steps):
    d, a, b = np.random.default_rng(0).integers(-99, 99, (3, 1280)).astype(dtype)
    expected, per_block = d.copy(), 32 // d.itemsize
    bits = 2**mask - 1 if isinstance(mask, int) else mask[0] | mask[1] << 64
    for repeat in range(repeats):
        for lane in filter(lambda lane: bits >> lane & 1, range(8 * per_block)):
            to, i, j = (
                (repeat * step + lane // per_block * block) * per_block + lane % per_block
                for block, step in zip(blocks, steps, strict=True)
            )
            expected[to] = a[i] - b[j]
    params = BinaryRepeatParams(*blocks, *steps)
    result = in_ub(lambda d, a, b: asc.sub(d, a, b, mask, repeats, params), d, a, b)[0]
    assert (result == expected).all()


def test_repeats_accumulate_in_one_place():
    rows = np.arange(5 * 64, dtype=np.float32).reshape(5, 64)

    def body(total, rows):
        params = BinaryRepeatParams(1, 1, 1, 0, 8, 0)
        asc.add(total, rows, total, mask=64, repeat_times=5, repeat_params=params)

    assert (in_ub(body, np.ones(64, np.float32), rows)[0] == 1 + rows.sum(axis=0)).all()


def test_brcb_and_a_zero_block_stride_scale_each_row():
    rows, scales = np.arange(16 * 64, dtype=np.float32).reshape(16, 64), np.arange(16, dtype="f4")

    def body(rows, blocks, scales):
        asc.brcb(blocks, scales, 2, asc.BrcbRepeatParams(1, 8))
        asc.mul(rows, rows, blocks, 64, 16, BinaryRepeatParams(1, 1, 0, 8, 8, 1))

    scaled, blocks, _ = in_ub(body, rows, np.zeros((16, 8), np.float32), scales)
    assert (blocks == scales[:, None]).all()
    assert (scaled == rows * scales[:, None]).all()


@twins("uninitialised-data", "bytes 244..247")
def test_poison_reaches_exactly_the_elements_that_depend_on_it(x, y, faulty):
    u, v = local_floats()
    asc.duplicate(u, 1.0, 64)
    asc.duplicate(v, 2.0, [2**64 - 1 - (faulty << 61)], 1, 1, 8)
    asc.add(u, u, v, 64)
    drain()
    asc.data_copy(y, u, 64)  # reported


@twins("uninitialised-data", "reach scalar code")
def test_accumulating_into_a_fresh_buffer(x, y, faulty):
    u, v = local_floats()
    asc.duplicate(v, 2.0, 64)
    (asc.axpy if faulty else asc.muls)(u, v, 2.0, 64)
    u.get_value(0)  # reported


@twins("uninitialised-data", "an integer divided by zero")
def test_an_integer_quotient_by_zero_has_no_value(x, y, faulty):
    asc.duplicate(u := ub(asc.int32, 8), 0 if faulty else 1, 8)
    asc.div(u, u, u, 8)
    u.get_value(0)  # reported


@twins("pipe-race", "MTE2_V")
def test_only_active_lanes_race(x, y, faulty):
    [u] = local_floats(1, 256)
    asc.data_copy(u[32], x, asc.DataCopyParams(4, 4, 0, 4))  # reported
    asc.duplicate(u, 0.0, 33 if faulty else 32, 4)  # reported


@twins("operands-overlap", "UB[0x20:0x80]")
def test_a_shifted_destination(x, y, faulty):
    [u] = local_floats(1)
    asc.adds(u[8 if faulty else 32], u, 1.0, 32)  # reported


@twins("operands-overlap")
def test_a_repeat_that_reads_the_last_ones_result(x, y, faulty):
    [u] = local_floats(1, 256)
    dst, src = (u[64], u) if faulty else (u, u[64])
    asc.abs(dst, src, 64, 3, UnaryRepeatParams())  # reported


@twins("operands-overlap")
def test_in_place_repeats_that_revisit_lanes(x, y, faulty):
    [u] = local_floats(1, 256)
    asc.adds(u, u, 1.0, 64, 2, UnaryRepeatParams(2, 2, 1 + faulty, 1 + faulty))  # reported


@twins("operands-overlap")
def test_interleaved_blocks_do_not_overlap(x, y, faulty):
    [u] = local_floats(1, 256)
    asc.abs(u, u[16 if faulty else 8], 64, 1, UnaryRepeatParams(2, 2))  # reported


@twins("operands-overlap")
def test_a_widening_cast_must_stay_behind_its_source(x, y, faulty):
    [u] = local_floats(1, 256)
    halves = u.reinterpret_cast(asc.half)
    asc.cast(halves, u, RoundMode.CAST_NONE, 256)  # narrowing in place is safe
    asc.cast(halves, u, RoundMode.CAST_NONE, 64, 4, UnaryRepeatParams(1, 1, 4, 8))
    asc.cast(u, halves[0 if faulty else 256], RoundMode.CAST_NONE, 256)  # reported


@twins("bad-vector-params", "only 64 lanes")
def test_a_mask_meant_for_halves(x, y, faulty):
    asc.duplicate(ub(asc.float32, 128), 0.0, 128 if faulty else 64, 1)  # reported


@twins("bad-vector-params", "repeat_times is 257")
def test_too_many_repeats(x, y, faulty):
    asc.duplicate(ub(asc.float32, 64 * 257), 0.0, 64, 257 if faulty else 255)  # reported


@twins("misaligned", "multiples of 8 float32")
def test_an_operand_off_a_block_boundary(x, y, faulty):
    u, v = local_floats()
    asc.exp(u, v[4 if faulty else 8], 8)  # reported


@twins("buffer-overrun", "32 bytes past the end")
def test_a_stride_that_leaves_the_buffer(x, y, faulty):
    asc.duplicate(ub(asc.float32, 128), 0.0, 64, 2, 1, 8 + faulty)  # reported


def test_a_count_of_zero_does_nothing_on_the_a3():
    ones = np.ones(8, np.float32)
    assert (on("A3", lambda: in_ub(lambda u: asc.muls(u, u, 0, 0), ones))[0] == 1).all()


@pytest.mark.parametrize(
    ("kernel", "words"),
    [
        (lambda u, x: asc.add(u, u, u.reinterpret_cast(asc.half), 8), "mixes float32 and float16"),
        (lambda u, x: asc.add(u, u, x, 8), "Add's src1 must be a LocalTensor"),
        (lambda u, x: asc.add(u, u, u), "it is Add(dst, src0, src1, count"),
        (lambda u, x: asc.add(u, u, u, 8 / 2), "Add's count must be an integer"),
        (lambda u, x: asc.leaky_relu(u, u, u, 8), "LeakyRelu's scalar must be a number"),
        (lambda u, x: asc.exp(u, u, 64, 1, BinaryRepeatParams()), "UnaryRepeatParams"),
        (lambda u, x: asc.exp(u, asc.LocalTensor(u.dtype, asc.TPosition.A1), 8), "not in L1"),
    ],
)
def test_calls_that_make_no_sense_say_why(kernel, words):
    assert words in refusal(lambda x, y: kernel(ub(asc.float32, 64), x))
