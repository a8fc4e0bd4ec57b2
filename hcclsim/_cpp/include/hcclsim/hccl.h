// The Hccl client.
#pragma once

namespace AscendC {

using HcclHandle = int8_t;

enum class MC2_BUFFER_LOCATION {
    MC2_BUFFER_TYPE_DEFAULT, MC2_BUFFER_TYPE_OUTPUT, MC2_BUFFER_TYPE_WINDOW_IN, MC2_BUFFER_TYPE_WINDOW_OUT,
    MC2_BUFFER_TYPE_WORKSPACE, MC2_BUFFER_TYPE_INPUT, MC2_BUFFER_TYPE_COMMOUT, MC2_BUFFER_TYPE_END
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

struct HcclServerConfig {
    CoreType type;
    int64_t blockId;
};
constexpr HcclServerConfig DEFAULT_CFG = {CoreType::DEFAULT, 0};

template <uint32_t index>
uint8_t* GetHcclContext() { return hcclsim::call("get_hccl_context", {index}).template as<uint8_t*>(); }
template <uint32_t index>
void SetHcclContext(uint8_t* context) { hcclsim::call("set_hccl_context", {index, context}); }

template <HcclServerType server = HCCL_SERVER_TYPE_AICPU, const auto& config = DEFAULT_CFG>
class Hccl : hcclsim::Object {
    using Address = const volatile void*;
    using Value = hcclsim::Value;

    template <int count>
    static int32_t call(const char* name, const Value (&values)[count]) { return hcclsim::call(name, values).a; }
    static Value key(const char* name) { return hcclsim::key(name); }
    static Value tiling(Address address, size_t size) { return {hcclsim::Tag::TILING, address, size}; }
    Value per_rank(Address words) const { return {hcclsim::Tag::PER_RANK, words, hcclsim_value().a}; }

public:
    Value hcclsim_value() const {
        const Value worker[] = {config.type, config.blockId};
        return made("Hccl", {server, hcclsim::build("HcclServerConfig", worker)});
    }

    void InitV2(Address context, Address init) { call(".init_v2", {*this, context, tiling(init, sizeof(Mc2InitTiling))}); }
    int32_t SetCcTilingV2(uint64_t offset) { return call(".set_cc_tiling_v2", {*this, offset}); }
    void Init(Address context, Address init = nullptr) { call(".init", {*this, context, tiling(init, sizeof(Mc2InitTiling))}); }
    int32_t SetCcTiling(Address entry) { return call(".set_cc_tiling", {*this, tiling(entry, sizeof(Mc2CcTiling))}); }

    template <bool commit = false>
    HcclHandle AllReduce(Address send, Address recv, uint64_t count, HcclDataType type, HcclReduceOp op,
                         int64_t repeat = 1) {
        return call(".all_reduce", {*this, send, recv, count, type, op, repeat, key("commit"), commit});
    }
    template <bool commit = false>
    HcclHandle AllGather(Address send, Address recv, uint64_t count, HcclDataType type, uint64_t stride = 0,
                         int64_t repeat = 1) {
        return call(".all_gather", {*this, send, recv, count, type, stride, repeat, key("commit"), commit});
    }
    template <bool commit = false>
    HcclHandle ReduceScatter(Address send, Address recv, uint64_t count, HcclDataType type, HcclReduceOp op,
                             uint64_t stride = 0, int64_t repeat = 1) {
        return call(".reduce_scatter", {*this, send, recv, count, type, op, stride, repeat, key("commit"), commit});
    }
    template <bool commit = false>
    HcclHandle AlltoAll(Address send, Address recv, uint64_t count, HcclDataType type, uint64_t stride = 0,
                        int64_t repeat = 1) {
        return call(".all_to_all", {*this, send, recv, count, type, stride, repeat, key("commit"), commit});
    }
    template <bool commit = false>
    HcclHandle AlltoAllV(Address send, Address send_counts, Address send_starts, HcclDataType send_type,
                         Address recv, Address recv_counts, Address recv_starts, HcclDataType recv_type,
                         int64_t repeat = 1) {
        return call(".all_to_all_v", {*this, send, per_rank(send_counts), per_rank(send_starts), send_type,
                                      recv, per_rank(recv_counts), per_rank(recv_starts), recv_type,
                                      repeat, key("commit"), commit});
    }
    template <bool commit = false>
    HcclHandle AlltoAllvWrite(Address input, Address offsets, Address sizes, uint64_t window_offset,
                              uint64_t local_size) {
        return call(".all_to_all_v_write",
                    {*this, input, offsets, sizes, window_offset, local_size, key("commit"), commit});
    }
    template <bool commit = false>
    HcclHandle BatchWrite(Address items, uint32_t count, uint16_t queue = 0) {
        return call(".batch_write", {*this, items, count, queue, key("commit"), commit});
    }

    void Commit(HcclHandle task) { call(".commit", {*this, task}); }
    int32_t Wait(HcclHandle task) { return call(".wait", {*this, task}); }
    int32_t Query(HcclHandle task) { return call(".query", {*this, task}); }
    template <bool sync = true>
    int32_t Iterate(HcclHandle task, uint16_t* slices, uint16_t length) {
        return call(".iterate", {*this, task, {hcclsim::Tag::SLICES, slices, length}, key("sync"), sync});
    }
    void InterHcclGroupSync(int8_t group, HcclHandle task) { call(".inter_hccl_group_sync", {*this, group, task}); }
    template <ScopeType scope = ScopeType::ALL>
    void QueueBarrier(uint16_t queue) { call(".queue_barrier", {*this, queue, key("scope"), scope}); }
    template <bool sync = true>
    void Finalize() { call(".finalize", {*this, key("sync"), sync}); }

    uint8_t* GetWindowsInAddr(uint32_t rank) { return (uint8_t*)hcclsim::call(".get_windows_in_addr", {*this, rank}).a; }
    uint8_t* GetWindowsOutAddr(uint32_t rank) { return (uint8_t*)hcclsim::call(".get_windows_out_addr", {*this, rank}).a; }
    uint32_t GetRankId() { return call(".get_rank_id", {*this}); }
    uint32_t GetRankDim() { return call(".get_rank_dim", {*this}); }
    uint16_t GetQueueNum() { return call(".get_queue_num", {*this}); }
};

}  // namespace AscendC
