// Every overload of the reductions, quantisation and changes of shape, on inputs that count up.
#include "kernel_operator.h"
using namespace AscendC;

struct Checks {
    int* lines;
    TPipe pipe;
    TBuf<TPosition::VECCALC> buffer;

    explicit Checks(int* wrong_lines) : lines(wrong_lines) { pipe.InitBuffer(buffer, 128 * 1024); }
    template <typename T>
    LocalTensor<T> slot(int number, int size = 256)
    {
        return buffer.GetWithOffset<T>(size, 8192 * number);
    }
    // It also wipes the result, so that the next call has to write its own.
    template <typename T>
    void expect(const LocalTensor<T>& result, int index, float wanted, int line = __builtin_LINE())
    {
        PipeBarrier<PIPE_ALL>();
        float error = float(result.GetValue(index)) - wanted;
        if (!(error < 1e-3 && error > -1e-3)) *++lines = line;
        result.SetValue(index, T(-99));
        PipeBarrier<PIPE_ALL>();
    }
};

void shapes(Checks& c, LocalTensor<float> x, LocalTensor<float> y, LocalTensor<uint8_t> tmp)
{
    const uint32_t wide[] = {4, 8}, column[] = {4, 1}, row[] = {1, 8}, one[] = {1}, many[] = {32};
    Broadcast<float, 2, 1>(y, x, wide, column), c.expect(y, 17, 2);
    Broadcast<float, 2, 0, true>(y, x, wide, row, tmp), c.expect(y, 17, 1);
    BroadCast<float, 1, 0>(y, x[8], many, one), c.expect(y, 31, 8);
    BroadCast<float, 2, 1>(y, x, wide, column, tmp), c.expect(y, 31, 3);
    ArithProgression<float>(y, 2, 3, 20), c.expect(y, 19, 59);

    PadTiling pad;
    pad.srcHeight = 8, pad.srcWidth = pad.srcOriWidth = 7, pad.tmpBuffer2Offset = 128;
    PadParams sides = {0, 1, 5};
    Pad(y, x, sides, pad), c.expect(y, 15, 5);
    Pad<float>(y, x, sides, tmp, pad), c.expect(y, 8, 7);
    UnPadTiling unpad;
    unpad.srcHeight = 2, unpad.srcWidth = 8;
    UnPadParams dropped = {0, 3};
    UnPad(y, x, dropped, unpad), c.expect(y, 5, 8);
    LocalTensor<uint8_t> no_memory;
    UnPad(y, x, dropped, no_memory, unpad), c.expect(y, 7, 10);
    UnPad<float>(y, x, dropped, tmp, unpad), c.expect(y, 6, 9);

    ConfusionTransposeTiling square;
    square.param1 = square.param2 = 16;
    constexpr auto only = TransposeType::TRANSPOSE_ND2ND_ONLY;
    Transpose(y, x, only, square), c.expect(y, 1, 16);
    Transpose<float>(y, x, tmp, only, square), c.expect(y, 2, 32);
    ConfusionTranspose(y, x, only, square), c.expect(y, 3, 48);
    ConfusionTranspose(y, x, tmp, only, square), c.expect(y, 4, 64);

    auto shorts = c.slot<int16_t>(3), moved = c.slot<int16_t>(4);
    Arange<int16_t>(shorts, 0, 1, 256);
    static constexpr TransDataConfig config = {DataFormat::NCDHW, DataFormat::NDC1HWC0};
    Layout plain = MakeLayout(MakeShape(1, 16, 1, 4, 4), MakeStride());
    Layout blocked = MakeLayout(MakeShape(1, 1, 1, 4, 4, 16), MakeStride());
    TransDataParams<decltype(plain), decltype(blocked)> layouts = {plain, blocked};
    TransData<config>(moved, shorts, layouts), c.expect(moved, 1, 16);
    TransData<config>(moved, shorts, tmp, layouts), c.expect(moved, 18, 33);
    ReduceXorSum(moved, shorts, shorts[16], 16), c.expect(moved, 0, 256);
    ReduceXorSum<int16_t, false>(moved, shorts, shorts[16], tmp, 4), c.expect(moved, 0, 64);

    auto mask = c.slot<uint8_t>(5);
    Duplicate<uint16_t>(mask.ReinterpretCast<uint16_t>(), 1, 32);  // Even bytes are 1.
    SelectWithBytesMaskShapeInfo rows;
    rows.firstAxis = 1, rows.srcLastAxis = rows.maskLastAxis = 32;
    Select(y, x, 50.f, mask, tmp, rows), c.expect(y, 2, 50), c.expect(y, 3, 3);
    Select<float, uint8_t, false>(y, 50.f, x, mask, tmp, rows), c.expect(y, 3, 50);
    SelectWithBytesMask(y, x, 60.f, mask, tmp, rows), c.expect(y, 2, 60);
    SelectWithBytesMask(y, 60.f, x, mask, tmp, rows), c.expect(y, 2, 2);
    DropOutShapeInfo info;
    info.firstAxis = 1, info.srcLastAxis = info.maskLastAxis = 32;
    DropOut(y, x, mask, 0.5f, info), c.expect(y, 4, 8), c.expect(y, 5, 0);
    DropOut<float, false, 3>(y, x, mask, tmp, 0.5f, info), c.expect(y, 4, 0), c.expect(y, 16, 32);
}

