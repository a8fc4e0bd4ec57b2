// The rows are cut into tiles. Each tile's AllReduce runs while the cores multiply the next one.
#include "kernel_operator.h"
#include "lib/hccl/hccl.h"
#include "lib/matmul_intf.h"
#include "matmul_all_reduce_tiling.h"

using namespace AscendC;

using Operand = MatmulType<TPosition::GM, CubeFormat::ND, DTYPE_X1>;
using Bias = MatmulType<TPosition::GM, CubeFormat::ND, float>;
constexpr HcclDataType WIRE_TYPE =
    ORIG_DTYPE_X1 == DT_BF16 ? HCCL_DATA_TYPE_BFP16 : HCCL_DATA_TYPE_FP16;

template <typename T>
__aicore__ inline GlobalTensor<T> At(GM_ADDR address, uint64_t element)
{
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(address) + element);
    return tensor;
}

template <bool HAS_BIAS>
__aicore__ inline void Run(GM_ADDR x1, GM_ADDR x2, GM_ADDR bias, GM_ADDR y,
                           MatmulAllReduceTiling& tiling)
{
    TPipe pipe;
    Matmul<Operand, Operand, Operand, Bias> mm;
    REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), mm, &tiling.cube);  // Cube cores go no further.

    const uint64_t rows = tiling.cube.M, n = tiling.cube.N, k = tiling.cube.Ka;
    Hccl hccl;
    hccl.InitV2(GetHcclContext<HCCL_GROUP_ID_0>(), &tiling);
    hccl.SetCcTilingV2(offsetof(MatmulAllReduceTiling, allReduce));
    const HcclHandle handle =
        hccl.AllReduce(y, y, rows * n, WIRE_TYPE, HCCL_REDUCE_SUM, tiling.tiles);

    const uint64_t share = tiling.cube.singleCoreN, column = GetBlockIdx() * share;
    for (uint64_t tile = 0; tile < tiling.tiles; ++tile) {
        if (column < n) {  // A core with no columns must still reach the barrier.
            mm.SetTail(rows, Std::min(share, n - column), k);
            mm.SetTensorA(At<DTYPE_X1>(x1, tile * rows * k));
            mm.SetTensorB(At<DTYPE_X2>(x2, column));
            if (HAS_BIAS && hccl.GetRankId() == 0) {  // The sum must hold the bias only once.
                mm.SetBias(At<float>(bias, column));
            } else {
                mm.DisableBias();
            }
            mm.IterateAll(At<DTYPE_Y>(y, tile * rows * n + column));
        }
        SyncAll();  // The whole tile is written before it is released.
        hccl.Commit(handle);
    }
    mm.End();

    for (uint32_t tile = 0; tile < tiling.tiles; ++tile) {
        hccl.Wait(handle);
    }
    SyncAll();  // Finalize clears the counters that slower cores still wait on.
    hccl.Finalize();
}

extern "C" __global__ __aicore__ void matmul_all_reduce(GM_ADDR x1, GM_ADDR x2, GM_ADDR bias,
                                                        GM_ADDR y, GM_ADDR workspace,
                                                        GM_ADDR tilingGM)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2);
    REGISTER_TILING_DEFAULT(MatmulAllReduceTiling);
    GET_TILING_DATA(tiling, tilingGM);
    if (TILING_KEY_IS(0)) {
        Run<false>(x1, x2, bias, y, tiling);
    } else if (TILING_KEY_IS(1)) {
        Run<true>(x1, x2, bias, y, tiling);
    }
}
