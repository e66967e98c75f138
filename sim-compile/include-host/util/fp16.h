// The narrow floats in which tiling functions read the values of their inputs.
#pragma once
#include "aicsim/host/numbers.h"

namespace Ops::Base {

using fp16_t = ::half;
using bfloat16 = ::bfloat16_t;

} // namespace Ops::Base