void reductions(Checks& c, LocalTensor<float> x, LocalTensor<float> y, LocalTensor<uint8_t> tmp)
{
    using AR = Pattern::Reduce::AR;
    using RA = Pattern::Reduce::RA;
    const uint32_t shape[] = {3, 8}, flags[] = {1, 2};
    ReduceSum<float, AR>(y, x, shape, true), c.expect(y, 1, 92);
    ReduceSum<float, RA, false>(y, x, tmp, shape, true), c.expect(y, 1, 27);
    ReduceMean<float, AR>(y, x, shape, true), c.expect(y, 1, 11.5);
    ReduceMean<float, RA>(y, x, tmp, shape, true), c.expect(y, 1, 9);
    ReduceProd<float, AR>(y, x, shape, true), c.expect(y, 0, 0);
    ReduceProd<float, RA>(y, x, tmp, shape, true), c.expect(y, 1, 153);
    ReduceMax<float, AR>(y, x, shape, true), c.expect(y, 1, 15);
    ReduceMax<float, RA>(y, x, tmp, shape, true), c.expect(y, 1, 17);
    ReduceMin<float, AR>(y, x, shape, true), c.expect(y, 1, 8);
    ReduceMin<float, RA>(y, x, tmp, shape, true), c.expect(y, 1, 1);
    ReduceAny<float, AR>(y, x, flags, true), c.expect(y, 0, 1);
    ReduceAny<float, RA>(y, x, tmp, flags, true), c.expect(y, 0, 0);
    ReduceAll<float, AR>(y, x, flags, true), c.expect(y, 0, 0);
    ReduceAll<float, RA>(y, x, tmp, flags, true), c.expect(y, 1, 1);
    // The basic calls of the same names still resolve.
    ReduceSum<float>(y, x, tmp.ReinterpretCast<float>(), 4), c.expect(y, 0, 6);
    ReduceMax(y, x, tmp.ReinterpretCast<float>(), 4, false), c.expect(y, 0, 3);

    Sum(y, x, {2, 8, 3}), c.expect(y, 1, 27);
    Sum<float, -1, true>(y, x, tmp, SumParams{1, 128, 100}), c.expect(y, 0, 4950);
    Mean(y, x, {2, 8, 3}), c.expect(y, 1, 9);
    Mean<float, float>(y, x, tmp, MeanParams{1, 128, 100}), c.expect(y, 0, 49.5);

    static constexpr CumSumConfig down = {.isLastAxis = false};
    LocalTensor<float> last = c.slot<float>(3), unused;
    CumSum(y, last, x, {2, 8}), c.expect(y, 3, 6), c.expect(last, 1, 17);
    CumSum<float, down>(y, unused, x, tmp, CumSumInfo{2, 8}), c.expect(y, 9, 10);
}

