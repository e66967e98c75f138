// The routines that clang calls of its own accord. This file is compiled alone and linked into every program.
#include <stddef.h>
#include <stdint.h>

namespace {

using Wide = unsigned __int128;

Wide DivideWide(Wide dividend, Wide divisor, Wide& remainder)
{
    Wide quotient = 0;
    remainder = 0;
    for (int bit = 127; bit >= 0; --bit) {
        const bool carry = remainder >> 127;
        remainder = remainder << 1 | (dividend >> bit & 1);
        if (carry || remainder >= divisor) {
            remainder -= divisor;
            quotient |= Wide(1) << bit;
        }
    }
    return quotient;
}

Wide Magnitude(__int128 value)
{
    return value < 0 ? -Wide(value) : Wide(value);
}

// An inexact result gets an odd last bit, so that rounding it again to fewer bits is still correct.
float RoundToOdd(double value)
{
    const float nearest = float(value);
    uint32_t bits = __builtin_bit_cast(uint32_t, nearest);
    if (nearest != value && value == value) {
        bits = (bits - (__builtin_fabs(nearest) > __builtin_fabs(value))) | 1;
    }
    return __builtin_bit_cast(float, bits);
}

} // namespace

// A kernel may bring its own definition of any of these.
#define AICSIM_ROUTINE extern "C" __attribute__((weak))

AICSIM_ROUTINE void* memcpy(void* target, const void* source, size_t bytes)
{
    size_t done = 0;
    if ((uintptr_t(target) | uintptr_t(source)) % 8 == 0) {
        for (; done + 8 <= bytes; done += 8) {
            static_cast<uint64_t*>(target)[done / 8] = static_cast<const uint64_t*>(source)[done / 8];
        }
    }
    for (; done < bytes; ++done) {
        static_cast<char*>(target)[done] = static_cast<const char*>(source)[done];
    }
    return target;
}

AICSIM_ROUTINE void* memmove(void* target, const void* source, size_t bytes)
{
    if (uintptr_t(target) - uintptr_t(source) >= bytes) {
        return memcpy(target, source, bytes);
    }
    while (bytes-- > 0) {
        static_cast<char*>(target)[bytes] = static_cast<const char*>(source)[bytes];
    }
    return target;
}

AICSIM_ROUTINE void* memset(void* target, int value, size_t bytes)
{
    size_t done = 0;
    if (uintptr_t(target) % 8 == 0) {
        for (; done + 8 <= bytes; done += 8) {
            static_cast<uint64_t*>(target)[done / 8] = uint8_t(value) * 0x0101010101010101;
        }
    }
    for (; done < bytes; ++done) {
        static_cast<char*>(target)[done] = char(value);
    }
    return target;
}

AICSIM_ROUTINE int memcmp(const void* left, const void* right, size_t bytes)
{
    for (size_t at = 0; at < bytes; ++at) {
        if (const int difference = static_cast<const uint8_t*>(left)[at] - static_cast<const uint8_t*>(right)[at]) {
            return difference;
        }
    }
    return 0;
}

AICSIM_ROUTINE int bcmp(const void* left, const void* right, size_t bytes)
{
    return memcmp(left, right, bytes);
}

AICSIM_ROUTINE size_t strlen(const char* text)
{
    size_t length = 0;
    while (text[length] != 0) {
        ++length;
    }
    return length;
}

AICSIM_ROUTINE __bf16 __truncsfbf2(float value)
{
    const uint32_t bits = __builtin_bit_cast(uint32_t, value);
    const uint16_t rounded = value != value ? bits >> 16 | 0x40 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
    return __builtin_bit_cast(__bf16, rounded);
}

AICSIM_ROUTINE __bf16 __truncdfbf2(double value)
{
    return __truncsfbf2(RoundToOdd(value));
}

AICSIM_ROUTINE Wide __udivti3(Wide dividend, Wide divisor)
{
    Wide remainder;
    return DivideWide(dividend, divisor, remainder);
}

AICSIM_ROUTINE Wide __umodti3(Wide dividend, Wide divisor)
{
    Wide remainder;
    DivideWide(dividend, divisor, remainder);
    return remainder;
}

AICSIM_ROUTINE __int128 __divti3(__int128 dividend, __int128 divisor)
{
    const Wide quotient = __udivti3(Magnitude(dividend), Magnitude(divisor));
    return (dividend < 0) != (divisor < 0) ? -quotient : quotient;
}

AICSIM_ROUTINE __int128 __modti3(__int128 dividend, __int128 divisor)
{
    const Wide remainder = __umodti3(Magnitude(dividend), Magnitude(divisor));
    return dividend < 0 ? -remainder : remainder;
}

// Static objects are never destroyed: a block's globals vanish with it.
AICSIM_ROUTINE int __cxa_atexit(void (*)(void*), void*, void*)
{
    return 0;
}

AICSIM_ROUTINE void __cxa_pure_virtual()
{
    __builtin_trap();
}

AICSIM_ROUTINE void abort()
{
    __builtin_trap();
}

// Virtual tables name these, though a kernel has no heap and no run-time type information.
__attribute__((weak)) void operator delete(void*) noexcept {}
__attribute__((weak)) void operator delete(void*, size_t) noexcept {}

extern "C" {
__attribute__((weak)) void* __dso_handle;
__attribute__((weak)) void* _ZTVN10__cxxabiv117__class_type_infoE;
__attribute__((weak)) void* _ZTVN10__cxxabiv120__si_class_type_infoE;
__attribute__((weak)) void* _ZTVN10__cxxabiv121__vmi_class_type_infoE;
}
