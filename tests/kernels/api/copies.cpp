// Each form of copy, from `x`, which counts up from 0, to `y`.
#include "kernel_operator.h"
using namespace AscendC;

template <typename T>
struct Ends {
    __aicore__ inline Ends(GM_ADDR x, GM_ADDR y)
    {
        source.SetGlobalBuffer((__gm__ T*)x);
        target.SetGlobalBuffer((__gm__ T*)y);
    }

    __aicore__ inline void Publish(uint32_t count)
    {
        PipeBarrier<PIPE_ALL>();
        DataCopy(target, local, count);
    }

    GlobalTensor<T> source, target;
    LocalTensor<T> local{TPosition::VECIN, 0, 256};
};

extern "C" __global__ __aicore__ void strided(GM_ADDR x, GM_ADDR y)
{
    Ends<int32_t> ends(x, y);
    DataCopy(ends.local, ends.source[1], {2, 1, 1, 0});
    ends.Publish(16);
}

extern "C" __global__ __aicore__ void padded(GM_ADDR x, GM_ADDR y)
{
    Ends<int32_t> ends(x, y);
    DataCopyPad(ends.local, ends.source[1], {1, 12, 0, 0, 0}, {true, 2, 1, -1});
    SetPadValue<int32_t>(-2);
    DataCopyPad(ends.local[8], ends.source[4], {1, 8, 0, 0}, {false, 0, 1, 0});
    ends.Publish(16);
}

extern "C" __global__ __aicore__ void padded_wide(GM_ADDR x, GM_ADDR y)
{
    Ends<int64_t> ends(x, y);
    DataCopyPad(ends.local, ends.source[1], {2, 8, 8, 0, 0}, {true, 1, 0, 0});
    ends.Publish(8);
}

extern "C" __global__ __aicore__ void filled_wide(GM_ADDR y)
{
    Ends<int64_t> ends(y, y);
    InitGlobalMemory(ends.target[1], 38, -5000000000);
    // Generic kernels hold such dead calls.
    if (sizeof(int64_t) == 4) {
        SetAtomicAdd<int64_t>();
    }
}

extern "C" __global__ __aicore__ void exact(GM_ADDR x, GM_ADDR y)
{
    Ends<int32_t> ends(x, y);
    DataCopyPad(ends.local, ends.source[1], {3, 12, 0, 0, 0}, DataCopyPadExtParams<int32_t>());
    PipeBarrier<PIPE_ALL>();
    DataCopyPad(ends.target[1], ends.local, {3, 12, 0, 8});
}

extern "C" __global__ __aicore__ void sliced(GM_ADDR x, GM_ADDR y)
{
    Ends<int32_t> ends(x, y);
    const SliceInfo from[] = {{3, 10, 0, 1, 11}, {1, 3, 1, 1, 4}}, to[] = {{0, 7, 0, 1, 8}, {0, 1, 0, 1, 2}};
    DataCopy(ends.local, ends.source, to, from, 2);
    ends.Publish(16);
}

extern "C" __global__ __aicore__ void atomics(GM_ADDR x, GM_ADDR y)
{
    Ends<int32_t> ends(x, y);
    DataCopy(ends.local, ends.source, 32);
    SetAtomicAdd<int32_t>();
    ends.Publish(16);
    ends.Publish(16);
    SetAtomicMax<int32_t>();
    ends.local = ends.local[8];
    ends.Publish(16);
    SetAtomicNone();
    ends.local = ends.local[16];
    ends.Publish(8);
}

extern "C" __global__ __aicore__ void filled(GM_ADDR x, GM_ADDR y)
{
    Ends<int32_t> ends(x, y);
    InitOutput(ends.target[1], 10, 7);
    Ends<uint8_t> bytes(x, y);
    InitGlobalMemory(bytes.target[48], 5, 1);
}

// The filler after an unpadded burst is not the kernel's to use.
extern "C" __global__ __aicore__ void shows_filler(GM_ADDR x, GM_ADDR y)
{
    Ends<int32_t> ends(x, y);
    DataCopyPad(ends.local, ends.source[5], {1, 8, 0, 0, 0}, DataCopyPadExtParams<int32_t>());
    ends.Publish(8);
}
