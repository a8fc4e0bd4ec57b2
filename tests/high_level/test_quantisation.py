"""The quantisation calls, on the A3 and with the 950's policies."""

import ml_dtypes
import numpy as np

from hcclsim import asc, host
from hcclsim._data.dtypes import fp4_e2m1
from support.buffers import in_buffers
from support.high_level import blank, check_twins, findings, in_ub, least, look_at, normal, on_chips

BAD, BF16, F16 = "bad-vector-params", ml_dtypes.bfloat16, np.float16


def to_int8(values, rounded=np.rint):
    return np.clip(rounded(values.astype(np.float64)), -128, 127).astype(np.int8)


def small_integers(*shape, dtype=np.int8, high=100):
    return np.random.default_rng(shape).integers(-high, high, shape).astype(dtype)


@on_chips("A3", "950")
def test_ascend_quant_computes_in_halves_and_saturates():
    for dtype in F16, np.float32:
        src, scale, offset = (
            normal(4, 32, dtype=dtype),
            normal(32, dtype=dtype) * 90,
            normal(32, dtype=dtype, seed=1),
        )
        scratch = least(host.get_ascend_quant_max_min_tmp_size(src.shape, src.itemsize))

        def body(a, b, c, d, x, scale, offset, scratch):
            asc.ascend_quant(a, x, scratch, 70.3, 0.9)
            asc.ascend_quant(b, x, scratch, scale, 2.0)
            asc.ascend_quant(c, x, scratch, scale, offset)
            asc.ascend_quant(d, x, scratch, scale, offset, 32, 32, 64)

        a, b, c, d, *_ = in_ub(body, *blank(4, 4, 32, dtype=np.int8), src, scale, offset, scratch)
        src, scale, offset = (each.astype(F16) for each in (src, scale, offset))
        np.testing.assert_array_equal(a, to_int8(src * F16(70.3) + F16(0.9)))
        np.testing.assert_array_equal(b, to_int8(src * scale + F16(2)))
        np.testing.assert_array_equal(c, to_int8(src * scale + offset))
        np.testing.assert_array_equal(d, np.vstack([c[:2], 0 * c[2:]]))
        assert {-128, 127} <= set(c.ravel().tolist())


@on_chips("A3", "950")
def test_ascend_dequant_pads_rows_and_takes_each_type_of_scale():
    src, scale = small_integers(4, 8, dtype=np.int32, high=5000), normal(8)
    scratch = least(host.get_ascend_dequant_max_min_tmp_size(src.shape, 4))
    exact = src.astype(np.float32) * scale

    def converted(like, scale, params, **how):
        def body(y, x, scale, scratch):
            asc.ascend_dequant(y, x, scale, scratch, *params, **how)

        return in_ub(body, like, src, scale, scratch)[0]

    result = converted(blank(4, 16, dtype=BF16), scale, [asc.DequantParams(4, 8, 5)])
    np.testing.assert_array_equal(result[:, :5], exact[:, :5].astype(BF16))
    packed = scale.view(np.uint32).astype(np.uint64) | np.uint64(0xABC << 32)
    result = converted(blank(4, 16, dtype=F16), packed, [asc.DequantParams(4, 8, 8)])
    np.testing.assert_array_equal(result[:, :8], exact.astype(F16))
    np.testing.assert_array_equal(
        converted(blank(4, 8), scale, [asc.DequantParams(1, 32, 8)]), exact
    )
    np.testing.assert_array_equal(converted(blank(4, 8), scale, []), exact)
    np.testing.assert_array_equal(converted(blank(32), scale, [19]), [*exact.flat[:19], *[0] * 13])

    def by_number(y, x, scratch):
        asc.ascend_dequant(y, x, 0.5, scratch, asc.DequantParams(4, 8, 8))

    np.testing.assert_array_equal(in_ub(by_number, blank(4, 8), src, scratch)[0], src / 2)


