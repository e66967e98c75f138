// z = x + y, one element at a time on the scalar unit: the starting point of docs/guides/tuning-an-add.md.
#include "kernel_operator.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void add(GM_ADDR x, GM_ADDR y, GM_ADDR z, uint32_t length)
{
    GlobalTensor<half> xGm, yGm, zGm;
    xGm.SetGlobalBuffer(reinterpret_cast<__gm__ half*>(x));
    yGm.SetGlobalBuffer(reinterpret_cast<__gm__ half*>(y));
    zGm.SetGlobalBuffer(reinterpret_cast<__gm__ half*>(z));
    for (uint32_t i = 0; i < length; ++i) {
        const float sum = static_cast<float>(xGm.GetValue(i)) + static_cast<float>(yGm.GetValue(i));
        zGm.SetValue(i, static_cast<half>(sum));
    }
}
