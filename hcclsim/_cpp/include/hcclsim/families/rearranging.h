// Reductions, gathering, transposing, sorting, and the copies that rearrange: the structs that hold
// tensors or arrays, and the overloads that cannot be generated.
#pragma once

namespace hcclsim {

template <typename T, int count>
using Array = T[count];

// An array in which the model stores a count for each of MrgSort's four queues.
inline Value counts(uint16_t* array) { return {Tag::SLICES, array, nullptr, 4}; }

}  // namespace hcclsim

#include "hcclsim/families/rearranging_copies.h"
#include "hcclsim/families/sorting.h"

HCCLSIM_IF_NAMED(defaultGatherMaskMode)
namespace AscendC {
constexpr auto defaultGatherMaskMode =
    __NPU_ARCH__ == 2201 ? GatherMaskMode::VERSION_V2 : GatherMaskMode::VERSION_V1;
}
HCCLSIM_END_IF

HCCLSIM_IF_NAMED(ub_addr8_t)
using ub_addr8_t = hcclsim::AddressRegister;
HCCLSIM_END_IF

HCCLSIM_IF_NAMED(Order_t, VALUE_INDEX, INDEX_VALUE, ONLY_VALUE, ONLY_INDEX)
enum Order_t { VALUE_INDEX, INDEX_VALUE, ONLY_VALUE, ONLY_INDEX };
HCCLSIM_END_IF

HCCLSIM_IF_NAMED(GetReduceMaxMinCount, GetReduceRepeatMaxMinSpr, asc_get_reduce_max_cnt,
                 asc_get_reduce_min_cnt)
namespace hcclsim {

// Ascend C gives the index as the bits of an element, and the C API as a number.
template <typename T, typename Index>
void get_extreme(const char* name, T& value, Index& index) {
    Reply reply = call(name, {type_of<T>()});
    Index bits;
    __builtin_memcpy((void*)&bits, &reply.size, sizeof(Index));
    value = reply.as<T>();
    index = bits;
}

}  // namespace hcclsim

namespace AscendC {

template <typename T>
void GetReduceMaxMinCount(T& value, T& index) {
    hcclsim::get_extreme("GetReduceMaxMinCount", value, index);
}
template <typename T>
void GetReduceRepeatMaxMinSpr(T& value, T& index) {
    hcclsim::get_extreme("GetReduceRepeatMaxMinSpr", value, index);
}
// Only other chips have these two.
template <typename T>
void GetReduceMaxMinCount(T&) {
    hcclsim::lacking<int>("GetReduceMaxMinCount without an index");
}
template <typename T>
void GetReduceRepeatMaxMinSpr(T&) {
    hcclsim::lacking<int>("GetReduceRepeatMaxMinSpr without an index");
}

}  // namespace AscendC

template <typename T>
void asc_get_reduce_max_cnt(T& value, uint32_t& index) {
    hcclsim::get_extreme("asc_get_reduce_max_cnt", value, index);
}
template <typename T>
void asc_get_reduce_min_cnt(T& value, uint32_t& index) {
    hcclsim::get_extreme("asc_get_reduce_min_cnt", value, index);
}
HCCLSIM_END_IF
