// The C++ register API. A function passes its row its arguments, and then its template arguments.
#pragma once

HCCLSIM_IF_NAMED(VF_CALL)
namespace AscendC {
// The function needs no __simd_vf__. If it has one, the rewrite uses asc_vf_call instead.
template <auto function, typename... Arguments>
void VF_CALL(Arguments&&... arguments) {
    hcclsim::VectorFunction scope("VF_CALL");
    if (scope.entry) function(arguments...);
}
}  // namespace AscendC
HCCLSIM_END_IF

HCCLSIM_IF_NAMED(Reg, MicroAPI)
#include "hcclsim/generated_micro_api.h"
#include "hcclsim/micro_api/types.h"

// A function that has an older name too is a macro, which is expanded once for each name.
#define HCCLSIM_CALL(Name, ...) hcclsim::call("Reg::" #Name, {__VA_ARGS__})
#define HCCLSIM_HOLDS(Tensor, T) \
    static_assert(hcclsim::holds<Tensor, T>, "the type is not that of the RegTensor")

#include "hcclsim/micro_api/computing.h"
#include "hcclsim/micro_api/masks.h"
#include "hcclsim/micro_api/memory.h"
HCCLSIM_END_IF
