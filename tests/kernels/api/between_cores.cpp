// Every kind of synchronisation between cores. In each of ROUNDS rounds, each vector core in turn appends its number,
// from 1, as a decimal digit to `out[0]`. Any lapse in order changes the number or is a race.
#include "kernel_operator.h"
using namespace AscendC;

constexpr int32_t ROUNDS = 2;

struct Scribe {
    __aicore__ inline Scribe(GM_ADDR out, GM_ADDR sync)
    {
        digits.SetGlobalBuffer((__gm__ int32_t*)out);
        slots.SetGlobalBuffer((__gm__ int32_t*)sync);
    }

    __aicore__ inline void Append()
    {
        DataCopy(line, digits, 8);
        PipeBarrier<PIPE_ALL>();
        line.SetValue(0, line.GetValue(0) * 10 + me + 1);
        PipeBarrier<PIPE_ALL>();
        DataCopy(digits, line, 8);
    }

    template <typename Barrier>
    __aicore__ inline void TakeTurns(int32_t cores, Barrier barrier)
    {
        for (int32_t turn = 0; turn < ROUNDS * cores; ++turn) {
            if (g_coreType != AIC && turn % cores == me) {
                Append();
            }
            barrier();
        }
    }

    const int32_t me = GetBlockIdx();
    GlobalTensor<int32_t> digits, slots;
    LocalTensor<int32_t> line{TPosition::VECCALC, 0, 8}, staging{TPosition::VECCALC, 32, 64};
};

extern "C" __global__ __aicore__ void soft_barrier(GM_ADDR out, GM_ADDR sync)
{
    Scribe scribe(out, sync);
    scribe.TakeTurns(GetBlockNum(), [&] { SyncAll(scribe.slots, scribe.staging); });
}

extern "C" __global__ __aicore__ void signals(GM_ADDR out, GM_ADDR sync)
{
    Scribe scribe(out, sync);
    const int32_t cores = GetBlockNum();
    for (int32_t round = 0; round < ROUNDS; ++round) {
        if (round > 0 || scribe.me > 0) {
            IBWait(scribe.slots, scribe.staging, (scribe.me + cores - 1) % cores, 1);
        }
        scribe.Append();
        IBSet(scribe.slots, scribe.staging, scribe.me, 1);
    }
}

extern "C" __global__ __aicore__ void in_block_order(GM_ADDR out, GM_ADDR sync)
{
    Scribe scribe(out, sync);
    InitDetermineComputeWorkspace(scribe.slots, scribe.staging);
    for (int32_t round = 0; round < ROUNDS; ++round) {
        // The wait also finishes this copy, which is to the same bytes as the next.
        DataCopy(scribe.line, scribe.slots[56], 8);
        WaitPreBlock(scribe.slots, scribe.staging);
        scribe.Append();
        NotifyNextBlock(scribe.slots, scribe.staging);
    }
}

extern "C" __global__ __aicore__ void group_barrier(GM_ADDR out, GM_ADDR sync)
{
    Scribe scribe(out, sync);
    GroupBarrier<PipeMode::MTE3_MODE> group(sync, GetBlockNum(), GetBlockNum());
    scribe.TakeTurns(GetBlockNum(), [&] { group.Arrive(scribe.me), group.Wait(scribe.me); });
}

extern "C" __global__ __mix__(0, 1) void vector_barrier(GM_ADDR out, GM_ADDR sync)
{
    Scribe(out, sync).TakeTurns(GetBlockNum(), [] { SyncAll(); });
}

extern "C" __global__ __mix__(1, 2) void mixed_barrier(GM_ADDR out, GM_ADDR sync)
{
    Scribe(out, sync).TakeTurns(2 * GetBlockNum(), [] { SyncAll<false>(); });
}

extern "C" __global__ __mix__(1, 2) void vectors_of_mixed_barrier(GM_ADDR out, GM_ADDR sync)
{
    Scribe(out, sync).TakeTurns(2 * GetBlockNum(), [] { SyncAll<true>(); });
}

// Cube cores have no UB, so they append through bypass accesses.
extern "C" __global__ __mix__(1, 0) void cube_barrier(GM_ADDR out, GM_ADDR sync)
{
    __gm__ int32_t* digits = (__gm__ int32_t*)out;
    for (int32_t turn = 0; turn < ROUNDS * GetBlockNum(); ++turn) {
        if (turn % GetBlockNum() == block_idx) {
            const int32_t earlier = ReadGmByPassDCache(digits);
            DataSyncBarrier<MemDsbT::DDR>();
            WriteGmByPassDCache(digits, earlier * 10 + block_idx + 1);
            DataSyncBarrier<MemDsbT::DDR>();
        }
        SyncAll<false>();
    }
}
