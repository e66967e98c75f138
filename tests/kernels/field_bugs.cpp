// Faults that were reported from real chips, each in its smallest form. `repaired` switches the repair on.
#include "hazard_parts.h"

// PTOAS #915.
KERNEL one_word_each(GM_ADDR out, bool repaired)
{
    View(out).SetValue(GetBlockIdx() * (repaired ? 16 : 1), GetBlockIdx() + 1);
}

// vllm-ascend #14412: the same layout is sound when DMA writes it.
KERNEL one_word_each_by_dma(GM_ADDR out, bool repaired)
{
    TPipe pipe;
    LocalTensor<int32_t> number = Scratch(pipe, 8);
    number.SetValue(0, GetBlockIdx() + 1);
    DataCopyPad(View(out)[GetBlockIdx()], number, DataCopyExtParams{1, 4, 0, 0, 0});
}

// pypto #2513.
KERNEL interleaved_fill(GM_ADDR out, bool repaired)
{
    const int64_t run = repaired ? 16 : 1;
    for (int64_t start = GetBlockIdx() * run; start < 64; start += GetBlockNum() * run) {
        for (int64_t i = start; i < start + run; ++i) {
            View(out).SetValue(i, 1);
        }
    }
}

// pypto #2005.
KERNEL store_after_dma(GM_ADDR out, bool repaired)
{
    TPipe pipe;
    LocalTensor<int32_t> fill = Scratch(pipe, 16);
    for (uint32_t i = 0; i < 256; ++i) {
        GlobalTensor<int32_t> line = View(out)[16 * i];
        Duplicate(fill, line.GetValue(0) - 1, 16);
        PipeBarrier<PIPE_ALL>();
        DataCopy(line, fill, 16);
        PipeBarrier<PIPE_ALL>();
        if (repaired) {
            Flush(line);
        }
        for (uint32_t word = 0; word < 4; ++word) {
            line.SetValue(word, 7);
        }
        Flush(line);
    }
}

// The atomic probes of hengliao1972/simpler.
KERNEL dirty_across_handshake(GM_ADDR out, bool repaired)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIV_1_0);
    if (GetBlockIdx() == 0) {
        View(out).SetValue(1, 11);
        if (repaired) {
            Publish(View(out));
        }
    }
    SyncAll();
    if (GetBlockIdx() == 1) {
        WriteGmByPassDCache<int32_t>((__gm__ int32_t*)out, 22);
        DataSyncBarrier<MemDsbT::DDR>();
    }
    SyncAll();
    Flush(View(out));
}

// The same probes.
KERNEL read_again(GM_ADDR out, bool repaired)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIV_1_0);
    GlobalTensor<int32_t> box = View(out);
    const int32_t before = GetBlockIdx() == 1 ? box.GetValue(0) : 0;
    SyncAll();
    if (GetBlockIdx() == 0) {
        WriteGmByPassDCache<int32_t>((__gm__ int32_t*)out, 42);
        DataSyncBarrier<MemDsbT::DDR>();
    }
    SyncAll();
    if (GetBlockIdx() == 1) {
        if (repaired) {
            Flush(box);
        }
        box.SetValue(16, before + box.GetValue(0));
    }
}

// PTOAS #696: two launches, with no flush at exit.
KERNEL count_out(GM_ADDR out, bool repaired)
{
    View(out).SetValue(0, 42);
    if (repaired) {
        Publish(View(out));
    }
}

KERNEL count_in(GM_ADDR out)
{
    if (GetBlockIdx() == 1) {
        WriteGmByPassDCache<int32_t>((__gm__ int32_t*)out + 16, View(out).GetValue(0));
    }
}

// simpler #667: the poll caches the line before the second word is written.
KERNEL word_behind_poll(GM_ADDR out, bool repaired)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIV_1_0);
    GlobalTensor<int32_t> line = View(out);
    if (GetBlockIdx() == 0) {
        WriteGmByPassDCache<int32_t>((__gm__ int32_t*)out, 1);
        SyncAll();
        WriteGmByPassDCache<int32_t>((__gm__ int32_t*)out + 2, 42);
        DataSyncBarrier<MemDsbT::DDR>();
        SyncAll();
        return;
    }
    do {
        Flush(line);
    } while (line.GetValue(0) == 0);
    SyncAll();
    SyncAll();
    if (repaired) {
        Flush(line);
    }
    line.SetValue(16, line.GetValue(2));
}

