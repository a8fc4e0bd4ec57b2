// Saturation, scalar conversions and atomics.
#pragma once

#include "hcclsim/families/numeric_limits.h"
#include "hcclsim/families/std.h"

namespace AscendC {

// These are often called for each element, and are exact in native code.
inline float ToFloat(bfloat16_t value) { return value; }
inline bfloat16_t ToBfloat16(float value) { return value; }

HCCLSIM_IF_NAMED(Cast, ScalarCast, ToFloat)
template <int n>
float ToFloat(hcclsim::Stored<n> value) {
    return hcclsim::call("ToFloat", {value, hcclsim::type_of<hcclsim::Stored<n>>()})
        .template as<float>();
}

template <typename T, typename U, RoundMode mode>
U ScalarCast(T value) {
    static_assert(std::is_same_v<T, float>,
                  "a scalar Cast with a rounding mode converts only a float");
    return hcclsim::call("ScalarCast", {value, hcclsim::type_of<U>(), mode}).template as<U>();
}

template <typename T, typename U, RoundMode mode>
U Cast(T value) {
    return ScalarCast<T, U, mode>(value);
}
inline bfloat16_t Cast(const float& value) { return value; }
template <typename T, typename U = float,
          hcclsim::When<std::is_class_v<T> && !std::is_same_v<T, half>> = 0>
U Cast(T value) {
    return ToFloat(value);
}
HCCLSIM_END_IF

HCCLSIM_IF_NAMED(Async)
enum class EngineType { AIC, AIV };
template <EngineType engine, auto function, typename... Arguments>
void Async(Arguments&&... arguments) {
    if constexpr (g_coreType == (engine == EngineType::AIC ? AIC : AIV)) function(arguments...);
}
HCCLSIM_END_IF

#if __NPU_ARCH__ == 3510
constexpr uint32_t GetUBSizeInBytes() { return 248 * 1024; }
#endif

}  // namespace AscendC

HCCLSIM_IF_NAMED(GetStoreAtomicConfig, asc_get_store_atomic_config, asc_store_atomic_config)
union asc_store_atomic_config {
    uint64_t config = 0;
    struct {
        uint64_t atomic_type : 3, atomic_op : 2;
    };
};
inline void asc_get_store_atomic_config(asc_store_atomic_config& result) {
    result.config = hcclsim::call("asc_get_store_atomic_config").word;
}

namespace AscendC {
inline void GetStoreAtomicConfig(uint16_t& type, uint16_t& op) {
    asc_store_atomic_config both;
    asc_get_store_atomic_config(both);
    type = both.atomic_type;
    op = both.atomic_op;
}
}  // namespace AscendC
HCCLSIM_END_IF
