// Each block fills a run of `out`. Short runs are rounded up to whole cache lines, but long ones only to 32 bytes, so
// most sizes are sound and some share a line.
//
//     aicsim check kernels/chunks.ron       finds the smallest size that goes wrong
//     aicsim repair kernels/chunks.ron      offers patches that hold at all of them
#include "kernel_operator.h"

extern "C" __global__ __aicore__ void chunks(GM_ADDR out, uint32_t length)
{
    const uint32_t blocks = AscendC::GetBlockNum();
    const uint32_t least = (length + blocks - 1) / blocks;
    const uint32_t unit = least <= 1024 ? 16 : 8;
    const uint32_t share = (least + unit - 1) / unit * unit;
    const uint32_t first = AscendC::GetBlockIdx() * share;

    AscendC::GlobalTensor<int32_t> results;
    results.SetGlobalBuffer(reinterpret_cast<__gm__ int32_t*>(out));
    for (uint32_t i = first; i < length && i < first + share; ++i) {
        results.SetValue(i, i);
    }
}
