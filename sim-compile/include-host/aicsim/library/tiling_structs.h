// The tiling structs of the high-level vector calls, which host and device share byte for byte.
//
// They have the documented fields. Our calls read only the shapes, and split their work by the room that they find.
#pragma once
#include <cstddef>

#include "aicsim/library/space.h"

#define AICSIM_TILING_FIELD(type, name)                     \
    type name = 0;                                          \
    constexpr void set_##name(type value) { name = value; } \
    constexpr type get_##name() const { return name; }
#define AICSIM_UNSIGNED_FIELD(name) AICSIM_TILING_FIELD(uint32_t, name)
#define AICSIM_FLOAT_FIELD(name) AICSIM_TILING_FIELD(float, name)

// `fields` is a macro that applies its first argument to each unsigned field, and its second to each float.
#define AICSIM_SHARED_STRUCT(name, fields)                                 \
    namespace AscendC::tiling {                                            \
    struct alignas(8) name {                                               \
        fields(AICSIM_UNSIGNED_FIELD, AICSIM_FLOAT_FIELD)                  \
        constexpr size_t GetDataSize() const { return sizeof(*this); }     \
    };                                                                     \
    }                                                                      \
    namespace optiling {                                                   \
    using AscendC::tiling::name;                                           \
    }                                                                      \
    using AscendC::tiling::name;

#define AICSIM_SOFTMAX_FIELDS(U, F)                                                                            \
    U(srcM) U(srcK) U(srcSize) U(outMaxM) U(outMaxK) U(outMaxSize) U(splitM) U(splitK) U(splitSize) U(reduceM) \
    U(reduceK) U(reduceSize) U(rangeM) U(tailM) U(tailSplitSize) U(tailReduceSize)

#define AICSIM_RMS_NORM_FIELDS(U, F)                                                                            \
    U(bLength) U(sLength) U(hLength) U(originalHLength) F(reciprocalOfHLength) U(mainBshLength) U(mainBsLength) \
    U(mainBsLengthAlign) U(loopRound) U(inputTailPos) U(tailBshLength) U(tailBsLength)

#define AICSIM_NORM_SPLIT_FIELDS(U)                                                                                \
    U(varianceTmpTensorPos) U(varianceTmpTensorSize) U(tmpBufSize) U(oneTmpSize) U(firstTmpStartPos)               \
    U(secondTmpStartPos) U(thirdTmpStartPos) U(loopRound) U(inputRoundSize) U(inputTailSize) U(inputTailPos)       \
    U(meanVarRoundSize) U(meanVarTailSize) U(meanVarTailPos)

#define AICSIM_LAYER_NORM_FIELDS(U, F)                                                                     \
    U(bLength) U(sLength) U(hLength) U(originalHLength) U(inputXSize) U(meanVarSize) U(numberOfTmpBuf)     \
    U(meanTmpTensorPos) U(meanTmpTensorSize) AICSIM_NORM_SPLIT_FIELDS(U) U(bshCurLength) U(bsCurLength)    \
    F(lastDimValueBack)

#define AICSIM_SEPARATE_NORM_FIELDS(U, F)                                                                         \
    U(aLength) U(rLength) U(halfAddRepeatTimes) U(rHeadLength) F(k2Rec) F(k2RRec) U(inputXSize) U(meanVarSize)    \
    U(numberOfTmpBuf) AICSIM_NORM_SPLIT_FIELDS(U) U(arCurLength) U(aCurLength) F(rValueBack)

#define AICSIM_BATCH_NORM_FIELDS(U, F)                                                                            \
    U(originalBLength) U(meanVarSize) U(meanTmpTensorPos) U(varianceTmpTensorPos) U(tmpBufSize) U(oneTmpSize)     \
    U(firstTmpStartPos) U(secondTmpStartPos) U(thirdTmpStartPos) U(loopRound) U(inputTailSize) U(inputTailPos)    \
    U(meanVarTailSize) U(meanVarTailPos) U(bshCurLength) U(shCurLength) F(firstDimValueBack) U(castHalfRepStride) \
    U(shCurLengthBlockNum) U(castHalfOutRepStride)

#define AICSIM_GROUP_NORM_FIELDS(U, F)                                                                            \
    U(n) U(c) U(hw) U(g) U(d) U(hwAlignSize) U(dhwAlignSize) U(inputXSize) U(meanVarSize) U(numberOfTmpBuf)       \
    U(meanTmpTensorPos) U(meanTmpTensorSize) AICSIM_NORM_SPLIT_FIELDS(U) U(bshCurLength) U(bsCurLength) F(factor) \
    AICSIM_TILING_FIELD(bool, smallShape)

