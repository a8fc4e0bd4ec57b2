#include "kernel_operator.h"

using namespace AscendC;

extern "C" __global__ __aicore__ void faulty(GM_ADDR x, GM_ADDR y, GM_ADDR workspace,
                                             GM_ADDR tiling)
{
    LocalTensor<float> ones(TPosition::VECIN, 0, 16);
    GlobalTensor<float> scratch;
    scratch.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(GetUserWorkspace(workspace)));
    Duplicate(ones, 1.0f, 16);
    PipeBarrier<PIPE_ALL>();
    DataCopy(scratch, ones, 16);
}
