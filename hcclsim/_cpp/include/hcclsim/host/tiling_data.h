// BEGIN_TILING_DATA_DEF on the host. The class has the layout of the struct that the kernel gets.
#pragma once

namespace hcclsim {

// Remembers which struct was last put at an address, so that the tiling's fields can be shown.
void note_struct(const void* address, const char* name);
// Ends the call with a report.
[[noreturn]] void overrun_tiling(const char* call, size_t size, size_t capacity, Here here);
void register_tiling(const char* operator_and_key, const char* name);

template <typename Tiling>
struct TilingMethods {
    size_t GetDataSize() const { return sizeof(Tiling); }
    void SaveToBuffer(void* buffer, size_t capacity, Here here = {}) const {
        if (sizeof(Tiling) > capacity) {
            overrun_tiling("SaveToBuffer", sizeof(Tiling), capacity, here);
        }
        std::memcpy(buffer, static_cast<const Tiling*>(this), sizeof(Tiling));
        note_struct(buffer, struct_name<Tiling>());
    }
};

// It clears the padding too, so that a tiling's bytes repeat from run to run.
template <typename Tiling>
void clear(Tiling* tiling) {
    std::memset(static_cast<void*>(tiling), 0, sizeof(Tiling));
}

template <typename Tiling>
struct TilingRegistration {
    explicit TilingRegistration(const char* operator_and_key) {
        Tiling tiling;  // It makes the compiler describe the struct in the debug information.
        register_tiling(operator_and_key, struct_name<Tiling>());
    }
};

}  // namespace hcclsim

#define BEGIN_TILING_DATA_DEF(Type)                               \
    class alignas(8) Type : public hcclsim::TilingMethods<Type> { \
    public:                                                       \
        Type() { hcclsim::clear(this); }
#define TILING_DATA_FIELD_DEF(Type, name)                         \
    Type name;                                                    \
    void set_##name(Type hcclsim_value) { name = hcclsim_value; } \
    Type get_##name() const { return name; }
#define TILING_DATA_FIELD_DEF_ARR(Type, length, name)    \
    Type name[length];                                   \
    void set_##name(const Type* hcclsim_values) {        \
        std::memmove(name, hcclsim_values, sizeof name); \
    }                                                    \
    Type* get_##name() const { return const_cast<Type*>(name); }
#define TILING_DATA_FIELD_DEF_STRUCT(Type, name) alignas(8) Type name;
// clang-format off
#define END_TILING_DATA_DEF };
// clang-format on
#define REGISTER_TILING_DATA_CLASS(Operator, Type) \
    static hcclsim::TilingRegistration<Type> hcclsim_tiling_##Operator##Type(#Operator);
