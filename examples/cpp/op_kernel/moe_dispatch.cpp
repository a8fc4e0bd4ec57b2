// MoE dispatch for the A3, built with --cce-auto-sync=off. Each token goes straight into the
// windows of the ranks that hold its experts. There is no Hccl object and no host barrier.
#include "moe.h"

class Dispatch {
public:
    __aicore__ inline explicit Dispatch(const MoeTiling& tiling)
        : tiling_(tiling), context_((__gm__ HcclContext*)GetHcclContext<HCCL_GROUP_ID_0>()),
          rank_(context_->rank), ranks_(context_->ranks), queues_(ranks_ * tiling.localExperts),
          rowBytes_(tiling.hidden * sizeof(bfloat16_t)), messageBytes_(rowBytes_ + BLOCK_BYTES),
          message_(Allocate<uint8_t>(messageBytes_)), block_(Allocate<int32_t>(BLOCK_WORDS))
    {}

    // A fast rank can be a round ahead, so rounds alternate between two halves of each window.
    __aicore__ inline void ChooseHalf()
    {
        auto rounds =
            At<int32_t>(Windows(rank_)->status + ROUND_WORDS + GetBlockIdx() * BLOCK_BYTES);
        DataCopy(block_, rounds, BLOCK_WORDS);
        Fence<HardEvent::MTE2_S>();
        half_ = block_.GetValue(0);
        block_.SetValue(0, 1 - half_);
        Fence<HardEvent::S_MTE3>();
        DataCopy(rounds, block_, BLOCK_WORDS);
        Fence<HardEvent::MTE3_S>();
    }

    // The cores share out the experts. Each sends an expert's tokens, and then their number.
    __aicore__ inline void Send(GM_ADDR x, GM_ADDR expertIds)
    {
        uint32_t pairs = tiling_.tokens * tiling_.topK;
        auto ids = Allocate<int32_t>(pairs);
        Load(ids, At<int32_t>(expertIds), pairs);
        Fence<HardEvent::MTE2_S>();
        auto origin = message_[rowBytes_].ReinterpretCast<int32_t>();
        for (uint32_t expert = GetBlockIdx(); expert < queues_; expert += GetBlockNum()) {
            uint32_t peer = expert / tiling_.localExperts, sent = 0;
            uint32_t queue = expert % tiling_.localExperts * ranks_ + rank_;
            for (uint32_t pair = 0; pair < pairs; ++pair) {
                if (ids.GetValue(pair) != expert) continue;
                DataCopy(message_, At<uint8_t>(x + pair / tiling_.topK * rowBytes_), rowBytes_);
                origin.SetValue(FROM_RANK, rank_);
                origin.SetValue(FROM_PAIR, pair);
                Fence<HardEvent::MTE2_MTE3>();
                DataCopy(Slot(peer, queue, sent++), message_, messageBytes_);
                Fence<HardEvent::MTE3_S>();
            }
            block_.ReinterpretCast<float>().SetValue(0, 1.0f);
            block_.SetValue(1, sent);
            Fence<HardEvent::S_MTE3>();
            DataCopy(At<int32_t>(Flag(peer, queue)), block_, BLOCK_WORDS);
            Fence<HardEvent::MTE3_S>();
        }
    }

    // A queue holds one rank's tokens for one local expert. The cores share those out as well.
    __aicore__ inline void Receive(GM_ADDR rows, GM_ADDR origins, GM_ADDR counts)
    {
        uint32_t share = Ceil(queues_, GetBlockNum()), first = min(GetBlockIdx() * share, queues_);
        uint32_t own = min(share, queues_ - first);
        FlagWaiter waiter(share);
        auto lengths = Allocate<int32_t>(queues_);
        if (own) {
            waiter.Wait(Flag(rank_, first), own);
            for (uint32_t i = 0; i < own; ++i) {
                lengths.SetValue(
                    i, waiter.flags.ReinterpretCast<int32_t>().GetValue(i * BLOCK_WORDS + 1));
            }
            Fence<HardEvent::S_MTE3>();
            Store(At<int32_t>(counts)[first], lengths, own);
        }
        SyncAll();
        Load(lengths, At<int32_t>(counts), queues_);
        Fence<HardEvent::MTE2_S>();
        uint32_t row = 0;
        for (uint32_t queue = 0; own && queue < first + own; ++queue) {
            uint32_t length = lengths.GetValue(queue);
            for (uint32_t i = 0; queue >= first && i < length; ++i) {
                DataCopy(message_, Slot(rank_, queue, i), messageBytes_);
                Fence<HardEvent::MTE2_MTE3>();
                DataCopy(At<uint8_t>(rows + (row + i) * rowBytes_), message_, rowBytes_);
                auto origin = message_[rowBytes_].ReinterpretCast<int32_t>();
                Store(At<int32_t>(origins)[(row + i) * ORIGIN_WORDS], origin, ORIGIN_WORDS);
                Fence<HardEvent::MTE3_MTE2>();
            }
            row += length;
        }
    }

private:
    __aicore__ inline __gm__ PeerWindows* Windows(uint32_t rank)
    {
        return context_->peers[rank].onDevice;
    }

    __aicore__ inline GlobalTensor<uint8_t> Slot(uint32_t rank, uint32_t queue, uint32_t place)
    {
        uint64_t start = half_ * context_->windowSize / 2;
        return At<uint8_t>(Windows(rank)->in + start +
                           uint64_t(queue * tiling_.tokens + place) * messageBytes_);
    }

    __aicore__ inline GM_ADDR Flag(uint32_t rank, uint32_t queue)
    {
        return Windows(rank)->status + DISPATCH_FLAGS + half_ * DISPATCH_FLAGS_HALF +
               queue * BLOCK_BYTES;
    }

    const MoeTiling& tiling_;
    __gm__ HcclContext* context_;
    uint32_t rank_, ranks_, queues_, rowBytes_, messageBytes_, half_ = 0;
    LocalTensor<uint8_t> message_;
    LocalTensor<int32_t> block_;
};

// The rows come out by local expert, then by sending rank. `counts` has the same order.
extern "C" __global__ __aicore__ void moe_dispatch(GM_ADDR x, GM_ADDR expertIds, GM_ADDR rows,
                                                   GM_ADDR origins, GM_ADDR counts,
                                                   GM_ADDR tilingGm)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIV_1_0);
    GET_TILING_DATA_WITH_STRUCT(MoeTiling, tiling, tilingGm);
    TPipe pipe;
    Dispatch dispatch(tiling);
    dispatch.ChooseHalf();
    dispatch.Send(x, expertIds);
    dispatch.Receive(rows, origins, counts);
}
