// Groups of cube cores that serve messages from vector cores. The messages lie in the kernel's own
// workspace and are polled with ordinary loads, so the model checks them like any other flag.
#pragma once

HCCLSIM_IF_NAMED(KfcWorkspace, CubeResGroupHandle, CreateCubeResGroup, CubeGroupMsgHead,
                 CubeMsgState)
namespace AscendC {

enum class CubeMsgState : uint8_t { FREE, VALID, QUIT, FAKE };

struct CubeGroupMsgHead {
    volatile CubeMsgState msgState = CubeMsgState::FREE;
    volatile uint8_t aivID;
};

template <int32_t actual, int32_t expected>
struct IsEqual {};
template <int32_t both>
struct IsEqual<both, both> {
    using Type = void;
};

class KfcWorkspace {
    uint8_t* next_;

public:
    KfcWorkspace(uint8_t* workspace) : next_(workspace) {}
    void UpdateKfcWorkspace(uint32_t bytes) { next_ += bytes; }
    uint8_t* GetKfcWorkspace() { return next_; }
};

// Each cube core has four rows of messages, with a column for each of its queues.
template <typename Message>
class CubeResGroupHandle {
    static constexpr int ROWS = 4;
    static constexpr bool IS_CUBE = g_coreType == AIC;

    Message* area_ = nullptr;
    Message* first_ = nullptr;  // The first message of this core's queue, or of its rows.
    int cubes_ = 0, queues_ = 0, columns_ = 0;
    int cube_ = -1, row_ = 0, column_ = 0;

    static void refresh(const volatile void* line) {
        dcci(line, int(CacheLine::SINGLE_CACHE_LINE), int(DcciDst::CACHELINE_OUT));
    }
    static CubeMsgState state_of(Message* message) {
        refresh(message);
        return message->head.msgState;
    }
    static void await(Message* message, CubeMsgState state) {
        while (state_of(message) != state) {
        }
    }
    uint16_t announce(Message* message, CubeMsgState state) {
        message->head.msgState = state;
        refresh(message);
        return message - first_;
    }
    void require_queue() const {
        if (!first_) hcclsim::refuse("a vector core needs AssignQueue before it posts messages");
    }
    int own_columns() const {
        return queues_ - cube_ * columns_ < columns_ ? queues_ - cube_ * columns_ : columns_;
    }

public:
    CubeResGroupHandle() = default;
    CubeResGroupHandle(uint8_t* workspace, uint8_t start, uint8_t size, uint8_t queues,
                       uint8_t = 0) {
        hcclsim::call("CreateCubeResGroup", {start, size, queues, sizeof(Message)});
        area_ = reinterpret_cast<Message*>(workspace);
        cubes_ = size / 2;
        queues_ = queues;
        columns_ = (queues + cubes_ - 1) / cubes_;
        int place = GetBlockIdx() - start / 2;
        if (IS_CUBE && place >= 0 && place < cubes_) {
            cube_ = place;
            first_ = area_ + cube_ * ROWS * columns_;
        }
    }

    void AssignQueue(uint8_t queue) {
        if (IS_CUBE) return;
        if (queue >= queues_) hcclsim::refuse("AssignQueue's id must be below msgQueueSize");
        cube_ = queue / columns_;
        column_ = queue % columns_;
        first_ = area_ + cube_ * ROWS * columns_ + column_;
    }
    template <PipeMode = PipeMode::SCALAR_MODE>
    Message* AllocMessage() {
        if (IS_CUBE) return first_;
        require_queue();
        Message* message = first_ + row_ * columns_;
        await(message, CubeMsgState::FREE);
        row_ = (row_ + 1) % ROWS;
        return message;
    }
    template <PipeMode mode = PipeMode::SCALAR_MODE>
    uint16_t PostMessage(Message* message, Message& contents) {
        if (IS_CUBE) return 0;
        if (mode == PipeMode::MTE3_MODE) {  // The message follows the core's earlier copies to GM.
            TEventID id = GetTPipePtr()->FetchEventID(HardEvent::MTE3_S);
            SetFlag<HardEvent::MTE3_S>(id);
            WaitFlag<HardEvent::MTE3_S>(id);
        }
        for (size_t at = 0; at < sizeof(Message) / 8; ++at) {
            ((uint64_t*)message)[at] = ((uint64_t*)&contents)[at];
        }
        // The line with the state goes last.
        for (int end = sizeof(Message); end > 0; end -= CACHE_LINE_SIZE) {
            refresh((uint8_t*)message + end - CACHE_LINE_SIZE);
        }
        return message - first_;
    }
    uint16_t PostFakeMsg(Message* message) {
        return IS_CUBE ? 0 : announce(message, CubeMsgState::FAKE);
    }
    void SetQuit(Message* message) {
        if (IS_CUBE) return;
        message->head.aivID = column_;
        announce(message, CubeMsgState::QUIT);
    }
    template <bool sync = true>
    bool Wait(uint16_t offset) {
        if (IS_CUBE) return true;
        require_queue();
        if (!sync) return state_of(first_ + offset) == CubeMsgState::FREE;
        await(first_ + offset, CubeMsgState::FREE);
        return true;
    }

    uint16_t FreeMessage(Message* message) {
        return IS_CUBE ? announce(message, CubeMsgState::FREE) : 0;
    }
    uint16_t FreeMessage(Message* message, CubeMsgState awaited) {
        if (IS_CUBE) await(message, awaited);
        return FreeMessage(message);
    }
    void SetSkipMsg(uint8_t count) {
        if (!IS_CUBE) return;
        column_ += count;
        if (column_ >= own_columns()) {
            hcclsim::refuse("SetSkipMsg skips past the last queue of this cube core");
        }
    }

    uint32_t hcclsim_bytes() const { return cubes_ * ROWS * columns_ * sizeof(Message); }

    // A cube core of the group takes its queues in turn, until each has sent QUIT.
    template <typename Matmul, typename Callback>
    void hcclsim_serve(uint8_t* tiling) {
        if (cube_ < 0) return;
        Matmul matmul;
        Callback callback;
        callback.Init(callback, matmul, tiling);
        for (uint64_t open = ~uint64_t(0) >> (64 - own_columns()); open;) {
            if (open >> column_ & 1) {
                Message* message = first_ + row_ * columns_ + column_;
                CubeMsgState state;
                while ((state = state_of(message)) == CubeMsgState::FREE) {
                }
                if (state == CubeMsgState::QUIT) open &= ~(uint64_t(1) << column_);
                else callback.Call(matmul, message, *this);
            }
            if (++column_ == own_columns()) {
                column_ = 0;
                row_ = (row_ + 1) % ROWS;
            }
        }
    }
};

template <int group, class Matmul, template <class, class> class Callback, typename Message>
CubeResGroupHandle<Message> CreateCubeResGroup(KfcWorkspace& workspace, uint8_t start, uint8_t size,
                                               uint8_t queues, uint8_t* tiling) {
    CubeResGroupHandle<Message> handle(workspace.GetKfcWorkspace(), start, size, queues);
    workspace.UpdateKfcWorkspace(handle.hcclsim_bytes());
    if ASCEND_IS_AIC
        handle.template hcclsim_serve<Matmul, Callback<Matmul, Message>>(tiling);
    return handle;
}

}  // namespace AscendC
HCCLSIM_END_IF
