// Documented high-level calls that are turned down by name.
#pragma once
#include "aicsim/vector/refused.h"

namespace AscendC {

AICSIM_ABSENT_CALL(AntiQuantize)
AICSIM_ABSENT_CALL(BitwiseAnd)
AICSIM_ABSENT_CALL(BitwiseNot)
AICSIM_ABSENT_CALL(BitwiseOr)
AICSIM_ABSENT_CALL(BitwiseXor)
AICSIM_ABSENT_CALL(Clamp)
AICSIM_ABSENT_CALL(Dequantize)
AICSIM_ABSENT_CALL(Fma)
AICSIM_ABSENT_CALL(Hypot)
AICSIM_ABSENT_CALL(IsFinite)
AICSIM_ABSENT_CALL(IsInf)
AICSIM_ABSENT_CALL(IsNan)
AICSIM_ABSENT_CALL(LogicalAnd)
AICSIM_ABSENT_CALL(LogicalAnds)
AICSIM_ABSENT_CALL(LogicalNot)
AICSIM_ABSENT_CALL(LogicalOr)
AICSIM_ABSENT_CALL(LogicalOrs)
AICSIM_ABSENT_CALL(LogicalXor)
AICSIM_ABSENT_CALL(PhiloxRandom)
AICSIM_ABSENT_CALL(Quantize)
AICSIM_ABSENT_CALL(Rint)
AICSIM_ABSENT_CALL(SinCos)
AICSIM_ABSENT_CALL(Where)

} // namespace AscendC
