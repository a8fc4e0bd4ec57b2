// The macros that hand a kernel its tiling.
#pragma once

#include "hcclsim/struct_name.h"
#include "hcclsim/template_constants.h"

namespace hcclsim {

template <typename T>
T* tiling_in_gm(const void* address, const char* name) {
    service("check_tiling", {address, sizeof(T), text(name), text(struct_name<T>())});
    return (T*)address;
}

template <typename T>
void copy_tiling(T& copy, const void* address, const char* name) {
    service("note_tiling",
            {tiling_in_gm<T>(address, name), (int64_t)&copy, sizeof(T)});  // It fills the copy.
}

}  // namespace hcclsim

// The rewrite reads these macros, and replaces registered_tiling with the struct that they choose.
#define REGISTER_TILING_DEFAULT(...) __tiling__(, "", __VA_ARGS__)
#define REGISTER_TILING_FOR_TILINGKEY(condition, ...) \
    __tiling__(TILING_KEY_VAR, condition, __VA_ARGS__)
#define REGISTER_NONE_TILING
#define TILING_KEY_IS(key) (TILING_KEY_VAR == (key))
#define TILING_KEY_LIST(...)

#define GET_TILING_DATA_WITH_STRUCT(Type, name, address) \
    Type name;                                           \
    hcclsim::copy_tiling(name, address, #Type)
// load_operator defines this if ASCENDC_TPL_TILING_STRUCT_SEL names a struct.
#ifndef HCCLSIM_SELECTED_TILING
#define HCCLSIM_SELECTED_TILING registered_tiling
#endif
#define GET_TILING_DATA(name, address) \
    HCCLSIM_SELECTED_TILING name;      \
    hcclsim::copy_tiling(name, address, #name)
#define GET_TILING_DATA_MEMBER(Type, member, name, address) \
    decltype(Type::member) name;                            \
    hcclsim::copy_tiling(name, &hcclsim::tiling_in_gm<Type>(address, #Type)->member, #Type)
#define GET_TILING_DATA_PTR_WITH_STRUCT(Type, name, address) \
    Type* name = hcclsim::tiling_in_gm<Type>(address, #Type)

// A host's definition of a tiling, which the vendor's build turns into such a struct.
#define BEGIN_TILING_DATA_DEF(Type) struct alignas(8) Type {
#define TILING_DATA_FIELD_DEF(Type, name) Type name;
#define TILING_DATA_FIELD_DEF_ARR(Type, length, name) Type name[length];
#define TILING_DATA_FIELD_DEF_STRUCT(Type, name) alignas(8) Type name;
#define END_TILING_DATA_DEF }
#define REGISTER_TILING_DATA_CLASS(Operator, Type) REGISTER_TILING_DEFAULT(Type);

// A template's tiling keys tell the build which instances to make. Here the kernel's name does.
#define ASCENDC_TPL_ARGS_DECL(...)
#define ASCENDC_TPL_SEL(...) \
    HCCLSIM_AS_TEXT(__VA_ARGS__)  // kernel_type.py reads it, with its constants expanded.
#define HCCLSIM_AS_TEXT(...) static_assert(true, #__VA_ARGS__);

// load_operator puts the structs that the host defines here.
namespace optiling {
__generated_tilings__
}
using namespace optiling;
