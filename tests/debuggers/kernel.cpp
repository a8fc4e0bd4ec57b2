#include "kernel_operator.h"
using namespace AscendC;
// clang-format off: the tests name its lines by their numbers.
__simd_vf__ inline void twice(__ubuf__ float* p) {
    vector_bool mask = asc_create_mask_b32(PAT_ALL);
    for (uint16_t i = 0; i < 8; ++i) {
        vector_float r;
        asc_loadalign(r, p + i * 64);
        asc_add(r, r, r, mask);
        asc_storealign(p + i * 64, r, mask);
    }
}
extern "C" __global__ __aicore__ void kernel(GM_ADDR x, GM_ADDR y) {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIV_1_0);
    int block = GetBlockIdx();
    GlobalTensor<half> xGm;
    xGm.SetGlobalBuffer((__gm__ half*)x + 16 * block, 16);
    TPipe pipe;
    TQue<TPosition::VECIN, 1> queue;
    pipe.InitBuffer(queue, 1, 64);
    LocalTensor<half> xLocal = queue.AllocTensor<half>();
    DataCopy(xLocal, xGm, 16);
    SyncAll();
    PipeBarrier<PIPE_ALL>();
    half first = xLocal.GetValue(1);
    __gm__ float* out = (__gm__ float*)y + 64 * block;
    for (int i = 0; i < 20; ++i) out[i] = i + 0.5f;
    LocalTensor<float> f(TPosition::VECCALC, 1024, 512);
    Duplicate(f, 1.5f, 512);
    PipeBarrier<PIPE_ALL>();
    twice((__ubuf__ float*)f.GetPhyAddr());
    LocalTensor<bfloat16_t> brain(TPosition::VECOUT, 4096, 16);
    for (int i = 0; i < 12; ++i) brain.SetValue(i, bfloat16_t(i * 0.1f));
    out[32] = -1;
    queue.FreeTensor(xLocal);
}
