// Sorting by falling score, of score and index pairs or, on older products, of region proposals.
#pragma once
#include "aicsim/vector/forms.h"
#include "aicsim/vector/results.h"

namespace AscendC {

constexpr uint8_t MRG_SORT_ELEMENT_LEN = 4;

template <typename T>
struct MrgSortSrcList {
    AICSIM_INLINE MrgSortSrcList() {}
    AICSIM_INLINE MrgSortSrcList(const LocalTensor<T>& first, const LocalTensor<T>& second, const LocalTensor<T>& third,
                                 const LocalTensor<T>& fourth)
        : src1(first), src2(second), src3(third), src4(fourth)
    {
    }

    LocalTensor<T> src1, src2, src3, src4;
};

struct MrgSort4Info {
    AICSIM_INLINE constexpr MrgSort4Info() {}
    AICSIM_INLINE constexpr MrgSort4Info(const uint16_t* elementLengths, bool ifExhaustedSuspension, uint16_t validBit,
                                         uint16_t repeatTimes)
        : elementLengths{elementLengths[0], elementLengths[1], elementLengths[2], elementLengths[3]},
          ifExhaustedSuspension(ifExhaustedSuspension), validBit(validBit), repeatTimes(repeatTimes)
    {
    }

    uint16_t elementLengths[MRG_SORT_ELEMENT_LEN] = {};
    bool ifExhaustedSuspension = false;
    uint16_t validBit = 0;
    uint8_t repeatTimes = 1;
};

} // namespace AscendC

namespace aicsim {

AICSIM_INLINE constexpr uint64_t PackedLengths(uint64_t first, uint64_t second, uint64_t third, uint64_t fourth)
{
    return first | second << 16 | third << 32 | fourth << 48;
}

// The first training chip sorts only proposals of half.
template <typename T>
constexpr bool SORTS = HOLDS<T, half> || (!IS_TRAINING && HOLDS<T, float>);

template <typename T>
AICSIM_INLINE void CheckMerge(const AscendC::MrgSortSrcList<T>& src, const AscendC::MrgSort4Info& params)
{
    const uint16_t* lengths = params.elementLengths;
    // The first two lists are always valid.
    const uint32_t third = lengths[2] * (params.validBit >> 2 & 1), fourth = lengths[3] * (params.validBit >> 3 & 1);
    AICSIM_MUST((lengths[0] | lengths[1] | third | fourth) <= 4095, "each of `elementLengths` must be 0 to 4095",
                "one of `elementLengths` is above 4095", 0);
    AICSIM_MUST(!AICSIM_HAS_REGION_PROPOSALS | (params.repeatTimes > 0),
                "for `MrgSort4`, `repeatTimes` must be 1 to 255", "`repeatTimes` is 0", 0);
    const uint64_t bytes = lengths[0] * (AICSIM_HAS_REGION_PROPOSALS ? 8 * sizeof(AscendC::PrimT<T>) : 8);
    const uint64_t starts[] = {src.src1.GetPhyAddr(), src.src2.GetPhyAddr(), src.src3.GetPhyAddr(),
                               src.src4.GetPhyAddr()};
    const bool areAlike = (lengths[1] == lengths[0]) & (third == lengths[0]) & (fourth == lengths[0]);
    const bool follow =
        (starts[1] == starts[0] + bytes) & (starts[2] == starts[1] + bytes) & (starts[3] == starts[2] + bytes);
    AICSIM_MUST((params.repeatTimes <= 1) | (areAlike & follow & !params.ifExhaustedSuspension),
                "`repeatTimes` above 1 needs four valid lists of one length in a row, and no `ifExhaustedSuspension`",
                "`repeatTimes` is <x>, and these lists cannot repeat", params.repeatTimes);
}

AICSIM_INLINE void CheckProposalField(int32_t repeatTime, int32_t modeNumber)
{
    AICSIM_RULE_RANGE("repeatTime", repeatTime, 0, 255);
    AICSIM_RULE_RANGE("modeNumber", modeNumber, 0, 5);
}

template <typename T>
AICSIM_INLINE void IssueMerge(const AscendC::LocalTensor<T>& dst, const AscendC::MrgSortSrcList<T>& src,
                              const AscendC::MrgSort4Info& params)
{
    const uint16_t* lengths = params.elementLengths;
    vmrgsort4(Pointer(dst), Pointer(src.src1), Pointer(src.src2), Pointer(src.src3), Pointer(src.src4),
              PackedLengths(lengths[0], lengths[1], lengths[2], lengths[3]), params.repeatTimes, params.validBit,
              params.ifExhaustedSuspension, AICSIM_HAS_REGION_PROPOSALS);
}

} // namespace aicsim

