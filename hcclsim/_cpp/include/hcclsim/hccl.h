// The Hccl client.
#pragma once

namespace AscendC {

using HcclHandle = int8_t;

enum class MC2_BUFFER_LOCATION {
    MC2_BUFFER_TYPE_DEFAULT,
    MC2_BUFFER_TYPE_OUTPUT,
    MC2_BUFFER_TYPE_WINDOW_IN,
    MC2_BUFFER_TYPE_WINDOW_OUT,
    MC2_BUFFER_TYPE_WORKSPACE,
    MC2_BUFFER_TYPE_INPUT,
    MC2_BUFFER_TYPE_COMMOUT,
    MC2_BUFFER_TYPE_END
};

// The context of an A2 points to these for RDMA, which is not modelled.
struct MemDetails {
    uint64_t size, addr;
    uint32_t key;
};
struct IbVerbsData {
    MemDetails remoteInput, remoteOutput, localInput, localOutput;
    uint8_t res[24];
};

// The start of the context of an A2 or a 950.
HCCLSIM_IF_NAMED(HcclCombineOpParam)
struct HcclCombineOpParam {
    uint64_t workSpace, workSpaceSize;
    uint32_t rankId, rankNum;
    uint64_t winSize;
    uint64_t windowsIn[HCCL_MAX_RANK_NUM], windowsOut[HCCL_MAX_RANK_NUM];
};
HCCLSIM_END_IF

struct HcclServerConfig {
    CoreType type;
    int64_t blockId;
};
constexpr HcclServerConfig DEFAULT_CFG = {CoreType::DEFAULT, 0};

template <HcclServerType server = HCCL_SERVER_TYPE_AICPU, const auto& config = DEFAULT_CFG>
class Hccl : hcclsim::Object {
    using Address = const volatile void*;
    using Value = hcclsim::Value;

    template <int count>
    static int32_t call(const char* name, const Value (&values)[count]) {
        return hcclsim::call(name, values).word;
    }
    static Value tiling(Address address, size_t size) {
        return {hcclsim::Tag::TILING, address, nullptr, (int64_t)size};
    }
    Value per_rank(Address words) const {
        return {hcclsim::Tag::PER_RANK, words, nullptr, 0, hcclsim_value().word};
    }

public:
    Value hcclsim_value() const {
        return made("Hccl",
                    {server, hcclsim::made_of("HcclServerConfig", 2), config.type, config.blockId});
    }

    void InitV2(Address context, Address init) {
        call("Hccl::InitV2", {*this, context, tiling(init, sizeof(Mc2InitTiling))});
    }
    int32_t SetCcTilingV2(uint64_t offset) { return call("Hccl::SetCcTilingV2", {*this, offset}); }
    void Init(Address context, Address init = nullptr) {
        call("Hccl::Init", {*this, context, tiling(init, sizeof(Mc2InitTiling))});
    }
    int32_t SetCcTiling(Address entry) {
        return call("Hccl::SetCcTiling", {*this, tiling(entry, sizeof(Mc2CcTiling))});
    }

    template <bool commit = false>
    HcclHandle AllReduce(Address send, Address recv, uint64_t count, HcclDataType type,
                         HcclReduceOp op, int64_t repeat = 1) {
        return call("Hccl::AllReduce", {*this, send, recv, count, type, op, repeat, commit});
    }
    template <bool commit = false>
    HcclHandle AllGather(Address send, Address recv, uint64_t count, HcclDataType type,
                         uint64_t stride = 0, int64_t repeat = 1) {
        return call("Hccl::AllGather", {*this, send, recv, count, type, stride, repeat, commit});
    }
    template <bool commit = false>
    HcclHandle ReduceScatter(Address send, Address recv, uint64_t count, HcclDataType type,
                             HcclReduceOp op, uint64_t stride = 0, int64_t repeat = 1) {
        return call("Hccl::ReduceScatter",
                    {*this, send, recv, count, type, op, stride, repeat, commit});
    }
    template <bool commit = false>
    HcclHandle AlltoAll(Address send, Address recv, uint64_t count, HcclDataType type,
                        uint64_t stride = 0, int64_t repeat = 1) {
        return call("Hccl::AlltoAll", {*this, send, recv, count, type, stride, repeat, commit});
    }
    template <bool commit = false>
    HcclHandle AlltoAllV(Address send, Address send_counts, Address send_starts,
                         HcclDataType send_type, Address recv, Address recv_counts,
                         Address recv_starts, HcclDataType recv_type, int64_t repeat = 1) {
        return call("Hccl::AlltoAllV",
                    {*this, send, per_rank(send_counts), per_rank(send_starts), send_type, recv,
                     per_rank(recv_counts), per_rank(recv_starts), recv_type, repeat, commit});
    }
    template <bool commit = false>
    HcclHandle AlltoAllvWrite(Address input, Address offsets, Address sizes, uint64_t window_offset,
                              uint64_t local_size) {
        return call("Hccl::AlltoAllvWrite",
                    {*this, input, offsets, sizes, window_offset, local_size, commit});
    }
    template <bool commit = false>
    HcclHandle BatchWrite(Address items, uint32_t count, uint16_t queue = 0) {
        return call("Hccl::BatchWrite", {*this, items, count, queue, commit});
    }

    void Commit(HcclHandle task) { call("Hccl::Commit", {*this, task}); }
    int32_t Wait(HcclHandle task) { return call("Hccl::Wait", {*this, task}); }
    int32_t Query(HcclHandle task) { return call("Hccl::Query", {*this, task}); }
    template <bool sync = true>
    int32_t Iterate(HcclHandle task, uint16_t* slices, uint16_t length) {
        return call("Hccl::Iterate",
                    {*this, task, {hcclsim::Tag::SLICES, slices, nullptr, length}, length, sync});
    }
    void InterHcclGroupSync(int8_t group, HcclHandle task) {
        call("Hccl::InterHcclGroupSync", {*this, group, task});
    }
    template <ScopeType scope = ScopeType::ALL>
    void QueueBarrier(uint16_t queue) {
        call("Hccl::QueueBarrier", {*this, queue, scope});
    }
    template <bool sync = true>
    void Finalize() {
        call("Hccl::Finalize", {*this, sync});
    }

    uint8_t* GetWindowsInAddr(uint32_t rank) {
        return (uint8_t*)hcclsim::call("Hccl::GetWindowsInAddr", {*this, rank}).word;
    }
    uint8_t* GetWindowsOutAddr(uint32_t rank) {
        return (uint8_t*)hcclsim::call("Hccl::GetWindowsOutAddr", {*this, rank}).word;
    }
    uint32_t GetRankId() { return call("Hccl::GetRankId", {*this}); }
    uint32_t GetRankDim() { return call("Hccl::GetRankDim", {*this}); }
    uint16_t GetQueueNum() { return call("Hccl::GetQueueNum", {*this}); }
};

}  // namespace AscendC
