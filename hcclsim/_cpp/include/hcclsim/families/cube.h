// The cube level's structs that are templates, and the overloads that only their users should see.
// A list in braces picks its struct by its length, so a rare struct must not compete with a common
// one.
#pragma once

// The vendor's compiler has these at the top level.
using AscendC::QuantMode_t;
using AscendC::NoQuant, AscendC::F322F16, AscendC::F322BF16, AscendC::DEQF16, AscendC::VDEQF16;
using AscendC::REQ8, AscendC::VREQ8, AscendC::QF322B8_PRE, AscendC::VQF322B8_PRE;

HCCLSIM_IF_NAMED(load_cbuf_to_ca, load_cbuf_to_cb, load_cbuf_to_ca_transpose,
                 load_cbuf_to_cb_transpose)
// As in the vendor's compiler, these names are at the top level.
enum addr_cal_mode_t { inc, dec };
HCCLSIM_END_IF

namespace hcclsim {

HCCLSIM_IF_NAMED(pad_word)
inline int64_t pad_word(const uint8_t* pads) {
    return pads[0] | pads[1] << 8 | pads[2] << 16 | int64_t(pads[3]) << 24;
}
HCCLSIM_END_IF

HCCLSIM_IF_NAMED(cube_pointer)
// Kernels cast offsets to pointers, and only the parameter then says which memory is meant.
template <typename T>
Value cube_pointer(T* pointer, AscendC::TPosition position) {
    constexpr uint64_t LARGEST_MEMORY = 16 << 20;
    if ((uint64_t)pointer >= LARGEST_MEMORY) return pointer;
    return {Tag::LOCAL, 0, type_name<std::remove_cv_t<T>>, 0,
            (int64_t)pointer * 256 + (int)position};
}
HCCLSIM_END_IF

}  // namespace hcclsim

namespace AscendC {

HCCLSIM_IF_NAMED(CFG_NZ, CFG_ROW_MAJOR, CFG_COLUMN_MAJOR)
inline constexpr FixpipeConfig CFG_NZ = {CO2Layout::NZ};
inline constexpr FixpipeConfig CFG_ROW_MAJOR = {CO2Layout::ROW_MAJOR};
inline constexpr FixpipeConfig CFG_COLUMN_MAJOR = {CO2Layout::COLUMN_MAJOR};
HCCLSIM_END_IF

HCCLSIM_IF_NAMED(IS_RESER_LOAD3D_DEFAULT_CONFIG)
inline constexpr IsResetLoad3dConfig IS_RESER_LOAD3D_DEFAULT_CONFIG = {true, true};
HCCLSIM_END_IF

HCCLSIM_IF_NAMED(InitConstValueParams)
template <typename T>
struct InitConstValueParams {
    int64_t repeatTimes = 0, blockNum = 0, dstGap = 0;
    T initValue = T();

    InitConstValueParams() {}
    InitConstValueParams(int64_t repeats, T value) : repeatTimes(repeats), initValue(value) {}
    InitConstValueParams(int64_t repeats, int64_t blocks, int64_t gap, T value)
        : repeatTimes(repeats), blockNum(blocks), dstGap(gap), initValue(value) {}
};
HCCLSIM_END_IF

HCCLSIM_IF_NAMED(LoadData3DParamsV2)
template <typename T>
struct LoadData3DParamsV2 {
    // Types of 8 bits or fewer that are not numbers in C++ are padded with a byte.
    using Padding = std::conditional_t<sizeof(T) == 1 && std::is_class_v<T>, uint8_t, T>;

    uint8_t padList[4] = {};
    int64_t l1H = 0, l1W = 0, channelSize = 0, kExtension = 0, mExtension = 0, kStartPt = 0,
            mStartPt = 0;
    int64_t strideW = 1, strideH = 1, filterW = 1, filterH = 1, dilationFilterW = 1,
            dilationFilterH = 1;
    bool enTranspose = false, enSmallK = false;
    Padding padValue = Padding();
    bool filterSizeW = false, filterSizeH = false, fMatrixCtrl = false;

