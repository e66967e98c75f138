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
    AICSIM_MUST((HOLDS_FLOATS<T> || AICSIM_HAS_PREDICATED_VECTOR) | (mode == AscendC::CMPMODE::EQ),
                "on a2 and a3, `cmpMode` must be `CMPMODE::EQ` for int32_t",
                "int32_t is compared in another mode than `CMPMODE::EQ`", 0);
}

// A comparison by count leaves out a last repeat that is not full.
template <typename T>
AICSIM_INLINE uint32_t InWholeRepeats(uint32_t count)
{
    AICSIM_RULE(AICSIM_WARNING("truncated-value"), count % REPEAT_LANES<T> == 0,
                "the `count` elements of a comparison must fill a multiple of 256 bytes",
                "`count` is <x>, so the last <y> elements are not compared", count, count % REPEAT_LANES<T>);
    return count / REPEAT_LANES<T> * REPEAT_LANES<T>;
}

// The chip loads the compare mask and waits for it, so a selection starts after all earlier vector work.
template <typename T, typename U>
AICSIM_INLINE void IssueSelect(T* dst, U* bits, T* src0, T* src1, Exactly<T> scalar, AscendC::SELMODE mode,
                               uint8_t repeatTime, const AscendC::BinaryRepeatParams& params)
{
    AICSIM_REQUIRE_TYPES_IF(HOLDS_FLOATS<T>, "Select");
    pipe_barrier(PIPE_V);
    aicsim_select(dst, bits, src0, src1, scalar, repeatTime, AICSIM_BINARY_STRIDES(params), mode);
}

// What holds for a kernel's own selections, and not for those inside other calls.
template <typename U>
AICSIM_INLINE void CheckSelection(AscendC::SELMODE mode)
{
    const bool isPlain = mode == AscendC::SELMODE::VSEL_CMPMASK_SPR;
    AICSIM_LISTED_TYPE((HOLDS<U, uint8_t, uint16_t, uint32_t, uint64_t>), "selMask", "unsigned integers");
    AICSIM_MUST(!IS_TRAINING | isPlain, "on training `selMode` must be `VSEL_CMPMASK_SPR`", "`selMode` is <x>", mode);
    if constexpr (IS_A2_OR_A3 || IS_INFERENCE) {
        UseReservedUb(!isPlain);
    }
}

} // namespace aicsim

// Runs the statements under the mask of a comparison into a tensor, which only some products take notice of.
#define AICSIM_COMPARING(setsMask, T, mask, ...) \
    AICSIM_VECTOR(if constexpr (setsMask) mask.template Set<T, AICSIM_HAS_PREDICATED_VECTOR>(); __VA_ARGS__)

namespace AscendC {

template <typename T, typename U, bool isSetMask = true>
AICSIM_INLINE void Compare(const LocalTensor<U>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
                           CMPMODE cmpMode, aicsim::LaneMask mask, uint8_t repeatTime, const BinaryRepeatParams& params)
{
    AICSIM_REQUIRE_TYPES_IF(aicsim::COMPARES<T>, "Compare");
    AICSIM_LISTED_TYPE((aicsim::HOLDS<U, int8_t, uint8_t>), "dst", "int8_t or uint8_t");
    AICSIM_COMPARING(isSetMask, T, mask, aicsim::CheckRelation<T>(cmpMode);
                     vcmpv(aicsim::Pointer(dst), aicsim::Pointer(src0), aicsim::Pointer(src1), repeatTime,
                           params.src0BlkStride, params.src1BlkStride, params.src0RepStride, params.src1RepStride,
                           cmpMode, AICSIM_HAS_PREDICATED_VECTOR))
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

#define AICSIM_SCALAR_COMPARISON(name)                                                                               \
    template <typename T, typename U, bool isSetMask = true>                                                         \
    AICSIM_INLINE void name(const LocalTensor<U>& dst, const LocalTensor<T>& src, PrimT<T> scalar, CMPMODE cmpMode,  \
                            aicsim::LaneMask mask, uint8_t repeatTime, const UnaryRepeatParams& params)              \
    {                                                                                                                \
        AICSIM_ACCEPT(name, AICSIM_HAS_EXTENDED_VECTOR, aicsim::COMPARES_WITH_SCALARS<T>);                           \
        AICSIM_LISTED_TYPE((aicsim::HOLDS<U, uint8_t>), "dst", "uint8_t");                                           \
        AICSIM_COMPARING(isSetMask, T, mask, aicsim::CheckRelation<T>(cmpMode);                                      \
                         vcmpvs(aicsim::Pointer(dst), aicsim::Pointer(src), scalar, repeatTime, params.srcBlkStride, \
                                params.srcRepStride, cmpMode, AICSIM_HAS_PREDICATED_VECTOR))                         \
    }                                                                                                                \
    template <typename T, typename U>                                                                                \
    AICSIM_INLINE void name(const LocalTensor<U>& dst, const LocalTensor<T>& src, PrimT<T> scalar, CMPMODE cmpMode,  \
                            uint32_t count)                                                                          \
    {                                                                                                                \
        AICSIM_COUNTED(true, aicsim::InWholeRepeats<T>(count),                                                       \
                       name<T, U, false>(dst, src, scalar, cmpMode, MASK_PLACEHOLDER, 1, {}))                        \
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
    AICSIM_ACCEPT(GetCmpMask, AICSIM_HAS_VECTOR_REGISTERS, sizeof(PrimT<T>) < 8);
    AICSIM_VECTOR(get_cmpmask(aicsim::Pointer(dst)))
}

template <typename T, typename U, bool isSetMask = true>
AICSIM_INLINE void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const LocalTensor<T>& src0,
                          const LocalTensor<T>& src1, SELMODE selMode, aicsim::LaneMask mask, uint8_t repeatTime,
                          const BinaryRepeatParams& params)
{
    AICSIM_VECTOR(AICSIM_MUST(selMode != SELMODE::VSEL_TENSOR_SCALAR_MODE,
                              "with a tensor as `src1`, `selMode` must not be `VSEL_TENSOR_SCALAR_MODE`",
                              "`VSEL_TENSOR_SCALAR_MODE` needs a scalar as `src1`", 0))
    AICSIM_MASKED(isSetMask, T, mask, aicsim::CheckSelection<U>(selMode);
                  aicsim::IssueSelect(aicsim::Pointer(dst), aicsim::Pointer(selMask), aicsim::Pointer(src0),
                                      aicsim::Pointer(src1), {}, selMode, repeatTime, params))
}

template <typename T, typename U, bool isSetMask = true>
AICSIM_INLINE void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const LocalTensor<T>& src0,
                          PrimT<T> src1, SELMODE selMode, aicsim::LaneMask mask, uint8_t repeatTime,
                          const BinaryRepeatParams& params)
{
    AICSIM_REQUIRE(AICSIM_HAS_EXTENDED_VECTOR, "Select with a scalar");
    AICSIM_VECTOR(AICSIM_SHOULD(selMode == SELMODE::VSEL_TENSOR_SCALAR_MODE,
                                "with a scalar as `src1`, `selMode` must be `VSEL_TENSOR_SCALAR_MODE`",
                                "`selMode` is <x>, and `src1` is a scalar", selMode))
    AICSIM_MASKED(isSetMask, T, mask, aicsim::CheckSelection<U>(SELMODE::VSEL_TENSOR_SCALAR_MODE);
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
