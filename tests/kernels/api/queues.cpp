// Correct and incorrect uses of queues and allocators. The correct ones copy TILES tiles from `x` to `y`.
#include "kernel_operator.h"
using namespace AscendC;

constexpr uint32_t TILE = 64, TILES = 6, BYTES = TILE * sizeof(int32_t);
using Tile = LocalTensor<int32_t>;

__aicore__ inline GlobalTensor<int32_t> TileOf(GM_ADDR buffer, uint32_t tile)
{
    GlobalTensor<int32_t> tensor;
    tensor.SetGlobalBuffer((__gm__ int32_t*)buffer + tile * TILE);
    return tensor;
}

template <typename Queue>
__aicore__ inline void Load(Queue& queue, GM_ADDR x, uint32_t tile)
{
    Tile local = queue.template AllocTensor<int32_t>();
    DataCopy(local, TileOf(x, tile), TILE);
    queue.EnQue(local);
}

template <typename Queue>
__aicore__ inline void Store(Queue& queue, GM_ADDR y, uint32_t tile)
{
    Tile local = queue.template DeQue<int32_t>();
    DataCopy(TileOf(y, tile), local, TILE);
    queue.FreeTensor(local);
}

template <int32_t depth>
using Through = TQueBind<TPosition::VECIN, TPosition::VECOUT, depth>;

extern "C" __global__ __aicore__ void deep_queue(GM_ADDR x, GM_ADDR y)
{
    TPipe pipe;
    Through<3> queue;
    pipe.InitBuffer(queue, 3, BYTES);
    for (uint32_t tile = 0; tile < TILES + 2; ++tile) {
        if (tile < TILES) {
            Load(queue, x, tile);
        }
        assert(queue.VacantInQue() == (tile < 2 || tile >= TILES) && queue.HasIdleBuffer() == queue.VacantInQue());
        if (tile >= 2) {
            Store(queue, y, tile - 2);
        }
    }
    assert(!queue.HasTensorInQue());
}

extern "C" __global__ __aicore__ void in_place(GM_ADDR x, GM_ADDR y)
{
    TPipe pipe;
    TQue<TPosition::VECIN, 0> in;
    TQue<TPosition::VECOUT, 0> out;
    pipe.InitBuffer(in, Std::make_tuple(1024, BYTES), Std::make_tuple(0, BYTES));
    pipe.InitBuffer(out, Std::make_tuple(4096, BYTES));
    Tile a, b;
    for (uint32_t tile = 0; tile < TILES; ++tile) {
        in.AllocTensor(a);
        assert(a.GetPhyAddr() == (tile % 2 == 0 ? 1024 : 0));
        DataCopy(a, TileOf(x, tile), TILE);
        in.EnQue(a);
        in.DeQue(a);
        out.AllocTensor(b);
        DataCopy(b, a, TILE);
        in.FreeTensor(a);
        out.EnQue(b);
        out.DeQue(b);
        DataCopy(TileOf(y, tile), b, TILE);
        out.FreeTensor(b);
    }
}

extern "C" __global__ __aicore__ void staged(GM_ADDR x, GM_ADDR y)
{
    TPipe pipe;
    Through<1> queue;
    pipe.InitBuffer(queue, 2, 2 * BYTES);
    for (uint32_t tile = 0; tile < TILES; ++tile) {
        Tile local = queue.AllocTensor<int32_t>();
        DataCopy(local, TileOf(x, tile), TILE);
        local.SetUserTag(tile);
        queue.EnQue<TPosition::GM, TPosition::VECIN>(local);
        local = queue.DeQue<TPosition::GM, TPosition::VECIN, int32_t>();
        DataCopy(local[TILE], local, TILE);
        queue.EnQue<TPosition::VECOUT, TPosition::GM>(local);
        local = queue.DeQue<TPosition::VECOUT, TPosition::GM, int32_t>();
        DataCopy(TileOf(y, local.GetUserTag()), local[TILE], TILE);
        queue.FreeTensor(local);
    }
}

extern "C" __global__ __aicore__ void shared_pools(GM_ADDR x, GM_ADDR y)
{
    TPipe pipe;
    TBufPool<TPosition::VECCALC> first, second;
    Through<1> small, large;
    pipe.InitBufPool(first, 3 * BYTES);
    pipe.InitBufPool(second, 3 * BYTES, first);
    first.InitBuffer(small, 2, BYTES);
    for (uint32_t tile = 0; tile < TILES; tile += 2) {
        Load(small, x, tile);
        Store(small, y, tile);
        first.Reset();
        second.InitBuffer(large, 2, BYTES + 32);
        Load(large, x, tile + 1);
        Store(large, y, tile + 1);
        second.Reset();
    }
}

// Places a queue's buffers from the top down.
struct ReversePool {
    template <typename Queue>
    __aicore__ inline void InitBuffer(Queue& queue, uint8_t count, uint32_t bytes)
    {
        const TBufHandle handle = GetBufHandle(GetCurBufSize());
        queue.InitStartBufHandle(handle, count, bytes);
        for (uint32_t i = 0; i < count; ++i) {
            queue.InitBufHandle(this, i, handle, GetCurAddr() + (count - 1 - i) * bytes, bytes);
        }
        SetCurAddr(GetCurAddr() + count * bytes);
        SetCurBufSize(GetCurBufSize() + count);
    }

