// Element-wise arithmetic and logic.
#pragma once
#include "aicsim/vector/forms.h"

namespace aicsim {

template <typename T>
constexpr bool TAKES_SCALARS = HOLDS_FLOATS<T> || (AICSIM_HAS_EXTENDED_VECTOR && HOLDS_NUMBERS<T>);

template <typename T>
constexpr bool HOLDS_INTEGERS = HOLDS<T, int16_t, uint16_t, int32_t, uint32_t>;

template <typename T>
constexpr bool HOLDS_BITS = HOLDS<T, int16_t, uint16_t>;

template <typename T, typename U>
constexpr bool ACCUMULATES = (HOLDS<T, half> && HOLDS<U, half>) || (HOLDS<T, float> && HOLDS_FLOATS<U>);

// The sources of the sums and differences that end in a ReLU.
template <typename T>
constexpr bool RECTIFIES = HOLDS_FLOATS<T> || (AICSIM_HAS_VECTOR_REGISTERS && HOLDS<T, int16_t>);

template <typename T, typename U>
constexpr bool NARROWS = RECTIFIES<U> && (HOLDS<U, float> ? HOLDS<T, half> : HOLDS<T, int8_t>);

// And and Or count 16-bit lanes, whatever elements they are given.
template <typename T, bool byCount>
constexpr bool COMBINES = HOLDS_BITS<T> || (AICSIM_HAS_VECTOR_ACCUMULATOR && (byCount || HOLDS_INTEGERS<T>));

template <bool isOr, typename T, typename... Rest>
AICSIM_INLINE void CombineBits(T* dst, T* src0, Rest... rest)
{
    const auto halves = [](T* pointer) { return reinterpret_cast<uint16_t*>(pointer); };
    isOr ? vor(halves(dst), halves(src0), rest...) : vand(halves(dst), halves(src0), rest...);
}

template <typename... Operands>
AICSIM_INLINE void ShiftRightPlainly(Operands... operands)
{
    vshr(operands..., false);
}

} // namespace aicsim

