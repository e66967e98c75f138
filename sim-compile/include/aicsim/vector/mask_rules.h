// The ranges of masks, which hold in normal mode only: in counter mode a mask is a count of any size.
#pragma once
#include "aicsim/vector/params.h"

#define AICSIM_MASK_RULE(...) AICSIM_RULE_BY(MaskRule, AICSIM_WARNING("illegal-instruction"), __VA_ARGS__)

namespace aicsim {

// The lanes that a mask has for T. Those of bytes have a bit each only up to the mask's 128.
template <typename T>
constexpr uint32_t MASK_LANES = REPEAT_LANES<T> < 128 ? REPEAT_LANES<T> : 128;

template <typename T>
AICSIM_INLINE void CheckLeadingMask(int64_t mask)
{
    AICSIM_MUST(mask >= 0, "`mask` must not be negative", "`mask` is <x>", mask);
    AICSIM_MASK_RULE(mask <= MASK_LANES<T>,
                     "in normal mode `mask` must be at most 128 for 16-bit elements, 64 for 32-bit and 32 for 64-bit",
                     "`mask` is <x>, and a repeat has only <y> elements", mask, MASK_LANES<T>);
}

template <typename T>
AICSIM_INLINE void CheckMaskBits(uint64_t high, uint64_t low)
{
    if constexpr (MASK_LANES<T> < 128) {
        const bool fits = (high == 0) & (low >> (MASK_LANES<T> - 1) <= 1);
        // With every bit set, it is the mask that ResetMask gives, for any type.
        AICSIM_MASK_RULE(fits | ((high & low) == AscendC::FULL_MASK),
                         "a bit mask must use only its low 64 bits for 32-bit elements, and its low 32 for 64-bit",
                         "the mask has bits set above the <x> elements of a repeat", MASK_LANES<T>, 0);
    }
}

} // namespace aicsim
