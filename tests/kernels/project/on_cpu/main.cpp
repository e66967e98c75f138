#include <cstdio>

#include "tikicpulib.h"

extern "C" __global__ __aicore__ void fill(__gm__ int* out);

int main()
{
    int* out = static_cast<int*>(AscendC::GmAlloc(128));
    ICPU_RUN_KF(fill, 1, out);
    std::printf("%d\n", out[16]);
}
