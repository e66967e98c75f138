// The ranges of masks, which hold in normal mode only: in counter mode a mask is a count of any size.
#pragma once
#include "aicsim/vector/params.h"

// Whether the kernel has asked for counter mode. A store would take simulated time, and a register that only probes
// read takes none. Kernels have no threads, so nothing else uses this one.
register uint64_t aicsimIsCounting asm("tp");

namespace aicsim {

template <bool counts>
AICSIM_INLINE void SetMaskMode()
{
    counts ? set_mask_count() : set_mask_norm();
    aicsimIsCounting = counts;
    // A rule that holds. Without a probe to read it, the write above would count as the kernel's own.
    AICSIM_PROBE(Rule, 0, aicsimIsCounting);
}

// The lanes that a mask has for T. Those of bytes have a bit each only up to the mask's 128.
template <typename T>
constexpr uint32_t MASK_LANES = REPEAT_LANES<T> < 128 ? REPEAT_LANES<T> : 128;

template <typename T>
AICSIM_INLINE void CheckLeadingMask(int64_t mask)
{
    AICSIM_MUST(mask >= 0, "`mask` must not be negative", "`mask` is <x>", mask);
    AICSIM_RULE(AICSIM_WARNING("illegal-instruction"), (mask <= MASK_LANES<T>) | (aicsimIsCounting != 0),
                "in normal mode `mask` must be at most 128 for 16-bit elements, 64 for 32-bit and 32 for 64-bit",
                "`mask` is <x>, and a repeat has only <y> elements", mask, MASK_LANES<T>);
}

template <typename T>
AICSIM_INLINE void CheckMaskBits(uint64_t high, uint64_t low)
{
    if constexpr (MASK_LANES<T> < 128) {
        const bool fits = (high == 0) & (low >> (MASK_LANES<T> - 1) <= 1);
        // With every bit set, it is the mask that ResetMask gives, for any type.
        AICSIM_SHOULD(fits | ((high & low) == AscendC::FULL_MASK) | (aicsimIsCounting != 0),
                      "a bit mask must use only its low 64 bits for 32-bit elements, and its low 32 for 64-bit",
                      "the mask has bits set above the <x> elements of a repeat", MASK_LANES<T>);
    }
}

} // namespace aicsim

// The attribute makes these better overloads than the intrinsics themselves.
AICSIM_INLINE void set_mask_count() __attribute__((enable_if(true, ""))) { aicsim::SetMaskMode<true>(); }
AICSIM_INLINE void set_mask_norm() __attribute__((enable_if(true, ""))) { aicsim::SetMaskMode<false>(); }
