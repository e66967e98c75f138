// Declares the calls of the C API.
//
// Each is a template, so that only a call that is used can be refused. `types` picks its template parameters: NONE, T,
// or U for both T and U. `supported` is a condition on them, `parameters` is in parentheses, and the body comes last.
#pragma once
#include "aicsim/argument_rules.h"
#include "aicsim/vector/forms.h"
#include "aicsim/vector/results.h"
#include "aicsim/vector/saturation.h"

#define AICSIM_TYPES_NONE int = 0

#define AICSIM_C_FUNCTION(Result, name, types, supported, parameters, ...) \
    template <AICSIM_TYPES_##types>                                        \
    AICSIM_INLINE Result name parameters                                   \
    {                                                                      \
        using namespace ::aicsim;                                          \
        AICSIM_ACCEPT(name, IS_A2_OR_A3, supported);                       \
        __VA_ARGS__;                                                       \
    }

#define AICSIM_C_CALL(...) AICSIM_C_FUNCTION(void, __VA_ARGS__)
#define AICSIM_C_PLAIN(name, ...) AICSIM_C_CALL(name, NONE, true, __VA_ARGS__)
#define AICSIM_C_VALUE(Result, name, parameters, ...) \
    AICSIM_C_FUNCTION(Result, name, NONE, true, parameters, return __VA_ARGS__)

// The call and its `_sync` form, which then waits for every pipe.
#define AICSIM_C_WITH_SYNC(name, ...) \
    AICSIM_C_CALL(name, __VA_ARGS__)  \
    AICSIM_C_CALL(name##_sync, __VA_ARGS__; pipe_barrier(PIPE_ALL))

// Runs the statements where there is a cube unit. The vector cores of a mixed kernel skip them.
#define AICSIM_C_CUBE(...)                   \
    if constexpr (::aicsim::HAS_CUBE_UNIT) { \
        __VA_ARGS__;                         \
    }

// Stops the launch at arguments whose meaning the reference leaves open, or that the engine cannot carry out.
#define AICSIM_C_UNIMPLEMENTED_IF(condition, call) \
    (__builtin_expect(!!(condition), 0) ? AICSIM_HALT_UNIMPLEMENTED(call) : void())

// Runs the statements on the first `count` lanes, and leaves every lane enabled in normal mode.
#define AICSIM_C_COUNTED(...) AICSIM_COUNTED(true, count, __VA_ARGS__; ::aicsim::NoteMaskReset())

#define AICSIM_C_LIST(...) __VA_ARGS__

// The three forms of a vector call: by count, by count with `_sync`, and by repeats under the current mask.
// `issue` takes the `operands`, then the `dense` repeats and strides or the caller's own. `STRIDES` names a pair of
// lists below.
#define AICSIM_C_VECTOR(name, types, supported, parameters, issue, operands, dense, STRIDES)           \
    AICSIM_C_WITH_SYNC(name, types, supported, (AICSIM_C_LIST parameters, uint32_t count),             \
                       AICSIM_C_COUNTED(CheckPairs(count, AICSIM_C_LIST operands);                     \
                                        issue(AICSIM_C_LIST operands, AICSIM_C_LIST dense)))           \
    AICSIM_C_CALL(name, types, supported, (AICSIM_C_LIST parameters, AICSIM_C_##STRIDES##_PARAMETERS), \
                  AICSIM_VECTOR(issue(AICSIM_C_LIST operands, AICSIM_C_##STRIDES##_ARGUMENTS)))

#define AICSIM_C_UNARY_PARAMETERS \
    uint8_t repeat, uint16_t dstBlock, uint16_t srcBlock, uint16_t dstRepeat, uint16_t srcRepeat
#define AICSIM_C_UNARY_ARGUMENTS repeat, dstBlock, srcBlock, dstRepeat, srcRepeat

#define AICSIM_C_NARROW_PARAMETERS \
    uint8_t repeat, uint16_t dstBlock, uint16_t srcBlock, uint8_t dstRepeat, uint8_t srcRepeat
#define AICSIM_C_NARROW_ARGUMENTS AICSIM_C_UNARY_ARGUMENTS

#define AICSIM_C_BINARY_PARAMETERS                                                                                 \
    uint8_t repeat, uint8_t dstBlock, uint8_t src0Block, uint8_t src1Block, uint8_t dstRepeat, uint8_t src0Repeat, \
        uint8_t src1Repeat
#define AICSIM_C_BINARY_ARGUMENTS repeat, dstBlock, src0Block, src1Block, dstRepeat, src0Repeat, src1Repeat

// One repeat's worth of strides that leave no gaps, from sources of type U to a destination of type T.
#define AICSIM_C_DENSE_UNARY(U) (1, 1, 1, DENSE_STRIDE<T, U>, DENSE_STRIDE<U, T>)
#define AICSIM_C_DENSE_BINARY(U) (1, 1, 1, 1, DENSE_STRIDE<T, U>, DENSE_STRIDE<U, T>, DENSE_STRIDE<U, T>)

namespace aicsim {

// Whether the mask has a lane off in its low word, and in its high one. The scalar unit cannot read it back.
inline bool hasLowLaneOff, hasHighLaneOff;

AICSIM_INLINE void NoteMaskReset()
{
    controlRegister &= ~CONTROL_COUNTER_MODE;
    hasLowLaneOff = hasHighLaneOff = false;
}

// Whether T and U are To and From.
template <typename T, typename U, typename To, typename From>
constexpr bool IS_PAIR = IS_ONE_OF<T, To> && IS_ONE_OF<U, From>;

template <typename... Operands>
AICSIM_INLINE void CheckPairs(uint32_t count, Operands...)
{
    if constexpr (IS_ONE_OF<int4b_t*, Operands...>) {
        AICSIM_MUST(count % 2 == 0, "with int4b_t, `count` must be even", "`count` is <x>", count);
    }
}

// The whole blocks in `bytes`. The rest is dropped, as in DataCopy.
AICSIM_INLINE uint16_t BurstBlocks(uint32_t bytes)
{
    constexpr uint32_t block = AscendC::ONE_BLK_SIZE;
    AICSIM_MUST(bytes / block <= 65535, "`size` must be at most 65535 blocks of 32 bytes", "`size` is <x>", bytes);
    if (__builtin_expect(bytes % block != 0, 0)) {
        aicsim_note_truncation(bytes, bytes - bytes % block);
    }
    return bytes / block;
}

// Unlike ReadResult this does not wait, because the reference leaves that to the kernel.
AICSIM_INLINE uint64_t PeekResult(ResultRegister which)
{
    AICSIM_VECTOR(return LoadElement<uint64_t>(WindowOf(Memory::Results) | static_cast<uint64_t>(which), 0))
    return 0;
}

} // namespace aicsim
