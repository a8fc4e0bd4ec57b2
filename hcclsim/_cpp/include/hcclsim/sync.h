// Flags and barriers, within a core and between cores.
#pragma once

namespace AscendC {

template <HardEvent event> void SetFlag(int32_t id) { hcclsim::call("set_flag", {event, id}); }
template <HardEvent event> void WaitFlag(int32_t id) { hcclsim::call("wait_flag", {event, id}); }
template <pipe_t pipe> void PipeBarrier() { hcclsim::call("pipe_barrier", {pipe}); }
template <MemDsbT memory> void DataSyncBarrier() { hcclsim::call("data_sync_barrier", {memory}); }

template <bool isAIVOnly = true>
void SyncAll() { hcclsim::call("sync_all", {nullptr, nullptr, 0, isAIVOnly}); }
template <bool isAIVOnly = true>
void SyncAll(const GlobalTensor<int32_t>& shared, const LocalTensor<int32_t>& own, int32_t cores = 0) {
    hcclsim::call("sync_all", {shared, own, cores, isAIVOnly});
}

template <uint8_t mode, pipe_t pipe>
void CrossCoreSetFlag(int64_t id) { hcclsim::call("cross_core_set_flag", {id, mode, pipe}); }
template <uint8_t mode = 0, pipe_t pipe = PIPE_S>
void CrossCoreWaitFlag(int64_t id) { hcclsim::call("cross_core_wait_flag", {id, mode, pipe}); }

template <pipe_t source, pipe_t target>
struct TQueSync {
    void SetFlag(int32_t id) { hcclsim::call("asc_sync_notify as SetFlag", {source, target, id}); }
    void WaitFlag(int32_t id) { hcclsim::call("asc_sync_wait as WaitFlag", {source, target, id}); }
};

// It only keeps the compiler from moving accesses across it.
inline void Barrier() {}

using MutexID = uint8_t;
inline MutexID AllocMutexID() { return hcclsim::call("alloc_mutex_id").a; }
inline void ReleaseMutexID(MutexID id) { hcclsim::call("release_mutex_id", {id}); }
struct Mutex {
    template <pipe_t pipe> static void Lock(MutexID id) { hcclsim::call("Mutex.lock", {id, pipe}); }
    template <pipe_t pipe> static void Unlock(MutexID id) { hcclsim::call("Mutex.unlock", {id, pipe}); }
};

}  // namespace AscendC