// tilelang-ascend #1660.
KERNEL forward_flags_only(GM_ADDR out, bool repaired)
{
    TPipe pipe;
    LocalTensor<int32_t> tile = Scratch(pipe, 64);
    for (uint32_t start = 0; start < 256; start += 64) {
        DataCopy(tile, View(out)[start], 64);
        Order<HardEvent::MTE2_V>();
        Adds(tile, tile, 1, 64);
        Order<HardEvent::V_MTE3>();
        DataCopy(View(out)[start], tile, 64);
        if (repaired) {
            Order<HardEvent::MTE3_MTE2>();
        }
    }
}

// vllm-ascend #5808.
KERNEL released_too_early(GM_ADDR out, bool repaired)
{
    TPipe pipe;
    LocalTensor<int32_t> input = Scratch(pipe, 64);
    LocalTensor<int32_t> result = Scratch(pipe, 64);
    Duplicate(input, 1, 64);
    if (!repaired) {
        SetFlag<HardEvent::V_MTE2>(EVENT_ID0);
    }
    Adds(result, input, 1, 64);
    if (repaired) {
        SetFlag<HardEvent::V_MTE2>(EVENT_ID0);
    }
    WaitFlag<HardEvent::V_MTE2>(EVENT_ID0);
    DataCopy(input, View(out)[64], 64);
    Order<HardEvent::V_MTE3>();
    DataCopy(View(out), result, 64);
}

// vllm-ascend #15181, with automatic sync off.
KERNEL reduce_then_get(GM_ADDR out, bool repaired)
{
    TPipe pipe;
    LocalTensor<float> values = Scratch<float>(pipe, 64);
    LocalTensor<float> sum = Scratch<float>(pipe, 8);
    Duplicate(values, 1.0f, 64);
    PipeBarrier<PIPE_V>();
    WholeReduceSum(sum, values, 64, 1, 1, 1, 8);
    PipeBarrier<PIPE_V>();
    if (repaired) {
        Order<HardEvent::V_S>();
    }
    View(out).SetValue(0, static_cast<int32_t>(sum.GetValue(0)));
}

// PTOAS #861.
KERNEL index_by_pointer(GM_ADDR out, bool repaired)
{
    TPipe pipe;
    LocalTensor<int32_t> indices = Scratch(pipe, 16);
    DataCopy(indices, View(out), 16);
    if (repaired) {
        Order<HardEvent::MTE2_S>();
    }
    View(out).SetValue(16, ((__ubuf__ int32_t*)indices.GetPhyAddr())[3]);
}

// vllm-ascend #9720, with automatic sync off.
KERNEL dependent_vector_calls(GM_ADDR out, bool repaired)
{
    TPipe pipe;
    LocalTensor<int32_t> tile = Scratch(pipe, 64);
    Duplicate(tile, 20, 64);
    if (repaired) {
        PipeBarrier<PIPE_V>();
    }
    Adds(tile, tile, 22, 64);
    Order<HardEvent::V_MTE3>();
    DataCopy(View(out), tile, 64);
}

// tilelang-ascend #1660.
KERNEL event_nine(GM_ADDR out, bool repaired)
{
    SetFlag<HardEvent::MTE2_V>(repaired ? 1 : 9);
    WaitFlag<HardEvent::MTE2_V>(repaired ? 1 : 9);
}

// pypto #1935.
KERNEL early_return(GM_ADDR out, bool repaired)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIV_1_0);
    if (GetBlockIdx() == 3 && !repaired) {
        return;
    }
    SyncAll();
}

// vllm-ascend #11940.
KERNEL four_words(GM_ADDR out, bool repaired)
{
    TPipe pipe;
    LocalTensor<int32_t> tile = Scratch(pipe, 8);
    Duplicate(tile, 5, 8);
    Order<HardEvent::V_MTE3>();
    if (repaired) {
        DataCopyPad(View(out), tile, DataCopyExtParams{1, 16, 0, 0, 0});
    } else {
        DataCopy(View(out), tile, 4);
    }
}

// vllm-ascend #6707.
KERNEL operand_off_block(GM_ADDR out, bool repaired)
{
    TPipe pipe;
    Duplicate(Scratch(pipe, 64)[repaired ? 8 : 1], 0, 8);
}
