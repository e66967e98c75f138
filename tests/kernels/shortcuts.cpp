// Kernels that meet the edges of the engine's quick ways: streaks of scalar stores, and long copies that land late.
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
