// Rounding helpers that come with the Matmul API, and that kernels use for their own sums.
//
// Kernels define functions of these names too. The empty pack makes ours the worse match of two equal templates.
#pragma once
#include "aicsim/base.h"

namespace AscendC {

template <typename T, typename U, typename... None>
AICSIM_INLINE constexpr std::common_type_t<T, U> CeilDiv(T value, U divisor, None...)
{
    return divisor == 0 ? value : (value + divisor - 1) / divisor;
}

template <typename T, typename U, typename... None>
AICSIM_INLINE constexpr std::common_type_t<T, U> CeilAlign(T value, U unit, None...)
{
    return unit == 0 ? value : (value + unit - 1) / unit * unit;
}

template <typename T, typename U, typename... None>
AICSIM_INLINE constexpr std::common_type_t<T, U> Align(T value, U unit, None...)
{
    return unit == 0 ? value : (value + unit - 1) / unit * unit;
}

} // namespace AscendC
