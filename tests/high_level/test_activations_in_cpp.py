"""Every C++ overload of the mathematics, activations and SoftMax family, and their host code."""

import inspect
import math

import numpy as np
import pytest

import hcclsim
from hcclsim import asc
from support.cpp import load, needs_compiler, write
from support.kernels import on

pytestmark = needs_compiler

A = np.linspace(0.1, 0.9, 64, dtype=np.float32)
B = np.linspace(-2, 3, 64, dtype=np.float32)
# Each statement writes `d`, which is 64 floats of zeros. `spare` is for results that are unchecked.
KERNEL = """
constexpr TanhConfig accurate{TanhAlgo::SUBSECTION_COMPENSATION};
constexpr FmodConfig exact{.algo = FmodAlgo::ITERATION_COMPENSATION, .iterationNum = 2};
constexpr LogicalOrsConfig scalarFirst{false, 0};
constexpr SoftmaxConfig unbroadcast{false, 0, 0, SoftmaxMode::SOFTMAX_OUTPUT_WITHOUT_BRC};
constexpr SoftMaxShapeInfo shape{1, 64, 1, 64};
constexpr SoftMaxTiling oneRow = SoftMaxFlashV2TilingFunc(shape, 4, 4, 4096);
// A kernel's own functions stand beside the vendor's.
inline float Sigmoid(float x) { return x + 1; }
template <typename T> void Gelu(const LocalTensor<T>& x, const LocalTensor<T>&, int count) {
    Duplicate(x, T(7), count);
}
template <typename T> T Trunc(T number, T step) { return number / step * step; }

extern "C" __global__ __aicore__ void kernel(GM_ADDR first, GM_ADDR second, GM_ADDR results) {
    TPipe pipe;
    TBuf<> buffers[9];
    for (int at = 0; at < 9; ++at) pipe.InitBuffer(buffers[at], at < 7 ? 256 : 20480);
    auto a = buffers[0].Get<float>(), b = buffers[1].Get<float>(), d = buffers[2].Get<float>();
    auto sum = buffers[3].Get<float>(), peak = buffers[4].Get<float>();
    auto spare = buffers[5].Get<float>();
    auto h = buffers[6].Get<half>(), wide = buffers[7].Get<half>();
    auto t = buffers[8].Get<uint8_t>();
    auto flags = spare.ReinterpretCast<bool>();
    auto ia = a.ReinterpretCast<uint16_t>(), ib = b.ReinterpretCast<uint16_t>();
    auto id = d.ReinterpretCast<uint16_t>();
    LocalTensor<float> none;
    DataCopy(a, gm((float*)first), 64);
    DataCopy(b, gm((float*)second), 64);
    drain();
    auto out = gm((float*)results);
    auto begin = [&] { Duplicate(d, 0.0f, 64); };
    auto end = [&](int at) { drain(); DataCopy(out[64 * at], d, 64); drain(); };
    STATEMENTS
}
"""


def each(function, values):
    return np.array([function(value) for value in values.tolist()])


def overloads(call, expected, endings=(", t, 64", ", t", ", 64", "")):
    return [(f"{call}{ending});", expected) for ending in endings]


def gelu(x):
    return 0.5 * x * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3)))


def bits(function, *arrays):
    return function(*(array.view(np.uint16) for array in arrays)).view(np.float32)


