// Gathers a row from every rank, and scales each row on a core of its own. It has a wrong offset.
#include "kernel_operator.h"
#include "lib/hccl/hccl.h"

using namespace AscendC;

constexpr uint32_t LENGTH = 32;

struct ScaleTiling {
    Mc2InitTiling init;
    Mc2CcTiling allGather;
};

extern "C" __global__ __aicore__ void scale(GM_ADDR x, GM_ADDR y, GM_ADDR workspace,
                                            GM_ADDR tilingGM)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIV_1_0);
    REGISTER_TILING_DEFAULT(ScaleTiling);
    GET_TILING_DATA(tiling, tilingGM);
    Hccl hccl;
    hccl.InitV2(GetHcclContext<0>(), &tiling);
    hccl.SetCcTilingV2(offsetof(ScaleTiling, allGather));
    hccl.Wait(hccl.AllGather<true>(x, workspace, LENGTH, HCCL_DATA_TYPE_FP32, 0));

    GlobalTensor<float> gathered, result;
    gathered.SetGlobalBuffer((__gm__ float*)(workspace + GetBlockIdx() * LENGTH));
    result.SetGlobalBuffer((__gm__ float*)y + GetBlockIdx() * LENGTH);

    LocalTensor<float> row(TPosition::VECCALC, 0, LENGTH);
    DataCopy(row, gathered, LENGTH);
    PipeBarrier<PIPE_ALL>();
    Muls(row, row, 2.0f, LENGTH);
    PipeBarrier<PIPE_ALL>();
    DataCopy(result, row, LENGTH);

    SyncAll();
    hccl.Finalize();
}
