// Short forms of AICSIM_RULE for what the pages of the basic calls most often say. rule.h says how to write the parts.
#pragma once
#include "aicsim/base.h"

// The range of a field of a struct of parameters.
#define AICSIM_FIELD_RANGE(params, field, low, high) AICSIM_RULE_RANGE(#field, (params).field, low, high)

// The same for a stride, which means nothing unless it `isUsed`.
#define AICSIM_STRIDE_RANGE(isUsed, params, field, low, high)                                         \
    AICSIM_MUST(!(isUsed) | (uint64_t((params).field) - (low) <= uint64_t(high) - (low)),             \
                "`" #field "` must be " #low " to " #high " where it is used", "`" #field "` is <x>", \
                (params).field)

// A call, type or path that the reference does not list for this product, but whose effect is not in doubt.
#define AICSIM_LISTED(isListed, what, products) \
    AICSIM_SHOULD(isListed, what " is documented only for " products, what " is not documented for this product", 0)

// The same for the type of an operand that is only a string of bits.
#define AICSIM_LISTED_TYPE(isListed, name, types) \
    AICSIM_SHOULD(isListed, "`" name "` must hold " types, "`" name "` holds another type than " types, 0)

// The local `tensor`, which the reference calls `name`, has room for `bytes`. `amount` is that number in words.
#define AICSIM_RULE_ROOM(name, tensor, bytes, amount)                                                            \
    AICSIM_RULE(AICSIM_ERROR("buffer-misuse"), ::aicsim::HasRoom(tensor, bytes), "`" name "` must hold " amount, \
                "`" name "` has <x> bytes and needs <y>", (tensor).GetLength(), bytes)

namespace aicsim {

// The products, where a page tells them apart by something that no feature names.
constexpr bool IS_TRAINING = __NPU_ARCH__ == 1001;
constexpr bool IS_INFERENCE = __NPU_ARCH__ == 2002;
constexpr bool IS_200I = __NPU_ARCH__ == 3002;
constexpr bool IS_A2_OR_A3 = __NPU_ARCH__ == 2201;

// Whether the product has T at all, for the calls that only move it.
template <typename T>
constexpr bool IS_KNOWN_TYPE = AICSIM_HAS_BFLOAT16 || !IS_ONE_OF<AscendC::PrimT<T>, bfloat16_t>;

inline constexpr Buffer NO_BUFFER{};

// A short view of a long buffer has room, and so has a tensor of unknown size.
template <typename T>
AICSIM_INLINE bool HasRoom(const AscendC::LocalTensor<T>& tensor, uint64_t bytes)
{
    const AscendC::TBuffAddr& view = tensor.address_;
    const uint64_t handle = reinterpret_cast<uint64_t>(view.bufferHandle);
    uint64_t isMissing = -uint64_t(handle == 0);
    asm("" : "+r"(isMissing)); // Or the compiler would choose between the two records with a branch.
    const Buffer& buffer = *reinterpret_cast<const Buffer*>(handle | (uint64_t(&NO_BUFFER) & isMissing));
    return !view.logicPos.HasSize() | (bytes <= view.dataLen) |
           (view.bufferAddr + bytes <= uint64_t{buffer.address} + buffer.bytes);
}

// For a call that keeps temporaries in the last 8 KiB of UB on the chip.
AICSIM_INLINE void UseReservedUb(bool isNeeded = true)
{
    AICSIM_PROBE(Reserve, AscendC::TMP_UB_OFFSET, AscendC::TMP_UB_SIZE * isNeeded);
}

} // namespace aicsim
