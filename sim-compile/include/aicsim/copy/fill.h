// Fills GM with one value, by way of the UB that no buffer has taken.
#pragma once
#include "aicsim/copy/data_copy.h"
#include "aicsim/copy/data_copy_pad.h"
#include "aicsim/memory/arena.h"

namespace aicsim {

// Fills whole blocks. No instruction has lanes of 8 or 64 bits, so it works on words of 32.
template <typename T>
AICSIM_INLINE void FillBlocks(const AscendC::LocalTensor<T>& blocks, T value)
{
    const uint64_t bits = BitsOf(value) * (sizeof(T) == 1 ? 0x01010101 : sizeof(T) == 2 ? 0x00010001 : 1);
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

} // namespace aicsim

namespace AscendC {

// As documented, the caller must keep later loads into UB behind this call's stores.
template <typename T>
AICSIM_INLINE void Fill(const GlobalTensor<T>& dst, uint64_t size, aicsim::Exactly<T> value)
{
    if constexpr (aicsim::HAS_VECTOR_UNIT) {
        constexpr uint32_t longestBurst = 16 * 1024;
        const uint32_t start = aicsim::unclaimedUb;
        if (start >= TOTAL_UB_SIZE) {
            aicsim::ReportMisuse(aicsim::Misuse::MemoryExhausted, ONE_BLK_SIZE, 0);
        }
        const uint32_t room = TOTAL_UB_SIZE - start < longestBurst ? TOTAL_UB_SIZE - start : longestBurst;
        const uint32_t burst = size * sizeof(T) < room ? aicsim::WholeBlocks(size * sizeof(T)) : room;
        const LocalTensor<T> staging(TPosition::VECCALC, start, burst / sizeof(T));
        pipe_barrier(PIPE_V);
        aicsim::FillBlocks(staging, value);
        aicsim::Order<PIPE_V, PIPE_MTE3>();
        for (uint64_t done = 0; done < size; done += staging.GetSize()) {
            const uint32_t count = size - done < staging.GetSize() ? size - done : staging.GetSize();
            if constexpr (AICSIM_HAS_DATA_COPY_PAD) {
                DataCopyPad(dst[done], staging, DataCopyExtParams(1, count * sizeof(T), 0, 0, 0));
            } else {
                DataCopy(dst[done], staging, count);
            }
        }
        aicsim::Order<PIPE_MTE3, PIPE_V>();
    }
}

// Earlier names.
template <typename T>
AICSIM_INLINE void InitGlobalMemory(const GlobalTensor<T>& dst, uint64_t size, aicsim::Exactly<T> value)
{
    Fill(dst, size, value);
}

template <typename T>
AICSIM_INLINE void InitOutput(const GlobalTensor<T>& dst, uint32_t size, aicsim::Exactly<T> value = 0)
{
    Fill(dst, size, value);
}

} // namespace AscendC
