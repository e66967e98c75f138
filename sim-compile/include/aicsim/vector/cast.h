// Conversions between element types.
#pragma once
#include "aicsim/vector/forms.h"
#include "aicsim/vector/results.h"

namespace aicsim {

// Sets of rounding modes, with a bit for each.
namespace modes {
constexpr uint8_t NONE = 1, RINT = 2, DIRECTED = 0x3c, NAMED = RINT | DIRECTED, ANY = NONE | NAMED, ODD = 0x40;
} // namespace modes

// The modes in which a product converts From to To, and 0 if it cannot.
template <typename To, typename From>
constexpr uint8_t CastModes(bool extended, bool complete, bool widensInt4)
{
    using namespace modes;
    const auto pair = [](bool matches, uint8_t set) -> uint8_t { return matches ? set : 0; };
    if constexpr (IS_ONE_OF<From, int4b_t, int8_t, uint8_t>) {
        return pair(IS_ONE_OF<To, half> && (widensInt4 || !IS_ONE_OF<From, int4b_t>), NONE);
    } else if constexpr (IS_ONE_OF<From, int16_t>) {
        return pair(IS_ONE_OF<To, half>, complete ? ANY : NONE) | pair(IS_ONE_OF<To, float> && complete, NONE);
    } else if constexpr (IS_ONE_OF<From, half>) {
        return pair(IS_ONE_OF<To, int4b_t> && extended && (widensInt4 || !complete), complete ? ANY : NONE) |
               pair(IS_ONE_OF<To, int8_t, uint8_t>, complete ? ANY : NONE | DIRECTED) |
               pair(IS_ONE_OF<To, int16_t> && extended, complete ? NAMED : RINT) | pair(IS_ONE_OF<To, int32_t>, NAMED) |
               pair(IS_ONE_OF<To, float>, NONE);
    } else if constexpr (IS_ONE_OF<From, bfloat16_t>) {
        return pair(IS_ONE_OF<To, int32_t> && complete, NAMED) | pair(IS_ONE_OF<To, float> && complete, NONE);
    } else if constexpr (IS_ONE_OF<From, int32_t>) {
        return pair(IS_ONE_OF<To, int16_t> && extended, NONE) |
               pair(IS_ONE_OF<To, half> && extended, complete && !widensInt4 ? NONE : ANY) |
               pair(IS_ONE_OF<To, float>, complete ? ANY : NONE) | pair(IS_ONE_OF<To, int64_t> && complete, NONE);
    } else if constexpr (IS_ONE_OF<From, float>) {
        return pair(IS_ONE_OF<To, half>, ODD | (complete ? ANY : NONE)) | pair(IS_ONE_OF<To, int32_t>, NAMED) |
               pair(IS_ONE_OF<To, int16_t, bfloat16_t, float, int64_t> && complete, NAMED);
    } else {
        return pair(IS_ONE_OF<From, int64_t> && complete,
                    pair(IS_ONE_OF<To, int32_t>, NONE) | pair(IS_ONE_OF<To, float>, NAMED));
    }
}

template <typename To, typename From>
AICSIM_INLINE void IssueCast(To* dst, From* src, AscendC::RoundMode mode, uint8_t repeatTime,
                             const AscendC::UnaryRepeatParams& params)
{
    constexpr uint8_t offered =
        CastModes<To, From>(AICSIM_HAS_EXTENDED_VECTOR, AICSIM_HAS_BFLOAT16, AICSIM_HAS_VECTOR_ACCUMULATOR);
    AICSIM_REFUSE_UNLESS(offered != 0, "Cast does not support this pair of data types on ", "");
    AICSIM_MUST(offered >> static_cast<uint8_t>(mode) & 1,
                "`roundMode` must be one that the reference lists for the pair of types on the product",
                "the product does not offer this roundMode for these data types, only <modes>", offered);
    vconv(dst, src, repeatTime, AICSIM_UNARY_STRIDES(params), mode);
}

template <typename To, typename From>
AICSIM_INLINE void CheckWholeBytes(LaneMask lanes)
{
    if constexpr (HOLDS<To, int4b_t> || HOLDS<From, int4b_t>) {
        AICSIM_MUST(lanes.HasWholePairs(), "with int4b_t, `count` or `mask` must cover whole pairs of elements",
                    "`count` or `mask` covers half of a byte of int4b_t", 0);
    }
}

template <bool isVecDeq, typename To, typename From>
AICSIM_INLINE void IssueDequant(To* dst, From* src, uint8_t repeatTime, const AscendC::UnaryRepeatParams& params,
                                bool highHalf)
{
    constexpr bool toHalf = AICSIM_HAS_VECTOR_ACCUMULATOR && IS_ONE_OF<To, half> && IS_ONE_OF<From, int32_t>;
    AICSIM_ACCEPT(CastDequant, AICSIM_HAS_VECTOR_REGISTERS,
                  (toHalf || (IS_ONE_OF<To, int8_t, uint8_t> && IS_ONE_OF<From, int16_t>)));
    if constexpr (toHalf) {
        vconv(dst, src, repeatTime, AICSIM_UNARY_STRIDES(params), AscendC::RoundMode::CAST_NONE);
    } else {
        vdeq(dst, src, repeatTime, AICSIM_UNARY_STRIDES(params), isVecDeq, highHalf);
    }
}

AICSIM_INLINE constexpr uint64_t ScaleEntry(float scale, int16_t offset, bool isSigned)
{
    return BitsOf(scale) | static_cast<uint64_t>(offset & 0x1ff) << 37 | static_cast<uint64_t>(isSigned) << 46;
}

} // namespace aicsim