@on_chips("A3", "950")
def test_ascend_anti_quant(chip):
    src = small_integers(8, 32)
    for dtype, step in (F16, F16), (BF16, np.float32):
        for is_transpose, shape in (False, (1, 32)), (True, (8, 1)):
            offset, scale = normal(2, *shape, dtype=dtype)
            types = asc.int8, asc.float16 if dtype is F16 else asc.bfloat16
            sizes = host.get_ascend_anti_quant_max_min_tmp_size(
                src.shape, shape, is_transpose, *types
            )

            def body(a, b, c, x, offset, scale, scratch, is_transpose=is_transpose, shape=shape):
                k, how = 32 if is_transpose else 8, {"is_transpose": is_transpose}
                info = asc.AntiQuantShapeInfo(*shape, *shape)
                asc.ascend_anti_quant(a, x, offset, scale, scratch, k, info, **how)
                scale.set_shape_info(asc.ShapeInfo(shape))
                asc.ascend_anti_quant(b, x, scale, scratch, k, **how)
                asc.ascend_anti_quant(c, x, 3.0, 0.5, scratch, k, **how)

            a, b, c, *_ = in_ub(
                body, *blank(3, 8, 32, dtype=dtype), src, offset, scale, least(sizes)
            )
            x, offset, scale = (each.astype(step) for each in (src, offset, scale))
            np.testing.assert_array_equal(a, ((x + offset) * scale).astype(dtype))
            np.testing.assert_array_equal(b, (x * scale).astype(dtype))
            np.testing.assert_array_equal(c, ((x + 3) / 2).astype(dtype))

    if chip == "A3":
        nibbles = small_integers(64, high=8)
        packed = (nibbles[::2] & 15 | nibbles[1::2] << 4).view(np.uint8)

        def from_int4(y, x):
            asc.ascend_anti_quant(y, x.reinterpret_cast(asc.int4), 1.0, 2.0, 1)

        result, _ = in_ub(from_int4, blank(64, dtype=F16), packed)
        np.testing.assert_array_equal(result, (nibbles + 1) * 2)


def spread_scales(policy, k_dim, dtype):
    """The scales for a matrix of 40 by 64 in groups of 32, as given and for each element."""
    shapes = {"PER_CHANNEL": (1, 64), "PER_TOKEN": (40, 1), "PER_GROUP": [(2, 64), (40, 2)][k_dim]}
    given = (1 + np.abs(normal(*shapes[policy]))).astype(dtype)
    whole = np.repeat(given, 32, k_dim)[:40] if policy == "PER_GROUP" else given
    return given, whole


POLICIES = ("PER_CHANNEL", 1), ("PER_TOKEN", 1), ("PER_GROUP", 0), ("PER_GROUP", 1)


@on_chips("950")
def test_each_policy_in_each_direction():
    floats, sums, weights = (
        normal(40, 64) * 9,
        small_integers(40, 64, dtype=np.int32),
        small_integers(40, 64),
    )
    for policy, k_dim in POLICIES:

        def body(q, d, a, old_q, old_d, old_a, x, s, w, scale, of_half, policy=policy, k_dim=k_dim):
            shape, floor = (40, 64, 32), asc.RoundMode.CAST_FLOOR
            config = asc.QuantizeConfig(asc.QuantizePolicy[policy], True, floor, k_dim)
            asc.quantize(q, x, scale, scale, asc.QuantizeParams(*shape), config=config)
            config = asc.DequantizeConfig(asc.DequantizePolicy[policy], False, k_dim)
            asc.dequantize(d, s, scale, None, asc.DequantizeParams(*shape), config=config)
            config = asc.AntiQuantizeConfig(asc.AntiQuantizePolicy[policy], True, k_dim)
            asc.anti_quantize(a, w, of_half, of_half, asc.AntiQuantizeParams(*shape), config=config)
            if policy == "PER_CHANNEL":
                return
            shape = 40, 64, 40 * 64, 32
            config = asc.AscendQuantConfig(has_offset=True, k_dim=k_dim, round_mode=floor)
            how = {"config": config, "policy": asc.AscendQuantPolicy[policy]}
            asc.ascend_quant(old_q, x, scale, scale, asc.AscendQuantParam(*shape), **how)
            config = asc.AscendDeQuantConfig(False, k_dim)
            how = {"config": config, "policy": asc.AscendDeQuantPolicy[policy]}
            asc.ascend_dequant(old_d, s, scale, None, asc.AscendDeQuantParam(*shape), **how)
            config = asc.AscendAntiQuantConfig(True, True, 1 - k_dim)
            how = {"config": config, "policy": asc.AscendAntiQuantPolicy[policy]}
            asc.ascend_anti_quant(
                old_a, w, of_half, of_half, asc.AscendAntiQuantParam(*shape), **how
            )

        (given, scale), (halves, of_half) = (
            spread_scales(policy, k_dim, t) for t in (np.float32, F16)
        )
        outputs = [blank(40, 64, dtype=dtype) for dtype in (np.int8, np.float32, F16)] * 2
        results = in_ub(body, *outputs, floats, sums, weights, given, halves)
        expected = [
            to_int8(floats * scale + scale, np.floor),
            sums.astype(np.float32) * scale,
            (weights.astype(F16) + of_half) * of_half,
        ] * (1 if policy == "PER_CHANNEL" else 2)
        for result, wanted in zip(results, expected, strict=False):
            np.testing.assert_array_equal(result, wanted, policy)


