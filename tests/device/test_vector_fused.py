"""Calls that compute and convert at once, Copy, and BilinearInterpolation."""

import numpy as np
import pytest

from hcclsim import asc, reg
from support import drain, ub
from support.kernels import CHIPS, in_ub, on, twins

RANDOM = np.random.default_rng(7)
A, B = RANDOM.uniform(-20, 20, (2, 256))
SHORTS = RANDOM.integers(-400, 400, 256).astype(np.int16)


def result(chip, call, target, *sources):
    dst = np.zeros(len(sources[0]), target)
    return on(chip, lambda: in_ub(lambda *each: call(*each, len(dst)), dst, *sources))[0]


def rounded(values, target):
    if np.dtype(target).kind == "f":
        return values.astype(target)
    return np.clip(np.rint(values.astype(float)), np.iinfo(target).min, np.iinfo(target).max)


@pytest.mark.parametrize(
    ("chip", "call", "source", "target", "reference"),
    [
        ("A3", asc.mul_cast, np.half, np.int8, lambda a, b: a * b),
        ("A3", reg.asc_mul_cast_half2uint8, np.half, np.uint8, lambda a, b: a * b),
        ("950", asc.mul_cast, np.int64, np.float32, lambda a, b: a * b),
        ("A3", asc.add_relu_cast, np.float32, np.half, lambda a, b: np.maximum(a + b, 0)),
        ("A3", asc.add_relu_cast, np.int16, np.int8, lambda a, b: np.maximum(a + b, 0)),
        ("A3", asc.sub_relu_cast, np.half, np.int8, lambda a, b: np.maximum(a - b, 0)),
        ("950", asc.sub_relu_cast, np.int64, np.int32, lambda a, b: np.maximum(a - b, 0)),
    ],
)
def test_a_result_is_rounded_and_then_converted(chip, call, source, target, reference):
    a, b = A.astype(source), B.astype(source)
    np.testing.assert_array_equal(
        result(chip, call, target, a, b), rounded(reference(a, b), target)
    )


def test_add_relu_cast_follows_the_vendors_boundary_values():
    a, b = np.float32([-0.0, np.inf, np.inf, np.nan]), np.float32([-0.0, 1, -np.inf, 1])
    halves = result("A3", asc.add_relu_cast, np.half, a, b)
    assert halves.tobytes() == np.half([0, np.inf, 0, 0]).tobytes()
    shorts = np.int16([32767, -32768])
    assert result("A3", asc.add_relu_cast, np.int8, shorts, shorts).tolist() == [127, 0]


def test_exp_sub_works_in_float32():
    a, b = A.astype(np.half), B.astype(np.half)
    expected = np.exp(a.astype(float) - b.astype(float))
    np.testing.assert_allclose(result("950", asc.exp_sub, np.float32, a, b), expected, rtol=4e-6)


def test_muls_cast_rounds_ties_away_from_zero():
    def body(out, a):
        asc.muls_cast(out, a, 0.5, 2)
        asc.muls_cast(out[16], a[2], a, 2, config=asc.BinaryConfig(0))

    out, _ = in_ub(body, np.zeros(32, np.half), np.float32([4098, -4098, 0.5]))
    assert out[:2].tolist() == out[16:18].tolist() == [2050, -2050]


@pytest.mark.parametrize("chip", CHIPS)
def test_int32_is_scaled_to_half(chip):
    a, b = (A * 1e4).astype(np.int32), (B * 1e4).astype(np.int32)

    def body(out, a, b):
        asc.set_deq_scale(0.125)
        asc.cast_dequant(out, a, 256)
        asc.add_deq_relu(out[256], a, b, 64, 4, asc.BinaryRepeatParams(1, 1, 1, 4, 8, 8))

    out, *_ = on(chip, lambda: in_ub(body, np.zeros(512, np.half), a, b))
    np.testing.assert_array_equal(out, np.r_[a / 8, np.maximum(a + b, 0) / 8].astype(np.half))


@pytest.mark.parametrize("extent", [(200,), (128, 2, asc.UnaryRepeatParams())])
@pytest.mark.parametrize("half_block", [False, True])
def test_int16_is_scaled_into_half_of_each_block(extent, half_block):
    def body(out, a):
        asc.set_deq_scale(0.75 + 2**-12, -140, True)  # The hardware drops that last bit.
        asc.cast_deq(out, a, *extent, is_vec_deq=False, half_block=half_block)

    count = 200 if len(extent) == 1 else 256
    expected = np.ones((16, 2, 16), np.int8)
    values = np.clip(np.clip(np.rint(SHORTS * 0.75), -256, 255) - 140, -128, 127)
    expected[:, int(half_block)] = np.r_[values[:count], np.ones(256 - count)].reshape(16, 16)
    out, _ = in_ub(body, np.ones(512, np.int8), SHORTS)
    np.testing.assert_array_equal(out, expected.ravel())


