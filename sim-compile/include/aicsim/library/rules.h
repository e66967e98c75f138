// The rules that high-level calls have in common.
//
// An operand is written `(name, tensor, count)`: the reference's name for it, and the elements that the call uses.
#pragma once
#include "aicsim/argument_rules.h"
#include "aicsim/memory/arena.h"

namespace aicsim::library {

// The bytes that a call uses of a tensor.
struct Extent {
    uint64_t address = 0;
    uint64_t bytes = 0;

    AICSIM_INLINE bool IsApartFrom(Extent other) const { return AreApart(address, bytes, other.address, other.bytes); }

    // Whether writing it lane by lane leaves every later repeat of `source` as it was.
    AICSIM_INLINE bool Spares(Extent source) const
    {
        const bool trails = address + AscendC::ONE_REPEAT_BYTE_SIZE <= source.address;
        return IsApartFrom(source) | (address == source.address) | trails;
    }

    AICSIM_INLINE Extent First(uint64_t most) const { return {address, bytes < most ? bytes : most}; }
};

template <typename T>
AICSIM_INLINE Extent ExtentOf(const AscendC::LocalTensor<T>& tensor, uint64_t count)
{
    return {tensor.MarkedAddress(), BytesOf<AscendC::PrimT<T>>(count)};
}

// A call's sharedTmpBuffer. It is empty if the call has none, or if its size cannot be trusted.
struct GivenScratch : Extent {
    AICSIM_INLINE GivenScratch() {}

    template <typename T>
    AICSIM_INLINE explicit GivenScratch(const AscendC::LocalTensor<T>& buffer)
        : Extent{buffer.MarkedAddress(), buffer.GetLength() & -uint64_t(buffer.address_.logicPos.HasSize())}
    {
    }
};

// The reference gives no figures for scratch. One temporary of `count` elements, and of at most a repeat, is no more
// than the vendor's Get...TmpSize asks for, or ours.
template <typename T>
AICSIM_INLINE uint64_t LeastScratch(uint64_t count)
{
    return Extent{0, BytesOf<AscendC::PrimT<T>>(count)}.First(AscendC::ONE_REPEAT_BYTE_SIZE).bytes;
}

} // namespace aicsim::library

#define AICSIM_LIST(...) __VA_ARGS__
#define AICSIM_APPLY(macro, ...) macro(__VA_ARGS__)

// `macro(fixed..., operand...)` for each of up to nine operands. `fixed` is a list in parentheses.
#define AICSIM_EACH(macro, fixed, ...)                                                                    \
    AICSIM_TENTH(__VA_ARGS__, AICSIM_EACH_9, AICSIM_EACH_8, AICSIM_EACH_7, AICSIM_EACH_6, AICSIM_EACH_5,  \
                 AICSIM_EACH_4, AICSIM_EACH_3, AICSIM_EACH_2, AICSIM_EACH_1, )(macro, fixed, __VA_ARGS__)
#define AICSIM_TENTH(a, b, c, d, e, f, g, h, i, tenth, ...) tenth
#define AICSIM_EACH_1(macro, fixed, operand) AICSIM_APPLY(macro, AICSIM_LIST fixed, AICSIM_LIST operand)
#define AICSIM_EACH_2(m, f, operand, ...) AICSIM_EACH_1(m, f, operand); AICSIM_EACH_1(m, f, __VA_ARGS__)
#define AICSIM_EACH_3(m, f, operand, ...) AICSIM_EACH_1(m, f, operand); AICSIM_EACH_2(m, f, __VA_ARGS__)
#define AICSIM_EACH_4(m, f, operand, ...) AICSIM_EACH_1(m, f, operand); AICSIM_EACH_3(m, f, __VA_ARGS__)
#define AICSIM_EACH_5(m, f, operand, ...) AICSIM_EACH_1(m, f, operand); AICSIM_EACH_4(m, f, __VA_ARGS__)
#define AICSIM_EACH_6(m, f, operand, ...) AICSIM_EACH_1(m, f, operand); AICSIM_EACH_5(m, f, __VA_ARGS__)
#define AICSIM_EACH_7(m, f, operand, ...) AICSIM_EACH_1(m, f, operand); AICSIM_EACH_6(m, f, __VA_ARGS__)
#define AICSIM_EACH_8(m, f, operand, ...) AICSIM_EACH_1(m, f, operand); AICSIM_EACH_7(m, f, __VA_ARGS__)
#define AICSIM_EACH_9(m, f, operand, ...) AICSIM_EACH_1(m, f, operand); AICSIM_EACH_8(m, f, __VA_ARGS__)

// Where the call has no meaning otherwise: it returns `...` and leaves its outputs as they were. The launch goes on.
#define AICSIM_MUST_OR_RETURN(holds, rule, found, x, y, ...)   \
    if (__builtin_expect(!(holds), 0)) {                       \
        AICSIM_MUST(false, rule, found, x, y);                 \
        return __VA_ARGS__;                                    \
    }                                                          \
    static_assert(true)

