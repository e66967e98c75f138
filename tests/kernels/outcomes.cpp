// Racy kernels whose outcomes can be counted at any number of blocks, and some whose outcomes cannot.
#include "kernel_operator.h"
using namespace AscendC;

namespace {

__aicore__ inline GlobalTensor<int32_t> Words(GM_ADDR address)
{
    GlobalTensor<int32_t> words;
    words.SetGlobalBuffer(reinterpret_cast<__gm__ int32_t*>(address));
    return words;
}

__aicore__ inline int32_t Number() { return static_cast<int32_t>(GetBlockIdx()) + 1; }

// Does nothing, flushes, or flushes and waits.
__aicore__ inline void Publish(const GlobalTensor<int32_t>& words, uint32_t care)
{
    if (care > 0) {
        DataCacheCleanAndInvalid<int32_t, CacheLine::ENTIRE_DATA_CACHE, DcciDst::CACHELINE_OUT>(words);
    }
    if (care > 1) {
        DataSyncBarrier<MemDsbT::DDR>();
    }
}

} // namespace

// In each phase, each block stores a run of `count` words.
extern "C" __global__ __aicore__ void runs(GM_ADDR out, uint32_t stride, uint32_t count, uint32_t phases, uint32_t care)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIV_1_0);
    const GlobalTensor<int32_t> words = Words(out);
    for (uint32_t phase = 0; phase < phases; ++phase) {
        if (phase > 0) {
            SyncAll();
        }
        for (uint32_t index = 0; index < count; ++index) {
            words.SetValue(GetBlockIdx() * stride + index, 100 * phase + Number());
        }
        Publish(words, care);
    }
}

// The blocks take the words in turn, so every block is on several lines.
extern "C" __global__ __aicore__ void interleaved(GM_ADDR out, uint32_t length)
{
    for (uint32_t index = GetBlockIdx(); index < length; index += GetBlockNum()) {
        Words(out).SetValue(index, Number());
    }
}

// Each block stores its number to the first word of each line, and waits for that to land. The last to start is seen.
extern "C" __global__ __aicore__ void last_writers(GM_ADDR out, uint32_t lines)
{
    for (uint32_t line = 0; line < lines; ++line) {
        Words(out).SetValue((line + GetBlockIdx()) % lines * 16, Number());
        Publish(Words(out), 2);
    }
}

extern "C" __global__ __aicore__ void counter(GM_ADDR out, uint32_t phases, bool has_slots)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIV_1_0);
    const GlobalTensor<int32_t> words = Words(out);
    for (uint32_t phase = 0; phase < phases; ++phase) {
        if (phase > 0) {
            SyncAll();
        }
        words.SetValue(0, words.GetValue(0) + 1);
        if (has_slots) {
            words.SetValue(16 + GetBlockIdx(), Number());
        }
        Publish(words, 2);
    }
}

extern "C" __global__ __aicore__ void sum(GM_ADDR out) { Words(out).SetValue(0, Words(out).GetValue(0) + Number()); }

// The count that a block finds decides where it stores.
extern "C" __global__ __aicore__ void tickets(GM_ADDR out)
{
    const GlobalTensor<int32_t> words = Words(out);
    const int32_t ticket = words.GetValue(0);
    words.SetValue(0, ticket + 1);
    words.SetValue(16 + ticket * 16, Number());
}

// What a block adds in its second visit is what it found in its first.
extern "C" __global__ __aicore__ void remembers(GM_ADDR out)
{
    const GlobalTensor<int32_t> words = Words(out);
    const int32_t first = words.GetValue(0);
    words.SetValue(0, first + 1);
    Publish(words, 2);
    words.SetValue(0, words.GetValue(0) + first);
}
