// States the documented rules of calls, for the checker.
//
// A rule becomes a probe. Probes, and the instructions that serve only them, take no simulated time. A branch does take
// time, so conditions use & and | instead of &&, || and ?:.
#pragma once
#include "aicsim/intrinsics.h"

// A probe's kind travels as the number of a register, and its element type in the two function fields.
#define AICSIM_PROBE_WITH(extra, kind, element, first, second, third)                                     \
    asm volatile("1: .insn r4 0x2b, %4, %5, x%3, %z0, %z1, %z2" extra                                     \
                 :                                                                                        \
                 : "rJ"(int64_t(first)), "rJ"(int64_t(second)), "rJ"(int64_t(third)), "i"(uint8_t(kind)), \
                   "i"(uint8_t(element) & 7), "i"(uint8_t(element) >> 3))

#define AICSIM_PROBE(kind, first, second) AICSIM_PROBE_WITH("", ::aicsim::Probe::kind, 0, first, second, 0)

// Leaves `text` in the image, under the address of the probe before it.
#define AICSIM_PROBE_TEXT(text)                                                         \
    "\n.pushsection .aicsim.texts, \"MS\", @progbits, 1\n2: .asciz \"" text "\"\n.popsection" \
    "\n.pushsection .aicsim.probes, \"\", @progbits\n.long 1b, 2b\n.popsection"

// Reports a finding unless `holds`, and goes on. `level` is one of the macros below.
//
// `rule` is the restriction as the manual and the finding's help give it. `found` says what the call was given, with <x>
// and <y> for the two values; or with <bytes>, for the y bytes at the address x; or with <modes>, for the rounding
// modes whose bits are in x. Neither text may hold any of ~%{|}"\.
#define AICSIM_RULE(...) AICSIM_RULE_BY(Rule, __VA_ARGS__)
#define AICSIM_RULE_BY(probe, level, holds, rule, found, x, y)                                      \
    do {                                                                                            \
        const bool aicsimIsBroken = !(holds);                                                       \
        if (!__builtin_constant_p(aicsimIsBroken) || aicsimIsBroken) {                              \
            AICSIM_PROBE_WITH(AICSIM_PROBE_TEXT(level "~" rule "~" found), ::aicsim::Probe::probe, 0, \
                              aicsimIsBroken, x, y);                                                \
        }                                                                                           \
    } while (false)

// What can change a result is an error, and what breaks a rule harmlessly is a warning.
#define AICSIM_ERROR(kind) kind "~error"
#define AICSIM_WARNING(kind) kind "~warning"

// A rule on an argument, as an error and as a warning. After `found` come x and perhaps y.
#define AICSIM_MUST(...) AICSIM_ON_ARGUMENT(AICSIM_ERROR, __VA_ARGS__, 0, )
#define AICSIM_SHOULD(...) AICSIM_ON_ARGUMENT(AICSIM_WARNING, __VA_ARGS__, 0, )
#define AICSIM_ON_ARGUMENT(level, holds, rule, found, x, y, ...) \
    AICSIM_RULE(level("illegal-instruction"), holds, rule, found, x, y)

// The commonest rule: the integer `value`, which the reference calls `name`, lies in `low` to `high`. Both are literals.
#define AICSIM_RULE_RANGE(name, value, low, high)                                                       \
    AICSIM_MUST(uint64_t(value) - (low) <= uint64_t(high) - (low), "`" name "` must be " #low " to " #high, \
                "`" name "` is <x>", value)

// The `firstBytes` at the address `first` and the `secondBytes` at `second` have no byte in common.
#define AICSIM_RULE_APART(firstName, first, firstBytes, secondName, second, secondBytes)                      \
    AICSIM_RULE(AICSIM_ERROR("operand-overlap"), ::aicsim::AreApart(first, firstBytes, second, secondBytes), \
                "`" firstName "` and `" secondName "` must not overlap",                                      \
                "`" firstName "`, which is <bytes>, overlaps `" secondName "`", first, firstBytes)

namespace aicsim {

AICSIM_INLINE constexpr bool AreApart(uint64_t first, uint64_t firstBytes, uint64_t second, uint64_t secondBytes)
{
    return (first + firstBytes <= second) | (second + secondBytes <= first) | (firstBytes == 0) | (secondBytes == 0);
}

// `value`, which is no fault of the kernel if it is undefined.
AICSIM_INLINE int64_t Tolerated(int64_t value)
{
    asm volatile("1: .insn r4 0x2b, 0, 0, x%1, %0, x0, x0" : "+r"(value) : "i"(uint8_t(Probe::Tolerated)));
    return value;
}

// Tells where a tensor of T lies that is about to be used. `end` is 0 if it has no size, and `buffer` may be null.
template <Probe use, typename T>
AICSIM_INLINE void Declare(uint64_t address, uint64_t end, const void* buffer)
{
    if (!__builtin_constant_p(end) || end != 0) {
        AICSIM_PROBE_WITH("", use, ELEMENT_TYPE_OF<T>, address, end, buffer);
    }
}

} // namespace aicsim
