// The high-level reductions, normalisations, quantisation and changes of shape.
#pragma once

namespace hcclsim {

// An array's length is known only to its call, which passes nine elements whatever it is.
inline uint32_t element(const uint32_t* array, int64_t length, int at) {
    return at < length ? array[at] : 0;
}

// A scratch that the call does not use need not have memory. It then counts as 0 bytes of UB.
inline Value or_empty(Value scratch) {
    if (lacks_memory(scratch)) scratch.place = int64_t(AscendC::TPosition::VECCALC);
    return scratch;
}

HCCLSIM_IF_NAMED(float_type_of)
template <typename T>
Value float_type_of(const T&) {
    constexpr bool is_narrow = std::is_same_v<T, half> || std::is_same_v<T, bfloat16_t>;
    return type_of<std::conditional_t<is_narrow, T, float>>();
}
HCCLSIM_END_IF

}  // namespace hcclsim

namespace AscendC {

HCCLSIM_IF_NAMED(Pattern)
namespace Pattern::Reduce {
struct AR {
    static constexpr ReducePattern hcclsim_pattern = ReducePattern::AR;
};
struct RA {
    static constexpr ReducePattern hcclsim_pattern = ReducePattern::RA;
};
}  // namespace Pattern::Reduce
HCCLSIM_END_IF

HCCLSIM_IF_NAMED(BroadcastTiling)
struct BroadcastTiling {
    uint32_t oriRank = 0, oriSrcShape[9] = {}, oriDstShape[9] = {};
};

// The vendor's also works out strides, which the model does for itself.
template <typename T, int constRank = -1, uint32_t* constDstShape = nullptr,
          uint32_t* constSrcShape = nullptr>
void GetBroadcastTilingInfo(uint32_t rank, const uint32_t* dstShape, const uint32_t* srcShape,
                            bool /* srcInnerPad */, BroadcastTiling& tiling) {
    tiling.oriRank = rank;
    for (int axis = 0; axis < 9; ++axis) {
        tiling.oriDstShape[axis] = hcclsim::element(dstShape, rank, axis);
        tiling.oriSrcShape[axis] = hcclsim::element(srcShape, rank, axis);
    }
}
HCCLSIM_END_IF

// TransData reads only the shape of a layout.
HCCLSIM_IF_NAMED(TransDataParams)
template <typename... Sizes>
struct Shape {
    static constexpr int rank = sizeof...(Sizes);
    uint32_t sizes[rank + 1];
};
template <typename... Steps>
struct Stride {};
template <typename ShapeType, typename StrideType>
struct Layout {
    ShapeType shape;
};

template <typename... Sizes>
constexpr Shape<Sizes...> MakeShape(Sizes... sizes) {
    return {{uint32_t(sizes)...}};
}
template <typename... Steps>
constexpr Stride<Steps...> MakeStride(Steps...) {
    return {};
}
template <typename ShapeType, typename StrideType>
constexpr Layout<ShapeType, StrideType> MakeLayout(const ShapeType& shape, const StrideType&) {
    return {shape};
}

template <typename T, typename U>
struct TransDataParams {
    T srcLayout;
    U dstLayout;
};
HCCLSIM_END_IF

HCCLSIM_IF_NAMED(PhiloxKey, PhiloxCounter, PHILOX_KEY_SIZE, PHILOX_COUNTER_SIZE)
constexpr uint16_t PHILOX_KEY_SIZE = 2, PHILOX_COUNTER_SIZE = 4;
using PhiloxKey = uint32_t[PHILOX_KEY_SIZE];
using PhiloxCounter = uint32_t[PHILOX_COUNTER_SIZE];
HCCLSIM_END_IF

HCCLSIM_IF_NAMED(defaultCumSumConfig)
constexpr CumSumConfig defaultCumSumConfig = {true, false, true};
HCCLSIM_END_IF

HCCLSIM_IF_NAMED(ASCEND_QUANT_DEFAULT_CFG)
constexpr AscendQuantConfig ASCEND_QUANT_DEFAULT_CFG = {0, 0, 0, 0};
HCCLSIM_END_IF

HCCLSIM_IF_NAMED(LNCFG_NORM, GetLayerNormNormalConfig)
constexpr LayerNormConfig GetLayerNormNormalConfig() { return {}; }
constexpr LayerNormConfig LNCFG_NORM = {};
HCCLSIM_END_IF

HCCLSIM_IF_NAMED(NLCFG_NORM, NLCFG_NOBETA, NLCFG_NOGAMMA, NLCFG_NOOPT, GetNormalizeConfig)
constexpr NormalizeConfig GetNormalizeConfig(bool isNoBeta, bool isNoGamma) {
    return {ReducePattern::AR, -1, isNoBeta, isNoGamma};
}
constexpr NormalizeConfig NLCFG_NORM = GetNormalizeConfig(false, false);
constexpr NormalizeConfig NLCFG_NOBETA = GetNormalizeConfig(true, false);
constexpr NormalizeConfig NLCFG_NOGAMMA = GetNormalizeConfig(false, true);
constexpr NormalizeConfig NLCFG_NOOPT = GetNormalizeConfig(true, true);
HCCLSIM_END_IF

HCCLSIM_IF_NAMED(WFUPDATE_DEFAULT_CFG)
constexpr WelfordUpdateConfig WFUPDATE_DEFAULT_CFG = {false};
HCCLSIM_END_IF

HCCLSIM_IF_NAMED(WFFINALIZE_DEFAULT_CFG)
constexpr WelfordFinalizeConfig WFFINALIZE_DEFAULT_CFG = {false};
HCCLSIM_END_IF

}  // namespace AscendC
