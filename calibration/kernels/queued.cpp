// Element-wise kernels over TPipe and TQue. Most read their sizes from GM, as operators do.
#include "kernel_operator.h"
using namespace AscendC;

struct Sizes {
    uint32_t total, tile, buffers;
};

template <typename T>
class Input {
public:
    __aicore__ inline Input(TPipe& pipe, GM_ADDR data, uint32_t buffers, uint32_t tile)
    {
        global.SetGlobalBuffer((__gm__ T*)data);
        pipe.InitBuffer(queue, buffers, tile * sizeof(T));
    }

    __aicore__ inline void Fetch(uint32_t at, uint32_t count)
    {
        const LocalTensor<T> tile = queue.template AllocTensor<T>();
        const DataCopyExtParams shape{1, static_cast<uint32_t>(count * sizeof(T)), 0, 0, 0};
        DataCopyPad(tile, global[at], shape, DataCopyPadExtParams<T>{false, 0, 0, 0});
        queue.EnQue(tile);
    }

    __aicore__ inline LocalTensor<T> Take() { return queue.template DeQue<T>(); }
    __aicore__ inline void Free(LocalTensor<T> tile) { queue.FreeTensor(tile); }

private:
    GlobalTensor<T> global;
    TQue<TPosition::VECIN, 1> queue;
};

class Output {
public:
    __aicore__ inline Output(TPipe& pipe, GM_ADDR data, uint32_t buffers, uint32_t tile)
    {
        global.SetGlobalBuffer((__gm__ half*)data);
        pipe.InitBuffer(queue, buffers, tile * sizeof(half));
    }

    // Lets `compute` fill a tile from the fetched `inputs`, and stores it.
    template <typename Compute, typename... Inputs>
    __aicore__ inline void Produce(uint32_t at, uint32_t count, Compute compute, Inputs&... inputs)
    {
        const auto fill = [&](auto... sources) __attribute__((always_inline)) {
            const LocalTensor<half> result = queue.AllocTensor<half>();
            compute(result, sources...);
            queue.EnQue(result);
            (inputs.Free(sources), ...);
        };
        fill(inputs.Take()...);
        LocalTensor<half> tile = queue.DeQue<half>();
        DataCopyPad(global[at], tile, DataCopyExtParams{1, static_cast<uint32_t>(count * sizeof(half)), 0, 0, 0});
        queue.FreeTensor(tile);
    }

private:
    GlobalTensor<half> global;
    TQue<TPosition::VECOUT, 1> queue;
};

// Every block but the last has the same number of whole tiles.
template <typename Body>
__aicore__ inline void ForEachTile(Sizes sizes, Body body)
{
    const uint32_t share = Ceil(sizes.total / sizes.tile, GetBlockNum()) * sizes.tile, begin = share * GetBlockIdx();
    for (uint32_t at = begin; at < begin + share && at < sizes.total; at += sizes.tile) {
        body(at);
    }
}

template <typename Compute, typename... Inputs>
__aicore__ inline void Stream(Sizes sizes, Output& output, Compute compute, Inputs&... inputs)
{
    ForEachTile(sizes, [&](uint32_t at) {
        (inputs.Fetch(at, sizes.tile), ...);
        output.Produce(at, sizes.tile, compute, inputs...);
    });
}

extern "C" __global__ __vector__ void add_two(GM_ADDR a, GM_ADDR b, GM_ADDR y, Sizes sizes)
{
    TPipe pipe;
    Input<half> left(pipe, a, sizes.buffers, sizes.tile), right(pipe, b, sizes.buffers, sizes.tile);
    Output sum(pipe, y, sizes.buffers, sizes.tile);
    Stream(sizes, sum, [=](auto tile, auto a, auto b) { Add(tile, a, b, sizes.tile); }, left, right);
}

// The same with the TPipe as a member, beside the queues.
extern "C" __global__ __vector__ void add_two_in_class(GM_ADDR a, GM_ADDR b, GM_ADDR y, Sizes sizes)
{
    struct Kernel {
        __aicore__ inline Kernel(GM_ADDR a, GM_ADDR b, GM_ADDR y, uint32_t buffers, uint32_t tile)
            : left(pipe, a, buffers, tile), right(pipe, b, buffers, tile), sum(pipe, y, buffers, tile)
        {
        }

        TPipe pipe;
        Input<half> left, right;
        Output sum;
    } kernel(a, b, y, sizes.buffers, sizes.tile);
    Stream(sizes, kernel.sum, [=](auto tile, auto a, auto b) { Add(tile, a, b, sizes.tile); }, kernel.left, kernel.right);
}

