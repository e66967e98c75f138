// The compiler's built-in functions for the scalar unit.
#pragma once
#include "aicsim/intrinsics.h"

namespace aicsim {

// Admits a call on numbers only. The empty pack that follows them makes any other overload the better one.
template <size_t extraArguments, typename... Ts>
using IfNumbers = std::enable_if_t<extraArguments == 0 && (std::is_convertible_v<Ts, double> && ...), int>;

// Reads like an integer variable whose value comes from `query`.
template <int64_t (*query)()>
struct BuiltInVariable {
    AICSIM_INLINE operator int64_t() const { return query(); }
};

} // namespace aicsim

constexpr aicsim::BuiltInVariable<get_block_idx> block_idx;
constexpr aicsim::BuiltInVariable<get_block_num> block_num;

// RISC-V's conversions saturate as the chip's do, but give a NaN the largest value.
#define AICSIM_TO_INT32(value, rounding)                                       \
    ({                                                                         \
        int64_t rounded;                                                       \
        asm("fcvt.w.s %0, %1, " rounding : "=r"(rounded) : "f"(float(value))); \
        value == value ? rounded : 0;                                          \
    })

template <typename A, typename B, typename... None, aicsim::IfNumbers<sizeof...(None), A, B> = 0>
AICSIM_INLINE constexpr auto min(A a, B b, None...)
{
    return b < a ? b : a;
}

template <typename A, typename B, typename... None, aicsim::IfNumbers<sizeof...(None), A, B> = 0>
AICSIM_INLINE constexpr auto max(A a, B b, None...)
{
    return a < b ? b : a;
}

template <typename T, typename... None, aicsim::IfNumbers<sizeof...(None), T> = 0>
AICSIM_INLINE constexpr T abs(T value, None...)
{
    if constexpr (std::is_integral_v<T>) {
        return value < 0 ? -value : value;
    } else {
        return __builtin_fabs(value);
    }
}

template <typename T, typename... None, aicsim::IfNumbers<sizeof...(None), T> = 0>
AICSIM_INLINE T sqrt(T value, None...)
{
    if constexpr (std::is_integral_v<T> || sizeof(T) > sizeof(float)) {
        return __builtin_sqrt(value);
    } else {
        return __builtin_sqrtf(value);
    }
}

AICSIM_INLINE int64_t bcnt1(uint64_t bits) { return __builtin_popcountl(bits); }
AICSIM_INLINE int64_t bcnt0(uint64_t bits) { return bcnt1(~bits); }
AICSIM_INLINE int64_t clz(uint64_t bits) { return __builtin_clzg(bits, 64); }
AICSIM_INLINE int64_t sff1(uint64_t bits) { return __builtin_ctzg(bits, -1); }
AICSIM_INLINE int64_t sff0(uint64_t bits) { return sff1(~bits); }
AICSIM_INLINE int64_t sflbits(int64_t value) { return value == 0 || value == -1 ? -1 : __builtin_clrsbl(value); }
AICSIM_INLINE uint64_t sbitset0(uint64_t bits, int64_t index) { return bits & ~(uint64_t{1} << (index & 63)); }
AICSIM_INLINE uint64_t sbitset1(uint64_t bits, int64_t index) { return bits | uint64_t{1} << (index & 63); }

// The address of a local memory's byte at `offset`.
AICSIM_INLINE uint64_t get_imm(uint64_t offset) { return offset; }

AICSIM_INLINE int64_t conv_f322s32r(float value) { return AICSIM_TO_INT32(value, "rne"); }
AICSIM_INLINE int64_t conv_f322s32a(float value) { return AICSIM_TO_INT32(value, "rmm"); }
AICSIM_INLINE int64_t conv_f322s32f(float value) { return AICSIM_TO_INT32(value, "rdn"); }
AICSIM_INLINE int64_t conv_f322s32c(float value) { return AICSIM_TO_INT32(value, "rup"); }

#undef AICSIM_TO_INT32

// Rounds to odd: towards zero, with the last bit set if that lost anything.
AICSIM_INLINE half conv_f322f16o(float value)
{
    _Float16 truncated;
    asm("fcvt.h.s %0, %1, rtz" : "=f"(truncated) : "f"(value));
    return aicsim::FromBits<half>(aicsim::BitsOf(truncated) | (float(truncated) != value));
}
