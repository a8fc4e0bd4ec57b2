// Scalar accesses to device memory, by GetValue, SetValue or a raw pointer.
//
// A call to the model for each access would be slow. So the model grants a core ranges of bytes in
// which no check could find anything, and an access within a grant is only marked in a log. Any
// other access is a miss, which the model makes itself. accesses.py reads these layouts.
#pragma once

#include <setjmp.h>

namespace hcclsim {

// An access's kind is LOAD or STORE, plus the way in which the source spells it. FLUSH and FIND_UB
// are no accesses: they ask the model to empty the log, and to set its `ub`.
enum : int64_t { LOAD, STORE, BY_POINTER = 0, BY_NAME = 2, BY_OPERATOR = 4, FLUSH = 6, FIND_UB };
// A key says what an address is relative to. A LocalTensor's is its handle, or 1 + its position.
enum : int64_t { RAW_KEY = 0, GLOBAL_KEY = -1 };
enum : uint8_t { NO_LOAD = 1, NO_STORE = 2 };
constexpr int64_t GRANT_BYTES = 16384, MAX_GRANTS = 16, MAX_ENTRIES = 64;
// A core that stays within its grants for longer may be spinning.
constexpr int64_t MAX_HITS = 1 << 17;

struct Access {
    int64_t kind, key = 0, address = 0, size = 0, alignment = 0;
    const char* type = nullptr;
    void* value = nullptr;  // A raw access has none: the compiled code makes it after the hook.
};

struct Grant {
    int64_t key, start, end;
    uint8_t* data;
    uint8_t* denied;  // NO_LOAD and NO_STORE for each byte
};

// What one call site has done within one grant.
struct Entry {
    int64_t grant, kind, count, first, end, depth;
    void* callers[MAX_DEPTH];
    uint8_t is_touched[GRANT_BYTES];
};

struct Miss {
    int64_t has_succeeded;
    Access access;
    int64_t stack;  // The variables of the code that made the access start here.
    int64_t misses, is_spin, last_store, last_store_size, depth = 0;
    void* callers[MAX_DEPTH] = {};
};

// All cores share it, since the model empties it before it lets another core run.
struct AccessLog {
    void (*serve)(Miss*);
    const int64_t* spans;  // The start and end of each range of device addresses, and then a zero.
    int64_t grant_count, entry_count;
    int64_t has_open_store;  // The model has checked a raw store to GM, and awaits its value.
    int64_t ub;              // the address of the running core's UB, or 0 until it is asked for
    Grant grants[MAX_GRANTS];
    Entry entries[MAX_ENTRIES];
    uint64_t hashes[MAX_ENTRIES];
    int64_t misses;  // since the last call to the model
    int64_t hits;    // since the last miss
    int64_t last_store, last_store_size;
};
inline AccessLog access_log;

HCCLSIM_UNHOOKED inline bool ask_model(const Access& access) {
    Core* core = running;
    void** frame = (void**)__builtin_frame_address(0);
    // The counts in `miss` must not pass for the kernel's progress. g++ for AArch64 puts them above
    // this function's frame pointer, so the stack is taken from its caller's.
    int64_t stack = (int64_t)frame[0];
    bool is_spin = access_log.hits > MAX_HITS;
    Miss miss{false,
              access,
              stack,
              access_log.misses,
              is_spin,
              access_log.last_store,
              access_log.last_store_size};
    access_log.misses = access_log.hits = access_log.last_store_size = 0;
    miss.depth = list_callers(miss.callers, frame);
    running = nullptr;
    access_log.serve(&miss);
    running = core;
    block = core->block;
    access_log.misses = miss.misses + 1;
    return miss.has_succeeded;
}

HCCLSIM_UNHOOKED inline void ask_or_unwind(const Access& access) {
    if (ask_model(access) || std::uncaught_exceptions()) return;
    if (access.value) throw Unwind{};
    // The compiler assumes that a hook never throws.
    siglongjmp(*(sigjmp_buf*)running->escape, 1);
}

// If this fails, so does the call that follows it.
HCCLSIM_UNHOOKED inline void flush_accesses() {
    if (access_log.entry_count || access_log.has_open_store) ask_model({FLUSH});
    access_log.grant_count = access_log.misses = access_log.hits = 0;
    access_log.last_store_size = access_log.ub = 0;
}

// The entry of this call site and grant. It is null if the log is full.
HCCLSIM_UNHOOKED inline Entry* entry_for(int64_t grant, int64_t kind) {
    void** frame = (void**)__builtin_frame_address(0);
    uint64_t hash = grant;
    for (void **each = frame, **top = running->top; each < top; each = (void**)each[0]) {
        hash = (hash ^ hash >> 29 ^ (uint64_t)each[1]) * HASH_FACTOR;
        if ((void**)each[0] <= each) break;
    }
    int64_t at = access_log.entry_count;
    while (at--) {
        if (access_log.hashes[at] == hash && access_log.entries[at].grant == grant) {
            return access_log.entries + at;
        }
    }
    if (access_log.entry_count == MAX_ENTRIES) return nullptr;
    access_log.hashes[access_log.entry_count] = hash;
    Entry* entry = access_log.entries + access_log.entry_count++;
    entry->grant = grant;
    entry->kind = kind;
    entry->count = entry->end = 0;
    entry->first = GRANT_BYTES;
    entry->depth = list_callers(entry->callers, frame);
    return entry;
}

HCCLSIM_UNHOOKED inline bool log_if_granted(const Access& access) {
    int64_t number = access_log.grant_count;
    Grant* grant;
    do {
        if (!number--) return false;
        grant = access_log.grants + number;
    } while (access.address < grant->start || access.address + access.size > grant->end ||
             access.key != grant->key);
    if (access.address & (access.alignment - 1)) return false;
    int64_t first = access.address - grant->start, end = first + access.size;
    bool is_store = access.kind & STORE;
    for (int64_t at = first; at < end; ++at) {
        if (grant->denied[at] & (is_store ? NO_STORE : NO_LOAD)) return false;
    }
    Entry* entry = entry_for(number, access.kind);
    if (!entry) return false;
    entry->count += (access.size + 7) >> 3;
    if (first < entry->first) entry->first = first;
    if (end > entry->end) entry->end = end;
    uint8_t* value = (uint8_t*)access.value;
    for (int64_t at = first; at < end; ++at) {
        entry->is_touched[at] = 1;
        if (is_store) grant->denied[at] = 0;
        if (value && is_store) grant->data[at] = *value++;
        else if (value) *value++ = grant->data[at];
    }
    return true;
}

HCCLSIM_UNHOOKED inline void make_access(const Access& access) {
    if (!running) return;
    if (++access_log.hits > MAX_HITS || !log_if_granted(access)) ask_or_unwind(access);
    access_log.last_store = access.address;
    access_log.last_store_size = access.kind == (BY_POINTER | STORE) ? access.size : 0;
}

// Where an element of a tensor lies.
struct Place {
    int64_t key, address;
};

template <typename T>
constexpr int64_t alignment_of = alignof(T) < 8 ? alignof(T) : 8;

template <typename T>
HCCLSIM_UNHOOKED std::remove_cv_t<T> load(int64_t spelling, Place place) {
    std::remove_cv_t<T> value{};
    make_access({spelling | LOAD, place.key, place.address, sizeof(T), alignment_of<T>,
                 type_name<T>, &value});
    return value;
}

template <typename T>
HCCLSIM_UNHOOKED void store(int64_t spelling, Place place, T value) {
    make_access({spelling | STORE, place.key, place.address, sizeof(T), alignment_of<T>,
                 type_name<T>, &value});
}

HCCLSIM_UNHOOKED __attribute__((always_inline)) inline bool is_on_device(
    const volatile void* pointer) {
    if (!running) return false;
    for (const int64_t* span = access_log.spans; *span; span += 2) {
        if ((int64_t)pointer < span[1] && (int64_t)pointer >= span[0]) return true;
    }
    return false;
}

HCCLSIM_UNHOOKED inline void raw_access(int64_t kind, const volatile void* pointer, int64_t size,
                                        int64_t alignment = 1) {
    if (size && is_on_device(pointer)) {
        make_access({kind, RAW_KEY, (int64_t)pointer, size, alignment});
    }
}

// A kernel may cast an offset to a __ubuf__ pointer, so the rewrite passes each such cast's operand
// through this.
struct UbAddress {
    uint64_t address;

