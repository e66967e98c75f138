// Kernels that meet the edges of the engine's quick ways: streaks of scalar stores, tables that need no marks, long copies
// that land late, and checks on another thread.
#include "hazard_parts.h"

__aicore__ inline void CountUp(GM_ADDR out, uint32_t n)
{
#pragma nounroll
    for (uint32_t i = 0; i < n; ++i) {
        View(out).SetValue(i, i + 1);
    }
}

KERNEL alone(GM_ADDR out, uint32_t n)
{
    CountUp(out, n);
}

KERNEL beside_a_reader(GM_ADDR out, uint32_t n)
{
    if (GetBlockIdx() == 0) {
        CountUp(out, n);
    } else {
        TPipe pipe;
        DataCopy(Scratch(pipe, 8), View(out)[8], 8);
    }
}

KERNEL after_a_copy(GM_ADDR out, uint32_t n)
{
    TPipe pipe;
    DataCopy(Scratch(pipe, 8), View(out)[8], 8);
    CountUp(out, n);
}

// Each block writes a long tile, and at once reads the last of its values back.
KERNEL read_back(GM_ADDR tiles, GM_ADDR out)
{
    constexpr uint32_t TILE = 8192;
    TPipe pipe;
    const LocalTensor<int32_t> tile = Scratch(pipe, TILE), last = Scratch(pipe, 8);
    const GlobalTensor<int32_t> own = View(tiles)[GetBlockIdx() * TILE];
    Duplicate(tile, int32_t(GetBlockIdx() + 1), TILE);
    Order<HardEvent::V_MTE3>();
    DataCopy(own, tile, TILE);
    Order<HardEvent::MTE3_MTE2>();
    DataCopy(last, own[TILE - 8], 8);
    Order<HardEvent::MTE2_MTE3>();
    DataCopy(View(out)[GetBlockIdx() * 8], last, 8);
}

// Every byte of the table has been stored to, over and over, when the copy is let go. `n` more stores follow.
KERNEL after_a_full_table(GM_ADDR out, uint32_t n)
{
    TPipe pipe;
    const LocalTensor<int32_t> table = Scratch(pipe, 40);
    volatile __ubuf__ int32_t* words = reinterpret_cast<__ubuf__ int32_t*>(table.GetPhyAddr());
    for (uint32_t i = 0; i < 4000; ++i) {
        words[i % 40] = i;
    }
    Order<HardEvent::S_MTE3>();
    for (uint32_t i = 0; i < n; ++i) {
        words[39 - i] = i;
    }
    DataCopy(View(out), table, 32);
}

// Blocks copy many short tiles, so that another thread checks them. In the last turn they all write one more, which
// holds the block's index times `n`.
KERNEL many_tiles(GM_ADDR out, uint32_t n)
{
    constexpr uint32_t TURNS = 300;
    TPipe pipe;
    const LocalTensor<int32_t> tile = Scratch(pipe, 16);
    Duplicate(tile, int32_t(1 + GetBlockIdx() * n), 16);
    Order<HardEvent::V_MTE3>();
    for (uint32_t turn = 0; turn <= TURNS; ++turn) {
        DataCopy(View(out)[turn == TURNS ? 0 : (1 + turn * GetBlockNum() + GetBlockIdx()) * 16], tile, 16);
    }
}
