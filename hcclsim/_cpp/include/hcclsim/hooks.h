// What -fsanitize=thread calls before each access through a pointer. Its own runtime is not linked.
#pragma once

#include <signal.h>

// The linker sends the C library's functions on bytes here too.
extern "C" {
void* __real_memmove(void*, const void*, size_t);
void* __real_memset(void*, int, size_t);
int __real_memcmp(const void*, const void*, size_t);
}

namespace hcclsim {

constexpr size_t PIECE_BYTES = 2048;

// Staged bytes last only until the next miss, so each piece goes by way of the stack.
HCCLSIM_UNHOOKED inline void move_in_pieces(char* to, const char* from, size_t size) {
    char piece[PIECE_BYTES];
    for (size_t done = 0, length; done < size; done += length) {
        length = size - done < PIECE_BYTES ? size - done : PIECE_BYTES;
        size_t at = to > from && size_t(to - from) < size ? size - done - length : done;
        raw_access(LOAD, from + at, length);
        __real_memmove(piece, from + at, length);
        raw_access(STORE, to + at, length);
        __real_memmove(to + at, piece, length);
    }
}

}  // namespace hcclsim

#define HCCLSIM_HOOK extern "C" HCCLSIM_UNHOOKED
#define HCCLSIM_ALIAS(name, target) \
    extern "C" __attribute__((alias(#target))) decltype(target) name;

HCCLSIM_HOOK void* __wrap_memmove(void* to, const void* from, size_t size) {
    if (!hcclsim::is_on_device(to) && !hcclsim::is_on_device(from)) {
        return __real_memmove(to, from, size);
    }
    hcclsim::move_in_pieces((char*)to, (const char*)from, size);
    return to;
}
HCCLSIM_HOOK void* __wrap_memset(void* to, int byte, size_t size) {
    if (!hcclsim::is_on_device(to)) return __real_memset(to, byte, size);
    for (size_t at = 0, length; at < size; at += length) {
        length = size - at < hcclsim::PIECE_BYTES ? size - at : hcclsim::PIECE_BYTES;
        hcclsim::raw_access(hcclsim::STORE, (char*)to + at, length);
        __real_memset((char*)to + at, byte, length);
    }
    return to;
}
HCCLSIM_HOOK int __wrap_memcmp(const void* one, const void* other, size_t size) {
    char pieces[2][hcclsim::PIECE_BYTES];
    for (size_t at = 0, length; at < size; at += length) {
        length = size - at < hcclsim::PIECE_BYTES ? size - at : hcclsim::PIECE_BYTES;
        __wrap_memmove(pieces[0], (const char*)one + at, length);
        __wrap_memmove(pieces[1], (const char*)other + at, length);
        if (int order = __real_memcmp(pieces[0], pieces[1], length)) return order;
    }
    return 0;
}
HCCLSIM_ALIAS(__wrap_memcpy, __wrap_memmove)
HCCLSIM_ALIAS(__tsan_memcpy, __wrap_memmove)
HCCLSIM_ALIAS(__tsan_memmove, __wrap_memmove)
HCCLSIM_ALIAS(__tsan_memset, __wrap_memset)

HCCLSIM_HOOK void __tsan_init() {}
// Before g++ 11, no flag turns these two off.
HCCLSIM_HOOK void __tsan_func_entry(void*) {}
HCCLSIM_HOOK void __tsan_func_exit() {}
HCCLSIM_HOOK void __tsan_vptr_read(void*) {}
HCCLSIM_HOOK void __tsan_vptr_update(void*, void*) {}

#define HCCLSIM_SIZED_HOOK(name, kind, size, alignment)                                         \
    HCCLSIM_HOOK void __tsan_##name##size(void* at) {                                           \
        if (hcclsim::is_on_device(at)) hcclsim::raw_access(hcclsim::kind, at, size, alignment); \
    }
#define HCCLSIM_SIZED_HOOKS(name, kind, most)              \
    HCCLSIM_SIZED_HOOK(name, kind, 1, 1)                   \
    HCCLSIM_SIZED_HOOK(name, kind, 2, most < 2 ? most : 2) \
    HCCLSIM_SIZED_HOOK(name, kind, 4, most < 4 ? most : 4) \
    HCCLSIM_SIZED_HOOK(name, kind, 8, most)                \
    HCCLSIM_SIZED_HOOK(name, kind, 16, most)
HCCLSIM_SIZED_HOOKS(read, LOAD, 8)
HCCLSIM_SIZED_HOOKS(write, STORE, 8)

#ifdef __clang__
HCCLSIM_SIZED_HOOKS(unaligned_read, LOAD, 1)
HCCLSIM_SIZED_HOOKS(unaligned_write, STORE, 1)
#else
HCCLSIM_HOOK void __tsan_read_range(void* at, long size) {
    hcclsim::raw_access(hcclsim::LOAD, at, size);
}
HCCLSIM_HOOK void __tsan_write_range(void* at, long size) {
    hcclsim::raw_access(hcclsim::STORE, at, size);
}
#endif

// Where a CPU gives 0 for a division by zero, the compiler adds a test that calls this.
HCCLSIM_HOOK void __ubsan_handle_divrem_overflow(void*, void*, void*) { raise(SIGFPE); }

// The rest are made of ordinary accesses, which have their own hooks.

extern "C" size_t __wrap_strlen(const char* text) {
    size_t length = 0;
    while (text[length]) ++length;
    return length;
}
extern "C" int __wrap_strcmp(const unsigned char* one, const unsigned char* other) {
    for (; *one && *one == *other; ++one) ++other;
    return *one - *other;
}

// The host's atomic builtins mean nothing to the device.
#define HCCLSIM_UPDATE(bits, T, name, result)                                    \
    extern "C" T __tsan_atomic##bits##_##name(volatile void* at, T value, int) { \
        T old = *(T*)at;                                                         \
        *(T*)at = result;                                                        \
        return old;                                                              \
    }
#define HCCLSIM_COMPARE_EXCHANGE(bits, T, name)                                                   \
    extern "C" bool __tsan_atomic##bits##_##name(volatile void* at, void* expected, T value, int, \
                                                 int) {                                           \
        T old = *(T*)at;                                                                          \
        bool is_equal = old == *(T*)expected;                                                     \
        *(T*)(is_equal ? at : expected) = is_equal ? value : old;                                 \
        return is_equal;                                                                          \
    }
