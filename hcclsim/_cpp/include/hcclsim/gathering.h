// Vector calls whose C++ forms differ from their Python ones.
#pragma once

namespace AscendC {

template <typename = void, typename = void>
void GatherMask(const hcclsim::Local& dst, const hcclsim::Local& src0, hcclsim::Value src1Pattern, bool reduceMode,
                uint32_t mask, const GatherMaskParams& params, uint64_t& rsvdCnt) {
    rsvdCnt = hcclsim::call("gather_mask", {dst, src0, src1Pattern, reduceMode, mask, params}).a;
}

template <typename = void>
void Sum(const hcclsim::Local& dst, const hcclsim::Local& src, const SumParams& params) {
    hcclsim::call("sum", {dst, src, params});
}
template <typename = void>
void Sum(const hcclsim::Local& dst, const hcclsim::Local& src, const hcclsim::Local& scratch,
         const SumParams& params) {
    hcclsim::call("sum", {dst, src, params, scratch});
}

// The block reductions take the repeats before the mask.
#define HCCLSIM_REDUCTIONS(Name, name)                                                                          \
    template <typename = void>                                                                                  \
    void WholeReduce##Name(const hcclsim::Local& dst, const hcclsim::Local& src, hcclsim::Mask mask,            \
                           int32_t repeats, int32_t dstRepStride, int32_t srcBlkStride, int32_t srcRepStride,   \
                           ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX) {                                \
        hcclsim::call("whole_reduce_" name,                                                                     \
                      {dst, src, mask, repeats, dstRepStride, srcBlkStride, srcRepStride, order});              \
    }                                                                                                           \
    template <typename = void>                                                                                  \
    void BlockReduce##Name(const hcclsim::Local& dst, const hcclsim::Local& src, int32_t repeats,               \
                           hcclsim::Mask mask, int32_t dstRepStride, int32_t srcBlkStride, int32_t srcRepStride) { \
        hcclsim::call("block_reduce_" name, {dst, src, mask, repeats, dstRepStride, srcBlkStride, srcRepStride}); \
    }
HCCLSIM_REDUCTIONS(Sum, "sum")
HCCLSIM_REDUCTIONS(Max, "max")
HCCLSIM_REDUCTIONS(Min, "min")
#undef HCCLSIM_REDUCTIONS

}  // namespace AscendC
