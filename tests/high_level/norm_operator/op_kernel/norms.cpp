// Every normalisation of x, with a sharedTmpBuffer and then without. Gamma is 2, and beta is 1.
#include "kernel_operator.h"
using namespace AscendC;

constexpr int SIZE = 8 * 16;
constexpr float EPSILON = 0.125;

template <typename Tiling, typename... Scratch>
__aicore__ void normalise(GlobalTensor<float> out, LocalTensor<float> x, Tiling& tiling,
                          Scratch... tmp)
{
    auto y = x[SIZE], mean = x[2 * SIZE], variance = x[3 * SIZE], gamma = x[4 * SIZE],
         beta = x[5 * SIZE];
    auto other = x[6 * SIZE], counts = x[7 * SIZE];
    Duplicate(gamma, 2.f, SIZE), Duplicate(beta, 1.f, SIZE),
        Duplicate(counts.ReinterpretCast<int>(), 1, SIZE);
    int done = 0;
    auto keep = [&](int count = SIZE) {
        PipeBarrier<PIPE_ALL>(), DataCopy(out[SIZE * done++], y, count), PipeBarrier<PIPE_ALL>();
        Duplicate(y, 0.f, SIZE);
    };
    RmsNorm<float, false>(y, x, gamma, tmp..., EPSILON, tiling.rms), keep();
    DeepNorm(y, mean, variance, x, x, beta, gamma, tmp..., 2.f, EPSILON, tiling.deep), keep();
    BatchNorm(y, mean, variance, x, gamma, beta, tmp..., EPSILON, tiling.batch), keep();
    GroupNorm(y, mean, variance, x, gamma, beta, tmp..., EPSILON, tiling.group), keep();
    LayerNorm<float, float>(y, mean, other, x, gamma, beta, EPSILON, tmp..., {8, 16, 16},
                            tiling.separate),
        keep();
    LayerNorm<float, false>(y, mean, variance, x, gamma, beta, tmp..., EPSILON, tiling.layer),
        keep();
    LocalTensor<float> none;
    Normalize<float, float, false, NLCFG_NOBETA>(y, other, mean, variance, x, gamma, none, tmp...,
                                                 EPSILON, {8, 16, 16});
    keep();
    LayerNormGrad(other, y, x, x, variance, mean, gamma, tmp..., EPSILON, tiling.grad), keep();
    LayerNormGradBeta(y, y[16], x, x, tmp..., tiling.beta), keep(32);

    Duplicate(other, 0.f, SIZE);
    WelfordUpdate(mean, variance, other, other, x, tmp..., {1, SIZE, SIZE, 1.f});
    DataCopy(y, mean, SIZE), keep();
    WelfordFinalizePara para = {1, SIZE, 1, SIZE, 0, 0, 1.f / SIZE, 1.f / SIZE};
    WelfordFinalize(other, y, mean, variance, tmp..., para), keep(8);
    para.abRec = 0;  // Only the form without counts uses it.
    WelfordFinalize(y, other, mean, variance, counts.ReinterpretCast<int>(), tmp..., para), keep(8);
}

extern "C" __global__ __aicore__ void norms(GM_ADDR x, GM_ADDR y, GM_ADDR workspace,
                                            GM_ADDR tilingData)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    GET_TILING_DATA(tiling, tilingData);
    TPipe pipe;
    TBuf<> data, scratch;
    pipe.InitBuffer(data, 8 * SIZE * sizeof(float)), pipe.InitBuffer(scratch, 16384);
    GlobalTensor<float> in, out;
    in.SetGlobalBuffer((__gm__ float*)x), out.SetGlobalBuffer((__gm__ float*)y);
    DataCopy(data.Get<float>(), in, SIZE), PipeBarrier<PIPE_ALL>();
    normalise(out, data.Get<float>(), tiling, scratch.Get<uint8_t>());
    normalise(out[12 * SIZE], data.Get<float>(), tiling);
}
