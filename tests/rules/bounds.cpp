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

// want: error out-of-bounds: `GetValue` reads element -1 of `next`
CASE(load_before_its_buffer)
{
    TwoBuffers two;
    Gm(y).SetValue(0, two.next.Get<float>().GetValue(Opaque(-1)));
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
CASE(two_pipes) { TPipe first, second; }

// want: quiet
CASE(one_pipe_after_another)
{
    TPipe first;
    first.Destroy();
    TPipe second;
}
