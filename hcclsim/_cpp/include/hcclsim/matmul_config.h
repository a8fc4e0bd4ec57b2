// Matmul's compile-time configuration.
#pragma once

enum class BatchMode { NONE, BATCH_LESS_THAN_L1, BATCH_LARGE_THAN_L1, SINGLE_LARGE_THAN_L1 };
enum class BatchOutMode { SINGLE_BATCH, MULTI_BATCH, DYNAMIC };
enum class ScheduleType { INNER_PRODUCT, OUTER_PRODUCT };
enum IterateMode {
    ITERATE_MODE_NORMAL = 1,
    ITERATE_MODE_ALL,
    ITERATE_MODE_BATCH = 4,
    ITERATE_MODE_N_BATCH = 8,
    ITERATE_MODE_DEFAULT = 255
};
enum class MatmulConfigMode { CONFIG_NORM, CONFIG_MDL, CONFIG_SPECIALMDL, CONFIG_IBSHARE };

// The fields have the vendor's order. Those that matmul.h does not read affect only speed.
struct MatmulConfig {
    bool doNorm = true, doBasicBlock = false, doMultiDataLoad = false;
    uint32_t basicM = 0, basicN = 0, basicK = 0;
    bool intrinsicsCheck = false, isNBatch = false, enVecND2NZ = false, doSpecialBasicBlock = false;
    uint32_t doMTE2Preload = 0, singleCoreM = 0, singleCoreN = 0, singleCoreK = 0;
    uint32_t stepM = 0, stepN = 0, baseMN = 0, singleCoreMN = 0;
    bool enUnitFlag = false, isPerTensor = false, hasAntiQuantOffset = false;
    bool doIBShareNorm = false, doSpecialMDL = false, enableInit = true;
    BatchMode batchMode = BatchMode::BATCH_LESS_THAN_L1;
    bool enableEnd = true, enableGetTensorC = true, enableSetOrgShape = true, enableSetBias = true;
    bool enableSetTail = true, enableQuantVector = true, enableSetDefineData = true;
    uint8_t iterateMode = ITERATE_MODE_DEFAULT;
    bool enableReuse = true, enableUBReuse = true, enableL1CacheUB = false;
    bool intraBlockPartSum = false;
    IterateOrder iterateOrder = IterateOrder::UNDEF;
    ScheduleType scheduleType = ScheduleType::INNER_PRODUCT;
    bool enableDoubleCache = false, isBiasBatch = true, enableStaticPadZeros = false;
    bool isPartialOutput = false;
    bool enableMixDualMaster = false, isA2B2Shared = false, isEnableChannelSplit = false;
    bool enableKdimReorderLoad = false, isCO1Shared = false;
    uint32_t sharedCO1BufferSize = 1 << 16;
    BatchOutMode bmmOutMode = BatchOutMode::SINGLE_BATCH;
    bool enableL1BankConflictOptimise = false, enableRelu = false, isMsgReuse = true;
};

constexpr MatmulConfig GetNormalConfig(bool intrinsicsLimit = false, bool batchLoop = false,
                                       bool = false, BatchMode = BatchMode::BATCH_LESS_THAN_L1,
                                       bool = true, IterateOrder order = IterateOrder::UNDEF,
                                       ScheduleType = ScheduleType::INNER_PRODUCT, bool = true,
                                       bool mixDualMaster = false,
                                       BatchOutMode = BatchOutMode::SINGLE_BATCH) {
    MatmulConfig config;
    config.intrinsicsCheck = intrinsicsLimit;
    config.iterateOrder = order;
    config.isNBatch = batchLoop;
    config.enableMixDualMaster = mixDualMaster;
    return config;
}

constexpr MatmulConfig GetMDLConfig(bool intrinsicsLimit = false, bool batchLoop = false,
                                    uint32_t = 0, bool = false, bool = false, bool = false,
                                    bool = false, bool = true, bool = true, bool = false,
                                    bool mixDualMaster = false, bool = false, bool = false) {
    MatmulConfig config = GetNormalConfig(intrinsicsLimit, batchLoop);
    config.doMultiDataLoad = true;
    config.doNorm = false;
    config.enableMixDualMaster = mixDualMaster;
    return config;
}

constexpr MatmulConfig GetSpecialMDLConfig(bool intrinsicsLimit = false, bool batchLoop = false,
                                           uint32_t = 0, bool = false, bool = false, bool = false) {
    MatmulConfig config = GetMDLConfig(intrinsicsLimit, batchLoop);
    config.doSpecialMDL = true;
    return config;
}

constexpr MatmulConfig GetIBShareNormConfig(bool intrinsicsLimit = false, bool batchLoop = false,
                                            bool = false, BatchMode = BatchMode::BATCH_LESS_THAN_L1,
                                            bool = false, bool = true) {
    MatmulConfig config = GetNormalConfig(intrinsicsLimit, batchLoop);
    config.doNorm = false;
    config.doIBShareNorm = true;
    return config;
}

constexpr MatmulConfig GetBasicConfig(uint32_t m, uint32_t n, uint32_t k,
                                      bool intrinsicsLimit = false, bool batchLoop = false,
                                      BatchMode = BatchMode::BATCH_LESS_THAN_L1) {
    MatmulConfig config = GetNormalConfig(intrinsicsLimit, batchLoop);
    config.doNorm = false;
    config.doBasicBlock = true;
    config.basicM = m;
    config.basicN = n;
    config.basicK = k;
    return config;
}