    LoadData3DParamsV2() {}
    LoadData3DParamsV2(const uint8_t* pads, int64_t l1H, int64_t l1W, int64_t channelSize,
                       int64_t kExtension, int64_t mExtension, int64_t kStartPt, int64_t mStartPt,
                       int64_t strideW, int64_t strideH, int64_t filterW, int64_t filterH,
                       int64_t dilationFilterW, int64_t dilationFilterH, bool enTranspose,
                       bool enSmallK, Padding padValue, bool filterSizeW = false,
                       bool filterSizeH = false, bool fMatrixCtrl = false)
        : padList{pads[0], pads[1], pads[2], pads[3]}, l1H(l1H), l1W(l1W), channelSize(channelSize),
          kExtension(kExtension), mExtension(mExtension), kStartPt(kStartPt), mStartPt(mStartPt),
          strideW(strideW), strideH(strideH), filterW(filterW), filterH(filterH),
          dilationFilterW(dilationFilterW), dilationFilterH(dilationFilterH),
          enTranspose(enTranspose), enSmallK(enSmallK), padValue(padValue),
          filterSizeW(filterSizeW), filterSizeH(filterSizeH), fMatrixCtrl(fMatrixCtrl) {}
};
HCCLSIM_END_IF

HCCLSIM_IF_NAMED(LoadData2dTransposeParamsV2)
template <typename T>
void LoadDataWithTranspose(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                           const LoadData2dTransposeParamsV2& params) {
    hcclsim::call("LoadDataWithTranspose",
                  {dst, src, hcclsim::made_of("LoadData2dTransposeParamsV2", 7), params.startIndex,
                   params.repeatTimes, params.srcStride, params.dstGap, params.dstFracGap,
                   params.srcFracGap, params.addrMode});
}
HCCLSIM_END_IF

// A bias of halves is widened on its way to the bias table.
HCCLSIM_IF_NAMED(C2, BIAS)
template <typename T, typename U, hcclsim::When<!std::is_same_v<T, U>> = 0>
void DataCopy(const LocalTensor<T>& dst, const LocalTensor<U>& src, const DataCopyParams& params) {
    hcclsim::call("DataCopy", {dst, src, hcclsim::made_of("DataCopyParams", 4), params.blockCount,
                               params.blockLen, params.srcStride, params.dstStride});
}
HCCLSIM_END_IF

HCCLSIM_IF_NAMED(Dn2NzParams)
// Its params are deduced, so that a list in braces still means Nd2NzParams.
template <typename T, bool enableSmallC0 = false, typename Params,
          hcclsim::When<std::is_same_v<Params, Dn2NzParams>> = 0>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Params& params) {
    if (enableSmallC0) hcclsim::lacking<int>("DataCopy with enableSmallC0");
    hcclsim::call("DataCopy",
                  {dst, src, hcclsim::made_of("Dn2NzParams", 8), params.dnNum, params.nValue,
                   params.dValue, params.srcDnMatrixStride, params.srcDValue, params.dstNzC0Stride,
                   params.dstNzNStride, params.dstNzMatrixStride});
}
HCCLSIM_END_IF

HCCLSIM_IF_NAMED(DataCopyEnhancedParams)
template <typename T, typename U, typename To, typename From>
void DataCopy(const hcclsim::Typed<T, To>& dst, const hcclsim::Typed<U, From>& src,
              const DataCopyParams& params, const DataCopyEnhancedParams&) {
    hcclsim::call("DataCopy", {dst, src, hcclsim::made_of("DataCopyParams", 4), params.blockCount,
                               params.blockLen, params.srcStride, params.dstStride,
                               hcclsim::made_of("DataCopyEnhancedParams", 0)});
}
HCCLSIM_END_IF

HCCLSIM_IF_NAMED(DataCopyCO12DstParams)
template <typename T, typename U, typename To>
void DataCopy(const hcclsim::Typed<T, To>& dst, const LocalTensor<U>& src,
              const DataCopyCO12DstParams& params) {
    hcclsim::call("DataCopy", {dst, src, hcclsim::made_of("DataCopyCO12DstParams", 11),
                               params.nSize, params.mSize, params.dstStride, params.srcStride,
                               params.quantPre, params.reluPre, params.channelSplit, params.nz2ndEn,
                               params.unitFlag, params.clipReluPre, params.eltWiseOp});
}
HCCLSIM_END_IF

HCCLSIM_IF_NAMED(FixpipeParams)
template <typename T>
struct FixpipeParams {
    int64_t cburstNum = 1, burstLen = 1, srcStride = 0, dstStride = 0, unitFlag = 0;
    bool reluEn = false;
    QuantParams quantParams;
    Nz2NdParams nz2ndParams;

    FixpipeParams() {}
    FixpipeParams(int64_t count, int64_t length, int64_t srcStride, int64_t dstStride)
        : cburstNum(count), burstLen(length), srcStride(srcStride), dstStride(dstStride) {}