// A rule whose breach is an error where it `matters`, and a warning elsewhere.
#define AICSIM_RULE_GRADED(kind, matters, holds, rule, found, x, y)                        \
    do {                                                                                   \
        const bool aicsimMatters = (matters), aicsimHolds = (holds);                       \
        AICSIM_RULE(AICSIM_ERROR(kind), aicsimHolds | !aicsimMatters, rule, found, x, y);  \
        AICSIM_RULE(AICSIM_WARNING(kind), aicsimHolds | aicsimMatters, rule, found, x, y); \
    } while (false)

// `count` elements of T fill whole blocks.
#define AICSIM_WHOLE_BLOCKS(name, T, count)                                                            \
    AICSIM_MUST(::aicsim::BytesOf<PrimT<T>>(count) % ONE_BLK_SIZE == 0,                                \
                "`" name "` elements must fill whole 32-byte blocks", "`" name "` is <x>", count, 0)

// The conditions may use the extents `ours` and `theirs`.
#define AICSIM_OVERLAP_RULE(matters, holds, rule, extent, name, otherName, other, otherCount)                   \
    do {                                                                                                        \
        const ::aicsim::library::Extent ours = extent, theirs = ::aicsim::library::ExtentOf(other, otherCount); \
        AICSIM_RULE_GRADED("operand-overlap", matters, holds, rule,                                             \
                           "`" name "`, which is <bytes>, overlaps `" otherName "`", ours.address, ours.bytes); \
    } while (false)

#define AICSIM_PAIR_APART(isHarmlessInPlace, name, tensor, count, otherName, other, otherCount)            \
    AICSIM_OVERLAP_RULE(!(isHarmlessInPlace) | (ours.address != theirs.address), ours.IsApartFrom(theirs), \
                        "`" #name "` and `" #otherName "` must not overlap",                               \
                        ::aicsim::library::ExtentOf(tensor, count), #name, #otherName, other, otherCount)

#define AICSIM_PAIR_SHARED(name, tensor, count, otherName, other, otherCount)                             \
    AICSIM_OVERLAP_RULE(true, ours.Spares(theirs),                                                        \
                        "`" #name "` may be `" #otherName "` itself, but must not overlap it in part",    \
                        ::aicsim::library::ExtentOf(tensor, count), #name, #otherName, other, otherCount)

#define AICSIM_SCRATCH_PAIR(matters, name, bytes, otherName, other, otherCount)                                 \
    AICSIM_OVERLAP_RULE(matters, ours.IsApartFrom(theirs), "`" #name "` and `" #otherName "` must not overlap", \
                        given.First(bytes), #name, #otherName, other, otherCount)

// These say how `output` stands to each of the operands after it.
//
// It overlaps none.
#define AICSIM_APART(output, ...) AICSIM_EACH(AICSIM_PAIR_APART, (false, AICSIM_LIST output), __VA_ARGS__)
// The same, for a call that reads a lane before it writes that lane and never after. In place it gets only a warning.
#define AICSIM_BETTER_APART(output, ...) AICSIM_EACH(AICSIM_PAIR_APART, (true, AICSIM_LIST output), __VA_ARGS__)
// The call may work in place.
#define AICSIM_MAY_SHARE(output, ...) AICSIM_EACH(AICSIM_PAIR_SHARED, output, __VA_ARGS__)

// The first `bytes` of `given`, the call's GivenScratch, overlap no operand. The rest may hold other tensors. A breach
// `matters` where the reference forbids it and the call has temporaries.
#define AICSIM_SCRATCH_APART(matters, bytes, ...)                                    \
    AICSIM_EACH(AICSIM_SCRATCH_PAIR, (matters, sharedTmpBuffer, bytes), __VA_ARGS__)

#define AICSIM_SCRATCH_HOLDS(least)                                                                                \
    AICSIM_RULE(AICSIM_ERROR("buffer-misuse"), (given.bytes == 0) | (given.bytes >= (least)),                      \
                "`sharedTmpBuffer` must have at least the minimum size that the call's Get...TmpSize gives",       \
                "`sharedTmpBuffer` has <x> bytes, and no implementation needs fewer than <y>", given.bytes, least)

// All the rules on the scratch of an element-wise call over `count` elements of T. Ours has `vectors` temporaries of
// floats. With `isNeeded`, the vendor's has some too. A call works on as many lanes at a time as its buffer holds, so
// it can also reach an operand that lies further in.
#define AICSIM_LANEWISE_SCRATCH(isNeeded, vectors, count, ...)                                   \
    const uint64_t least = ::aicsim::library::LeastScratch<T>(count);                            \
    const uint64_t reach = (vectors) * sizeof(float) * ((uint64_t{count} + 63) & ~uint64_t{63}); \
    AICSIM_SCRATCH_HOLDS((isNeeded) * least);                                                    \
    AICSIM_SCRATCH_APART((isNeeded) || (vectors) > 0, least, __VA_ARGS__);                       \
    AICSIM_EACH(AICSIM_SCRATCH_REACH, (least, reach), __VA_ARGS__)

#define AICSIM_SCRATCH_REACH(least, reach, name, tensor, count)                                            \
    AICSIM_OVERLAP_RULE(false, ours.IsApartFrom(theirs) | !given.First(least).IsApartFrom(theirs),         \
                        "`sharedTmpBuffer` should end before `" #name "`, since a call may use all of it", \
                        given.First(reach), "sharedTmpBuffer", #name, tensor, count)
