// The transposition of sixteen rows, whose addresses the vendor's form takes from registers.
#pragma once
#include "aicsim/refuse.h"

enum ub_addr8_t { VA0, VA1, VA2, VA3, VA4, VA5, VA6, VA7 };

namespace aicsim {

// Eight to a register. Nothing but the instruction reads them, so they need no place in the engine.
inline uint64_t rowAddresses[64];
inline uint8_t setAddressRegisters;

// Each list takes the register that is named and the next.
AICSIM_INLINE bool AreListsSet(ub_addr8_t dst, ub_addr8_t src)
{
    return (setAddressRegisters >> dst & setAddressRegisters >> src & 3) == 3;
}

// `dst(row)` and `src(row)` give addresses. Their block numbers travel packed, and what else they hold in common
// travels once, so that the checker still sees a mark, a wrong memory or a misalignment.
template <typename T, typename Dst, typename Src>
AICSIM_INLINE void TransposeRows(Dst dst, Src src, uint8_t repeat, uint16_t dstStride, uint16_t srcStride,
                                 bool dstHighHalf, bool srcHighHalf)
{
    constexpr uint64_t BLOCK_BYTES = 32, BLOCK_BITS = 0xffff * BLOCK_BYTES;
    uint64_t words[8] = {}, rest = 0;
#pragma unroll
    for (uint32_t row = 0; row < 32; row++) {
        const uint64_t address = row < 16 ? dst(row) : src(row - 16);
        words[row / 4] |= (address & BLOCK_BITS) / BLOCK_BYTES << row % 4 * 16;
        rest |= address;
    }
    vnchwconv(reinterpret_cast<T*>(rest & ~BLOCK_BITS), words[0], words[1], words[2], words[3], words[4], words[5],
              words[6], words[7], repeat, dstStride, srcStride, dstHighHalf, srcHighHalf);
}

template <typename T>
AICSIM_INLINE void TransposeRegisters(ub_addr8_t dst, ub_addr8_t src, uint8_t repeat, uint16_t dstStride,
                                      uint16_t srcStride, bool dstHighHalf = false, bool srcHighHalf = false)
{
    AICSIM_CHECK_ARGUMENT(AreListsSet(dst, src), "scatter_vnchwconv: set_va_reg_sb must first set both lists");
    const auto rows = [](ub_addr8_t first) { return [first](uint32_t row) { return rowAddresses[8 * first + row]; }; };
    TransposeRows<T>(rows(dst), rows(src), repeat, dstStride, srcStride, dstHighHalf, srcHighHalf);
}

} // namespace aicsim

template <typename Address>
AICSIM_INLINE void set_va_reg_sb(ub_addr8_t which, const Address* addresses)
{
    aicsim::setAddressRegisters |= 1 << which;
    for (uint32_t row = 0; row < 8; row++) {
        aicsim::rowAddresses[8 * which + row] = uint64_t(addresses[row]);
    }
}

#define AICSIM_SCATTERED_TRANSPOSE(bits)                            \
    template <typename... Operands>                                 \
    AICSIM_INLINE void scatter_vnchwconv_b##bits(Operands... operands) \
    {                                                               \
        aicsim::TransposeRegisters<uint##bits##_t>(operands...);    \
    }

AICSIM_SCATTERED_TRANSPOSE(8)
AICSIM_SCATTERED_TRANSPOSE(16)
AICSIM_SCATTERED_TRANSPOSE(32)