@on_chips("950")
def test_narrow_floats():
    src = normal(2, 64) * 3
    fp8, fp4 = ml_dtypes.float8_e4m3fn, ml_dtypes.float4_e2m1fn

    def body(q8, q4, back, x, ones, exponents):
        q4, per_group = q4.reinterpret_cast(fp4_e2m1), asc.QuantizePolicy.PER_GROUP
        asc.ascend_quant(q8.reinterpret_cast(asc.fp8_e4m3fn), x, 100.0, 0.0)
        config = asc.QuantizeConfig(per_group)
        asc.quantize(q4, x, ones, None, asc.QuantizeParams(2, 64, 32), config=config)
        scale = exponents.reinterpret_cast(asc.fp8_e8m0)
        asc.ascend_anti_quant(back, q4, scale, 64, is_transpose=True)

    exponents = np.array([127, 128, 126, 130], np.uint8)
    arrays = blank(2, 64, dtype=np.uint8), blank(64, dtype=np.uint8), blank(2, 64, dtype=F16)
    q8, _, back, *_ = in_ub(body, *arrays, src, np.ones(4, np.float32), exponents)
    np.testing.assert_array_equal(q8, np.clip(src * 100, -448, 448).astype(fp8).view(np.uint8))
    rounded = src.astype(BF16).astype(np.float32).astype(fp4).astype(np.float32)
    np.testing.assert_array_equal(
        back.reshape(4, 32), rounded.reshape(4, 32) * [[1], [2], [0.5], [8]]
    )


@on_chips("A3", "950")
def test_scales_with_counts_and_no_scratch_are_not_taken_for_a_scratch():
    src, scale, offset = (
        normal(4, 32, dtype=F16),
        normal(32, dtype=F16) * 90,
        normal(32, dtype=F16, seed=1),
    )

    def body(one_offset, offsets, x, scale, offset):
        asc.ascend_quant(one_offset, x, scale, 2.0, 32, 128)
        asc.ascend_quant(offsets, x, scale, offset, 32, 32, 128)

    one_offset, offsets, *_ = in_buffers(body, *blank(2, 4, 32, dtype=np.int8), src, scale, offset)
    np.testing.assert_array_equal(one_offset, to_int8(src * scale + F16(2)))
    np.testing.assert_array_equal(offsets, to_int8(src * scale + offset))


@on_chips("A3")
def test_faults_on_the_a3():
    arrays = blank(128, dtype=np.int8), blank(128), blank(128), blank(1024, dtype=np.uint8)

    def ragged(faulty, q, x, scale, scratch):
        asc.ascend_quant(q, x, scratch, scale, 0.0, 16 if faulty else 32, 64)

    check_twins(ragged, arrays, BAD, "multiple of 32")

    def too_long(faulty, q, y, x, scratch):
        params = asc.DequantParams(2, 8, 9 if faulty else 8)
        asc.ascend_dequant(y, x.reinterpret_cast(asc.int32), 1.0, scratch, params)

    check_twins(too_long, arrays, BAD, "calCount is 9")

    def beyond_count(faulty, q, y, x, scratch):
        asc.ascend_dequant(
            y, x.reinterpret_cast(asc.int32), 1.0, scratch, asc.DequantParams(2, 8, 5)
        )
        look_at(y, 4 + faulty)

    check_twins(beyond_count, arrays, "uninitialised-data", "padding")

    def small(faulty, q, y, x, scratch):
        x, room = x.reinterpret_cast(asc.int32), 96 if faulty else 128
        asc.ascend_dequant(y, x, 1.0, scratch[1024 - room], asc.DequantParams(4, 16, 16))

    check_twins(small, arrays, "scratch-too-small", "needs 128 bytes")

    def groups(faulty, q, y, x, scratch):
        y, x = (each.reinterpret_cast(asc.float16) for each in (y, x))
        asc.ascend_anti_quant(y, q, x, x, 4, asc.AntiQuantShapeInfo(*[1 + faulty, 32] * 2))

    check_twins(groups, arrays, BAD, "only the first", "warning")

    def to_fp8(q, x, scale, scratch):
        asc.ascend_quant(q.reinterpret_cast(asc.fp8_e5m2), x, scratch, 1.0, 0.0)

    [(rule, _, text)] = findings(to_fp8, *arrays)
    assert rule == "unsupported"
    assert "950" in text


@on_chips("950")
def test_faults_on_the_950():
    arrays = blank(128, dtype=np.int8), blank(128), blank(128)
    config = asc.QuantizeConfig(asc.QuantizePolicy.PER_GROUP)

    def quantised(good, bad):
        def body(faulty, q, x, scale):
            asc.quantize(
                q, x, scale, 0, asc.QuantizeParams(*(bad if faulty else good)), config=config
            )

        return body

    check_twins(quantised((2, 64, 32), (2, 64, 16)), arrays, BAD, "groupSize is 16")
    check_twins(quantised((2, 64, 32), (2, 40, 32)), arrays, BAD, "n is 40")

    def number_for_groups(q, x, scale):
        asc.quantize(q, x, 1.0, 0, asc.QuantizeParams(2, 64, 32), config=config)

    assert "must be a tensor for PER_GROUP" in findings(number_for_groups, *arrays)[0][2]
