// Documented vector calls that are turned down by name.
#pragma once
#include "aicsim/base.h"

// Takes any arguments after the first, and template arguments that are types or values in the usual orders.
#define AICSIM_REFUSED_FORM(name, refusal, ...)          \
    template <__VA_ARGS__, typename T, typename... Rest> \
    void name(const LocalTensor<T>&, const Rest&...)     \
    {                                                    \
        refusal;                                         \
    }
#define AICSIM_REFUSED_CALL(name, refusal)            \
    AICSIM_REFUSED_FORM(name, refusal, typename...)   \
    AICSIM_REFUSED_FORM(name, refusal, auto, auto...) \
    AICSIM_REFUSED_FORM(name, refusal, typename, auto, auto...)
#define AICSIM_UNIMPLEMENTED_CALL(name) AICSIM_REFUSED_CALL(name, AICSIM_UNIMPLEMENTED(#name))
// For a call that only later chips have.
#define AICSIM_LATER_CALL(name) AICSIM_REFUSED_CALL(name, AICSIM_REQUIRE(false, #name))

namespace AscendC {

AICSIM_UNIMPLEMENTED_CALL(BilinearInterpolation)
AICSIM_UNIMPLEMENTED_CALL(VectorPadding)

AICSIM_LATER_CALL(AbsSub)
AICSIM_LATER_CALL(Ands)
AICSIM_LATER_CALL(DeInterleave)
AICSIM_LATER_CALL(Divs)
AICSIM_LATER_CALL(ExpSub)
AICSIM_LATER_CALL(Interleave)
AICSIM_LATER_CALL(Mull)
AICSIM_LATER_CALL(MulsCast)
AICSIM_LATER_CALL(Neg)
AICSIM_LATER_CALL(Ors)
AICSIM_LATER_CALL(Prelu)
AICSIM_LATER_CALL(Subs)
AICSIM_LATER_CALL(Truncate)

} // namespace AscendC
