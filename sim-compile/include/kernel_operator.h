// The Ascend C kernel API.
#pragma once
#include <cstddef>
#include <cstdint>

#include "aicsim/base.h"
