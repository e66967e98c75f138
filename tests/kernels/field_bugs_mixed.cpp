// Reported faults between a cube core and its vector cores. `repaired` switches the repair on.
#include "hazard_parts.h"

constexpr uint16_t READY = 0, ANSWER = 1;

// vllm-ascend #6416.
KERNEL sixteen_signals(GM_ADDR out, bool repaired)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2);
    for (uint32_t i = 1; i <= 16; ++i) {
        const bool pause = repaired && i % 8 == 0;
        if ASCEND_IS_AIV {
            CrossCoreSetFlag<2, PIPE_MTE3>(READY);
            if (pause) {
                CrossCoreWaitFlag(ANSWER);
            }
        } else {
            CrossCoreWaitFlag(READY);
            if (pause) {
                CrossCoreSetFlag<2, PIPE_FIX>(ANSWER);
            }
        }
    }
}

// tilelang-ascend #1809: each vector core fills two slots in turn for the cube core.
KERNEL slots_never_freed(GM_ADDR out, bool repaired)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2);
    constexpr uint32_t ROUNDS = 20;
    __gm__ int32_t* slots = (__gm__ int32_t*)out;
    if ASCEND_IS_AIV {
        TPipe pipe;
        LocalTensor<int32_t> tile = Scratch(pipe, 16);
        Duplicate(tile, 1, 16);
        Order<HardEvent::V_MTE3>();
        for (uint32_t round = 0; round < ROUNDS; ++round) {
            if (repaired && round >= 2) {
                CrossCoreWaitFlag(ANSWER);
            }
            PipeBarrier<PIPE_MTE3>();
            DataCopy(View(out)[round % 2 * 32 + GetSubBlockIdx() * 16], tile, 16);
            CrossCoreSetFlag<2, PIPE_MTE3>(READY);
        }
    } else {
        int32_t sum = 0;
        for (uint32_t round = 0; round < ROUNDS; ++round) {
            CrossCoreWaitFlag(READY);
            Flush(View(out)[round % 2 * 32]);
            sum += slots[round % 2 * 32];
            if (repaired && round + 2 < ROUNDS) {
                CrossCoreSetFlag<2, PIPE_MTE2>(ANSWER);
            }
        }
        slots[64] = sum;
    }
}

// pto-isa, commit b7649882.
KERNEL one_set_too_many(GM_ADDR out, bool repaired)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2);
    if ASCEND_IS_AIC {
        CrossCoreSetFlag<2, PIPE_FIX>(READY);
        CrossCoreSetFlag<2, PIPE_FIX>(READY);
    } else {
        CrossCoreWaitFlag(READY);
        if (repaired) {
            CrossCoreWaitFlag(READY);
        }
    }
}
