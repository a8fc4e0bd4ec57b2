// The two loops by which the cost of a call and of a scalar access is measured.
#include "kernel_operator.h"

using namespace AscendC;

constexpr uint32_t TILE = 2048;

extern "C" __global__ __aicore__ void queued_tiles(GM_ADDR xGm, GM_ADDR yGm, uint32_t count)
{
    GlobalTensor<float> x, y;
    x.SetGlobalBuffer((__gm__ float*)xGm);
    y.SetGlobalBuffer((__gm__ float*)yGm);
    TPipe pipe;
    TQue<TPosition::VECIN, 2> inQueue;
    TQue<TPosition::VECOUT, 2> outQueue;
    pipe.InitBuffer(inQueue, 2, TILE * sizeof(float));
    pipe.InitBuffer(outQueue, 2, TILE * sizeof(float));
    for (uint32_t start = 0; start < count; start += TILE) {
        LocalTensor<float> in = inQueue.AllocTensor<float>();
        DataCopy(in, x[start], TILE);
        inQueue.EnQue(in);

        in = inQueue.DeQue<float>();
        LocalTensor<float> out = outQueue.AllocTensor<float>();
        Muls(out, in, 2.0f, TILE);
        Adds(out, out, 1.0f, TILE);
        outQueue.EnQue(out);
        inQueue.FreeTensor(in);

        out = outQueue.DeQue<float>();
        DataCopy(y[start], out, TILE);
        outQueue.FreeTensor(out);
    }
}

extern "C" __global__ __aicore__ void scalar_tiles(GM_ADDR xGm, GM_ADDR yGm, uint32_t count)
{
    GlobalTensor<float> x, y;
    x.SetGlobalBuffer((__gm__ float*)xGm);
    y.SetGlobalBuffer((__gm__ float*)yGm);
    LocalTensor<float> staged(TPosition::VECCALC, 0, TILE);
    for (uint32_t start = 0; start < count; start += TILE) {
        for (uint32_t i = 0; i < TILE; ++i) {
            staged.SetValue(i, x.GetValue(start + i) * 2.0f);
        }
        for (uint32_t i = 0; i < TILE; ++i) {
            y.SetValue(start + i, staged.GetValue(i) + 1.0f);
        }
    }
}
