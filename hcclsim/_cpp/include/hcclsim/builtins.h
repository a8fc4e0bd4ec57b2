// Names that the vendor's compiler and build define without a header.
#pragma once

// These are variables rather than macros, since a kernel may shadow them.
inline const int64_t& block_idx = hcclsim::block.index;
inline const int64_t& block_num = hcclsim::block.count;
inline int64_t get_block_idx() { return block_idx; }
inline int64_t get_block_num() { return block_num; }
inline int64_t get_subblockid() { return AscendC::GetSubBlockIdx(); }
inline int64_t get_subblockdim() { return AscendC::GetSubBlockNum(); }

inline void pipe_barrier(pipe_t pipe) { hcclsim::call("pipe_barrier as pipe_barrier", {pipe}); }
inline void set_flag(pipe_t from, pipe_t to, int32_t id) { hcclsim::call("asc_sync_notify as set_flag", {from, to, id}); }
inline void wait_flag(pipe_t from, pipe_t to, int32_t id) { hcclsim::call("asc_sync_wait as wait_flag", {from, to, id}); }
inline void dsb(AscendC::MemDsbT memory) { hcclsim::call("data_sync_barrier as dsb", {memory}); }
inline uint64_t get_imm(uint64_t address) { return asc_get_phy_buf_addr(address); }

// As with Ceil, the empty pack lets a kernel's own template win.
template <typename A, typename B, typename... None>
constexpr std::common_type_t<A, B> min(A a, B b, None...) { return b < a ? b : a; }
template <typename A, typename B, typename... None>
constexpr std::common_type_t<A, B> max(A a, B b, None...) { return a < b ? b : a; }
template <typename T, typename... None>
constexpr T abs(T value, None...) { return value < 0 ? T(-value) : value; }
template <typename T, typename... None>
T sqrt(T value, None...) { return __builtin_sqrt(value); }
