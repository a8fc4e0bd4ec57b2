// Template tiling keys. The macros only list their arguments; template_keys.py encodes them.
#pragma once

#include "hcclsim/template_constants.h"

namespace hcclsim {

template <typename... Values>
Item template_parameter(const char* kind, const char* name, Values... values) {
    return Items{kind, name, Items{uint64_t(values)...}};
}

template <typename... Values>
uint64_t template_key(Here here, const Items& declared, const std::vector<Items>& selected,
                      Values... values) {
    return call("encode_template_key", here, {declared, selected, Items{uint64_t(values)...}})
        .number;
}

}  // namespace hcclsim

// A parameter that takes the type or format of an input or output may have any value.
#define ASCENDC_TPL_INPUT(index) (100000000 + (index))
#define ASCENDC_TPL_OUTPUT(index) (900000000 + (index))

#define ASCENDC_TPL_DTYPE_DECL(name, ...) hcclsim::template_parameter("number", #name, __VA_ARGS__)
#define ASCENDC_TPL_FORMAT_DECL(name, ...) hcclsim::template_parameter("number", #name, __VA_ARGS__)
#define ASCENDC_TPL_DATATYPE_DECL(name, ...) hcclsim::template_parameter("type", #name, __VA_ARGS__)
#define ASCENDC_TPL_BOOL_DECL(name, ...) hcclsim::template_parameter("bool", #name, __VA_ARGS__)
#define ASCENDC_TPL_UINT_DECL(name, ...) hcclsim::template_parameter("uint", #name, __VA_ARGS__)
#define ASCENDC_TPL_KERNEL_TYPE_DECL(name, ...) \
    hcclsim::template_parameter("kernel type", #name, __VA_ARGS__)

#define ASCENDC_TPL_DTYPE_SEL ASCENDC_TPL_DTYPE_DECL
#define ASCENDC_TPL_FORMAT_SEL ASCENDC_TPL_FORMAT_DECL
#define ASCENDC_TPL_DATATYPE_SEL ASCENDC_TPL_DATATYPE_DECL
#define ASCENDC_TPL_BOOL_SEL ASCENDC_TPL_BOOL_DECL
#define ASCENDC_TPL_UINT_SEL ASCENDC_TPL_UINT_DECL
#define ASCENDC_TPL_SHARED_KERNEL_TYPE_SEL ASCENDC_TPL_KERNEL_TYPE_DECL
#define ASCENDC_TPL_KERNEL_TYPE_SEL(type) hcclsim::template_parameter("kernel type", "", type)
#define ASCENDC_TPL_DETERMINISTIC_SEL(...) \
    hcclsim::template_parameter("deterministic", "", __VA_ARGS__)
#define ASCENDC_TPL_TILING_STRUCT_SEL(...) hcclsim::template_parameter("struct", #__VA_ARGS__)

#define ASCENDC_TPL_ARGS_DECL(Operator, ...) \
    static const hcclsim::Items hcclsim_declared_keys = {__VA_ARGS__}
#define ASCENDC_TPL_ARGS_SEL(...) \
    hcclsim::Items { __VA_ARGS__ }
#define ASCENDC_TPL_SEL(...) \
    static const std::vector<hcclsim::Items> hcclsim_selected_keys = {__VA_ARGS__}

#define GET_TPL_TILING_KEY(...) \
    hcclsim::template_key({}, hcclsim_declared_keys, hcclsim_selected_keys, __VA_ARGS__)
#define ASCENDC_TPL_SEL_PARAM(context, ...) (context)->SetTilingKey(GET_TPL_TILING_KEY(__VA_ARGS__))