def on_every_chip():
    counted = ", t, 64", ", 64"
    for name in [
        "Sin",
        "Cos",
        "Tan",
        "Asin",
        "Acos",
        "Atan",
        "Sinh",
        "Cosh",
        "Tanh",
        "Asinh",
        "Atanh",
        "Erf",
        "Erfc",
        "Log2",
    ]:
        yield from overloads(f"{name}(d, a", each(getattr(math, name.lower()), A))
    for name, function in ("Floor", math.floor), ("Ceil", math.ceil), ("Round", round):
        yield from overloads(f"{name}(d, b", each(function, B), counted)
    yield from overloads("Adds(spare, a, 1.0f, 64); Acosh(d, spare", np.arccosh(A + 1))
    yield from overloads("Trunc(d, b", np.trunc(B))
    yield from overloads("Frac(d, b", np.modf(B)[0])
    yield from overloads("Sign<float, true>(d, b", np.sign(B))
    yield from overloads("Sigmoid(d, b", 1 / (1 + np.exp(-B)))
    yield from overloads("Log(d, a", np.log(A), (", 64", ""))
    yield from overloads("Log10(d, a", np.log10(A), (", 64", ""))
    yield from overloads("Lgamma(d, a", each(math.lgamma, A), counted)
    slopes = each(lambda x: (math.lgamma(x + 1e-6) - math.lgamma(x - 1e-6)) / 2e-6, A)
    yield from overloads("Digamma(d, a", slopes, counted)
    yield from overloads("Exp<float, 1>(d, a", 1 + A, counted)
    yield from overloads("Exp<float, 0, false>(d, a", np.exp(A), counted)
    yield from overloads("AscendC::Gelu<float, true>(d, b", gelu(B), counted)
    yield from overloads("FasterGelu(d, b", B / (1 + np.exp(-1.702 * B)), counted)
    parabola = 0.5 - 0.1444 * (np.minimum(abs(0.7071 * B), 1.769) - 1.769) ** 2
    yield from overloads("FasterGeluV2(d, b", B * (np.sign(B) * parabola + 0.5), counted)
    yield from overloads("SwiGLU(d, a, b, 2.0f", A * B / (1 + np.exp(-2 * B)))
    yield from overloads("GeGLU(d, a, b", A * gelu(B))
    yield from overloads("ReGlu(d, a, b", A * np.maximum(B, 0), counted)
    yield from overloads("Power(d, a, b", A**B)
    yield from overloads("Power(d, b, 2.0f", B**2)
    yield from overloads("Power<float, false>(d, 3, b", 3**B)
    yield from overloads("Fmod(d, b, a", B - np.trunc(B / A) * A)
    yield from overloads(
        "Xor(id, ia, ib", bits(np.bitwise_xor, A, B), (", t, 128", ", t", ", 128", "")
    )
    for scratch in "t, ", "":
        yield f"ClampMax(d, b, {scratch}1.0f, 64);", np.minimum(B, 1)
        yield f"ClampMin(d, b, {scratch}1.0f, 64);", np.maximum(B, 1)
    yield "Silu(d, b, 64);", B / (1 + np.exp(-B))
    yield "Swish(d, b, 64, 2.0f);", B / (1 + np.exp(-2 * B))
    yield "Cast(h, a, RoundMode::CAST_NONE, 64); Axpy(d, h, half(2), t, 64);", 2 * A.astype("f2")
    # These are the basic calls, the scalar calls and the kernel's own, under the same names.
    yield "Exp(d, a, 64);", np.exp(A)
    yield "Axpy(d, a, 2.0f, 64);", 2 * A
    yield "Duplicate(d, Sigmoid(1.0f) + Ceil(7, 2) + Trunc(7, 3), 64);", np.full(64, 12)
    yield "Gelu(d, a, 64);", np.full(64, 7)
    yield "Gelu(d, b, 64u);", gelu(B)


def softmaxes():
    powers = np.exp(B - B.max())
    soft, front = powers / powers.sum(), np.repeat([A @ B, 0], [8, 56])
    halves = "Cast(h, b, RoundMode::CAST_NONE, 64); {}; Cast(d, h, RoundMode::CAST_NONE, 64);"
    for t in "t, oneRow", "oneRow":
        yield f"SoftMax(d, b, {t}, shape);", soft
        yield f"SoftMax<float, true>(d, sum, peak, b, {t}, {{1, 64, 1, 64}});", soft
        yield f"SimpleSoftMax(d, sum, peak, b, {t}, shape);", soft
        yield f"SoftmaxFlash(d, sum, peak, b, spare, sum, peak, {t}, true, shape);", soft / 2
        yield f"SoftmaxFlashV2(d, sum, peak, b, none, none, none, {t}, shape);", powers
        yield f"SoftmaxFlashV2<float, true>(d, sum, peak, b, spare, sum, peak, {t}, shape);", powers
        call = "SoftmaxFlashV2<float, true, false, false, false, unbroadcast>"
        own = np.repeat([A.max(), 0], [1, 63])
        yield f"{call}(spare, d, sum, peak, a, peak[8], sum, peak, {t}, shape);", own
        yield f"SoftmaxGrad(d, a, b, {t}, false, shape);", (A - A @ B) * B
        yield f"SoftmaxGradFront(d, a, b, {t}, shape);", front
        update = "h, sum, peak, h, wide, sum, peak"
        for call, expected in [
            (f"SoftMax<half>(h, sum, peak, h, {t}, shape)", soft),
            (f"SimpleSoftMax<float>(h, sum, peak, h, {t}, shape)", soft),
            (f"SoftmaxFlash<half>({update}, {t}, true, shape)", soft / 2),
            (f"SoftmaxFlashV2<half, true>({update}, {t}, shape)", powers),
        ]:
            yield halves.format(call), expected.astype("f2")
    for t in "t, rows", "rows":
        tiling = "SoftMaxTiling rows; SoftMaxTilingFunc(600, {8, 512, 8, 512}, rows, 2, 4);"
        operands = "wide, d, sum, peak, wide, h, none, none, none"
        call = f"SoftmaxFlashV3<half, float>({operands}, {t}, {{8, 512, 8, 512}});"
        yield f"{tiling} Duplicate(wide, half(3), 4096); {call}", np.full(64, 3)
    yield "LogSoftMax(d, sum, peak, b, t, LogSoftMaxTiling(), shape);", np.log10(soft)
    shaped = "auto x = b; uint32_t axes[] = {1, 64}; x.SetShapeInfo(ShapeInfo(2, axes));"
    yield f"{shaped} SoftMax(d, x, oneRow);", soft
    adjust = "AdjustSoftMaxRes<float, float>(d, peak, 0x40400000, 5.0f, shape)"
    yield f"if ({adjust}) Adds(d, d, 1.0f, 64);", np.full(64, 6)