namespace AscendC {

AICSIM_UNARY_CALL(Exp, vexp, aicsim::HOLDS_FLOATS<T>)
AICSIM_UNARY_CALL(Ln, vln, aicsim::HOLDS_FLOATS<T>)
AICSIM_UNARY_CALL(Sqrt, vsqrt, aicsim::HOLDS_FLOATS<T>)
AICSIM_UNARY_CALL(Rsqrt, vrsqrt, aicsim::HOLDS_FLOATS<T>)
AICSIM_UNARY_CALL(Reciprocal, vrec, aicsim::HOLDS_FLOATS<T>)
AICSIM_UNARY_CALL(Abs, vabs, (aicsim::HOLDS_FLOATS<T> || (AICSIM_HAS_PREDICATED_VECTOR && aicsim::HOLDS<T, int16_t>)))
AICSIM_UNARY_CALL(Relu, vrelu,
                  (aicsim::HOLDS<T, half> || (AICSIM_HAS_EXTENDED_VECTOR && aicsim::HOLDS<T, float, int32_t>)))
AICSIM_UNARY_CALL(Not, vnot, aicsim::HOLDS_BITS<T>)

AICSIM_BINARY_CALL(Add, T, vadd, true, aicsim::HOLDS_NUMBERS<T>)
AICSIM_BINARY_CALL(Sub, T, vsub, true, aicsim::HOLDS_NUMBERS<T>)
AICSIM_BINARY_CALL(Mul, T, vmul, true, aicsim::HOLDS_NUMBERS<T>)
AICSIM_BINARY_CALL(Div, T, vdiv, true, aicsim::HOLDS_FLOATS<T>)
AICSIM_BINARY_CALL(Max, T, vmax, true, aicsim::HOLDS_NUMBERS<T>)
AICSIM_BINARY_CALL(Min, T, vmin, true, aicsim::HOLDS_NUMBERS<T>)
AICSIM_BINARY_CALL(And, T, aicsim::CombineBits<false>, true, (aicsim::COMBINES<T, BY_COUNT>))
AICSIM_BINARY_CALL(Or, T, aicsim::CombineBits<true>, true, (aicsim::COMBINES<T, BY_COUNT>))

AICSIM_BINARY_CALL(AddRelu, T, vaddrelu, AICSIM_HAS_EXTENDED_VECTOR, aicsim::RECTIFIES<T>)
AICSIM_BINARY_CALL(SubRelu, T, vsubrelu, AICSIM_HAS_EXTENDED_VECTOR, aicsim::RECTIFIES<T>)
AICSIM_BINARY_CALL(AddReluCast, U, vaddrelu, AICSIM_HAS_EXTENDED_VECTOR, (aicsim::NARROWS<T, U>))
AICSIM_BINARY_CALL(SubReluCast, U, vsubrelu, AICSIM_HAS_EXTENDED_VECTOR, (aicsim::NARROWS<T, U>))
AICSIM_BINARY_CALL(MulCast, U, vmul, AICSIM_HAS_EXTENDED_VECTOR,
                   (aicsim::HOLDS<T, int8_t, uint8_t> && aicsim::HOLDS<U, half>))
AICSIM_BINARY_CALL(FusedMulAdd, T, vmadd, AICSIM_HAS_EXTENDED_VECTOR, aicsim::HOLDS_FLOATS<T>)
AICSIM_BINARY_CALL(MulAddRelu, T, vmaddrelu, AICSIM_HAS_EXTENDED_VECTOR, aicsim::HOLDS_FLOATS<T>)
AICSIM_BINARY_CALL(FusedMulAddRelu, T, vmaddrelu, AICSIM_HAS_EXTENDED_VECTOR, aicsim::HOLDS_FLOATS<T>)
AICSIM_BINARY_CALL(MulAddDst, U, vmla, AICSIM_HAS_EXTENDED_VECTOR,
                   (aicsim::ACCUMULATES<T, U> ||
                    (AICSIM_HAS_PREDICATED_VECTOR && aicsim::HOLDS_INTEGERS<T> && aicsim::IS_ONE_OF<T, U>)))
AICSIM_BINARY_CALL(AddDeqRelu, U, vadddeqrelu, AICSIM_HAS_VECTOR_REGISTERS,
                   (aicsim::HOLDS<T, half> && aicsim::HOLDS<U, int32_t>))

template <bool isSetMask>
AICSIM_INLINE void AddDeqRelu(const LocalTensor<half>& dst, const LocalTensor<int32_t>& src0,
                              const LocalTensor<int32_t>& src1, aicsim::LaneMask mask, uint8_t repeatTime,
                              const BinaryRepeatParams& params)
{
    AddDeqRelu<half, int32_t, isSetMask>(dst, src0, src1, mask, repeatTime, params);
}

AICSIM_SCALAR_CALL(Adds, vadds, true, aicsim::TAKES_SCALARS<T>)
AICSIM_SCALAR_CALL(Muls, vmuls, true, aicsim::TAKES_SCALARS<T>)
AICSIM_SCALAR_CALL(Maxs, vmaxs, AICSIM_HAS_EXTENDED_VECTOR, aicsim::HOLDS_NUMBERS<T>)
AICSIM_SCALAR_CALL(Mins, vmins, AICSIM_HAS_EXTENDED_VECTOR, aicsim::HOLDS_NUMBERS<T>)
AICSIM_SCALAR_CALL(LeakyRelu, vlrelu, AICSIM_HAS_EXTENDED_VECTOR, aicsim::HOLDS_FLOATS<T>)
AICSIM_SCALAR_CALL(ShiftLeft, vshl, AICSIM_HAS_VECTOR_SHIFTS, aicsim::HOLDS_INTEGERS<T>)
AICSIM_SCALAR_CALL(ShiftRight, aicsim::ShiftRightPlainly, AICSIM_HAS_VECTOR_SHIFTS, aicsim::HOLDS_INTEGERS<T>)
AICSIM_SCALAR_FORMS(Axpy, U, U, vaxpy, true, (aicsim::ACCUMULATES<T, U>))

template <typename T, bool isSetMask = true>
AICSIM_INLINE void ShiftRight(const LocalTensor<T>& dst, const LocalTensor<T>& src, PrimT<T> scalar,
                              aicsim::LaneMask mask, uint8_t repeatTime, const UnaryRepeatParams& params, bool roundEn)
{
    AICSIM_ACCEPT(ShiftRight, AICSIM_HAS_VECTOR_SHIFTS, aicsim::HOLDS_INTEGERS<T>);
    AICSIM_MASKED(
        isSetMask, T, mask,
        vshr(aicsim::Pointer(dst), aicsim::Pointer(src), scalar, repeatTime, AICSIM_UNARY_STRIDES(params), roundEn))
}

template <typename T, typename U, bool isSetMask = true>
AICSIM_INLINE void ShiftRight(const LocalTensor<T>& dst, const LocalTensor<T>& src, PrimT<U> scalar,
                              aicsim::LaneMask mask, uint8_t repeatTime, const UnaryRepeatParams& params, bool roundEn)
{
    ShiftRight<T, isSetMask>(dst, src, scalar, mask, repeatTime, params, roundEn);
}

} // namespace AscendC
