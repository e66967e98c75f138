// The API's calls for the control register.
#pragma once
#include "aicsim/builtin/control.h"
#include "aicsim/vector/mask.h"

namespace AscendC {

enum class SaturationMode : uint8_t { FLOAT, CAST };

template <int8_t startBit, int8_t endBit>
AICSIM_INLINE void SetCtrlSpr(int64_t value)
{
    AICSIM_REQUIRE(AICSIM_HAS_VECTOR_ACCUMULATOR, "SetCtrlSpr");
    AICSIM_REQUIRE(startBit == 48 && endBit == 48, "SetCtrlSpr for a bit other than 48");
    set_ctrl((get_ctrl() & ~aicsim::CONTROL_KEEPS_INFINITY) | (value & 1) << startBit);
}

template <int8_t startBit, int8_t endBit>
AICSIM_INLINE int64_t GetCtrlSpr()
{
    AICSIM_REQUIRE(AICSIM_HAS_VECTOR_ACCUMULATOR, "GetCtrlSpr");
    AICSIM_REQUIRE(startBit >= 0 && startBit <= endBit && endBit <= 63, "GetCtrlSpr for bits outside 0 to 63");
    return get_ctrl() >> startBit & FULL_MASK >> (63 - (endBit - startBit));
}

template <SaturationMode mode>
AICSIM_INLINE void SetSaturationFlag(bool enableSat)
{
    AICSIM_REQUIRE(AICSIM_HAS_VECTOR_ACCUMULATOR, "SetSaturationFlag");
    const uint64_t bit = mode == SaturationMode::FLOAT ? aicsim::CONTROL_KEEPS_INFINITY : aicsim::CONTROL_CASTS_WRAP;
    set_ctrl(enableSat ? get_ctrl() & ~bit : get_ctrl() | bit);
}

template <SaturationMode mode>
AICSIM_INLINE bool GetSaturationFlag()
{
    AICSIM_REQUIRE(AICSIM_HAS_VECTOR_ACCUMULATOR, "GetSaturationFlag");
    return !(get_ctrl() &
             (mode == SaturationMode::FLOAT ? aicsim::CONTROL_KEEPS_INFINITY : aicsim::CONTROL_CASTS_WRAP));
}

} // namespace AscendC
