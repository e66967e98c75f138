// The C API's synchronisation, within a core and within a block, and its cache control.
#pragma once
#include "aicsim/c_api/forms.h"
#include "aicsim/sync/cache.h"
#include "aicsim/sync/cross_core.h"

namespace aicsim {

// Holds the scalar unit, and so all later work, until `pipe` has finished what it was given.
AICSIM_INLINE void AwaitPipe(pipe_t pipe, int id)
{
    set_flag(pipe, PIPE_S, id);
    wait_flag(pipe, PIPE_S, id);
}

AICSIM_INLINE uint16_t CheckedBlockFlag(int64_t id)
{
    AICSIM_RULE_RANGE("flag_id", id, 0, 15);
    return id & 15;
}

} // namespace aicsim

// The reference also passes plain integers as event IDs.
AICSIM_C_PLAIN(asc_sync_notify, (pipe_t from, pipe_t to, int32_t id),
               if (CoreHas(from) && CoreHas(to)) set_flag(from, to, id))
AICSIM_C_PLAIN(asc_sync_wait, (pipe_t from, pipe_t to, int32_t id),
               if (CoreHas(from) && CoreHas(to)) wait_flag(from, to, id))
AICSIM_C_PLAIN(asc_sync_pipe, (pipe_t pipe),
               AICSIM_CHECK_ARGUMENT(pipe != PIPE_S, "asc_sync_pipe: pipe must not be PIPE_S");
               if (CoreHas(pipe)) pipe_barrier(pipe))
AICSIM_C_PLAIN(asc_sync, (), pipe_barrier(PIPE_ALL))
AICSIM_C_PLAIN(asc_sync_vec, (), pipe_barrier(PIPE_ALL))
AICSIM_C_PLAIN(asc_sync_mte2, (int id), AwaitPipe(PIPE_MTE2, id))
AICSIM_C_PLAIN(asc_sync_mte3, (int id), AwaitPipe(PIPE_MTE3, id))
AICSIM_C_PLAIN(asc_sync_data_barrier, (mem_dsb_t scope), dsb(scope))

// Mode 2 joins a cube core and its vector cores. A wait holds every pipe, as in CrossCoreWaitFlag.
AICSIM_C_PLAIN(asc_sync_block_arrive, (pipe_t pipe, int64_t id),
               ffts_cross_core_sync(pipe, AscendC::GetffstMsg(2, CheckedBlockFlag(id))))
AICSIM_C_PLAIN(asc_sync_block_wait, (pipe_t, int64_t id), wait_flag_dev(CheckedBlockFlag(id)))

AICSIM_C_PLAIN(asc_dcci_single, (void* address), dcci(address, false, CACHELINE_OUT))
AICSIM_C_PLAIN(asc_ub_dcci_single, (void* address), dcci(address, false, CACHELINE_UB))
AICSIM_C_PLAIN(asc_dcci_entire_all, (), dcci(nullptr, true, CACHELINE_ALL))
AICSIM_C_PLAIN(asc_dcci_entire_out, (), dcci(nullptr, true, CACHELINE_OUT))
AICSIM_C_PLAIN(asc_dcci_entire_ub, (), dcci(nullptr, true, CACHELINE_UB))
AICSIM_C_PLAIN(asc_datacache_preload, (uint64_t* address, int64_t offset), dc_preload(address, offset))

// Fetching instructions takes no time in the model, so a preload is complete at once.
AICSIM_C_PLAIN(asc_icache_preload, (const void*, int64_t), )
AICSIM_C_VALUE(int64_t, asc_get_icache_preload_status, (), 0)
