// The narrow floats of the operator library's host code.
#pragma once
// Programs count on the vendor's header for this one.
#include <algorithm>

#include "aicsim/host/narrow_float.h"

namespace aicsim::host {

// Programs compute their reference values with these, so each operation on two of them rounds, as the chip's does.
template <typename Format>
struct RoundingFloat : NarrowFloat<Format> {
    using NarrowFloat<Format>::NarrowFloat;
};

#define AICSIM_ROUNDING_OPERATOR(sign)                                                          \
    template <typename Format>                                                                  \
    RoundingFloat<Format> operator sign(RoundingFloat<Format> one, RoundingFloat<Format> other) \
    {                                                                                           \
        return float(one) sign float(other);                                                    \
    }

AICSIM_ROUNDING_OPERATOR(+)
AICSIM_ROUNDING_OPERATOR(-)
AICSIM_ROUNDING_OPERATOR(*)
AICSIM_ROUNDING_OPERATOR(/)

#undef AICSIM_ROUNDING_OPERATOR

} // namespace aicsim::host

namespace op {

using fp16_t = aicsim::host::RoundingFloat<aicsim::host::Half>;
using bfloat16 = aicsim::host::RoundingFloat<aicsim::host::Bfloat16>;

} // namespace op