void quantisation(Checks& c, LocalTensor<float> x, LocalTensor<float> y, LocalTensor<uint8_t> tmp)
{
    auto q = c.slot<int8_t>(3, 64);
    auto twos = c.slot<float>(4, 32);
    auto h = c.slot<half>(5, 64), threes = c.slot<half>(6, 32);
    auto sums = c.slot<int32_t>(7, 64);
    Duplicate(twos, 2.f, 32), Duplicate(threes, half(3), 32), Arange(sums, 0, 1, 64);
    x.SetSize(64);
    static constexpr AscendQuantConfig fixed = {64, 0, 0, 0};
    AscendQuant(q, x, 2, 1), c.expect(q, 40, 81);
    AscendQuant(q, x, tmp, 2, 1), c.expect(q, 41, 83);
    AscendQuant<float>(q, x, 2, 1, 32), c.expect(q, 5, 11);
    AscendQuant<float, false, fixed>(q, x, tmp, 2, 0, 32), c.expect(q, 50, 100);
    AscendQuant(q, x, twos, 1.f), c.expect(q, 40, 81);
    AscendQuant(q, x, tmp, twos, 1.f), c.expect(q, 41, 83);
    AscendQuant(q, x, twos, twos), c.expect(q, 40, 82);
    AscendQuant(q, x, tmp, twos, twos), c.expect(q, 41, 84);
    AscendQuant(q, x, twos, 1.f, 32, 64), c.expect(q, 40, 81);
    AscendQuant<float>(q, x, tmp, twos, 1, 32, 64), c.expect(q, 41, 83);
    AscendQuant(q, x, twos, twos, 32, 32, 64), c.expect(q, 40, 82);
    AscendQuant(q, x, tmp, twos, twos, 32, 32, 64), c.expect(q, 41, 84);

    AscendDequant(y, sums, twos, {2, 32, 32}), c.expect(y, 40, 80);
    AscendDequant<float, float, DeQuantMode::DEQUANT_WITH_MULTI_ROW>(y, sums, twos, tmp,
                                                                     {1, 64, 32});
    c.expect(y, 31, 62);
    AscendDequant(y, sums, 3.f, {2, 32, 32}), c.expect(y, 40, 120);
    AscendDequant<float, bfloat16_t>(y, sums, bfloat16_t(3), tmp, {2, 32, 32}),
        c.expect(y, 41, 123);
    AscendDequant(y, sums, twos), c.expect(y, 63, 126);
    AscendDequant(y, sums, twos, tmp), c.expect(y, 62, 124);
    AscendDequant(y, sums, twos, 40), c.expect(y, 39, 78);
    AscendDequant(y, sums, twos, tmp, 40), c.expect(y, 38, 76);

    AscendQuant(q, x, 1, 0);
    AscendAntiQuant<int8_t, half, false>(h, q, threes, threes, 2), c.expect(h, 40, 129);
    AscendAntiQuant<int8_t, half, true>(h, q, threes, threes, tmp, 32, {2, 1, 2, 1}),
        c.expect(h, 41, 132);
    AscendAntiQuant<int8_t, half, false>(h, q, threes, tmp, 2, {1, 32, 1, 32}),
        c.expect(h, 40, 120);
    AscendAntiQuant<int8_t, half, false>(h, q, half(1), half(2), 2), c.expect(h, 40, 82);
    AscendAntiQuant<int8_t, half, false>(h, q, half(1), half(2), tmp, 2), c.expect(h, 41, 84);
    AscendAntiQuant<int8_t, half, false>(h, q, half(2), tmp, 2), c.expect(h, 40, 80);

#if __NPU_ARCH__ == 3510
    LocalTensor<float> none;
    static constexpr AntiQuantizeConfig back = {AntiQuantizePolicy::PER_TENSOR, true};
    AntiQuantize<back>(h, q, half(2), half(1), {2, 32}), c.expect(h, 40, 82);
    AntiQuantize<back>(h, q, half(2), half(1), tmp, {2, 32}), c.expect(h, 41, 84);
    static constexpr AscendAntiQuantConfig plain = {false, false};
    static constexpr auto back_by_row = AscendAntiQuantPolicy::PER_TOKEN;
    AscendAntiQuant<half, int8_t, float, plain, back_by_row>(h, q, x, none, {2, 32, 64}),
        c.expect(h, 40, 40);
    AscendAntiQuant<half, int8_t, float, plain, back_by_row>(h, q, x, none, tmp, {2, 32, 64}),
        c.expect(h, 9, 0);

    static constexpr DequantizeConfig by_row = {DequantizePolicy::PER_TOKEN};
    Dequantize<by_row>(y, sums, x[8], 0, {2, 32}), c.expect(y, 40, 360);
    Dequantize<by_row>(y, sums, x[8], none, tmp, {2, 32}), c.expect(y, 2, 16);
    static constexpr AscendDeQuantConfig along_rows = {false, 1};
    static constexpr auto groups = AscendDeQuantPolicy::PER_GROUP;
    AscendDequant<float, int32_t, float, along_rows, groups>(y, sums, x[8], none, {1, 64, 64, 32});
    c.expect(y, 40, 360);
    AscendDequant<float, int32_t, float, along_rows, groups>(y, sums, x[8], none, tmp,
                                                             {1, 64, 64, 32});
    c.expect(y, 2, 16);

    static constexpr QuantizeConfig up = {QuantizePolicy::PER_TENSOR, true, RoundMode::CAST_CEIL};
    Quantize<up>(q, x, 0.25f, 1.f, {2, 32}), c.expect(q, 41, 12);
    Duplicate(h, half(2048), 64);  // In half, 2048 times this scale is 64, and 0.01 more is lost.
    Quantize<up>(q, h, tmp, half(0.03125), half(0.01), {2, 32}), c.expect(q, 0, 64);
    static constexpr AscendQuantConfig with_offset = {true, 1};
    static constexpr auto rows = AscendQuantPolicy::PER_TOKEN;
    const AscendQuantParam matrix = {2, 32, 64};
    AscendQuant<int8_t, float, float, false, with_offset, rows>(q, x, twos, twos, matrix),
        c.expect(q, 40, 82);
    AscendQuant<int8_t, float, float, false, with_offset, rows>(q, x, tmp, twos, twos, matrix),
        c.expect(q, 41, 84);
    AscendQuant<int8_t, float, float, false, with_offset, rows>(q, x, twos, 1.f, matrix),
        c.expect(q, 40, 81);
    AscendQuant<int8_t, float, float, false, with_offset, rows>(q, x, tmp, twos, 1.f, matrix),
        c.expect(q, 41, 83);

    // Its bits for 2, 4, 6 and 8 are 64, 72, 76 and 80.
    auto tiny = q.ReinterpretCast<fp8_e4m3fn_t>();
    AscendQuant(tiny, x, 2, 0), c.expect(q, 1, 64);
    AscendQuant<fp8_e4m3fn_t, float>(tiny, x, tmp, 2, 0, 32), c.expect(q, 2, 72);
    AscendQuant(tiny, x, twos, 2.f), c.expect(q, 2, 76);
    AscendQuant(tiny, x, tmp, twos, twos), c.expect(q, 3, 80);
    AscendQuant(tiny, x, twos, 2.f, 32, 64), c.expect(q, 1, 72);
    AscendQuant(tiny, x, tmp, twos, twos, 32, 32, 64), c.expect(q, 0, 64);
#endif
}

