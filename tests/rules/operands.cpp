// The restrictions on the operands of single instructions, and the state that outlives them.
#include "case.h"

#define WITH_DATA(name, ...)                                  \
    {                                                         \
        [[maybe_unused]] const auto name = Loaded(0, x);      \
        [[maybe_unused]] const auto other = Loaded(4096, x);  \
        __VA_ARGS__;                                          \
    }

// want: error operand-overlap: overlap in part
CASE(shifted_within_a_repeat) WITH_DATA(a, Adds(a[8], a, 1.0f, 64))

// want: error operand-overlap: which a later one reads
CASE(shifted_by_a_repeat) WITH_DATA(a, Adds(a[64], a, 1.0f, 192))

// want: quiet
CASE(in_place_or_downward) WITH_DATA(a, Adds(a, a, 1.0f, 200); Add(a, a, a[64], 64); Abs(a, a[64], 192))

// want: quiet
CASE(interleaved_blocks) WITH_DATA(a, Abs(a[8], a, 64, 2, {2, 2, 16, 16}))

// want: quiet
// want: y = 384 388
CASE(a_sum_in_the_second_source)
WITH_DATA(a, Add(a, other[64], a, 64, 3, {1, 1, 1, 0, 8, 0}); Store(y, a, 8))

// want: error operand-overlap: which a later one reads
CASE(a_quotient_in_the_second_source) WITH_DATA(a, Div(a, other[64], a, 64, 3, {1, 1, 1, 0, 8, 0}))

// want: quiet
CASE(casts_that_stay_behind_their_source)
WITH_DATA(a, Cast(Ub<half>(0), a, RoundMode::CAST_NONE, 256); Cast(a, Ub<half>(512), RoundMode::CAST_NONE, 256))

// want: error operand-overlap: which a later one reads
CASE(a_widening_cast_in_place) WITH_DATA(a, Cast(a, Ub<half>(0), RoundMode::CAST_NONE, 256))

// want: warning operand-overlap: where later lanes have their source
CASE(a_widening_cast_in_one_repeat) WITH_DATA(a, Cast(a, Ub<half>(0), RoundMode::CAST_NONE, 64))

// want: quiet
CASE(a_reduction_in_place) WITH_DATA(a, WholeReduceSum(a, a, 64, 4, 1, 1, 8))

// want: error operand-overlap: which a later one reads
CASE(a_reduction_into_its_later_rows) WITH_DATA(a, WholeReduceSum(a[64], a, 64, 4, 1, 1, 8))

// want: error operand-overlap: `Brcb`
CASE(a_broadcast_in_place) WITH_DATA(a, Brcb(a, a, 1, {1, 8}))

// want: error operand-overlap: before it has read them
CASE(a_copy_upward) WITH_DATA(a, DataCopy(a[8], a, 64))

// want: quiet
CASE(a_copy_downward) WITH_DATA(a, DataCopy(a, a[8], 64))

// want: error operand-overlap: `Gather`
CASE(a_gather_in_place) WITH_DATA(a, Duplicate(Ub<uint32_t>(8192), 4u, 8); Gather(a, a, Ub<uint32_t>(8192), 0, 8))

// want: quiet
CASE(a_gather_within_one_buffer)
WITH_DATA(a, Duplicate(Ub<uint32_t>(8192), 4u, 8); Gather(a[8], a, Ub<uint32_t>(8192), 0, 8))

// want: error illegal-instruction: `dstBlkStride` is 0
CASE(blocks_on_top_of_each_other) WITH_DATA(a, Abs(other, a, 64, 1, {0, 1, 8, 8}))

// want: quiet
CASE(one_block_needs_no_stride) WITH_DATA(a, Abs(other, a, 8, 1, {0, 1, 8, 8}))

// want: warning leaked-state: has not set
CASE(a_mask_that_was_never_set) WITH_DATA(a, Abs<float, false>(a, a, MASK_PLACEHOLDER, 1, {1, 1, 8, 8}))

// want: warning leaked-state: has not set
CASE(one_warning_for_two_calls_under_that_mask)
WITH_DATA(a, Abs<float, false>(a, a, MASK_PLACEHOLDER, 1, {1, 1, 8, 8});
          Exp<float, false>(a, a, MASK_PLACEHOLDER, 1, {1, 1, 8, 8}))

// want: quiet
CASE(a_mask_that_the_pipe_has_set) WITH_DATA(a, TPipe pipe; Abs<float, false>(a, a, MASK_PLACEHOLDER, 1, {1, 1, 8, 8}))

// want: error leaked-state: an atomic mode on
CASE(atomic_left_on) { SetAtomicAdd<float>(); }

// want: warning leaked-state: counter mode on
CASE(counter_mode_left_on) { SetMaskCount(); }

// want: quiet
CASE(modes_turned_off)
{
    SetAtomicAdd<float>();
    SetMaskCount();
    SetMaskNorm();
    SetAtomicNone();
}

__aicore__ inline void TwoModes(bool waitsBetween)
{
    if ASCEND_IS_AIV {
        CrossCoreSetFlag<0, PIPE_MTE3>(1);
        if (waitsBetween) {
            CrossCoreWaitFlag(1);
        }
        CrossCoreSetFlag<1, PIPE_MTE3>(1);
        for (int left = waitsBetween ? 1 : 2; left > 0; --left) {
            CrossCoreWaitFlag(1);
        }
    }
}

// want: error flag-misuse: mode 1 while its set in mode 0 is still open
MIXED_CASE(one_flag_in_two_modes) { TwoModes(false); }

// want: quiet
MIXED_CASE(one_flag_in_one_mode_after_another) { TwoModes(true); }
