// A barrier through the windows: each rank writes a token to every rank, and polls for theirs.
#include "kernel_operator.h"
#include "lib/hccl/hccl.h"

using namespace AscendC;

constexpr uint32_t SLOT = 8;  // words: one block for each rank

struct Tiling {
    Mc2InitTiling init;
};

extern "C" __global__ __aicore__ void window_barrier(GM_ADDR tokensGM, int32_t token,
                                                     GM_ADDR tilingGM)
{
    GET_TILING_DATA_WITH_STRUCT(Tiling, tiling, tilingGM);
    Hccl hccl;
    hccl.InitV2(GetHcclContext<0>(), &tiling);
    const uint32_t rank = hccl.GetRankId(), ranks = hccl.GetRankDim();
    LocalTensor<int32_t> own(TPosition::VECOUT, 0, SLOT);
    LocalTensor<int32_t> seen(TPosition::VECIN, SLOT * sizeof(int32_t), SLOT);
    GlobalTensor<int32_t> window, tokens;
    tokens.SetGlobalBuffer((__gm__ int32_t*)tokensGM);

    Duplicate(own, token, SLOT);
    PipeBarrier<PIPE_ALL>();
    for (uint32_t peer = 0; peer < ranks; ++peer) {
        window.SetGlobalBuffer((__gm__ int32_t*)hccl.GetWindowsInAddr(peer));
        DataCopy(window[rank * SLOT], own, SLOT);
    }

    window.SetGlobalBuffer((__gm__ int32_t*)hccl.GetWindowsInAddr(rank));
    for (uint32_t peer = 0; peer < ranks; ++peer) {
        do {
            DataCopy(seen, window[peer * SLOT], SLOT);
            PipeBarrier<PIPE_ALL>();
        } while (seen.GetValue(0) == 0);
        DataCopy(tokens[peer * SLOT], seen, SLOT);
        PipeBarrier<PIPE_ALL>();
    }
}
