// The device's scalar types, and their names in the model.
#pragma once

#include <float.h>
#include <limits.h>
#include <stddef.h>
#include <stdint.h>

#include <type_traits>

namespace hcclsim {

template <bool holds>
using When = std::enable_if_t<holds, int>;

template <typename To, typename From>
To bit_cast(From from) {
    union {
        From from;
        To to;
    } both = {from};
    return both.to;
}

// A 16-bit float. Arithmetic on it happens in float, and storing it rounds to nearest even.
template <int fraction_bits>
struct Float16 {
    static constexpr int bias = (1 << (14 - fraction_bits)) - 1;
    static constexpr int one = 1 << fraction_bits, infinity = 0x7FFF & -one;
    static constexpr int quiet_nan = infinity | one >> 1;
    static constexpr int dropped_bits = 52 - fraction_bits;  // of a double's fraction
    uint16_t bits;

    Float16() = default;
    template <typename T, When<std::is_arithmetic_v<T>> = 0>
    constexpr Float16(T value) : bits(encode(value)) {}
    template <int other>
    explicit constexpr Float16(Float16<other> value) : bits(encode(value)) {}

    // Kernels poll through volatile pointers. As templates, these leave the type trivial to copy.
    template <typename = void>
    Float16(const volatile Float16& other) : bits(other.bits) {}
    template <typename = void>
    void operator=(const Float16& other) volatile {
        bits = other.bits;
    }
    static constexpr Float16 from_bits(uint16_t bits) {
        Float16 value = 0;
        value.bits = bits;
        return value;
    }

    operator float() const volatile { return from_bits(bits); }
    constexpr operator float() const { return widened(); }
    // A NaN keeps its payload, in which kernels store indexes. A float would make it quiet.
    constexpr double widened() const {
        int rest = bits & 0x7FFF, field = rest >> fraction_bits;
        double value = (rest & (one - 1)) + (field ? one : 0);
        value *= power((field ? field : 1) - bias - fraction_bits);
        if (rest == infinity) value = __builtin_inf();
        if (rest == quiet_nan) value = __builtin_nan("");
        else if (rest > infinity)
            value =
                bit_cast<double>(uint64_t(0x7FF) << 52 | uint64_t(rest - infinity) << dropped_bits);
        return bits >> 15 ? -value : value;
    }
    constexpr Float16& operator+=(float other) { return *this = *this + other; }
    constexpr Float16& operator-=(float other) { return *this = *this - other; }
    constexpr Float16& operator*=(float other) { return *this = *this * other; }
    constexpr Float16& operator/=(float other) { return *this = *this / other; }
    constexpr Float16& operator++() { return *this += 1; }
    constexpr Float16& operator--() { return *this -= 1; }
    constexpr Float16 operator++(int) {
        Float16 old = *this;
        ++*this;
        return old;
    }
    constexpr Float16 operator--(int) {
        Float16 old = *this;
        --*this;
        return old;
    }
    // It keeps the type, so that `is_low ? -x : x` has one.
    constexpr Float16 operator-() const { return from_bits(bits ^ 0x8000); }

    static constexpr double power(int exponent) {
        double result = 1;
        for (; exponent > 0; --exponent) result *= 2;
        for (; exponent < 0; ++exponent) result /= 2;
        return result;
    }
    static constexpr uint16_t encode(double value) {
        int sign = __builtin_copysign(1.0, value) < 0 ? 0x8000 : 0, field = 0;
        if (value != value) {  // A constant expression cannot see the payload.
            int payload = __builtin_constant_p(value)
                              ? 0
                              : bit_cast<uint64_t>(value) >> dropped_bits & (one - 1);
            return sign | (payload ? infinity | payload : quiet_nan);
        }
        double units = sign ? -value : value;
        if (units >= power(bias + 1)) return sign | infinity;
        for (units *= power(bias - 1 + fraction_bits); units >= 2 * one; units /= 2) ++field;
        int whole = units;
        whole += units - whole > 0.5 || (units - whole == 0.5 && whole % 2);
        return sign | (field * one + whole);
    }
};

// Scalar code can only copy these.
template <int>
struct Stored {
    uint8_t bits;
};

}  // namespace hcclsim

using half = hcclsim::Float16<10>;
using bfloat16_t = hcclsim::Float16<7>;
using float16_t = half;
using float32_t = float;
using int4b_t = hcclsim::Stored<0>;
using int4x2_t = int4b_t;
using fp8_e4m3fn_t = hcclsim::Stored<1>;
using fp8_e5m2_t = hcclsim::Stored<2>;
using fp8_e8m0_t = hcclsim::Stored<3>;
using hifloat8_t = hcclsim::Stored<4>;
using fp4x2_e2m1_t = hcclsim::Stored<5>;
using fp4x2_e1m2_t = hcclsim::Stored<6>;
// The compiler's own names for them.
using float8_e4m3_t = fp8_e4m3fn_t;
using float8_e5m2_t = fp8_e5m2_t;
using float8_e8m0_t = fp8_e8m0_t;
using float4_e2m1x2_t = fp4x2_e2m1_t;
using float4_e1m2x2_t = fp4x2_e1m2_t;

namespace AscendC {
using ::bfloat16_t, ::half, ::int4b_t;
}

namespace hcclsim {

template <typename T>
constexpr const char* integer_name() {
    constexpr const char* names[] = {"uint8", "uint16", "uint32", "uint64"};
    if constexpr (std::is_enum_v<T>) return integer_name<std::underlying_type_t<T>>();
    else if constexpr (!std::is_integral_v<T>) return nullptr;
    else return names[__builtin_ctz(sizeof(T))] + std::is_signed_v<T>;
}

// Null for a type that the model does not know, such as a struct.
template <typename T> inline constexpr const char* type_name = integer_name<T>();
template <typename T> inline constexpr const char* type_name<const T> = type_name<T>;
template <> inline constexpr const char* type_name<bool> = "bool_";
template <> inline constexpr const char* type_name<float> = "float32";
template <> inline constexpr const char* type_name<double> = "float64";
template <> inline constexpr const char* type_name<half> = "float16";
template <> inline constexpr const char* type_name<bfloat16_t> = "bfloat16";
template <> inline constexpr const char* type_name<int4b_t> = "int4";
template <> inline constexpr const char* type_name<fp8_e4m3fn_t> = "fp8_e4m3fn";
template <> inline constexpr const char* type_name<fp8_e5m2_t> = "fp8_e5m2";
template <> inline constexpr const char* type_name<fp8_e8m0_t> = "fp8_e8m0";
template <> inline constexpr const char* type_name<hifloat8_t> = "hifloat8";
template <> inline constexpr const char* type_name<fp4x2_e2m1_t> = "fp4_e2m1";
template <> inline constexpr const char* type_name<fp4x2_e1m2_t> = "fp4_e1m2";

template <typename T> inline constexpr int64_t bits_of = 8 * sizeof(T);
template <> inline constexpr int64_t bits_of<int4b_t> = 4;
template <> inline constexpr int64_t bits_of<fp4x2_e2m1_t> = 4;
template <> inline constexpr int64_t bits_of<fp4x2_e1m2_t> = 4;

}  // namespace hcclsim
