// Those calls for synchronisation and debugging that the table cannot declare.
#pragma once

namespace AscendC {

HCCLSIM_IF_NAMED(SyncAllConfig, DEFAULT_SYNC_ALL_CONFIG)
struct SyncAllConfig {
    pipe_t triggerPipe, waitPipe;
};
constexpr SyncAllConfig DEFAULT_SYNC_ALL_CONFIG = {PIPE_ALL, PIPE_ALL};

template <bool is_aiv_only, const SyncAllConfig& config>
void SyncAll() {
    hcclsim::call("SyncAll", {hcclsim::made_of("SyncAllConfig", 2), config.triggerPipe,
                              config.waitPipe, is_aiv_only});
}
HCCLSIM_END_IF

HCCLSIM_IF_NAMED(GroupBarrier)
template <PipeMode mode>
struct GroupBarrier {
    int64_t handle;

    GroupBarrier(uint8_t* workspace, uint32_t arrive_size, uint32_t wait_size)
        : handle(hcclsim::make("GroupBarrier", {workspace, arrive_size, wait_size, mode}).word) {}
    hcclsim::Value hcclsim_value() const { return {hcclsim::Tag::OBJECT, handle}; }
    void Arrive(uint32_t index) { hcclsim::call("GroupBarrier::Arrive", {*this, index}); }
    void Wait(uint32_t index) { hcclsim::call("GroupBarrier::Wait", {*this, index}); }
    uint64_t GetWorkspaceLen() {
        return hcclsim::call("GroupBarrier::GetWorkspaceLen", {*this}).word;
    }
};
HCCLSIM_END_IF

// The message that ffts_cross_core_sync takes.
HCCLSIM_IF_NAMED(GetffstMsg)
constexpr uint16_t GetffstMsg(uint16_t mode, uint16_t flag) {
    return 1 | (mode & 3) << 4 | (flag & 15) << 8;
}
HCCLSIM_END_IF

// The flags between cores need no address here.
inline void SetSyncBaseAddr(uint64_t) {}

HCCLSIM_IF_NAMED(PrintTimeStamp)
inline void PrintTimeStamp([[maybe_unused]] uint32_t id) {
#ifdef ASCENDC_TIME_STAMP_ON
    hcclsim::call("PrintTimeStamp", {id});
#endif
}
HCCLSIM_END_IF

#if defined(ASCENDC_DUMP) && ASCENDC_DUMP == 0
template <typename = void, typename... Arguments>
void hcclsim_no_dump(const Arguments&...) {}
#define DumpTensor hcclsim_no_dump
#define DumpAccChkPoint hcclsim_no_dump
#endif

}  // namespace AscendC

inline void set_ffts_base_addr(uint64_t) {}