constexpr MatmulConfig CFG_NORM = GetNormalConfig(), CFG_MDL = GetMDLConfig();
constexpr MatmulConfig CFG_IBSHARE_NORM = GetIBShareNormConfig();
constexpr MatmulConfig MM_CFG_BB = GetBasicConfig(128, 128, 128);

struct MatmulShapeParams {
    uint32_t singleCoreM, singleCoreN, singleCoreK, basicM, basicN, basicK;

    constexpr void apply(MatmulConfig& to) const {
        to.singleCoreM = singleCoreM;
        to.singleCoreN = singleCoreN;
        to.singleCoreK = singleCoreK;
        to.basicM = basicM;
        to.basicN = basicN;
        to.basicK = basicK;
    }
};
struct MatmulQuantParams {
    bool isPerTensor, hasAntiQuantOffset;

    constexpr void apply(MatmulConfig& to) const {
        to.isPerTensor = isPerTensor;
        to.hasAntiQuantOffset = hasAntiQuantOffset;
    }
};
struct MatmulBatchParams {
    bool isNBatch = false;
    BatchMode batchMode = BatchMode::BATCH_LESS_THAN_L1;
    bool isBiasBatch = true;
    BatchOutMode bmmOutMode = BatchOutMode::SINGLE_BATCH;

    constexpr void apply(MatmulConfig& to) const {
        to.isNBatch = isNBatch;
        to.batchMode = batchMode;
        to.isBiasBatch = isBiasBatch;
    }
};
struct MatmulFuncParams {
    bool intrinsicsLimit = false, enVecND2NZ = false, enableDoubleCache = false;
    bool enableL1CacheUB = false;
    uint32_t doMTE2Preload = 0;
    IterateOrder iterateOrder = IterateOrder::UNDEF;
    ScheduleType scheduleType = ScheduleType::INNER_PRODUCT;
    bool enableReuse = true, enableUBReuse = true, isPartialOutput = false, isA2B2Shared = false;
    bool isEnableChannelSplit = false, enableKdimReorderLoad = false;
    bool enableL1BankConflictOptimise = false, enableRelu = false;

    constexpr void apply(MatmulConfig& to) const {
        to.intrinsicsCheck = intrinsicsLimit;
        to.scheduleType = scheduleType;
        to.isPartialOutput = isPartialOutput;
        to.isEnableChannelSplit = isEnableChannelSplit;
        to.iterateOrder = iterateOrder;
        to.enableRelu = enableRelu;
    }
};
struct MatmulBiasParams {
    bool enableSetBias = true;

    constexpr void apply(MatmulConfig& to) const { to.enableSetBias = enableSetBias; }
};

struct MatrixOffset {
    int32_t offset, row, col, height, width;
};

template <MatmulConfigMode mode, typename... Params>
constexpr MatmulConfig GetMMConfig(const Params&... params) {
    bool is_special = mode == MatmulConfigMode::CONFIG_SPECIALMDL;
    MatmulConfig config = is_special || mode == MatmulConfigMode::CONFIG_MDL ? CFG_MDL : CFG_NORM;
    config.doSpecialMDL = is_special;
    config.doIBShareNorm = mode == MatmulConfigMode::CONFIG_IBSHARE;
    (params.apply(config), ...);
    return config;
}

// A member that is not -1 replaces that of the tiling that Init is given.
struct MatmulApiStaticTiling : hcclsim::UnsetCubeTiling {
    MatmulConfig cfg = CFG_NORM;
};

// Found as AscendC::name too, unless a kernel declares that itself, as the vendor's samples do.
namespace hcclsim_globals {
using ::CFG_MDL, ::CFG_NORM, ::GetBasicConfig, ::GetMDLConfig, ::GetMMConfig, ::GetNormalConfig;
using ::CFG_IBSHARE_NORM, ::GetIBShareNormConfig, ::GetSpecialMDLConfig, ::MM_CFG_BB;
using ::MatmulApiStaticTiling, ::MatmulConfig;
}  // namespace hcclsim_globals

namespace AscendC {

using namespace hcclsim_globals;

// It loads one base block at a time, with two buffers wherever they fit.
template <typename A, typename B, typename C, typename Bias>
constexpr MatmulApiStaticTiling GetMatmulApiTiling(const MatmulConfig& config,
                                                   int32_t l1_size = 1 << 19) {
    MatmulApiStaticTiling tiling;
    tiling.cfg = config;
    if (config.singleCoreM && config.singleCoreN && config.singleCoreK) {
        tiling.singleCoreM = config.singleCoreM;
        tiling.singleCoreN = config.singleCoreN;
        tiling.singleCoreK = config.singleCoreK;
    }
    if (!(config.basicM && config.basicN && config.basicK)) return tiling;
    tiling.baseM = config.basicM;
    tiling.baseN = config.basicN;
    tiling.baseK = config.basicK;
    int64_t a = tiling.baseM * tiling.baseK * hcclsim::bits_of<typename A::T> / 8;
    int64_t b = tiling.baseN * tiling.baseK * hcclsim::bits_of<typename B::T> / 8;
    tiling.stepM = tiling.stepN = tiling.stepKa = tiling.stepKb = tiling.dbL0C = 1;
    constexpr int64_t HALF_OF_L0 = 32 * 1024;
    tiling.depthA1 = tiling.depthB1 = 2 * (a + b) <= l1_size ? 2 : 1;
    tiling.dbL0A = tiling.dbL0B = a <= HALF_OF_L0 && b <= HALF_OF_L0 ? 2 : 1;
    return tiling;
}

}  // namespace AscendC
