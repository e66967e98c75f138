// Kernels with no host code.
#include "kernel_operator.h"
#include "pair.h"

extern "C" __global__ __aicore__ void combine(GM_ADDR out, int32_t factor, Pair pair)
{
    reinterpret_cast<__gm__ int32_t*>(out)[16 * AscendC::GetBlockIdx()] = factor * pair.first + pair.second;
}

extern "C" __global__ __aicore__ void keyed(GM_ADDR out, GM_ADDR in)
{
    const int32_t value = *reinterpret_cast<__gm__ int32_t*>(in);
    *reinterpret_cast<__gm__ int32_t*>(out) = TILING_KEY_IS(7) ? -value : value;
}

extern "C" __global__ __vector__ void vector_only(GM_ADDR out)
{
    *out = 1;
}
