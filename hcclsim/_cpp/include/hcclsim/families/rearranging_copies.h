// The overloads of DataCopy whose parameters are arrays, and so vary in number.
#pragma once

HCCLSIM_IF_NAMED(SliceInfo, MultiCopyParams)
namespace hcclsim {

// The values of a call, gathered a few at a time.
struct Arguments {
    Value values[160];
    int count = 0;

    template <int more>
    void add(const Value (&added)[more]) {
        for (const Value& each : added) values[count++] = each;
    }
    template <typename T, int length>
    void add_list(const T (&array)[length]) {
        add({list_of(length)});
        for (T each : array) add({each});
    }
    void call(const char* name) const { send(Target::INSTRUCTION, name, values, count); }
};

}  // namespace hcclsim
HCCLSIM_END_IF

HCCLSIM_IF_NAMED(SliceInfo)
namespace hcclsim {

template <typename Dst, typename Src>
void copy_slices(const Dst& dst, const Src& src, const AscendC::SliceInfo* to,
                 const AscendC::SliceInfo* from, uint32_t axes) {
    constexpr uint32_t MAX_AXES = 8;  // The model refuses more.
    Arguments arguments;
    auto add_tensor = [&](Value tensor, const AscendC::ShapeInfo& info) {
        arguments.add({made_of("_with_shape_info", 2), tensor, made_of("ShapeInfo", 1),
                       list_of(info.shapeDim)});
        for (int at = 0; at < info.shapeDim; ++at) arguments.add({info.shape[at]});
    };
    auto add_slices = [&](const AscendC::SliceInfo* slices) {
        uint32_t count = axes < MAX_AXES ? axes : MAX_AXES;
        arguments.add({list_of(count)});
        for (auto each = slices; each < slices + count; ++each) {
            arguments.add({made_of("SliceInfo", 5), each->startIndex, each->endIndex, each->stride,
                           each->burstLen, each->shapeValue});
        }
    };
    add_tensor(dst, dst.GetShapeInfo());
    add_tensor(src, src.GetShapeInfo());
    add_slices(to);
    add_slices(from);
    arguments.add({axes});
    arguments.call("DataCopy");
}

}  // namespace hcclsim

namespace AscendC {

template <typename T>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const SliceInfo* dstSliceInfo,
              const SliceInfo* srcSliceInfo, uint32_t dimValue = 1) {
    hcclsim::copy_slices(dst, src, dstSliceInfo, srcSliceInfo, dimValue);
}
template <typename T>
void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const SliceInfo* dstSliceInfo,
              const SliceInfo* srcSliceInfo, uint32_t dimValue = 1) {
    hcclsim::copy_slices(dst, src, dstSliceInfo, srcSliceInfo, dimValue);
}

}  // namespace AscendC
HCCLSIM_END_IF

HCCLSIM_IF_NAMED(NdDmaParams, NdDmaLoopInfo, MultiCopyParams, MultiCopyLoopInfo,
                 kDefaultNdDmaConfig, kDefaultMultiCopyConfig)
namespace AscendC {

constexpr NdDmaConfig kDefaultNdDmaConfig, kDefaultMultiCopyConfig;

// Kernels take the addresses of these arrays, so they have the vendor's types.
template <uint8_t dim>
struct MultiCopyLoopInfo {
    static_assert(dim >= 1 && dim <= 5, "a multi-dimensional copy has 1 to 5 axes");
    uint64_t loopSrcStride[dim] = {};
    uint32_t loopDstStride[dim] = {}, loopSize[dim] = {};
    uint8_t loopLpSize[dim] = {}, loopRpSize[dim] = {};
};
template <typename T, uint8_t dim>
struct MultiCopyParams {
    MultiCopyLoopInfo<dim> loopInfo;
    T constantValue = T();
};
template <uint8_t dim>
using NdDmaLoopInfo = MultiCopyLoopInfo<dim>;
template <typename T, uint8_t dim>
using NdDmaParams = MultiCopyParams<T, dim>;

template <typename T, uint8_t dim, const NdDmaConfig& config = kDefaultNdDmaConfig>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
              const MultiCopyParams<T, dim>& params) {
    hcclsim::Arguments arguments;
    arguments.add(
        {dst, src, hcclsim::made_of("NdDmaParams", 2), hcclsim::made_of("NdDmaLoopInfo", 5)});
    arguments.add_list(params.loopInfo.loopSrcStride);
    arguments.add_list(params.loopInfo.loopDstStride);
    arguments.add_list(params.loopInfo.loopSize);
    arguments.add_list(params.loopInfo.loopLpSize);
    arguments.add_list(params.loopInfo.loopRpSize);
    arguments.add({params.constantValue, hcclsim::made_of("NdDmaConfig", 3),
                   config.isNearestValueMode, config.loopLpSize, config.loopRpSize});
    arguments.call("DataCopy");
}

}  // namespace AscendC
HCCLSIM_END_IF

HCCLSIM_IF_NAMED(asc_ndim_pad_count_config)
union asc_ndim_pad_count_config {
    uint64_t config = 0;
    struct {
        uint8_t loop1_lp_count, loop1_rp_count, loop2_lp_count, loop2_rp_count;
        uint8_t loop3_lp_count, loop3_rp_count, loop4_lp_count, loop4_rp_count;
    };
};
HCCLSIM_END_IF

// It is unscoped here, so that the calls which take the mode as a number take it too.
HCCLSIM_IF_NAMED(asc_load_l2_cache_mode)
enum asc_load_l2_cache_mode : uint8_t {
    NORMAL_FIRST_VICTIM,
    NORMAL_LAST_VICTIM,
    NORMAL_PERSISTENT,
    NOTALLOC_KEEP = 4,
    NOTALLOC_CLEAN,
    NOTALLOC_DROP
};
HCCLSIM_END_IF
