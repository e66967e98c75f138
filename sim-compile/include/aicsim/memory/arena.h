// Hands out local memory from the bottom up.
#pragma once
#include "aicsim/argument_rules.h"

namespace aicsim {

AICSIM_INLINE constexpr uint64_t WholeBlocks(uint64_t bytes) { return (bytes + 31) & ~uint64_t{31}; }

// Where the UB that nothing has been given begins.
inline uint32_t unclaimedUb;
// The same for L1.
inline uint32_t unclaimedL1;

constexpr uint32_t NO_OWNER = UINT32_MAX;

// Tells the checker where a buffer lies, so that it can see accesses that leave it.
template <Memory memory>
AICSIM_INLINE void Announce(uint32_t address, uint32_t bytes, uint32_t owner)
{
    if (memory != Memory::Gm && CoreHas(memory) && bytes > 0) {
        aicsim_note_buffer(WindowOf(memory) + address, bytes, owner);
    }
}

// Takes `bytes` at `top`, which may not pass `end`. Positions that stand for GM take nothing.
template <Memory memory>
AICSIM_INLINE uint32_t Claim(uint32_t& top, uint64_t bytes, uint32_t end)
{
    const uint32_t address = top;
    if (__builtin_expect(memory != Memory::Gm && CoreHas(memory) && address + bytes > end, 0)) {
        // The chip checks nothing, so the kernel works for as long as it stays within the memory.
        aicsim_note_excess(Misuse::MemoryExhausted, uint8_t(memory), bytes, end > address ? end - address : 0);
    }
    top += bytes;
    return address;
}

// The same for a whole memory, cut into `count` buffers.
template <Memory memory>
AICSIM_INLINE uint32_t ClaimBuffers(uint32_t& top, uint32_t count, uint64_t bytes)
{
    const uint32_t address = Claim<memory>(top, count * bytes, CapacityOf(memory));
    for (uint32_t i = 0; i < count; ++i) {
        Announce<memory>(address + i * bytes, bytes, address);
    }
    if constexpr (memory == Memory::Ub) {
        unclaimedUb = top;
    } else if constexpr (memory == Memory::L1) {
        unclaimedL1 = top;
    }
    return address;
}

constexpr AscendC::TPosition UsualPosition(AscendC::Hardware hardware)
{
    using P = AscendC::TPosition;
    constexpr P positions[] = {P::GM, P::VECCALC, P::A1, P::A2, P::B2, P::CO1, P::C2, P::C2PIPE2GM};
    return positions[static_cast<uint8_t>(hardware)];
}

} // namespace aicsim

namespace AscendC {

template <Hardware hard = Hardware::UB>
class LocalMemAllocator {
public:
    AICSIM_INLINE uint32_t GetCurAddr() const { return top_; }

    template <TPosition pos, typename T>
    AICSIM_INLINE LocalTensor<T> Alloc(uint32_t tileSize)
    {
        static_assert(GetPhyType(pos) == hard, "aicsim: LocalMemAllocator::Alloc names a position in another memory");
        const uint64_t bytes = aicsim::WholeBlocks(aicsim::BytesOf<PrimT<T>>(tileSize));
        return LocalTensor<T>(pos, aicsim::ClaimBuffers<aicsim::MemoryOf(hard)>(top_, 1, bytes), tileSize);
    }

    template <TPosition pos, typename T, uint32_t tileSize>
    AICSIM_INLINE LocalTensor<T> Alloc()
    {
        return Alloc<pos, T>(tileSize);
    }

    template <typename T>
    AICSIM_INLINE LocalTensor<T> Alloc(uint32_t tileSize)
    {
        return Alloc<aicsim::UsualPosition(hard), T>(tileSize);
    }

    template <typename T, uint32_t tileSize>
    AICSIM_INLINE LocalTensor<T> Alloc()
    {
        return Alloc<T>(tileSize);
    }

    template <typename Trait>
    AICSIM_INLINE LocalTensor<Trait> Alloc()
    {
        return Alloc<Trait::tPos, Trait>(Trait().GetLayout().GetSize());
    }

private:
    uint32_t top_ = 0;
};

// All the UB between the last buffer and the area that calls keep for their temporaries.
template <typename T, TPosition pos>
AICSIM_INLINE bool PopStackBuffer(LocalTensor<T>& tensor)
{
    if constexpr (GetPhyType(pos) != Hardware::UB) {
        AICSIM_UNIMPLEMENTED("PopStackBuffer outside UB");
    }
    AICSIM_LISTED_TYPE((!aicsim::IS_ONE_OF<PrimT<T>, bfloat16_t, int4b_t>), "popLocal",
                       "half, float or an integer of 8 to 64 bits");
    const uint32_t start = aicsim::unclaimedUb;
    const uint32_t bytes = start < TMP_UB_OFFSET ? TMP_UB_OFFSET - start : 0;
    tensor = LocalTensor<T>(pos, start, aicsim::CountOf<PrimT<T>>(bytes));
    return bytes > 0;
}

} // namespace AscendC
