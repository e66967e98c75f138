// Copies of any length between GM and UB.
#pragma once
#include "aicsim/copy_params.h"

namespace aicsim {

AICSIM_INLINE AscendC::DataCopyExtParams Widened(const AscendC::DataCopyParams& params)
{
    return {params.blockCount, params.blockLen, params.srcStride, params.dstStride, 0};
}

template <typename T>
AICSIM_INLINE void CheckBlockLength(uint32_t blockLen)
{
    AICSIM_RULE(AICSIM_ERROR("illegal-instruction"), blockLen % sizeof(T) == 0,
                "`blockLen` must be a multiple of `sizeof(T)`", "`blockLen` is <x>, and an element has <y> bytes",
                blockLen, sizeof(T));
}

template <typename T, typename Value>
AICSIM_INLINE void CheckPadding(const AscendC::DataCopyExtParams& p, const AscendC::DataCopyPadExtParams<Value>& pad)
{
    const bool hasSides = (pad.leftPadding | pad.rightPadding) != 0;
    const bool hasFiller = (p.blockLen % AscendC::ONE_BLK_SIZE != 0) & (p.blockCount != 0);
    const uint64_t bits = BitsOf(pad.paddingValue);
    AICSIM_RULE(AICSIM_WARNING("ignored-padding"), !pad.isPad | hasSides | !hasFiller,
                "`paddingValue` is used only if `leftPadding` or `rightPadding` is above 0",
                "`paddingValue` is ignored: each block of <x> bytes is filled up to 32 with its own first element",
                p.blockLen, 0);
    AICSIM_RULE(AICSIM_WARNING("ignored-padding"), pad.isPad | !hasSides | (bits == 0),
                "`paddingValue` is used only if `isPad` is true", "`paddingValue` is ignored, because `isPad` is false",
                0, 0);
    const bool isUsed = pad.isPad & hasSides;
    if constexpr (sizeof(T) == 8) {
        AICSIM_MUST(!isUsed | (bits == 0), "`paddingValue` must be 0 for 64-bit elements",
                    "the bits of `paddingValue` are <x>", bits);
    } else if constexpr (sizeof(Value) > sizeof(T)) {
        // A negative value fits if its sign is all that is lost.
        AICSIM_MUST(!isUsed | (bits >> 8 * sizeof(T) == 0) | (~bits >> (8 * sizeof(T) - 1) == 0),
                    "`paddingValue` must fit in an element", "`paddingValue` is <x>", bits);
    }
}

// Elements of 64 bits move as pairs of 32.
template <typename T, typename Value>
AICSIM_INLINE void CopyPadded(T* dst, const T* src, const AscendC::DataCopyExtParams& p,
                              const AscendC::DataCopyPadExtParams<Value>& pad)
{
    AICSIM_REQUIRE(AICSIM_HAS_DATA_COPY_PAD, "DataCopyPad");
    AICSIM_REQUIRE_TYPES_IF(sizeof(T) < 8 || !AICSIM_HAS_PREDICATED_VECTOR, "DataCopyPad");
    if constexpr (HAS_VECTOR_UNIT) {
        CheckBlockLength<T>(p.blockLen);
        CheckPadding<T>(p, pad);
        if (pad.isPad) {
            set_mov_pad_val(BitsOf(pad.paddingValue));
        }
        constexpr uint32_t parts = sizeof(T) == 8 ? 2 : 1;
        const uint8_t left = pad.leftPadding * parts, right = pad.rightPadding * parts;
        if constexpr (sizeof(T) == 1) {
            copy_gm_to_ubuf_align_b8(dst, src, 0, p.blockCount, p.blockLen, left, right, p.srcStride, p.dstStride);
        } else if constexpr (sizeof(T) == 2) {
            copy_gm_to_ubuf_align_b16(dst, src, 0, p.blockCount, p.blockLen, left, right, p.srcStride, p.dstStride);
        } else {
            copy_gm_to_ubuf_align_b32(dst, src, 0, p.blockCount, p.blockLen, left, right, p.srcStride, p.dstStride);
        }
    }
}

template <typename T>
AICSIM_INLINE void CopyExactly(T* dst, const T* src, const AscendC::DataCopyExtParams& p)
{
    AICSIM_REQUIRE(AICSIM_HAS_DATA_COPY_PAD, "DataCopyPad");
    AICSIM_REQUIRE_TYPES_IF(sizeof(T) < 8 || !AICSIM_HAS_PREDICATED_VECTOR, "DataCopyPad");
    if constexpr (HAS_VECTOR_UNIT) {
        CheckBlockLength<T>(p.blockLen);
    }
    if constexpr (HAS_VECTOR_UNIT && sizeof(T) == 1) {
        copy_ubuf_to_gm_align_b8(dst, src, 0, p.blockCount, p.blockLen, 0, 0, p.srcStride, p.dstStride);
    } else if constexpr (HAS_VECTOR_UNIT && sizeof(T) == 2) {
        copy_ubuf_to_gm_align_b16(dst, src, 0, p.blockCount, p.blockLen, 0, 0, p.srcStride, p.dstStride);
    } else if constexpr (HAS_VECTOR_UNIT) {
        copy_ubuf_to_gm_align_b32(dst, src, 0, p.blockCount, p.blockLen, 0, 0, p.srcStride, p.dstStride);
    }
}

} // namespace aicsim

namespace AscendC {

template <typename T, TPosition pos = TPosition::MAX>
AICSIM_INLINE void SetPadValue(T paddingValue)
{
    AICSIM_REQUIRE(AICSIM_HAS_DATA_COPY_PAD && !AICSIM_HAS_PREDICATED_VECTOR, "SetPadValue");
    AICSIM_REQUIRE(GetPhyType(pos) == Hardware::UB, "SetPadValue for a position outside UB");
    set_mov_pad_val(aicsim::BitsOf(paddingValue));
}

template <typename T>
AICSIM_INLINE void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyExtParams& params,
                               const DataCopyPadExtParams<PrimT<T>>& pad)
{
    aicsim::CopyPadded(aicsim::Pointer(dst), aicsim::Pointer(src), params, pad);
}

template <typename T>
AICSIM_INLINE void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyParams& params,
                               const DataCopyPadParams& pad)
{
    aicsim::CopyPadded(aicsim::Pointer(dst), aicsim::Pointer(src), aicsim::Widened(params), pad);
}

template <typename T>
AICSIM_INLINE void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyExtParams& params)
{
    aicsim::CopyExactly(aicsim::Pointer(dst), aicsim::Pointer(src), params);
}

template <typename T>
AICSIM_INLINE void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& params)
{
    DataCopyPad(dst, src, aicsim::Widened(params));
}

} // namespace AscendC
