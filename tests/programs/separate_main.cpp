// Launches the kernels of another file through the generated header, and as the vendor's CPU debugger does.
#include "aclrtlaunch_combine.h"
#include "check.h"
#include "pair.h"
#include "tikicpulib.h"

extern "C" __global__ __aicore__ void keyed(GM_ADDR out, GM_ADDR in);

int main()
{
    auto* out = static_cast<int32_t*>(AscendC::GmAlloc(4));
    auto* in = static_cast<int32_t*>(AscendC::GmAlloc(4));
    *in = 5;
    ICPU_RUN_KF(keyed, 1, (uint8_t*)out, (uint8_t*)in);
    EXPECT(5, *out);
    AscendC::SetKernelMode(KernelMode::AIV_MODE);
    ICPU_SET_TILING_KEY(7);
    ICPU_RUN_KF(keyed, 1, (uint8_t*)out, (uint8_t*)in);
    EXPECT(-5, *out);
    AscendC::GmFree(out);
    AscendC::GmFree(in);

    MUST(aclrtSetDevice(0));
    int32_t* words = NewWords();
    Pair pair{4, 2};
    MUST(ACLRT_LAUNCH_KERNEL(combine)(2, NewStream(), words, 10, &pair));
    EXPECT(42, Result(words + 16));
    std::puts("passed");
}
