// The bounds-checked C functions that operator host code uses.
#pragma once
#include <cerrno>
#include <cstdarg>
#include <cstdio>
#include <cstring>

#ifndef EOK
#define EOK 0
#endif

using errno_t = int;

inline errno_t memset_s(void* target, size_t capacity, int value, size_t bytes)
{
    if (target == nullptr) {
        return EINVAL;
    }
    std::memset(target, value, bytes < capacity ? bytes : capacity);
    return bytes > capacity ? ERANGE : EOK;
}

inline errno_t memmove_s(void* target, size_t capacity, const void* source, size_t bytes)
{
    if (target == nullptr || source == nullptr) {
        return EINVAL;
    }
    if (bytes > capacity) {
        std::memset(target, 0, capacity);
        return ERANGE;
    }
    std::memmove(target, source, bytes);
    return EOK;
}

inline errno_t memcpy_s(void* target, size_t capacity, const void* source, size_t bytes)
{
    return memmove_s(target, capacity, source, bytes);
}

inline errno_t strcpy_s(char* target, size_t capacity, const char* source)
{
    return source == nullptr ? EINVAL : memmove_s(target, capacity, source, std::strlen(source) + 1);
}

inline errno_t strcat_s(char* target, size_t capacity, const char* source)
{
    const size_t used = target == nullptr ? 0 : strnlen(target, capacity);
    return target == nullptr ? EINVAL : strcpy_s(target + used, capacity - used, source);
}

// These return -1 if the text was cut short.
inline int vsnprintf_s(char* target, size_t capacity, size_t count, const char* format, va_list arguments)
{
    const size_t room = count < capacity ? count + 1 : capacity;
    const int length = std::vsnprintf(target, room, format, arguments);
    return size_t(length) < room ? length : -1;
}

inline int snprintf_s(char* target, size_t capacity, size_t count, const char* format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf_s(target, capacity, count, format, arguments);
    va_end(arguments);
    return length;
}

#define sprintf_s(target, capacity, ...) snprintf_s(target, capacity, capacity, __VA_ARGS__)
