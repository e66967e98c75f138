#include "kernel_operator.h"

extern "C" __global__ __aicore__ void square(__gm__ int32_t* to, __gm__ int32_t* from, uint64_t count)
{
    for (uint64_t i = 0; i < count; ++i) {
        to[i] = from[i] * from[i];
    }
}

extern "C" __global__ __aicore__ void sum(__gm__ int32_t* to, __gm__ int32_t* from, uint64_t count)
{
    int32_t total = 0;
    for (uint64_t i = 0; i < count; ++i) {
        total += from[i];
    }
    *to = total;
}
