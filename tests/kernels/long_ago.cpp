// Hazards with a great many other accesses between their two sides. `repaired` switches the repair on.
#include "hazard_parts.h"

constexpr uint32_t LINES = 250000;

// Block 1 starts in the line where block 0 ends.
KERNEL shared_border(GM_ADDR out, bool repaired)
{
    const uint32_t first = GetBlockIdx() * (16 * LINES + (repaired ? 16 : 1));
    for (uint32_t line = 0; line <= LINES; ++line) {
        View(out).SetValue(first + 16 * line, 1);
    }
}

KERNEL missing_barrier(GM_ADDR out, bool repaired)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIV_1_0);
    TPipe pipe;
    LocalTensor<int32_t> tile = Scratch(pipe, 8);
    Duplicate(tile, 1, 8);
    Order<HardEvent::V_MTE3>();
    for (uint32_t line = 0; line < LINES; ++line) {
        DataCopy(View(out)[16 * (GetBlockIdx() * LINES + line)], tile, 8);
    }
    PipeBarrier<PIPE_ALL>();
    if (repaired) {
        SyncAll();
    }
    DataCopy(tile, View(out)[16 * (1 - GetBlockIdx()) * LINES], 8);
}

KERNEL first_of_many_regions(GM_ADDR out, bool repaired)
{
    TPipe pipe;
    LocalTensor<int32_t> first = Scratch(pipe, 8), rest = Scratch(pipe, 8192);
    Duplicate(first, 1, 8);
    for (uint32_t i = 0; i < 70000; ++i) {
        Duplicate(rest[i % 1000 * 8], 1, 1 + i / 1000);
    }
    if (repaired) {
        Order<HardEvent::V_MTE3>();
    }
    DataCopy(View(out), first, 8);
}

KERNEL neighbour_in_a_later_epoch(GM_ADDR out, bool repaired)
{
    TPipe pipe;
    LocalTensor<int32_t> words = Scratch(pipe, 8), other = Scratch(pipe, 8);
    volatile __ubuf__ int32_t* raw = (__ubuf__ int32_t*)words.GetPhyAddr();
    raw[0] = 1;
    Duplicate(other, 1, 8);
    raw[1] = 2;
    if (repaired) {
        Order<HardEvent::S_MTE3>();
    }
    DataCopyPad(View(out), words, DataCopyExtParams{1, 4, 0, 0, 0});
}

// The copy is issued before any poll, so it follows none of them, however late it starts.
KERNEL copy_queued_across_many_polls(GM_ADDR out, bool repaired)
{
    TPipe pipe;
    LocalTensor<int32_t> tile = Scratch(pipe, 8);
    __gm__ int32_t* words = (__gm__ int32_t*)out;
    if (GetBlockIdx() == 1) {
        for (uint32_t i = 0; i <= 100; ++i) {
            WriteGmByPassDCache<int32_t>(words + 16 * i, 1);
            DataSyncBarrier<MemDsbT::DDR>();
        }
        return;
    }
    LocalTensor<int32_t> rows = Scratch(pipe, 8 * 4000);
    for (uint32_t i = 0; i < 8; ++i) {
        DataCopy(rows, View(out)[4096], DataCopyParams{4000, 1, 15, 0});
        PipeBarrier<PIPE_MTE2>();
    }
    if (!repaired) {
        DataCopy(tile, View(out), 8);
    }
    for (uint32_t i = 1; i <= 100; ++i) {
        while (ReadGmByPassDCache<int32_t>(words + 16 * i) == 0) {
        }
    }
    if (repaired) {
        DataCopy(tile, View(out), 8);
    }
}

// A late poll for the first of a count's many values.
KERNEL poll_far_behind(GM_ADDR out, bool repaired)
{
    __gm__ int32_t* words = (__gm__ int32_t*)out;
    const int32_t writes = repaired ? 100000 : 400000;
    for (int32_t i = 1; i <= writes; ++i) {
        WriteGmByPassDCache<int32_t>(words + 16 * GetBlockIdx(), i);
        DataSyncBarrier<MemDsbT::DDR>();
    }
    while (GetBlockIdx() == 0 && ReadGmByPassDCache<int32_t>(words + 16) < 1) {
    }
}