void only_on_the_950(Checks& c, LocalTensor<float> x, LocalTensor<float> y)
{
#if __NPU_ARCH__ == 3510
    const uint32_t to[] = {2, 3, 4}, from[] = {2, 1, 4};
    BroadcastTiling tiling;
    GetBroadcastTilingInfo<float>(3, to, from, false, tiling);
    Broadcast<float, 3>(y, x, to, from, &tiling), c.expect(y, 21, 5);
    PhiloxKey key = {0, 0};
    PhiloxCounter counter = {0, 0, 0, 0};
    PhiloxRandom<10>(y, key, counter, 8), c.expect(y, 1, 0.8263413);
    PhiloxRandom<10>(y, key, counter, PhiloxRandomParams{8, 2, 4}), c.expect(y, 2, 0.6849456);
#endif
}

// The first number says that the kernel got to its end, and the rest are the lines that failed.
__global__ __aicore__ void overloads(int* lines)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    Checks c(lines);
    auto x = c.slot<float>(0), y = c.slot<float>(1);
    auto tmp = c.slot<uint8_t>(2, 8192);
    Arange(x, 0.f, 1.f, 256);
    shapes(c, x, y, tmp);
    reductions(c, x, y, tmp);
    quantisation(c, x, y, tmp);
    only_on_the_950(c, x, y);
    lines[0] = 1;
}
