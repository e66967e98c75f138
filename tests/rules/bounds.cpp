// The bounds that tensors declare, and the memory that calls keep for themselves.
#include "case.h"

struct TwoBuffers {
    __aicore__ TwoBuffers()
    {
        pipe.InitBuffer(bins, 64);
        pipe.InitBuffer(next, 256);
        Duplicate(bins.Get<float>(), 1.0f, 16);
        Duplicate(next.Get<float>(), 2.0f, 64);
    }

    TPipe pipe;
    TBuf<> bins, next;
};

// want: error out-of-bounds: `SetValue` writes element 16 of `bins`
CASE(store_past_its_buffer) { TwoBuffers().bins.Get<float>().SetValue(Opaque(16), 7.0f); }

// want: error out-of-bounds: `GetValue` reads element 20 of `bins`
CASE(load_past_its_buffer)
{
    TwoBuffers two;
    Gm(y).SetValue(0, two.bins.Get<float>()[8].GetValue(Opaque(12)));
}

// want: error out-of-bounds: element 24 of `bins`
CASE(offset_past_its_buffer)
{
    TwoBuffers two;
    Duplicate(two.bins.Get<float>()[24], 0.0f, 8);
}

// want: quiet
// want: y = 7
CASE(last_element_of_a_short_view)
{
    TwoBuffers two;
    two.bins.Get<float>(8).SetValue(15, 7.0f);
    Gm(y).SetValue(0, two.bins.Get<float>()[8].GetValue(7));
}

// want: warning out-of-bounds: past the size of its tensor
CASE(past_a_tensor_placed_by_hand) { Ub(0, 8).SetValue(8, 1.0f); }

// want: quiet
CASE(a_tensor_with_no_size)
{
    LocalTensor<float> tensor;
    tensor.address_.logicPos = uint8_t(TPosition::VECCALC);
    tensor.address_.bufferAddr = 64;
    Duplicate(tensor[64], 0.0f, 64);
    Ub(1024, 0).SetValue(8, 1.0f);
}

// want: warning out-of-bounds: 12 bytes past the size given to `SetGlobalBuffer`
CASE(past_the_global_size)
{
    GlobalTensor<float> out;
    out.SetGlobalBuffer((__gm__ float*)y, 13);
    DataCopy(out[8], Loaded(0, x), 8);
}

// want: quiet
CASE(up_to_the_global_size)
{
    GlobalTensor<float> out;
    out.SetGlobalBuffer((__gm__ float*)y, 16);
    DataCopy(out[8], Loaded(0, x), 8);
}

// want: error buffer-misuse: a second `TPipe`
CASE(two_pipes) { TwoBuffers first, second; }

// want: warning buffer-misuse: a second `TPipe`
CASE(a_pipe_that_is_never_used)
{
    TPipe first;
    TwoBuffers second;
}

// want: quiet
CASE(one_pipe_after_another)
{
    TPipe first;
    first.Destroy();
    TPipe second;
}

__aicore__ inline void GatherFrom(uint32_t offset)
{
    TwoBuffers two;
    Duplicate(Ub<uint32_t>(4096), offset, 8);
    Gather(Ub(8192), two.bins.Get<float>(), Ub<uint32_t>(4096), 0, 8);
}

// want: error out-of-bounds: `Gather` reads element 16 of `bins`
CASE(gather_past_its_buffer) { GatherFrom(64); }

// want: quiet
CASE(gather_of_the_last_element) { GatherFrom(60); }

// want: error illegal-instruction: which is not aligned
CASE(gather_between_elements) { GatherFrom(2); }

// want: error out-of-bounds: past `bins` in UB, which has 64 bytes (16 f32), and those bytes reach `y[16..32]`
CASE(surplus_lanes_in_a_result)
{
    TwoBuffers two;
    Adds(Ub(4096), two.bins.Get<float>(), 1.0f, 32);
    Store(y, Ub(4096), 32);
}

// want: warning out-of-bounds: past `bins`
CASE(surplus_lanes_that_nothing_uses)
{
    TwoBuffers two;
    Adds(Ub(4096), two.bins.Get<float>(), 1.0f, 32);
    Store(y, Ub(4096), 16);
}

// want: quiet
// want: y = 1
CASE(a_comparison_reads_whole_repeats)
{
    TwoBuffers two;
    const auto values = two.bins.Get<float>();
    Compare(Ub<uint8_t>(4096), values, values, CMPMODE::EQ, 64);
    Select(values, Ub<uint8_t>(4096), values, 0.0f, SELMODE::VSEL_TENSOR_SCALAR_MODE, 16);
    Store(y, values, 16);
}

__aicore__ inline void SumTheEnd(GM_ADDR x, GM_ADDR y, uint32_t count)
{
    DataCopy(Ub(0), Gm(x)[65536 - 4], 8);
    Fence();
    ReduceSum(Ub(256), Ub(0), Ub(512), count);
    Fence();
    Gm(y).SetValue(0, Ub(256).GetValue(0));
}

// want: error out-of-bounds: and those bytes reach `y[0]`
CASE(bytes_past_an_input_in_a_sum) { SumTheEnd(x, y, 8); }

// want: warning out-of-bounds: 16 bytes past `x`
CASE(bytes_past_an_input_left_out_of_a_sum) { SumTheEnd(x, y, 4); }

__aicore__ inline void ReserveTooMuch(GM_ADDR x, GM_ADDR y, uint32_t offset)
{
    TPipe pipe;
    TBuf<> arena;
    pipe.InitBuffer(arena, 256 * 1024);
    DataCopy(arena.GetWithOffset<float>(8, offset), Gm(x), 8);
    Store(y, arena.GetWithOffset<float>(8, offset), 8);
}

// with: --allow buffer-misuse
// want: y = 0 1 2
CASE(an_allowed_reservation_goes_on) { ReserveTooMuch(x, y, 0); }

// with: --allow buffer-misuse
// want: error buffer-misuse: UB is exhausted
CASE(an_allowed_reservation_that_is_used) { ReserveTooMuch(x, y, 200 * 1024); }

// want: warning buffer-misuse: the last 256 bytes
MIXED_CASE(the_end_of_ub_in_a_mixed_kernel) { Duplicate(Ub(TOTAL_UB_SIZE - 256, 8), 0.0f, 8); }

// want: quiet
MIXED_CASE(up_to_the_end_of_ub_in_a_mixed_kernel) { Duplicate(Ub(TOTAL_UB_SIZE - 288, 8), 0.0f, 8); }

// want: quiet
CASE(the_end_of_ub_in_a_vector_kernel) { Duplicate(Ub(TOTAL_UB_SIZE - 256, 8), 0.0f, 8); }
