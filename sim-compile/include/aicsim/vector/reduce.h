// Reductions of a whole tensor to one value. They take several passes, and the scalar unit stores the result.
#pragma once
#include "aicsim/vector/reduce_groups.h"

namespace aicsim {

// Follows which lane holds the maximum or minimum through one or more instructions.
template <AscendC::ReduceType type, typename T>
class BestLane {
public:
    // Takes in the instruction just issued, whose first lane has the number `first`.
    AICSIM_INLINE void Update(uint32_t first)
    {
        const uint64_t extreme = ReadResult(ResultRegister::Extreme);
        const float value = FromBits<T>(extreme);
        const bool isBeaten = type == AscendC::ReduceType::MAX ? !(value <= best_) : !(value >= best_);
        if (first == 0 || (isBeaten && best_ == best_)) {
            best_ = value;
            lane = first + (extreme >> 32);
        }
    }

    uint32_t lane = 0;

private:
    float best_ = 0;
};

// Reduces the `count` results of a first pass in `work`, and stores the last value and perhaps an index.
template <AscendC::ReduceType type, typename T>
AICSIM_INLINE void FinishReduction(T* dst, T* work, uint32_t count, bool storesIndex, uint32_t index)
{
    for (; count > 1; count = GroupsOf(count, REPEAT_LANES<T>)) {
        pipe_barrier(PIPE_V);
        aicsim_count_mask(count);
        ReduceEachRepeat<type>(work, work, 1, 1, 1, 8);
    }
    aicsim_reset_mask();
    Order<PIPE_V, PIPE_S>();
    volatile T* results = dst;
    results[0] = *static_cast<volatile T*>(work);
    if (storesIndex) {
        AICSIM_RULE(AICSIM_ERROR("truncated-value"), (sizeof(T) > 2) | (index <= UINT16_MAX),
                    "with half elements the index must be at most 65535", "the index is <x>", index, 0);
        results[1] = FromBits<T>(index);
    }
    PublishScalarStores();
}

template <AscendC::ReduceType type, typename T>
AICSIM_INLINE void ReduceCounted(T* dst, T* src, T* work, uint32_t count, bool findsIndex)
{
    if (count == 0) {
        return;
    }
    BestLane<type, T> best;
    aicsim_count_mask(count);
    ReduceEachRepeat<type>(work, src, 1, 1, 1, 8);
    if (findsIndex) {
        best.Update(0);
    }
    FinishReduction<type>(dst, work, GroupsOf(count, REPEAT_LANES<T>), findsIndex, best.lane);
}

// The index counts elements of `src`, the gaps between repeats included.
template <AscendC::ReduceType type, typename T>
AICSIM_INLINE void ReduceMasked(T* dst, T* src, T* work, LaneMask mask, uint32_t repeats, uint32_t stride,
                                bool findsIndex)
{
    AICSIM_RULE_RANGE("srcRepStride", int32_t(stride), 0, 65535);
    if (repeats == 0) {
        return;
    }
    BestLane<type, T> best;
    mask.Set<T>();
    for (uint32_t done = 0; done < repeats; done += AscendC::MAX_REPEAT_TIMES) {
        if (done > 0) {
            pipe_barrier(PIPE_V);
        }
        const uint32_t now = repeats - done < AscendC::MAX_REPEAT_TIMES ? repeats - done : AscendC::MAX_REPEAT_TIMES;
        ReduceEachRepeat<type>(work + done, src + done * stride * BLOCK_LANES<T>, now, 1, 1, stride);
        if (findsIndex) {
            best.Update(done * REPEAT_LANES<T>);
        }
    }
    const uint32_t index = best.lane / REPEAT_LANES<T> * stride * BLOCK_LANES<T> + best.lane % REPEAT_LANES<T>;
    FinishReduction<type>(dst, work, repeats, findsIndex, index);
}

// The chip keeps a value and an index for each repeat, and with `calIndex` each later pass has room of its own.
template <typename T>
AICSIM_INLINE void CheckSearch(const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<T>& src,
                               const AscendC::LocalTensor<T>& work, uint32_t repeats, bool calIndex)
{
    constexpr uint32_t block = AscendC::ONE_BLK_SIZE, pair = 2 * sizeof(AscendC::PrimT<T>);
    const uint32_t second = GroupsOf(2 * repeats, REPEAT_LANES<T>);
    const uint32_t laterBlocks = GroupsOf(second * pair, block) + (second > 1);
    const bool isFree = (repeats <= 1) | (work.MarkedAddress() == src.MarkedAddress());
    const uint64_t bytes = (GroupsOf(repeats * pair, block) + laterBlocks * calIndex) * block * !isFree;
    AICSIM_RULE_ROOM("sharedTmpBuffer", work, bytes,
                     "two elements for each repeat, and with `calIndex` those of the later passes too");
    AICSIM_RULE(AICSIM_WARNING("misaligned"), !calIndex | (dst.GetPhyAddr() % pair == 0),
                "with `calIndex`, `dst` must start at a multiple of two elements", "`dst` starts at byte <x> of UB",
                dst.GetPhyAddr(), 0);
}

// Adds the repeats up in order, and needs no work space.
template <bool setsMask, typename T>
AICSIM_INLINE void SumInAccumulator(T* dst, T* src, uint32_t count)
{
    if (setsMask && count == 0) {
        return;
    }
    AICSIM_COUNTED(setsMask, count, vcadd(dst, src, 1, 1, 1, 8, true))
    *static_cast<volatile T*>(dst) = FromBits<T>(ReadResult(ResultRegister::Accumulator));
    PublishScalarStores();
}

} // namespace aicsim

