// The C API's element-wise arithmetic, and the mask that it works under.
#pragma once
#include "aicsim/c_api/forms.h"

namespace aicsim {

template <typename T>
constexpr bool IS_16_BIT_INTEGER = IS_ONE_OF<T, int16_t, uint16_t>;

template <typename T>
constexpr bool IS_VECTOR_INTEGER = IS_ONE_OF<T, int16_t, uint16_t, int32_t, uint32_t>;

template <typename T, typename U>
constexpr bool ACCUMULATES_PRODUCTS = (__is_same(T, U) && HOLDS_FLOATS<T>) || IS_PAIR<T, U, float, half>;

template <typename T, typename U>
constexpr bool FUSES_RELU = (__is_same(T, U) && IS_ONE_OF<T, half, float, int16_t>) || IS_PAIR<T, U, half, float> ||
                            (IS_ONE_OF<T, int8_t> && IS_ONE_OF<U, half, int16_t>);

// No instruction subtracts a scalar.
template <typename T, typename... Strides>
AICSIM_INLINE void IssueSubtractScalar(T* dst, T* src, T value, Strides... strides)
{
    if constexpr (std::is_integral_v<T>) {
        vadds(dst, src, FromBits<T>(-BitsOf(value)), strides...);
    } else {
        vadds(dst, src, -value, strides...);
    }
}

enum class ShiftKind { Left, Right, RightRounded };

template <ShiftKind kind, typename T, typename... Strides>
AICSIM_INLINE void IssueShift(T* dst, T* src, uint32_t distance, Strides... strides)
{
    AICSIM_MUST(distance <= BITS_OF<T>, "a shift must be by 0 to the width of an element",
                "the shift is by <x> bits, and an element has <y>", int32_t(distance), BITS_OF<T>);
    if constexpr (kind == ShiftKind::Left) {
        vshl(dst, src, distance, strides...);
    } else {
        vshr(dst, src, distance, strides..., kind == ShiftKind::RightRounded);
    }
}

} // namespace aicsim

AICSIM_C_PLAIN(asc_set_mask_count, (), AICSIM_VECTOR(set_mask_count(); controlRegister |= CONTROL_COUNTER_MODE))
AICSIM_C_PLAIN(asc_set_mask_norm, (), AICSIM_VECTOR(set_mask_norm(); controlRegister &= ~CONTROL_COUNTER_MODE))
AICSIM_C_PLAIN(asc_set_vector_mask, (uint64_t high, uint64_t low),
               AICSIM_VECTOR(set_vector_mask(high, low); hasLowLaneOff = ~low != 0; hasHighLaneOff = ~high != 0))

