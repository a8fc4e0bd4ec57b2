// TPipe, and the queues and buffers that it gives memory to.
#pragma once

namespace AscendC {

struct TQueConfig {
    bool nd2nz = false, nz2nd = false, scmBlockGroup = false;
    uint32_t bufferLen = 0, bufferNumber = 0, consumerSize = 0;
    TPosition consumer[8] = {};
    bool enableStaticEvtId = false, enableLoopQueue = false;
};

constexpr TQueConfig GetTQueConfig(int32_t mask) {
    return {bool(mask & 1), bool(mask & 2), bool(mask & 4)};
}
constexpr TQueConfig GetTQueConfig(const TQueConfig* config) { return *config; }

}  // namespace AscendC

namespace hcclsim {

// What a custom pool's GetBufHandle points to.
struct PoolHandle {
    int64_t pool, index;
};

// A queue or a TBuf.
struct BufferOwner : Object {
    static void start_handles(Value owner, AscendC::TBufHandle first, int64_t count) {
        auto [pool, index] = *reinterpret_cast<PoolHandle*>(first);
        call("TQueBind::InitStartBufHandle", {{Tag::OBJECT, pool}, owner, index, count});
    }
    template <typename Pool>
    void InitBufHandle(Pool*, uint32_t, AscendC::TBufHandle handle, uint32_t address,
                       uint32_t length) {
        auto [pool, index] = *reinterpret_cast<PoolHandle*>(handle);
        call("TQueBind::InitBufHandle", {{Tag::OBJECT, pool}, index, address, length});
    }
};

// These let argument-dependent look-up find the `get` of any kind of tuple.
template <int> void get();
template <typename Pair>
Value pair_of(const Pair& pair) {
    return {Tag::BITS, get<0>(pair), nullptr, (int64_t)get<1>(pair)};
}

struct Queue : BufferOwner {
    using TPosition = AscendC::TPosition;
    template <typename T>
    using LocalTensor = AscendC::LocalTensor<T>;

    const char* kind;
    AscendC::TQueConfig config;
    Value arguments[3];

    Value hcclsim_value() const {
        if (handle) return {Tag::OBJECT, handle};
        if (config.enableLoopQueue) lacking<int>("TQue with enableLoopQueue");
        int mask = config.nd2nz | config.nz2nd << 1 | config.scmBlockGroup << 2;
        const Value* given = arguments;
        if (given[2].tag == Tag::NONE) return made(kind, {given[0], given[1], mask});
        return made(kind, {given[0], given[1], given[2], mask});
    }
    void check_sizes(int64_t count, int64_t length) const {
        if ((config.bufferNumber && config.bufferNumber != count) ||
            (config.bufferLen && config.bufferLen != length)) {
            refuse(
                "InitBuffer's num and len must be the bufferNumber and bufferLen of the "
                "TQueConfig");
        }
    }
    void InitStartBufHandle(AscendC::TBufHandle first, uint8_t count, uint32_t) {
        start_handles(*this, first, count);
    }

    template <typename T>
    LocalTensor<T> AllocTensor() {
        return LocalTensor<T>(call("TQueBind::AllocTensor", {*this, type_of<T>()}));
    }
    template <typename T>
    void AllocTensor(LocalTensor<T>& tensor) {
        LocalTensor<T> blank(TPosition::VECIN, 0, 0);
        tensor = LocalTensor<T>(call("TQueBind::AllocTensor", {*this, blank}));
    }
    template <typename T>
    bool EnQue(const LocalTensor<T>& tensor) {
        return call("TQueBind::EnQue", {*this, tensor}).word;
    }
    template <TPosition source, TPosition target, typename T>
    bool EnQue(const LocalTensor<T>& tensor) {
        return call("TQueBind::EnQue", {*this, tensor, source, target}).word;
    }
    template <typename T>
    LocalTensor<T> DeQue() {
        return LocalTensor<T>(call("TQueBind::DeQue", {*this, type_of<T>()}));
    }
    template <TPosition source, TPosition target, typename T>
    LocalTensor<T> DeQue() {
        return LocalTensor<T>(call("TQueBind::DeQue", {*this, type_of<T>(), source, target}));
    }
    template <typename T>
    void DeQue(const LocalTensor<T>& tensor) {
        call("TQueBind::DeQue", {*this, tensor});
    }
    template <typename T>
    void FreeTensor(const LocalTensor<T>& tensor) {
        call("TQueBind::FreeTensor", {*this, tensor});
    }

    void FreeAllEvent() { call("TQueBind::FreeAllEvent", {*this}); }
    bool HasTensorInQue() { return call("TQueBind::HasTensorInQue", {*this}).word; }
    int32_t GetTensorCountInQue() { return call("TQueBind::GetTensorCountInQue", {*this}).word; }
    bool VacantInQue() { return call("TQueBind::VacantInQue", {*this}).word; }
    bool HasIdleBuffer() { return call("TQueBind::HasIdleBuffer", {*this}).word; }
};

}  // namespace hcclsim