def on_the_950():
    counted, chosen = (", t, 64", ", 64"), "Where(d, 1.0f, 0.0f, flags, 64"
    yield from overloads("Hypot(d, a, b", np.hypot(A, B))
    yield from overloads("Rint(d, b", np.rint(B), counted)
    yield from overloads("Fma(d, a, b, a", A * B + A, counted)
    yield from overloads("SinCos(d, spare, b", np.sin(B), counted)
    yield from overloads("SinCos<DEFAULT_SINCOS_CONFIG, float>(spare, d, b", np.cos(B), counted)
    yield from overloads("Div(spare, b, d, 64); IsInf(d, spare", np.ones(64), counted)
    yield from overloads("Sqrt(spare, b, 64); IsNan(d, spare", B < 0, counted)
    yield "Sqrt(spare, b, 64); IsFinite<float, float>(d, spare, 64);", B >= 0
    yield "Tanh<float, false, accurate>(d, b);", np.tanh(B)
    yield "Fmod<float, false, exact>(d, b, a);", np.fmod(B, A)
    yield "Clamp(d, b, -1.0f, a, 64);", np.clip(B, -1, A)
    yield "Relu(sum, b, 64); Floor(peak, b, 64);", np.zeros(64)
    p, q = B > 0, np.floor(B) != 0
    for call, expected in [
        ("LogicalNot(flags, sum", ~p),
        ("LogicalAnd(flags, sum, peak", p & q),
        ("LogicalOr(flags, sum, peak", p | q),
        ("LogicalXor(flags, sum, peak", p ^ q),
        ("LogicalAnds(flags, peak, 2.0f", q),
        ("LogicalOrs<scalarFirst>(flags, sum[8], peak", q),
    ]:
        yield f"{call}, 64); {chosen});", expected
    yield "Where(d, a, b, flags, 64);", np.where(q, A, B)
    yield "BitwiseNot(id, ia, 128);", bits(np.invert, A)
    for name in "and", "or", "xor":
        expected = bits(getattr(np, f"bitwise_{name}"), A, B)
        yield f"Bitwise{name.title()}(id, ia, ib, 128);", expected


@pytest.mark.parametrize("chip", ["950", pytest.param("A3", marks=pytest.mark.slow)])
def test_every_overload(chip, tmp_path):
    cases = [*on_every_chip(), *softmaxes(), *(on_the_950() if chip == "950" else ())]
    statements = (f"begin(); {{ {code} }} end({at});" for at, (code, _) in enumerate(cases))
    source = inspect.cleandoc(KERNEL).replace("STATEMENTS", "\n".join(statements))

    def run():
        results = np.zeros((len(cases), 64), np.float32)
        assert not load(tmp_path, source)[1](A, B, results).diagnostics
        return results

    for (code, expected), found in zip(cases, on(chip, run), strict=True):
        tolerance = 4e-3 if expected.dtype == np.float16 else 1e-5
        np.testing.assert_allclose(found, expected, tolerance, 1e-6, err_msg=code)


