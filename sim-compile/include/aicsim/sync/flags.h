// Synchronisation within a core.
#pragma once
#include "aicsim/sync/events.h"

namespace AscendC {

template <pipe_t src, pipe_t dst>
class TQueSync {
public:
    AICSIM_INLINE void SetFlag(TEventID id) const
    {
        if constexpr (aicsim::CoreHas(aicsim::EventOf(src, dst))) {
            set_flag(src, dst, id);
        }
    }

    AICSIM_INLINE void WaitFlag(TEventID id) const
    {
        if constexpr (aicsim::CoreHas(aicsim::EventOf(src, dst))) {
            wait_flag(src, dst, id);
        }
    }
};

template <HardEvent event>
AICSIM_INLINE void SetFlag(int32_t eventID)
{
    AICSIM_REQUIRE(AICSIM_HAS_PIPE_FLAGS, "SetFlag");
    TQueSync<aicsim::SourceOf(event), aicsim::TargetOf(event)>().SetFlag(eventID);
}

template <HardEvent event>
AICSIM_INLINE void WaitFlag(int32_t eventID)
{
    AICSIM_REQUIRE(AICSIM_HAS_PIPE_FLAGS, "WaitFlag");
    TQueSync<aicsim::SourceOf(event), aicsim::TargetOf(event)>().WaitFlag(eventID);
}

template <pipe_t pipe>
AICSIM_INLINE void PipeBarrier()
{
    AICSIM_REQUIRE(pipe != PIPE_S, "PipeBarrier<PIPE_S>");
    if constexpr (aicsim::CoreHas(pipe)) {
        pipe_barrier(pipe);
    }
}

} // namespace AscendC
