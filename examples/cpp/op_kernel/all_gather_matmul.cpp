// The twin of mc2/all_gather_matmul.py.
#include "piecewise.h"

struct Tiling : PiecewiseTiling {
    TCubeTiling local;  // for the rank's own a, which is not cut into pieces
};

__global__ __mix__(1, 0) void all_gather_matmul(__gm__ half* a, __gm__ half* b,
                                                __gm__ half* gathered, __gm__ half* c,
                                                Tiling tiling)
{
    const uint64_t m = tiling.m, k = tiling.k, n = tiling.n;
    TPipe pipe;
    BlockMatmul<half> matmul;
    matmul.Init(&pipe);
    Client hccl;
    hccl.InitV2(GetHcclContext<0>(), &tiling);
    hccl.SetCcTilingV2(offsetof(Tiling, collective));
    const uint32_t rank = hccl.GetRankId(), ranks = hccl.GetRankDim();

    HcclHandle handles[2];
    for (int i = 0; i < 2; ++i) {
        const Pieces& run = tiling.runs[i];
        if (run.count > 0) {
            const uint64_t at = run.firstRow * k;
            handles[i] = hccl.AllGather<true>((GM_ADDR)(a + at), (GM_ADDR)(gathered + at),
                                              run.rows * k, HCCL_DATA_TYPE_FP16, m * k, run.count);
        }
    }

    matmul.Run(tiling.local, a, b, c + rank * m * n, m);  // this hides the first transfer

    for (int i = 0; i < 2; ++i) {
        const Pieces& run = tiling.runs[i];
        for (uint32_t piece = 0; piece < run.count; ++piece) {
            hccl.Wait(handles[i]);
            for (uint32_t peer = 0; peer < ranks; ++peer) {
                const uint64_t row = peer * m + run.firstRow + piece * run.rows;
                if (peer != rank) {
                    matmul.Run(run.cube, gathered + row * k, b, c + row * n, run.rows);
                }
            }
        }
    }
    MeetCubeCores();  // Finalize clears the counters that slower cores may still wait on
    hccl.Finalize();
}
