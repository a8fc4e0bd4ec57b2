// Registers, vector functions and their hardware loops.
#pragma once

namespace hcclsim {

// A register gets its handle from the first call that writes it.
struct Register {
    mutable int64_t handle = 0;

    Register() {}
    explicit Register(Reply reply) : handle(reply.word) {}
    Register(Register&& other) : handle(other.handle) {}
    Register(const Register& other)
        : handle(other.handle ? service("copy_register", {other}).word : 0) {}
    Register& operator=(Register other) {
        handle = other.handle;
        return *this;
    }
    Value hcclsim_value(const char* kind = nullptr) const {
        return {Tag::REGISTER, handle, kind, 0, (int64_t)&handle};
    }
};

template <const char* kind>
struct RegisterOf : Register {
    RegisterOf() {}
    explicit RegisterOf(Reply reply) : Register(reply) {}
    template <const char* other>
    explicit RegisterOf(const RegisterOf<other>& bits) : Register(bits) {}
    Value hcclsim_value() const { return Register::hcclsim_value(kind); }
};

// A count or a pointer that the call changes.
template <typename T>
Value by_reference(T& variable) {
    Value value = variable;
    value.place = (int64_t)&variable;
    return value;
}

template <typename T> constexpr bool is_plain = std::is_scalar_v<T>;
template <int n> constexpr bool is_plain<Float16<n>> = true;
template <typename... T> constexpr bool are_plain = (is_plain<std::remove_cv_t<T>> && ...);

// The bits of a vector function's argument, and whether they are an address.
template <typename T>
Value input(const T& argument) {
    if constexpr (std::is_floating_point_v<T>) {
        return {Tag::BITS, Value::Bits{(double)argument}.word};
    } else if constexpr (std::is_pointer_v<T>) {
        return {Tag::BITS, argument, nullptr, true};
    } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
        return {Tag::BITS, argument};
    } else if constexpr (std::is_class_v<T> && is_plain<T>) {
        return {Tag::BITS, argument.bits};
    } else {
        return {Tag::BITS, 0};
    }
}

// The rewrite puts one at the start of each __simd_vf__ function.
struct VectorFunction {
    int64_t entry;  // 0 if its code must not run, and 2 if another one has called it

    // It has a signature if its scalar code depends on nothing but the arguments.
    template <typename... T>
    explicit VectorFunction(const char* name, const char* signature = "", const T&... arguments)
        : entry(
              service("enter_function", {text(name), text(signature), input(arguments)...}).word) {}
    ~VectorFunction() noexcept(false) {
        if (entry == 1) service("leave_function");
    }
};

// The rewrite puts one around each `for` loop of a __simd_vf__ function.
struct Loop {
    bool is_over = false, has_begun = false;

    bool once() {
        if (is_over) return false;
        is_over = true;
        return true;
    }
    ~Loop() noexcept(false) {
        if (has_begun) service("leave_loop");
    }

    // The model may run later iterations as a batch, and the counter then skips them.
    template <typename Counter>
    bool next_iteration(Counter& counter, int64_t end, int64_t step, bool is_straight) {
        int64_t skipped =
            service("iteration", {has_begun, (int64_t)counter, end, step, is_straight}).word;
        if constexpr (std::is_integral_v<Counter>) counter += skipped;
        has_begun = true;
        return true;
    }
    bool next_iteration() {
        int backwards = 0;
        return next_iteration(backwards, 0, -1, false);
    }
};

template <typename... T>
constexpr bool are_whole =
    ((std::is_scalar_v<std::decay_t<T>> && !std::is_floating_point_v<std::decay_t<T>>) && ...);

template <typename Array>
Array& ub_array(int number) {
    return *service("ub_array", {number, sizeof(Array)}).template as<Array*>();
}

}  // namespace hcclsim

using asc_saturation_mode = AscendC::SaturationMode;
using asc_override_strategy = AscendC::OverrideStrategy;

constexpr int64_t asc_get_vf_len() { return 256; }
inline uint64_t asc_get_phy_buf_addr(uint64_t offset) {
    return hcclsim::service("raw_address", {{hcclsim::Tag::OBJECT,
                                             hcclsim::call("asc_get_phy_buf_addr", {offset}).word}})
        .word;
}

template <auto function, typename... Arguments>
void asc_vf_call(Arguments&&... arguments) {
    function(arguments...);
}
namespace AscendC {
using ::asc_vf_call;
}

// The block that follows is a vector function. The rewrite finds it by the variable's name.
#define __VEC_SCOPE__ \
    if (::hcclsim::VectorFunction hcclsim_scope("__VEC_SCOPE__"); hcclsim_scope.entry)
