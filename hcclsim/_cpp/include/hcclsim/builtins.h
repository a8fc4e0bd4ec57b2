// Names that the vendor's compiler and build define without a header.
#pragma once

// These are variables rather than macros, since a kernel may shadow them.
inline const int64_t& block_idx = hcclsim::block.index;
inline const int64_t& block_num = hcclsim::block.count;
inline int64_t get_block_idx() { return block_idx; }
inline int64_t get_block_num() { return block_num; }
inline uint64_t get_imm(uint64_t address) { return asc_get_phy_buf_addr(address); }

using mem_dsb_t = AscendC::MemDsbT;
enum cache_line_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum dcci_dst_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };

// Prefetches change no result.
inline void dc_preload(const volatile void*, int64_t) {}
inline void icache_preload(int64_t) {}

constexpr int64_t bcnt1(uint64_t bits) { return __builtin_popcountll(bits); }
constexpr int64_t bcnt0(uint64_t bits) { return bcnt1(~bits); }
constexpr int64_t clz(uint64_t bits) { return bits ? __builtin_clzll(bits) : 64; }
constexpr int64_t sff1(uint64_t bits) { return __builtin_ffsll(bits) - 1; }
constexpr int64_t sff0(uint64_t bits) { return sff1(~bits); }
constexpr uint64_t sbitset1(uint64_t bits, int64_t index) {
    return bits | uint64_t(1) << (index & 63);
}
constexpr uint64_t sbitset0(uint64_t bits, int64_t index) { return ~sbitset1(~bits, index); }

// g++ would expand these in place, where no hook sees them.
extern "C" void *__wrap_memmove(void*, const void*, size_t), *__wrap_memset(void*, int, size_t);
#define __builtin_memcpy __wrap_memmove
#define __builtin_memmove __wrap_memmove
#define __builtin_memset __wrap_memset

// As with Ceil, the empty pack lets a kernel's own template win.
template <typename A, typename B, typename... None>
constexpr std::common_type_t<A, B> min(A a, B b, None...) {
    return b < a ? b : a;
}
template <typename A, typename B, typename... None>
constexpr std::common_type_t<A, B> max(A a, B b, None...) {
    return a < b ? b : a;
}
template <typename T, typename... None>
constexpr T abs(T value, None...) {
    return value < 0 ? T(-value) : value;
}
template <typename T, typename... None>
T sqrt(T value, None...) {
    return __builtin_sqrt(value);
}
