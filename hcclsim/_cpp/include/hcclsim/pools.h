// TBufPool, and the macro with which a kernel writes a pool of its own.
#pragma once

HCCLSIM_IF_NAMED(TBufPool, CustomPool)
namespace hcclsim {

template <AscendC::TPosition position, uint32_t most_buffers>
struct Pool : Object {
    Value hcclsim_value() const { return made("TBufPool", {position, most_buffers}); }
    void Reset() { call("TBufPool::Reset", {*this}); }
};

template <AscendC::TPosition position, uint32_t most_buffers>
struct CustomPool : Pool<position, most_buffers> {
    PoolHandle handles[256];  // GetBufHandle takes any byte, and the model checks it on use.

    AscendC::TBufHandle handle_at(uint8_t index) {
        handles[index] = {this->hcclsim_value().word, index};
        return reinterpret_cast<AscendC::TBufHandle>(&handles[index]);
    }
};

}  // namespace hcclsim

namespace AscendC {

template <TPosition position, uint32_t most_buffers = 4>
struct TBufPool {
    static constexpr TPosition poolPos = position;
    hcclsim::Pool<position, most_buffers> tBufPoolImpl;

    bool InitBuffer(hcclsim::Queue& queue, int64_t count, int64_t length) {
        queue.check_sizes(count, length);
        return hcclsim::call("TBufPool::InitBuffer", {tBufPoolImpl, queue, count, length}).word;
    }
    template <TPosition its_position>
    bool InitBuffer(TBuf<its_position>& buffer, int64_t length) {
        return hcclsim::call("TBufPool::InitBuffer", {tBufPoolImpl, buffer, length}).word;
    }
    template <typename Pool, typename... Shared>
    bool InitBufPool(Pool& pool, int64_t length, Shared&... shared) {
        return hcclsim::call("TBufPool::InitBufPool",
                             {tBufPoolImpl, pool.tBufPoolImpl, length, shared.tBufPoolImpl...})
            .word;
    }
    void Reset() { tBufPoolImpl.Reset(); }
};

}  // namespace AscendC
HCCLSIM_END_IF

#define EXTERN_IMPL_BUFPOOL(Class, position, most_buffers)                                       \
public:                                                                                          \
    static constexpr AscendC::TPosition poolPos = position;                                      \
    static constexpr int bufIDSize = most_buffers;                                               \
    void Init() {}                                                                               \
    void Reset() { tBufPoolImpl.Reset(); }                                                       \
    AscendC::TBufHandle GetBufHandle(uint8_t index) { return tBufPoolImpl.handle_at(index); }    \
    uint32_t GetCurAddr() { return hcclsim::call("TBufPool::GetCurAddr", {tBufPoolImpl}).word; } \
    void SetCurAddr(uint32_t address) {                                                          \
        hcclsim::call("TBufPool::SetCurAddr", {tBufPoolImpl, address});                          \
    }                                                                                            \
    uint8_t GetCurBufSize() {                                                                    \
        return hcclsim::call("TBufPool::GetCurBufSize", {tBufPoolImpl}).word;                    \
    }                                                                                            \
    void SetCurBufSize(uint8_t count) {                                                          \
        hcclsim::call("TBufPool::SetCurBufSize", {tBufPoolImpl, count});                         \
    }                                                                                            \
    hcclsim::CustomPool<position, most_buffers> tBufPoolImpl
