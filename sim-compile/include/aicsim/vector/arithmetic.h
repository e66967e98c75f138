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

template <bool isOr, bool byCount, typename T, typename... Rest>
AICSIM_INLINE void CombineBits(T* dst, T* src0, Rest... rest)
{
    AICSIM_SHOULD(byCount || HOLDS_BITS<T>, "with a mask, `And` and `Or` take only int16_t and uint16_t",
                  "the operands hold another type than int16_t or uint16_t", 0);
    const auto halves = [](T* pointer) { return reinterpret_cast<uint16_t*>(pointer); };
    isOr ? vor(halves(dst), halves(src0), rest...) : vand(halves(dst), halves(src0), rest...);
}

template <typename... Operands>
AICSIM_INLINE void ShiftRightPlainly(Operands... operands)
{
    vshr(operands..., false);
}

template <typename T>
AICSIM_INLINE T CheckedShift(T scalarValue)
{
    AICSIM_MUST(uint64_t(scalarValue) <= BITS_OF<T>,
                "`scalarValue` must be 0 to 16 for 16-bit elements, and 0 to 32 for 32-bit", "`scalarValue` is <x>",
                scalarValue);
    return scalarValue;
}

template <bool isRight, typename T, typename... Rest>
AICSIM_INLINE void Shift(T* dst, T* src, Exactly<T> bits, Rest... rest)
{
    isRight ? vshr(dst, src, CheckedShift(bits), rest..., false) : vshl(dst, src, CheckedShift(bits), rest...);
}

template <typename... Operands>
AICSIM_INLINE void AddDequantised(Operands... operands)
{
    UseReservedUb();
    vadddeqrelu(operands...);
}

// 200i-500 accumulates integers too, but does not widen.
template <typename T, typename U>
constexpr bool ADDS_PRODUCTS =
    AICSIM_HAS_PREDICATED_VECTOR ? IS_ONE_OF<T, U> && (HOLDS_FLOATS<T> || HOLDS_INTEGERS<T>) : ACCUMULATES<T, U>;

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
AICSIM_BINARY_CALL(And, T, (aicsim::CombineBits<false, BY_COUNT>), true, (aicsim::COMBINES<T, BY_COUNT>))
AICSIM_BINARY_CALL(Or, T, (aicsim::CombineBits<true, BY_COUNT>), true, (aicsim::COMBINES<T, BY_COUNT>))

AICSIM_BINARY_CALL(AddRelu, T, vaddrelu, AICSIM_HAS_EXTENDED_VECTOR, aicsim::RECTIFIES<T>)
AICSIM_BINARY_CALL(SubRelu, T, vsubrelu, AICSIM_HAS_EXTENDED_VECTOR, aicsim::RECTIFIES<T>)
AICSIM_BINARY_CALL(AddReluCast, U, vaddrelu, AICSIM_HAS_EXTENDED_VECTOR, (aicsim::NARROWS<T, U>))
AICSIM_BINARY_CALL(SubReluCast, U, vsubrelu, AICSIM_HAS_EXTENDED_VECTOR, (aicsim::NARROWS<T, U>))
AICSIM_BINARY_CALL(MulCast, U, vmul, AICSIM_HAS_EXTENDED_VECTOR,
                   (aicsim::HOLDS<T, int8_t, uint8_t> && aicsim::HOLDS<U, half>))
AICSIM_BINARY_CALL(FusedMulAdd, T, vmadd, AICSIM_HAS_EXTENDED_VECTOR, aicsim::HOLDS_FLOATS<T>)
AICSIM_BINARY_CALL(MulAddRelu, T, vmaddrelu, AICSIM_HAS_EXTENDED_VECTOR, aicsim::HOLDS_FLOATS<T>)
AICSIM_BINARY_CALL(FusedMulAddRelu, T, vmaddrelu, AICSIM_HAS_EXTENDED_VECTOR, aicsim::HOLDS_FLOATS<T>)
AICSIM_BINARY_CALL(MulAddDst, U, vmla, AICSIM_HAS_EXTENDED_VECTOR, (aicsim::ADDS_PRODUCTS<T, U>))
AICSIM_BINARY_CALL(AddDeqRelu, U, aicsim::AddDequantised, AICSIM_HAS_VECTOR_REGISTERS,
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
AICSIM_SCALAR_CALL(ShiftLeft, aicsim::Shift<false>, AICSIM_HAS_VECTOR_SHIFTS, aicsim::HOLDS_INTEGERS<T>)
AICSIM_SCALAR_CALL(ShiftRight, aicsim::Shift<true>, AICSIM_HAS_VECTOR_SHIFTS, aicsim::HOLDS_INTEGERS<T>)
AICSIM_SCALAR_FORMS(Axpy, U, U, vaxpy, true, (aicsim::ACCUMULATES<T, U>))

template <typename T, bool isSetMask = true>
AICSIM_INLINE void ShiftRight(const LocalTensor<T>& dst, const LocalTensor<T>& src, PrimT<T> scalarValue,
                              aicsim::LaneMask mask, uint8_t repeatTime, const UnaryRepeatParams& params, bool roundEn)
{
    AICSIM_ACCEPT(ShiftRight, AICSIM_HAS_VECTOR_SHIFTS, aicsim::HOLDS_INTEGERS<T>);
    AICSIM_MASKED(isSetMask, T, mask,
                  AICSIM_MUST(!aicsim::IS_200I | !roundEn, "on 200i-500 `roundEn` must be false",
                              "`roundEn` is true", 0);
                  vshr(aicsim::Pointer(dst), aicsim::Pointer(src), aicsim::CheckedShift(scalarValue), repeatTime,
                       AICSIM_UNARY_STRIDES(params), roundEn))
}

template <typename T, typename U, bool isSetMask = true>
AICSIM_INLINE void ShiftRight(const LocalTensor<T>& dst, const LocalTensor<T>& src, PrimT<U> scalarValue,
                              aicsim::LaneMask mask, uint8_t repeatTime, const UnaryRepeatParams& params, bool roundEn)
{
    ShiftRight<T, isSetMask>(dst, src, scalarValue, mask, repeatTime, params, roundEn);
}

} // namespace AscendC
