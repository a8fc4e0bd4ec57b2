// TPipe, and the queues and buffers that it gives memory to.
#pragma once

namespace hcclsim {

struct Queue : Object {
    using TPosition = AscendC::TPosition;
    template <typename T>
    using LocalTensor = AscendC::LocalTensor<T>;

    const char* kind;
    Value arguments[4];

    Value hcclsim_value() const {
        if (handle) return {Tag::OBJECT, handle};
        const Value* given = arguments;
        return given[3].tag == Tag::NONE ? made(kind, {given[0], given[1], given[2]}) : made(kind, arguments);
    }

    template <typename T>
    LocalTensor<T> AllocTensor() { return LocalTensor<T>(call("TQueBind::AllocTensor", {*this, type_of<T>()})); }
    template <typename T>
    void AllocTensor(LocalTensor<T>& tensor) {
        LocalTensor<T> blank(TPosition::VECIN, 0, 0);
        tensor = LocalTensor<T>(call("TQueBind::AllocTensor", {*this, blank}));
    }
    template <typename T>
    bool EnQue(const LocalTensor<T>& tensor) { return call("TQueBind::EnQue", {*this, tensor}).word; }
    template <TPosition source, TPosition target, typename T>
    bool EnQue(const LocalTensor<T>& tensor) { return call("TQueBind::EnQue", {*this, tensor, source, target}).word; }
    template <typename T>
    LocalTensor<T> DeQue() { return LocalTensor<T>(call("TQueBind::DeQue", {*this, type_of<T>()})); }
    template <TPosition source, TPosition target, typename T>
    LocalTensor<T> DeQue() { return LocalTensor<T>(call("TQueBind::DeQue", {*this, type_of<T>(), source, target})); }
    template <typename T>
    void DeQue(const LocalTensor<T>& tensor) { call("TQueBind::DeQue", {*this, tensor}); }
    template <typename T>
    void FreeTensor(const LocalTensor<T>& tensor) { call("TQueBind::FreeTensor", {*this, tensor}); }

    bool HasTensorInQue() { return call("TQueBind::HasTensorInQue", {*this}).word; }
    int32_t GetTensorCountInQue() { return call("TQueBind::GetTensorCountInQue", {*this}).word; }
    bool VacantInQue() { return call("TQueBind::VacantInQue", {*this}).word; }
    bool HasIdleBuffer() { return call("TQueBind::HasIdleBuffer", {*this}).word; }
};

}  // namespace hcclsim

namespace AscendC {

using QuePosition = TPosition;
using TEventID = int8_t;

template <TPosition source, TPosition target, int32_t depth, int32_t mask = 0>
struct TQueBind : hcclsim::Queue {
    TQueBind() : Queue{{}, "TQueBind", {source, target, depth, mask}} {}
};
template <TPosition position, int32_t depth, int32_t mask = 0>
struct TQue : hcclsim::Queue {
    TQue() : Queue{{}, "TQue", {position, depth, mask}} {}
};
template <TPosition position, int32_t depth = 1, int32_t mask = 0>
struct TSCM : hcclsim::Queue {
    TSCM() : Queue{{}, "TSCM", {position, depth, mask}} {}
};

template <TPosition position = TPosition::VECCALC>
struct TBuf : hcclsim::Object {
    hcclsim::Value hcclsim_value() const { return made("TBuf", {position}); }

    template <typename T>
    LocalTensor<T> Get(hcclsim::Value size = nullptr) const {
        return LocalTensor<T>(hcclsim::call("TBuf::Get", {*this, hcclsim::type_of<T>(), size}));
    }
    template <typename T>
    LocalTensor<T> AllocTensor() const {
        return LocalTensor<T>(hcclsim::call("TBuf::AllocTensor", {*this, hcclsim::type_of<T>()}));
    }
    template <typename T>
    void FreeTensor(const LocalTensor<T>&) const {}
    template <typename T>
    LocalTensor<T> GetWithOffset(uint32_t size, uint32_t offset) const {
        return LocalTensor<T>(hcclsim::call("TBuf::GetWithOffset", {*this, size, offset, hcclsim::type_of<T>()}));
    }
};

struct TPipe {
    int64_t handle = hcclsim::make("TPipe").word;

    TPipe() {
        if (hcclsim::running) hcclsim::running->pipe = this;
    }
    TPipe(const TPipe&) = delete;
    ~TPipe() noexcept(false) {
        forget();
        hcclsim::service("release", {handle});
    }
    void forget() {
        if (hcclsim::running && hcclsim::running->pipe == this) hcclsim::running->pipe = nullptr;
    }
    hcclsim::Value hcclsim_value() const { return {hcclsim::Tag::OBJECT, handle}; }

    bool InitBuffer(hcclsim::Queue& queue, int64_t count, int64_t length) {
        return hcclsim::call("TPipe::InitBuffer", {*this, queue, count, length}).word;
    }
    template <TPosition position>
    bool InitBuffer(TBuf<position>& buffer, int64_t length) {
        return hcclsim::call("TPipe::InitBuffer", {*this, buffer, length}).word;
    }
    void Reset() { hcclsim::call("TPipe::Reset", {*this}); }
    void Destroy() {
        hcclsim::call("TPipe::Destroy", {*this});
        forget();
    }

    TEventID FetchEventID(HardEvent event) { return hcclsim::call("TPipe::FetchEventID", {*this, event}).word; }
    template <HardEvent event>
    TEventID FetchEventID() { return FetchEventID(event); }
    template <HardEvent event>
    TEventID AllocEventID() { return hcclsim::call("TPipe::AllocEventID", {*this, event}).word; }
    template <HardEvent event>
    void ReleaseEventID(int32_t id) { hcclsim::call("TPipe::ReleaseEventID", {*this, id, event}); }
};

}  // namespace AscendC

inline AscendC::TPipe* GetTPipePtr() {
    if (!hcclsim::running) return nullptr;
    if (!hcclsim::running->pipe) hcclsim::service("refuse", {hcclsim::text("GetTPipePtr is called, but this core has no TPipe")});
    return (AscendC::TPipe*)hcclsim::running->pipe;
}
namespace AscendC {
using ::GetTPipePtr;
}
