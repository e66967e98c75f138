// The integer rounding that the kernels of the vendor's operator libraries share. A divisor of 0 acts as on the host.
#pragma once
#include "kernel_operator.h"

namespace Ops::Base {

template <typename T, typename U>
AICSIM_INLINE constexpr T FloorDiv(T value, U divisor)
{
    return divisor == 0 ? value : value / divisor;
}

template <typename T, typename U>
AICSIM_INLINE constexpr T CeilDiv(T value, U divisor)
{
    return divisor == 0 ? value : (value + divisor - 1) / divisor;
}

template <typename T, typename U>
AICSIM_INLINE constexpr T FloorAlign(T value, U unit)
{
    return Base::FloorDiv(value, unit) * unit;
}

template <typename T, typename U>
AICSIM_INLINE constexpr T CeilAlign(T value, U unit)
{
    return Base::CeilDiv(value, unit) * unit;
}

} // namespace Ops::Base
