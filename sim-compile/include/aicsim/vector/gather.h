// Calls that pick elements by offsets or by bits.
#pragma once
#include "aicsim/vector/forms.h"
#include "aicsim/vector/results.h"

namespace aicsim {

template <typename T>
constexpr bool GATHERS =
    AICSIM_HAS_PREDICATED_VECTOR ? HOLDS<T, int8_t, uint8_t, int16_t, uint16_t, half, int32_t, uint32_t, float>
                                 : MOVES<T>;

template <typename T>
constexpr bool SCATTERS = AICSIM_HAS_PREDICATED_VECTOR ? GATHERS<T> : HOLDS<T, uint16_t, half, uint32_t, float>;

template <typename T>
constexpr bool GATHERS_BLOCKS =
    AICSIM_HAS_PREDICATED_VECTOR ? HOLDS_WORDS<T> || HOLDS<T, int8_t, uint8_t, int64_t> : HOLDS<T, uint16_t, uint32_t>;

template <typename T>
AICSIM_INLINE const uint8_t* BytesInto(const AscendC::LocalTensor<T>& tensor, uint32_t offset)
{
    tensor.template Declare<Probe::Operand>(CountOf<AscendC::PrimT<T>>(offset));
    return reinterpret_cast<const uint8_t*>(tensor.MarkedAddress() + offset);
}

// Returns how many lanes it looks at in each repeat.
template <typename T>
AICSIM_INLINE uint32_t IssueCompaction(T* dst, T* src, const void* bits, uint8_t pattern, bool counts, uint32_t count,
                                       AscendC::GatherMaskParams& params)
{
    AICSIM_ACCEPT(GatherMask, AICSIM_HAS_EXTENDED_VECTOR,
                  (MOVES<T> && (IS_A2_OR_A3 || !HOLDS<T, bfloat16_t>)));
    AICSIM_SHOULD(!counts | (count > 0), "if `reduceMode` is true, `mask` must be at least 1", "`mask` is 0", 0);
    if (counts && !AICSIM_HAS_VECTOR_COPY) {
        // Here the count covers all repeats, which is one long repeat if they follow each other.
        const bool follow = params.src0RepeatStride == 8 * params.src0BlockStride && pattern != 0;
        if (!follow && count > REPEAT_LANES<T>) {
            AICSIM_HALT_UNIMPLEMENTED("GatherMask in counter mode over separate repeats on " AICSIM_PRODUCT);
        }
        params.repeatTimes = 1;
    }
    counts ? aicsim_count_mask(count) : set_mask_norm();
    vreducev2(dst, src, bits, params.repeatTimes, params.src0BlockStride, pattern, params.src0RepeatStride,
              params.src1RepeatStride);
    if (counts) {
        aicsim_reset_mask();
    }
    return counts ? count : REPEAT_LANES<T>;
}

} // namespace aicsim

namespace AscendC {

template <typename T, bool isSetMask = true>
AICSIM_INLINE void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& srcOffset,
                          uint32_t srcBaseAddr, aicsim::LaneMask mask, uint8_t repeatTime, uint16_t dstRepStride)
{
    AICSIM_ACCEPT(Gather, AICSIM_HAS_EXTENDED_VECTOR, aicsim::GATHERS<T>);
    AICSIM_MASKED(isSetMask, T, mask,
                  vgather(aicsim::Pointer(dst), aicsim::Pointer(srcOffset), aicsim::BytesInto(src, srcBaseAddr),
                          dstRepStride, repeatTime))
}

template <typename T>
AICSIM_INLINE void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& srcOffset,
                          uint32_t srcBaseAddr, uint32_t count)
{
    AICSIM_COUNTED(
        true, count,
        Gather<T, false>(dst, src, srcOffset, srcBaseAddr, MASK_PLACEHOLDER, 1, aicsim::DENSE_STRIDE<T, half>))
}

template <typename T, bool isSetMask = true>
AICSIM_INLINE void Scatter(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& dstOffset,
                           uint32_t dstBaseAddr, aicsim::LaneMask mask, uint8_t repeatTime, uint8_t srcRepStride)
{
    AICSIM_ACCEPT(Scatter, AICSIM_HAS_SCATTER, aicsim::SCATTERS<T>);
    AICSIM_MASKED(isSetMask, T, mask,
                  vscatter(aicsim::Pointer(src), aicsim::Pointer(dstOffset), aicsim::BytesInto(dst, dstBaseAddr),
                           srcRepStride, repeatTime))
}

template <typename T>
AICSIM_INLINE void Scatter(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& dstOffset,
                           uint32_t dstBaseAddr, uint32_t count)
{
    AICSIM_COUNTED(
        true, count,
        Scatter<T, false>(dst, src, dstOffset, dstBaseAddr, MASK_PLACEHOLDER, 1, aicsim::DENSE_STRIDE<T, half>))
}

template <typename T>
AICSIM_INLINE void Gatherb(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& offset,
                           uint8_t repeatTime, const GatherRepeatParams& params)
{
    AICSIM_ACCEPT(Gatherb, AICSIM_HAS_VECTOR_COPY, aicsim::GATHERS_BLOCKS<T>);
    AICSIM_VECTOR(vgatherb(aicsim::Pointer(dst), aicsim::Pointer(offset), aicsim::Pointer(src), params.dstRepStride,
                           params.dstBlkStride, repeatTime))
}

enum class GatherMaskMode : uint8_t { VERSION_V1, VERSION_V2 };
constexpr GatherMaskMode defaultGatherMaskMode = GatherMaskMode::VERSION_V2;

template <typename T, typename U, GatherMaskMode mode = defaultGatherMaskMode>
AICSIM_INLINE void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<U>& src1Pattern,
                              bool reduceMode, uint32_t mask, GatherMaskParams params, uint64_t& rsvdCnt)
{
    if constexpr (aicsim::HAS_VECTOR_UNIT) {
        AICSIM_LISTED_TYPE((aicsim::HOLDS<U, aicsim::UnsignedLike<PrimT<T>>>), "src1Pattern",
                           "unsigned integers as wide as the elements");
        const uint32_t lanes = aicsim::IssueCompaction(aicsim::Pointer(dst), aicsim::Pointer(src0),
                                                       aicsim::Pointer(src1Pattern), 0, reduceMode, mask, params);
        rsvdCnt = lanes > 0 && params.repeatTimes > 0 ? aicsim::ReadResult(aicsim::ResultRegister::KeptCount) : 0;
    }
}

// What a fixed pattern keeps is known in advance, so this does not wait for the vector unit.
template <typename T, GatherMaskMode mode = defaultGatherMaskMode>
AICSIM_INLINE void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src0, uint8_t src1Pattern,
                              bool reduceMode, uint32_t mask, GatherMaskParams params, uint64_t& rsvdCnt)
{
    if constexpr (aicsim::HAS_VECTOR_UNIT) {
        AICSIM_CHECK_ARGUMENT(src1Pattern >= 1 && src1Pattern <= 7, "GatherMask: src1Pattern must be 1 to 7");
        const uint64_t lanes = aicsim::IssueCompaction(aicsim::Pointer(dst), aicsim::Pointer(src0), nullptr,
                                                       src1Pattern, reduceMode, mask, params);
        const uint64_t kept = src1Pattern == 7   ? lanes
                              : src1Pattern <= 2 ? (lanes + 2 - src1Pattern) / 2
                                                 : (lanes + 6 - src1Pattern) / 4;
        rsvdCnt = kept * params.repeatTimes;
    }
}

} // namespace AscendC
