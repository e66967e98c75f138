// What the reference rules out in the parameters of the cube's copies, beyond what the instructions fault on.
#pragma once
#include "aicsim/argument_rules.h"
#include "aicsim/cube/copy_params.h"
#include "aicsim/cube/fixpipe_params.h"

namespace aicsim {

template <typename T>
AICSIM_INLINE void CheckNdToNz(const AscendC::Nd2NzParams& shape, Memory target)
{
    const bool hasRows = shape.nValue > 1, hasStrips = shape.dValue * sizeof(T) > AscendC::ONE_BLK_SIZE;
    AICSIM_STRIDE_RANGE(hasRows, shape, srcDValue, 1, 65535);
    AICSIM_STRIDE_RANGE(hasRows, shape, dstNzNStride, 1, 16384);
    AICSIM_STRIDE_RANGE(hasStrips, shape, dstNzC0Stride, 1, 16384);
    AICSIM_STRIDE_RANGE((shape.ndNum > 1) & (target == Memory::Ub), shape, dstNzMatrixStride, 1, 65535);
    if constexpr (IS_INFERENCE) {
        AICSIM_MUST((sizeof(T) > 1) | (target == Memory::Ub), "on inference, ND to NZ into L1 takes no 8-bit types",
                    "the elements have 8 bits", 0);
        UseReservedUb();
    }
}

AICSIM_INLINE void CheckNzToNd(const AscendC::Nz2NdParamsFull& shape)
{
    AICSIM_FIELD_RANGE(shape, ndNum, 0, 4095);
    AICSIM_FIELD_RANGE(shape, nValue, 1, 8192);
    AICSIM_FIELD_RANGE(shape, dValue, 1, 8192);
    AICSIM_MUST(shape.dValue % AscendC::BLOCK_CUBE == 0, "`dValue` must be a multiple of 16", "`dValue` is <x>",
                shape.dValue);
    AICSIM_STRIDE_RANGE(shape.dValue > AscendC::BLOCK_CUBE, shape, srcNStride, 0, 4096);
    AICSIM_STRIDE_RANGE(shape.nValue > 1, shape, dstDStride, 1, 65535);
    AICSIM_STRIDE_RANGE(shape.ndNum > 1, shape, srcNdMatrixStride, 1, 512);
    AICSIM_STRIDE_RANGE(shape.ndNum > 1, shape, dstNdMatrixStride, 1, 65535);
}

// `matrices` has the fields of Nz2NdParams.
template <typename Params>
AICSIM_INLINE void CheckMatrixStrides(const Params& matrices)
{
    AICSIM_SHOULD(matrices.ndNum > 0, "`ndNum` must be at least 1", "`ndNum` is 0, so nothing is moved", 0);
    AICSIM_STRIDE_RANGE(matrices.ndNum > 1, matrices, srcNdStride, 1, 512);
    AICSIM_STRIDE_RANGE(matrices.ndNum > 1, matrices, dstNdStride, 1, 65535);
}

// FixPipe takes its factor from the low 32 bits, as a float.
AICSIM_INLINE void CheckQuantisationWord(uint64_t word)
{
    const uint32_t exponent = word >> 23 & 0xff, fraction = word & 0x7fffff;
    AICSIM_MUST((exponent != 0xff) & ((exponent != 0) | (fraction == 0)),
                "a quantisation factor must not be infinite, NaN or subnormal", "the factor's bits are <x>",
                uint32_t(word));
}

// For a move out of L0C into elements of type T in `target`. `move` has the fields that both kinds of parameters share.
template <typename T, typename Params>
AICSIM_INLINE void CheckDrain(const Params& move, Memory target, bool rowMajor, bool splits)
{
    const bool isEmpty = (move.nSize == 0) | (move.mSize == 0);
    const bool canSplit = IS_ONE_OF<T, float> & !rowMajor & (target == Memory::Gm);
    AICSIM_SHOULD(!splits | canSplit, "channels are split only in NZ output of float to GM",
                  "the request to split channels is ignored", 0);
    AICSIM_MUST(!(splits & canSplit) | (move.unitFlag == 0), "`unitFlag` must be 0 when channels are split",
                "`unitFlag` is <x>", move.unitFlag);
    const uint32_t group = AscendC::BLOCK_CUBE >> (splits & canSplit), width = sizeof(T) == 1 ? 32 : group;
    AICSIM_SHOULD(rowMajor | ((move.nSize & (group - 1)) == 0),
                  "in NZ output `nSize` must be a multiple of 16, or of 8 when channels are split", "`nSize` is <x>",
                  move.nSize);
    const bool rowsMeet = rowMajor & (move.mSize > 1) & (move.dstStride < move.nSize);
    const bool stripsMeet = !rowMajor & (move.nSize > width) &
                            (uint64_t{move.dstStride} * AscendC::ONE_BLK_SIZE < move.mSize * width * sizeof(T));
    AICSIM_RULE(AICSIM_ERROR("operand-overlap"), !(rowsMeet | stripsMeet) | isEmpty,
                "`dstStride` must keep the rows or strips of `dst` apart",
                "`dstStride` is <x>, so parts of `dst` are written twice, in no fixed order", move.dstStride, 0);
    AICSIM_SHOULD((move.dstStride != 0) | rowsMeet | stripsMeet | isEmpty, "`dstStride` must not be 0",
                  "`dstStride` is 0", 0);
    AICSIM_MUST((target != Memory::L1) | (sizeof(T) < 4), "from L0C to L1, `quantPre` must not be `NoQuant`",
                "32-bit sums cannot be moved to L1", 0);
    AICSIM_MUST(!IS_200I | (move.unitFlag == 0), "on 200i-500 `unitFlag` must be 0", "`unitFlag` is <x>",
                move.unitFlag);
}

} // namespace aicsim
