// Documented calls and classes of the cube that are turned down by name.
#pragma once
#include "aicsim/base.h"

#define AICSIM_UNIMPLEMENTED_FUNCTION(name, refuse) \
    template <typename..., typename... Arguments>   \
    AICSIM_INLINE int name(const Arguments&...)     \
    {                                               \
        refuse(#name);                              \
    }
#define AICSIM_UNIMPLEMENTED_CLASS(name)  \
    template <typename...>                \
    struct name {                         \
        AICSIM_UNIMPLEMENTED_TYPE(#name); \
    };

namespace AscendC {

AICSIM_UNIMPLEMENTED_FUNCTION(CreateCubeResGroup, AICSIM_UNIMPLEMENTED_TYPE)
AICSIM_UNIMPLEMENTED_FUNCTION(GetConv2dTiling, AICSIM_UNIMPLEMENTED_TYPE)
AICSIM_UNIMPLEMENTED_FUNCTION(GetGemmTiling, AICSIM_UNIMPLEMENTED_TYPE)
AICSIM_UNIMPLEMENTED_FUNCTION(LoadDataUnzip, AICSIM_UNIMPLEMENTED)
AICSIM_UNIMPLEMENTED_FUNCTION(LoadImageToLocal, AICSIM_UNIMPLEMENTED)
AICSIM_UNIMPLEMENTED_FUNCTION(LoadUnzipIndex, AICSIM_UNIMPLEMENTED)
AICSIM_UNIMPLEMENTED_FUNCTION(SetAippFunctions, AICSIM_UNIMPLEMENTED)
AICSIM_UNIMPLEMENTED_FUNCTION(SetFixPipeAddr, AICSIM_UNIMPLEMENTED)
AICSIM_UNIMPLEMENTED_FUNCTION(SetFixPipeClipRelu, AICSIM_UNIMPLEMENTED)

AICSIM_UNIMPLEMENTED_CLASS(CubeResGroupHandle)

} // namespace AscendC

#undef AICSIM_UNIMPLEMENTED_FUNCTION
#undef AICSIM_UNIMPLEMENTED_CLASS
