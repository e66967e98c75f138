// Logical positions, and the memories that they stand for.
#pragma once
#include "aicsim/intrinsics.h"
#include "aicsim/product.h"

namespace AscendC {

enum class TPosition : uint8_t {
    GM,
    A1,
    A2,
    B1,
    B2,
    C1,
    C2,
    CO1,
    CO2,
    VECIN,
    VECOUT,
    VECCALC,
    LCM = VECCALC,
    SPM,
    SHM = SPM,
    TSCM,
    C2PIPE2GM,
    C2PIPE2LOCAL,
    MAX,
};

using QuePosition = TPosition;

enum class Hardware : uint8_t { GM, UB, L1, L0A, L0B, L0C, BIAS, FIXBUF, MAX };

AICSIM_INLINE constexpr Hardware GetPhyType(TPosition position)
{
    switch (position) {
        case TPosition::GM: return Hardware::GM;
        case TPosition::A1:
        case TPosition::B1:
        case TPosition::SPM:
        case TPosition::TSCM: return Hardware::L1;
        case TPosition::A2: return Hardware::L0A;
        case TPosition::B2: return Hardware::L0B;
        case TPosition::CO1: return Hardware::L0C;
        case TPosition::C1: return AICSIM_BIAS_BYTES > 0 ? Hardware::L1 : Hardware::UB;
        case TPosition::C2: return AICSIM_BIAS_BYTES > 0 ? Hardware::BIAS : Hardware::L0C;
        case TPosition::CO2: return AICSIM_SPLIT_CORES ? Hardware::GM : Hardware::UB;
        case TPosition::C2PIPE2GM: return Hardware::FIXBUF;
        default: return Hardware::UB;
    }
}

} // namespace AscendC

namespace aicsim {

AICSIM_INLINE constexpr Memory MemoryOf(AscendC::Hardware hardware)
{
    return hardware == AscendC::Hardware::GM ? Memory::Gm : static_cast<Memory>(static_cast<uint8_t>(hardware) - 1);
}

AICSIM_INLINE constexpr Memory MemoryOf(AscendC::TPosition position)
{
    return MemoryOf(AscendC::GetPhyType(position));
}

// The address of a local memory's first byte.
AICSIM_INLINE constexpr uint64_t WindowOf(Memory memory)
{
    return static_cast<uint64_t>(memory) << LOCAL_WINDOW_BITS;
}

// The size of a local memory on this product, whichever core has it.
AICSIM_INLINE constexpr uint32_t CapacityOf(Memory memory)
{
    switch (memory) {
        case Memory::Ub: return AICSIM_UB_BYTES;
        case Memory::L1: return AICSIM_L1_BYTES;
        case Memory::L0a: return AICSIM_L0A_BYTES;
        case Memory::L0b: return AICSIM_L0B_BYTES;
        case Memory::L0c: return AICSIM_L0C_BYTES;
        case Memory::Bias: return AICSIM_BIAS_BYTES;
        case Memory::Fixpipe: return AICSIM_FIXPIPE_BYTES;
        default: return 0;
    }
}

// Both cores of a mixed kernel run the same source, and each skips the calls that are meant for the other.
constexpr bool HAS_VECTOR_UNIT = !AICSIM_CORE_CUBE;
constexpr bool HAS_CUBE_UNIT = !AICSIM_CORE_VECTOR;

// Whether the core that this code is compiled for has `memory`.
AICSIM_INLINE constexpr bool CoreHas(Memory memory)
{
    return memory == Memory::Gm || (memory == Memory::Ub ? HAS_VECTOR_UNIT : HAS_CUBE_UNIT);
}

} // namespace aicsim
