// Kernels whose outcomes or placement are worth studying.
#include "kernel_operator.h"
using namespace AscendC;

// Each block stores its number, from 1, to `count` words that start at `block * stride`.
extern "C" __global__ __aicore__ void rows(GM_ADDR out, uint32_t stride, uint32_t count)
{
    GlobalTensor<int32_t> row;
    row.SetGlobalBuffer((__gm__ int32_t*)out + GetBlockIdx() * stride);
    for (uint32_t i = 0; i < count; ++i) {
        row.SetValue(i, GetBlockIdx() + 1);
    }
}

// Block 1 polls a flag and counts its passes, so it never repeats a state.
extern "C" __global__ __aicore__ void counting_poll(GM_ADDR flag, GM_ADDR data, GM_ADDR out)
{
    GlobalTensor<int32_t> ready, payload, seen;
    ready.SetGlobalBuffer((__gm__ int32_t*)flag);
    payload.SetGlobalBuffer((__gm__ int32_t*)data);
    seen.SetGlobalBuffer((__gm__ int32_t*)out);
    const auto flush = [](GlobalTensor<int32_t>& line) {
        DataCacheCleanAndInvalid<int32_t, CacheLine::SINGLE_CACHE_LINE>(line);
        DataSyncBarrier<MemDsbT::DDR>();
    };
    if (GetBlockIdx() == 0) {
        payload.SetValue(0, 42);
        flush(payload);
        ready.SetValue(0, 1);
        flush(ready);
        return;
    }
    volatile int32_t passes = 0;
    do {
        flush(ready);
        ++passes;
    } while (ready.GetValue(0) == 0);
    seen.SetValue(0, payload.GetValue(0));
    seen.SetValue(1, passes > 0);
}

// Every block adds one to the same words.
extern "C" __global__ __aicore__ void atomic_sum(GM_ADDR out)
{
    GlobalTensor<int32_t> sums;
    sums.SetGlobalBuffer((__gm__ int32_t*)out);
    const LocalTensor<int32_t> ones(TPosition::VECCALC, 0, 8);
    Duplicate(ones, 1, 8);
    PipeBarrier<PIPE_ALL>();
    SetAtomicAdd<int32_t>();
    DataCopy(sums, ones, 8);
    SetAtomicNone();
}

// Each block publishes a line of its own, and after a barrier adds up everyone's.
extern "C" __global__ __aicore__ void all_to_all(GM_ADDR shared, GM_ADDR out)
{
    GlobalTensor<int32_t> lines, sums;
    lines.SetGlobalBuffer((__gm__ int32_t*)shared);
    sums.SetGlobalBuffer((__gm__ int32_t*)out);
    lines.SetValue(GetBlockIdx() * 16, 1);
    DataCacheCleanAndInvalid<int32_t, CacheLine::ENTIRE_DATA_CACHE>(lines);
    DataSyncBarrier<MemDsbT::DDR>();
    SyncAll();
    int32_t sum = 0;
    for (int32_t block = 0; block < GetBlockNum(); ++block) {
        sum += lines.GetValue(block * 16);
    }
    sums.SetValue(GetBlockIdx() * 16, sum);
}
