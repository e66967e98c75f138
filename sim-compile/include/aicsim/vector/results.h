// The vector unit's result registers, as the scalar unit reads them.
#pragma once
#include "aicsim/element.h"
#include "aicsim/sync/events.h"

namespace aicsim {

// The offsets of the registers in their memory.
enum class ResultRegister : uint64_t { Accumulator = 16, Extreme = 24, KeptCount = 32, MergedCounts = 40, Inspected = 48 };

// Waits for the vector unit first, so that the value is that of the latest instruction.
AICSIM_INLINE uint64_t ReadResult(ResultRegister which)
{
    if constexpr (HAS_VECTOR_UNIT) {
        Order<PIPE_V, PIPE_S>();
        return LoadElement<uint64_t>(TENSOR_MARK | WindowOf(Memory::Results) | static_cast<uint64_t>(which), 0);
    }
    return 0;
}

// Lets later vector work and copies out see what the scalar unit has stored in UB.
AICSIM_INLINE void PublishScalarStores()
{
    Order<PIPE_S, PIPE_V>();
    Order<PIPE_S, PIPE_MTE3>();
}

} // namespace aicsim
