// TPipe, and the queues and buffers that it gives memory to.
#pragma once

namespace hcclsim {

struct Queue : Object {
    using TPosition = AscendC::TPosition;
    template <typename T>
    using LocalTensor = AscendC::LocalTensor<T>;

    const char* kind;
    Value arguments[3];

    Value hcclsim_value() const {
        const Value* given = arguments;
        return given[2].tag == Tag::NONE ? made(kind, {given[0], given[1]}) : made(kind, arguments);
    }

    template <typename T>
    LocalTensor<T> AllocTensor() { return LocalTensor<T>(call(".alloc_tensor", {*this, type_of<T>()})); }
    template <typename T>
    void AllocTensor(LocalTensor<T>& tensor) {
        LocalTensor<T> blank(TPosition::VECIN, 0, 0);
        tensor = LocalTensor<T>(call(".alloc_tensor", {*this, blank}));
    }
    template <typename = void>
    bool EnQue(const Local& tensor) { return call(".enque", {*this, tensor}).a; }
    template <TPosition source, TPosition target, typename = void>
    bool EnQue(const Local& tensor) { return call(".enque", {*this, tensor, source, target}).a; }
    template <typename T>
    LocalTensor<T> DeQue() { return LocalTensor<T>(call(".deque", {*this, type_of<T>()})); }
    template <TPosition source, TPosition target, typename T>
    LocalTensor<T> DeQue() { return LocalTensor<T>(call(".deque", {*this, type_of<T>(), source, target})); }
    template <typename = void>
    void DeQue(const Local& tensor) { call(".deque", {*this, tensor}); }
    template <typename = void>
    void FreeTensor(const Local& tensor) { call(".free_tensor", {*this, tensor}); }

    bool HasTensorInQue() { return call(".has_tensor_in_que", {*this}).a; }
    int32_t GetTensorCountInQue() { return call(".get_tensor_count_in_que", {*this}).a; }
    bool VacantInQue() { return call(".vacant_in_que", {*this}).a; }
    bool HasIdleBuffer() { return call(".has_idle_buffer", {*this}).a; }
};

}  // namespace hcclsim

namespace AscendC {

using QuePosition = TPosition;
using TEventID = int8_t;

template <TPosition source, TPosition target, int32_t depth, auto = 0>
struct TQueBind : hcclsim::Queue {
    TQueBind() : Queue{{}, "TQueBind", {source, target, depth}} {}
};
template <TPosition position, int32_t depth, auto = 0>
struct TQue : hcclsim::Queue {
    TQue() : Queue{{}, "TQue", {position, depth}} {}
};
template <TPosition position, int32_t depth = 1, auto = 0>
struct TSCM : hcclsim::Queue {
    TSCM() : Queue{{}, "TSCM", {position, depth}} {}
};

template <TPosition position = TPosition::VECCALC>
struct TBuf : hcclsim::Object {
    hcclsim::Value hcclsim_value() const { return made("TBuf", {position}); }

    template <typename T>
    LocalTensor<T> Get(hcclsim::Value size = nullptr) const {
        return LocalTensor<T>(hcclsim::call(".get", {*this, hcclsim::type_of<T>(), size}));
    }
    template <typename T>
    LocalTensor<T> AllocTensor() const {
        return LocalTensor<T>(hcclsim::call(".get as AllocTensor", {*this, hcclsim::type_of<T>()}));
    }
    template <typename = void>
    void FreeTensor(const hcclsim::Local&) const {}
    template <typename T>
    LocalTensor<T> GetWithOffset(uint32_t size, uint32_t offset) const {
        return LocalTensor<T>(hcclsim::call(".get_with_offset", {*this, size, offset, hcclsim::type_of<T>()}));
    }
};

struct TPipe {
    int64_t handle = hcclsim::call("@open_pipe", {(int64_t)this}).a;

    TPipe() {}
    TPipe(const TPipe&) = delete;
    ~TPipe() noexcept(false) { hcclsim::call("@release", {handle}); }
    hcclsim::Value hcclsim_value() const { return {hcclsim::Tag::OBJECT, handle}; }

    bool InitBuffer(hcclsim::Queue& queue, int64_t count, int64_t length) {
        return hcclsim::call(".init_buffer", {*this, queue, count, length}).a;
    }
    template <TPosition position>
    bool InitBuffer(TBuf<position>& buffer, int64_t length) {
        return hcclsim::call(".init_buffer", {*this, buffer, length}).a;
    }
    void Reset() { hcclsim::call(".reset", {*this}); }
    void Destroy() { hcclsim::call(".destroy", {*this}); }

    TEventID FetchEventID(HardEvent event) { return hcclsim::call(".fetch_event_id", {*this, event}).a; }
    template <HardEvent event>
    TEventID FetchEventID() { return FetchEventID(event); }
    template <HardEvent event>
    TEventID AllocEventID() { return hcclsim::call(".alloc_event_id", {*this, event}).a; }
    template <HardEvent event>
    void ReleaseEventID(int32_t id) { hcclsim::call(".release_event_id", {*this, id, event}); }
};

}  // namespace AscendC

inline AscendC::TPipe* GetTPipePtr() { return hcclsim::call("@pipe_address").as<AscendC::TPipe*>(); }
namespace AscendC {
using ::GetTPipePtr;
}
