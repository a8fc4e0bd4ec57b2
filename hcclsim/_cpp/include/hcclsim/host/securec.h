// The bounds-checked string functions that the vendor's host headers bring along.
#pragma once

using errno_t = int;
#ifndef EOK
#define EOK 0
#endif

inline errno_t memmove_s(void* target, size_t room, const void* source, size_t size) {
    if (!target || !source) return EINVAL;
    if (size > room) return ERANGE;
    std::memmove(target, source, size);
    return EOK;
}
inline errno_t memcpy_s(void* target, size_t room, const void* source, size_t size) {
    return memmove_s(target, room, source, size);
}
inline errno_t memset_s(void* target, size_t room, int byte, size_t size) {
    if (!target) return EINVAL;
    std::memset(target, byte, std::min(room, size));
    return size > room ? ERANGE : EOK;
}

inline errno_t strncpy_s(char* target, size_t room, const char* source, size_t most) {
    if (!target || !source) return EINVAL;
    size_t length = strnlen(source, most);
    if (length >= room) return ERANGE;
    std::memmove(target, source, length);
    target[length] = '\0';
    return EOK;
}
inline errno_t strcpy_s(char* target, size_t room, const char* source) {
    return strncpy_s(target, room, source, room);
}
inline errno_t strcat_s(char* target, size_t room, const char* source) {
    size_t used = strnlen(target, room);
    return strcpy_s(target + used, room - used, source);
}

// These return -1 if the text is cut short.
inline int vsnprintf_s(char* target, size_t room, size_t most, const char* format, va_list values) {
    size_t limit = std::min(room, most + 1);
    int length = std::vsnprintf(target, limit, format, values);
    return length < 0 || size_t(length) >= limit ? -1 : length;
}
inline int snprintf_s(char* target, size_t room, size_t most, const char* format, ...) {
    va_list values;
    va_start(values, format);
    int length = vsnprintf_s(target, room, most, format, values);
    va_end(values);
    return length;
}
template <typename... Values>
int sprintf_s(char* target, size_t room, const char* format, Values... values) {
    return snprintf_s(target, room, room, format, values...);
}
