// The twin of mc2/matmul_all_reduce.py.
#include "piecewise.h"

extern "C" __global__ __aicore__ void matmul_all_reduce(GM_ADDR aGM, GM_ADDR bGM, GM_ADDR yGM,
                                                        GM_ADDR tilingGM)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_0);
    GET_TILING_DATA_WITH_STRUCT(PiecewiseTiling, tiling, tilingGM);
    auto a = (__gm__ half*)aGM, b = (__gm__ half*)bGM, y = (__gm__ half*)yGM;
    const uint64_t k = tiling.k, n = tiling.n;
    TPipe pipe;
    BlockMatmul<half> matmul;
    matmul.Init(&pipe);

    const bool communicates = GetBlockIdx() == 0;  // the other cores never touch Hccl
    Client hccl;
    HcclHandle handles[2];
    if (communicates) {
        hccl.InitV2(GetHcclContext<0>(), &tiling);
        hccl.SetCcTilingV2(offsetof(PiecewiseTiling, collective));
        for (int i = 0; i < 2; ++i) {
            const Pieces& run = tiling.runs[i];
            if (run.count > 0) {
                GM_ADDR rows = (GM_ADDR)(y + run.firstRow * n);
                handles[i] = hccl.AllReduce(rows, rows, run.rows * n, HCCL_DATA_TYPE_FP16,
                                            HCCL_REDUCE_SUM, run.count);
            }
        }
    }

    for (int i = 0; i < 2; ++i) {
        const Pieces& run = tiling.runs[i];
        for (uint32_t piece = 0; piece < run.count; ++piece) {
            const uint64_t row = run.firstRow + piece * run.rows;
            matmul.Run(run.cube, a + row * k, b, y + row * n, run.rows);
            MeetCubeCores();  // Commit waits for no core and no pipe
            if (communicates) {
                hccl.Commit(handles[i]);
            }
        }
    }

    if (communicates) {
        for (int i = 0; i < 2; ++i) {
            for (uint32_t piece = 0; piece < tiling.runs[i].count; ++piece) {
                hccl.Wait(handles[i]);
            }
        }
        hccl.Finalize();
    }
}
