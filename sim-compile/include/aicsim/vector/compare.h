// Comparisons, which give a bit for each lane, and selections by such bits.
#pragma once
#include "aicsim/vector/forms.h"

namespace aicsim {

template <typename T>
constexpr bool COMPARES = HOLDS_FLOATS<T> || (AICSIM_HAS_VECTOR_ACCUMULATOR && HOLDS<T, int32_t>);

template <typename T>
constexpr bool COMPARES_WITH_SCALARS =
    COMPARES<T> || (AICSIM_HAS_PREDICATED_VECTOR && HOLDS<T, int16_t, uint16_t, int32_t, uint32_t>);

template <typename T>
AICSIM_INLINE void CheckRelation(AscendC::CMPMODE mode)
{
    AICSIM_CHECK_ARGUMENT(HOLDS_FLOATS<T> || AICSIM_HAS_PREDICATED_VECTOR || mode == AscendC::CMPMODE::EQ,
                          "Compare: int32_t can only be compared with CMPMODE::EQ");
}

// A comparison by count leaves out a last repeat that is not full.
template <typename T>
AICSIM_INLINE constexpr uint32_t InWholeRepeats(uint32_t count)
{
    return count / REPEAT_LANES<T> * REPEAT_LANES<T>;
}

// The chip loads the compare mask and waits for it, so a selection starts after all earlier vector work.
template <typename T, typename U>
AICSIM_INLINE void IssueSelect(T* dst, U* bits, T* src0, T* src1, Exactly<T> scalar, AscendC::SELMODE mode,
                               uint8_t repeatTime, const AscendC::BinaryRepeatParams& params)
{
    AICSIM_REQUIRE_TYPES_IF(HOLDS_FLOATS<T>, "Select");
    AICSIM_CHECK_ARGUMENT(AICSIM_HAS_EXTENDED_VECTOR || mode == AscendC::SELMODE::VSEL_CMPMASK_SPR,
                          "Select: " AICSIM_PRODUCT " offers only SELMODE::VSEL_CMPMASK_SPR");
    AICSIM_PROBE(Reserve, AscendC::TMP_UB_OFFSET, AscendC::TMP_UB_SIZE * (mode != AscendC::SELMODE::VSEL_CMPMASK_SPR));
    pipe_barrier(PIPE_V);
    aicsim_select(dst, bits, src0, src1, scalar, repeatTime, AICSIM_BINARY_STRIDES(params), mode);
}

} // namespace aicsim

namespace AscendC {

template <typename T, typename U, bool isSetMask = true>
AICSIM_INLINE void Compare(const LocalTensor<U>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
                           CMPMODE cmpMode, aicsim::LaneMask mask, uint8_t repeatTime, const BinaryRepeatParams& params)
{
    AICSIM_REQUIRE_TYPES_IF(aicsim::COMPARES<T>, "Compare");
    AICSIM_MASKED(isSetMask, T, mask, aicsim::CheckRelation<T>(cmpMode);
                  vcmpv(aicsim::Pointer(dst), aicsim::Pointer(src0), aicsim::Pointer(src1), repeatTime,
                        params.src0BlkStride, params.src1BlkStride, params.src0RepStride, params.src1RepStride, cmpMode,
                        AICSIM_HAS_PREDICATED_VECTOR))
}

template <typename T, typename U>
AICSIM_INLINE void Compare(const LocalTensor<U>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
                           CMPMODE cmpMode, uint32_t count)
{
    AICSIM_COUNTED(true, aicsim::InWholeRepeats<T>(count),
                   Compare<T, U, false>(dst, src0, src1, cmpMode, MASK_PLACEHOLDER, 1, {}))
}

template <typename T, bool isSetMask = true>
AICSIM_INLINE void Compare(const LocalTensor<T>& src0, const LocalTensor<T>& src1, CMPMODE cmpMode,
                           aicsim::LaneMask mask, const BinaryRepeatParams& params)
{
    AICSIM_ACCEPT(Compare into the compare mask, AICSIM_HAS_VECTOR_REGISTERS, aicsim::HOLDS_FLOATS<T>);
    AICSIM_MASKED(
        isSetMask, T, mask,
        vcmp(aicsim::Pointer(src0), aicsim::Pointer(src1), params.src0BlkStride, params.src1BlkStride, cmpMode))
}

#define AICSIM_SCALAR_COMPARISON(name)                                                                              \
    template <typename T, typename U, bool isSetMask = true>                                                        \
    AICSIM_INLINE void name(const LocalTensor<U>& dst, const LocalTensor<T>& src, PrimT<T> scalar, CMPMODE cmpMode, \
                            aicsim::LaneMask mask, uint8_t repeatTime, const UnaryRepeatParams& params)             \
    {                                                                                                               \
        AICSIM_ACCEPT(name, AICSIM_HAS_EXTENDED_VECTOR, aicsim::COMPARES_WITH_SCALARS<T>);                          \
        AICSIM_MASKED(isSetMask, T, mask, aicsim::CheckRelation<T>(cmpMode);                                        \
                      vcmpvs(aicsim::Pointer(dst), aicsim::Pointer(src), scalar, repeatTime, params.srcBlkStride,   \
                             params.srcRepStride, cmpMode, AICSIM_HAS_PREDICATED_VECTOR))                           \
    }                                                                                                               \
    template <typename T, typename U>                                                                               \
    AICSIM_INLINE void name(const LocalTensor<U>& dst, const LocalTensor<T>& src, PrimT<T> scalar, CMPMODE cmpMode, \
                            uint32_t count)                                                                         \
    {                                                                                                               \
        AICSIM_COUNTED(true, aicsim::InWholeRepeats<T>(count),                                                      \
                       name<T, U, false>(dst, src, scalar, cmpMode, MASK_PLACEHOLDER, 1, {}))                       \
    }

AICSIM_SCALAR_COMPARISON(Compares)
AICSIM_SCALAR_COMPARISON(CompareScalar)

template <typename T>
AICSIM_INLINE void SetCmpMask(const LocalTensor<T>& src)
{
    AICSIM_REQUIRE(AICSIM_HAS_VECTOR_REGISTERS, "SetCmpMask");
    AICSIM_VECTOR(set_cmpmask(aicsim::Pointer(src)))
}

template <typename T>
AICSIM_INLINE void GetCmpMask(const LocalTensor<T>& dst)
{
    AICSIM_REQUIRE(AICSIM_HAS_VECTOR_REGISTERS, "GetCmpMask");
    AICSIM_VECTOR(get_cmpmask(aicsim::Pointer(dst)))
}

template <typename T, typename U, bool isSetMask = true>
AICSIM_INLINE void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const LocalTensor<T>& src0,
                          const LocalTensor<T>& src1, SELMODE selMode, aicsim::LaneMask mask, uint8_t repeatTime,
                          const BinaryRepeatParams& params)
{
    AICSIM_CHECK_ARGUMENT(selMode != SELMODE::VSEL_TENSOR_SCALAR_MODE,
                          "Select: SELMODE::VSEL_TENSOR_SCALAR_MODE needs a scalar as src1");
    AICSIM_MASKED(isSetMask, T, mask,
                  aicsim::IssueSelect(aicsim::Pointer(dst), aicsim::Pointer(selMask), aicsim::Pointer(src0),
                                      aicsim::Pointer(src1), {}, selMode, repeatTime, params))
}

