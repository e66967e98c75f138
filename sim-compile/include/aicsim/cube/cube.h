// The basic API of the cube unit and its memories.
#pragma once
#include "aicsim/cube/copy.h"
#include "aicsim/cube/fixpipe.h"
#include "aicsim/cube/load.h"
#include "aicsim/cube/load_patches.h"
#include "aicsim/cube/mmad.h"
#include "aicsim/cube/refused.h"
