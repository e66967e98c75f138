// Shorthand for the kernels that tests/cli/rules.rs runs. `x` has 65,536 floats that count up, and `y` 1,024 zeros.
#pragma once
#include "kernel_operator.h"
using namespace AscendC;

#define AS_KERNEL(kind, name) \
    extern "C" __global__ kind void name([[maybe_unused]] GM_ADDR x, [[maybe_unused]] GM_ADDR y)
#define CASE(name) AS_KERNEL(__aicore__, name)
#define VECTORS_CASE(name) AS_KERNEL(__mix__(0, 1), name)
#define MIXED_CASE(name) AS_KERNEL(__mix__(1, 2), name)

// A tensor that is placed by hand.
template <typename T = float>
__aicore__ inline LocalTensor<T> Ub(uint32_t byte, uint32_t count = 4096 / sizeof(T))
{
    return LocalTensor<T>(TPosition::VECCALC, byte, count);
}

template <typename T = float>
__aicore__ inline GlobalTensor<T> Gm(GM_ADDR address)
{
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer((__gm__ T*)address);
    return tensor;
}

__aicore__ inline void Fence() { PipeBarrier<PIPE_ALL>(); }

// The 4,096 bytes at `byte` of UB, filled from the start of `x`.
template <typename T = float>
__aicore__ inline LocalTensor<T> Loaded(uint32_t byte, GM_ADDR x)
{
    DataCopy(Ub<T>(byte), Gm<T>(x), 4096 / sizeof(T));
    Fence();
    return Ub<T>(byte);
}

template <typename T>
__aicore__ inline void Store(GM_ADDR y, const LocalTensor<T>& tensor, uint32_t count)
{
    Fence();
    DataCopy(Gm<T>(y), tensor, count);
}

// `value`, in a way that the compiler cannot see through.
template <typename T>
__aicore__ inline T Opaque(T value)
{
    return value + T(GetBlockNum() >> 20);
}
