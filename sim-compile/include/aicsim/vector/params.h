// The strides of vector calls, all in 32-byte blocks.
#pragma once
#include "aicsim/base.h"

namespace AscendC {

struct UnaryRepeatParams {
    AICSIM_INLINE constexpr UnaryRepeatParams() {}
    AICSIM_INLINE constexpr UnaryRepeatParams(uint16_t dstBlock, uint16_t srcBlock, uint8_t dstRepeat,
                                              uint8_t srcRepeat, bool highHalf = false)
        : dstBlkStride(dstBlock), srcBlkStride(srcBlock), dstRepStride(dstRepeat), srcRepStride(srcRepeat),
          halfBlock(highHalf)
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
    AICSIM_INLINE constexpr BinaryRepeatParams(uint8_t dstBlock, uint8_t src0Block, uint8_t src1Block,
                                               uint8_t dstRepeat, uint8_t src0Repeat, uint8_t src1Repeat)
        : dstBlkStride(dstBlock), src0BlkStride(src0Block), src1BlkStride(src1Block), dstRepStride(dstRepeat),
          src0RepStride(src0Repeat), src1RepStride(src1Repeat)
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
    AICSIM_INLINE constexpr CopyRepeatParams(uint16_t dstBlock, uint16_t srcBlock, uint16_t dstRepeat,
                                             uint16_t srcRepeat)
        : dstStride(dstBlock), srcStride(srcBlock), dstRepeatSize(dstRepeat), srcRepeatSize(srcRepeat)
    {
    }

    uint16_t dstStride = DEFAULT_BLK_STRIDE;
    uint16_t srcStride = DEFAULT_BLK_STRIDE;
    uint16_t dstRepeatSize = DEFAULT_REPEAT_STRIDE;
    uint16_t srcRepeatSize = DEFAULT_REPEAT_STRIDE;
};

struct BrcbRepeatParams {
    AICSIM_INLINE constexpr BrcbRepeatParams() {}
    AICSIM_INLINE constexpr BrcbRepeatParams(uint16_t dstBlock, uint16_t dstRepeat)
        : dstBlkStride(dstBlock), dstRepStride(dstRepeat)
    {
    }

    uint32_t blockNumber = DEFAULT_BLK_NUM;
    uint16_t dstBlkStride = DEFAULT_BLK_STRIDE;
    uint16_t dstRepStride = DEFAULT_REPEAT_STRIDE;
};

struct GatherRepeatParams {
    AICSIM_INLINE constexpr GatherRepeatParams() {}
    AICSIM_INLINE constexpr GatherRepeatParams(uint8_t dstBlock, uint16_t dstRepeat)
        : dstBlkStride(dstBlock), dstRepStride(dstRepeat)
    {
    }

    uint32_t blockNumber = DEFAULT_BLK_NUM;
    uint8_t dstBlkStride = DEFAULT_BLK_STRIDE;
    uint16_t dstRepStride = DEFAULT_REPEAT_STRIDE;
};

struct GatherMaskParams {
    AICSIM_INLINE constexpr GatherMaskParams() {}
    AICSIM_INLINE constexpr GatherMaskParams(uint8_t src0Block, uint16_t repeats, uint16_t src0Repeat,
                                             uint8_t src1Repeat)
        : src0BlockStride(src0Block), repeatTimes(repeats), src0RepeatStride(src0Repeat), src1RepeatStride(src1Repeat)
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
