// The parameters of copies. They have constructors, so that a braced list picks its overload by its length.
#pragma once
#include "aicsim/argument_rules.h"

namespace AscendC {

// In DataCopy the length and gaps count 32-byte blocks. In DataCopyPad they count as in DataCopyExtParams.
struct DataCopyParams {
    AICSIM_INLINE constexpr DataCopyParams() : DataCopyParams(1, 0, 0, 0) {}

    AICSIM_INLINE constexpr DataCopyParams(uint16_t blockCount, uint16_t blockLen, uint16_t srcStride,
                                           uint16_t dstStride)
        : blockCount(blockCount), blockLen(blockLen), srcStride(srcStride), dstStride(dstStride)
    {
    }

    uint16_t blockCount;
    uint16_t blockLen;
    union {
        uint16_t srcStride;
        uint16_t srcGap;
    };
    union {
        uint16_t dstStride;
        uint16_t dstGap;
    };
};

// The length and the gap in GM count bytes, and the gap in UB counts 32-byte blocks.
struct DataCopyExtParams {
    constexpr DataCopyExtParams() = default;

    AICSIM_INLINE constexpr DataCopyExtParams(uint16_t blockCount, uint32_t blockLen, uint32_t srcStride,
                                              uint32_t dstStride, uint32_t rsv)
        : blockCount(blockCount), blockLen(blockLen), srcStride(srcStride), dstStride(dstStride), rsv(rsv)
    {
    }

    uint16_t blockCount = 1;
    uint32_t blockLen = 0;
    uint32_t srcStride = 0;
    uint32_t dstStride = 0;
    uint32_t rsv = 0;
};

template <typename T>
struct DataCopyPadExtParams {
    constexpr DataCopyPadExtParams() = default;

    AICSIM_INLINE constexpr DataCopyPadExtParams(bool isPad, uint8_t leftPadding, uint8_t rightPadding, T paddingValue)
        : isPad(isPad), leftPadding(leftPadding), rightPadding(rightPadding), paddingValue(paddingValue)
    {
    }

    bool isPad = false;
    uint8_t leftPadding = 0;
    uint8_t rightPadding = 0;
    T paddingValue{};
};

// The padding is given as the bits of an element.
struct DataCopyPadParams : DataCopyPadExtParams<uint64_t> {
    using DataCopyPadExtParams::DataCopyPadExtParams;
};

// One dimension of a slice, innermost first. `stride` is the gap between bursts, and `endIndex` is included.
struct SliceInfo {
    constexpr SliceInfo() = default;

    AICSIM_INLINE constexpr SliceInfo(uint32_t startIndex, uint32_t endIndex, uint32_t stride, uint32_t burstLen,
                                      uint32_t shapeValue = 0)
        : startIndex(startIndex), endIndex(endIndex), stride(stride), burstLen(burstLen), shapeValue(shapeValue)
    {
    }

    uint32_t startIndex = 0;
    uint32_t endIndex = ONE_BLK_SIZE - 1;
    uint32_t stride = 0;
    uint32_t burstLen = ONE_BLK_SIZE;
    uint32_t shapeValue = 0;
};

} // namespace AscendC
