// Matmul's template arguments, and how they reach the model.
#pragma once

namespace AscendC {

template <TPosition position, CubeFormat cube_format, typename Type, bool transposes = false,
          LayoutMode batch_layout = LayoutMode::NONE, bool shares = false,
          TPosition source = TPosition::GM>
struct MatmulType {
    using T = Type;
    static constexpr TPosition pos = position, srcPos = source;
    static constexpr CubeFormat format = cube_format;
    static constexpr bool isTrans = transposes, ibShare = shares;
    static constexpr LayoutMode layout = batch_layout;
    static constexpr const char* hcclsim_lacking =
        source == TPosition::GM ? nullptr : "MatmulType with a SRCPOS";
};

template <TPosition position, TPosition index, CubeFormat format, typename Type,
          bool transposes = false, LayoutMode layout = LayoutMode::NONE, bool shares = false>
struct SparseMatmulType : MatmulType<position, format, Type, transposes, layout, shares> {
    static constexpr TPosition indexPosition = index;
    static constexpr const char* hcclsim_lacking = "Matmul with a SparseMatmulType";
};

template <TPosition position, TPosition scale, CubeFormat format, typename Type,
          bool transposes = false, auto... rest>
struct MatmulTypeWithScale : MatmulType<position, format, Type, transposes> {
    static constexpr TPosition scalePosition = scale;
    static constexpr const char* hcclsim_lacking = "Matmul with a MatmulTypeWithScale";
};

using DataCopyOutCallback = void (*)(const void*, const LocalTensor<int8_t>&, const void*, uint64_t,
                                     uint64_t);
using CopyInCallback = void (*)(const LocalTensor<int8_t>&, const void*, int, int, int, int,
                                uint64_t, uint64_t);

template <DataCopyOutCallback copy_out = nullptr, CopyInCallback copy_a = nullptr,
          CopyInCallback copy_b = nullptr>
struct MatmulCallBackFunc {
    static constexpr bool hcclsim_is_used =
        !std::is_same_v<MatmulCallBackFunc, MatmulCallBackFunc<>>;
};

struct DataCopyOutParams {
    uint16_t cBurstNum, burstLen, srcStride;
    uint32_t dstStride;
    uint16_t oriNSize;
    bool enUnitFlag;
    uint64_t quantScalar, cbufWorkspaceAddr;
};

namespace Impl::Detail {
template <const auto& config, typename... Types>
struct MatmulPolicy {};
}  // namespace Impl::Detail

}  // namespace AscendC

#define MATMUL_POLICY_DEFAULT_OF(policy) \
    template <const auto&, typename...> class MATMUL_POLICY = AscendC::Impl::Detail::policy
#define MATMUL_POLICY_TEMPLATE_OF(name) template <const auto&, typename...> class name

namespace hcclsim {

// Only the default policy is modelled. Any other has the name by which it is refused.
template <typename Policy>
constexpr const char* lacking_policy = "Matmul with a policy of the kernel's own";
template <const auto& config, typename... Types>
constexpr const char* lacking_policy<AscendC::Impl::Detail::MatmulPolicy<config, Types...>> =
    nullptr;

template <typename Type>
Value matmul_type() {
    if (Type::hcclsim_lacking) lacking<int>(Type::hcclsim_lacking);
    return {Tag::OBJECT, make("MatmulType", {Type::pos, Type::format, type_of<typename Type::T>(),
                                             Type::isTrans, Type::layout, Type::ibShare})
                             .word};
}

inline Value matmul_config(const MatmulConfig& config) {
    if (config.enableMixDualMaster) lacking<int>("Matmul with enableMixDualMaster");
    if (config.intraBlockPartSum) lacking<int>("Matmul with intraBlockPartSum");
    if (config.isCO1Shared) lacking<int>("Matmul with isCO1Shared");
    if (config.enableRelu) lacking<int>("Matmul with enableRelu");
    Reply made = make("MatmulConfig",
                      {config.doMultiDataLoad, config.intrinsicsCheck, config.iterateOrder,
                       config.isPartialOutput, config.isEnableChannelSplit, config.isBiasBatch,
                       config.enableSetOrgShape, config.enableSetTail, config.enableSetBias,
                       config.enableQuantVector, config.isNBatch, config.doIBShareNorm});
    return {Tag::OBJECT, made.word};
}

inline Value matmul_config(const MatmulApiStaticTiling& fixed) { return matmul_config(fixed.cfg); }

}  // namespace hcclsim

#define HCCLSIM_LACKING_POLICY(name)                                                      \
    namespace AscendC::Impl::Detail {                                                     \
    template <const auto& config, typename... Types> struct name {};                      \
    }                                                                                     \
    namespace hcclsim {                                                                   \
    template <const auto& config, typename... Types>                                      \
    constexpr const char* lacking_policy<AscendC::Impl::Detail::name<config, Types...>> = \
        "Matmul with " #name;                                                             \
    }
HCCLSIM_LACKING_POLICY(MatmulWithScalePolicy)
HCCLSIM_LACKING_POLICY(NBuffer33MatmulPolicy)
HCCLSIM_LACKING_POLICY(SplitMMatmulPolicy)
HCCLSIM_LACKING_POLICY(SplitNMatmulPolicy)
HCCLSIM_LACKING_POLICY(TrianLowerMatmulPolicy)
HCCLSIM_LACKING_POLICY(TrianUpperMatmulPolicy)
#undef HCCLSIM_LACKING_POLICY
