// The vendor's spellings of the cube's intrinsics: with typed names, enumerations or packed operands.
#pragma once
#include "aicsim/refuse.h"

// `inc` and `dec` have short names that programs use too. Those of a namespace or a function hide these.
namespace __cce_scalar {

enum addr_cal_mode_t { inc, dec };

} // namespace __cce_scalar

using namespace __cce_scalar;

enum pad_t { PAD_NONE, PAD_MODE1, PAD_MODE2, PAD_MODE3, PAD_MODE4, PAD_MODE5, PAD_MODE6, PAD_MODE7, PAD_MODE8 };

AICSIM_INLINE void copy_gm_to_cbuf(void* dst, const __gm__ void* src, uint8_t sid, uint16_t count, uint16_t length,
                                   uint16_t srcGap, uint16_t dstGap, pad_t padding)
{
    if (padding != PAD_NONE) {
        AICSIM_HALT_UNIMPLEMENTED("copy_gm_to_cbuf with padding");
    }
    copy_gm_to_cbuf(dst, src, sid, count, length, srcGap, dstGap);
}

#define AICSIM_TYPED_ND_TO_NZ(suffix, T)                                                                         \
    template <typename... Operands>                                                                              \
    AICSIM_INLINE void copy_gm_to_cbuf_multi_nd2nz_##suffix(void* dst, const __gm__ void* src, Operands... rest) \
    {                                                                                                            \
        copy_gm_to_cbuf_multi_nd2nz(static_cast<T*>(dst), static_cast<const __gm__ T*>(src), rest...);           \
    }

AICSIM_TYPED_ND_TO_NZ(b8, uint8_t)
AICSIM_TYPED_ND_TO_NZ(b16, uint16_t)
AICSIM_TYPED_ND_TO_NZ(b32s, uint32_t)

// `shape` holds the repeats, from bit 16 their length and from bit 32 the gap. An integer is taken for a pattern of bits.
#define AICSIM_PACKED_FILL(name)                                                                             \
    template <typename T, typename Value>                                                                    \
    AICSIM_INLINE void name(T* dst, uint64_t shape, Value value)                                             \
    {                                                                                                        \
        constexpr bool isPattern = std::is_integral_v<Value>;                                                \
        AICSIM_REQUIRE_TYPES_IF((sizeof(T) == 2 || sizeof(T) == 4) && (isPattern || sizeof(Value) == 2), #name); \
        using Bits = aicsim::UnsignedLike<T>;                                                                \
        const uint64_t bits = isPattern ? uint64_t(value) : aicsim::BitsOf(value) * 0x10001;                 \
        name(reinterpret_cast<Bits*>(dst), shape & 0x7fff, shape >> 16 & 0x7fff, shape >> 32 & 0x7fff,       \
             aicsim::PartOf<Bits>(bits, 0));                                                                 \
    }                                                                                                        \
    AICSIM_LAZY AICSIM_INLINE void name##_bf16(bfloat16_t* dst, uint64_t shape, bfloat16_t value)            \
    {                                                                                                        \
        name(dst, shape, value);                                                                             \
    }

AICSIM_PACKED_FILL(create_cbuf_matrix)
AICSIM_PACKED_FILL(create_ca_matrix)
AICSIM_PACKED_FILL(create_cb_matrix)

#define AICSIM_SHORT_LOAD(name)                                                                                       \
    template <typename T>                                                                                             \
    AICSIM_INLINE void name(T* dst, const T* src, uint16_t start, uint8_t repeats, uint16_t srcStride, uint8_t sid,   \
                            bool transposes, addr_cal_mode_t direction)                                               \
    {                                                                                                                 \
        name(dst, src, start, repeats, srcStride, 0, sid, transposes, direction);                                     \
    }

// The forms of the first chips, which have no gap in the destination.
AICSIM_SHORT_LOAD(load_cbuf_to_ca)
AICSIM_SHORT_LOAD(load_cbuf_to_cb)

// The mode and the activation come as numbers, in the call or packed into two words.
#define AICSIM_NUMBERED_DRAIN(name)                                                                                  \
    template <typename T, typename U, typename Mode, std::enable_if_t<std::is_integral_v<Mode>, int> = 0>            \
    AICSIM_INLINE void name(T* dst, U* src, uint8_t sid, uint16_t n, uint16_t m, uint32_t dstStride,                 \
                            uint16_t srcStride, uint8_t unitFlag, Mode mode, uint8_t relu, bool splitsChannels,      \
                            bool rowMajor)                                                                           \
    {                                                                                                                \
        if (relu > 1) {                                                                                              \
            AICSIM_HALT_UNIMPLEMENTED(#name " with a leaky or parametric ReLU");                                     \
        }                                                                                                            \
        name(dst, src, sid, n, m, dstStride, srcStride, unitFlag, QuantMode_t(mode), relu == 1, splitsChannels,      \
             rowMajor);                                                                                              \
    }                                                                                                                \
    template <typename T, typename U>                                                                                \
    AICSIM_INLINE void name(T* dst, U* src, uint64_t shape, uint64_t settings)                                       \
    {                                                                                                                \
        if (settings >> 44 != 0 || (settings >> 16 & 0xffff) != 0) {                                                 \
            AICSIM_HALT_UNIMPLEMENTED(#name " with settings in bits 16 to 31, or above bit 43");                     \
        }                                                                                                            \
        name(dst, src, shape & 0xf, shape >> 4 & 0xfff, shape >> 16 & 0xffff, shape >> 32, settings & 0xffff,        \
             settings >> 32 & 3, settings >> 34 & 0x1f, settings >> 39 & 7, settings >> 42 & 1, settings >> 43 & 1); \
    }

AICSIM_NUMBERED_DRAIN(copy_matrix_cc_to_gm)
AICSIM_NUMBERED_DRAIN(copy_matrix_cc_to_cbuf)