@pytest.mark.slow
def test_a_kernel_computes_the_same_tiling_in_both_languages(tmp_path):
    source = """
    extern "C" __global__ __aicore__ void kernel(GM_ADDR cases, GM_ADDR rows) {
        for (int at = 0; at < 200; ++at) {
            auto c = (__gm__ int32_t*)cases + 7 * at;
            auto t = SoftMaxFlashV2TilingFunc({c[0], c[1]}, c[2], 4, c[3], true, c[4], c[5], c[6]);
            ((__gm__ uint32_t*)rows)[at] = t.splitM * 1000 + t.tailM;
        }
    }
    """
    rng = np.random.default_rng(0)
    choices = [8, 44, 96, 320], [64, 72, 512], [2, 4], [100, 9000, 70000], *[[0, 1]] * 3
    cases = np.int32([[rng.choice(each) for each in choices] for _ in range(200)])
    rows, expected = np.zeros(200, np.uint32), []

    @asc.jit(kernel_type=asc.KernelType.AIV_ONLY)
    def in_python():
        for m, k, size, room, *flags in cases.tolist():
            shape = asc.SoftMaxShapeInfo(m, k)
            t = asc.softmax_flash_v2_tiling_func(shape, size, 4, room, True, *map(bool, flags))
            expected.append(t.split_m * 1000 + t.tail_m)

    in_python[1]()
    load(tmp_path, source)[1](cases, rows)
    assert rows.tolist() == expected


HOST = """
#include "register/op_def_registry.h"
#include "register/tilingdata_base.h"
#include "tiling/tiling_api.h"
namespace optiling {
BEGIN_TILING_DATA_DEF(ScoresTiling)
TILING_DATA_FIELD_DEF(uint32_t, scratch);
TILING_DATA_FIELD_DEF_ARR(uint32_t, 6, sizes);
TILING_DATA_FIELD_DEF_STRUCT(SoftMaxTiling, softmax);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Scores, ScoresTiling)

static ge::graphStatus Tile(gert::TilingContext* context) {
    ScoresTiling tiling;
    ge::Shape shape({16, 128});
    uint32_t sizes[6] = {}, most, least;
    AscendC::GetTanhMaxMinTmpSize(shape, 4, false, most, least);
    least = std::max(least, AscendC::GetSoftMaxMinTmpSize(shape, 4, false));
    AscendC::SoftMaxTilingFunc(shape, 4, least, tiling.softmax);
    AscendC::GetSwiGLUMaxMinTmpSize(shape, 2, sizes[0], sizes[1], false);
    AscendC::SinConfig config{AscendC::SinAlgo::RADIAN_REDUCTION};
    AscendC::GetSinMaxMinTmpSize(config, shape, 4, false, sizes[2], sizes[3]);
    platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    AscendC::GetSinCosTmpBufferFactorSize(platform, 4, sizes[4], sizes[5]);
    tiling.set_scratch(least);
    tiling.set_sizes(sizes);
    auto* raw = context->GetRawTilingData();
    tiling.SaveToBuffer(raw->GetData(), raw->GetCapacity());
    raw->SetDataSize(tiling.GetDataSize());
    context->SetBlockDim(1);
    return ge::GRAPH_SUCCESS;
}
}
namespace ops {
struct Scores : OpDef {
    explicit Scores(const char* name) : OpDef(name) {
        Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        Output("y").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        AICore().SetTiling(optiling::Tile).AddConfig("ascend950");
    }
};
OP_ADD(Scores);
}
"""
OPERATOR_KERNEL = """
extern "C" __global__ __aicore__ void scores(GM_ADDR x, GM_ADDR y, GM_ADDR, GM_ADDR tiling) {
    GET_TILING_DATA(data, tiling);
    TPipe pipe;
    TBuf<> rows, scratch;
    pipe.InitBuffer(rows, 8192);
    pipe.InitBuffer(scratch, data.scratch);
    auto values = rows.Get<float>();
    DataCopy(values, gm((float*)x), 2048);
    drain();
    Tanh(values, values, scratch.Get<uint8_t>());
    SoftMax(values, values, scratch.Get<uint8_t>(), data.softmax, {16, 128, 16, 128});
    drain();
    DataCopy(gm((float*)y), values, 2048);
}
"""


@pytest.mark.slow
def test_an_operator_sizes_its_scratch_on_the_host(tmp_path):
    for folder in "op_host", "op_kernel":
        (tmp_path / folder).mkdir()
    (tmp_path / "op_host/scores.cpp").write_text(HOST)
    write(tmp_path / "op_kernel", OPERATOR_KERNEL, "scores.cpp")
    x, op = np.resize(B, (16, 128)), hcclsim.load_operator(tmp_path, "Scores")
    powers = np.exp(np.tanh(x))
    np.testing.assert_allclose(op(x, out=np.zeros_like(x)), powers / powers.sum(1)[:, None], 1e-5)
    assert list(op.last_call.tiling.sizes) == [24576, 1536, 16416, 16416, 2, 32]