    // `tensors` are dst, src and perhaps cbufWorkspace.
    template <typename... Tensors>
    void hcclsim_run(const Tensors&... tensors) const {
        const Nz2NdParams& nd = nz2ndParams;
        hcclsim::call(
            "Fixpipe",
            {tensors..., hcclsim::made_of("FixpipeParams", 8), cburstNum, burstLen, srcStride,
             dstStride, reluEn, unitFlag, hcclsim::made_of("QuantParams", 2), quantParams.quantPre,
             quantParams.deqScalar, hcclsim::made_of("Nz2NdParams", 5), nd.ndNum, nd.srcNdStride,
             nd.dstNdStride, nd.nz2ndEn, nd.originalNSize});
    }
};

template <typename T, typename U, typename To>
void Fixpipe(const hcclsim::Typed<T, To>& dst, const LocalTensor<U>& src,
             const FixpipeParams<U>& params) {
    params.hcclsim_run(dst, src);
}
template <typename T, typename U, typename To>
void Fixpipe(const hcclsim::Typed<T, To>& dst, const LocalTensor<U>& src,
             const LocalTensor<uint64_t>& cbufWorkspace, const FixpipeParams<U>& params) {
    params.hcclsim_run(dst, src, cbufWorkspace);
}
HCCLSIM_END_IF

HCCLSIM_IF_NAMED(FixpipeParamsArch3510, FixpipeParamsC310)
template <CO2Layout format = CO2Layout::ROW_MAJOR>
struct FixpipeParamsArch3510 {
    int64_t nSize = 0, mSize = 0, srcStride = 0, dstStride = 0;
    QuantMode_t quantPre = NoQuant;
    uint64_t deqScalar = 0;
    int64_t unitFlag = 0, dualDstCtl = 0, subBlockId = 0;
    bool reluEn = false, isChannelSplit = false;
    std::conditional_t<format == CO2Layout::COLUMN_MAJOR, Nz2DnParams, Nz2NdParams> params;

    FixpipeParamsArch3510() {}
    FixpipeParamsArch3510(int64_t nSize, int64_t mSize, int64_t srcStride, int64_t dstStride)
        : nSize(nSize), mSize(mSize), srcStride(srcStride), dstStride(dstStride) {}

    // `tensors` are dst, src and perhaps cbufWorkspace.
    template <typename... Tensors>
    void hcclsim_run(bool isToUB, const Tensors&... tensors) const {
        auto run = [&](auto... matrices) {
            hcclsim::call("Fixpipe",
                          {tensors..., hcclsim::made_of("FixpipeParamsArch3510", 12), nSize, mSize,
                           srcStride, dstStride, quantPre, deqScalar, reluEn, unitFlag, dualDstCtl,
                           subBlockId, isChannelSplit, matrices...,
                           hcclsim::made_of("FixpipeConfig", 2), format, isToUB});
        };
        if constexpr (format == CO2Layout::COLUMN_MAJOR) {
            run(hcclsim::made_of("Nz2DnParams", 4), params.dnNum, params.srcNzMatrixStride,
                params.dstDnMatrixStride, params.srcNzC0Stride);
        } else {
            run(hcclsim::made_of("Nz2NdParams", 3), params.ndNum, params.srcNdStride,
                params.dstNdStride);
        }
    }
};
template <CO2Layout format = CO2Layout::ROW_MAJOR>
struct FixpipeParamsC310 : FixpipeParamsArch3510<format> {
    using FixpipeParamsArch3510<format>::FixpipeParamsArch3510;
};

template <typename T, typename U, const FixpipeConfig& config = CFG_ROW_MAJOR, typename To>
void Fixpipe(const hcclsim::Typed<T, To>& dst, const LocalTensor<U>& src,
             const FixpipeParamsArch3510<config.format>& params) {
    params.hcclsim_run(config.isToUB, dst, src);
}
template <typename T, typename U, const FixpipeConfig& config = CFG_ROW_MAJOR, typename To>
void Fixpipe(const hcclsim::Typed<T, To>& dst, const LocalTensor<U>& src,
             const LocalTensor<uint64_t>& cbufWorkspace,
             const FixpipeParamsArch3510<config.format>& params) {
    params.hcclsim_run(config.isToUB, dst, src, cbufWorkspace);
}
HCCLSIM_END_IF

}  // namespace AscendC
