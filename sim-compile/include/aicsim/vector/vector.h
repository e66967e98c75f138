// The basic vector API.
#pragma once
#include "aicsim/vector/arithmetic.h"
#include "aicsim/vector/cast.h"
#include "aicsim/vector/compare.h"
#include "aicsim/vector/fill.h"
#include "aicsim/vector/gather.h"
#include "aicsim/builtin/vector.h"
#include "aicsim/vector/operators.h"
#include "aicsim/vector/reduce.h"
#include "aicsim/vector/refused.h"
#include "aicsim/vector/saturation.h"
#include "aicsim/vector/sort.h"
#include "aicsim/vector/transpose.h"
