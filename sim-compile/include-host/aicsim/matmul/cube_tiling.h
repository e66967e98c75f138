// How a matrix product is cut up between cores, L1 and the cube's own buffers.
#pragma once
#include <cstddef>
#include <cstdint>

#include "aicsim/sizes.h"

namespace AscendC::tiling {

#define AICSIM_CUBE_TILING_FIELDS(X)                                                                              \
    X(usedCoreNum) X(M) X(N) X(Ka) X(Kb) X(singleCoreM) X(singleCoreN) X(singleCoreK) X(baseM) X(baseN) X(baseK)  \
    X(depthA1) X(depthB1) X(stepM) X(stepN) X(isBias) X(transLength) X(iterateOrder) X(shareMode) X(shareL1Size)  \
    X(shareL0CSize) X(shareUbSize) X(batchM) X(batchN) X(singleBatchM) X(singleBatchN) X(stepKa) X(stepKb)        \
    X(depthAL1CacheUB) X(depthBL1CacheUB) X(dbL0A) X(dbL0B) X(dbL0C)                                              \
    X(ALayoutInfoB) X(ALayoutInfoS) X(ALayoutInfoN) X(ALayoutInfoG) X(ALayoutInfoD)                               \
    X(BLayoutInfoB) X(BLayoutInfoS) X(BLayoutInfoN) X(BLayoutInfoG) X(BLayoutInfoD)                               \
    X(CLayoutInfoB) X(CLayoutInfoS1) X(CLayoutInfoN) X(CLayoutInfoG) X(CLayoutInfoS2) X(BatchNum) X(mxTypePara)

// Kernels use the fields, and tiling functions either those or the accessors.
struct alignas(8) TCubeTiling {
#define AICSIM_FIELD(name)                             \
    int32_t name = 0;                                  \
    void set_##name(int32_t value) { name = value; }   \
    constexpr int32_t get_##name() const { return name; }
    AICSIM_CUBE_TILING_FIELDS(AICSIM_FIELD)
#undef AICSIM_FIELD

    constexpr size_t GetDataSize() const { return sizeof(*this); }

    void SaveToBuffer(void* buffer, size_t capacity) const
    {
        if (capacity >= sizeof(*this)) {
            __builtin_memcpy(buffer, this, sizeof(*this));
        }
    }
};

} // namespace AscendC::tiling

using AscendC::tiling::TCubeTiling;

namespace optiling {
using AscendC::tiling::TCubeTiling;
}

namespace aicsim::matmul {

// Chooses how many base blocks of each operand L1 holds, given their sizes in bytes and the steps along K.
//
// An operand that is reused by the next block of the result stays whole if there is room. Otherwise both are streamed
// through two buffers of equally many steps.
template <typename Tiling>
constexpr bool ChooseDepths(Tiling& tiling, int64_t leftBlock, int64_t rightBlock, int64_t steps, int64_t l1Bytes)
{
    const bool reusesLeft = tiling.iterateOrder == 1;
    const int64_t kept = reusesLeft ? leftBlock : rightBlock, streamed = reusesLeft ? rightBlock : leftBlock;
    // More steps in one load would only delay the first product.
    constexpr int64_t MOST_STEPS = 4;
    int64_t stride = steps < MOST_STEPS ? steps : MOST_STEPS;
    while (stride > 1 && 2 * stride * (kept + streamed) > l1Bytes) {
        stride /= 2;
    }
    const int64_t buffers = 2 * stride * (kept + streamed) <= l1Bytes ? 2 : 1;
    const bool keeps = steps > buffers * stride && steps * kept + buffers * stride * streamed <= l1Bytes;
    const int32_t keptStep = keeps ? steps : stride, keptDepth = keeps ? steps : buffers * stride;
    tiling.stepM = tiling.stepN = 1;
    tiling.stepKa = reusesLeft ? keptStep : stride;
    tiling.stepKb = reusesLeft ? stride : keptStep;
    tiling.depthA1 = reusesLeft ? keptDepth : buffers * stride;
    tiling.depthB1 = reusesLeft ? buffers * stride : keptDepth;
    return kept + streamed <= l1Bytes;
}

} // namespace aicsim::matmul
