// What every part of the API builds on: intrinsics, types, tensors and refusals.
#pragma once
#include "aicsim/constants.h"
#include "aicsim/global_tensor.h"
#include "aicsim/intrinsics.h"
#include "aicsim/local_tensor.h"
#include "aicsim/qualifiers.h"
#include "aicsim/refuse.h"
#include "aicsim/rule.h"
