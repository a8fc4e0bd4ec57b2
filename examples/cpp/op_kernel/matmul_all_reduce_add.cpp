// y = residual + (sum over ranks of a @ b). Each tile's AllReduce overlaps the next tile's Matmul.
#include "c_api/asc_simd.h"
#include "kernel_operator.h"
#include "lib/hccl/hccl.h"
#include "lib/matmul_intf.h"

using namespace AscendC;

constexpr uint32_t TILES = 4;
constexpr uint32_t LANES = 128;  // halves in one vector register

struct Tiling {
    Mc2InitTiling init;
    Mc2CcTiling allReduce;
    TCubeTiling cube;
};

__simd_vf__ inline void AddVectors(__ubuf__ half* dst, __ubuf__ half* src0, __ubuf__ half* src1,
                                   uint16_t vectors)
{
    vector_half x, y;
    vector_bool mask = asc_create_mask_b16(PAT_ALL);
    for (uint16_t i = 0; i < vectors; ++i) {
        addr_reg offset = asc_update_addr_reg_b16(LANES);
        asc_loadalign(x, src0, offset);
        asc_loadalign(y, src1, offset);
        asc_add(x, x, y, mask);
        asc_storealign(dst, x, offset, mask);
    }
}

__aicore__ inline LocalTensor<half> Load(TQue<TPosition::VECIN, 1>& queue,
                                         GlobalTensor<half> source, uint32_t count)
{
    LocalTensor<half> tensor = queue.AllocTensor<half>();
    DataCopy(tensor, source, count);
    queue.EnQue(tensor);
    return queue.DeQue<half>();
}

extern "C" __global__ __aicore__ void matmul_all_reduce_add(GM_ADDR aGM, GM_ADDR bGM,
                                                            GM_ADDR residualGM, GM_ADDR yGM,
                                                            GM_ADDR tilingGM)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2);
    REGISTER_TILING_DEFAULT(Tiling);
    GET_TILING_DATA(tiling, tilingGM);
    const uint32_t n = tiling.cube.N, k = tiling.cube.Ka, tileM = tiling.cube.singleCoreM;
    GlobalTensor<half> a, b, residual, y;
    a.SetGlobalBuffer(reinterpret_cast<__gm__ half*>(aGM));
    b.SetGlobalBuffer(reinterpret_cast<__gm__ half*>(bGM));
    residual.SetGlobalBuffer(reinterpret_cast<__gm__ half*>(residualGM));
    y.SetGlobalBuffer(reinterpret_cast<__gm__ half*>(yGM));

    TPipe pipe;
    using Half = MatmulType<TPosition::GM, CubeFormat::ND, half>;
    Matmul<Half, Half, Half> mm;
    REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), mm, &tiling.cube);  // cube cores stay in here

    Hccl hccl;
    hccl.InitV2(GetHcclContext<HCCL_GROUP_ID_0>(), &tiling);
    if (hccl.SetCcTilingV2(offsetof(Tiling, allReduce)) != HCCL_SUCCESS) {
        return;
    }
    HcclHandle handle =
        hccl.AllReduce(yGM, yGM, tileM * n, HCCL_DATA_TYPE_FP16, HCCL_REDUCE_SUM, TILES);

    const uint32_t core = GetBlockIdx(), column = core * tiling.cube.singleCoreN;
    for (uint32_t tile = 0; tile < TILES; ++tile) {
        mm.SetOrgShape(tiling.cube.M, n, k);
        mm.SetTensorA(a[tile * tileM * k]);
        mm.SetTensorB(b[column]);
        mm.IterateAll(y[tile * tileM * n + column]);
        SyncAll();  // the whole tile is written before it is released
        hccl.Commit(handle);
    }
    mm.End();

    const uint32_t count = tileM * n / (GetBlockNum() * GetTaskRatio());
    TQue<TPosition::VECIN, 1> sums, residuals;
    TQue<TPosition::VECOUT, 1> results;
    pipe.InitBuffer(sums, 1, count * sizeof(half));
    pipe.InitBuffer(residuals, 1, count * sizeof(half));
    pipe.InitBuffer(results, 1, count * sizeof(half));
    for (uint32_t tile = 0; tile < TILES; ++tile) {
        hccl.Wait(handle);
        const uint32_t start = tile * tileM * n + core * count;
        LocalTensor<half> summed = Load(sums, y[start], count);
        LocalTensor<half> extra = Load(residuals, residual[start], count);
        LocalTensor<half> result = results.AllocTensor<half>();
        asc_vf_call<AddVectors>((__ubuf__ half*)result.GetPhyAddr(),
                                (__ubuf__ half*)summed.GetPhyAddr(),
                                (__ubuf__ half*)extra.GetPhyAddr(), count / LANES);
        sums.FreeTensor(summed);
        residuals.FreeTensor(extra);
        results.EnQue(result);
        result = results.DeQue<half>();
        DataCopy(y[start], result, count);
        results.FreeTensor(result);
    }
    SyncAll();  // Finalize clears the counters that slower cores still wait on
    hccl.Finalize();
}
