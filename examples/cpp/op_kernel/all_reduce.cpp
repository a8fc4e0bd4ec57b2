// The smallest Hccl kernel, with the parameters that the vendor's operator template gives one.
#include "kernel_operator.h"
#include "lib/hccl/hccl.h"

using namespace AscendC;

struct AllReduceTiling {
    Mc2InitTiling init;
    Mc2CcTiling allReduce;
    uint64_t count;
};

extern "C" __global__ __aicore__ void all_reduce(GM_ADDR x, GM_ADDR y, GM_ADDR workspace,
                                                 GM_ADDR tilingGM)
{
    REGISTER_TILING_DEFAULT(AllReduceTiling);
    GET_TILING_DATA(tiling, tilingGM);
    constexpr auto type =
        IsSameType<DTYPE_X, half>::value ? HCCL_DATA_TYPE_FP16 : HCCL_DATA_TYPE_FP32;

    Hccl hccl;
    hccl.InitV2(GetHcclContext<0>(), &tiling);
    hccl.SetCcTilingV2(offsetof(AllReduceTiling, allReduce));
    hccl.Wait(hccl.AllReduce<true>(x, y, tiling.count, type, HCCL_REDUCE_SUM));
    hccl.Finalize();
}