namespace AscendC {

template <typename T, typename U>
AICSIM_INLINE void Cast(const LocalTensor<T>& dst, const LocalTensor<U>& src, RoundMode roundMode, uint32_t count)
{
    constexpr UnaryRepeatParams dense{1, 1, aicsim::DENSE_STRIDE<T, U>, aicsim::DENSE_STRIDE<U, T>};
    AICSIM_VECTOR(aicsim::CheckWholeBytes<T, U>(count))
    AICSIM_COUNTED(true, count, aicsim::IssueCast(aicsim::Pointer(dst), aicsim::Pointer(src), roundMode, 1, dense))
}

template <typename T, typename U, bool isSetMask = true>
AICSIM_INLINE void Cast(const LocalTensor<T>& dst, const LocalTensor<U>& src, RoundMode roundMode,
                        aicsim::LaneMask mask, uint8_t repeatTime, const UnaryRepeatParams& params)
{
    using Lane = aicsim::Wider<T, U>;
    AICSIM_VECTOR(if constexpr (isSetMask) aicsim::CheckWholeBytes<T, U>(mask))
    AICSIM_MASKED(isSetMask, Lane, mask,
                  aicsim::IssueCast(aicsim::Pointer(dst), aicsim::Pointer(src), roundMode, repeatTime, params))
}

constexpr uint8_t VDEQ_TENSOR_SIZE = 16;

struct VdeqInfo {
    AICSIM_INLINE VdeqInfo() {}
    AICSIM_INLINE VdeqInfo(const float* scales, const int16_t* offsets, const bool* signModes)
    {
        __builtin_memcpy(vdeqScale, scales, sizeof vdeqScale);
        __builtin_memcpy(vdeqOffset, offsets, sizeof vdeqOffset);
        __builtin_memcpy(vdeqSignMode, signModes, sizeof vdeqSignMode);
    }

    float vdeqScale[VDEQ_TENSOR_SIZE] = {};
    int16_t vdeqOffset[VDEQ_TENSOR_SIZE] = {};
    bool vdeqSignMode[VDEQ_TENSOR_SIZE] = {};
};

AICSIM_LAZY AICSIM_INLINE void SetDeqScale(half scale)
{
    AICSIM_REQUIRE(AICSIM_HAS_EXTENDED_VECTOR, "SetDeqScale");
    AICSIM_LISTED(AICSIM_HAS_VECTOR_REGISTERS, "`SetDeqScale`", "a2, a3 and inference");
    AICSIM_VECTOR(set_deqscale(aicsim::BitsOf(scale)))
}

AICSIM_LAZY AICSIM_INLINE void SetDeqScale(float scale, int16_t offset, bool signMode)
{
    AICSIM_REQUIRE(AICSIM_HAS_VECTOR_REGISTERS, "SetDeqScale");
    AICSIM_RULE(AICSIM_WARNING("truncated-value"), (offset >= -256) & (offset < 512), "`offset` must fit in 9 bits",
                "`offset` is <x>, and only its low 9 bits count", offset, 0);
    AICSIM_VECTOR(set_deqscale(aicsim::ScaleEntry(scale, offset, signMode)))
}

template <typename T>
AICSIM_INLINE void SetDeqScale(const LocalTensor<T>& vdeq, const VdeqInfo& info)
{
    AICSIM_ACCEPT(SetDeqScale, AICSIM_HAS_VECTOR_REGISTERS, (aicsim::HOLDS<T, uint64_t>));
    if constexpr (aicsim::HAS_VECTOR_UNIT) {
        aicsim::Order<PIPE_V, PIPE_S>();
        for (uint32_t lane = 0; lane < VDEQ_TENSOR_SIZE; lane++) {
            vdeq.SetValue(lane,
                          aicsim::ScaleEntry(info.vdeqScale[lane], info.vdeqOffset[lane], info.vdeqSignMode[lane]));
        }
        aicsim::Order<PIPE_S, PIPE_V>();
        set_deqscale(vdeq.GetPhyAddr() / ONE_BLK_SIZE);
    }
}

// An 8-bit result takes half of each block, so it is as far apart as its source.
#define AICSIM_DEQUANT_CALL(name)                                                                                      \
    template <typename T, typename U, bool isVecDeq = true, bool halfBlock = true>                                     \
    AICSIM_INLINE void name(const LocalTensor<T>& dst, const LocalTensor<U>& src, uint32_t count)                      \
    {                                                                                                                  \
        constexpr UnaryRepeatParams dense{1, 1, aicsim::HOLDS<T, half> ? 4 : 8, 8};                                    \
        AICSIM_COUNTED(                                                                                                \
            true, count,                                                                                               \
            aicsim::IssueDequant<isVecDeq>(aicsim::Pointer(dst), aicsim::Pointer(src), 1, dense, halfBlock))           \
    }                                                                                                                  \
    template <typename T, typename U, bool isSetMask = true, bool isVecDeq = true, bool halfBlock = true>              \
    AICSIM_INLINE void name(const LocalTensor<T>& dst, const LocalTensor<U>& src, aicsim::LaneMask mask,               \
                            uint8_t repeatTime, const UnaryRepeatParams& params)                                       \
    {                                                                                                                  \
        AICSIM_MASKED(                                                                                                 \
            isSetMask, U, mask,                                                                                        \
            aicsim::IssueDequant<isVecDeq>(aicsim::Pointer(dst), aicsim::Pointer(src), repeatTime, params, halfBlock)) \
    }

AICSIM_DEQUANT_CALL(CastDequant)
AICSIM_DEQUANT_CALL(CastDeq)

} // namespace AscendC
