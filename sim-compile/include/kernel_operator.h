// The Ascend C kernel API.
#pragma once
// Shows sim-compile which macros come before the API.
#define AICSIM_API_START
// Not <climits>, because kernels define their own INT_MAX.
#include <cfloat>
#include <cstddef>
#include <cstdint>
#include <initializer_list>

#include "aicsim/base.h"
#include "aicsim/copy/atomic.h"
#include "aicsim/copy/data_copy.h"
#include "aicsim/copy/data_copy_pad.h"
#include "aicsim/copy/fill.h"
#include "aicsim/copy/slice.h"
#include "aicsim/core.h"
#include "aicsim/cube/cube.h"
#include "aicsim/debug/dump.h"
#include "aicsim/debug/print.h"
#include "aicsim/kernel_tiling.h"
#include "aicsim/library/library.h"
#include "aicsim/memory/local_array.h"
#include "aicsim/memory/pipe.h"
#include "aicsim/memory/pool.h"
#include "aicsim/sync/cache.h"
#include "aicsim/sync/cross_core.h"
#include "aicsim/sync/flags.h"
#include "aicsim/sync/soft_sync.h"
#include "aicsim/utility/internals.h"
#include "aicsim/utility/layout.h"
#include "aicsim/utility/scalar.h"
#include "aicsim/utility/tensor_list.h"
#include "aicsim/utility/traits.h"
#include "aicsim/vector/vector.h"

// The API's first name.
namespace tik2 {
using namespace AscendC;
} // namespace tik2
