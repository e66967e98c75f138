// Ways to turn a call down by name. `call` is always a string literal.
//
// A refusal leaves a label in the code, and sim-compile reports those that a kernel still reaches after optimisation.
// So one under another tiling key does no harm. A function that is not a template already becomes one with AICSIM_LAZY.
#pragma once
#include "aicsim/intrinsics.h"
#include "aicsim/product.h"

#define AICSIM_LAZY template <int = 0>

// The message is `before`, the product's name, and `after`. sim-compile defines AICSIM_REFUSE_AT_ONCE to learn whether
// an error inside these headers only follows from a refusal.
#ifdef AICSIM_REFUSE_AT_ONCE
#define AICSIM_REFUSE_UNLESS(condition, before, after) \
    static_assert(bool(condition), "aicsim: " before AICSIM_PRODUCT after)
#else
// The halt is not marked as never returning, so that the refusals after it are reported too.
#define AICSIM_REFUSE_UNLESS(condition, before, after)                                                       \
    if constexpr (!bool(condition)) {                                                                        \
        asm volatile("\"aicsim: " before "<product>" after " %=\": nop" :);                                  \
        aicsim_halt(reinterpret_cast<uint64_t>(before AICSIM_PRODUCT after), ::aicsim::HaltReason::Refused); \
    }                                                                                                        \
    static_assert(true)
#endif

// Refuses `call` unless `available`, usually an AICSIM_HAS_ macro, holds.
#define AICSIM_REQUIRE(available, call) AICSIM_REFUSE_UNLESS(available, call " is not available on ", "")

// Refuses `call` unless `supported`, a condition on its data types, holds.
#define AICSIM_REQUIRE_TYPES_IF(supported, call) \
    AICSIM_REFUSE_UNLESS(supported, call " does not support this data type on ", "")

// Refuses `call` unless T is one of the listed types.
#define AICSIM_REQUIRE_TYPE(call, T, ...) AICSIM_REQUIRE_TYPES_IF((::aicsim::IS_ONE_OF<T, __VA_ARGS__>), call)

// Refuses a call that the chip has and the simulator lacks.
#define AICSIM_UNIMPLEMENTED(call) \
    AICSIM_REFUSE_UNLESS(false, call " is not implemented in the simulator (product ", ")")

// The same, reached or not, where code that goes on to use the result could not compile.
#define AICSIM_UNIMPLEMENTED_TYPE(call) \
    static_assert(false, "aicsim: " call " is not implemented in the simulator (product " AICSIM_PRODUCT ")")

// Stops the launch if it gets here: the same, for a case that only shows at run time.
#define AICSIM_HALT_UNIMPLEMENTED(call) ::aicsim::Halt(call, ::aicsim::HaltReason::Unimplemented)

// Stops the launch unless `condition` holds. `message` names the call and the rule that its arguments break.
#define AICSIM_CHECK_ARGUMENT(condition, message) \
    (__builtin_expect(!!(condition), 1) ? void() : ::aicsim::Halt(message, ::aicsim::HaltReason::BadArgument))

namespace aicsim {

[[noreturn]] AICSIM_INLINE void Halt(const char* message, HaltReason reason)
{
    aicsim_halt(reinterpret_cast<uint64_t>(message), reason);
    __builtin_unreachable();
}

// Reports a broken rule of the queues and allocators, which stops the launch.
[[noreturn]] AICSIM_INLINE void ReportMisuse(Misuse rule, uint64_t amount = 0, uint64_t limit = 0,
                                             Memory subject = Memory::Ub)
{
    aicsim_note_misuse(rule, static_cast<uint8_t>(subject), amount, limit);
    __builtin_unreachable();
}

} // namespace aicsim