extern "C" __global__ __vector__ void add_four(
    GM_ADDR a, GM_ADDR b, GM_ADDR c, GM_ADDR d, GM_ADDR y, __gm__ Sizes* tiling)
{
    const Sizes sizes = *tiling;
    TPipe pipe;
    Input<half> first(pipe, a, sizes.buffers, sizes.tile), second(pipe, b, sizes.buffers, sizes.tile);
    Input<half> third(pipe, c, sizes.buffers, sizes.tile), fourth(pipe, d, sizes.buffers, sizes.tile);
    TBuf<TPosition::VECCALC> scratch;
    pipe.InitBuffer(scratch, sizes.tile * sizeof(half));
    Output sum(pipe, y, sizes.buffers, sizes.tile);
    const auto add = [&](auto tile, auto a, auto b, auto c, auto d) {
        const LocalTensor<half> partial = scratch.Get<half>();
        Add(partial, a, b, sizes.tile);
        Add(partial, partial, c, sizes.tile);
        Add(tile, partial, d, sizes.tile);
    };
    Stream(sizes, sum, add, first, second, third, fourth);
}

extern "C" __global__ __vector__ void relu(GM_ADDR a, GM_ADDR y, __gm__ Sizes* tiling)
{
    const Sizes sizes = *tiling;
    TPipe pipe;
    Input<half> input(pipe, a, sizes.buffers, sizes.tile);
    Output output(pipe, y, sizes.buffers, sizes.tile);
    Stream(sizes, output, [=](auto tile, auto a) { Relu(tile, a, sizes.tile); }, input);
}

// Divides each row of 256 elements by one element of b.
extern "C" __global__ __vector__ void divide_rows(GM_ADDR a, GM_ADDR b, GM_ADDR y, __gm__ Sizes* tiling)
{
    constexpr uint32_t ROW = 256;
    const Sizes sizes = *tiling;
    TPipe pipe;
    Input<half> rows(pipe, a, sizes.buffers, sizes.tile), divisors(pipe, b, sizes.buffers, sizes.tile / ROW);
    Output quotients(pipe, y, sizes.buffers, sizes.tile);
    const auto divide = [=](auto tile, auto a, auto b) {
        for (uint32_t at = 0; at < sizes.tile; at += ROW) {
            const uint32_t count = sizes.tile - at < ROW ? sizes.tile - at : ROW;
            Duplicate(tile[at], b.GetValue(at / ROW), count);
            Div(tile[at], a[at], tile[at], count);
        }
    };
    ForEachTile(sizes, [&](uint32_t at) {
        rows.Fetch(at, sizes.tile);
        divisors.Fetch(at / ROW, sizes.tile / ROW);
        quotients.Produce(at, sizes.tile, divide, rows, divisors);
    });
}

// y = c ? a : b, on the scalar unit.
extern "C" __global__ __vector__ void choose(GM_ADDR c, GM_ADDR a, GM_ADDR b, GM_ADDR y, __gm__ Sizes* tiling)
{
    const Sizes sizes = *tiling;
    TPipe pipe;
    Input<uint8_t> conditions(pipe, c, sizes.buffers, sizes.tile);
    Input<half> ifSet(pipe, a, sizes.buffers, sizes.tile), ifClear(pipe, b, sizes.buffers, sizes.tile);
    Output chosen(pipe, y, sizes.buffers, sizes.tile);
    const auto select = [=](auto tile, auto c, auto a, auto b) {
        Cast(tile, c, RoundMode::CAST_NONE, sizes.tile);
        for (uint32_t i = 0; i < sizes.tile; ++i) {
            const float condition = tile.GetValue(i);
            const half set = a.GetValue(i), clear = b.GetValue(i);
            tile.SetValue(i, condition != 0.0f ? set : clear);
        }
    };
    Stream(sizes, chosen, select, conditions, ifSet, ifClear);
}

// Spreads each element of a over a row of y. Here a tile is one row.
extern "C" __global__ __vector__ void expand(GM_ADDR a, GM_ADDR y, __gm__ Sizes* tiling)
{
    const Sizes sizes = *tiling;
    TPipe pipe;
    Input<half> value(pipe, a, sizes.buffers, 1);
    Output rows(pipe, y, sizes.buffers, sizes.tile);
    const auto spread = [=](auto row, auto a) { Duplicate(row, a.GetValue(0), sizes.tile); };
    ForEachTile(sizes, [&](uint32_t at) {
        value.Fetch(at / sizes.tile, 1);
        rows.Produce(at, sizes.tile, spread, value);
    });
}
