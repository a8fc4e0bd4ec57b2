// The cube calls of the A2 and A3. The numbers in comments are those of the results.
#include "product.h"

constexpr IsResetLoad3dConfig KEEP = {false, false};

extern "C" __global__ __aicore__ void kernel(GM_ADDR a, GM_ADDR b, GM_ADDR out)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIC_ONLY);
    Product p{gm((half*)a), gm((half*)b), gm((float*)out)};
    p.fetch();
    SetHF32Mode(false);
    SetHF32Mode(HF32Mode::DISABLE);
    SetHF32TransMode(HF32TransMode::NEAREST_EVEN);
    SetHF32TransMode(true);
    SetMMRowMajor();
    SetMMColumnMajor();
    SetMMLayoutTransform(true);
    SetLoadDataBoundary(0);
    SetLoadDataRepeat({0, 1, 0});
    for (int i = 0; i < 2; ++i) {
        LoadData(p.a2[i * 512], p.a1, LoadData2dParams(i, 2, 2, 0, 0, false, 0));
        LoadDataWithTranspose(p.b2[i * 512], p.b1, {i, 2, 2, 0, 0, 0});
    }
    p.multiply();  // 0

    const uint8_t pads[4] = {};
    LoadData<half>(p.a2, p.b1, p.whole<half>());
    SetFmatrix(2, 16, pads, FmatrixMode::FMATRIX_LEFT);
    SetLoadDataPaddingValue(half(0));
    auto params = p.whole<half>();
    params.l1W = 0;
    LoadData<half, KEEP>(p.b2, p.a1, params);
    p.multiply();  // 1

    LoadData3DParamsV2Pro packed;
    packed.channelSize = 32;
    packed.extConfig = 32 << 16 | 32;
    LoadData(p.a2, p.a1, packed);
    InitConstValue(p.b2, InitConstValueParams<half>(1, 4, 0, 1));
    auto row = at<half>(TPosition::C1, 4096);
    auto bias = at<float>(TPosition::C2);
    DataCopy(row, p.b, {1, 2, 0, 0}, DataCopyEnhancedParams());
    drain();
    DataCopy(bias, row, {1, 1, 0, 0});
    drain();
    Mmad(p.c, p.a2, p.b2, bias, MmadParams(32, 32, 32, 0, false, false));
    p.store();  // 2

    Mmad(p.c, p.a2, p.b2, MmadParams(32, 32, 32, true, 0, false, false, false));
    Fixpipe<float, float, CFG_NZ>(p.next(), p.c, FixpipeParamsV220(32, 32, 32, 64, true));  // 3
    FixpipeParams<float> early(2, 64, 0, 32);
    early.nz2ndParams = {1, 0, 0, true, 32};
    Fixpipe(p.next(), p.c, early);  // 4
    SetFixpipeNz2ndFlag(1, 0, 0);
    DataCopy(p.next(), p.c, DataCopyCO12DstParams(32, 32, 32, 32, NoQuant, 0, false, true));  // 5

    // These four give bytes, in one result.
    auto bytes = p.next().ReinterpretCast<uint8_t>();
    Fixpipe(bytes, p.c, p.words, {32, 32, 32, 32, true, QuantMode_t::VQF322B8_PRE, 0, 1, 0, 0, 0});
    early.quantParams = {VQF322B8_PRE};
    Fixpipe(bytes[1024], p.c, p.words, early);
    auto table = at<uint64_t>(TPosition::C2PIPE2GM);
    DataCopy(table, p.words, 32);
    SetFixPipeConfig(table);
    SetFixPipeConfig(LocalTensor<uint64_t>(), table, false);
    SetFixpipePreQuantFlag(ONE);
    drain();
    DataCopy(bytes[2048], p.c, DataCopyCO12DstParams(32, 32, 32, 32, VQF322B8_PRE, 0, false, true));
    DataCopy(bytes[3072], p.c, DataCopyCO12DstParams(32, 32, 32, 32, QF322B8_PRE, 0, false, true));

    // Ones times ones, of which a sparse B keeps half.
    auto ones = at<int8_t>(TPosition::B1, 16384);
    Fill(ones.ReinterpretCast<int16_t>(), {1, 32, 0, 0x0101});
    Fill(ones[1024].ReinterpretCast<int16_t>(), {1, 8, 0, 0});
    Fill(p.a2.ReinterpretCast<int16_t>(), {1, 4, 0, 0x0101});
    drain();
    auto sums = at<int32_t>(TPosition::CO1);
    LoadDataWithSparse(at<int8_t>(TPosition::B2), ones, ones[1024].ReinterpretCast<uint8_t>(),
                       {0, 2, 0, 0, 0, 0, 0});
    drain();
    MmadWithSparse(sums, at<int8_t>(TPosition::A2), at<int8_t>(TPosition::B2),
                   {32, 32, 64, 0, false, true});
    Fixpipe(p.next().ReinterpretCast<int32_t>(), sums, {32, 32, 32, 32, false});  // 7
}