#define HCCLSIM_ATOMICS(bits, T)                                                              \
    extern "C" T __tsan_atomic##bits##_load(const volatile void* at, int) { return *(T*)at; } \
    extern "C" void __tsan_atomic##bits##_store(volatile void* at, T value, int) {            \
        *(T*)at = value;                                                                      \
    }                                                                                         \
    HCCLSIM_UPDATE(bits, T, exchange, value)                                                  \
    HCCLSIM_UPDATE(bits, T, fetch_add, old + value)                                           \
    HCCLSIM_UPDATE(bits, T, fetch_sub, old - value)                                           \
    HCCLSIM_UPDATE(bits, T, fetch_and, old& value)                                            \
    HCCLSIM_UPDATE(bits, T, fetch_or, old | value)                                            \
    HCCLSIM_UPDATE(bits, T, fetch_xor, old ^ value)                                           \
    HCCLSIM_UPDATE(bits, T, fetch_nand, ~(old & value))                                       \
    HCCLSIM_COMPARE_EXCHANGE(bits, T, compare_exchange_strong)                                \
    HCCLSIM_COMPARE_EXCHANGE(bits, T, compare_exchange_weak)
HCCLSIM_ATOMICS(8, uint8_t)
HCCLSIM_ATOMICS(16, uint16_t)
HCCLSIM_ATOMICS(32, uint32_t)
HCCLSIM_ATOMICS(64, uint64_t)
HCCLSIM_HOOK void __tsan_atomic_thread_fence(int) {}
HCCLSIM_HOOK void __tsan_atomic_signal_fence(int) {}
