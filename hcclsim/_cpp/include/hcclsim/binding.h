// Every call from a kernel to the model goes through here. values.py reads these layouts.
#pragma once

// The compiler calls no hook of hooks.h for the accesses of such a function.
#define HCCLSIM_UNHOOKED __attribute__((no_sanitize("thread")))

namespace std {
int uncaught_exceptions() noexcept;  // Declared here because <exception> is slow to compile.
}

namespace hcclsim {

// An argument. What its fields hold depends on its tag; see tags.py.
struct Value {
    Tag tag = Tag::NONE;
    int64_t word = 0;
    const char* type = nullptr;
    int64_t size = 0, place = 0;

    Value(decltype(nullptr) = nullptr) {}
    template <typename Word>
    Value(Tag tag, Word word, const char* type = nullptr, int64_t size = 0, int64_t place = 0)
        : tag(tag), word((int64_t)word), type(type), size(size), place(place) {}
    template <typename T, When<std::is_integral_v<T>> = 0>
    Value(T number) : tag(std::is_signed_v<T> ? Tag::SIGNED : Tag::UNSIGNED), word(number) {}
    template <typename T, When<std::is_enum_v<T>> = 0>
    Value(T member) : Value(Tag::MEMBER, member, enum_name<T>) {}
    Value(bool flag) : tag(Tag::BOOL), word(flag) {}
    Value(double number) : tag(Tag::FLOAT), word(Bits{number}.word) {}
    template <int n>
    Value(Float16<n> number) : Value(number.widened()) {}
    template <int n>
    Value(Stored<n> number) : Value(Tag::STORED, number.bits, type_name<Stored<n>>) {}
    template <typename T>
    Value(T* pointer) : Value(Tag::POINTER, pointer, type_name<std::remove_cv_t<T>>) {}
    template <typename T, typename = decltype(&T::hcclsim_value)>
    Value(const T& object) : Value(object.hcclsim_value()) {}

    union Bits {
        double number;
        int64_t word;
    };
};

template <typename T>
Value type_of() {
    return {Tag::TYPE, 0, type_name<T>};
}
inline Value text(const char* characters) { return {Tag::TEXT, characters}; }
// An object of that class, whose fields are the next `count` values.
inline Value made_of(const char* name, int count) { return {Tag::MADE, 0, name, count}; }
// A list, whose elements are the next `count` values.
inline Value list_of(int count) { return made_of("_tuple_of", count); }

inline bool lacks_memory(const Value& given) {
    return given.tag == Tag::LOCAL && !given.word && !given.place;
}
// A tensor that a call does not use may never have been given memory.
inline Value or_nothing(Value given) { return lacks_memory(given) ? nullptr : given; }

// A result. Only a LocalTensor needs a size and a place, which are as in its Value.
struct Reply {
    int64_t has_succeeded, word, size, place;

    template <typename T>
    T as() const {
        Value::Bits bits;
        bits.word = word;
        constexpr bool is_word = std::is_pointer_v<T> || std::is_integral_v<T> || std::is_enum_v<T>;
        if constexpr (is_word) return (T)word;
        else if constexpr (std::is_constructible_v<T, Reply>) return T(*this);
        else if constexpr (sizeof(T) == 1) return T{(uint8_t)word};
        else return T(bits.number);
    }
};

constexpr int MAX_DEPTH = 64;

struct Request {
    Reply reply;
    Target target;
    const char* name;
    int64_t count, depth = 0;
    void* callers[MAX_DEPTH] = {};
};
using Serve = void (*)(uint64_t opcode, Request*, const Value*);

struct Block {
    int64_t index, count;
};
inline Block block;  // the running core's block

// Each core has one on its stack. `running` is null whenever Python, and so another core, may run.
struct Core {
    Serve serve;
    void** top;    // the frame below the kernel's
    void* escape;  // the sigjmp_buf that leaves the kernel where no exception can
    Block block;
    void* pipe = nullptr;  // its live TPipe
};
inline Core* running;

// It is thrown through the kernel when the model has failed a call.
struct Unwind {};
inline void flush_accesses();

// Lists the return addresses from `frame` up to the kernel's, and returns their number. On x86-64
// and AArch64 alike, a frame pointer leads to the caller's frame pointer and then the return
// address.
HCCLSIM_UNHOOKED inline int64_t list_callers(void** callers, void** frame,
                                             int64_t most = MAX_DEPTH) {
    int64_t depth = 0;
    for (; frame < running->top && depth < most; frame = (void**)frame[0]) {
        callers[depth++] = frame[1];
        if ((void**)frame[0] <= frame) break;
    }
    return depth;
}

constexpr uint64_t HASH_FACTOR = 0x9E3779B97F4A7C15;

// The opcode stands for all that stays the same from one pass of a line to the next, so the model
// decodes that only once: the name, the callers, and the tags and types of the values.
inline uint64_t opcode_of(const Request& request, const Value* values) {
    uint64_t hash = (uint64_t)request.name * HASH_FACTOR;
    for (int at = 0; at < request.depth; ++at) {
        hash = (hash ^ hash >> 29 ^ (uint64_t)request.callers[at]) * HASH_FACTOR;
    }
    for (int at = 0; at < request.count; ++at) {
        hash = (hash ^ hash >> 29 ^ (uint64_t)values[at].type << 8 ^ (uint64_t)values[at].tag) *
               HASH_FACTOR;
    }
    return hash;
}

inline void submit(Core* core, Request& request, const Value* values) {
    running = nullptr;
    core->serve(opcode_of(request, values), &request, values);
    running = core;
    block = core->block;
}

inline Reply send(Target target, const char* name, const Value* values, int count) {
    Core* core = running;
    // A global's constructor runs on no core. The model sees the object when a core first uses it.
    if (!core) return {};
    flush_accesses();
    Request request{{}, target, name, count};
    request.depth = list_callers(request.callers, (void**)__builtin_frame_address(0));
    submit(core, request, values);
    // The exception never crosses into Python. While it unwinds, the model fails each call at once.
    if (!request.reply.has_succeeded && !std::uncaught_exceptions()) throw Unwind{};
    return request.reply;
}

template <Target target>
struct Caller {
    Reply operator()(const char* name) const { return send(target, name, nullptr, 0); }
    template <int count>
    Reply operator()(const char* name, const Value (&values)[count]) const {
        return send(target, name, values, count);
    }
};
constexpr Caller<Target::INSTRUCTION> call;
constexpr Caller<Target::CLASS> make;
constexpr Caller<Target::SERVICE> service;

// A mistake of the kernel's that a header finds. The model reports it and ends the launch.
inline void refuse(const char* message) { service("refuse", {text(message)}); }

// The result of an unsupported call. It is never used, since reaching the call ends the launch.
struct Anything {
    template <typename T>
    operator T() const {
        __builtin_trap();
    }
};
template <typename Result>
Result lacking(const char* name) {
    service("lacking", {text(name)});
    return {};
}

// An object of the model, which is made when it is first used.
struct Object {
    mutable int64_t handle = 0;

    template <int count>
    Value made(const char* name, const Value (&values)[count]) const {
        if (!handle) handle = make(name, values).word;
        return {Tag::OBJECT, handle};
    }
};

}  // namespace hcclsim
