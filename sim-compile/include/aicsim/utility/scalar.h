// The API's arithmetic on the scalar unit.
#pragma once
#include "aicsim/argument_rules.h"
#include "aicsim/builtin/scalar.h"

// <math.h> would take names such as exp and cos from kernels, so the few things that they expect of it are here.
#ifndef INFINITY
#define INFINITY __builtin_inff()
#endif
#ifndef NAN
#define NAN __builtin_nanf("")
#endif

namespace aicsim {

AICSIM_INLINE void CheckScalarHelper()
{
    AICSIM_LISTED(IS_A2_OR_A3 || IS_INFERENCE, "this scalar call", "a2, a3 and inference");
}

} // namespace aicsim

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
