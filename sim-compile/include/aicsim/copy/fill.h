// Fills GM with one value, by way of the UB that no buffer has taken.
#pragma once
#include "aicsim/copy/data_copy.h"
#include "aicsim/copy/data_copy_pad.h"
#include "aicsim/library/rules.h"
#include "aicsim/memory/arena.h"

namespace aicsim {

// The bits of `value`, repeated to at least a word.
template <typename T>
AICSIM_INLINE uint64_t FillPattern(T value)
{
    return BitsOf(value) * (sizeof(T) == 1 ? 0x01010101 : sizeof(T) == 2 ? 0x00010001 : 1);
}

// Fills whole blocks. No instruction has lanes of 8 or 64 bits, so it works on words of 32.
template <typename T>
AICSIM_INLINE void FillBlocks(const AscendC::LocalTensor<T>& blocks, T value)
{
    const uint64_t bits = FillPattern(value);
    const auto words = reinterpret_cast<uint32_t*>(Pointer(blocks));
    const uint32_t count = blocks.GetLength() / sizeof(uint32_t);
    aicsim_count_mask(count);
    vector_dup(words, bits, 1, 1, 0, 8, 0);
    if (sizeof(T) == 8 && bits >> 32 != uint32_t(bits)) {
        constexpr uint64_t ODD_LANES = 0xaaaaaaaaaaaaaaaa;
        pipe_barrier(PIPE_V);
        set_mask_norm();
        set_vector_mask(0, ODD_LANES);
        vector_dup(words, bits >> 32, count / 64, 1, 0, 8, 0);
        if (count % 64 != 0) {
            set_vector_mask(0, ODD_LANES >> (64 - count % 64));
            vector_dup(words + count / 64 * 64, bits >> 32, 1, 1, 0, 8, 0);
        }
    }
    aicsim_reset_mask();
}

// The value that the last Fill left in UB, if its stores may still be reading it.
inline bool isFillPending;
inline uint64_t pendingFill;

// With `isOrdered`, later vector work waits for its stores.
template <bool isOrdered, typename T>
AICSIM_INLINE void FillGm(const AscendC::GlobalTensor<T>& dst, uint64_t size, T value)
{
    using namespace AscendC;
    if constexpr (HAS_VECTOR_UNIT) {
        constexpr uint32_t longestBurst = 16 * 1024;
        const uint32_t start = unclaimedUb, end = start < TMP_UB_OFFSET ? TMP_UB_OFFSET : TOTAL_UB_SIZE;
        if (start >= end) {
            ReportMisuse(Misuse::MemoryExhausted, ONE_BLK_SIZE, 0);
        }
        const uint32_t room = end - start < longestBurst ? end - start : longestBurst;
        const uint32_t burst = size * sizeof(T) < room ? WholeBlocks(size * sizeof(T)) : room;
        const LocalTensor<T> staging(TPosition::VECCALC, start, burst / sizeof(T));
        // Staging the same bytes again harms nothing, and the reference asks for no flag then.
        if (isFillPending && pendingFill == FillPattern(value)) {
            Order<PIPE_MTE3, PIPE_V>();
        }
        pipe_barrier(PIPE_V);
        FillBlocks(staging, value);
        Order<PIPE_V, PIPE_MTE3>();
        for (uint64_t done = 0; done < size; done += staging.GetSize()) {
            const uint32_t count = size - done < staging.GetSize() ? size - done : staging.GetSize();
            if constexpr (AICSIM_HAS_DATA_COPY_PAD) {
                DataCopyPad(dst[done], staging, DataCopyExtParams(1, count * sizeof(T), 0, 0, 0));
            } else {
                DataCopy(dst[done], staging, count);
            }
        }
        isFillPending = !isOrdered;
        if constexpr (isOrdered) {
            Order<PIPE_MTE3, PIPE_V>();
        } else {
            pendingFill = FillPattern(value);
        }
    }
}

} // namespace aicsim

namespace AscendC {

// As documented, the caller must keep later writes to UB behind this call's stores, those of another Fill included.
template <typename T>
AICSIM_INLINE void Fill(const GlobalTensor<T>& dst, uint64_t size, aicsim::Exactly<T> value)
{
    AICSIM_REQUIRE(AICSIM_HAS_VECTOR_REGISTERS, "Fill of a GlobalTensor");
    AICSIM_REQUIRE_TYPES_IF(sizeof(T) == 2 || sizeof(T) == 4, "Fill of a GlobalTensor");
    if constexpr (aicsim::HAS_VECTOR_UNIT) {
        AICSIM_SHOULD((!aicsim::IS_ONE_OF<T, bfloat16_t>), "`T` must be half, float, or an integer of 16 or 32 bits",
                      "`T` is bfloat16_t", 0, 0);
        AICSIM_RULE(AICSIM_WARNING("buffer-misuse"), aicsim::unclaimedUb == 0, "`Fill` must come before `InitBuffer`",
                    "buffers already take <x> bytes of UB", aicsim::unclaimedUb, 0);
    }
    aicsim::FillGm<false>(dst, size, value);
}

// Earlier names. The reference no longer gives their rules, so they take any type and order themselves.
template <typename T>
AICSIM_INLINE void InitGlobalMemory(const GlobalTensor<T>& dst, uint64_t size, aicsim::Exactly<T> value)
{
    aicsim::FillGm<true>(dst, size, value);
}

template <typename T>
AICSIM_INLINE void InitOutput(const GlobalTensor<T>& dst, uint32_t size, aicsim::Exactly<T> value = 0)
{
    aicsim::FillGm<true>(dst, size, value);
}

} // namespace AscendC
