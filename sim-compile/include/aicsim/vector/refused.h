// Documented vector calls that are turned down by name.
#pragma once
#include "aicsim/base.h"

// Takes any arguments after the first, and template arguments that are types or values in the usual orders.
#define AICSIM_REFUSED_FORM(name, refusal, ...)                    \
    template <__VA_ARGS__, typename T, typename... Rest>           \
    AICSIM_INLINE void name(const LocalTensor<T>&, const Rest&...) \
    {                                                              \
        refusal;                                                   \
    }
#define AICSIM_REFUSED_CALL(name, refusal)            \
    AICSIM_REFUSED_FORM(name, refusal, typename...)   \
    AICSIM_REFUSED_FORM(name, refusal, auto, auto...) \
    AICSIM_REFUSED_FORM(name, refusal, typename, auto, auto...)
#define AICSIM_UNIMPLEMENTED_CALL(name) AICSIM_REFUSED_CALL(name, AICSIM_UNIMPLEMENTED(#name))
// For a call that only other chips have.
#define AICSIM_ABSENT_CALL(name) AICSIM_REFUSED_CALL(name, AICSIM_REQUIRE(false, #name))

namespace AscendC {

#if AICSIM_HAS_VECTOR_REGISTERS && AICSIM_HAS_REGION_PROPOSALS
AICSIM_UNIMPLEMENTED_CALL(VectorPadding)
#else
AICSIM_ABSENT_CALL(VectorPadding)
#endif

AICSIM_ABSENT_CALL(AbsSub)
AICSIM_ABSENT_CALL(Ands)
AICSIM_ABSENT_CALL(DeInterleave)
AICSIM_ABSENT_CALL(Divs)
AICSIM_ABSENT_CALL(ExpSub)
AICSIM_ABSENT_CALL(Interleave)
AICSIM_ABSENT_CALL(Mull)
AICSIM_ABSENT_CALL(MulsCast)
AICSIM_ABSENT_CALL(Neg)
AICSIM_ABSENT_CALL(Ors)
AICSIM_ABSENT_CALL(Prelu)
AICSIM_ABSENT_CALL(Subs)
AICSIM_ABSENT_CALL(Truncate)

} // namespace AscendC
