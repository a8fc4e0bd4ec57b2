// Names that the vendor's compiler and build define without a header.
#pragma once

// These are variables rather than macros, since a kernel may shadow them.
inline const int64_t& block_idx = hcclsim::block.index;
inline const int64_t& block_num = hcclsim::block.count;
inline int64_t get_block_idx() { return block_idx; }
inline int64_t get_block_num() { return block_num; }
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
