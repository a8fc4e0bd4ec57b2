// What MoE dispatch and combine share: the tiling, the A3's Hccl context, and the windows' layout.
#pragma once
#include "kernel_operator.h"

using namespace AscendC;

struct MoeTiling {
    uint32_t tokens;  // On each rank.
    uint32_t hidden;  // A multiple of 16.
    uint32_t topK;
    uint32_t localExperts;  // On each rank.
};

// The vendor has no header for the context, so a kernel declares the members that it needs.
struct PeerWindows {
    uint32_t rank, worldRank;
    GM_ADDR in;
    GM_ADDR out;
    GM_ADDR status;
};

struct HcclContext {
    uint64_t workspace, workspaceSize;
    uint32_t rank, ranks;
    uint64_t windowSize;
    uint8_t unused[2952];
    struct {
        uint64_t onHost;
        __gm__ PeerWindows* onDevice;
    } peers[128];
};

constexpr uint32_t BLOCK_BYTES = 32, BLOCK_WORDS = 8;

// The status window: a flag is a block whose first word is 1.0f, and whose second may be a count.
constexpr uint32_t DISPATCH_FLAGS = 0, DISPATCH_FLAGS_HALF = 128 << 10;
constexpr uint32_t COMBINE_FLAGS = 256 << 10;
constexpr uint32_t ROUND_WORDS = 768 << 10;  // Each core counts the rounds in a block of its own.

// Where a dispatched token came from. It travels after the token, padded to a block.
enum Origin { FROM_RANK, FROM_PAIR, ORIGIN_WORDS };

template <HardEvent event>
__aicore__ inline void Fence()
{
    int32_t id = GetTPipePtr()->FetchEventID(event);
    SetFlag<event>(id);
    WaitFlag<event>(id);
}

template <typename T>
__aicore__ inline GlobalTensor<T> At(GM_ADDR address)
{
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer((__gm__ T*)address);
    return tensor;
}

template <typename T>
__aicore__ inline LocalTensor<T> Allocate(uint32_t elements)
{
    TBuf<> buffer;
    GetTPipePtr()->InitBuffer(buffer, elements * sizeof(T));
    return buffer.Get<T>();
}

template <typename T>
__aicore__ inline void Load(LocalTensor<T> to, GlobalTensor<T> from, uint32_t elements)
{
    DataCopyPad(to, from, DataCopyExtParams{1, uint32_t(elements * sizeof(T)), 0, 0, 0},
                {false, 0, 0, 0});
}

template <typename T>
__aicore__ inline void Store(GlobalTensor<T> to, LocalTensor<T> from, uint32_t elements)
{
    DataCopyPad(to, from, DataCopyExtParams{1, uint32_t(elements * sizeof(T)), 0, 0, 0});
}

// Waits until `count` flags in a row are set, keeps them in `flags`, and clears them in the window.
class FlagWaiter {
public:
    __aicore__ inline explicit FlagWaiter(uint32_t most)
        : flags(Allocate<float>(most * BLOCK_WORDS)), zeros_(Allocate<float>(most * BLOCK_WORDS)),
          sum_(Allocate<float>(BLOCK_WORDS)), scratch_(Allocate<float>(most * BLOCK_WORDS))
    {
        Duplicate(zeros_, 0.0f, most * BLOCK_WORDS);
        Fence<HardEvent::V_MTE3>();
    }

    __aicore__ inline void Wait(GM_ADDR first, uint32_t count)
    {
        do {
            DataCopy(flags, At<float>(first), count * BLOCK_WORDS);
            Fence<HardEvent::MTE2_V>();
            ReduceSum(sum_, flags, scratch_, 1, count, 1);
            Fence<HardEvent::V_S>();
        } while (sum_.GetValue(0) != count);
        DataCopy(At<float>(first), zeros_, count * BLOCK_WORDS);
    }

    LocalTensor<float> flags;

private:
    LocalTensor<float> zeros_, sum_, scratch_;
};
