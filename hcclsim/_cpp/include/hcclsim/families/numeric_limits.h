// The extreme and special values of a type. They are constants, so they bypass the model.
#pragma once

HCCLSIM_IF_NAMED(NumericLimits)
namespace hcclsim {

template <typename T>
struct LimitsOf {
    static_assert(std::is_integral_v<T> && sizeof(T) <= 4,
                  "NumericLimits takes floats and integers of up to 32 bits");
    static constexpr T max = T(std::make_unsigned_t<T>(-1) >> std::is_signed_v<T>);
    static constexpr T lowest = T(~max), min = lowest;
};

template <int fraction_bits>
struct LimitsOf<Float16<fraction_bits>> {
    using T = Float16<fraction_bits>;
    static constexpr T max = T::from_bits(T::infinity - 1), lowest = -max;
    static constexpr T min = T::from_bits(T::one);
    static constexpr T infinity = T::from_bits(T::infinity), denorm_min = T::from_bits(1);
    static constexpr T quiet_nan = T::from_bits(T::quiet_nan);
    static constexpr T signaling_nan = T::from_bits(T::infinity | T::one >> 2);
};

template <>
struct LimitsOf<float> {
    static constexpr float max = FLT_MAX, lowest = -FLT_MAX, min = FLT_MIN;
    static constexpr float infinity = __builtin_inff(), denorm_min = __FLT_DENORM_MIN__;
    static constexpr float quiet_nan = __builtin_nanf(""), signaling_nan = __builtin_nansf("");
};

}  // namespace hcclsim

namespace AscendC {

template <typename T>
class NumericLimits {
    static_assert(__NPU_ARCH__ == 3510 || !sizeof(T),
                  "only the 950 has NumericLimits; it needs --chip 950");
    using Of = hcclsim::LimitsOf<T>;

    // A float goes by its bits, since passing it as a double would make a signalling NaN quiet.
    static void fill(const LocalTensor<T>& dst, T value, uint32_t count) {
        if constexpr (std::is_same_v<T, float>) {
            Duplicate(dst.template ReinterpretCast<uint32_t>(), hcclsim::bit_cast<uint32_t>(value),
                      count);
        } else {
            Duplicate(dst, value, count);
        }
    }

public:
    static constexpr T Max() { return Of::max; }
    static constexpr T Lowest() { return Of::lowest; }
    static constexpr T Min() { return Of::min; }
    static constexpr T Infinity() { return Of::infinity; }
    static constexpr T NegativeInfinity() { return -Of::infinity; }
    static constexpr T QuietNaN() { return Of::quiet_nan; }
    static constexpr T SignalingNaN() { return Of::signaling_nan; }
    static constexpr T DeNormMin() { return Of::denorm_min; }

    static void Max(const LocalTensor<T>& dst, uint32_t count) { fill(dst, Max(), count); }
    static void Lowest(const LocalTensor<T>& dst, uint32_t count) { fill(dst, Lowest(), count); }
    static void Min(const LocalTensor<T>& dst, uint32_t count) { fill(dst, Min(), count); }
    static void Infinity(const LocalTensor<T>& dst, uint32_t count) {
        fill(dst, Infinity(), count);
    }
    static void NegativeInfinity(const LocalTensor<T>& dst, uint32_t count) {
        fill(dst, NegativeInfinity(), count);
    }
    static void QuietNaN(const LocalTensor<T>& dst, uint32_t count) {
        fill(dst, QuietNaN(), count);
    }
    static void SignalingNaN(const LocalTensor<T>& dst, uint32_t count) {
        fill(dst, SignalingNaN(), count);
    }
    static void DeNormMin(const LocalTensor<T>& dst, uint32_t count) {
        fill(dst, DeNormMin(), count);
    }
};

}  // namespace AscendC
HCCLSIM_END_IF