// `U` is the sources' type parameter: T itself, or U.
#define AICSIM_C_UNARY(name, issue, supported) \
    AICSIM_C_VECTOR(asc_##name, T, supported, (T* dst, T* src), issue, (dst, src), AICSIM_C_DENSE_UNARY(T), UNARY)
#define AICSIM_C_BINARY(name, U, issue, supported)                                                  \
    AICSIM_C_VECTOR(asc_##name, U, supported, (T* dst, U* src0, U* src1), issue, (dst, src0, src1), \
                    AICSIM_C_DENSE_BINARY(U), BINARY)
#define AICSIM_C_WITH_SCALAR(name, U, Scalar, issue, supported)                                       \
    AICSIM_C_VECTOR(asc_##name, U, supported, (T* dst, U* src, aicsim::Exactly<Scalar> value), issue, \
                    (dst, src, value), AICSIM_C_DENSE_UNARY(U), UNARY)

AICSIM_C_UNARY(abs, vabs, HOLDS_FLOATS<T>)
AICSIM_C_UNARY(exp, vexp, HOLDS_FLOATS<T>)
AICSIM_C_UNARY(log, vln, HOLDS_FLOATS<T>)
AICSIM_C_UNARY(rcp, vrec, HOLDS_FLOATS<T>)
AICSIM_C_UNARY(sqrt, vsqrt, HOLDS_FLOATS<T>)
AICSIM_C_UNARY(rsqrt, vrsqrt, HOLDS_FLOATS<T>)
AICSIM_C_UNARY(relu, vrelu, (IS_ONE_OF<T, half, float, int32_t>))
AICSIM_C_UNARY(not, vnot, IS_16_BIT_INTEGER<T>)
AICSIM_C_UNARY(copy, vcopy, IS_VECTOR_INTEGER<T>)

AICSIM_C_BINARY(add, T, vadd, HOLDS_NUMBERS<T>)
AICSIM_C_BINARY(sub, T, vsub, HOLDS_NUMBERS<T>)
AICSIM_C_BINARY(mul, T, vmul, HOLDS_NUMBERS<T>)
AICSIM_C_BINARY(div, T, vdiv, HOLDS_FLOATS<T>)
AICSIM_C_BINARY(max, T, vmax, HOLDS_NUMBERS<T>)
AICSIM_C_BINARY(min, T, vmin, HOLDS_NUMBERS<T>)
AICSIM_C_BINARY(and, T, vand, IS_16_BIT_INTEGER<T>)
AICSIM_C_BINARY(or, T, vor, IS_16_BIT_INTEGER<T>)
AICSIM_C_BINARY(add_relu, U, vaddrelu, (FUSES_RELU<T, U>))
AICSIM_C_BINARY(sub_relu, U, vsubrelu, (FUSES_RELU<T, U>))
AICSIM_C_BINARY(fma, U, vmla, (ACCUMULATES_PRODUCTS<T, U>))
AICSIM_C_BINARY(mul_add, T, vmadd, HOLDS_FLOATS<T>)
AICSIM_C_BINARY(mul_add_relu, T, vmaddrelu, HOLDS_FLOATS<T>)
AICSIM_C_BINARY(mul_cast_half2int8, U, vmul, (IS_PAIR<T, U, int8_t, half>))
AICSIM_C_BINARY(mul_cast_half2uint8, U, vmul, (IS_PAIR<T, U, uint8_t, half>))
AICSIM_C_BINARY(select, T, vsel, HOLDS_FLOATS<T>)

AICSIM_C_WITH_SCALAR(add_scalar, T, T, vadds, HOLDS_NUMBERS<T>)
AICSIM_C_WITH_SCALAR(sub_scalar, T, T, IssueSubtractScalar, HOLDS_NUMBERS<T>)
AICSIM_C_WITH_SCALAR(mul_scalar, T, T, vmuls, HOLDS_NUMBERS<T>)
AICSIM_C_WITH_SCALAR(max_scalar, T, T, vmaxs, HOLDS_NUMBERS<T>)
AICSIM_C_WITH_SCALAR(min_scalar, T, T, vmins, HOLDS_NUMBERS<T>)
AICSIM_C_WITH_SCALAR(leakyrelu, T, T, vlrelu, HOLDS_FLOATS<T>)
AICSIM_C_WITH_SCALAR(axpy, U, U, vaxpy, (ACCUMULATES_PRODUCTS<T, U>))
AICSIM_C_WITH_SCALAR(shiftleft, T, uint32_t, IssueShift<ShiftKind::Left>, IS_VECTOR_INTEGER<T>)
AICSIM_C_WITH_SCALAR(shiftright, T, uint32_t, IssueShift<ShiftKind::Right>, IS_VECTOR_INTEGER<T>)
AICSIM_C_WITH_SCALAR(shiftright_round, T, int32_t, IssueShift<ShiftKind::RightRounded>,
                     (IS_ONE_OF<T, int16_t, int32_t>))

AICSIM_C_WITH_SYNC(asc_duplicate, T, HOLDS_WORDS<T>, (T* dst, aicsim::Exactly<T> value, uint32_t count),
                   AICSIM_C_COUNTED(vector_dup(dst, value, 1, 1, 0, 8, 0)))
AICSIM_C_CALL(asc_duplicate, T, HOLDS_WORDS<T>,
              (T* dst, aicsim::Exactly<T> value, uint8_t repeat, uint16_t dstBlock, uint16_t dstRepeat),
              AICSIM_VECTOR(vector_dup(dst, value, repeat, dstBlock, 0, dstRepeat, 0)))
