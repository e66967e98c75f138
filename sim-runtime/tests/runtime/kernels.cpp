#include "kernel_operator.h"

// Adds `step` to the block's own word. Words are 64 bytes apart, so that each has a cache line to itself.
extern "C" __global__ __aicore__ void bump(__gm__ int32_t* words, int32_t step)
{
    words[16 * AscendC::GetBlockIdx()] += step;
}

// Keeps a core busy.
extern "C" __global__ __aicore__ void idle(uint32_t rounds)
{
    for (volatile uint32_t round = 0; round < rounds; round = round + 1) {
    }
}

// Moves a word by way of the system workspace, which no parameter names.
extern "C" __global__ __aicore__ void through_workspace(__gm__ int32_t* to, int32_t value)
{
    volatile __gm__ int32_t* scratch = reinterpret_cast<__gm__ int32_t*>(GetSysWorkSpacePtr());
    *scratch = value;
    *to = *scratch;
}

extern "C" __global__ __vector__ void vector_only(__gm__ int32_t* to) { *to = 1; }

extern "C" __global__ __cube__ void cube_only(__gm__ int32_t* to) { *to = 2; }
