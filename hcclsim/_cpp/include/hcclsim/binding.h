// Every call from a kernel to the model goes through here. values.py reads these layouts.
#pragma once

namespace std {
int uncaught_exceptions() noexcept;  // Declared here because <exception> is slow to compile.
}

namespace hcclsim {

struct Value {
    Tag tag = Tag::NONE;
    // The meaning of these four words depends on the tag; see tags.py.
    int64_t a = 0, b = 0, c = 0, d = 0;

    Value(decltype(nullptr) = nullptr) {}
    template <typename A, typename B = int, typename C = int, typename D = int>
    Value(Tag tag, A a, B b = 0, C c = 0, D d = 0)
        : tag(tag), a((int64_t)a), b((int64_t)b), c((int64_t)c), d((int64_t)d) {}

    template <typename T, When<std::is_integral_v<T>> = 0>
    Value(T number) : tag(std::is_signed_v<T> ? Tag::SIGNED : Tag::UNSIGNED), a(number) {}
    template <typename T, When<std::is_enum_v<T>> = 0>
    Value(T member) : Value(Tag::MEMBER, member, enum_name<T>) {}
    Value(bool flag) : tag(Tag::BOOL), a(flag) {}
    Value(double number) : tag(Tag::FLOAT) { __builtin_memcpy(&a, &number, 8); }
    template <int n>
    Value(Float16<n> number) : Value((double)(float)number) {}
    template <int n>
    Value(Stored<n> number) : Value(Tag::STORED, number.bits, type_name<Stored<n>>) {}
    template <typename T>
    Value(T* pointer) : Value(Tag::POINTER, pointer, type_name<std::remove_cv_t<T>>) {}
    template <typename T, typename = decltype(&T::hcclsim_value)>
    Value(const T& object) : Value(object.hcclsim_value()) {}

    // Reads a reply as a T.
    template <typename T>
    T as() const {
        double number;
        __builtin_memcpy(&number, &a, 8);
        if constexpr (std::is_pointer_v<T> || std::is_integral_v<T> || std::is_enum_v<T>) return (T)a;
        else if constexpr (sizeof(T) == 1) return T{(uint8_t)a};
        else return T(number);
    }
};

template <typename T>
Value type_of() { return {Tag::TYPE, type_name<T>}; }
inline Value key(const char* name) { return {Tag::KEY, name}; }  // It names the next value.
inline Value text(const char* characters) { return {Tag::TEXT, characters}; }
template <int count>
Value build(const char* name, const Value (&values)[count]) {
    return {Tag::BUILD, name, values, count};
}

constexpr int MAX_DEPTH = 64;

struct Request {
    int64_t has_succeeded;
    const char* name;  // "name" for a function, ".name" for a method of the first value, "@name" for a service
    const Value* values;
    int64_t count, depth;
    Value reply;
    void* callers[MAX_DEPTH];
};

struct Block {
    int64_t index, count;
};
inline Block block;  // the running core's block

// It lives on its core's stack. `running` is null whenever Python, and so another core, may run.
struct Core {
    void (*serve)(Request*);
    void** top;  // the frame below the kernel's
    void* escape;
    Block block;
};
inline Core* running;

struct Unwind {};
inline void flush_accesses();

inline void walk(Request& request, void** frame, void** top) {
    for (; frame < top && request.depth < MAX_DEPTH; frame = (void**)frame[0]) {
        request.callers[request.depth++] = frame[1];
        if ((void**)frame[0] <= frame) break;
    }
}

inline Value send(const char* name, const Value* values, int count) {
    Core* core = running;
    if (!core) return {};  // This is a global's constructor. The model sees the object when a core first uses it.
    flush_accesses();
    Request request{false, name, values, count, 0};
    walk(request, (void**)__builtin_frame_address(0), core->top);
    running = nullptr;
    core->serve(&request);
    running = core;
    block = core->block;
    // The exception never crosses into Python. During unwinding, the model refuses calls without blocking.
    if (!request.has_succeeded && !std::uncaught_exceptions()) throw Unwind{};
    return request.reply;
}

inline Value call(const char* name) { return send(name, nullptr, 0); }
template <int count>
Value call(const char* name, const Value (&values)[count]) { return send(name, values, count); }

// The result of an unsupported call. It is never used, since reaching the call ends the launch.
struct Anything {
    template <typename T>
    operator T() const { __builtin_trap(); }
};
template <typename Result>
Result lacking(const char* name) {
    call("@lacking", {text(name)});
    return {};
}

// An object of the model, which is made when it is first used.
struct Object {
    mutable int64_t handle = 0;

    template <int count>
    Value made(const char* name, const Value (&values)[count]) const {
        if (!handle) handle = call(name, values).a;
        return {Tag::OBJECT, handle};
    }
};

}  // namespace hcclsim
