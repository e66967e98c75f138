// The strides of vector calls, all in 32-byte blocks.
#pragma once
#include "aicsim/argument_rules.h"

namespace AscendC {

struct UnaryRepeatParams {
    AICSIM_INLINE constexpr UnaryRepeatParams() {}
    AICSIM_INLINE constexpr UnaryRepeatParams(uint16_t dstBlkStride, uint16_t srcBlkStride, uint8_t dstRepStride,
                                              uint8_t srcRepStride, bool halfBlock = false)
        : dstBlkStride(dstBlkStride), srcBlkStride(srcBlkStride), dstRepStride(dstRepStride),
          srcRepStride(srcRepStride), halfBlock(halfBlock)
    {
    }

    uint32_t blockNumber = DEFAULT_BLK_NUM;
    uint16_t dstBlkStride = DEFAULT_BLK_STRIDE;
    uint16_t srcBlkStride = DEFAULT_BLK_STRIDE;
    uint8_t dstRepStride = DEFAULT_REPEAT_STRIDE;
    uint8_t srcRepStride = DEFAULT_REPEAT_STRIDE;
    bool repeatStrideMode = false;
    bool strideSizeMode = false;
    bool halfBlock = false;
};

struct BinaryRepeatParams {
    AICSIM_INLINE constexpr BinaryRepeatParams() {}
    AICSIM_INLINE constexpr BinaryRepeatParams(uint8_t dstBlkStride, uint8_t src0BlkStride, uint8_t src1BlkStride,
                                               uint8_t dstRepStride, uint8_t src0RepStride, uint8_t src1RepStride)
        : dstBlkStride(dstBlkStride), src0BlkStride(src0BlkStride), src1BlkStride(src1BlkStride),
          dstRepStride(dstRepStride), src0RepStride(src0RepStride), src1RepStride(src1RepStride)
    {
    }

    uint32_t blockNumber = DEFAULT_BLK_NUM;
    uint8_t dstBlkStride = DEFAULT_BLK_STRIDE;
    uint8_t src0BlkStride = DEFAULT_BLK_STRIDE;
    uint8_t src1BlkStride = DEFAULT_BLK_STRIDE;
    uint8_t dstRepStride = DEFAULT_REPEAT_STRIDE;
    uint8_t src0RepStride = DEFAULT_REPEAT_STRIDE;
    uint8_t src1RepStride = DEFAULT_REPEAT_STRIDE;
    bool repeatStrideMode = false;
    bool strideSizeMode = false;
};

struct CopyRepeatParams {
    AICSIM_INLINE constexpr CopyRepeatParams() {}
    AICSIM_INLINE constexpr CopyRepeatParams(uint16_t dstStride, uint16_t srcStride, uint16_t dstRepeatSize,
                                             uint16_t srcRepeatSize)
        : dstStride(dstStride), srcStride(srcStride), dstRepeatSize(dstRepeatSize), srcRepeatSize(srcRepeatSize)
    {
    }

    uint16_t dstStride = DEFAULT_BLK_STRIDE;
    uint16_t srcStride = DEFAULT_BLK_STRIDE;
    uint16_t dstRepeatSize = DEFAULT_REPEAT_STRIDE;
    uint16_t srcRepeatSize = DEFAULT_REPEAT_STRIDE;
};

struct BrcbRepeatParams {
    AICSIM_INLINE constexpr BrcbRepeatParams() {}
    AICSIM_INLINE constexpr BrcbRepeatParams(uint16_t dstBlkStride, uint16_t dstRepStride)
        : dstBlkStride(dstBlkStride), dstRepStride(dstRepStride)
    {
    }

    uint32_t blockNumber = DEFAULT_BLK_NUM;
    uint16_t dstBlkStride = DEFAULT_BLK_STRIDE;
    uint16_t dstRepStride = DEFAULT_REPEAT_STRIDE;
};

struct GatherRepeatParams {
    AICSIM_INLINE constexpr GatherRepeatParams() {}
    AICSIM_INLINE constexpr GatherRepeatParams(uint8_t dstBlkStride, uint16_t dstRepStride)
        : dstBlkStride(dstBlkStride), dstRepStride(dstRepStride)
    {
    }

    uint32_t blockNumber = DEFAULT_BLK_NUM;
    uint8_t dstBlkStride = DEFAULT_BLK_STRIDE;
    uint16_t dstRepStride = DEFAULT_REPEAT_STRIDE;
};

struct GatherMaskParams {
    AICSIM_INLINE constexpr GatherMaskParams() {}
    AICSIM_INLINE constexpr GatherMaskParams(uint8_t src0BlockStride, uint16_t repeatTimes, uint16_t src0RepeatStride,
                                             uint8_t src1RepeatStride)
        : src0BlockStride(src0BlockStride), repeatTimes(repeatTimes), src0RepeatStride(src0RepeatStride),
          src1RepeatStride(src1RepeatStride)
    {
    }

    uint8_t src0BlockStride = DEFAULT_BLK_STRIDE;
    uint16_t repeatTimes = 0;
    uint16_t src0RepeatStride = DEFAULT_REPEAT_STRIDE;
    uint8_t src1RepeatStride = DEFAULT_REPEAT_STRIDE;
};

} // namespace AscendC

// The stride operands of an intrinsic, from the parameters of a call.
#define AICSIM_UNARY_STRIDES(params) params.dstBlkStride, params.srcBlkStride, params.dstRepStride, params.srcRepStride
#define AICSIM_BINARY_STRIDES(params)                                                                           \
    params.dstBlkStride, params.src0BlkStride, params.src1BlkStride, params.dstRepStride, params.src0RepStride, \
        params.src1RepStride

namespace aicsim {

template <typename T>
constexpr uint32_t BLOCK_LANES = 8 * AscendC::ONE_BLK_SIZE / BITS_OF<AscendC::PrimT<T>>;

template <typename T>
constexpr uint32_t REPEAT_LANES = AscendC::DEFAULT_BLK_NUM * BLOCK_LANES<T>;

// The repeat stride that leaves no gaps in an operand of type T, in a call that also has one of type Other.
template <typename T, typename Other>
constexpr uint8_t DENSE_STRIDE = BLOCK_LANES<T> > BLOCK_LANES<Other> ? REPEAT_LANES<Other> / BLOCK_LANES<T> : 8;

AICSIM_INLINE constexpr uint32_t GroupsOf(uint32_t count, uint32_t groupSize)
{
    return (count + groupSize - 1) / groupSize;
}

} // namespace aicsim