// The rest of this one are masks and offsets that mean something only to the vendor's library.
#define AICSIM_TOPK_FIELDS(U, F) \
    U(tmpLocalSize) U(allDataSize) U(innerDataSize) U(sortRepeat) uint32_t reserved[24] = {};

// These have only the shapes.
#define AICSIM_GRADIENT_FIELDS(U, F) U(bLength) U(sLength) U(hLength) U(originalHLength)
#define AICSIM_PAD_FIELDS(U, F) U(srcHeight) U(srcWidth) U(srcOriWidth)
// Kernels fill these in themselves for a plain transposition. The first four are its batches, rows, columns and heads.
#define AICSIM_TRANSPOSE_FIELDS(U, F)                                                                            \
    U(param0) U(param1) U(param2) U(param3) U(param4) U(param5) U(param6) U(param7) U(param8) U(param9) U(param10) \
    U(param11) U(param12) U(param13) U(param14) U(param15) U(param16) U(param17)

AICSIM_SHARED_STRUCT(ConfusionTransposeTiling, AICSIM_TRANSPOSE_FIELDS)
AICSIM_SHARED_STRUCT(LayerNormGradTiling, AICSIM_GRADIENT_FIELDS)
AICSIM_SHARED_STRUCT(LayerNormGradBetaTiling, AICSIM_GRADIENT_FIELDS)
AICSIM_SHARED_STRUCT(PadTiling, AICSIM_PAD_FIELDS)
AICSIM_SHARED_STRUCT(UnPadTiling, AICSIM_PAD_FIELDS)
AICSIM_SHARED_STRUCT(SoftMaxTiling, AICSIM_SOFTMAX_FIELDS)
AICSIM_SHARED_STRUCT(RmsNormTiling, AICSIM_RMS_NORM_FIELDS)
AICSIM_SHARED_STRUCT(LayerNormTiling, AICSIM_LAYER_NORM_FIELDS)
AICSIM_SHARED_STRUCT(DeepNormTiling, AICSIM_LAYER_NORM_FIELDS)
AICSIM_SHARED_STRUCT(LayerNormSeparateTiling, AICSIM_SEPARATE_NORM_FIELDS)
AICSIM_SHARED_STRUCT(BatchNormTiling, AICSIM_BATCH_NORM_FIELDS)
AICSIM_SHARED_STRUCT(GroupNormTiling, AICSIM_GROUP_NORM_FIELDS)
AICSIM_SHARED_STRUCT(TopkTiling, AICSIM_TOPK_FIELDS)

namespace AscendC {

namespace tiling {
using LogSoftMaxTiling = SoftMaxTiling;
}

enum class TopKMode { TOPK_NORMAL, TOPK_NSMALL };

// Only later chips sort by a configuration, but host code names it on every product.
enum class SortType { RADIX_SORT, MERGE_SORT };

struct SortConfig {
    SortType type = SortType::RADIX_SORT;
    bool isDescend = false;
};

enum class ReducePattern : uint32_t { AR, RA, R };

} // namespace AscendC

namespace optiling {
using AscendC::tiling::LogSoftMaxTiling;
}
using AscendC::tiling::LogSoftMaxTiling;

namespace aicsim::library {

// How many of `rows` rows fit in `bytes`: at least one.
constexpr uint32_t RowsThatFit(Space space, uint32_t rows, uint32_t bytes)
{
    const uint32_t fit = bytes > space.fixed ? (bytes - space.fixed) / space.perUnit : 0;
    return fit == 0 || rows == 0 ? 1 : fit < rows ? fit : rows;
}

constexpr SoftMaxTiling SoftMaxTilingFor(uint32_t rows, uint32_t columns, uint32_t typeSize, uint32_t statisticSize,
                                         uint32_t bytes)
{
    const uint32_t batch = RowsThatFit(RowSpace(columns, typeSize < 4), rows, bytes), tail = rows % batch;
    const uint32_t block = statisticSize > 0 ? 32 / statisticSize : 0;
    return {rows,  columns, rows * columns, rows,         block, rows * block,   batch,       columns, batch * columns,
            batch, block,   batch * block,  rows / batch, tail,  tail * columns, tail * block};
}

} // namespace aicsim::library
