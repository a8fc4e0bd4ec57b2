// Workspaces, printing, and small helpers.
#pragma once

#include <cstdio>

namespace hcclsim {

// A 32-bit argument of Ceil and its like. Kernels often define functions with those names, and this
// conversion lets theirs win overload resolution.
struct Operand {
    uint32_t bits;

    template <typename T, When<std::is_convertible_v<T, uint32_t>> = 0>
    constexpr Operand(T number) : bits(number) {}
};

}  // namespace hcclsim

namespace AscendC {

// The system workspace is a separate allocation, so the whole argument is user workspace.
inline uint8_t* GetUserWorkspace(uint8_t* workspace) { return workspace; }
inline void SetSysWorkspace(uint8_t*) {}
inline void SetSysWorkSpace(uint8_t*) {}
inline void SetSysWorkspaceForce(uint8_t*) {}
inline void SetSysWorkSpacePtr(uint8_t*) {}

// These change no result.
inline void MetricsProfStart() {}
inline void MetricsProfStop() {}

constexpr int16_t GetDataBlockSizeInBytes() { return ONE_BLK_SIZE; }
constexpr uint32_t GetVecLen() { return ONE_REPEAT_BYTE_SIZE; }

constexpr uint32_t Ceil(hcclsim::Operand a, hcclsim::Operand b) {
    return b.bits ? (a.bits + b.bits - 1) / b.bits : 0;
}
constexpr uint32_t DivCeil(hcclsim::Operand a, hcclsim::Operand b) { return Ceil(a, b); }
constexpr uint32_t ConstCeil(hcclsim::Operand a, hcclsim::Operand b) { return Ceil(a, b); }
constexpr uint32_t AlignUp(hcclsim::Operand a, hcclsim::Operand b) { return Ceil(a, b) * b.bits; }
constexpr int32_t CeilDivision(hcclsim::Operand a, hcclsim::Operand b) {
    return b.bits ? int32_t(a.bits + b.bits - 1) / int32_t(b.bits) : 0;
}

// The vendor's Matmul headers bring these. The empty pack lets a kernel's own template win.
HCCLSIM_IF_NAMED(Align, AlignDown, CeilAlign, CeilAlignT, CeilT)
template <typename T, typename... None>
constexpr T CeilT(T a, T b, None...) {
    return (a + b - 1) / b;
}
template <typename T, typename... None>
constexpr T Align(T a, T b, None...) {
    return b ? (a + b - 1) / b * b : 0;
}
template <typename T, typename... None>
constexpr T AlignDown(T a, T b, None...) {
    return b ? a / b * b : 0;
}
template <typename T, typename... None>
constexpr T CeilAlign(T a, T b, None...) {
    return Align(a, b);
}
template <typename T, typename... None>
constexpr T CeilAlignT(T a, T b, None...) {
    return Align(a, b);
}
HCCLSIM_END_IF

template <typename A, typename B> using IsSameType = std::is_same<A, B>;
template <bool which, typename A, typename B> using Conditional = std::conditional<which, A, B>;
template <typename T, typename... Among>
constexpr bool SupportType() {
    return (std::is_same_v<T, Among> || ...);
}
template <auto value, auto... among>
constexpr bool SupportEnum() {
    return ((value == among) || ...);
}
template <typename T, int... among>
constexpr bool SupportBytes() {
    return ((sizeof(T) == among) || ...);
}

}  // namespace AscendC

namespace hcclsim {

template <typename T> const T& printable(const T& value) { return value; }
template <int n> double printable(Float16<n> value) { return (float)value; }
template <typename T> auto printable(Element<T> element) { return printable(element.get()); }

inline void require(bool holds, const char* condition) {
    if (!holds) service("fail", {text("an assertion fails:"), text(condition)});
}

// This is the C library's free. <cstdlib> would add global names, and clang 11 has no builtin.
void free_text(void* text) __asm__("free") __attribute__((visibility("default")));

}  // namespace hcclsim

// The simulator prints the text, so that each line is labelled with its core.
template <typename... Values>
int hcclsim_printf(const char* format, const Values&... values) {
#if defined(ASCENDC_DUMP) && ASCENDC_DUMP == 0
    return 0;
#else
    char* text = nullptr;
    // The last argument keeps compilers from warning of a format that has no others.
    int length = asprintf(&text, format, hcclsim::printable(values)..., 0);
    if (length < 0) return length;
    hcclsim::service("print", {(int64_t)text, length});
    hcclsim::free_text(text);
    return length;
#endif
}
template <typename... Values>
void PRINTF(const char* format, const Values&... values) {
    hcclsim_printf(format, values...);
}
// No overload could win over the C library's own when there is only a format.
#define printf(...) hcclsim_printf(__VA_ARGS__)

namespace AscendC {
using ::printf, ::hcclsim_printf, ::PRINTF;
}
namespace std {
using ::hcclsim_printf;
}
using AscendC::GetSysWorkSpacePtr;

#define assert(condition, ...) hcclsim::require(bool(condition), #condition)
#define ascendc_assert assert
// Only the vendor's CPU debugger checks these. On a device their arguments are not even compiled.
#ifndef ASSERT
#define ASSERT(...)
#endif
#define ASCENDC_ASSERT(...)
#ifdef ASCENDC_DEBUG
#define ASCENDC_DEBUG_ASSERT assert
#else
#define ASCENDC_DEBUG_ASSERT(...)
#endif
#define KERNEL_LOG(...)