template <typename T, typename U, bool isSetMask = true>
AICSIM_INLINE void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const LocalTensor<T>& src0,
                          PrimT<T> src1, SELMODE, aicsim::LaneMask mask, uint8_t repeatTime,
                          const BinaryRepeatParams& params)
{
    AICSIM_REQUIRE(AICSIM_HAS_EXTENDED_VECTOR, "Select with a scalar");
    AICSIM_MASKED(isSetMask, T, mask,
                  aicsim::IssueSelect(aicsim::Pointer(dst), aicsim::Pointer(selMask), aicsim::Pointer(src0),
                                      aicsim::Pointer(src0), src1, SELMODE::VSEL_TENSOR_SCALAR_MODE, repeatTime,
                                      params))
}

template <typename T, typename U>
AICSIM_INLINE void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const LocalTensor<T>& src0,
                          const LocalTensor<T>& src1, SELMODE selMode, uint32_t count)
{
    AICSIM_COUNTED(true, count, Select<T, U, false>(dst, selMask, src0, src1, selMode, MASK_PLACEHOLDER, 1, {}))
}

template <typename T, typename U>
AICSIM_INLINE void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const LocalTensor<T>& src0,
                          PrimT<T> src1, SELMODE selMode, uint32_t count)
{
    AICSIM_COUNTED(true, count, Select<T, U, false>(dst, selMask, src0, src1, selMode, MASK_PLACEHOLDER, 1, {}))
}

// The compare mask holds the scalar.
template <typename T, typename U>
AICSIM_INLINE void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const LocalTensor<T>& src0,
                          uint8_t repeatTime, const BinaryRepeatParams& params)
{
    AICSIM_ACCEPT(Select by the compare mask, AICSIM_HAS_VECTOR_REGISTERS, aicsim::HOLDS_FLOATS<T>);
    AICSIM_VECTOR(vsel(aicsim::Pointer(dst), aicsim::Pointer(src0), aicsim::Pointer(selMask), repeatTime,
                       AICSIM_BINARY_STRIDES(params), SELMODE::VSEL_TENSOR_SCALAR_MODE))
}

// The compare mask holds the bits, or their address.
template <typename T, SELMODE selMode>
AICSIM_INLINE void Select(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
                          uint8_t repeatTime, const BinaryRepeatParams& params)
{
    AICSIM_ACCEPT(Select by the compare mask, AICSIM_HAS_VECTOR_REGISTERS, aicsim::HOLDS_FLOATS<T>);
    AICSIM_VECTOR(vsel(aicsim::Pointer(dst), aicsim::Pointer(src0), aicsim::Pointer(src1), repeatTime,
                       AICSIM_BINARY_STRIDES(params), selMode))
}

} // namespace AscendC
