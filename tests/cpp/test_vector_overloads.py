"""Every C++ overload of the element-wise calls. Each statement fills one row of the output."""

import numpy as np
import pytest

from support.cpp import load, needs_compiler
from support.kernels import on

pytestmark = needs_compiler

RANDOM = np.random.default_rng(11)
A, B = RANDOM.integers(1, 30, (2, 64)).astype(np.float32) * RANDOM.choice(
    np.float32([-1, 1]), (2, 64)
)
I, J = A.astype(np.int32), B.astype(np.int32)  # noqa: E741
LESS = np.less(A, B)

# Each statement may use the sources a and b, their copies in other types, and the bits of a < b.
SOURCE = """
    constexpr BinaryConfig LEFT = {0};
    constexpr auto SCALAR = SELMODE::VSEL_TENSOR_SCALAR_MODE;
    using Any = BinaryDefaultType;
    template <typename U, typename T>
    auto as(LocalTensor<T> t) { return t.template ReinterpretCast<U>(); }
    template <typename T> auto raw(LocalTensor<T> t) { return (__ubuf__ T*)t.GetPhyAddr(); }

    __global__ __aicore__ void kernel(float* x, float* y, float* out) {
        auto a = ub<float>(0, 64), b = ub<float>(256, 64), rows = ub<float>(4096, ROWS * 64);
        auto i = ub<int32_t>(512, 64), j = ub<int32_t>(768, 64);
        auto g = ub<half>(1024, 128), h = ub<half>(1280, 128);
        auto s = ub<int16_t>(1536, 64);
        auto less = ub<uint8_t>(1792, 32), scratch = ub<uint8_t>(2048, 1024);
        uint64_t all[2] = {~0ull, 0};
        DataCopy(a, gm(x), 64), DataCopy(b, gm(y), 64), drain();
        Duplicate(rows, 0.0f, ROWS * 64), Duplicate(as<float>(less), 0.0f, 8);
        Cast(i, a, RoundMode::CAST_RINT, 64), Cast(j, b, RoundMode::CAST_RINT, 64);
        Cast(g, a, RoundMode::CAST_NONE, 64), Cast(h, b, RoundMode::CAST_NONE, 64);
        Cast(s, a, RoundMode::CAST_RINT, 64), Compare(less, a, b, CMPMODE::LT, 64);
        STATEMENTS
        DataCopy(gm(out), rows, ROWS * 64);
    }
    """


def bits(flags):
    return np.packbits(flags, bitorder="little")


def bytes_of(values, dtype=np.int8):
    return np.clip(values, np.iinfo(dtype).min, np.iinfo(dtype).max).astype(dtype)


def half_blocks(values, second):
    return np.pad(values.reshape(-1, 16), [(0, 0), (16, 0) if second else (0, 16)])


VDEQ = """float f[16]; int16_t o[16]; bool m[16];
    for (int n = 0; n < 16; ++n) f[n] = 2, o[n] = n, m[n] = true;"""
