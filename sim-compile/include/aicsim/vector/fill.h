// Calls that fill or copy within UB.
#pragma once
#include "aicsim/vector/forms.h"

namespace AscendC {

// The two calls name their value and their strides differently.
#define AICSIM_FILL_CALL(name, intrinsic, available, supported, scalar, dstBlockStride, dstRepeatStride)           \
    template <typename T, bool isSetMask = true>                                                                   \
    AICSIM_INLINE void name(const LocalTensor<T>& dst, const PrimT<T>& scalar, const int32_t& count)               \
    {                                                                                                              \
        AICSIM_ACCEPT(name, available, supported);                                                                 \
        AICSIM_COUNTED(isSetMask, count, intrinsic(aicsim::Pointer(dst), scalar, 1, 1, 0, 8, 0))                   \
    }                                                                                                              \
    template <typename T, bool isSetMask = true>                                                                   \
    AICSIM_INLINE void name(const LocalTensor<T>& dst, PrimT<T> scalar, aicsim::LaneMask mask, uint8_t repeatTime, \
                            uint16_t dstBlockStride, uint8_t dstRepeatStride)                                      \
    {                                                                                                              \
        AICSIM_ACCEPT(name, available, supported);                                                                 \
        AICSIM_MASKED(isSetMask, T, mask,                                                                          \
                      intrinsic(aicsim::Pointer(dst), scalar, repeatTime, dstBlockStride, 0, dstRepeatStride, 0))  \
    }

AICSIM_FILL_CALL(Duplicate, vector_dup, true, aicsim::HOLDS_WORDS<T>, scalarValue, dstBlockStride, dstRepeatStride)
AICSIM_FILL_CALL(CreateVecIndex, vci, AICSIM_HAS_EXTENDED_VECTOR, aicsim::HOLDS_NUMBERS<T>, firstValue, dstBlkStride,
                 dstRepStride)

template <typename T>
AICSIM_INLINE void Brcb(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint8_t repeatTime,
                        const BrcbRepeatParams& params)
{
    AICSIM_ACCEPT(Brcb, AICSIM_HAS_VECTOR_REGISTERS, aicsim::MOVES<T>);
    if constexpr (aicsim::IS_INFERENCE) {
        aicsim::UseReservedUb();
    }
    AICSIM_VECTOR(
        vbrcb(aicsim::Pointer(dst), aicsim::Pointer(src), params.dstBlkStride, params.dstRepStride, repeatTime))
}

template <typename T, bool isSetMask = true>
AICSIM_INLINE void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src, aicsim::LaneMask mask, uint8_t repeatTime,
                        const CopyRepeatParams& params)
{
    AICSIM_ACCEPT(Copy, AICSIM_HAS_VECTOR_COPY, aicsim::HOLDS_WORDS<T>);
    AICSIM_VECTOR(AICSIM_STRIDE_RANGE(repeatTime > 1, params, dstRepeatSize, 0, 4095);
                  AICSIM_STRIDE_RANGE(repeatTime > 1, params, srcRepeatSize, 0, 4095))
    AICSIM_MASKED(isSetMask, T, mask,
                  vcopy(aicsim::Pointer(dst), aicsim::Pointer(src), repeatTime, params.dstStride, params.srcStride,
                        params.dstRepeatSize, params.srcRepeatSize))
}

} // namespace AscendC
