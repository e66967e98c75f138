// Each block does a random mixture of all that begins, continues or ends a trail. With `shared` they all use one part of `out`.
#include "hazard_parts.h"

constexpr uint32_t WORDS = 8192, TABLE = 64;

struct Dice {
    uint32_t state;

    __aicore__ uint32_t Below(uint32_t count)
    {
        state = state * 1664525 + 1013904223;
        return (state >> 8) % count;
    }
};

KERNEL wander(GM_ADDR out, uint32_t seed, uint32_t shared)
{
    TPipe pipe;
    const LocalTensor<int32_t> table = Scratch(pipe, TABLE), tile = Scratch(pipe, TABLE);
    GM_ADDR start = out + (shared ? 0 : GetBlockIdx() * WORDS * 4);
    const GlobalTensor<int32_t> own = View(start);
    Dice dice{seed * 977 + uint32_t(GetBlockIdx())};
    for (uint32_t i = 0; i < TABLE; ++i) {
        table.SetValue(i, dice.Below(1000));
    }
    int32_t sum = 0;
    for (uint32_t turn = 0; turn < 24; ++turn) {
        uint32_t at = dice.Below(WORDS);
        const uint32_t count = dice.Below(300), step = 1 + dice.Below(turn % 2 ? 40 : 1100), kind = dice.Below(4);
        for (uint32_t i = 0; i < count; ++i, at = (at + step) % (WORDS - 2)) {
            if (kind == 0) {
                own.SetValue(at, table.GetValue(i % TABLE));
            } else if (kind == 1) {
                start[4 * at + i % 4] = sum;
            } else if (kind == 2) {
                // Some of these lie in two lines.
                *reinterpret_cast<volatile __gm__ int64_t*>(start + 4 * (at % (WORDS - 2))) = at;
            } else {
                own.SetValue(at, sum += dice.Below(9) == 0 ? own.GetValue(dice.Below(WORDS)) : 1);
                table.SetValue(i % TABLE, sum);
            }
        }
        const uint32_t after = dice.Below(6);
        if (after == 0) {
            sum += GetSystemCycle();
        } else if (after <= 2) {
            DataCacheCleanAndInvalid<int32_t, CacheLine::ENTIRE_DATA_CACHE, DcciDst::CACHELINE_OUT>(own);
            DataSyncBarrier<MemDsbT::DDR>();
        }
        if (after == 2) {
            Order<HardEvent::S_MTE2>();
            DataCopy(tile, own[dice.Below(WORDS / TABLE) * TABLE], TABLE);
            Order<HardEvent::MTE2_MTE3>();
            DataCopy(own[dice.Below(WORDS / TABLE) * TABLE], tile, TABLE);
            PipeBarrier<PIPE_ALL>();
        }
    }
    // It returns with a trail open.
    for (uint32_t i = 0; i < 200; ++i) {
        own.SetValue(i * 40, sum);
    }
}