BY_TABLE = bytes_of(2 * A + np.arange(64) % 16)
EVERY_CHIP = {
    "d = a + b; d = d * b; d = d - a; d = d / b": ((A + B) * B - A) / B,
    "as<int32_t>(d) = i & j": I & J,
    "as<int32_t>(d) = i | j": I | J,
    "auto m = as<uint8_t>(d); m = a < b; m[32] = a > b; m[64] = a <= b; m[96] = a >= b; "
    "m[128] = a == b; m[160] = a != b": bits(
        np.pad([LESS, A > B, A <= B, A >= B, A == B, A != B], [(0, 0), (0, 192)])
    ),
    "ShiftLeft(as<int32_t>(d), i, 3, 64)": I << 3,
    "ShiftLeft<int32_t, true>(as<int32_t>(d), i, 3, all, 1, {1, 1, 8, 8, false})": I << 3,
    "ShiftRight(as<int32_t>(d), i, 2, 64)": I >> 2,
    "ShiftRight(as<int32_t>(d), i, 2, 64, 1, {})": I >> 2,
    "Adds<float, float, true>(d, a, 2.0f, 64)": A + 2,
    "Muls<float, float>(d, a, 2.0f, all, 1, {})": A * 2,
    "BinaryRepeatParams p; p.blockNumber = 8; p.repeatStrideMode = p.strideSizeMode = false; "
    "FusedMulAddRelu(d, a, b, 64, 1, p)": np.maximum(B, 0),
    "MulCast(as<int8_t>(d), g, h, 64)": bytes_of(A * B),
    "AddReluCast(as<half>(d), a, b, 64, 1, {1, 1, 1, 4, 8, 8})": np.half(np.maximum(A + B, 0)),
    "SubReluCast<int8_t, half>(as<int8_t>(d), g, h, 64)": bytes_of(np.maximum(A - B, 0)),
    "SetDeqScale(half(0.5)); AddDeqRelu(as<half>(d), i, j, 64)": np.half(np.maximum(A + B, 0) / 2),
    "AddDeqRelu<true>(as<half>(d), i, j, 64, 1, {})": np.half(np.maximum(A + B, 0) / 2),
    "AddDeqRelu(as<half>(d), i, j, all, 1, {})": np.half(np.maximum(A + B, 0) / 2),
    "CastDeq(as<half>(d), i, 64)": np.half(A / 2),
    "SetDeqScale(3.0f, 1, true); "
    "CastDequant<int8_t, int16_t, false, false>(as<int8_t>(d), s, 64)": (
        half_blocks(bytes_of(3 * A + 1), False)
    ),
    f"{VDEQ} SetDeqScale(as<uint64_t>(scratch), VdeqInfo(f, o, m)); "
    "CastDequant(as<int8_t>(d), s, 64, 1, {})": half_blocks(BY_TABLE, True),
    "Copy(d, a, 64, 1, {1, 0, 8, 8})": np.tile(A[:8], 8),
    "SetVectorMask<float>(5); Copy<float, false>(d, a, MASK_PLACEHOLDER, 1, {})": A[:5],
    "SetCmpMask(less); Compare(a, b, CMPMODE::GT, 64, {}); GetCmpMask(as<uint8_t>(d))": bits(A > B),
    "SetCmpMask(less); Select<float, SELMODE::VSEL_CMPMASK_SPR>(d, a, b, 1, {})": np.minimum(A, B),
    "SetCmpMask(b); Select(d, less, a, 1, {})": np.where(LESS, A, B[0]),
    "Duplicate(as<uint32_t>(scratch), uint32_t(less.GetPhyAddr()), 8); SetCmpMask(scratch); "
    "Select<float, SELMODE::VSEL_TENSOR_TENSOR_MODE>(d, a, b, 1, {})": np.minimum(A, B),
    "auto offsets = as<uint32_t>(scratch[512]); Duplicate(offsets, 32u, 8); "
    "BilinearInterpolation(as<half>(d), g, offsets, h, 32, 1, false, 1, 128, 1, scratch)": np.half(
        np.tile(A[16:32] * B[0], 2)
    ),
}
STEPS = "1, 1, 1, 1, 8, 8, 8"
A3_ONLY = {
    "ShiftRight(as<int32_t>(d), i, 1, all, 1, {}, true)": (I + 1) >> 1,
    "asc_shiftleft(raw(as<int32_t>(d)), raw(i), 2, 64)": I << 2,
    "asc_shiftright_round(raw(as<int32_t>(d)), raw(i), 1, 1, 1, 1, 8, 8)": (I + 1) >> 1,
    "asc_copy_sync(raw(as<int32_t>(d)), raw(i), 64)": I,
    "asc_brcb(raw(as<uint32_t>(d)), raw(as<uint32_t>(i)), 1, 8, 1)": I[:8].repeat(8),
    "asc_mul_cast_half2uint8(raw(as<uint8_t>(d)), raw(g), raw(h), 64)": bytes_of(A * B, np.uint8),
    f"asc_le(raw(as<uint8_t>(d)), raw(a), raw(b), {STEPS})": bits(A <= B),
    "asc_gt_scalar(raw(as<uint8_t>(d)), raw(a), 3.0f, 1, 1, 1, 8, 8)": bits(A > 3),
    f"asc_set_cmp_mask((void*)raw(less)); drain(); asc_ge_sync(raw(a), raw(b), {STEPS}); "
    "asc_get_cmp_mask((void*)raw(d))": bits(A >= B),
    "asc_select(raw(d), raw(a), raw(b), 64)": np.maximum(A, B),
    f"{VDEQ} asc_set_deq_scale(raw(as<uint64_t>(scratch)), f, o, m); "
    "asc_vdeq_int162b8_l(raw(as<int8_t>(d)), raw(s), 64)": half_blocks(BY_TABLE, False),
    "asc_set_deq_scale(1.0f, 0, true); asc_deq_int162b8_h(raw(as<int8_t>(d)), raw(s), 64)": (
        half_blocks(bytes_of(A), True)
    ),
    f"set_vector_mask(0, 7); vadd(raw(d), raw(a), raw(b), {STEPS})": (A + B)[:3],
    "vmuls(raw(d), raw(a), 3.0f, 1, 1, 1, 8, 8)": A * 3,
    "vconv_f162f32(raw(d), raw(g), 1, 1, 1, 8, 4)": A,
    "vconv_f322s32r(raw(as<int32_t>(d)), raw(a), 1, 1, 1, 8, 8)": I,
    "vector_dup(raw(d), 2.0f, 1, 1, 1, 8, 8)": np.full(64, 2, np.float32),
    "vbrcb(raw(as<uint32_t>(d)), raw(as<uint32_t>(i)), 1, 8, 1)": I[:8].repeat(8),
    "vshr(raw(as<int32_t>(d)), raw(i), 1, 1, 1, 1, 8, 8, true)": (I + 1) >> 1,
    f"vcmp_lt(raw(a), raw(b), {STEPS}); drain(); vsel(raw(d), raw(a), raw(b), {STEPS})": (
        np.minimum(A, B)
    ),
    f"vcmpv_ne(raw(as<uint8_t>(d)), raw(a), raw(b), {STEPS})": bits(A != B),
}
ONLY_950 = {
    "Subs(d, 1.0f, a, 64)": 1 - A,
    "Subs<Any, true, LEFT>(d, a[3], b, all, 1, {})": A[3] - B,
    "Subs<Any, true, LEFT>(d, a, 1.0f, 64)": A - 1,
    "Divs(d, a, b[2], 64)": A / B[2],
    "Divs(d, a, 2.0f, 64)": A / 2,
    "Maxs(d, 0.0f, a, 64, 1, {})": np.maximum(A, 0),
    "Ands(as<int16_t>(d), s, int16_t(6), 64)": np.int16(I & 6),
    "Ors(as<int16_t>(d), int16_t(6), s, 64, 1, {})": np.int16(I | 6),
    "MulsCast(as<half>(d), a, 2.0f, 64)": np.half(2 * A),
    "FusedMulsCast<Any, Any, LEFT>(as<half>(d), a[1], b, 64)": np.half(A[1] * B),
    "Compares(as<uint8_t>(d), 3.0f, a, CMPMODE::LT, 64)": bits(A > 3),
    "Compares<Any, Any, true, LEFT>(as<uint8_t>(d), a, b, CMPMODE::LT, 64, 1, {})": bits(A[0] < B),
    "Select(d, less, 7.0f, a, SCALAR, 64)": np.where(LESS, 7, A),
    "Select<Any, uint8_t, LEFT>(d, less, a, b, SCALAR, 64)": np.where(LESS, A[0], B),
    "Select<Any, uint8_t, true, DEFAULT_BINARY_CONFIG>(d, less, a, b, SCALAR, all, 1, {})": (
        np.where(LESS, A, B[0])
    ),
    "Abs(as<int32_t>(d), j, 64); ShiftLeft(as<int32_t>(d), i, as<int32_t>(d), 64)": I << abs(J),
    "Abs(as<int32_t>(d), j, 64); ShiftRight(as<int32_t>(d), i, as<int32_t>(d), 64)": I >> abs(J),
    "Neg(d, a, 64)": -A,
    "Prelu(d, a, b, 64)": np.where(A > 0, A, A * B),
    "FusedAbsSub(d, a, b, 64)": abs(A - B),
    "ExpSub(d, g, h, 64)": np.float32(np.exp(np.float64(A - B))),
    "Mull(as<int32_t>(scratch), as<int32_t>(d), i, j, 64)": (I * J) >> 31,
    "Divs(d, a, 4.0f, 64); Truncate<float, RoundMode::CAST_FLOOR>(d, d, 64)": np.floor(A / 4),
    "Duplicate(d, a[5], 64)": np.full(64, A[5]),
    "Copy(d, a, 50)": A[:50],
    "static constexpr ExpConfig keep = {ExpAlgo::PRECISION_1ULP_FTZ_FALSE}; "
    "Duplicate(d, -100.0f, 8); Exp<float, keep>(d, d, 8)": np.full(8, np.exp(-100), np.float32),
    "static constexpr DivConfig exact = {DivAlgo::PRECISION_0ULP_FTZ_FALSE}; "
    "Div<float, true, exact>(d, a, b, 64, 1, {})": A / B,
}


@pytest.mark.parametrize(
    ("chip", "cases"), [("A3", EVERY_CHIP | A3_ONLY), ("950", EVERY_CHIP | ONLY_950)]
)
def test_each_overload_gives_its_result(tmp_path, chip, cases):
    statements = "\n".join(
        f"{{ auto d = rows[{64 * row}]; d.SetSize(64); ResetMask(); drain(); {code}; drain(); }}"
        for row, code in enumerate(cases)
    )
    source = SOURCE.replace("ROWS", str(len(cases))).replace("STATEMENTS", statements)

    def job():
        out = np.zeros((len(cases), 64), np.float32)
        assert not load(tmp_path, source)[1](A, B, out).diagnostics
        return out

    for row, (statement, expected) in zip(on(chip, job), cases.items(), strict=True):
        assert row.tobytes() == expected.tobytes().ljust(row.nbytes, b"\0"), statement
