// The cube calls that the 950 adds. The numbers in comments are those of the results.
#include "product.h"

constexpr FixpipeConfig TO_UB = {CO2Layout::ROW_MAJOR, true};

void on_cube(Product& p)
{
    p.fetch();
    LoadData(p.a2, p.a1, LoadData2DParamsV2(0, 0, 2, 2, 2, 2, false, 0));
    for (int i = 0; i < 2; ++i) {
        LoadDataWithTranspose(p.b2[i * 512], p.b1, LoadData2dTransposeParamsV2(i, 2, 2, 0, 0, 0));
    }
    p.multiply();  // 0
    FixpipeParamsArch3510<CO2Layout::COLUMN_MAJOR> columns(32, 32, 32, 32);
    columns.params = {1, 0, 0, 1};
    Fixpipe<float, float, CFG_COLUMN_MAJOR>(p.next(), p.c, columns);  // 1
    FixpipeParamsC310<> rows(32, 32, 32, 32);
    rows.quantPre = QuantMode_t::VQF322F32_PRE;
    Fixpipe(p.next(), p.c, p.words, rows);  // 2
    rows.quantPre = NoQuant;
    rows.subBlockId = 1;
    Fixpipe<float, float, TO_UB>(ub<float>(0, 1024), p.c, rows);

    DataCopy(p.a1, p.a, Dn2NzParams(1, 32, 32, 0, 32, 32, 1, 0));
    drain();
    SetLoadDataRepeatWithStride({0, 1, 0, 2});
    LoadDataWithStride(p.a2, p.a1, p.whole<half>());
    p.multiply();  // 3

    // Ones, with scales of 2, in 64 columns.
    auto ones = at<fp8_e4m3fn_t>(TPosition::A1, 16384);
    auto scales = at<fp8_e8m0_t>(TPosition::A1, 20480);
    Fill(ones.ReinterpretCast<uint16_t>(), {1, 64, 0, 0x3838});
    Fill(scales.ReinterpretCast<uint16_t>(), {1, 2, 0, 0x8080});
    drain();
    auto a2 = at<fp8_e4m3fn_t>(TPosition::A2), b2 = at<fp8_e4m3fn_t>(TPosition::B2);
    LocalTensor<fp8_e4m3fn_t> pair[] = {a2, b2};
    for (auto dst : pair)
        LoadData(dst, ones, scales, {0, 0, 2, 2, 2, 2, false, 0}, {0, 0, 2, 1, 1, 1});
    auto bias = at<float>(TPosition::C2);
    DataCopy(bias, p.words.ReinterpretCast<float>(), 32);
    drain();
    MmadMx(p.c, a2, b2, bias, {32, 32, 64, 0, false, false});
    drain();
    MmadMx(p.c, a2, b2, {32, 32, 64, 0, false, false});
    p.store();  // 4
    DataCopyL1ToUB<float, 1>(ub<float>(4096, 32), p.words.ReinterpretCast<float>(), 32);
    DataCopyL1ToUB<float, 1>(ub<float>(4224, 32), p.words.ReinterpretCast<float>(), {1, 4, 0, 0});
    drain();
}

extern "C" __global__ __aicore__ void kernel(GM_ADDR a, GM_ADDR b, GM_ADDR out)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2);
    Product p{gm((half*)a), gm((half*)b), gm((float*)out)};
    if ASCEND_IS_AIC
        on_cube(p);
    SyncAll<false>();
    if ASCEND_IS_AIV {
        if (GetSubBlockIdx() == 1) DataCopy(p.out[5 * 1024], ub<float>(0, 1088), 1088);
    }
}
