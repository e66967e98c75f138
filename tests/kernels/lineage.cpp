// Kernels whose values take a way worth explaining.
#include "kernel_operator.h"
using namespace AscendC;

constexpr int32_t TILE = 64;

struct Tiles {
    TPipe pipe;
    TBuf<> first, second, third;

    __aicore__ Tiles()
    {
        pipe.InitBuffer(first, TILE * sizeof(float));
        pipe.InitBuffer(second, TILE * sizeof(float));
        pipe.InitBuffer(third, TILE * sizeof(float));
    }
};

__aicore__ inline GlobalTensor<float> At(GM_ADDR buffer, int32_t start)
{
    GlobalTensor<float> tensor;
    tensor.SetGlobalBuffer((__gm__ float*)buffer + start);
    return tensor;
}

// z = 2 x + y, four tiles to a block. Only `count` elements of each tile are stored, and `wrongBlock` triples x.
extern "C" __global__ __vector__ void axpy(GM_ADDR x, GM_ADDR y, GM_ADDR z, int32_t count, int32_t wrongBlock)
{
    Tiles tiles;
    const LocalTensor<float> a = tiles.first.Get<float>(), b = tiles.second.Get<float>(), c = tiles.third.Get<float>();
    for (int32_t tile = 0; tile < 4; ++tile) {
        const int32_t start = (4 * GetBlockIdx() + tile) * TILE;
        DataCopy(a, At(x, start), TILE);
        DataCopy(b, At(y, start), TILE);
        PipeBarrier<PIPE_ALL>();
        Muls(a, a, GetBlockIdx() == wrongBlock ? 3.0f : 2.0f, TILE);
        PipeBarrier<PIPE_V>();
        Add(c, a, b, TILE);
        PipeBarrier<PIPE_ALL>();
        DataCopy(At(z, start), c, count);
        PipeBarrier<PIPE_ALL>();
    }
}

// Each block puts the sum of its tile of x into `sums`. Block 0 then gives them in reverse, with a 7 in front.
extern "C" __global__ __vector__ void relay(GM_ADDR x, GM_ADDR sums, GM_ADDR z)
{
    Tiles tiles;
    const LocalTensor<float> a = tiles.first.Get<float>(), b = tiles.second.Get<float>();
    const LocalTensor<uint32_t> offsets = tiles.third.Get<uint32_t>();
    DataCopy(a, At(x, TILE * GetBlockIdx()), TILE);
    Duplicate(b, 0.0f, 8);
    PipeBarrier<PIPE_ALL>();
    WholeReduceSum(b, a, TILE, 1, 1, 1, 8);
    PipeBarrier<PIPE_ALL>();
    DataCopy(At(sums, 8 * GetBlockIdx()), b, 8);
    SyncAll();
    if (GetBlockIdx() == 0) {
        DataCopy(a, At(sums, 0), TILE);
        for (int32_t at = 0; at < 8; ++at) {
            offsets.SetValue(at, (7 - at) * 8 * sizeof(float));
        }
        PipeBarrier<PIPE_ALL>();
        Gather(b, a, offsets, 0, 8);
        PipeBarrier<PIPE_ALL>();
        b.SetValue(0, 7.0f);
        PipeBarrier<PIPE_ALL>();
        DataCopy(At(z, 0), b, 8);
    }
}

// z[i] = 3 * x[i] + the sum of y, by way of a word of UB.
extern "C" __global__ __aicore__ void by_hand(__gm__ int32_t* x, __gm__ int32_t* y, __gm__ int32_t* z, uint32_t terms)
{
    LocalTensor<int32_t> kept(TPosition::VECCALC, 0, 8);
    int32_t sum = 0;
    for (uint32_t index = 0; index < terms; ++index) {
        sum += y[index];
    }
    kept.SetValue(0, sum);
    for (uint32_t index = 0; index < 4; ++index) {
        z[index] = 3 * x[index] + kept.GetValue(0);
    }
}
