// The tiling structs of the high-level API, which host and device share byte for byte.
#pragma once
#include "aicsim/library/tiling_structs.h"
#include "aicsim/matmul/cube_tiling.h"
