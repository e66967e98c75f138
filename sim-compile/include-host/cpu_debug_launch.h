// The vendor's CPU debugging build needs this header for `<<<>>>`. aicsim rewrites launches in every build.
#pragma once

#include "tikicpulib.h"