    EXTERN_IMPL_BUFPOOL(ReversePool, TPosition::VECCALC, 2);
};

// The tiles reach `y` by way of the SPM buffer.
extern "C" __global__ __aicore__ void own_pool(GM_ADDR x, GM_ADDR y)
{
    TPipe pipe;
    ReversePool pool;
    Through<1> queue;
    pipe.InitBufPool(pool, 2 * BYTES);
    pool.InitBuffer(queue, 2, BYTES);
    pipe.InitSpmBuffer(TileOf(y, 0), TILES * BYTES);
    for (uint32_t tile = 0; tile < TILES; ++tile) {
        Load(queue, x, tile);
        Tile local = queue.DeQue<int32_t>();
        assert(local.GetPhyAddr() == (tile + 1) % 2 * BYTES);
        pipe.WriteSpmBuffer(local, TILE, tile * BYTES);
        pipe.ReadSpmBuffer(local, {1, 1, 0, 0}, 32);
        assert(local.GetValue(0) == 8);
        queue.FreeTensor(local);
    }
}

// Each round takes most of UB and 12 of the 64 buffers, and leaves tensors allocated and queued.
extern "C" __global__ __aicore__ void untidy_rounds(GM_ADDR x, GM_ADDR y)
{
    TPipe pipe;
    for (uint32_t tile = 0; tile < TILES; ++tile) {
        Through<1> queue;
        pipe.InitBuffer(queue, 12, 15 * 1024 + 32 * tile);
        Load(queue, x, tile);
        Store(queue, y, tile);
        queue.AllocTensor<int32_t>();
        Load(queue, x, tile);
        if (tile == 0) {
            pipe.Destroy();
            pipe.Init();
        } else if (tile + 1 < TILES) {
            pipe.Reset();
        }
    }
}

extern "C" __global__ __aicore__ void static_tensors(GM_ADDR x, GM_ADDR y)
{
    InitSocState();
    LocalMemAllocator<> allocator;
    allocator.Alloc<half, 3>();
    Tile local = allocator.Alloc<TPosition::VECIN, int32_t>(TILES * TILE);
    assert(local.GetPhyAddr() == 32 && allocator.GetCurAddr() == 32 + TILES * BYTES);
    Tile rest;
    assert((PopStackBuffer<int32_t, TPosition::LCM>(rest)) && rest.GetPhyAddr() == allocator.GetCurAddr());
    DataCopy(local, TileOf(x, 0), TILES * TILE);
    TQueSync<PIPE_MTE2, PIPE_MTE3> loaded;
    loaded.SetFlag(0);
    loaded.WaitFlag(0);
    DataCopy(TileOf(y, 0), Tile(TPosition::VECOUT, 32, TILES * TILE), TILES * TILE);
}

extern "C" __global__ __aicore__ void event_ids(GM_ADDR x, GM_ADDR y)
{
    constexpr HardEvent event = HardEvent::MTE2_MTE3;
    TPipe pipe;
    Through<1> queue;
    pipe.InitBuffer(queue, 1, BYTES);
    assert(pipe.FetchEventID(event) == 0 && pipe.AllocEventID<event>() == 0 && pipe.AllocEventID<event>() == 1);
    GetTPipePtr()->ReleaseEventID<event>(0);
    for (uint32_t tile = 0; tile < TILES; ++tile) {
        Load(queue, x, tile);
        assert(pipe.FetchEventID<event>() == 2 && pipe.FetchEventID(HardEvent::V_S) == 0);
        Store(queue, y, tile);
        queue.FreeAllEvent();
        assert(pipe.FetchEventID(event) == 0 && pipe.FetchEventID(HardEvent::MTE3_MTE2) == 0);
    }
}

// Breaks the rule with this number.
extern "C" __global__ __aicore__ void misuse(uint32_t rule)
{
    TPipe pipe;
    TQue<TPosition::VECIN, 1> queue, unused;
    TQue<TPosition::VECOUT, 1> other;
    TBufPool<TPosition::VECCALC> pool, sharer;
    pipe.InitBuffer(queue, 2, BYTES);
    pipe.InitBufPool(pool, BYTES);
    Tile a = queue.AllocTensor<int32_t>(), b = queue.AllocTensor<int32_t>();
    switch (rule) {
        case 0: pipe.InitBuffer(other, 2, 96 * 1024); break; // @rule0
        case 1: queue.AllocTensor<int32_t>(); break; // @rule1
        case 2: queue.EnQue(a), queue.EnQue(b); break; // @rule2
        case 3: queue.DeQue<int32_t>(); break; // @rule3
        case 4: queue.FreeTensor(a), queue.FreeTensor(a); break; // @rule4
        case 5: other.FreeTensor(a); break; // @rule5
        case 6: unused.AllocTensor<int32_t>(); break; // @rule6
        case 7: pipe.InitBuffer(other, 63, 32); break; // @rule7
        case 8: for (int i = 0; i < 9; ++i) pipe.AllocEventID<HardEvent::V_S>(); break; // @rule8
        case 9: pipe.InitBufPool(sharer, 2 * BYTES, pool); break; // @rule9
        case 10: queue.EnQue(a), queue.FreeTensor(a); break; // @rule10
    }
}
