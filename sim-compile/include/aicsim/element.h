// The element type of a tensor, and scalar access to one element.
#pragma once
#include "aicsim/intrinsics.h"

namespace aicsim {

// Specialised for TensorTrait, which wraps an element type.
template <typename T>
struct Primitive {
    using Type = T;
};

// Accesses are volatile, so that each one in the source is one in the run, in the same order.
template <typename T>
AICSIM_INLINE T LoadElement(uint64_t base, uint64_t index)
{
    if constexpr (IS_ONE_OF<T, AscendC::int4b_t>) {
        return LoadElement<uint8_t>(base, index / 2) >> index % 2 * 4;
    } else if constexpr (__is_scalar(T)) {
        return reinterpret_cast<const volatile T*>(base)[index];
    } else {
        return reinterpret_cast<const T*>(base)[index];
    }
}

template <typename T>
AICSIM_INLINE void StoreElement(uint64_t base, uint64_t index, T value)
{
    if constexpr (IS_ONE_OF<T, AscendC::int4b_t>) {
        const uint32_t shift = index % 2 * 4;
        const uint8_t neighbour = LoadElement<uint8_t>(base, index / 2) & 0xf0 >> shift;
        StoreElement<uint8_t>(base, index / 2, neighbour | value.storage << shift);
    } else if constexpr (__is_scalar(T)) {
        reinterpret_cast<volatile T*>(base)[index] = value;
    } else {
        reinterpret_cast<T*>(base)[index] = value;
    }
}

// static_cast, which also bridges the two 16-bit floats.
template <typename To, typename From>
AICSIM_INLINE constexpr To Convert(From value)
{
    if constexpr (IS_ONE_OF<From, half, bfloat16_t> && !IS_ONE_OF<From, To>) {
        return static_cast<To>(static_cast<float>(value));
    } else {
        return static_cast<To>(value);
    }
}

} // namespace aicsim

namespace AscendC {

template <typename T>
using PrimT = typename aicsim::Primitive<T>::Type;

} // namespace AscendC
