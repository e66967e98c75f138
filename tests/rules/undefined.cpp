// What undefined bytes and overflows come to.
#include "case.h"

__aicore__ inline void SumOf(GM_ADDR x, GM_ADDR y, uint32_t lanes)
{
    DataCopy(Ub(0), Gm(x), 8);
    Fence();
    Mul(Ub(256), Ub(0), Ub(0), 64);
    ReduceSum(Ub(512), Ub(256), Ub(1024), lanes);
    Fence();
    DataCopyPad(Gm(y), Ub(512), {1, 4, 0, 0, 0});
}

// want: error uninitialized-read: undefined bytes of UB reach `y[0]`
CASE(padding_in_a_sum) { SumOf(x, y, 64); }

// with: --poison
// want: quiet
// want: y = 140
CASE(padding_left_out_of_a_sum) { SumOf(x, y, 8); }

// want: warning uninitialized-read: reach `y[0..8]`
CASE(a_plain_copy) { Store(y, Ub(0), 8); }

// want: quiet
CASE(a_result_that_is_overwritten)
{
    Exp(Ub(0), Ub(0), 8);
    Store(y, Ub(0), 8);
    Store(y, Loaded(4096, x), 8);
}

// want: error uninitialized-read: decide a branch
CASE(a_branch)
{
    if (Ub<int32_t>(0).GetValue(0) > 3) {
        Gm(y).SetValue(0, 1.0f);
    }
}

// want: error uninitialized-read: decide what `GetValue` touches
CASE(an_index) { Gm(y).SetValue(0, Gm(x).GetValue(Ub<uint8_t>(0).GetValue(0))); }

// want: error uninitialized-read: decide what `DataCopy` touches
CASE(an_offset) { DataCopy(Ub(256), Gm(x)[Ub<uint8_t>(0).GetValue(0)], 8); }

// want: error uninitialized-read: decide what `Gather` touches
CASE(the_offsets_of_a_gather) { Gather(Ub(8192), Loaded(0, x), Ub<uint32_t>(4096), 0, 8); }

// want: quiet
// want: y = 1
CASE(the_defined_bits_of_a_word)
{
    Ub<uint8_t>(0).SetValue(0, 5);
    if ((Ub<uint32_t>(0).GetValue(Opaque(0)) >> Opaque(2) & 1) != 0) {
        Gm(y).SetValue(0, 1.0f);
    }
}

__aicore__ inline void ScaleRows(GM_ADDR x, GM_ADDR y, uint32_t stored)
{
    const auto rows = Loaded(0, x);
    Ub(8192).SetValue(0, 2.0f);
    for (int row = 0; row < Opaque(2); ++row) {
        Ub(8448).SetValue(row, 1.0f + Ub(8192).GetValue(row));
        Muls(rows[8 * row], rows[8 * row], Ub(8448).GetValue(row), 8);
    }
    Store(y, rows, stored);
}

// want: error uninitialized-read: reach `y[8..16]`
CASE(a_scalar_factor) { ScaleRows(x, y, 16); }

// want: quiet
// want: y = 0 3 6
CASE(a_scalar_factor_for_a_row_of_padding) { ScaleRows(x, y, 8); }

// want: quiet
// want: y = 1 1 1 1 1 1 1 1
CASE(the_filler_of_a_padded_copy)
{
    DataCopyPad(Ub(0), Gm(x)[1], {1, 4, 0, 0, 0}, {false, 0, 0, 0});
    Store(y, Ub(0), 8);
}

// with: --arg x=f32[1024]:undefined
// want: error uninitialized-read: undefined bytes of `x` reach `y[0..8]`
CASE(an_undefined_input)
{
    Adds(Ub(0), Loaded(0, x), 1.0f, 8);
    Store(y, Ub(0), 8);
}

// with: --arg x=f32[1024]:undefined
// want: error uninitialized-read: undefined bytes of `x` reach `y[0]`
CASE(an_undefined_scalar) { Gm(y).SetValue(0, Gm(x).GetValue(3) + 1); }

// with: --arg x=f32[1024]:undefined
// want: error uninitialized-read: decide a branch
CASE(an_undefined_flag)
{
    if (ReadGmByPassDCache((__gm__ int32_t*)x) == 0) {
        Gm(y).SetValue(0, 1.0f);
    }
}

// with: --arg x=f32[1024]:undefined --poison
// want: quiet
// want: y = 3 3 3 3 3 3 3 3 0
CASE(scratch_that_is_written_first)
{
    Duplicate(Ub(0), 2.0f, 8);
    Store(x, Ub(0), 8);
    Fence();
    Adds(Ub(4096), Loaded(4096, x), 1.0f, 1024);
    Store(y, Ub(4096), 8);
    Gm(x).SetValue(512, 3.0f);
    Gm(y).SetValue(16, Gm(x).GetValue(Opaque(512)));
}

