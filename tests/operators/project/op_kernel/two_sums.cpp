#include "kernel_operator.h"
#include "lib/hccl/hccl.h"
#include "two_sums_tiling.h"

using namespace AscendC;

template <uint32_t GROUP>
__aicore__ inline void Sum(GM_ADDR x, GM_ADDR y, TwoSumsTiling& tiling, uint64_t entry)
{
    Hccl hccl;
    hccl.InitV2(GetHcclContext<GROUP>(), &tiling);
    hccl.SetCcTilingV2(entry);
    hccl.Wait(hccl.AllReduce<true>(x, y, tiling.count, HCCL_DATA_TYPE_FP32, HCCL_REDUCE_SUM));
    hccl.Finalize();
}

extern "C" __global__ __aicore__ void two_sums(GM_ADDR x, GM_ADDR across, GM_ADDR down,
                                               GM_ADDR workspace, GM_ADDR tilingGM)
{
    GET_TILING_DATA_WITH_STRUCT(TwoSumsTiling, tiling, tilingGM);
    Sum<0>(x, across, tiling, offsetof(TwoSumsTiling, across));
    Sum<1>(x, down, tiling, offsetof(TwoSumsTiling, down));
}
