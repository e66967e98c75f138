// The C API's conversions between element types, with and without a scale.
#pragma once
#include "aicsim/c_api/forms.h"
#include "aicsim/vector/cast.h"

constexpr uint8_t ASC_VDEQ_SIZE = AscendC::VDEQ_TENSOR_SIZE;

namespace aicsim {

template <AscendC::RoundMode mode, typename... Operands>
AICSIM_INLINE void IssueConversion(Operands... operands)
{
    vconv(operands..., mode);
}

AICSIM_INLINE void SetScaleTable(uint64_t* table, const float* scales, const int16_t* offsets, const bool* areSigned)
{
    const uint64_t address = reinterpret_cast<uint64_t>(table);
    AICSIM_MUST(address % AscendC::ONE_BLK_SIZE == 0, "`tmp` must start on a 32-byte boundary", "`tmp` is at <x>",
                address);
    for (uint32_t lane = 0; lane < ASC_VDEQ_SIZE; lane++) {
        StoreElement(address, lane, ScaleEntry(scales[lane], offsets[lane], areSigned[lane]));
    }
    Order<PIPE_S, PIPE_V>();
    set_deqscale(address / AscendC::ONE_BLK_SIZE);
}

} // namespace aicsim

#define AICSIM_C_CONVERSION(name, To, From, mode, STRIDES)                \
    AICSIM_C_VECTOR(name, U, (IS_PAIR<T, U, To, From>), (T* dst, U* src), \
                    IssueConversion<AscendC::RoundMode::CAST_##mode>, (dst, src), AICSIM_C_DENSE_UNARY(U), STRIDES)
#define AICSIM_C_CONVERT(name, To, From) AICSIM_C_CONVERSION(name, To, From, NONE, UNARY)
#define AICSIM_C_ROUND(name, To, From)                      \
    AICSIM_C_CONVERSION(name##_rn, To, From, RINT, UNARY)   \
    AICSIM_C_CONVERSION(name##_rna, To, From, ROUND, UNARY) \
    AICSIM_C_CONVERSION(name##_rd, To, From, FLOOR, UNARY)  \
    AICSIM_C_CONVERSION(name##_ru, To, From, CEIL, UNARY)   \
    AICSIM_C_CONVERSION(name##_rz, To, From, TRUNC, UNARY)
#define AICSIM_C_CONVERT_OR_ROUND(...) AICSIM_C_CONVERT(__VA_ARGS__) AICSIM_C_ROUND(__VA_ARGS__)

AICSIM_C_CONVERT(asc_bfloat162float, float, bfloat16_t)
AICSIM_C_CONVERT(asc_half2float, float, half)
AICSIM_C_CONVERT(asc_int82half, half, int8_t)
AICSIM_C_CONVERT(asc_uint82half, half, uint8_t)
AICSIM_C_CONVERT(asc_int162float, float, int16_t)
AICSIM_C_CONVERT(asc_int322int16, int16_t, int32_t)
AICSIM_C_CONVERT(asc_int322int64, int64_t, int32_t)
AICSIM_C_CONVERT(asc_int642int32, int32_t, int64_t)

AICSIM_C_ROUND(asc_bfloat162int32, int32_t, bfloat16_t)
AICSIM_C_ROUND(asc_half2int16, int16_t, half)
AICSIM_C_ROUND(asc_half2int32, int32_t, half)
AICSIM_C_ROUND(asc_float2bfloat16, bfloat16_t, float)
AICSIM_C_ROUND(asc_float2float, float, float)
AICSIM_C_ROUND(asc_float2int16, int16_t, float)
AICSIM_C_ROUND(asc_float2int32, int32_t, float)
AICSIM_C_ROUND(asc_float2int64, int64_t, float)
AICSIM_C_ROUND(asc_int642float, float, int64_t)

AICSIM_C_CONVERT_OR_ROUND(asc_half2int4, int4b_t, half)
AICSIM_C_CONVERT_OR_ROUND(asc_half2int8, int8_t, half)
AICSIM_C_CONVERT_OR_ROUND(asc_half2uint8, uint8_t, half)
AICSIM_C_CONVERT_OR_ROUND(asc_float2half, half, float)
AICSIM_C_CONVERT_OR_ROUND(asc_int162half, half, int16_t)
AICSIM_C_CONVERT_OR_ROUND(asc_int322float, float, int32_t)

AICSIM_C_CONVERSION(asc_float2half_ro, half, float, ODD, UNARY)
AICSIM_C_CONVERSION(asc_int42half, half, int4b_t, NONE, NARROW)
AICSIM_C_CONVERSION(asc_deq_int322half, half, int32_t, NONE, NARROW)

// An 8-bit result takes half of each block, so it is as far apart as its source.
#define AICSIM_C_REQUANTISE(name, issue)                                                                 \
    AICSIM_C_VECTOR(name, T, (IS_ONE_OF<T, int8_t, uint8_t>), (T* dst, int16_t* src), issue, (dst, src), \
                    (1, 1, 1, 8, 8), NARROW)

AICSIM_C_REQUANTISE(asc_deq_int162b8_l, vconv_deqs162b8l)
AICSIM_C_REQUANTISE(asc_deq_int162b8_h, vconv_deqs162b8h)
AICSIM_C_REQUANTISE(asc_vdeq_int162b8_l, vconv_vdeqs162b8l)
AICSIM_C_REQUANTISE(asc_vdeq_int162b8_h, vconv_vdeqs162b8h)

AICSIM_C_PLAIN(asc_set_deq_scale, (half scale), AscendC::SetDeqScale(scale))
AICSIM_C_PLAIN(asc_set_deq_scale, (float scale, int16_t offset, bool isSigned),
               AscendC::SetDeqScale(scale, offset, isSigned))
AICSIM_C_PLAIN(asc_set_deq_scale, (uint64_t* tmp, float* scales, int16_t* offsets, bool* areSigned),
               AICSIM_VECTOR(SetScaleTable(tmp, scales, offsets, areSigned)))
