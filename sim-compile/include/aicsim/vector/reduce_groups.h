// Reductions of each pair, block or repeat, which are one instruction each.
#pragma once
#include "aicsim/vector/forms.h"
#include "aicsim/vector/results.h"

namespace AscendC {

enum class ReduceType : uint8_t { SUM, MAX, MIN };

enum class ReduceOrder : uint8_t { ORDER_VALUE_INDEX, ORDER_INDEX_VALUE, ORDER_ONLY_VALUE, ORDER_ONLY_INDEX };

} // namespace AscendC

namespace aicsim {

template <typename T>
constexpr bool REDUCES = HOLDS<T, half> || (AICSIM_HAS_EXTENDED_VECTOR && HOLDS<T, float>);

// The orders that the product offers, with a bit for each.
constexpr uint8_t REDUCE_ORDERS = AICSIM_HAS_VECTOR_ACCUMULATOR  ? 0xf
                                  : AICSIM_HAS_PREDICATED_VECTOR ? 0x5
                                  : AICSIM_HAS_EXTENDED_VECTOR   ? 0x3
                                                                 : 0x1;

AICSIM_INLINE uint8_t CheckedRepeats(int32_t repeatTime)
{
    AICSIM_RULE_RANGE("repeatTime", repeatTime, 0, 255);
    return static_cast<uint8_t>(repeatTime);
}

// Cuts the strides to their fields, so that one out of range is not reported as truncated too.
AICSIM_INLINE void CheckReductionStrides(int32_t& dstRepStride, int32_t& srcBlkStride, int32_t& srcRepStride)
{
    AICSIM_RULE_RANGE("dstRepStride", dstRepStride, 0, 65535);
    AICSIM_RULE_RANGE("srcBlkStride", srcBlkStride, 0, 65535);
    AICSIM_RULE_RANGE("srcRepStride", srcRepStride, 0, 65535);
    AICSIM_MUST(!IS_TRAINING | (dstRepStride != 0), "on training `dstRepStride` must not be 0",
                "`dstRepStride` is 0", 0);
    dstRepStride &= 0xffff;
    srcBlkStride &= 0xffff;
    srcRepStride &= 0xffff;
}

template <AscendC::ReduceType type, typename T>
AICSIM_INLINE void ReduceEachRepeat(T* dst, const T* src, uint8_t repeats, uint16_t dstRepeat, uint16_t srcBlock,
                                    uint16_t srcRepeat, Order_t order = ONLY_VALUE)
{
    if constexpr (type == AscendC::ReduceType::SUM) {
        vcadd(dst, src, repeats, dstRepeat, srcBlock, srcRepeat, false);
    } else if constexpr (type == AscendC::ReduceType::MAX) {
        vcmax(dst, src, repeats, dstRepeat, srcBlock, srcRepeat, order);
    } else {
        vcmin(dst, src, repeats, dstRepeat, srcBlock, srcRepeat, order);
    }
}

template <AscendC::ReduceType type, typename... Operands>
AICSIM_INLINE void ReduceEachBlock(Operands... operands)
{
    if constexpr (type == AscendC::ReduceType::SUM) {
        vcgadd(operands..., AICSIM_HAS_PREDICATED_VECTOR);
    } else if constexpr (type == AscendC::ReduceType::MAX) {
        vcgmax(operands..., AICSIM_HAS_PREDICATED_VECTOR);
    } else {
        vcgmin(operands..., AICSIM_HAS_PREDICATED_VECTOR);
    }
}

} // namespace aicsim