// with: --arg y=f32[16]:undefined
// want: error unwritten-output: `y` ends with no defined value in 8 of its 16 elements
CASE(half_an_output) { Store(y, Loaded(0, x), 8); }

// with: --arg y=f32[17]:undefined
// want: quiet
CASE(a_whole_output)
{
    Store(y, Loaded(0, x), 16);
    Gm(y).SetValue(16, 1.0f);
}

__aicore__ inline void Accumulate(GM_ADDR x, GM_ADDR y, bool clearsFirst)
{
    const auto values = Loaded(0, x);
    if (clearsFirst) {
        Store(y, values, 8);
    }
    SetAtomicAdd<float>();
    Store(y, values, 8);
    SetAtomicNone();
}

// with: --arg y=f32[8]:undefined
// want: error uninitialized-read: an atomic write combines with bytes of `y`
CASE(a_sum_into_an_undefined_output) { Accumulate(x, y, false); }

// with: --arg y=f32[8]:undefined
// want: quiet
CASE(a_sum_into_a_written_output) { Accumulate(x, y, true); }

__aicore__ inline void Logistic(GM_ADDR x, GM_ADDR y, bool dividesInfinities)
{
    const auto values = Loaded(0, x);
    Exp(values, values, 128);
    Adds(Ub(4096), values, 1.0f, 128);
    if (!dividesInfinities) {
        Duplicate(values, 1.0f, 128);
    }
    Div(values, values, Ub(4096), 128);
    Store(y, values, 128);
}

// want: warning non-finite: Exp
CASE(an_overflow_in_a_result) { Logistic(x, y, true); }

// want: quiet
CASE(an_overflow_that_vanishes) { Logistic(x, y, false); }

// want: quiet
CASE(an_infinity_that_was_meant)
{
    Duplicate(Ub(0), -__builtin_inff(), 8);
    Add(Ub(0), Ub(0), Loaded(4096, x), 8);
    Store(y, Ub(0), 8);
}

// want: warning non-finite: reaches `y[0]`
CASE(a_scalar_division_by_zero)
{
    const auto values = Loaded(0, x);
    Muls(values, values, 1.0f / Gm(x).GetValue(0), 8);
    Store(y, values, 8);
}

// want: warning non-finite: Cast
CASE(a_cast_that_overflows)
{
    Muls(Ub(0), Loaded(0, x), 1e4f, 16);
    Cast(Ub<half>(4096), Ub(0), RoundMode::CAST_NONE, 16);
    Store(y, Ub<half>(4096), 16);
}

// with: --arg x=f32[1024]:undefined --blocks 3 --poison
// want: quiet
CASE(turns_need_no_cleared_workspace)
{
    InitDetermineComputeWorkspace(Gm<int32_t>(x), Ub<int32_t>(0));
    WaitPreBlock(Gm<int32_t>(x), Ub<int32_t>(0));
    NotifyNextBlock(Gm<int32_t>(x), Ub<int32_t>(0));
}

// with: --arg x=f32[1024]:undefined --blocks 3
// want: error uninitialized-read: undefined bytes of `x` decide a branch
// want: error uninitialized-read: undefined bytes of `x` reach `x[0..8]`
CASE(a_barrier_needs_a_cleared_workspace) { SyncAll(Gm<int32_t>(x), Ub<int32_t>(0)); }

// want: error uninitialized-read: reach `y[1..8]`
CASE(padding_in_an_atomic_write)
{
    Ub(0).SetValue(0, 1.0f);
    SetAtomicAdd<float>();
    Store(y, Ub(0), 8);
    SetAtomicNone();
}

__aicore__ inline void SumByWayOf(GM_ADDR workspace, GM_ADDR x, GM_ADDR y, uint32_t lanes, bool isUsed)
{
    SumOf(x, workspace, lanes);
    Fence();
    if (isUsed) {
        Gm(y).SetValue(0, Gm(workspace).GetValue(0));
    }
}

#define WORKSPACE_CASE(name) extern "C" __global__ __aicore__ void name(GM_ADDR x, GM_ADDR y, GM_ADDR workspace)

// with: --arg workspace=f32[64]
// want: error uninitialized-read: undefined bytes of `workspace` reach `y[0]`
// want: error uninitialized-read: undefined bytes of UB reach `workspace[0]`
WORKSPACE_CASE(padding_by_way_of_a_workspace) { SumByWayOf(workspace, x, y, 64, true); }

// with: --arg workspace=f32[64]
// want: quiet
WORKSPACE_CASE(padding_left_in_a_workspace) { SumByWayOf(workspace, x, y, 64, false); }
