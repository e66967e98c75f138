// Room for arrays such as `__ubuf__ float x[64]`, whose declarations sim-compile turns into references.
#pragma once
#include "aicsim/memory/arena.h"

namespace aicsim {

// Arrays start at address 0, so they cannot share a memory with another allocator.
template <Memory memory>
inline uint32_t endOfArrays;

// `Site` is a type of its own for each declaration, which takes its room once and keeps it.
template <Memory memory, typename Site>
struct LocalArray {
    template <typename T, size_t length>
    using Array = T[length];

    template <typename T, size_t length>
    AICSIM_INLINE operator Array<T, length>&() const
    {
        constexpr uint32_t unit = memory == Memory::Ub || memory == Memory::L1 ? 32 : memory == Memory::L0c ? 1024 : 512;
        constexpr uint64_t bytes = (uint64_t{BITS_OF<T>} * length + 8 * unit - 1) / (8 * unit) * unit;
        static uint32_t end;
        if (end == 0) {
            if ((memory == Memory::Ub || memory == Memory::L1) &&
                (memory == Memory::Ub ? unclaimedUb : unclaimedL1) != endOfArrays<memory>) {
                AICSIM_HALT_UNIMPLEMENTED("an array in a memory from which a TPipe or an allocator has taken buffers");
            }
            end = ClaimBuffers<memory>(endOfArrays<memory>, 1, bytes) + bytes;
        }
        return *reinterpret_cast<Array<T, length>*>(WindowOf(memory) + end - bytes);
    }
};

template <Memory memory, typename Site>
AICSIM_INLINE LocalArray<memory, Site> PlaceArray(Site)
{
    return {};
}

} // namespace aicsim
