// Declares the overloads that element-wise calls share: by count, and by mask, repeats and strides.
//
// `supported` is a condition on the element types T, of the destination, and U, of the sources. The parameters have
// exactly their documented types, because kernels pass these calls around as pointers to functions.
#pragma once
#include "aicsim/vector/mask.h"

namespace aicsim {

template <typename T, typename... Choices>
constexpr bool HOLDS = IS_ONE_OF<AscendC::PrimT<T>, Choices...>;

template <typename T>
constexpr bool HOLDS_FLOATS = HOLDS<T, half, float>;

// The types of addition and its relatives.
template <typename T>
constexpr bool HOLDS_NUMBERS = HOLDS<T, half, float, int32_t> || (AICSIM_HAS_EXTENDED_VECTOR && HOLDS<T, int16_t>);

// The types that are moved without arithmetic.
template <typename T>
constexpr bool HOLDS_WORDS = HOLDS<T, half, bfloat16_t, float, int16_t, uint16_t, int32_t, uint32_t>;

// The same, for calls that take bfloat16_t only where the product can convert it.
template <typename T>
constexpr bool MOVES = HOLDS_WORDS<T> && (AICSIM_HAS_BFLOAT16 || !HOLDS<T, bfloat16_t>);

} // namespace aicsim

#define AICSIM_ACCEPT(name, available, supported) \
    AICSIM_REQUIRE(available, #name);             \
    AICSIM_REQUIRE_TYPES_IF(!(available) || (supported), #name)

// A call has either one type parameter or two.
#define AICSIM_TYPES_T typename T
#define AICSIM_TYPES_U typename T, typename U
// The template parameters that follow them in a call with a mask.
#define AICSIM_MASK_OPTIONS bool isSetMask = true, typename Mask, ::aicsim::IfMask<Mask> = 0

#define AICSIM_UNARY_CALL(name, intrinsic, supported)                                                                  \
    template <typename T>                                                                                              \
    AICSIM_INLINE void name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const int32_t& count)                \
    {                                                                                                                  \
        AICSIM_REQUIRE_TYPES_IF(supported, #name);                                                                     \
        AICSIM_COUNTED(true, count, intrinsic(aicsim::Pointer(dst), aicsim::Pointer(src), 1, 1, 1, 8, 8))              \
    }                                                                                                                  \
    template <typename T, AICSIM_MASK_OPTIONS>                                                                         \
    AICSIM_INLINE void name(const LocalTensor<T>& dst, const LocalTensor<T>& src, Mask mask,                           \
                            uint8_t repeatTime, const UnaryRepeatParams& params)                                       \
    {                                                                                                                  \
        AICSIM_REQUIRE_TYPES_IF(supported, #name);                                                                     \
        AICSIM_MASKED(isSetMask, T, mask,                                                                              \
                      intrinsic(aicsim::Pointer(dst), aicsim::Pointer(src), repeatTime, AICSIM_UNARY_STRIDES(params))) \
    }

// `U` is the sources' type parameter: T itself, or U. `supported` may ask whether the form is the one BY_COUNT.
#define AICSIM_BINARY_CALL(name, U, intrinsic, available, supported)                                             \
    template <AICSIM_TYPES_##U, bool isSetMask = true>                                                           \
    AICSIM_INLINE void name(const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1,   \
                            const int32_t& count)                                                                \
    {                                                                                                            \
        [[maybe_unused]] constexpr bool BY_COUNT = true;                                                         \
        AICSIM_ACCEPT(name, available, supported);                                                               \
        constexpr uint8_t dstStride = aicsim::DENSE_STRIDE<T, U>, srcStride = aicsim::DENSE_STRIDE<U, T>;        \
        AICSIM_COUNTED(isSetMask, count,                                                                         \
                       intrinsic(aicsim::Pointer(dst), aicsim::Pointer(src0), aicsim::Pointer(src1), 1, 1, 1, 1, \
                                 dstStride, srcStride, srcStride))                                               \
    }                                                                                                            \
    template <AICSIM_TYPES_##U, AICSIM_MASK_OPTIONS>                                                             \
    AICSIM_INLINE void name(const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1,   \
                            Mask mask, uint8_t repeatTime, const BinaryRepeatParams& params)                     \
    {                                                                                                            \
        [[maybe_unused]] constexpr bool BY_COUNT = false;                                                        \
        AICSIM_ACCEPT(name, available, supported);                                                               \
        using Lane = aicsim::Wider<T, U>;                                                                        \
        AICSIM_MASKED(isSetMask, Lane, mask,                                                                     \
                      intrinsic(aicsim::Pointer(dst), aicsim::Pointer(src0), aicsim::Pointer(src1), repeatTime,  \
                                AICSIM_BINARY_STRIDES(params)))                                                  \
    }

// `Source` is the type parameter of the source, and `U` that of the scalar.
#define AICSIM_SCALAR_FORMS(name, Source, U, intrinsic, available, supported)                                       \
    template <AICSIM_TYPES_##U, bool isSetMask = true>                                                              \
    AICSIM_INLINE void name(const LocalTensor<T>& dst, const LocalTensor<Source>& src, const PrimT<U>& scalarValue, \
                            const int32_t& count)                                                                   \
    {                                                                                                               \
        AICSIM_ACCEPT(name, available, supported);                                                                  \
        constexpr uint8_t srcStride = aicsim::DENSE_STRIDE<Source, T>;                                              \
        AICSIM_COUNTED(isSetMask, count,                                                                            \
                       intrinsic(aicsim::Pointer(dst), aicsim::Pointer(src), scalarValue, 1, 1, 1, 8, srcStride))   \
    }                                                                                                               \
    template <AICSIM_TYPES_##U, AICSIM_MASK_OPTIONS>                                                                \
    AICSIM_INLINE void name(const LocalTensor<T>& dst, const LocalTensor<Source>& src, const PrimT<U>& scalarValue, \
                            Mask mask, uint8_t repeatTime, const UnaryRepeatParams& params)                         \
    {                                                                                                               \
        AICSIM_ACCEPT(name, available, supported);                                                                  \
        AICSIM_MASKED(isSetMask, T, mask,                                                                           \
                      intrinsic(aicsim::Pointer(dst), aicsim::Pointer(src), scalarValue, repeatTime,                \
                                AICSIM_UNARY_STRIDES(params)))                                                      \
    }

// The second pair is chosen only where a kernel spells out the scalar's type.
#define AICSIM_SCALAR_CALL(name, intrinsic, available, supported)      \
    AICSIM_SCALAR_FORMS(name, T, T, intrinsic, available, (supported)) \
    AICSIM_SCALAR_FORMS(name, T, U, intrinsic, available, (supported))
