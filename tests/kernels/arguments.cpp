// Kernels that copy their arguments to where a test can see them.
#include "kernel_operator.h"

struct Window {
    uint16_t start;
    int8_t steps[3];
};

struct Tiling {
    uint32_t total;
    Window window;
    float scale;
};

static __aicore__ void Report(__gm__ float* out, const Tiling& tiling)
{
    out[0] = tiling.total;
    out[1] = tiling.window.start;
    out[2] = tiling.window.steps[0];
    out[3] = tiling.window.steps[2];
    out[4] = tiling.scale;
}

extern "C" __global__ __aicore__ void scalars(__gm__ float* out, int8_t small, uint64_t large, half rate, bool flag)
{
    out[0] = small;
    out[1] = large >> 40;
    out[2] = rate;
    out[3] = flag;
}

extern "C" __global__ __aicore__ void by_value(__gm__ float* out, Tiling tiling)
{
    Report(out, tiling);
}

extern "C" __global__ __aicore__ void by_pointer(__gm__ float* out, GM_ADDR workspace, GM_ADDR tiling)
{
    Report(out, *reinterpret_cast<__gm__ Tiling*>(tiling));
}

extern "C" __global__ __aicore__ void scale(__gm__ float* x, __gm__ float* out, uint32_t count, float factor)
{
    for (uint32_t i = 0; i < count; ++i) {
        out[i] = x[i] * factor;
    }
}

extern "C" __global__ __aicore__ void greet(uint32_t number)
{
    AscendC::printf("block %d has %u\n", static_cast<int>(AscendC::GetBlockIdx()), number);
}
