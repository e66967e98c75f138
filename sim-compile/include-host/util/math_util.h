// Small arithmetic helpers. A divisor of 0 gives the dividend back, or 0 for an alignment.
#pragma once
#include <cmath>
#include <limits>
#include <type_traits>

namespace Ops::Base {

template <typename T>
constexpr T FloorDiv(T value, T divisor)
{
    return divisor == 0 ? value : value / divisor;
}

template <typename T>
constexpr T CeilDiv(T value, T divisor)
{
    return divisor == 0 ? value : value / divisor + (value % divisor != 0 && (value < 0) == (divisor < 0));
}

template <typename T>
constexpr T FloorAlign(T value, T unit)
{
    return FloorDiv(value, unit) * unit;
}

template <typename T>
constexpr T CeilAlign(T value, T unit)
{
    return CeilDiv(value, unit) * unit;
}

template <typename T>
bool IsFloatEqual(T left, T right)
{
    return std::abs(left - right) <= std::numeric_limits<T>::epsilon();
}

} // namespace Ops::Base