namespace AscendC {

template <typename T, bool isSetMask = true>
AICSIM_INLINE void ReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                             const LocalTensor<T>& sharedTmpBuffer, int32_t count)
{
    AICSIM_REQUIRE_TYPES_IF(aicsim::REDUCES<T>, "ReduceSum");
    if constexpr (AICSIM_HAS_VECTOR_ACCUMULATOR) {
        AICSIM_VECTOR(aicsim::SumInAccumulator<isSetMask>(aicsim::Pointer(dst), aicsim::Pointer(src), count))
    } else {
        AICSIM_VECTOR(aicsim::ReduceCounted<ReduceType::SUM>(aicsim::Pointer(dst), aicsim::Pointer(src),
                                                             aicsim::Pointer(sharedTmpBuffer), count, false))
    }
}

template <typename T>
AICSIM_INLINE void ReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                             const LocalTensor<T>& sharedTmpBuffer, aicsim::LaneMask mask, int32_t repeatTime,
                             int32_t srcRepStride)
{
    AICSIM_REQUIRE_TYPES_IF(aicsim::REDUCES<T>, "ReduceSum");
    AICSIM_VECTOR(aicsim::ReduceMasked<ReduceType::SUM>(aicsim::Pointer(dst), aicsim::Pointer(src),
                                                        aicsim::Pointer(sharedTmpBuffer), mask, repeatTime,
                                                        srcRepStride, false))
}

#define AICSIM_SEARCH_CALL(name, type)                                                                             \
    template <typename T>                                                                                          \
    AICSIM_INLINE void name(const LocalTensor<T>& dst, const LocalTensor<T>& src,                                  \
                            const LocalTensor<T>& sharedTmpBuffer, int32_t count, bool calIndex = false)           \
    {                                                                                                              \
        AICSIM_REQUIRE_TYPES_IF(aicsim::REDUCES<T>, #name);                                                        \
        AICSIM_VECTOR(aicsim::CheckSearch(dst, src, sharedTmpBuffer, count / aicsim::REPEAT_LANES<T>, calIndex))   \
        AICSIM_VECTOR(aicsim::ReduceCounted<type>(aicsim::Pointer(dst), aicsim::Pointer(src),                      \
                                                  aicsim::Pointer(sharedTmpBuffer), count, calIndex))              \
    }                                                                                                              \
    template <typename T>                                                                                          \
    AICSIM_INLINE void name(const LocalTensor<T>& dst, const LocalTensor<T>& src,                                  \
                            const LocalTensor<T>& sharedTmpBuffer, aicsim::LaneMask mask, int32_t repeatTime,      \
                            int32_t srcRepStride, bool calIndex = false)                                           \
    {                                                                                                              \
        AICSIM_REQUIRE_TYPES_IF(aicsim::REDUCES<T>, #name);                                                        \
        AICSIM_VECTOR(aicsim::CheckSearch(dst, src, sharedTmpBuffer, repeatTime, calIndex))                        \
        AICSIM_VECTOR(aicsim::ReduceMasked<type>(aicsim::Pointer(dst), aicsim::Pointer(src),                       \
                                                 aicsim::Pointer(sharedTmpBuffer), mask, repeatTime, srcRepStride, \
                                                 calIndex))                                                        \
    }

AICSIM_SEARCH_CALL(ReduceMax, ReduceType::MAX)
AICSIM_SEARCH_CALL(ReduceMin, ReduceType::MIN)

} // namespace AscendC
