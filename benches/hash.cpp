// Scalar work alone: each round loads from a table in UB at a place that the last round chose, and stores to it.
#include "kernel_operator.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void hash(__gm__ uint32_t* out, uint32_t rounds)
{
    constexpr uint32_t WORDS = 1024;
    TPipe pipe;
    TBuf<TPosition::VECCALC> buffer;
    pipe.InitBuffer(buffer, WORDS * sizeof(uint32_t));
    LocalTensor<uint32_t> table = buffer.Get<uint32_t>();
    for (uint32_t index = 0; index < WORDS; ++index) {
        table.SetValue(index, index);
    }
    uint32_t state = 1;
    for (uint32_t round = 0; round < rounds; ++round) {
        state = state * 16777619u ^ table.GetValue(state >> 22);
        table.SetValue(round % WORDS, state);
    }
    *out = state;
}
