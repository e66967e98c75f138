// SetValue on GM. Each block fills its own whole lines, `step` elements at a time, where `step` is coprime to `share`.
#include "kernel_operator.h"

extern "C" __global__ __aicore__ void stores(GM_ADDR out, uint32_t share, uint32_t step)
{
    AscendC::GlobalTensor<uint32_t> own;
    own.SetGlobalBuffer(reinterpret_cast<__gm__ uint32_t*>(out) + AscendC::GetBlockIdx() * share);
    for (uint32_t index = 0; index < share; ++index) {
        own.SetValue(uint64_t(index) * step % share, index);
    }
}
