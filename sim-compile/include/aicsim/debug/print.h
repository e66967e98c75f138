// printf and assertions. The host does the formatting, so a call costs the kernel only its arguments.
#pragma once
#include "aicsim/base.h"

namespace aicsim {

#if defined(ASCENDC_DUMP) && ASCENDC_DUMP == 0
constexpr bool PRINTS = false;
#else
constexpr bool PRINTS = true;
#endif

// Integers are extended to 64 bits, and every kind of float becomes a double.
template <typename T>
AICSIM_INLINE uint64_t PrintedWord(T value)
{
    if constexpr (std::is_floating_point_v<T> || IS_ONE_OF<T, half, bfloat16_t>) {
        return BitsOf(Convert<double>(value));
    } else if constexpr (std::is_class_v<T>) {
        return static_cast<int64_t>(value);
    } else {
        return (uint64_t)value;
    }
}

template <typename... Arguments>
AICSIM_INLINE int Print(const char* format, Arguments... arguments)
{
    if constexpr (PRINTS) {
        const uint64_t words[] = {PrintedWord(arguments)..., 0};
        aicsim_print(reinterpret_cast<uint64_t>(format), reinterpret_cast<uint64_t>(words), sizeof...(arguments));
    }
    return 0;
}

template <typename... Arguments>
[[noreturn]] AICSIM_INLINE void FailAssertion(const char* condition, Arguments... message)
{
    if constexpr (sizeof...(message) > 0) {
        Print(message...);
    }
    Halt(condition, HaltReason::Assertion);
}

} // namespace aicsim

namespace AscendC {

template <typename First, typename... Rest>
AICSIM_INLINE int printf(const char* format, First first, Rest... rest)
{
    return aicsim::Print(format, first, rest...);
}

// The attribute breaks the tie with the C library's declaration.
AICSIM_INLINE int printf(const char* format) __attribute__((enable_if(true, ""))) { return aicsim::Print(format); }

template <typename... Arguments>
AICSIM_INLINE void PRINTF(const char* format, Arguments... arguments)
{
    aicsim::Print(format, arguments...);
}

[[noreturn]] AICSIM_INLINE void Trap() { aicsim::Halt("Trap()", aicsim::HaltReason::Assertion); }

} // namespace AscendC

using AscendC::PRINTF;
using AscendC::printf;

[[noreturn]] AICSIM_INLINE void trap() { AscendC::Trap(); }

#define ascendc_assert(condition, ...) ((condition) ? void() : ::aicsim::FailAssertion(#condition, ##__VA_ARGS__))

#undef assert
#ifdef NDEBUG
#define assert(...) void()
#else
#define assert(...) ascendc_assert(__VA_ARGS__)
#endif

// What assert calls instead if a kernel includes <cassert> after this file.
extern "C" AICSIM_INLINE _Noreturn void __assert_fail(const char* condition, const char*, int, const char*)
{
    aicsim::FailAssertion(condition);
}

// These act only in the vendor's builds for debugging on a CPU. For the chip they expand to nothing.
#ifndef ASSERT
#define ASSERT(...)
#endif
#define ASCENDC_ASSERT(...)
#define ASCENDC_DEBUG_ASSERT(...)
#define KERNEL_LOG(...)
#define DEBUG_CODE(...)