    UbAddress(decltype(nullptr)) : address(0) {}
    UbAddress(const volatile void* pointer) : address(pointer ? in_ub((uint64_t)pointer) : 0) {}
    template <typename T, When<std::is_convertible_v<T, uint64_t>> = 0>
    UbAddress(const T& number) : address(in_ub(number)) {}
    template <typename T>
    operator T*() const {
        return (T*)address;
    }

    HCCLSIM_UNHOOKED static uint64_t in_ub(uint64_t address) {
        if (address >> 32 || !running) return address;
        if (!access_log.ub) ask_or_unwind({FIND_UB});
        return access_log.ub + address;
    }
};
template <typename Pointer, typename T>
Pointer ub_cast(const T& operand) {
    return UbAddress(operand);
}

// g++ has no hook for a struct that is an argument or a result of a call. So the rewrite puts
// `Argument(),` before the one and `Result(),` before the other. For other types these do nothing.
struct Argument {};
struct Result {};
#ifndef __clang__
template <typename T, size_t>
constexpr bool is_plain_struct = (__is_class(T) || __is_union(T)) && __is_trivially_copyable(T);
template <typename T, When<is_plain_struct<T, sizeof(T)>> = 0>
constexpr T& operator,(Argument, T& value) {
    if (!__builtin_is_constant_evaluated()) raw_access(LOAD, __builtin_addressof(value), sizeof(T));
    return value;
}
template <typename T, When<is_plain_struct<T, sizeof(T)>> = 0>
constexpr T&& operator,(Result, T&& value) {
    return static_cast<T&&>(value);
}
#endif

}  // namespace hcclsim
