// The tiling calculators of the high-level API.
#pragma once
// Programs print their tiling errors with std::cout, and count on this header for it.
#include <iostream>

#include "aicsim/kernel_tiling.h"
#include "aicsim/library/layout_tiling.h"
#include "aicsim/library/tiling.h"
#include "aicsim/matmul/tiling_classes.h"
#include "register/tilingdata_base.h"
#include "tiling/platform/platform_ascendc.h"

// Tiling functions take the size of `half`, which a device build has already.
#ifdef AICSIM_PLATFORM
#include "aicsim/host/numbers.h"
#endif
