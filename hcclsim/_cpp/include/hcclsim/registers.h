// Registers, vector functions and their hardware loops.
#pragma once

namespace hcclsim {

// A register gets its handle from the first call that writes it.
struct Register {
    mutable int64_t handle = 0;

    Register() {}
    explicit Register(Reply reply) : handle(reply.word) {}
    Register(Register&& other) : handle(other.handle) {}
    Register(const Register& other) : handle(other.handle ? service("copy_register", {other}).word : 0) {}
    Register& operator=(Register other) { return handle = other.handle, *this; }
    Value hcclsim_value(const char* kind = nullptr) const { return {Tag::REGISTER, handle, kind, 0, (int64_t)&handle}; }
};

template <const char* kind>
struct RegisterOf : Register {
    RegisterOf() {}
    RegisterOf(Register other) : Register(static_cast<Register&&>(other)) {}
    Value hcclsim_value() const { return Register::hcclsim_value(kind); }
};

// A call's result. Only the model knows which kind of register it is.
struct Returned : Register {
    using Register::Register, Register::operator=;
    template <const char* kind>
    operator RegisterOf<kind>&() & { return *(RegisterOf<kind>*)this; }
};

// A count or a pointer that is a variable may be changed by the call.
template <typename T>
Value operand(T&& given) {
    Value value = given;
    if constexpr (std::is_same_v<T, uint32_t&>) value.place = (int64_t)&given;
    if constexpr (std::is_pointer_v<std::remove_reference_t<T>> && std::is_assignable_v<T, T>) {
        value.place = (int64_t)&given;
    }
    return value;
}

// A function of the C API. The model picks its overload.
template <typename Result>
struct Function {
    const char* name;

    template <typename... Operands>
    Result operator()(Operands&&... operands) const {
        const Value values[] = {operand(static_cast<Operands&&>(operands))..., nullptr};
        Reply reply = send(Target::INSTRUCTION, name, values, sizeof...(operands));
        if constexpr (std::is_integral_v<Result>) return reply.word;
        else return Result(reply);
    }
};

// The rewrite puts one at the start of each __simd_vf__ function.
struct VectorFunction {
    int64_t entry;  // 0 if this core skips it, and 2 if another one has called it

    explicit VectorFunction(const char* name) : entry(service("enter_function", {text(name)}).word) {}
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
        int64_t skipped = service("iteration", {has_begun, (int64_t)counter, end, step, is_straight}).word;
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
constexpr bool are_whole = ((std::is_scalar_v<std::decay_t<T>> && !std::is_floating_point_v<std::decay_t<T>>) && ...);

template <typename Array>
Array& ub_array(int number) {
    return *service("ub_array", {number, sizeof(Array)}).template as<Array*>();
}

}  // namespace hcclsim

constexpr int64_t asc_get_vf_len() { return 256; }
inline uint64_t asc_get_phy_buf_addr(uint64_t offset) {
    return hcclsim::service("raw_address", {{hcclsim::Tag::OBJECT, hcclsim::call("asc_get_phy_buf_addr", {offset}).word}}).word;
}

template <auto function, typename... Arguments>
void asc_vf_call(Arguments&&... arguments) { function(arguments...); }
