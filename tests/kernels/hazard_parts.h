// What the kernels that provoke findings share.
#pragma once
#include "kernel_operator.h"
using namespace AscendC;

#define KERNEL extern "C" __global__ __aicore__ void

template <typename T = int32_t>
__aicore__ inline GlobalTensor<T> View(GM_ADDR address)
{
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer((__gm__ T*)address);
    return tensor;
}

template <typename T = int32_t>
__aicore__ inline LocalTensor<T> Scratch(TPipe& pipe, uint32_t count)
{
    TBuf<TPosition::VECCALC> buffer;
    pipe.InitBuffer(buffer, count * sizeof(T));
    return buffer.Get<T>();
}

template <HardEvent event>
__aicore__ inline void Order()
{
    SetFlag<event>(EVENT_ID0);
    WaitFlag<event>(EVENT_ID0);
}

template <typename T>
__aicore__ inline void Flush(const GlobalTensor<T>& line)
{
    DataCacheCleanAndInvalid<T, CacheLine::SINGLE_CACHE_LINE, DcciDst::CACHELINE_OUT>(line);
}

template <typename T>
__aicore__ inline void Publish(const GlobalTensor<T>& line)
{
    Flush(line);
    DataSyncBarrier<MemDsbT::DDR>();
}