def test_each_lane_of_a_block_can_have_its_own_scale():
    scales, offsets = np.arange(16) / 8, np.arange(16) * 9

    def body(out, a, table):
        asc.set_deq_scale(table, asc.VdeqInfo(scales, offsets, [False] * 16))
        asc.cast_dequant(out, a, 256)
        drain()
        reg.asc_set_deq_scale(table, scales, offsets, [False] * 16)
        reg.asc_vdeq_int162b8_l(out, a, 256)

    arrays = np.zeros(512, np.uint8), SHORTS, np.zeros(16, np.uint64)
    out = on("A3", lambda: in_ub(body, *arrays))[0]
    expected = np.clip(
        np.clip(np.rint(SHORTS.reshape(16, 16) * scales), -256, 255) + offsets, 0, 255
    )
    np.testing.assert_array_equal(out.reshape(16, 32), np.tile(expected, 2))


@twins("bad-vector-params", "sign_mode")
def test_the_sign_mode_agrees_with_dst(x, y, faulty):
    u = ub(asc.int16, 16)
    asc.set_deq_scale(1.0, 0, faulty)
    asc.cast_dequant(u.reinterpret_cast(asc.uint8), u, 16, is_vec_deq=False)  # reported


@twins("uninitialised-data", "never set")
def test_the_scale_has_the_form_that_the_cast_needs(x, y, faulty):
    u, out = ub(asc.int16, 16), ub(asc.int8, 32, 32)
    asc.duplicate(u, 1, 16)
    asc.set_deq_scale(1.0, 0, True)
    for half_block in False, True:
        asc.cast_dequant(out, u, 16, is_vec_deq=faulty, half_block=half_block)
    drain()
    asc.data_copy(y, out.reinterpret_cast(asc.float32), 8)  # reported


@pytest.mark.parametrize("chip", CHIPS)
def test_copy_takes_masks_and_strides(chip):
    def body(out, a):
        asc.copy(out, a, 64, 2, asc.CopyRepeatParams(1, 0, 8, 1))
        asc.copy(out[128], a, [0b101, 0], 2, asc.CopyRepeatParams(1, 1, 1, 16))

    a = A.astype(np.float32)
    expected = np.r_[np.tile(a[:8], 8), np.tile(a[8:16], 8), np.zeros(16)]
    expected[[128, 130, 136, 138]] = a[[0, 2, 128, 130]]
    out, _ = on(chip, lambda: in_ub(body, np.zeros(144, np.float32), a))
    np.testing.assert_array_equal(out, expected)


def test_in_counter_mode_copy_counts_the_elements_of_each_repeat():
    def body(out, a):
        asc.set_mask_count()
        asc.set_vector_mask(0, 70)
        asc.copy(out, a, 0, 3, asc.CopyRepeatParams(1, 1, 9, 10), is_set_mask=False)
        asc.set_mask_norm()

    a = A.astype(np.float32)
    out, _ = on("A3", lambda: in_ub(body, np.zeros((3, 72), np.float32), a))
    np.testing.assert_array_equal(out, np.pad(a[:240].reshape(3, 80)[:, :70], [(0, 0), (0, 2)]))


@twins("bad-vector-params", "src_repeat_size is 4096")
def test_copys_repeat_strides_have_12_bits(x, y, faulty):
    u = ub(asc.float32, 128)
    asc.copy(u, u[64], 64, 1, asc.CopyRepeatParams(1, 1, 8, 4095 + faulty))  # reported


@pytest.mark.parametrize("chip", CHIPS)
@pytest.mark.parametrize("repeat_mode", [False, True])
def test_bilinear_interpolation(chip, repeat_mode):
    src, weights = RANDOM.integers(-9, 9, (40, 16)), RANDOM.integers(-9, 9, 48)
    chosen = RANDOM.integers(0, 40, (2, 3, 8))

    def body(out, src, offsets, weights, scratch):
        asc.bilinear_interpolation(
            out, src, offsets, weights, 100, 3, repeat_mode, 1, 144, 2, scratch
        )
        asc.duplicate(scratch.reinterpret_cast(asc.half), 0, 2048)

    arrays = np.half(src), np.uint32(chosen * 32), np.half(weights), np.zeros(4096, np.uint8)
    out, *_ = on(chip, lambda: in_ub(body, np.zeros((2, 144), np.half), *arrays))
    factors = weights.reshape(2, 3, 8, 1) if repeat_mode else weights[:6].reshape(2, 3, 1, 1)
    expected = (src[chosen] * factors).sum(1).reshape(2, 128)[:, :100]
    np.testing.assert_array_equal(out, np.pad(expected, [(0, 0), (0, 44)]))


def interpolate(v_r_offset, scratch_bytes):
    src, offsets = ub(asc.half, 512), ub(asc.uint32, 16, 1024)
    asc.duplicate(offsets, 0, 16)
    scratch = ub(asc.uint8, scratch_bytes, 2048)
    return src[128], src, offsets, src, 128, 1, False, 1, v_r_offset, 2, scratch


@twins("bad-vector-params", "multiple of 16")
def test_interpolated_rows_are_whole_blocks_apart(x, y, faulty):
    asc.bilinear_interpolation(*interpolate(128 + faulty, 768))  # reported


@twins("buffer-overrun", chips=["A3"])
def test_interpolation_needs_its_scratch(x, y, faulty):
    asc.bilinear_interpolation(*interpolate(128, 512 if faulty else 768))  # reported
