// Copies of slices of tensors with several dimensions, one burst at a time.
#pragma once
#include "aicsim/copy/data_copy.h"

namespace aicsim {

// Walks the bursts of a slice, innermost dimension first.
class SliceWalk {
public:
    AICSIM_INLINE SliceWalk(const AscendC::SliceInfo* slices, uint32_t dimensions, const AscendC::ShapeInfo& shape,
                            uint32_t burstElements)
        : slices_(slices), dimensions_(dimensions), burstElements_(burstElements)
    {
        for (uint32_t i = 0; i < dimensions; ++i) {
            index_[i] = slices[i].startIndex;
            extent_[i] = slices[i].shapeValue != 0 ? slices[i].shapeValue : shape.shape[i];
            Check(slices[i], extent_[i], i == 0);
        }
    }

    // The element at which the current burst starts.
    AICSIM_INLINE uint32_t Offset() const
    {
        uint32_t offset = 0;
        for (uint32_t i = dimensions_; i-- > 0;) {
            offset = offset * extent_[i] + index_[i];
        }
        return offset;
    }

    // False once the last burst has been passed.
    AICSIM_INLINE bool Advance()
    {
        for (uint32_t i = 0; i < dimensions_; ++i) {
            const uint32_t length = i == 0 ? burstElements_ : 1;
            index_[i] += length + slices_[i].stride;
            if (index_[i] + length - 1 <= slices_[i].endIndex) {
                return true;
            }
            index_[i] = slices_[i].startIndex;
        }
        return false;
    }

private:
    AICSIM_INLINE void Check(const AscendC::SliceInfo& slice, uint32_t extent, bool isInnermost) const
    {
        AICSIM_RULE(AICSIM_ERROR("illegal-instruction"), slice.startIndex <= slice.endIndex,
                    "a slice's `startIndex` must not be above its `endIndex`",
                    "`startIndex` is <x> and `endIndex` is <y>", slice.startIndex, slice.endIndex);
        AICSIM_RULE(AICSIM_ERROR("illegal-instruction"), (slice.endIndex <= extent) | (extent == 0),
                    "a slice's `endIndex` must not be above its `shapeValue`",
                    "`endIndex` is <x> and `shapeValue` is <y>", slice.endIndex, extent);
        AICSIM_MUST(isInnermost | (slice.burstLen == 1), "a slice's `burstLen` must be 1 after the first dimension",
                    "`burstLen` is <x>", slice.burstLen);
        const uint64_t span = uint64_t{slice.endIndex} - slice.startIndex + 1;
        AICSIM_MUST(!isInnermost | ((span + slice.stride) % (uint64_t{burstElements_} + slice.stride) == 0),
                    "a slice's first dimension must end with a whole burst",
                    "the <x> elements from `startIndex` to `endIndex` do not end with a whole burst", span);
    }

    const AscendC::SliceInfo* slices_;
    uint32_t dimensions_;
    uint32_t burstElements_;
    uint32_t index_[AscendC::K_MAX_DIM];
    uint32_t extent_[AscendC::K_MAX_DIM];
};

} // namespace aicsim

namespace AscendC {

template <typename T, template <typename> class Target, template <typename> class Source>
AICSIM_INLINE void DataCopy(const Target<T>& dst, const Source<T>& src, const SliceInfo dstSliceInfo[],
                            const SliceInfo srcSliceInfo[], uint32_t dimValue = 1)
{
    AICSIM_REQUIRE(aicsim::IS_A2_OR_A3 || aicsim::IS_INFERENCE, "DataCopy with SliceInfo");
    AICSIM_REQUIRE_TYPES_IF(sizeof(PrimT<T>) < 8, "DataCopy with SliceInfo");
    AICSIM_CHECK_ARGUMENT(dimValue >= 1 && dimValue <= K_MAX_DIM, "DataCopy: a slice has 1 to 8 dimensions");
    AICSIM_CHECK_ARGUMENT(srcSliceInfo[0].burstLen > 0 && srcSliceInfo[0].burstLen == dstSliceInfo[0].burstLen,
                          "DataCopy: both slices need the same burstLen, above 0");
    const uint32_t burst = aicsim::CountOf<PrimT<T>>(srcSliceInfo[0].burstLen * ONE_BLK_SIZE);
    aicsim::SliceWalk to(dstSliceInfo, dimValue, dst.GetShapeInfo(), burst);
    aicsim::SliceWalk from(srcSliceInfo, dimValue, src.GetShapeInfo(), burst);
    do {
        DataCopy(dst[to.Offset()], src[from.Offset()], burst);
    } while (to.Advance() && from.Advance());
}

} // namespace AscendC
