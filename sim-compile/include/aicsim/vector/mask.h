// The mask, which says what lanes a vector instruction works on.
#pragma once
#include "aicsim/vector/mask_rules.h"

namespace aicsim {

// A call's mask argument: a number of leading lanes, or two words with a bit for each lane.
class LaneMask {
public:
    template <typename Count, std::enable_if_t<std::is_convertible_v<Count, uint64_t>, int> = 0>
    AICSIM_INLINE constexpr LaneMask(Count count) : count_(static_cast<uint64_t>(count))
    {
    }

    template <typename Word>
    AICSIM_INLINE constexpr LaneMask(const Word* words) : words_(words), isCount_(false)
    {
    }

    // T is the widest type of the call. Only 16-bit lanes need the second word, so a kernel may leave it out.
    // A call that takes no notice of its mask is not `isChecked`.
    template <typename T, bool isChecked = true>
    AICSIM_INLINE void Set() const
    {
        if constexpr (isChecked) {
            Check<T>();
        }
        if (isCount_) {
            aicsim_leading_mask(count_);
        } else {
            set_vector_mask(REPEAT_LANES<T> > 64 ? words_[1] : 0, words_[0]);
        }
    }

    // Whether the two lanes of each pair are both on or both off.
    AICSIM_INLINE bool HasWholePairs() const
    {
        const auto isPaired = [](uint64_t word) { return ((word ^ word >> 1) & AscendC::FULL_MASK / 3) == 0; };
        return isCount_ ? count_ % 2 == 0 : int(isPaired(words_[0])) & int(isPaired(words_[1]));
    }

private:
    template <typename T>
    AICSIM_INLINE void Check() const
    {
        if (isCount_) {
            CheckLeadingMask<T>(count_);
        } else if (__builtin_object_size(words_, 2) >= 2 * sizeof(uint64_t)) {
            CheckMaskBits<T>(words_[1], words_[0]);
        }
    }

    const uint64_t* words_ = nullptr;
    uint64_t count_ = 0;
    bool isCount_ = true;
};

template <typename Mask>
using IfMask = std::enable_if_t<std::is_convertible_v<Mask, LaneMask>, int>;

template <typename T, typename U>
using Wider = std::conditional_t<(BLOCK_LANES<T> < BLOCK_LANES<U>), T, U>;

} // namespace aicsim

// Runs the statements where there is a vector unit. The cube core of a mixed kernel skips vector calls.
#define AICSIM_VECTOR(...)                     \
    if constexpr (::aicsim::HAS_VECTOR_UNIT) { \
        __VA_ARGS__;                           \
    }

// Runs them on the first `count` lanes, and leaves every lane enabled in normal mode.
#define AICSIM_COUNTED(setsMask, count, ...)                                     \
    AICSIM_VECTOR(if constexpr (setsMask) aicsim_count_mask(count); __VA_ARGS__; \
                  if constexpr (setsMask) aicsim_reset_mask())

// Runs them under `mask`, which stays set.
#define AICSIM_MASKED(setsMask, T, mask, ...) \
    AICSIM_VECTOR(if constexpr (setsMask) ::aicsim::LaneMask(mask).Set<T>(); __VA_ARGS__)

namespace AscendC {

enum class MaskMode : uint8_t { NORMAL, COUNTER };

AICSIM_LAZY AICSIM_INLINE void SetMaskCount()
{
    AICSIM_REQUIRE(AICSIM_HAS_EXTENDED_VECTOR, "SetMaskCount");
    AICSIM_VECTOR(set_mask_count())
}

AICSIM_INLINE void SetMaskNorm()
{
    AICSIM_LISTED(AICSIM_HAS_EXTENDED_VECTOR, "`SetMaskNorm`", "products after training");
    AICSIM_VECTOR(set_mask_norm())
}

AICSIM_INLINE void ResetMask()
{
    AICSIM_LISTED(AICSIM_HAS_EXTENDED_VECTOR, "`ResetMask`", "products after training");
    AICSIM_VECTOR(set_vector_mask(FULL_MASK, FULL_MASK))
}

template <typename T, MaskMode mode = MaskMode::NORMAL>
AICSIM_INLINE void SetVectorMask(uint64_t maskHigh, uint64_t maskLow)
{
    if constexpr (mode == MaskMode::NORMAL) {
        AICSIM_VECTOR(aicsim::CheckMaskBits<T>(maskHigh, maskLow))
    } else {
        AICSIM_VECTOR(
            AICSIM_SHOULD(maskHigh == 0, "in counter mode `maskHigh` must be 0", "`maskHigh` is <x>", maskHigh))
    }
    AICSIM_VECTOR(set_vector_mask(maskHigh, maskLow))
}

template <typename T, MaskMode mode = MaskMode::NORMAL>
AICSIM_INLINE void SetVectorMask(int32_t len)
{
    if constexpr (mode == MaskMode::NORMAL) {
        AICSIM_VECTOR(aicsim::CheckLeadingMask<T>(len))
    }
    const uint32_t lanes = len;
    AICSIM_VECTOR(mode == MaskMode::NORMAL ? aicsim_leading_mask(lanes) : set_vector_mask(0, lanes))
}

} // namespace AscendC
