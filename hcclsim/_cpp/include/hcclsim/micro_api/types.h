// The registers and structs of the C++ register API. Its enums are generated.
#pragma once

namespace hcclsim {

// A register of bools holds bytes.
template <typename T>
using Lane =
    std::conditional_t<std::is_same_v<std::remove_cv_t<T>, bool>, uint8_t, std::remove_cv_t<T>>;

template <typename T>
Value lanes_at(T* pointer) {
    return (Lane<T>*)pointer;
}
template <typename T>
Value moving(T*& pointer) {
    return by_reference((Lane<T>*&)pointer);
}

// Masks and address registers depend only on the size of their type.
template <typename T>
Value sized_like() {
    using Long = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;
    return type_of<std::conditional_t<sizeof(T) == 1, uint8_t,
                                      std::conditional_t<sizeof(T) == 2, uint16_t, Long>>>();
}

// A CastTrait with a byte for each field. Cast takes this instead of a reference, since g++ 12
// crashes if a template gives its own static variable to a call that depends on none of its
// parameters.
enum class CastCode : int64_t {};

// The vendor has one type for the unalign registers of loads and of stores.
struct UnalignRegister {
    vector_load_unalign load;
    vector_store_unalign store;

    operator vector_load_unalign&() { return load; }
    operator vector_store_unalign&() { return store; }
};

}  // namespace hcclsim

namespace AscendC {

#if __NPU_ARCH__ != 3510
constexpr uint32_t VECTOR_REG_WIDTH = 256;  // It lets code for the 950 compile where it never runs.
#endif
constexpr uint32_t VECTOR_REG_WIDTH_2XVL = 2 * VECTOR_REG_WIDTH;

namespace Reg {

using AscendC::ReduceType;
using MaskReg = vector_bool;
using AddrReg = addr_reg;
using UnalignReg = hcclsim::UnalignRegister;
using UnalignRegForLoad = UnalignReg;
using UnalignRegForStore = UnalignReg;

struct DefaultType {};

struct RegTrait {
    int REG_NUM = 1;

    hcclsim::Value hcclsim_value() const {
        return {hcclsim::Tag::MEMBER, REG_NUM, "Reg::RegTrait"};
    }
};
constexpr RegTrait RegTraitNumOne = {1}, RegTraitNumTwo = {2};

template <typename T, const RegTrait& regTrait = RegTraitNumOne>
struct RegTensor {
    using ActualT = T;
    using RegType = typename hcclsim::VectorOf<hcclsim::Lane<T>>::type;
    static constexpr RegTrait trait = regTrait;
    static constexpr int REG_NUM = trait.REG_NUM;
    RegType reg[REG_NUM];

    operator RegType&() { return reg[0]; }
    hcclsim::Value hcclsim_value() const {
        hcclsim::Value value = reg[0].hcclsim_value();
        value.size = REG_NUM;
        return value;
    }
};

struct CastTrait {
    RegLayout layoutMode = RegLayout::UNKNOWN;
    SatMode satMode = SatMode::UNKNOWN;
    MaskMergeMode mrgMode = MaskMergeMode::UNKNOWN;
    RoundMode roundMode = RoundMode::UNKNOWN;

    constexpr operator hcclsim::CastCode() const {
        return hcclsim::CastCode{uint8_t(layoutMode) | uint8_t(satMode) << 8 |
                                 uint8_t(mrgMode) << 16 | int64_t(roundMode) << 24};
    }
};
constexpr CastTrait castTrait = {};

#define HCCLSIM_SPECIFIC_MODE(Name, precision)             \
    struct Name##SpecificMode {                            \
        MaskMergeMode mrgMode = MaskMergeMode::ZEROING;    \
        precision Name##Algo algo = Name##Algo::INTRINSIC; \
    };
HCCLSIM_SPECIFIC_MODE(Exp, );
HCCLSIM_SPECIFIC_MODE(Ln, );
HCCLSIM_SPECIFIC_MODE(Log, );
HCCLSIM_SPECIFIC_MODE(Log2, );
HCCLSIM_SPECIFIC_MODE(Log10, );
HCCLSIM_SPECIFIC_MODE(Div, bool precisionMode = false;);
HCCLSIM_SPECIFIC_MODE(Sqrt, bool precisionMode = false;);

}  // namespace Reg

namespace MicroAPI = Reg;

}  // namespace AscendC

namespace hcclsim {

template <typename Tensor, typename T>
constexpr bool holds = std::is_same_v<T, AscendC::Reg::DefaultType> ||
                       std::is_same_v<std::remove_cv_t<T>, typename Tensor::ActualT>;

// The mode of Exp and its like is a MaskMergeMode, or the address of a struct that has one.
template <typename Specific, auto mode>
constexpr Specific specific_mode() {
    if constexpr (std::is_pointer_v<decltype(mode)>) return *mode;
    else return {mode};
}

}  // namespace hcclsim
