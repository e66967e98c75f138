// What every part of the API builds on: intrinsics, types, tensors and refusals.
#pragma once
#include "aicsim/constants.h"
#include "aicsim/global_tensor.h"
#include "aicsim/intrinsics.h"
#include "aicsim/local_tensor.h"
#include "aicsim/refuse.h"
#include "aicsim/rule.h"

using AscendC::int4b_t;

#ifndef GM_ADDR
#define GM_ADDR __gm__ uint8_t*
#endif

#ifndef likely
#define likely(condition) __builtin_expect(!!(condition), 1)
#endif
#ifndef unlikely
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#endif
