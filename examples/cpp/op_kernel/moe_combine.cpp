// MoE combine for the A3, built with --cce-auto-sync=off. Each expert's row goes back to the rank
// of its token, which adds up the token's rows by their weights.
//
// One half of the window is enough here. A rank sends a row back only after it has been sent the
// token, and by then the token's rank has finished the round before.
#include "moe.h"

__aicore__ inline void SendBack(const MoeTiling& tiling, __gm__ HcclContext* context, GM_ADDR rows,
                                GM_ADDR origins, GM_ADDR counts)
{
    uint32_t queues = context->ranks * tiling.localExperts, total = 0;
    auto lengths = Allocate<int32_t>(queues), origin = Allocate<int32_t>(ORIGIN_WORDS);
    auto row = Allocate<bfloat16_t>(tiling.hidden);
    auto flag = Allocate<float>(BLOCK_WORDS);
    flag.SetValue(0, 1.0f);  // The rest of the block is padding, which nobody uses.
    Load(lengths, At<int32_t>(counts), queues);
    Fence<HardEvent::MTE2_S>();
    for (uint32_t queue = 0; queue < queues; ++queue) total += lengths.GetValue(queue);
    for (uint32_t i = GetBlockIdx(); i < total; i += GetBlockNum()) {
        Load(origin, At<int32_t>(origins)[i * ORIGIN_WORDS], ORIGIN_WORDS);
        DataCopy(row, At<bfloat16_t>(rows)[i * tiling.hidden], tiling.hidden);
        Fence<HardEvent::MTE2_S>();
        __gm__ PeerWindows* peer = context->peers[origin.GetValue(FROM_RANK)].onDevice;
        uint32_t pair = origin.GetValue(FROM_PAIR);
        DataCopy(At<bfloat16_t>(peer->out)[pair * tiling.hidden], row, tiling.hidden);
        PipeBarrier<PIPE_MTE3>();
        DataCopy(At<float>(peer->status + COMBINE_FLAGS + pair * BLOCK_BYTES), flag, BLOCK_WORDS);
        Fence<HardEvent::MTE3_MTE2>();
    }
}

__aicore__ inline void AddUp(const MoeTiling& tiling, __gm__ PeerWindows* own, GM_ADDR weightsGm,
                             GM_ADDR y)
{
    uint32_t hidden = tiling.hidden, topK = tiling.topK;
    FlagWaiter waiter(topK);
    auto weights = Allocate<float>(topK), wide = Allocate<float>(hidden);
    auto sum = Allocate<float>(hidden);
    auto row = Allocate<bfloat16_t>(hidden), result = Allocate<bfloat16_t>(hidden);
    for (uint32_t token = GetBlockIdx(); token < tiling.tokens; token += GetBlockNum()) {
        Load(weights, At<float>(weightsGm)[token * topK], topK);
        Duplicate(sum, 0.0f, hidden);
        waiter.Wait(own->status + COMBINE_FLAGS + token * topK * BLOCK_BYTES, topK);
        for (uint32_t k = 0; k < topK; ++k) {
            DataCopy(row, At<bfloat16_t>(own->out)[(token * topK + k) * hidden], hidden);
            Fence<HardEvent::MTE2_V>();
            Cast(wide, row, RoundMode::CAST_NONE, hidden);
            PipeBarrier<PIPE_V>();
            Axpy(sum, wide, weights.GetValue(k), hidden);
            Fence<HardEvent::V_MTE2>();
        }
        PipeBarrier<PIPE_V>();
        Cast(result, sum, RoundMode::CAST_RINT, hidden);
        Fence<HardEvent::V_MTE3>();
        DataCopy(At<bfloat16_t>(y)[token * hidden], result, hidden);
        Fence<HardEvent::MTE3_V>();
    }
}

extern "C" __global__ __aicore__ void moe_combine(GM_ADDR rows, GM_ADDR origins, GM_ADDR counts,
                                                  GM_ADDR weights, GM_ADDR y, GM_ADDR tilingGm)
{
    GET_TILING_DATA_WITH_STRUCT(MoeTiling, tiling, tilingGm);
    TPipe pipe;
    auto context = (__gm__ HcclContext*)GetHcclContext<HCCL_GROUP_ID_0>();
    SendBack(tiling, context, rows, origins, counts);
    AddUp(tiling, context->peers[context->rank].onDevice, weights, y);
}
