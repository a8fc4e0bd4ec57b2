// DataCopy, its modes, and the data cache.
#pragma once

namespace AscendC {

template <typename T>
struct DataCopyPadExtParams {
    bool isPad;
    int64_t leftPadding, rightPadding;
    T paddingValue;

    DataCopyPadExtParams(bool pads = false, int64_t left = 0, int64_t right = 0, T value = T())
        : isPad(pads), leftPadding(left), rightPadding(right), paddingValue(value) {}
};

template <typename = void>
void DataCopy(const hcclsim::Tensor& dst, const hcclsim::Tensor& src, int64_t count) {
    hcclsim::call("data_copy", {dst, src, count});
}
template <typename = void>
void DataCopy(const hcclsim::Tensor& dst, const hcclsim::Tensor& src, const DataCopyParams& bursts) {
    hcclsim::call("data_copy", {dst, src, bursts});
}
template <typename = void>
void DataCopy(const hcclsim::Tensor& dst, const hcclsim::Tensor& src, const Nd2NzParams& matrices) {
    hcclsim::call("data_copy", {dst, src, matrices});
}

// A braced list selects its struct by its length. The bursts' struct then decides the padding's.
template <typename T, PaddingMode mode = PaddingMode::Normal>
void DataCopyPad(const LocalTensor<T>& dst, const hcclsim::Tensor& src, const DataCopyExtParams& bursts,
                 const DataCopyPadExtParams<T>& pad) {
    const hcclsim::Value padding[] = {hcclsim::type_of<T>(), pad.isPad, pad.leftPadding,
                                      pad.rightPadding, pad.paddingValue};
    hcclsim::call("data_copy_pad", {dst, src, bursts, hcclsim::build("DataCopyPadExtParams", padding), mode});
}
template <typename = void, PaddingMode mode = PaddingMode::Normal>
void DataCopyPad(const hcclsim::Tensor& dst, const hcclsim::Tensor& src, const DataCopyParams& bursts,
                 const DataCopyPadParams& pad) {
    hcclsim::call("data_copy_pad", {dst, src, bursts, pad, mode});
}
template <typename = void, PaddingMode mode = PaddingMode::Normal>
void DataCopyPad(const hcclsim::Tensor& dst, const hcclsim::Tensor& src, const DataCopyExtParams& bursts) {
    hcclsim::call("data_copy_pad", {dst, src, bursts, nullptr, mode});
}
template <typename = void, PaddingMode mode = PaddingMode::Normal>
void DataCopyPad(const hcclsim::Tensor& dst, const hcclsim::Tensor& src, const DataCopyParams& bursts) {
    hcclsim::call("data_copy_pad", {dst, src, bursts, nullptr, mode});
}
template <typename = void, typename Bursts>
void DataCopyPad(const hcclsim::Local& dst, const hcclsim::Local& src, const Bursts& bursts,
                 const Nd2NzParams& matrices) {
    hcclsim::call("data_copy_pad", {dst, src, bursts, matrices});
}

template <typename T, TPosition = TPosition::VECIN>
void SetPadValue(T value) { hcclsim::call("set_pad_value", {value}); }
inline void SetDeqScale(half scale) { hcclsim::call("set_deq_scale", {scale}); }

template <typename T> void SetAtomicAdd() { hcclsim::call("set_atomic_add", {hcclsim::type_of<T>()}); }
template <typename T> void SetAtomicMax() { hcclsim::call("set_atomic_max", {hcclsim::type_of<T>()}); }
template <typename T> void SetAtomicMin() { hcclsim::call("set_atomic_min", {hcclsim::type_of<T>()}); }
inline void SetAtomicNone() { hcclsim::call("set_atomic_none"); }
inline void DisableDmaAtomic() { hcclsim::call("disable_dma_atomic"); }

template <typename, CacheLine lines, DcciDst target = DcciDst::CACHELINE_OUT>
void DataCacheCleanAndInvalid(const hcclsim::Tensor& dst) {
    hcclsim::call("data_cache_clean_and_invalid", {dst.view.tag == hcclsim::Tag::GLOBAL && !dst.view.a ? nullptr : dst.view, lines, target});
}
template <typename T>
std::remove_cv_t<T> ReadGmByPassDCache(T* address) {
    return hcclsim::call("read_gm_by_pass_dcache", {address}).template as<std::remove_cv_t<T>>();
}
template <typename T, typename U>
void WriteGmByPassDCache(T* address, U value) {
    hcclsim::call("write_gm_by_pass_dcache", {address, std::remove_cv_t<T>(value)});
}

}  // namespace AscendC
