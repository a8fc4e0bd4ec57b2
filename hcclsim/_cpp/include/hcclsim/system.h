// Workspaces, printing, and small helpers.
#pragma once

#include <stdio.h>

namespace AscendC {

// The system workspace is a separate allocation, so the whole argument is user workspace.
inline uint8_t* GetUserWorkspace(uint8_t* workspace) { return workspace; }
inline void SetSysWorkspace(uint8_t*) {}
inline void SetSysWorkSpace(uint8_t*) {}

// These change no result.
inline void ICachePreLoad(int64_t) {}
inline void MetricsProfStart() {}
inline void MetricsProfStop() {}

constexpr int32_t ONE_BLK_SIZE = 32, ONE_REPEAT_BYTE_SIZE = 256, BLOCK_CUBE = 16;
constexpr int32_t DEFAULT_BLK_STRIDE = 1, DEFAULT_REPEAT_STRIDE = 8, MAX_REPEAT_TIMES = 255;
constexpr uint32_t CACHE_LINE_SIZE = 64;
constexpr uint64_t MASK_PLACEHOLDER = 0;
constexpr int16_t GetDataBlockSizeInBytes() { return ONE_BLK_SIZE; }
constexpr uint32_t GetVecLen() { return ONE_REPEAT_BYTE_SIZE; }

// Kernels often define templates with these names. The empty pack lets theirs win overload resolution.
template <typename A, typename B, typename... None>
constexpr auto Ceil(A a, B b, None...) { return b ? (a + b - 1) / b : 0; }
template <typename A, typename B, typename... None>
constexpr auto CeilDivision(A a, B b, None...) { return Ceil(a, b); }
template <typename A, typename B, typename... None>
constexpr auto DivCeil(A a, B b, None...) { return Ceil(a, b); }
template <typename A, typename B, typename... None>
constexpr auto AlignUp(A a, B b, None...) { return Ceil(a, b) * b; }
inline float ToFloat(bfloat16_t value) { return value; }
inline bfloat16_t ToBfloat16(float value) { return value; }

template <typename A, typename B> using IsSameType = std::is_same<A, B>;
template <bool which, typename A, typename B> using Conditional = std::conditional<which, A, B>;
template <typename T, typename... Among>
constexpr bool SupportType() { return (std::is_same_v<T, Among> || ...); }
namespace Std {
using std::conditional, std::conditional_t, std::enable_if, std::enable_if_t, std::is_same, std::is_same_v;
using std::false_type, std::integral_constant, std::is_base_of, std::is_convertible, std::true_type;
template <typename A, typename B> using IsSame = std::is_same<A, B>;
template <typename T, typename U> constexpr T min(T a, U b) { return b < a ? b : a; }
template <typename T, typename U> constexpr T max(T a, U b) { return a < b ? b : a; }
}  // namespace Std


}  // namespace AscendC

namespace hcclsim {

template <typename T> const T& printable(const T& value) { return value; }
template <int n> double printable(Float16<n> value) { return (float)value; }
template <typename T> auto printable(Element<T> element) { return printable(element.get()); }

inline void require(bool holds, const char* condition) {
    if (!holds) service("fail", {text("an assertion fails:"), text(condition)});
}

}  // namespace hcclsim

template <typename First, typename... Rest>
int printf(const char* format, const First& first, const Rest&... rest) {
    int length = fprintf(stdout, format, hcclsim::printable(first), hcclsim::printable(rest)...);
    fflush(stdout);
    return length;
}
template <typename... Values>
void PRINTF(const char* format, const Values&... values) { printf(format, values...); }

namespace AscendC {
using ::printf, ::PRINTF;
}
using AscendC::GetSysWorkSpacePtr;

#define assert(condition, ...) hcclsim::require(bool(condition), #condition)
#define ascendc_assert assert
#define ASSERT assert
#define ASCENDC_ASSERT assert
#define ASCENDC_DEBUG_ASSERT assert
#define KERNEL_LOG(...)
