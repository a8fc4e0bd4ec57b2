// Tells the model which struct a tiling is. debug_info.py finds its members by that name.
#pragma once

namespace hcclsim {

// The result is a whole signature. It ends in "T = Name]".
template <typename T>
constexpr const char* struct_name() {
    return __PRETTY_FUNCTION__;
}

}  // namespace hcclsim
