// The C API of a2 and a3: calls on raw pointers, most of which are one instruction each.
#pragma once
#include "kernel_operator.h"

#include "aicsim/c_api/arithmetic.h"
#include "aicsim/c_api/compare.h"
#include "aicsim/c_api/convert.h"
#include "aicsim/c_api/copy.h"
#include "aicsim/c_api/cube_compute.h"
#include "aicsim/c_api/cube_copy.h"
#include "aicsim/c_api/rearrange.h"
#include "aicsim/c_api/reduce.h"
#include "aicsim/c_api/refused.h"
#include "aicsim/c_api/scalar.h"
#include "aicsim/c_api/sync.h"
#include "aicsim/c_api/system.h"
