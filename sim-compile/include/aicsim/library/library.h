// The high-level vector API, composed from basic instructions so that its cycles and hazards are real.
#pragma once
#include "aicsim/library/activation.h"
#include "aicsim/library/broadcast.h"
#include "aicsim/library/filter.h"
#include "aicsim/library/math.h"
#include "aicsim/library/normalise.h"
#include "aicsim/library/quantise.h"
#include "aicsim/library/reduce.h"
#include "aicsim/library/refused.h"
#include "aicsim/library/softmax.h"
#include "aicsim/library/sort.h"
