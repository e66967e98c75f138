// One kernel for each finding that the reported faults do not cover.
#include "hazard_parts.h"

struct Tile {
    TPipe pipe;
    TBuf<TPosition::VECCALC> staging;
    LocalTensor<int32_t> values;

    __aicore__ Tile()
    {
        pipe.InitBuffer(staging, 256);
        values = staging.Get<int32_t>();
        Duplicate(values, 1, 32);
        PipeBarrier<PIPE_ALL>();
    }
};

static __aicore__ __attribute__((noinline)) void Emit(GM_ADDR out, const Tile& tile, uint32_t count)
{
    DataCopy(View(out), tile.values, count);
}

KERNEL same_bytes(GM_ADDR out)
{
    const Tile tile;
    tile.values.SetValue(0, GetBlockIdx());
    Emit(out, tile, 8);
}

KERNEL past_the_end(GM_ADDR out)
{
    Emit(out, Tile(), 32);
}

KERNEL into_the_padding(GM_ADDR out)
{
    DataCopy(Tile().values, View(out), 24);
}

KERNEL past_a_local_buffer(GM_ADDR out)
{
    Tile tile;
    Duplicate(tile.values, 0, 72);
}

KERNEL wild_pointer(GM_ADDR out)
{
    ((__gm__ int32_t*)out)[1ull << 36] = 1;
}

KERNEL never_written(GM_ADDR out)
{
    Tile tile;
    DataCopy(View(out), tile.values[32], 8);
}

KERNEL out_of_memory(GM_ADDR out)
{
    Tile tile;
    Scratch(tile.pipe, 50000);
}

KERNEL empty_queue(GM_ADDR out)
{
    TPipe pipe;
    TQue<TPosition::VECIN, 1> queue;
    pipe.InitBuffer(queue, 1, 32);
    queue.DeQue<int32_t>();
}

KERNEL store_then_dma_read(GM_ADDR out)
{
    Tile tile;
    View(out).SetValue(0, 1);
    PipeBarrier<PIPE_ALL>();
    DataCopy(tile.values, View(out), 8);
}

KERNEL flush_with_no_barrier(GM_ADDR out)
{
    Tile tile;
    View(out).SetValue(0, 1);
    Flush(View(out));
    PipeBarrier<PIPE_ALL>();
    DataCopy(tile.values, View(out), 8);
}

KERNEL flushing_is_no_cure(GM_ADDR out)
{
    View<uint64_t>(out).SetValue(GetBlockIdx(), -1);
    Publish(View(out));
}

KERNEL crossed_waits(GM_ADDR out)
{
    WaitFlag<HardEvent::MTE2_V>(EVENT_ID0);
    SetFlag<HardEvent::V_MTE2>(EVENT_ID0);
    WaitFlag<HardEvent::V_MTE2>(EVENT_ID0);
    SetFlag<HardEvent::MTE2_V>(EVENT_ID0);
}

KERNEL wait_with_no_set(GM_ADDR out)
{
    WaitFlag<HardEvent::MTE3_V>(EVENT_ID1);
}

KERNEL cached_poll(GM_ADDR out)
{
    while (*(volatile __gm__ int32_t*)out == 0) {
    }
}

KERNEL too_many_blocks(GM_ADDR out)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIV_1_0);
    SyncAll();
}

KERNEL left_set(GM_ADDR out)
{
    SetFlag<HardEvent::V_MTE2>(EVENT_ID2);
}

KERNEL endless(GM_ADDR out)
{
    for (volatile __gm__ uint64_t* counter = (__gm__ uint64_t*)out;; *counter = *counter + 1) {}
}

static __aicore__ __attribute__((noinline)) int32_t Descend(volatile int32_t* above)
{
    volatile int32_t here = *above;
    return here < 0 ? 0 : Descend(&here) + here;
}

KERNEL runaway_recursion(GM_ADDR out)
{
    volatile int32_t top = 1;
    View(out).SetValue(0, Descend(&top));
}

KERNEL too_many_rows(GM_ADDR out)
{
    DataCopy(View(out), Tile().values, DataCopyParams{5000, 1, 0, 0});
}

KERNEL failed_assertion(GM_ADDR out)
{
    assert(View(out).GetValue(0) == 7, "the first word is %d", View(out).GetValue(0));
}

KERNEL one_past_the_last(GM_ADDR out)
{
    View(out).SetValue(0, View(out).GetValue(32));
}

KERNEL no_global_buffer(GM_ADDR out)
{
    GlobalTensor<int32_t> forgotten;
    forgotten.SetValue(3, 1);
}

KERNEL set_twice(GM_ADDR out)
{
    SetFlag<HardEvent::V_MTE3>(EVENT_ID0);
    SetFlag<HardEvent::V_MTE3>(EVENT_ID0);
    WaitFlag<HardEvent::V_MTE3>(EVENT_ID0);
    WaitFlag<HardEvent::V_MTE3>(EVENT_ID0);
}

KERNEL dequeued_twice(GM_ADDR out)
{
    TPipe pipe;
    TQue<TPosition::VECOUT, 1> queue;
    pipe.InitBuffer(queue, 1, 32);
    const LocalTensor<int32_t> sevens = queue.AllocTensor<int32_t>();
    Duplicate(sevens, 7, 8);
    queue.EnQue(sevens);
    queue.DeQue<int32_t>();
    DataCopy(View(out), queue.DeQue<int32_t>(), 8);
}

KERNEL shared_counter(GM_ADDR out)
{
    View(out).SetValue(0, View(out).GetValue(0) + 1);
}

KERNEL floats_on_one_line(GM_ADDR out)
{
    View<float>(out).SetValue(GetBlockIdx(), 1.0f);
}

KERNEL barrier_in_the_wrong_place(GM_ADDR out)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIV_1_0);
    SyncAll();
    WriteGmByPassDCache<int32_t>((__gm__ int32_t*)out + GetBlockIdx(), 1);
    DataSyncBarrier<MemDsbT::DDR>();
    if (GetBlockIdx() == 0) {
        View(out).SetValue(16, View(out).GetValue(1));
    }
}
