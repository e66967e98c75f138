// Calls of the C API that the chip has and the simulator turns down by name.
#pragma once
#include "aicsim/refuse.h"

#define AICSIM_C_REFUSED(name)                      \
    template <typename... Arguments>                \
    AICSIM_INLINE int64_t name(const Arguments&...) \
    {                                               \
        AICSIM_UNIMPLEMENTED(#name);                \
        return 0;                                   \
    }
#define AICSIM_C_REFUSED_WITH_SYNC(name) AICSIM_C_REFUSED(name) AICSIM_C_REFUSED(name##_sync)

// The engine has no such instruction.
AICSIM_C_REFUSED_WITH_SYNC(asc_copy_gm2l1_pad1)
AICSIM_C_REFUSED_WITH_SYNC(asc_copy_gm2l1_pad2)
AICSIM_C_REFUSED_WITH_SYNC(asc_copy_gm2l1_pad3)
AICSIM_C_REFUSED_WITH_SYNC(asc_copy_gm2l1_pad4)
AICSIM_C_REFUSED_WITH_SYNC(asc_copy_gm2l1_pad5)
AICSIM_C_REFUSED_WITH_SYNC(asc_copy_gm2l1_pad6)
AICSIM_C_REFUSED_WITH_SYNC(asc_copy_gm2l1_pad7)
AICSIM_C_REFUSED_WITH_SYNC(asc_copy_gm2l1_pad8)
AICSIM_C_REFUSED_WITH_SYNC(asc_copy_l12l0c)
AICSIM_C_REFUSED_WITH_SYNC(asc_load_image_to_cbuf)
AICSIM_C_REFUSED(asc_set_l0c2gm_lrelu_alpha)
AICSIM_C_REFUSED(asc_dcci_entire_atomic)

// The engine has no such register, or cannot read it back.
AICSIM_C_REFUSED(asc_get_status)
AICSIM_C_REFUSED(asc_get_phy_stack_base)
AICSIM_C_REFUSED(asc_get_smmu_tag_version)
AICSIM_C_REFUSED(asc_get_sys_virtual_base)
AICSIM_C_REFUSED(asc_get_l0c2gm_prequant)
AICSIM_C_REFUSED(asc_get_l0c2gm_relu)
AICSIM_C_REFUSED(asc_get_l0c2gm_unitflag)

// The reference does not say how its strides apply to the bits and to the packed result.
AICSIM_C_REFUSED(asc_squeeze)
