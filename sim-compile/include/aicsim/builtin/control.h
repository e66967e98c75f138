// The control register, of which the mask mode and the switches for saturation and HF32 are modelled.
#pragma once
#include "aicsim/refuse.h"

namespace aicsim {

// The two saturation bits are set when saturation is off.
constexpr uint64_t CONTROL_KEEPS_INFINITY = uint64_t{1} << 48;
constexpr uint64_t CONTROL_CASTS_WRAP = uint64_t{1} << 59;
constexpr uint64_t CONTROL_COUNTER_MODE = uint64_t{1} << 56;
constexpr uint64_t CONTROL_HF32 = uint64_t{1} << 46;
constexpr uint64_t CONTROL_HF32_TIES_AWAY = uint64_t{1} << 47;
constexpr uint64_t CONTROL_MODELLED =
    CONTROL_KEEPS_INFINITY | CONTROL_CASTS_WRAP | CONTROL_COUNTER_MODE | CONTROL_HF32 | CONTROL_HF32_TIES_AWAY;

// What the kernel last wrote, since the scalar unit cannot read settings back.
inline uint64_t controlRegister = AICSIM_HAS_SATURATING_HALF ? 0 : CONTROL_KEEPS_INFINITY;

// For the calls that set a bit by an instruction of its own.
AICSIM_INLINE void NoteControlBit(uint64_t bit, bool isSet)
{
    controlRegister = isSet ? controlRegister | bit : controlRegister & ~bit;
}

} // namespace aicsim

AICSIM_INLINE int64_t get_ctrl() { return aicsim::controlRegister; }

AICSIM_INLINE void set_ctrl(uint64_t value)
{
    using namespace aicsim;
    const uint64_t changed = value ^ controlRegister;
    controlRegister = value;
    if (changed & ~CONTROL_MODELLED) {
        AICSIM_HALT_UNIMPLEMENTED("set_ctrl with a bit other than 46, 47, 48, 56 and 59");
    }
    if (!AICSIM_CORE_VECTOR && (changed & (CONTROL_HF32 | CONTROL_HF32_TIES_AWAY))) {
        aicsim_set_hf32(value & CONTROL_HF32);
        aicsim_set_hf32_ties_away(value & CONTROL_HF32_TIES_AWAY);
    }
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
