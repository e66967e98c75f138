// The library behind operators for chips with vector registers. Host code shared with those chips names its types, and
// no simulated product runs the code that needs them whole.
#pragma once
#include "op_host/tiling_base_util.h"

namespace Ops::Base {

class ElewiseBaseTiling;
struct EleBaseTilingData;
struct EleBaseTilingDataV2;

} // namespace Ops::Base
