"""Each overload of the C++ register API: a line of C++, and what NumPy says that it stores.

The C++ has a type T. `p` points to random data of that type, whose first three registers are in
`a`, `b` and `d`, and `m` is a random mask. `put` stores registers and masks one after another at
`out`, and a line that does not store anything gets `put(d)`.
"""

# A line of C++ reads best whole.
# ruff: noqa: E501

from typing import NamedTuple

import ml_dtypes
import numpy as np

BF16, E4M3 = np.dtype(ml_dtypes.bfloat16), np.dtype(ml_dtypes.float8_e4m3fn)
TYPES = {"float": "f4", "half": "f2", "bfloat16_t": BF16}
TYPES |= {f"{u}int{8 * n}_t": f"{u or 'i'}{n}" for u in ("", "u") for n in (1, 2, 4, 8)}
DATA_BYTES = 2048
BITS = np.random.default_rng(1).random(256) < 0.6
OTHER_BITS = np.random.default_rng(2).random(256) < 0.5


def data_of(dtype):
    rng, count = np.random.default_rng(3), DATA_BYTES // np.dtype(dtype).itemsize
    if np.dtype(dtype).kind in "iu":
        return rng.integers(1, 256, DATA_BYTES, np.uint8).view(dtype)
    return rng.normal(0, 4, count).astype(dtype)