namespace AscendC {

using QuePosition = TPosition;
using TEventID = int8_t;

// The mask is a number, or the address of a TQueConfig.
template <TPosition source, TPosition target, int32_t depth, auto mask = 0>
struct TQueBind : hcclsim::Queue {
    TQueBind() : Queue{{}, "TQueBind", GetTQueConfig(mask), {source, target, depth}} {}
};
template <TPosition position, int32_t depth, auto mask = 0>
struct TQue : hcclsim::Queue {
    TQue() : Queue{{}, "TQue", GetTQueConfig(mask), {position, depth}} {}
};
template <TPosition position, int32_t depth = 1, auto mask = 0>
struct TSCM : hcclsim::Queue {
    TSCM() : Queue{{}, "TSCM", GetTQueConfig(mask), {position, depth}} {}
};

template <TPosition position = TPosition::VECCALC>
struct TBuf : hcclsim::BufferOwner {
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
    LocalTensor<T> DeQue() const {
        return AllocTensor<T>();
    }
    template <typename T>
    void EnQue(const LocalTensor<T>&) const {}
    template <typename T>
    void FreeTensor(const LocalTensor<T>&) const {}
    void InitStartBufHandle(TBufHandle first, uint8_t, uint32_t) { start_handles(*this, first, 1); }
    template <typename T>
    LocalTensor<T> GetWithOffset(uint32_t size, uint32_t offset) const {
        return LocalTensor<T>(
            hcclsim::call("TBuf::GetWithOffset", {*this, size, offset, hcclsim::type_of<T>()}));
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

    void Init() {
        hcclsim::call("TPipe::Init", {*this});
        if (hcclsim::running) hcclsim::running->pipe = this;
    }
    bool InitBuffer(hcclsim::Queue& queue, int64_t count, int64_t length) {
        queue.check_sizes(count, length);
        return hcclsim::call("TPipe::InitBuffer", {*this, queue, count, length}).word;
    }
    template <template <typename...> class Tuple, typename Address, typename Length,
              typename... More>
    bool InitBuffer(hcclsim::Queue& queue, const Tuple<Address, Length>& first,
                    const More&... more) {
        using hcclsim::pair_of;
        auto places = hcclsim::list_of(1 + sizeof...(more));
        return hcclsim::call("TPipe::InitBuffer",
                             {*this, queue, places, pair_of(first), pair_of(more)...})
            .word;
    }
    template <TPosition position>
    bool InitBuffer(TBuf<position>& buffer, int64_t length) {
        return hcclsim::call("TPipe::InitBuffer", {*this, buffer, length}).word;
    }
    template <typename Pool, typename... Shared>
    bool InitBufPool(Pool& pool, int64_t length, Shared&... shared) {
        return hcclsim::call("TPipe::InitBufPool",
                             {*this, pool.tBufPoolImpl, length, shared.tBufPoolImpl...})
            .word;
    }
    void Reset() { hcclsim::call("TPipe::Reset", {*this}); }
    void Destroy() {
        hcclsim::call("TPipe::Destroy", {*this});
        forget();
    }
    void DestroyWithoutPipeAll() {
        hcclsim::call("TPipe::DestroyWithoutPipeAll", {*this});
        forget();
    }

    template <TPosition position>
    TBuffAddr GetAbsAddr(int32_t offset, int32_t length) const {
        return {uint32_t(length), uint32_t(offset), nullptr, uint8_t(position)};
    }
    template <TPosition position, typename T>
    LocalTensor<T> GetAbsAddr(int32_t offset, int32_t size) const {
        return LocalTensor<T>(position, offset, size);
    }

    template <typename T>
    void InitSpmBuffer(const GlobalTensor<T>& workspace, int32_t bytes) {
        hcclsim::call("TPipe::InitSpmBuffer", {*this, workspace, bytes});
    }
    void InitSpmBuffer(int32_t bytes) { hcclsim::call("TPipe::InitSpmBuffer", {*this, bytes}); }
    template <typename T>
    void WriteSpmBuffer(const LocalTensor<T>& tensor, int32_t size, int32_t offset = 0) {
        hcclsim::call("TPipe::WriteSpmBuffer",
                      {*this, tensor, size ? size : GetShapeSize(tensor.shapeInfo_), offset});
    }
    template <typename T>
    void ReadSpmBuffer(const LocalTensor<T>& tensor, int32_t size, int32_t offset = 0) {
        hcclsim::call("TPipe::ReadSpmBuffer",
                      {*this, tensor, size ? size : GetShapeSize(tensor.shapeInfo_), offset});
    }
    template <typename T>
    void WriteSpmBuffer(const LocalTensor<T>& tensor, const DataCopyParams& bursts,
                        int32_t offset = 0) {
        move_bursts("TPipe::WriteSpmBuffer", tensor, bursts, offset);
    }
    template <typename T>
    void ReadSpmBuffer(const LocalTensor<T>& tensor, const DataCopyParams& bursts,
                       int32_t offset = 0) {
        move_bursts("TPipe::ReadSpmBuffer", tensor, bursts, offset);
    }
    template <typename Params>
    void move_bursts(const char* name, hcclsim::Value tensor, const Params& bursts,
                     int32_t offset) {
        hcclsim::call(name,
                      {*this, tensor, hcclsim::made_of("DataCopyParams", 4), bursts.blockCount,
                       bursts.blockLen, bursts.srcStride, bursts.dstStride, offset});
    }

    TEventID FetchEventID(HardEvent event) {
        return hcclsim::call("TPipe::FetchEventID", {*this, event}).word;
    }
    template <HardEvent event>
    TEventID FetchEventID() {
        return FetchEventID(event);
    }
    template <HardEvent event>
    TEventID AllocEventID() {
        return hcclsim::call("TPipe::AllocEventID", {*this, event}).word;
    }
    template <HardEvent event>
    void ReleaseEventID(int32_t id) {
        hcclsim::call("TPipe::ReleaseEventID", {*this, id, event});
    }
};

}  // namespace AscendC

inline AscendC::TPipe* GetTPipePtr() {
    if (!hcclsim::running) return nullptr;
    if (!hcclsim::running->pipe) {
        hcclsim::refuse("GetTPipePtr is called, but this core has no TPipe");
    }
    return (AscendC::TPipe*)hcclsim::running->pipe;
}
namespace AscendC {
using ::GetTPipePtr;
}

#include "pools.h"
