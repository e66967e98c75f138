// Synchronisation between cores through the hardware's counters.
#pragma once
#include "aicsim/argument_rules.h"
#include "aicsim/sync/events.h"

namespace AscendC {

// The flags that SyncAll uses.
constexpr uint16_t SYNC_AIC_FLAG = 11;
constexpr uint16_t SYNC_AIV_FLAG = 12;
constexpr uint16_t SYNC_AIC_AIV_FLAG = 13;
constexpr uint16_t SYNC_AIV_ONLY_ALL = 14;

AICSIM_INLINE constexpr uint16_t GetffstMsg(uint16_t mode, uint16_t flagId)
{
    return 1 | (mode & 3) << 4 | (flagId & 15) << 8;
}

template <uint8_t modeId, pipe_t pipe>
AICSIM_INLINE void CrossCoreSetFlag(uint16_t flagId)
{
    AICSIM_REQUIRE(AICSIM_HAS_CROSS_CORE_FLAGS, "CrossCoreSetFlag");
    AICSIM_REQUIRE(modeId <= 2, "CrossCoreSetFlag with a mode above 2");
    AICSIM_REQUIRE(pipe != PIPE_S && pipe != PIPE_ALL, "CrossCoreSetFlag on PIPE_S or PIPE_ALL");
    AICSIM_RULE(AICSIM_WARNING("flag-misuse"), flagId <= 15, "`flagId` must be 0 to 15",
                "`flagId` is <x>, so flag <y> is set", flagId, flagId & 15);
    ffts_cross_core_sync(pipe, GetffstMsg(modeId, flagId));
}

// The hardware ignores the template arguments and holds every pipe.
template <uint8_t = 0, pipe_t = PIPE_S>
AICSIM_INLINE void CrossCoreWaitFlag(uint16_t flagId)
{
    AICSIM_REQUIRE(AICSIM_HAS_CROSS_CORE_FLAGS, "CrossCoreWaitFlag");
    wait_flag_dev(flagId);
}

// Earlier names of the two calls above, for signals between a cube core and its vector cores.
template <pipe_t pipe>
AICSIM_INLINE void NotifyEvent(uint16_t flagId)
{
    CrossCoreSetFlag<2, pipe>(flagId);
}

template <pipe_t pipe = PIPE_S>
AICSIM_INLINE void WaitEvent(uint16_t flagId)
{
    CrossCoreWaitFlag<2, pipe>(flagId);
}

template <bool isAIVOnly = true>
AICSIM_INLINE void SyncAll()
{
    AICSIM_REQUIRE(AICSIM_HAS_CROSS_CORE_FLAGS, "SyncAll without a workspace");
    constexpr uint16_t allOfOneKind = 0, cubeAndItsVectors = 2;
    pipe_barrier(PIPE_ALL);
    if constexpr (AICSIM_CORE_VECTOR && isAIVOnly) {
        ffts_cross_core_sync(PIPE_MTE3, GetffstMsg(allOfOneKind, SYNC_AIV_ONLY_ALL));
        wait_flag_dev(SYNC_AIV_ONLY_ALL);
    } else if constexpr (AICSIM_CORE_VECTOR) {
        ffts_cross_core_sync(PIPE_MTE3, GetffstMsg(cubeAndItsVectors, SYNC_AIV_FLAG));
        wait_flag_dev(SYNC_AIC_AIV_FLAG);
    } else if constexpr (!isAIVOnly) {
        const bool hasVectors = aicsim_vectors_per_cube() > 0;
        if (hasVectors) {
            wait_flag_dev(SYNC_AIV_FLAG);
        }
        ffts_cross_core_sync(PIPE_FIX, GetffstMsg(allOfOneKind, SYNC_AIC_FLAG));
        wait_flag_dev(SYNC_AIC_FLAG);
        if (hasVectors) {
            ffts_cross_core_sync(PIPE_FIX, GetffstMsg(cubeAndItsVectors, SYNC_AIC_AIV_FLAG));
        }
    }
}

// The counters need no address here.
AICSIM_INLINE void SetSyncBaseAddr(uint64_t) {}

// These matter only between kernels that the vendor's graph compiler has fused, and do nothing elsewhere.
template <pipe_t = PIPE_MTE3, pipe_t = PIPE_FIX, bool = false>
AICSIM_INLINE void SetNextTaskStart()
{
}

template <bool = false>
AICSIM_INLINE void WaitPreTaskEnd()
{
}

} // namespace AscendC
