#include "kernel_operator.h"

using namespace AscendC;

extern "C" __global__ __aicore__ void affine(GM_ADDR x, GM_ADDR shift, GM_ADDR y, GM_ADDR workspace,
                                             GM_ADDR tilingGM)
{
    GET_TILING_DATA(tiling, tilingGM);
    const uint32_t length = tiling.share.length, row = GetBlockIdx();
    GlobalTensor<DTYPE_X> xs, shifts, ys;
    xs.SetGlobalBuffer(reinterpret_cast<__gm__ DTYPE_X*>(x) + row * length);
    ys.SetGlobalBuffer(reinterpret_cast<__gm__ DTYPE_Y*>(y) + row * length);
    LocalTensor<DTYPE_X> values(TPosition::VECIN, 0, length),
        shifted(TPosition::VECIN, 4096, length);

    DataCopy(values, xs, length);
    if (TILING_KEY_IS(10)) {
        Duplicate(shifted, DTYPE_X(0), length);
    } else if (TILING_KEY_IS(11)) {
        shifts.SetGlobalBuffer(reinterpret_cast<__gm__ DTYPE_SHIFT*>(shift));
        DataCopy(shifted, shifts, length);
    }
    PipeBarrier<PIPE_ALL>();
    Muls(values, values, DTYPE_X(tiling.alpha), length);
    Adds(values, values, DTYPE_X(tiling.offsets[row]), length);  // It relies on auto-sync.
    Add(values, values, shifted, length);
    PipeBarrier<PIPE_ALL>();
    DataCopy(ys, values, length);
}
