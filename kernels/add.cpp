// z = x + y in half precision. The blocks take tiles in turn and stream them through UB.
//
// With two buffers to a queue, one tile is loaded while another is added and a third is stored. Compare:
//
//     aicsim run kernels/add.ron
//     aicsim run kernels/add.ron -D BUFFERS=1
#include "kernel_operator.h"
using namespace AscendC;

#ifndef BUFFERS
#define BUFFERS 2
#endif
#ifndef TILE
#define TILE 4096
#endif

class Adder {
public:
    __aicore__ Adder(TPipe& pipe, GM_ADDR x, GM_ADDR y, GM_ADDR z)
    {
        xGm.SetGlobalBuffer(reinterpret_cast<__gm__ half*>(x));
        yGm.SetGlobalBuffer(reinterpret_cast<__gm__ half*>(y));
        zGm.SetGlobalBuffer(reinterpret_cast<__gm__ half*>(z));
        pipe.InitBuffer(xQueue, BUFFERS, TILE * sizeof(half));
        pipe.InitBuffer(yQueue, BUFFERS, TILE * sizeof(half));
        pipe.InitBuffer(zQueue, BUFFERS, TILE * sizeof(half));
    }

    __aicore__ void CopyIn(uint32_t start, uint32_t count)
    {
        LocalTensor<half> x = xQueue.AllocTensor<half>();
        LocalTensor<half> y = yQueue.AllocTensor<half>();
        DataCopy(x, xGm[start], count);
        DataCopy(y, yGm[start], count);
        xQueue.EnQue(x);
        yQueue.EnQue(y);
    }

    __aicore__ void Compute(uint32_t count)
    {
        LocalTensor<half> x = xQueue.DeQue<half>();
        LocalTensor<half> y = yQueue.DeQue<half>();
        LocalTensor<half> z = zQueue.AllocTensor<half>();
        Add(z, x, y, count);
        zQueue.EnQue(z);
        xQueue.FreeTensor(x);
        yQueue.FreeTensor(y);
    }

    __aicore__ void CopyOut(uint32_t start, uint32_t count)
    {
        LocalTensor<half> z = zQueue.DeQue<half>();
        DataCopy(zGm[start], z, count);
        zQueue.FreeTensor(z);
    }

private:
    GlobalTensor<half> xGm, yGm, zGm;
    TQue<TPosition::VECIN, BUFFERS> xQueue, yQueue;
    TQue<TPosition::VECOUT, BUFFERS> zQueue;
};

// `length` is a multiple of 16, since DataCopy moves whole 32-byte blocks.
extern "C" __global__ __aicore__ void add(GM_ADDR x, GM_ADDR y, GM_ADDR z, uint32_t length)
{
    TPipe pipe;
    Adder adder(pipe, x, y, z);
    for (uint32_t start = GetBlockIdx() * TILE; start < length; start += GetBlockNum() * TILE) {
        const uint32_t count = length - start < TILE ? length - start : TILE;
        adder.CopyIn(start, count);
        adder.Compute(count);
        adder.CopyOut(start, count);
    }
}
