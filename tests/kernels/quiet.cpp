// Sound kernels that look like hazards. Each must run with no finding.
#include "hazard_parts.h"

KERNEL turns_with_flushes(GM_ADDR out)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIV_1_0);
    for (int64_t turn = 0; turn < GetBlockNum(); ++turn) {
        if (turn == GetBlockIdx()) {
            View(out).SetValue(0, View(out).GetValue(0) + 1);
            Publish(View(out));
        }
        SyncAll();
    }
}

KERNEL atomic_adds(GM_ADDR out)
{
    TPipe pipe;
    LocalTensor<int32_t> ones = Scratch(pipe, 8);
    Duplicate(ones, 1, 8);
    Order<HardEvent::V_MTE3>();
    SetAtomicAdd<int32_t>();
    DataCopy(View(out), ones, 8);
    DataCopy(View(out), ones, 8);
    SetAtomicNone();
}

KERNEL padding_lanes(GM_ADDR out)
{
    TPipe pipe;
    LocalTensor<int32_t> row = Scratch(pipe, 64);
    GlobalTensor<int32_t> mine = View(out)[GetBlockIdx() * 3];
    DataCopyPad(row, mine, DataCopyExtParams{1, 12, 0, 0, 0}, DataCopyPadExtParams<int32_t>{false, 0, 0, 0});
    Order<HardEvent::MTE2_V>();
    Adds(row, row, 5, 64);
    Order<HardEvent::V_MTE3>();
    DataCopyPad(mine, row, DataCopyExtParams{1, 12, 0, 0, 0});
}

// Block n waits until word 16 is n, adds one to word 0, and passes the turn on.
template <typename Poll>
__aicore__ inline void Relay(GM_ADDR out, Poll poll)
{
    while (poll() != GetBlockIdx()) {
    }
    View(out).SetValue(0, View(out).GetValue(0) + 1);
    Publish(View(out));
    WriteGmByPassDCache<int32_t>((__gm__ int32_t*)out + 16, GetBlockIdx() + 1);
}

KERNEL poll_by_bypass(GM_ADDR out)
{
    Relay(out, [&] { return ReadGmByPassDCache<int32_t>((__gm__ int32_t*)out + 16); });
}

KERNEL poll_by_flush(GM_ADDR out)
{
    Relay(out, [&] {
        Flush(View(out)[16]);
        return View(out).GetValue(16);
    });
}

KERNEL poll_by_dma(GM_ADDR out)
{
    TPipe pipe;
    LocalTensor<int32_t> seen = Scratch(pipe, 8);
    Relay(out, [&] {
        DataCopy(seen, View(out)[16], 8);
        return seen.GetValue(0);
    });
}

KERNEL poll_with_a_budget(GM_ADDR out)
{
    uint32_t tries = 0;
    Relay(out, [&] {
        Flush(View(out)[16]);
        if (++tries == 1000000) {
            Trap();
        }
        return View(out).GetValue(16);
    });
}

// Every block adds one to word 16 by DMA and polls until all have; then block 0 sums what they wrote before that.
KERNEL counting_barrier(GM_ADDR out)
{
    TPipe pipe;
    LocalTensor<int32_t> ones = Scratch(pipe, 8);
    LocalTensor<int32_t> seen = Scratch(pipe, 8);
    Duplicate(ones, 1, 8);
    Order<HardEvent::V_MTE3>();
    DataCopy(View(out)[32 + 8 * GetBlockIdx()], ones, 8);
    PipeBarrier<PIPE_ALL>();
    SetAtomicAdd<int32_t>();
    DataCopy(View(out)[16], ones, 8);
    SetAtomicNone();
    PipeBarrier<PIPE_ALL>();
    do {
        DataCopy(seen, View(out)[16], 8);
    } while (seen.GetValue(0) < GetBlockNum());
    for (int64_t block = 0; GetBlockIdx() == 0 && block < GetBlockNum(); ++block) {
        View(out).SetValue(0, View(out).GetValue(0) + View(out).GetValue(32 + 8 * block));
    }
}

KERNEL software_barrier(GM_ADDR out)
{
    TPipe pipe;
    LocalTensor<int32_t> work = Scratch(pipe, 64);
    for (int64_t turn = 0; turn < GetBlockNum(); ++turn) {
        if (turn == GetBlockIdx()) {
            View(out).SetValue(0, View(out).GetValue(0) + 1);
            Publish(View(out));
        }
        SyncAll(View(out)[64], work);
    }
}

KERNEL neighbour_signals(GM_ADDR out)
{
    TPipe pipe;
    LocalTensor<int32_t> work = Scratch(pipe, 8);
    if (GetBlockIdx() > 0) {
        IBWait(View(out)[64], work, GetBlockIdx() - 1, 0);
    }
    View(out).SetValue(0, View(out).GetValue(0) + 1);
    Publish(View(out));
    if (GetBlockIdx() + 1 < GetBlockNum()) {
        IBSet(View(out)[64], work, GetBlockIdx(), 0);
    }
}

KERNEL bypass_stores_to_one_word(GM_ADDR out)
{
    WriteGmByPassDCache<int32_t>((__gm__ int32_t*)out, 4);
}

// Each block keeps a line in its cache while DMA fills bytes of it that the block never loads.
KERNEL reading_beside_a_write(GM_ADDR out)
{
    TPipe pipe;
    LocalTensor<int32_t> fours = Scratch(pipe, 8);
    Duplicate(fours, View(out).GetValue(15) + 4, 8);
    Order<HardEvent::V_MTE3>();
    DataCopyPad(View(out)[GetBlockIdx()], fours, DataCopyExtParams{1, 4, 0, 0, 0});
}

KERNEL interleaved_rows(GM_ADDR out)
{
    TPipe pipe;
    LocalTensor<int32_t> rows = Scratch(pipe, 64);
    Duplicate(rows, 4, 64);
    Order<HardEvent::V_MTE3>();
    DataCopy(View(out)[8 * GetBlockIdx()], rows, DataCopyParams{8, 1, 0, 3});
}
