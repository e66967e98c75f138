// BilinearInterpolation, which sums gathered blocks with weights.
#pragma once
#include "aicsim/library/grid.h"

namespace AscendC {

// With `repeatMode` each block has a weight of its own, and without it each repeat.
template <typename T>
AICSIM_INLINE void BilinearInterpolation(AICSIM_TENSOR(T) dst, AICSIM_TENSOR(T) src0,
                                         AICSIM_TENSOR(uint32_t) src0Offset, AICSIM_TENSOR(T) src1,
                                         aicsim::LaneMask mask, uint8_t hRepeat, bool repeatMode, uint16_t dstBlkStride,
                                         uint16_t vROffset, uint8_t vRepeat, AICSIM_TENSOR(uint8_t) sharedTmpBuffer)
{
    using namespace aicsim;
    AICSIM_ACCEPT(BilinearInterpolation, library::IS_OFFERED, (HOLDS<T, half>));
    if constexpr (HAS_VECTOR_UNIT) {
        if (dstBlkStride > UINT8_MAX) {
            AICSIM_HALT_UNIMPLEMENTED("BilinearInterpolation with a dstBlkStride above 255");
        }
        constexpr uint32_t LANES = BLOCK_LANES<half>;
        AICSIM_RULE_RANGE("hRepeat", hRepeat, 1, 255);
        AICSIM_RULE_RANGE("vRepeat", vRepeat, 1, 255);
        // With one vertical repeat the offset is unused.
        AICSIM_RULE_GRADED("illegal-instruction", vRepeat > 1, (vROffset >= 128) & (vROffset < 65535),
                           "`vROffset` must be 128 to 65534", "`vROffset` is <x>", vROffset, 0);
        const uint32_t blocks = hRepeat * vRepeat * DEFAULT_BLK_NUM;
        const uint32_t factors = blocks >> 3 * !repeatMode;
        // The offsets decide how much of src0 is read, so only its first block is known to be an operand.
        AICSIM_APART((src0, src0, LANES), (src0Offset, src0Offset, blocks), (src1, src1, factors));
        AICSIM_APART((src0Offset, src0Offset, blocks), (src1, src1, factors));
        const library::GivenScratch given{sharedTmpBuffer};
        AICSIM_SCRATCH_HOLDS(ONE_REPEAT_BYTE_SIZE);
        library::Scratch scratch{sharedTmpBuffer};
        half *gathered = scratch.Take<half>(REPEAT_LANES<half>), *spread = scratch.Take<half>(LANES * LANES);
        const uint32_t repeats = hRepeat * vRepeat, weightsEach = repeatMode ? DEFAULT_BLK_NUM : 1;
        library::Settle();
        mask.Set<T>();
        for (uint32_t repeat = 0; repeat < repeats; repeat++) {
            const uint32_t weight = repeat * weightsEach;
            if (weight % LANES == 0) {
                library::Spread(spread, Pointer(src1[weight]), library::Least(LANES, repeats * weightsEach - weight));
            }
            vgatherb(gathered, Pointer(src0Offset[repeat * DEFAULT_BLK_NUM]), Pointer(src0), 8, 1, 1);
            library::Settle();
            half *sums = Pointer(dst[repeat / hRepeat * vROffset]), *weights = spread + weight % LANES * LANES;
            repeat % hRepeat == 0 ? vmul(sums, gathered, weights, 1, dstBlkStride, 1, repeatMode, 0, 0, 0)
                                  : vmla(sums, gathered, weights, 1, dstBlkStride, 1, repeatMode, 0, 0, 0);
            library::Settle();
        }
    }
}

} // namespace AscendC