namespace AscendC {

template <ReduceType type, typename T, typename U, bool isSetMask = true>
AICSIM_INLINE void ReduceRepeat(const LocalTensor<T>& dst, const LocalTensor<U>& src, aicsim::LaneMask mask,
                                int32_t repeatTime, int32_t dstRepStride, int32_t srcBlkStride, int32_t srcRepStride,
                                ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX)
{
    AICSIM_REQUIRE_TYPES_IF((aicsim::REDUCES<U> && aicsim::IS_ONE_OF<T, U>), "ReduceRepeat (WholeReduce)");
    AICSIM_MUST((type == ReduceType::SUM) | (aicsim::REDUCE_ORDERS >> static_cast<uint8_t>(order) & 1),
                "`order` must be one that the reference lists for the product",
                "the product does not offer this `ReduceOrder`", 0);
    AICSIM_MASKED(isSetMask, U, mask, aicsim::CheckReductionStrides(dstRepStride, srcBlkStride, srcRepStride);
                  aicsim::ReduceEachRepeat<type>(aicsim::Pointer(dst), aicsim::Pointer(src),
                                                 aicsim::CheckedRepeats(repeatTime), dstRepStride, srcBlkStride,
                                                 srcRepStride, static_cast<Order_t>(order)))
}

template <ReduceType type, typename T, typename U, bool isSetMask = true>
AICSIM_INLINE void ReduceDataBlock(const LocalTensor<T>& dst, const LocalTensor<U>& src, aicsim::LaneMask mask,
                                   int32_t repeatTime, int32_t dstRepStride, int32_t srcBlkStride, int32_t srcRepStride)
{
    AICSIM_REQUIRE_TYPES_IF((aicsim::REDUCES<U> && aicsim::IS_ONE_OF<T, U>), "ReduceDataBlock (BlockReduce)");
    AICSIM_MASKED(isSetMask, U, mask, aicsim::CheckReductionStrides(dstRepStride, srcBlkStride, srcRepStride);
                  aicsim::ReduceEachBlock<type>(aicsim::Pointer(dst), aicsim::Pointer(src),
                                                aicsim::CheckedRepeats(repeatTime), dstRepStride, srcBlkStride,
                                                srcRepStride))
}

template <ReduceType type, typename T, typename U, bool isSetMask = true>
AICSIM_INLINE void ReducePairElem(const LocalTensor<T>& dst, const LocalTensor<U>& src, aicsim::LaneMask mask,
                                  int32_t repeatTime, int32_t dstRepStride, int32_t srcBlkStride, int32_t srcRepStride)
{
    AICSIM_REQUIRE(type == ReduceType::SUM, "ReducePairElem for a maximum or minimum");
    AICSIM_REQUIRE_TYPES_IF((aicsim::REDUCES<U> && aicsim::IS_ONE_OF<T, U>), "ReducePairElem (PairReduceSum)");
    AICSIM_MASKED(isSetMask, U, mask, aicsim::CheckReductionStrides(dstRepStride, srcBlkStride, srcRepStride);
                  vcpadd(aicsim::Pointer(dst), aicsim::Pointer(src), aicsim::CheckedRepeats(repeatTime), dstRepStride,
                         srcBlkStride, srcRepStride, AICSIM_HAS_PREDICATED_VECTOR))
}

// The older spellings. Only those for whole repeats have the mask before the repeats.
#define AICSIM_WHOLE_REDUCTION(name, type)                                                                        \
    template <typename T, bool isSetMask = true>                                                                  \
    AICSIM_INLINE void name(const LocalTensor<T>& dst, const LocalTensor<T>& src, aicsim::LaneMask mask,          \
                            int32_t repeatTime, int32_t dstRepStride, int32_t srcBlkStride, int32_t srcRepStride, \
                            ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX)                                   \
    {                                                                                                             \
        ReduceRepeat<type, T, T, isSetMask>(dst, src, mask, repeatTime, dstRepStride, srcBlkStride, srcRepStride, \
                                            order);                                                               \
    }
#define AICSIM_GROUP_REDUCTION(name, successor, type)                                                                \
    template <typename T, bool isSetMask = true>                                                                     \
    AICSIM_INLINE void name(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t repeatTime,                \
                            aicsim::LaneMask mask, int32_t dstRepStride, int32_t srcBlkStride, int32_t srcRepStride) \
    {                                                                                                                \
        successor<type, T, T, isSetMask>(dst, src, mask, repeatTime, dstRepStride, srcBlkStride, srcRepStride);      \
    }

AICSIM_WHOLE_REDUCTION(WholeReduceSum, ReduceType::SUM)
AICSIM_WHOLE_REDUCTION(WholeReduceMax, ReduceType::MAX)
AICSIM_WHOLE_REDUCTION(WholeReduceMin, ReduceType::MIN)
AICSIM_GROUP_REDUCTION(BlockReduceSum, ReduceDataBlock, ReduceType::SUM)
AICSIM_GROUP_REDUCTION(BlockReduceMax, ReduceDataBlock, ReduceType::MAX)
AICSIM_GROUP_REDUCTION(BlockReduceMin, ReduceDataBlock, ReduceType::MIN)
AICSIM_GROUP_REDUCTION(PairReduceSum, ReducePairElem, ReduceType::SUM)

template <typename T, bool isSetMask = true>
AICSIM_INLINE void RepeatReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t repeatTime,
                                   aicsim::LaneMask mask, int32_t /* dstBlkStride */, int32_t srcBlkStride,
                                   int32_t dstRepStride, int32_t srcRepStride)
{
    WholeReduceSum<T, isSetMask>(dst, src, mask, repeatTime, dstRepStride, srcBlkStride, srcRepStride);
}

#define AICSIM_REDUCTION_RESULTS(sum, extreme)                                               \
    template <typename T>                                                                    \
    AICSIM_INLINE T sum()                                                                    \
    {                                                                                        \
        AICSIM_ACCEPT(sum, AICSIM_HAS_VECTOR_ACCUMULATOR, aicsim::HOLDS_FLOATS<T>);          \
        return aicsim::FromBits<T>(aicsim::ReadResult(aicsim::ResultRegister::Accumulator)); \
    }                                                                                        \
    template <typename T>                                                                    \
    AICSIM_INLINE void extreme(T& value)                                                     \
    {                                                                                        \
        AICSIM_ACCEPT(extreme, AICSIM_HAS_VECTOR_REGISTERS, aicsim::HOLDS_FLOATS<T>);        \
        AICSIM_LISTED(aicsim::IS_INFERENCE, "`" #extreme "` without an index", "inference"); \
        value = aicsim::FromBits<T>(aicsim::ReadResult(aicsim::ResultRegister::Extreme));    \
    }                                                                                        \
    template <typename T>                                                                    \
    AICSIM_INLINE void extreme(T& value, T& index)                                           \
    {                                                                                        \
        AICSIM_ACCEPT(extreme, AICSIM_HAS_VECTOR_ACCUMULATOR, aicsim::HOLDS_FLOATS<T>);      \
        const uint64_t both = aicsim::ReadResult(aicsim::ResultRegister::Extreme);           \
        value = aicsim::FromBits<T>(both);                                                   \
        index = aicsim::FromBits<T>(both >> 32);                                             \
    }

AICSIM_REDUCTION_RESULTS(GetReduceRepeatSumSpr, GetReduceRepeatMaxMinSpr)
AICSIM_REDUCTION_RESULTS(GetAccVal, GetReduceMaxMinCount)

// The accumulator's bits, with no type.
template <typename... None, std::enable_if_t<sizeof...(None) == 0, int> = 0>
AICSIM_INLINE int64_t GetAccVal()
{
    AICSIM_REQUIRE(AICSIM_HAS_VECTOR_ACCUMULATOR, "GetAccVal");
    return aicsim::ReadResult(aicsim::ResultRegister::Accumulator);
}

} // namespace AscendC
