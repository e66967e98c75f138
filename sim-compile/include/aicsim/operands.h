// What the generated intrinsics need: their enumerations, and how C++ types become operands.
// Only aicsim/intrinsics.h includes this file.
#pragma once
#include <type_traits>

#include "aicsim/cube/operands.h"
#include "aicsim/qualifiers.h"
#include "aicsim/scalar_types.h"
#include "aicsim/vector/operands.h"

// Inlined code keeps its line information, so findings and profiles can walk out to the user's call.
#define AICSIM_INLINE inline __attribute__((always_inline))
#define AICSIM_INTRINSIC AICSIM_INLINE

enum pipe_t { PIPE_S, PIPE_V, PIPE_M, PIPE_MTE1, PIPE_MTE2, PIPE_MTE3, PIPE_ALL, PIPE_FIX = 10 };

// The fixed type lets an ID that is out of range reach the checker unchanged.
enum event_t : int32_t { EVENT_ID0, EVENT_ID1, EVENT_ID2, EVENT_ID3, EVENT_ID4, EVENT_ID5, EVENT_ID6, EVENT_ID7 };

namespace aicsim {

enum class Misuse : uint8_t {
    MemoryExhausted,
    NoFreeBuffer,
    QueueFull,
    QueueEmpty,
    NotAllocated,
    ForeignTensor,
    NotInitialised,
    TooManyBuffers,
    NoFreeEvent,
    ViewTooLarge,
    StillQueued,
};

enum class HaltReason : uint8_t { Assertion, Unimplemented, BadArgument, Refused };

template <typename T, typename... Choices>
constexpr bool IS_ONE_OF = (__is_same(const volatile T, const volatile Choices) || ...);

template <typename T>
struct Identity {
    using Type = T;
};

// T in a parameter list, without taking part in deduction.
template <typename T>
using Exactly = typename Identity<T>::Type;

// The unsigned integer as wide as T.
template <typename T>
using UnsignedLike = std::conditional_t<
    sizeof(T) == 1, uint8_t,
    std::conditional_t<sizeof(T) == 2, uint16_t, std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>>>;

// A type that the chip cannot compute with travels as the unsigned integer of its size.
template <typename T>
constexpr ElementType ElementTypeOf()
{
    constexpr bool isSigned = std::is_integral_v<T> && std::is_signed_v<T>;
    return IS_ONE_OF<T, half>       ? ElementType::F16
           : IS_ONE_OF<T, bfloat16_t> ? ElementType::Bf16
           : IS_ONE_OF<T, float>      ? ElementType::F32
           : IS_ONE_OF<T, bool>       ? ElementType::Bool
           : IS_ONE_OF<T, AscendC::int4b_t>    ? ElementType::I4
           : sizeof(T) == 1           ? (isSigned ? ElementType::I8 : ElementType::U8)
           : sizeof(T) == 2           ? (isSigned ? ElementType::I16 : ElementType::U16)
           : sizeof(T) == 4           ? (isSigned ? ElementType::I32 : ElementType::U32)
                                      : (isSigned ? ElementType::I64 : ElementType::U64);
}

template <typename T>
constexpr ElementType ELEMENT_TYPE_OF = ElementTypeOf<std::conditional_t<std::is_void_v<T>, uint8_t, T>>();

// The bits of `value`, extended with zeros.
template <typename T>
AICSIM_INLINE constexpr uint64_t BitsOf(T value)
{
    return __builtin_bit_cast(UnsignedLike<T>, value);
}

// The T whose bits are the low ones of `bits`.
template <typename T>
AICSIM_INLINE constexpr T FromBits(uint64_t bits)
{
    return __builtin_bit_cast(T, static_cast<UnsignedLike<T>>(bits));
}

// One of the Ts that are packed into `word`. A plain cast would be taken for a value that wraps.
template <typename T>
AICSIM_INLINE constexpr T PartOf(uint64_t word, int index)
{
    return word >> 8 * sizeof(T) * index & T(-1);
}

// The width of one element in a tensor.
template <typename T>
constexpr uint32_t BITS_OF = IS_ONE_OF<T, AscendC::int4b_t> ? 4 : 8 * sizeof(T);

// The bytes that `count` elements take, rounded down.
template <typename T>
AICSIM_INLINE constexpr uint64_t BytesOf(uint64_t count)
{
    return BITS_OF<T> < 8 ? count / 2 : count * sizeof(T);
}

// The elements that fit in `bytes`.
template <typename T>
AICSIM_INLINE constexpr uint64_t CountOf(uint64_t bytes)
{
    return BITS_OF<T> < 8 ? bytes * 2 : bytes / sizeof(T);
}

} // namespace aicsim
