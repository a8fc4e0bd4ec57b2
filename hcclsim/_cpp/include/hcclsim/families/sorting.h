// The structs of MrgSort, and the overloads of the sorting calls that cannot be generated.
#pragma once

HCCLSIM_IF_NAMED(ASC_C_API_MRGSORT_ELEMENT_LEN)
constexpr int32_t ASC_C_API_MRGSORT_ELEMENT_LEN = AscendC::MRG_SORT_ELEMENT_LEN;
HCCLSIM_END_IF

namespace AscendC {

HCCLSIM_IF_NAMED(MrgSort, MrgSort4Info, MrgSortSrcList)
struct MrgSort4Info {
    uint16_t elementLengths[MRG_SORT_ELEMENT_LEN] = {};
    bool ifExhaustedSuspension = false;
    uint16_t validBit = 0;
    int64_t repeatTimes = 1;

    MrgSort4Info() {}
    MrgSort4Info(const uint16_t* lengths, bool suspends, uint16_t valid, int64_t repeats)
        : elementLengths{lengths[0], lengths[1], lengths[2], lengths[3]},
          ifExhaustedSuspension(suspends), validBit(valid), repeatTimes(repeats) {}
    // Kernels also give the lengths as a list in braces.
    MrgSort4Info(uint16_t (&&lengths)[MRG_SORT_ELEMENT_LEN], bool suspends, uint16_t valid,
                 int64_t repeats)
        : MrgSort4Info(&lengths[0], suspends, valid, repeats) {}
};

template <typename T>
struct MrgSortSrcList {
    LocalTensor<T> src1, src2, src3, src4;

    MrgSortSrcList() {}
    MrgSortSrcList(const LocalTensor<T>& first, const LocalTensor<T>& second,
                   const LocalTensor<T>& third, const LocalTensor<T>& fourth)
        : src1(first), src2(second), src3(third), src4(fourth) {}
};

template <typename T, bool isExhaustedSuspension = false>
void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& queues, const uint16_t* lengths,
             uint32_t* sortedNum, uint16_t validBit, int32_t repeatTime) {
    using hcclsim::or_nothing;
    uint16_t taken[MRG_SORT_ELEMENT_LEN] = {};
    hcclsim::call("MrgSort",
                  {dst, hcclsim::made_of("MrgSortSrcList", 4), or_nothing(queues.src1),
                   or_nothing(queues.src2), or_nothing(queues.src3), or_nothing(queues.src4),
                   hcclsim::list_of(4), lengths[0], lengths[1], lengths[2], lengths[3],
                   hcclsim::counts(taken), validBit, repeatTime, isExhaustedSuspension});
    for (int at = 0; isExhaustedSuspension && at < MRG_SORT_ELEMENT_LEN; ++at) {
        sortedNum[at] = taken[at];
    }
}
HCCLSIM_END_IF

HCCLSIM_IF_NAMED(GetMrgSortResult)
inline void GetMrgSortResult(uint16_t& first, uint16_t& second, uint16_t& third, uint16_t& fourth) {
    uint16_t taken[MRG_SORT_ELEMENT_LEN] = {};
    hcclsim::call("GetMrgSortResult", {hcclsim::counts(taken)});
    first = taken[0];
    second = taken[1];
    third = taken[2];
    fourth = taken[3];
}
HCCLSIM_END_IF

HCCLSIM_IF_NAMED(Concat)
template <typename T>
void Concat(LocalTensor<T>& concat, const LocalTensor<T>& src, const LocalTensor<T>& tmp,
            int32_t repeatTime) {
    hcclsim::call("Concat", {nullptr, src, hcclsim::or_nothing(tmp), repeatTime});
    concat = src;
}
HCCLSIM_END_IF

HCCLSIM_IF_NAMED(defaultTopKConfig)
constexpr TopKConfig defaultTopKConfig;
HCCLSIM_END_IF

}  // namespace AscendC

HCCLSIM_IF_NAMED(Sort, DEFAULT_SORT_CONFIG)
namespace hcclsim {

inline void sort(Value dst, Value dst_index, Value src, Value src_index, Value scratch,
                 int64_t count, bool reuses_source, const AscendC::SortConfig& config) {
    call("Sort", {dst, src, count, dst_index, src_index, scratch, reuses_source,
                  made_of("SortConfig", 2), config.type, config.isDescend});
}

}  // namespace hcclsim

namespace AscendC {

constexpr SortConfig DEFAULT_SORT_CONFIG;

template <typename T, bool isReuseSource = false, const SortConfig& config = DEFAULT_SORT_CONFIG>
void Sort(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
    hcclsim::sort(dst, nullptr, src, nullptr, nullptr, count, isReuseSource, config);
}
template <typename T, bool isReuseSource = false, const SortConfig& config = DEFAULT_SORT_CONFIG>
void Sort(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& scratch,
          uint32_t count) {
    hcclsim::sort(dst, nullptr, src, nullptr, scratch, count, isReuseSource, config);
}
template <typename T, bool isReuseSource = false, const SortConfig& config = DEFAULT_SORT_CONFIG>
void Sort(const LocalTensor<T>& dst, const LocalTensor<uint32_t>& dstIndex,
          const LocalTensor<T>& src, uint32_t count) {
    hcclsim::sort(dst, dstIndex, src, nullptr, nullptr, count, isReuseSource, config);
}
template <typename T, bool isReuseSource = false, const SortConfig& config = DEFAULT_SORT_CONFIG>
void Sort(const LocalTensor<T>& dst, const LocalTensor<uint32_t>& dstIndex,
          const LocalTensor<T>& src, const LocalTensor<uint8_t>& scratch, uint32_t count) {
    hcclsim::sort(dst, dstIndex, src, nullptr, scratch, count, isReuseSource, config);
}
template <typename T, typename U, bool isReuseSource = false,
          const SortConfig& config = DEFAULT_SORT_CONFIG>
void Sort(const LocalTensor<T>& dst, const LocalTensor<U>& dstIndex, const LocalTensor<T>& src,
          const LocalTensor<U>& srcIndex, uint32_t count) {
    hcclsim::sort(dst, dstIndex, src, srcIndex, nullptr, count, isReuseSource, config);
}
template <typename T, typename U, bool isReuseSource = false,
          const SortConfig& config = DEFAULT_SORT_CONFIG>
void Sort(const LocalTensor<T>& dst, const LocalTensor<U>& dstIndex, const LocalTensor<T>& src,
          const LocalTensor<U>& srcIndex, const LocalTensor<uint8_t>& scratch, uint32_t count) {
    hcclsim::sort(dst, dstIndex, src, srcIndex, scratch, count, isReuseSource, config);
}

}  // namespace AscendC
HCCLSIM_END_IF
