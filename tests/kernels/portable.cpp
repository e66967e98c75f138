// Hazards written with calls that every product has, so that each can word its own repair.
#include "kernel_operator.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void portable(GM_ADDR out)
{
    GlobalTensor<int32_t> words;
    words.SetGlobalBuffer((__gm__ int32_t*)out);
    TPipe pipe;
    TBuf<TPosition::VECCALC> staging;
    pipe.InitBuffer(staging, 32);
    LocalTensor<int32_t> tile = staging.Get<int32_t>();
    words.SetValue(GetBlockIdx(), 1);
    DataCopy(tile, words[16], 8);
    DataCopy(words[32], tile, 8);
    DataCopy(words[48], tile, 4);
}