class Inputs:
    """With `registers` of 2, they are the lanes of pairs."""

    def __init__(self, dtype, registers=1):
        self.p, self.dtype = data_of(dtype), np.dtype(dtype)
        self.n = n = 256 * registers // self.dtype.itemsize
        self.a, self.b, self.d = self.p[: 3 * n].reshape(3, n)
        self.m = BITS[:: 256 // n]

    def zeroing(self, lanes):
        return np.where(self.m, lanes, np.zeros_like(lanes)).astype(self.dtype)

    def merging(self, lanes):
        return np.where(self.m, lanes, self.d).astype(self.dtype)


class Case(NamedTuple):
    type: str
    code: str
    expected: object  # It takes the Inputs, and gives an array or a tuple of them.
    registers: int = 1


def register(*lanes, dtype):
    return np.pad(np.array(lanes, dtype), (0, 256 // np.dtype(dtype).itemsize - len(lanes)))


def mask(flags):
    """The 32 bytes of a mask that has these lanes."""
    return np.packbits(spread(np.asarray(flags, bool), 256 // len(flags)), bitorder="little")


def spread(lanes, ratio, at=0):
    wide = np.zeros(len(lanes) * ratio, lanes.dtype)
    wide[at::ratio] = lanes
    return wide


def woven(first, second):
    return np.stack([first, second], -1).ravel()


def pairwise(lanes):
    while lanes.shape[-1] > 1:
        lanes = lanes[..., ::2] + lanes[..., 1::2]
    return lanes[..., 0]


def exact(function, *operands):
    return function(*(each.astype("f8") for each in operands))


def truncated(a, b):
    return np.array(
        [
            int(abs(x) // abs(y)) * (1 if x * y > 0 else -1)
            for x, y in zip(a.tolist(), b.tolist(), strict=True)
        ]
    )


def carried(x, b, carry):
    total = x.a.astype("u8") + b + carry
    return x.zeroing(total), mask(x.m & (total >> 32 == 1))


def extreme(x, choose, neutral):
    at = choose(np.where(x.m, x.a, neutral))
    bits = f"u{x.dtype.itemsize}"
    return register(x.a.view(bits)[at], at, dtype=bits)


def by_block(x, reduce, neutral):
    return register(
        *reduce(np.where(x.m, x.a, x.dtype.type(neutral)).reshape(8, -1)), dtype=x.dtype
    )


def blocks(x, first, stride):
    return x.p.reshape(-1, 32 // x.dtype.itemsize)[first::stride][:8].ravel()


def blocks_apart(x):
    return woven(x.zeroing(x.a).view("V32"), np.zeros(8, "V32")).view(x.dtype)


def zeroing(function):
    return lambda x: x.zeroing(function(x))


def each_of(names, kind, code, expected, registers=1):
    """The same case under each name, for which `@` stands."""
    return [Case(kind, code.replace("@", name), expected, registers) for name in names.split()]


def trait(layout, saturation, rounding, merge="ZEROING"):
    modes = f"RegLayout::{layout}, SatMode::{saturation}, MaskMergeMode::{merge}"
    return f"static constexpr CastTrait t = {{{modes}, RoundMode::{rounding}}};"


def cast(target, *modes, registers="One"):
    return f"{trait(*modes)} RegTensor<{target}, RegTraitNum{registers}> c; Cast<{target}, T, t>(c, a, m); put(c)"


UPDATE, NORMAL = "PostLiteral::POST_MODE_UPDATE", "PostLiteral::POST_MODE_NORMAL"
BLOCKS, MERGING = "DataCopyMode::DATA_BLOCK_COPY", "MaskMergeMode::MERGING"
LOADS, STORES = "LoadAlign DataCopy", "StoreAlign DataCopy"
TWICE = "for (uint16_t i = 0; i < 2; ++i) { AddrReg at = CreateAddrReg<T>(i, STRIDE); BODY; }"


def twice(stride, body):
    return TWICE.replace("STRIDE", str(stride)).replace("BODY", body)


def counting(kind, order="INCREASE"):
    return f"RegTensor<{kind}> k; Arange<{kind}, IndexOrder::{order}_ORDER>(k, 0); auto& index = (RegTensor<u{kind}>&)k;"


# fmt: off
ARITHMETIC = [
    Case("float", "Add(d, a, b, m)", zeroing(lambda x: x.a + x.b)),
    Case("half", f"Add<T, {MERGING}>(d, a, b, m)", lambda x: x.merging(x.a + x.b)),
    Case("int8_t", f"Max<T, {MERGING}>(d, a, b, m)", lambda x: x.merging(np.maximum(x.a, x.b))),
    Case("float", f"Min<T, {MERGING}>(d, a, b, m)", lambda x: x.merging(np.minimum(x.a, x.b))),
    Case("int64_t", "Sub(d, a, b, m)", zeroing(lambda x: x.a - x.b)),
    Case("bfloat16_t", "Mul(d, a, b, m)", zeroing(lambda x: x.a * x.b)),
    Case("float", "Div(d, a, b, m)", zeroing(lambda x: x.a / x.b)),
    Case("int64_t", "ShiftRights(b, b, 40, all); Div(d, a, b, m)", zeroing(lambda x: truncated(x.a, x.b >> 40))),
    Case("half", "Adds(d, a, 1.5f, m)", zeroing(lambda x: x.a + np.float16(1.5))),
    Case("uint64_t", "Muls(d, a, ~uint64_t(2), m)", zeroing(lambda x: x.a * np.uint64(2**64 - 3))),
    Case("float", "Maxs(d, a, 1, m)", zeroing(lambda x: np.maximum(x.a, 1))),
    Case("bfloat16_t", "Mins(d, a, bfloat16_t(1), m)", zeroing(lambda x: np.minimum(x.a.astype("f4"), 1))),
    Case("int64_t", "Abs(d, a, m)", zeroing(lambda x: abs(x.a))),
    Case("float", "Neg(d, a, m)", zeroing(lambda x: -x.a)),
    Case("float", "Relu(d, a, m)", zeroing(lambda x: np.maximum(x.a, 0))),
    Case("float", "LeakyRelu(d, a, 0.25f, m)", zeroing(lambda x: np.where(x.a > 0, x.a, x.a / 4))),
    Case("float", "Prelu(d, a, b, m)", zeroing(lambda x: np.where(x.a > 0, x.a, x.a * x.b))),
    *each_of("AbsSub FusedAbsSub", "float", "@(d, a, b, m)", zeroing(lambda x: abs(x.a - x.b))),
    Case("int64_t", "Axpy(d, a, 3, m)", zeroing(lambda x: x.a * 3 + x.d)),
    *each_of("MulAddDst Mula", "int32_t", "@(d, a, b, m)", zeroing(lambda x: x.a * x.b + x.d)),
    *each_of("MulDstAdd FusedMulDstAdd", "half", "@(d, a, b, m)", zeroing(lambda x: x.a.astype("f8") * x.d + x.b)),
    Case("float", "Exp(d, a, m)", zeroing(lambda x: exact(np.exp, x.a))),
    *each_of("Ln Log", "float", "Abs(a, a, all); @(d, a, m)", zeroing(lambda x: exact(np.log, abs(x.a)))),
    Case("float", "Abs(a, a, all); Log2(d, a, m)", zeroing(lambda x: exact(np.log2, abs(x.a)))),
    Case("half", "Abs(a, a, all); Log10(d, a, m)", zeroing(lambda x: exact(np.log10, abs(x.a)))),
    Case("float", "Abs(a, a, all); Sqrt(d, a, m)", zeroing(lambda x: np.sqrt(abs(x.a)))),
    # These three have the figures of the vendor's pages on subnormal numbers.
    Case("half", "static constexpr ExpSpecificMode keep = {MaskMergeMode::ZEROING, ExpAlgo::PRECISION_1ULP_FTZ_FALSE};"
         "Duplicate(a, -16.640625); Exp<T, &keep>(d, a, all); Exp(a, a, all); put(d); put(a)",
         lambda x: (np.full(128, 1, "u2"), np.zeros(128, "u2"))),
    Case("float", "static constexpr DivSpecificMode keep = {MaskMergeMode::ZEROING, true, DivAlgo::PRECISION_0ULP_FTZ_FALSE};"
         "Duplicate(a, 1); Duplicate(b, -5.01923249665106e-39); Div<T, &keep>(d, a, b, all); Div(a, a, b, all); put(d); put(a)",
         lambda x: (np.full(64, 0xFF15E301, "u4"), np.full(64, -np.inf, "f4"))),
    Case("float", "static constexpr SqrtSpecificMode precise = {MaskMergeMode::ZEROING, true};"
         "Duplicate(a, 1.0965174496326337e-38); Sqrt<T, &precise>(d, a, all)", lambda x: np.full(64, 0x1FF7402B, "u4")),
    Case("uint16_t", "And(d, a, b, m)", zeroing(lambda x: x.a & x.b)),
    Case("int64_t", "Or(d, a, b, m)", zeroing(lambda x: x.a | x.b)),
    Case("uint8_t", "Xor(d, a, b, m)", zeroing(lambda x: x.a ^ x.b)),
    Case("int32_t", "Not(d, a, m)", zeroing(lambda x: ~x.a)),
    Case("uint64_t", "ShiftLefts(d, a, 35, m)", zeroing(lambda x: x.a << np.uint64(35))),
    Case("uint32_t", f"{counting('int32_t')} ShiftLeft(d, a, k, m)", zeroing(lambda x: x.a.astype("u8") << np.arange(64, dtype="u8"))),
    Case("int64_t", f"{counting('int64_t')} ShiftRight(d, a, k, m)", zeroing(lambda x: x.a >> np.arange(32))),
    *each_of("Add AddCarryOut", "uint32_t", "MaskReg c; @(c, d, a, b, m); put(d); put(c)", lambda x: carried(x, x.b, 0)),
    *each_of("Sub SubCarryOut", "uint32_t", "MaskReg c; @(c, d, a, b, m); put(d); put(c)", lambda x: carried(x, ~x.b, 1)),
    *each_of("AddC AddCarryOuts", "uint32_t", "MaskReg c; @(c, d, a, b, other, m); put(d); put(c)", lambda x: carried(x, x.b, OTHER_BITS[::4])),
    *each_of("SubC SubCarryOuts", "uint32_t", "MaskReg c; @(c, d, a, b, other, m); put(d); put(c)", lambda x: carried(x, ~x.b, OTHER_BITS[::4])),
    Case("int32_t", "RegTensor<T> high; Mull(d, high, a, b, m); put(d); put(high)",
         lambda x: (x.zeroing(x.a * x.b), x.zeroing(x.a.astype("i8") * x.b >> 32))),
    Case("int64_t", "Compare<T, CMPMODE::LT>(m, a, b, m); put(m)", lambda x: mask(x.m & (x.a < x.b))),
    *each_of("Compares CompareScalar", "half", "@<T, CMPMODE::GE>(m, a, 2, m); put(m)", lambda x: mask(x.m & (x.a >= 2))),
]

CONVERSIONS = [
    Case("half", cast("float", "ONE", "UNKNOWN", "UNKNOWN"), lambda x: x.zeroing(x.a)[1::2].astype("f4")),
    Case("float", cast("half", "ONE", "NO_SAT", "CAST_NONE"), lambda x: spread(x.zeroing(x.a).astype("f2"), 2, 1)),
    Case("float", cast("fp8_e4m3fn_t", "THREE", "SAT", "CAST_RINT"), lambda x: spread(x.zeroing(x.a).astype(E4M3), 4, 3)),
    Case("float", cast("int32_t", "UNKNOWN", "SAT", "CAST_FLOOR"), lambda x: np.floor(x.zeroing(x.a)).astype("i4")),
    Case("int32_t", cast("int16_t", "ZERO", "SAT", "UNKNOWN"), lambda x: spread(x.zeroing(x.a).clip(-32768, 32767).astype("i2"), 2)),
    Case("int16_t", "Duplicate(a, 100); m = all;" + cast("int4x2_t", "TWO", "SAT", "UNKNOWN"), lambda x: spread(np.full(64, 0x77, "u1"), 4, 2)),
    Case("int32_t", f"{trait('UNKNOWN', 'UNKNOWN', 'CAST_RINT', 'MERGING')} Cast<float, T, t>((RegTensor<float>&)d, a, m)",
         lambda x: x.merging(x.a.astype("f4").view("i4"))),
    Case("bfloat16_t", cast("fp8_e8m0_t", "ONE", "UNKNOWN", "UNKNOWN") + "; Cast<T, fp8_e8m0_t, t>(d, c, all); put(d)",
         lambda x: (spread(np.where(x.m, np.floor(np.log2(abs(x.a.astype("f4")))) + 127, 0).astype("u1"), 2, 1),
                    x.zeroing(2 ** np.floor(np.log2(abs(x.a.astype("f4"))))))),
    Case("float", "Truncate<T, RoundMode::CAST_CEIL>(d, a, m)", zeroing(lambda x: np.ceil(x.a))),
    *each_of("MulsCast FusedMulsCast", "float", "RegTensor<half> c; @<half, T, float, RegLayout::ONE>(c, a, 4, m); put(c)",
             lambda x: spread(x.zeroing(4 * x.a).astype("f2"), 2, 1)),
    *each_of("ExpSub FusedExpSub", "half", "RegTensor<float> c; @<float, T, RegLayout::ONE>(c, a, b, m); put(c)",
             lambda x: np.where(x.m, exact(np.exp, x.a.astype("f4") - x.b), 0)[1::2].astype("f4")),
]

LANES = [
    Case("int64_t", "Select(d, a, b, m)", lambda x: np.where(x.m, x.a, x.b)),
    *each_of("Move Copy", "half", "@(d, a, m); put(d); @(d, b); put(d)", lambda x: (x.merging(x.a), x.b)),
    Case("uint8_t", "RegTensor<bool> c; LoadAlign(c, (bool*)p); StoreAlign((bool*)out, c, all)", lambda x: x.a),
    Case("uint8_t", "fp8_e4m3fn_t v; *(uint8_t*)&v = 0x7F; auto& c = (RegTensor<fp8_e4m3fn_t>&)d; Duplicate(c, v, m); put(c); Duplicate(c, v); put(c)",
         lambda x: (x.zeroing(np.full(256, 0x7F)), np.full(256, 0x7F, "u1"))),
    Case("float", f"Duplicate<T, {MERGING}>(d, 2, m)", lambda x: x.merging(2)),
    Case("half", "Duplicate(d, a, m)", zeroing(lambda x: x.a[0])),
    Case("half", f"Duplicate<T, HighLowPart::HIGHEST, {MERGING}>(d, a, m)", lambda x: x.merging(x.a[-1])),
    Case("float", "Arange<T, IndexOrder::DECREASE_ORDER>(d, 3)", lambda x: np.arange(66, 2, -1, dtype="f4")),
    Case("half", "Interleave(a, b, a, b); put(a); put(b)", lambda x: woven(x.a, x.b)),
    Case("float", "DeInterleave(a, b, a, b); put(a); put(b)", lambda x: (x.p[:128:2], x.p[1:128:2])),
    Case("float", f"{counting('int32_t', 'DECREASE')} Gather(d, a, index)", lambda x: x.a[::-1]),
    Case("int64_t", "RegTensor<uint32_t> c; Pack<uint32_t, T, HighLowPart::HIGHEST>(c, a); put(c)", lambda x: (np.zeros(32, "u4"), x.a.astype("u4"))),
    Case("int32_t", "RegTensor<int64_t> c; UnPack<int64_t, T, HighLowPart::HIGHEST>(c, a); put(c)", lambda x: x.a[32:].astype("i8")),
    *each_of("Squeeze GatherMask", "float", "@(d, a, m)", lambda x: x.a[x.m]),
    *each_of("Unsqueeze PrefixSum", "int16_t", "@(d, m)", lambda x: (x.m.cumsum() - x.m).astype("i2")),
    Case("uint8_t", "RegTensor<uint16_t> c; Duplicate(c, 1); Histograms<T, uint16_t, HistogramsBinType::BIN1, HistogramsType::FREQUENCY>(c, a, m);"
         "put(c); Duplicate(c, 0); Histograms<T, uint16_t, HistogramsBinType::BIN0, HistogramsType::ACCUMULATE>(c, a, m); put(c)",
         lambda x: ((np.bincount(x.a[x.m], minlength=256)[128:] + 1).astype("u2"), np.bincount(x.a[x.m]).cumsum()[:128].astype("u2"))),
    *each_of("Reduce ReduceSum", "float", "@(d, a, m)", lambda x: pairwise(x.zeroing(x.a))),
    Case("int16_t", "RegTensor<int32_t> c; ReduceSum(c, a, m); put(c)", lambda x: x.a[x.m].sum(dtype="i4")),
    *each_of("Reduce<ReduceType::MAX> ReduceMax", "half", "@(d, a, m)", lambda x: extreme(x, np.argmax, -np.inf)),
    *each_of("Reduce<ReduceType::MIN> ReduceMin", "int64_t", "@(d, a, m)", lambda x: extreme(x, np.argmin, 2**63 - 1)),
    *each_of("ReduceDataBlock ReduceSumWithDataBlock", "float", "@(d, a, m)", lambda x: by_block(x, pairwise, 0)),
    *each_of("ReduceDataBlock<ReduceType::MAX,T,MaskMergeMode::ZEROING> ReduceMaxWithDataBlock", "uint16_t", "@(d, a, m)", lambda x: by_block(x, lambda v: v.max(1), 0)),
    *each_of("ReduceDataBlock<ReduceType::MIN> ReduceMinWithDataBlock", "half", "@(d, a, m)", lambda x: by_block(x, lambda v: v.min(1), np.inf)),
    *each_of("PairReduceElem PairReduceSum", "float", "@(d, a, m)", lambda x: pairwise(x.zeroing(x.a).reshape(-1, 2))),
]

MASKS = [
    Case("half", "put(CreateMask<T, MaskPattern::M3>()); put(CreateMask<int64_t, MaskPattern::H>()); put(CreateMask<int64_t, MaskPattern::VL3, RegTraitNumTwo>())",
         lambda x: (mask(np.arange(128) % 3 == 0), mask(np.arange(32) < 16), mask(np.arange(64) < 3))),
    Case("int64_t", "uint32_t n = 101; put(UpdateMask<T>(n)); put(UpdateMask<T, RegTraitNumTwo>(n)); put(UpdateMask<float>(n)); put(UpdateMask<bool>(n))",
         lambda x: (mask([1] * 32), mask([1] * 64), mask(np.arange(64) < 5), mask([0] * 256))),
    Case("half", "put(MoveMask<T>())", lambda x: np.full(32, 255, "u1")),
    Case("uint32_t", "MaskGenWithRegTensor<T, 3>(m, a); put(m)", lambda x: mask(np.unpackbits(x.a[6:8].view("u1"), bitorder="little").repeat(4))),
    *each_of("And MaskAnd", "half", "@(m, m, other, all); put(m)", lambda x: mask(BITS & OTHER_BITS)),
    *each_of("Or MaskOr", "half", "@(m, m, other, all); put(m)", lambda x: mask(BITS | OTHER_BITS)),
    *each_of("Xor MaskXor", "half", "@(m, m, all, other); put(m)", lambda x: mask(~BITS & OTHER_BITS)),
    *each_of("Not MaskNot", "half", "@(m, m, other); put(m)", lambda x: mask(~BITS & OTHER_BITS)),
    *each_of("Select MaskSel", "half", "@(m, m, all, other); put(m)", lambda x: mask(BITS | ~OTHER_BITS)),
    *each_of("Move MaskMov", "half", "MaskReg c; @(c, m); put(c); @(c, m, other); put(c)", lambda x: (mask(BITS), mask(BITS & OTHER_BITS))),
    *each_of("Interleave MaskInterleave", "half", "@<T>(m, other, m, other); put(m); put(other)",
             lambda x: np.packbits(woven(BITS.view("u2"), OTHER_BITS.view("u2")).view(bool), bitorder="little")),
    *each_of("DeInterleave MaskDeInterleave", "uint8_t", "@<T>(m, other, m, other); put(m); put(other)",
             lambda x: (mask([*BITS[::2], *OTHER_BITS[::2]]), mask([*BITS[1::2], *OTHER_BITS[1::2]]))),
    *each_of("Pack MaskPack", "half", "@<HighLowPart::HIGHEST>(m, m); put(m)", lambda x: mask([0] * 128 + [*BITS[::2]])),
    *each_of("UnPack MaskUnPack", "half", "@(m, m); put(m)", lambda x: mask(BITS[:128])),
]

ALIGNED = [
    *(Case(kind, f"LoadAlign<T, LoadDist::DIST_{dist}>(d, p)", expected) for kind, dist, expected in (
        ("int8_t", "BRC_B8", lambda x: x.p[:1].repeat(256)), ("half", "BRC_B16", lambda x: x.p[:1].repeat(128)),
        ("half", "BRC_B32", lambda x: np.tile(x.p[:2], 64)), ("int8_t", "US_B8", lambda x: x.p[:128].repeat(2)),
        ("half", "US_B16", lambda x: x.p[:64].repeat(2)), ("int8_t", "DS_B8", lambda x: x.p[:512:2]),
        ("half", "DS_B16", lambda x: x.p[:256:2]), ("int8_t", "UNPACK_B8", lambda x: spread(x.p[:128], 2)),
        ("half", "UNPACK_B16", lambda x: spread(x.p[:64], 2)), ("float", "UNPACK_B32", lambda x: spread(x.p[:32], 2)),
        ("int8_t", "UNPACK4_B8", lambda x: spread(x.p[:64], 4)), ("float", "BLK", lambda x: np.tile(x.p[:8], 8)),
        ("half", "E2B_B16", lambda x: x.p[:8].repeat(16)), ("float", "E2B_B32", lambda x: x.p[:8].repeat(8)))),
    *(Case(kind, f"StoreAlign<T, StoreDist::DIST_{dist}>(out, a, m)", expected) for kind, dist, expected in (
        ("float", "NORM_B8", lambda x: x.a.view("u1") * BITS), ("int8_t", "NORM_B16", lambda x: x.a.view("u2") * BITS[::2]),
        ("float", "NORM_B32", zeroing(lambda x: x.a)), ("int64_t", "NORM", zeroing(lambda x: x.a)),
        ("int8_t", "FIRST_ELEMENT_B8", lambda x: x.a[0]), ("half", "FIRST_ELEMENT_B16", lambda x: x.a[0]),
        ("half", "FIRST_ELEMENT_B32", lambda x: x.a[:2]), ("uint16_t", "PACK_B16", lambda x: x.zeroing(x.a).astype("u1")),
        ("half", "PACK_B32", lambda x: x.zeroing(x.a)[::2]), ("uint64_t", "PACK_B64", lambda x: x.zeroing(x.a).astype("u4")),
        ("int8_t", "PACK4_B32", lambda x: x.zeroing(x.a)[::4]))),
    Case("int8_t", "LoadAlign<T, LoadDist::DIST_DINTLV_B8>(a, b, p); StoreAlign<T, StoreDist::DIST_INTLV_B8>(out, b, a, m)", lambda x: woven(x.p[1:512:2], x.p[:512:2])),
    *each_of(LOADS, "half", f"@<T, {UPDATE}>(d, p, 16); @<T, {NORMAL}>(d, p, 32); put(d); @(d, p); put(d)", lambda x: (x.p[48:176], x.p[16:144])),
    *each_of(LOADS, "float", twice(8, "@(d, p, at); put(d)"), lambda x: (x.a, x.p[8:72])),
    *each_of(LOADS, "half", f"@<T, {UPDATE}, LoadDist::DIST_DINTLV_B16>(a, b, p, 16); @<T, LoadDist::DIST_DINTLV_B16>(a, d, p); put(b); put(d)",
             lambda x: (x.p[1:256:2], x.p[17:272:2])),
    *each_of(LOADS, "float", twice(8, "@<T, LoadDist::DIST_DINTLV_B32>(a, b, p, at); put(a)"), lambda x: (x.p[:128:2], x.p[8:136:2])),
    *each_of(LOADS, "uint32_t", f"@<T, {UPDATE}, MaskDist::DIST_US>(m, p, 32); put(m); @<T, MaskDist::DIST_DS>(m, p); put(m);" + twice(8, "@(m, p, at); put(m)"),
             lambda x: (mask(np.unpackbits(x.p[:4].view("u1"), bitorder="little").repeat(2)), mask(np.unpackbits(x.p[8:24].view("u1"), bitorder="little")[::2]), x.p[8:24])),
    *each_of(LOADS, "float", f"@<T, {BLOCKS}, {UPDATE}>(d, p, 2, 3, all); put(d); @<T, {BLOCKS}, {NORMAL}>(d, p, 3, 1, all); put(d); @<T, {BLOCKS}>(d, p, 4, all); put(d)",
             lambda x: (blocks(x, 0, 2), blocks(x, 4, 3), blocks(x, 3, 4))),
    *each_of(STORES, "half", f"@<T, {UPDATE}>(out, a, 128, m); @<T, {NORMAL}>(out, b, 128, all); @(out, d, all)", lambda x: (x.zeroing(x.a), x.d, x.b)),
    *each_of(STORES, "float", twice(64, "@(out, a, at, m)"), lambda x: np.tile(x.zeroing(x.a), 2)),
    *each_of(STORES, "half", "@<T, StoreDist::DIST_INTLV_B16>(out, a, b, m)", lambda x: woven(x.a, x.b)),
    *each_of(STORES, "float", twice(128, "@<T, StoreDist::DIST_INTLV_B32>(out, a, b, at, m)"), lambda x: np.tile(woven(x.a, x.b), 2)),
    *each_of(STORES, "uint32_t", f"@<T, {UPDATE}, MaskDist::DIST_PACK>(out, m, 16); @<T, MaskDist::DIST_PACK>(out, other); out += 4;" + twice(8, "@(out, m, at)"),
             lambda x: (mask([*BITS[::2], *OTHER_BITS[::2]]), mask(BITS), mask(BITS))),
    *each_of(STORES, "float", f"@<T, {BLOCKS}, {UPDATE}>(out, a, 2, 16, m); @<T, {BLOCKS}>(out, b, 1, all)", lambda x: (blocks_apart(x), x.b)),
    Case("float", "StoreAlign(out, a, all); LocalMemBar<MemType::VEC_STORE, MemType::VEC_LOAD>(); LoadAlign(d, out); StoreAlign(out + 64, d, all)", lambda x: (x.a, x.a)),
    Case("float", "for (uint16_t i = 0; i < 2; ++i) for (uint16_t j = 0; j < 2; ++j) { LoadAlign(d, p, CreateAddrReg<T>(i, 128, j, 8)); put(d); }",
         lambda x: tuple(x.p[at : at + 64] for at in (0, 8, 128, 136))),
    Case("float", "for (uint16_t i = 0; i < 2; ++i) for (uint16_t j = 0; j < 1; ++j) for (uint16_t k = 0; k < 1; ++k) for (uint16_t l = 0; l < 2; ++l) {"
         "LoadAlign(d, p, CreateAddrReg<T>(i, 16, j, 64, k, 128, l, 8)); StoreAlign(out + 128 * i, d, CreateAddrReg<T>(j, 8, k, 8, l, 64), all); }",
         lambda x: tuple(x.p[at : at + 64] for at in (0, 8, 16, 24))),
]

STREAMS = [("LoadUnAlign", "StoreUnAlign"), ("DataCopyUnAlign", "DataCopyUnAlign")]
ELSEWHERE = [
    Case("half", "Load(d, p + 3); Store(out + 1, d); Store(out + 129, a, 5)", lambda x: (np.zeros(1, "f2"), x.p[3:131], x.a[:5])),
    *(Case("float", f"UnalignRegForLoad u; UnalignRegForStore v; p += 3; {load}Pre(u, p); {load}(a, u, p, 9); {load}(b, u, p);"
           f"{store}(out, a, v, 11); {store}(out, b, v, 7); {store}Post(out, v, 0)", lambda x: (x.p[3:14], x.p[12:19])) for load, store in STREAMS),
    *(Case("float", "UnalignReg u, v; AddrReg at; ++p; ++out; for (uint16_t i = 0; i < 2; ++i) { at = CreateAddrReg<T>(i, 64);"
           f"{load}Pre(u, p, at); {load}(a, u, p, at, 0); {store}(out, a, v, at); }} {store}Post(out, v, at)",
           lambda x: (np.zeros(1, "f4"), x.p[1:129])) for load, store in STREAMS),
    *(Case("half", "UnalignReg v; Reg::ClearSpr<SpecialPurposeReg::AR>(); for (uint16_t i = 0; i < 2; ++i) {"
           f"Squeeze<T, Reg::GatherMaskMode::STORE_REG>(d, a, m); {store}(out, d, v); }} {store}Post(out, v)",
           lambda x: np.tile(x.a[x.m], 2)) for _, store in STREAMS),
    *(Case("float", f"UnalignReg v; {store}(out, m, v); {store}(out, other, v); {store}Post(out, v, 0)",
           lambda x: np.packbits([*BITS[::4], *OTHER_BITS[::4]], bitorder="little")) for _, store in STREAMS),
    *each_of("Gather DataCopyGather", "half", f"{counting('int16_t', 'DECREASE')} @(d, p + 16, index, m)", zeroing(lambda x: x.p[16:144][::-1])),
    Case("int64_t", f"{counting('int32_t', 'DECREASE')} Gather(d, p, index, m)", zeroing(lambda x: x.b[::-1])),
    *each_of("GatherB DataCopyGatherB", "float", f"{counting('int32_t')} Muls(k, k, 96, all); @(d, p, index, all)", lambda x: blocks(x, 0, 3)),
    *each_of("Scatter DataCopyScatter", "float", f"{counting('int32_t', 'DECREASE')} @(out, a, index, m)", lambda x: x.zeroing(x.a)[::-1]),
    Case("int64_t", f"{counting('int64_t', 'DECREASE')} Scatter(out, a, index, m)", lambda x: x.zeroing(x.a)[::-1]),
]

PAIRS = [Case("int64_t", code, expected, registers=2) for code, expected in (
    ("put((RegTensor<int32_t>&)a.reg[1]); put((RegTensor<uint32_t>&)a.reg[0])", lambda x: ((x.a >> 32).astype("i4"), x.a.astype("u4"))),
    (f"Add<T, {MERGING}>(d, a, b, m)", lambda x: x.merging(x.a + x.b)),
    ("Muls(d, a, -5, m)", zeroing(lambda x: x.a * -5)),
    ("ShiftRights(d, a, 33, m)", zeroing(lambda x: x.a >> 33)),
    ("Compare<T, CMPMODE::GT>(m, a, b, m); put(m); Select(d, a, b, m); put(d)", lambda x: (mask(x.m & (x.a > x.b)), np.where(x.m & (x.a > x.b), x.a, x.b))),
    ("Duplicate(d, -7, m); put(d); Duplicate(d, a, m); put(d)", lambda x: (x.zeroing(np.full(64, -7)), x.zeroing(x.a[0]))),
    ("Arange(d, 1L << 40)", lambda x: np.arange(64) + 2**40),
    ("Interleave(a, b, a, b); put(a); put(b)", lambda x: woven(x.a, x.b)),
    ("ReduceSum(d, a, m); put(d); ReduceMax(d, a, m); put(d)", lambda x: (x.a[x.m].sum(), np.zeros(63, "i8"), extreme(x, np.argmax, -(2**63)))),
    ("RegTensor<uint32_t> c; Pack(c, a); put(c); UnPack(d, (RegTensor<int32_t>&)c); put(d)", lambda x: (x.a.astype("u4"), x.a.astype("i4").astype("i8"))),
    (cast("float", "UNKNOWN", "UNKNOWN", "CAST_RINT"), lambda x: x.zeroing(x.a).astype("f4")),
    (f"{trait('UNKNOWN', 'UNKNOWN', 'UNKNOWN')} Cast<T, int32_t, t>(d, (RegTensor<int32_t>&)a.reg[0], m)", zeroing(lambda x: x.a.astype("i4"))),
    (f"LoadAlign<T, {UPDATE}>(d, p, 4); LoadAlign(d, p); StoreAlign<T, {UPDATE}>(out, d, 64, m); Store(out, a, 41)", lambda x: (x.zeroing(x.p[4:68]), x.a[:41])),
    ("UnalignReg u, v; ++p; LoadUnAlignPre(u, p); LoadUnAlign(a, u, p, 50); LoadUnAlign(b, u, p, 64); StoreUnAlign(out, a, v, 50); StoreUnAlign(out, b, v, 63); StoreUnAlignPost(out, v, 0)",
     lambda x: x.p[1:114]),
    (f"{counting('int32_t', 'DECREASE')} Gather(d, p, index, m); put(d); Scatter(out, a, index, m)", lambda x: (x.zeroing(x.a[::-1]), x.zeroing(x.a)[::-1])),
)]
# fmt: on
CASES = ARITHMETIC + CONVERSIONS + LANES + MASKS + ALIGNED + ELSEWHERE + PAIRS
