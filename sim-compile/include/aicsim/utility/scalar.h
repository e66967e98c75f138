// Arithmetic on the scalar unit: the compiler's built-in functions, and the API over them.
#pragma once
#include "aicsim/argument_rules.h"

// <math.h> would take names such as exp and cos from kernels, so the few things that they expect of it are here.
#ifndef INFINITY
#define INFINITY __builtin_inff()
#endif
#ifndef NAN
#define NAN __builtin_nanf("")
#endif

namespace aicsim {

// Admits a call on numbers only. The empty pack that follows them makes any other overload the better one.
template <size_t extraArguments, typename... Ts>
using IfNumbers = std::enable_if_t<extraArguments == 0 && (std::is_convertible_v<Ts, double> && ...), int>;

AICSIM_INLINE void CheckScalarHelper()
{
    AICSIM_LISTED(IS_A2_OR_A3 || IS_INFERENCE, "this scalar call", "a2, a3 and inference");
}

// RISC-V's conversions saturate as the chip's do, but give a NaN the largest value.
#define AICSIM_TO_INT32(value, rounding)                                       \
    ({                                                                         \
        int64_t rounded;                                                       \
        asm("fcvt.w.s %0, %1, " rounding : "=r"(rounded) : "f"(float(value))); \
        value == value ? rounded : 0;                                          \
    })

} // namespace aicsim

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

namespace AscendC {

AICSIM_INLINE constexpr uint32_t DivCeil(uint32_t a, uint32_t b) { return b == 0 ? 0 : (uint64_t{a} + b - 1) / b; }
AICSIM_INLINE constexpr uint32_t Ceil(uint32_t a, uint32_t b) { return DivCeil(a, b); }
AICSIM_INLINE constexpr int32_t CeilDivision(int32_t a, int32_t b) { return DivCeil(a, b); }
AICSIM_INLINE constexpr uint32_t AlignUp(uint32_t a, uint32_t b) { return DivCeil(a, b) * b; }

template <int countValue>
AICSIM_INLINE int64_t GetBitCount(uint64_t valueIn)
{
    AICSIM_REQUIRE(countValue == 0 || countValue == 1, "GetBitCount for a value other than 0 or 1");
    aicsim::CheckScalarHelper();
    return countValue == 0 ? bcnt0(valueIn) : bcnt1(valueIn);
}

template <int countValue>
AICSIM_INLINE int64_t GetSFFValue(uint64_t valueIn)
{
    AICSIM_REQUIRE(countValue == 0 || countValue == 1, "GetSFFValue for a value other than 0 or 1");
    aicsim::CheckScalarHelper();
    return countValue == 0 ? sff0(valueIn) : sff1(valueIn);
}

AICSIM_INLINE int64_t CountLeadingZero(uint64_t valueIn)
{
    aicsim::CheckScalarHelper();
    return clz(valueIn);
}

AICSIM_INLINE int64_t CountBitsCntSameAsSignBit(int64_t valueIn)
{
    aicsim::CheckScalarHelper();
    return sflbits(valueIn);
}

template <typename T, typename U, RoundMode roundMode>
AICSIM_INLINE U Cast(T valueIn)
{
    constexpr bool toHalf = aicsim::IS_ONE_OF<U, half> && roundMode == RoundMode::CAST_ODD;
    constexpr bool toInteger = aicsim::IS_ONE_OF<U, int32_t> && roundMode != RoundMode::CAST_ODD &&
                               roundMode != RoundMode::CAST_TRUNC && roundMode != RoundMode::CAST_NONE;
    AICSIM_REQUIRE_TYPES_IF((aicsim::IS_ONE_OF<T, float> && (toHalf || toInteger)), "a scalar Cast in this mode");
    aicsim::CheckScalarHelper();
    switch (roundMode) {
        case RoundMode::CAST_ODD: return conv_f322f16o(valueIn);
        case RoundMode::CAST_ROUND: return conv_f322s32a(valueIn);
        case RoundMode::CAST_FLOOR: return conv_f322s32f(valueIn);
        case RoundMode::CAST_CEIL: return conv_f322s32c(valueIn);
        default: return conv_f322s32r(valueIn);
    }
}

AICSIM_LAZY AICSIM_INLINE bfloat16_t ToBfloat16(const float& value)
{
    AICSIM_REQUIRE(AICSIM_HAS_BFLOAT16, "ToBfloat16");
    AICSIM_LISTED(aicsim::IS_A2_OR_A3, "a scalar conversion to bfloat16_t", "a2 and a3");
    return static_cast<bfloat16_t>(value);
}

template <typename T, typename U = float>
AICSIM_INLINE constexpr U ToFloat(const T& value)
{
    return static_cast<float>(value);
}

AICSIM_LAZY AICSIM_INLINE bfloat16_t Cast(const float& value) { return ToBfloat16(value); }
AICSIM_LAZY AICSIM_INLINE float Cast(const bfloat16_t& value) { return ToFloat(value); }

template <typename T, typename U = aicsim::UnsignedLike<T>>
AICSIM_INLINE U GetScalarBitcodeValue(T value)
{
    return aicsim::FromBits<U>(aicsim::BitsOf(value));
}

// Earlier names.
template <int countValue>
AICSIM_INLINE int64_t ScalarGetCountOfValue(uint64_t valueIn)
{
    return GetBitCount<countValue>(valueIn);
}

template <int countValue>
AICSIM_INLINE int64_t ScalarGetSFFValue(uint64_t valueIn)
{
    return GetSFFValue<countValue>(valueIn);
}

AICSIM_INLINE int64_t ScalarCountLeadingZero(uint64_t valueIn) { return CountLeadingZero(valueIn); }

template <typename T, typename U, RoundMode roundMode>
AICSIM_INLINE U ScalarCast(T valueIn)
{
    return Cast<T, U, roundMode>(valueIn);
}

} // namespace AscendC