namespace AscendC {

template <typename T>
AICSIM_INLINE void Sort32(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<uint32_t>& src1,
                          int32_t repeatTime)
{
    AICSIM_ACCEPT(Sort32, !AICSIM_HAS_REGION_PROPOSALS, aicsim::HOLDS_FLOATS<T>);
    AICSIM_VECTOR(AICSIM_RULE_RANGE("repeatTime", repeatTime, 0, 255))
    AICSIM_VECTOR(vbitsort(aicsim::Pointer(dst), aicsim::Pointer(src0), aicsim::Pointer(src1), repeatTime))
}

template <typename T>
AICSIM_INLINE void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& src, const MrgSort4Info& params)
{
    AICSIM_ACCEPT(MrgSort, !AICSIM_HAS_REGION_PROPOSALS, aicsim::HOLDS_FLOATS<T>);
    AICSIM_VECTOR(aicsim::CheckMerge(src, params); aicsim::IssueMerge(dst, src, params))
}

template <typename T>
AICSIM_INLINE void MrgSort4(const LocalTensor<T>& dst, const MrgSortSrcList<T>& src, const MrgSort4Info& params)
{
    AICSIM_ACCEPT(MrgSort4, AICSIM_HAS_REGION_PROPOSALS, aicsim::SORTS<T>);
    AICSIM_VECTOR(aicsim::CheckMerge(src, params); aicsim::IssueMerge(dst, src, params))
}

AICSIM_LAZY AICSIM_INLINE void GetMrgSortResult(uint16_t& first, uint16_t& second, uint16_t& third, uint16_t& fourth)
{
    AICSIM_REQUIRE(AICSIM_HAS_EXTENDED_VECTOR, "GetMrgSortResult");
    const uint64_t counts = aicsim::ReadResult(aicsim::ResultRegister::MergedCounts);
    first = counts, second = counts >> 16, third = counts >> 32, fourth = counts >> 48;
}

template <typename T>
AICSIM_INLINE void RpSort16(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t repeatTime)
{
    AICSIM_ACCEPT(RpSort16, AICSIM_HAS_REGION_PROPOSALS, aicsim::SORTS<T>);
    AICSIM_RULE_RANGE("repeatTime", repeatTime, 0, 255);
    AICSIM_VECTOR(vrpsort16(aicsim::Pointer(dst), aicsim::Pointer(src), repeatTime))
}

template <typename T>
AICSIM_INLINE void ProposalConcat(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t repeatTime,
                                  int32_t modeNumber)
{
    AICSIM_ACCEPT(ProposalConcat, AICSIM_HAS_REGION_PROPOSALS, aicsim::SORTS<T>);
    aicsim::CheckProposalField(repeatTime, modeNumber);
    AICSIM_VECTOR(vconcat(aicsim::Pointer(dst), aicsim::Pointer(src), repeatTime, modeNumber))
}

template <typename T>
AICSIM_INLINE void ProposalExtract(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t repeatTime,
                                   int32_t modeNumber)
{
    AICSIM_ACCEPT(ProposalExtract, AICSIM_HAS_REGION_PROPOSALS, aicsim::SORTS<T>);
    aicsim::CheckProposalField(repeatTime, modeNumber);
    AICSIM_VECTOR(vextract(aicsim::Pointer(dst), aicsim::Pointer(src), repeatTime, modeNumber))
}

// Their first names.
template <typename T>
AICSIM_INLINE void Concat(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t repeatTime, int32_t modeNumber)
{
    ProposalConcat(dst, src, repeatTime, modeNumber);
}

template <typename T>
AICSIM_INLINE void Extract(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t repeatTime, int32_t modeNumber)
{
    ProposalExtract(dst, src, repeatTime, modeNumber);
}

} // namespace AscendC
