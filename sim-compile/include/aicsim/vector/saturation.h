// The control register, of which the vector unit's mask mode and saturation switches are modelled.
#pragma once
#include "aicsim/vector/mask.h"

namespace aicsim {

// The two saturation bits are set when saturation is off.
constexpr uint64_t CONTROL_KEEPS_INFINITY = uint64_t{1} << 48;
constexpr uint64_t CONTROL_CASTS_WRAP = uint64_t{1} << 59;
constexpr uint64_t CONTROL_COUNTER_MODE = uint64_t{1} << 56;

// What the kernel last wrote, since the scalar unit cannot read settings back.
inline uint64_t controlRegister = AICSIM_HAS_SATURATING_HALF ? 0 : CONTROL_KEEPS_INFINITY;

} // namespace aicsim

AICSIM_INLINE int64_t get_ctrl() { return aicsim::controlRegister; }

AICSIM_INLINE void set_ctrl(uint64_t value)
{
    using namespace aicsim;
    const uint64_t changed = value ^ controlRegister;
    controlRegister = value;
    if (changed & CONTROL_KEEPS_INFINITY) {
        aicsim_saturate_arithmetic(!(value & CONTROL_KEEPS_INFINITY));
    }
    if (changed & CONTROL_CASTS_WRAP) {
        aicsim_saturate_casts(!(value & CONTROL_CASTS_WRAP));
    }
    if (changed & CONTROL_COUNTER_MODE) {
        value& CONTROL_COUNTER_MODE ? set_mask_count() : set_mask_norm();
    }
}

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
