// The sizes that the kernels of the vendor's operator libraries ask for.
#pragma once
#include "kernel_operator.h"

namespace Ops::Base {

AICSIM_INLINE constexpr uint32_t GetUbBlockSize() { return AscendC::ONE_BLK_SIZE; }
AICSIM_INLINE constexpr uint32_t GetVRegSize() { return AscendC::ONE_REPEAT_BYTE_SIZE; }

} // namespace Ops::Base
