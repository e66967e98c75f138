// The C API's view of the core: its place in the launch, and its system registers.
#pragma once
#include "aicsim/c_api/forms.h"
#include "aicsim/core.h"
#include "aicsim/memory/pipe.h"

namespace aicsim {

// The counters between cores need no address here, so this is only kept to be read back.
inline uint64_t syncBaseAddress;

AICSIM_INLINE int64_t KnownSyncBaseAddress()
{
    AICSIM_C_UNIMPLEMENTED_IF(syncBaseAddress == 0, "asc_get_ffts_base_addr before asc_set_ffts_base_addr");
    return syncBaseAddress;
}

} // namespace aicsim

AICSIM_C_PLAIN(asc_init, (), AscendC::InitSocState(); NoteMaskReset())

AICSIM_C_VALUE(int64_t, asc_get_block_idx, (), get_block_idx())
AICSIM_C_VALUE(int64_t, asc_get_block_num, (), get_block_num())
AICSIM_C_VALUE(int64_t, asc_get_sub_block_id, (), AscendC::GetSubBlockIdx())
AICSIM_C_VALUE(int64_t, asc_get_sub_block_num, (), AscendC::GetSubBlockNum())
AICSIM_C_VALUE(int64_t, asc_get_core_id, (), get_coreid())
AICSIM_C_VALUE(int64_t, asc_get_system_cycle, (), get_sys_cnt())
AICSIM_C_VALUE(int64_t, asc_get_program_counter, (), AscendC::GetProgramCounter())
AICSIM_C_VALUE(uint64_t, asc_get_phy_buf_addr, (uint64_t offset), get_imm(offset))
AICSIM_C_PLAIN(asc_get_arch_ver, (uint32_t& version), AscendC::GetArchVersion(version))

AICSIM_C_VALUE(int64_t, asc_get_ctrl, (), get_ctrl())
AICSIM_C_PLAIN(asc_set_ctrl, (uint64_t value), set_ctrl(value))
AICSIM_C_VALUE(int64_t, asc_get_ffts_base_addr, (), KnownSyncBaseAddress())
AICSIM_C_PLAIN(asc_set_ffts_base_addr, (uint64_t address), syncBaseAddress = address)
