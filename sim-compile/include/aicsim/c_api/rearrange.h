// The C API's calls that move elements within UB: gathers, compaction, transposes and sorts.
#pragma once
#include "aicsim/c_api/forms.h"
#include "aicsim/vector/sort.h"
#include "aicsim/vector/transpose.h"

constexpr uint8_t ASC_C_API_MRGSORT_ELEMENT_LEN = AscendC::MRG_SORT_ELEMENT_LEN;

namespace aicsim {

template <typename T>
constexpr bool IS_UNSIGNED_WORD = IS_ONE_OF<T, uint16_t, uint32_t>;

// Each side takes its sixteen addresses from the register that is named and the next.
template <typename T>
AICSIM_INLINE void TransposeByRegisters(ub_addr8_t dst, ub_addr8_t src, const AscendC::TransDataTo5HDParams& params)
{
    AICSIM_CHECK_ARGUMENT(AreListsSet(dst, src),
                          "asc_transto5hd: asc_set_va_reg must first set dst, src and the register after each");
    AscendC::TransDataTo5HD<T>(rowAddresses + 8 * dst, rowAddresses + 8 * src, params);
}

template <typename T>
AICSIM_INLINE void MergeLists(T* dst, T** lists, uint8_t repeat, uint64_t lengths, bool stops, uint8_t valid)
{
    const uint64_t length = PartOf<uint16_t>(lengths, 0), step = length * 8 / sizeof(T);
    const bool areAlike = (valid == 15) & (lengths == PackedLengths(length, length, length, length));
    AICSIM_MUST((valid == 3) | (valid == 7) | (valid == 15), "`valid_bit` must be 3, 7 or 15", "`valid_bit` is <x>",
                valid);
    // A kernel need not set the lists that take no part.
    T *third = valid & 4 ? lists[2] : lists[0], *fourth = valid & 8 ? lists[3] : lists[0];
    const bool follow = (lists[1] == lists[0] + step) & (third == lists[1] + step) & (fourth == third + step);
    AICSIM_MUST((repeat <= 1) | (areAlike & follow & !stops),
                "`repeat` above 1 needs four valid lists of one length in a row, and no `if_exhausted_suspension`",
                "`repeat` is <x>, and these lists cannot repeat", repeat);
    vmrgsort4(dst, lists[0], lists[1], third, fourth, lengths, repeat, valid, stops, false);
}

AICSIM_INLINE void PeekMergedCounts(uint16_t* counts)
{
    const uint64_t packed = PeekResult(ResultRegister::MergedCounts);
    for (int list = 0; list < ASC_C_API_MRGSORT_ELEMENT_LEN; list++) {
        counts[list] = PartOf<uint16_t>(packed, list);
    }
}

} // namespace aicsim

AICSIM_C_WITH_SYNC(asc_brcb, T, IS_UNSIGNED_WORD<T>,
                   (T* dst, T* src, uint16_t dstBlock, uint16_t dstRepeat, uint8_t repeat),
                   AICSIM_VECTOR(vbrcb(dst, src, dstBlock, dstRepeat, repeat)))

#define AICSIM_C_GATHER_PARAMETERS uint16_t dstRepeat, uint8_t repeat
#define AICSIM_C_GATHER_ARGUMENTS dstRepeat, repeat
AICSIM_C_VECTOR(asc_gather, T, HOLDS_WORDS<T>, (T* dst, T* src, uint32_t* offsets), vgather, (dst, offsets, src),
                (8, 1), GATHER)
AICSIM_C_WITH_SYNC(asc_gather_datablock, T, IS_UNSIGNED_WORD<T>,
                   (T* dst, T* src, uint32_t* offsets, uint16_t dstRepeat, uint8_t dstBlock, uint8_t repeat),
                   AICSIM_VECTOR(vgatherb(dst, offsets, src, dstRepeat, dstBlock, repeat)))

// Despite its name, this keeps the elements that a pattern of bits chooses.
#define AICSIM_C_COMPACTION_PARAMETERS \
    uint16_t repeat, uint8_t srcBlock, uint8_t pattern, uint16_t srcRepeat, uint8_t bitsRepeat
#define AICSIM_C_COMPACTION_ARGUMENTS repeat, srcBlock, pattern, srcRepeat, bitsRepeat
AICSIM_C_VECTOR(asc_reduce, T, IS_UNSIGNED_WORD<T>, (T* dst, T* src, aicsim::Exactly<T>* bits), vreducev2,
                (dst, src, bits), (1, 1, 0, 8, 0), COMPACTION)
AICSIM_C_VALUE(int64_t, asc_get_rsvd_count, (), PeekResult(ResultRegister::KeptCount))

AICSIM_C_WITH_SYNC(asc_transpose, T, (IS_ONE_OF<T, int16_t, uint16_t>), (T* dst, T* src),
                   AICSIM_VECTOR(vtranspose(dst, src)))

AICSIM_C_CALL(asc_set_va_reg, T, TRANSPOSES<T>, (ub_addr8_t which, T** addresses),
              AICSIM_VECTOR(set_va_reg_sb(which, addresses)))

#define AICSIM_C_TRANSPOSE_BLOCKS(name, T, dstHigh, srcHigh, ...)                        \
    AICSIM_C_WITH_SYNC(                                                                  \
        name, NONE, true, (ub_addr8_t dst, ub_addr8_t src, uint8_t repeat, __VA_ARGS__), \
        AICSIM_VECTOR(TransposeByRegisters<T>(dst, src, {dstHigh, srcHigh, repeat, dstRepeat, srcRepeat})))

AICSIM_C_TRANSPOSE_BLOCKS(asc_transto5hd_b32, uint32_t, false, false, uint16_t dstRepeat, uint16_t srcRepeat)
AICSIM_C_TRANSPOSE_BLOCKS(asc_transto5hd_b16, uint16_t, false, false, uint16_t dstRepeat, uint16_t srcRepeat)
AICSIM_C_TRANSPOSE_BLOCKS(asc_transto5hd_b8, uint8_t, dstHigh, srcHigh, uint16_t dstRepeat, uint16_t srcRepeat,
                          bool dstHigh, bool srcHigh)

AICSIM_C_WITH_SYNC(asc_bitsort, T, HOLDS_FLOATS<T>, (T* dst, T* scores, uint32_t* indices, int32_t repeat),
                   AICSIM_VECTOR(AICSIM_RULE_RANGE("repeat", repeat, 0, 255); vbitsort(dst, scores, indices, repeat)))
AICSIM_C_WITH_SYNC(asc_mrgsort4, T, HOLDS_FLOATS<T>,
                   (T* dst, T** lists, uint8_t repeat, uint16_t length0, uint16_t length1, uint16_t length2,
                    uint16_t length3, bool stops, uint8_t valid),
                   AICSIM_VECTOR(MergeLists(dst, lists, repeat, PackedLengths(length0, length1, length2, length3),
                                            stops, valid)))
AICSIM_C_PLAIN(asc_get_vms4_sr, (uint16_t* counts), PeekMergedCounts(counts))
