// The narrow floats under their device names.
#pragma once
#include "aicsim/host/narrow_float.h"

using half = aicsim::host::NarrowFloat<aicsim::host::Half>;
using bfloat16_t = aicsim::host::NarrowFloat<aicsim::host::Bfloat16>;
