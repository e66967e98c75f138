// Each block stores its number in a slot of its own. No two blocks touch the same element, and yet data is lost.
//
// SetValue goes through the core's data cache, which is not coherent with those of other cores and writes back whole
// 64-byte lines. With a stride of 1, all 16 slots lie in one line, so each core's write-back restores the old values
// of its neighbours' slots.
//
//     aicsim run kernels/slots.ron          loses data; --seed 1 loses other slots
//     aicsim run kernels/slots-padded.ron   the repair: a stride of 16 elements gives each block its own line
#include "kernel_operator.h"

extern "C" __global__ __aicore__ void slots(GM_ADDR out, uint32_t stride)
{
    AscendC::GlobalTensor<int32_t> results;
    results.SetGlobalBuffer(reinterpret_cast<__gm__ int32_t*>(out));

    const int32_t block = AscendC::GetBlockIdx();
    results.SetValue(block * stride, block + 1);
}
