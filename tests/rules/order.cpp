// The barriers that the tables of coherence ask for, and the races that cannot change a result.
#include "case.h"

__aicore__ inline void Barrier(bool isThere)
{
    if (isThere) {
        DataSyncBarrier<MemDsbT::DDR>();
    }
}

__aicore__ inline void StoreThenCopy(GM_ADDR y, bool hasBarrier)
{
    WriteGmByPassDCache((__gm__ int32_t*)y, 1);
    Barrier(hasBarrier);
    SetFlag<HardEvent::S_MTE2>(0);
    WaitFlag<HardEvent::S_MTE2>(0);
    DataCopy(Ub(0), Gm(y), 8);
}

// want: warning unflushed-write: can still be under way when MTE2 reads it
CASE(a_copy_after_a_bypass_store) { StoreThenCopy(y, false); }

// want: quiet
CASE(a_copy_after_a_barrier) { StoreThenCopy(y, true); }

__aicore__ inline void HandOver(GM_ADDR y, bool hasBarrier)
{
    const auto words = (__gm__ int32_t*)y;
    if (GetBlockIdx() == 0) {
        WriteGmByPassDCache(words, 1);
        Barrier(hasBarrier);
    }
    SyncAll();
    if (GetBlockIdx() == 1) {
        WriteGmByPassDCache(words + 64, ReadGmByPassDCache(words));
    }
}

// with: --blocks 2
// want: warning unflushed-write: when another core reads it
VECTORS_CASE(a_flag_after_a_bypass_store) { HandOver(y, false); }

// with: --blocks 2
// want: quiet
VECTORS_CASE(a_flag_after_a_barrier) { HandOver(y, true); }

__aicore__ inline void LoadThenStore(GM_ADDR y, bool hasBarrier)
{
    const auto words = (__gm__ int32_t*)y;
    const int32_t old = ReadGmByPassDCache(words);
    Barrier(hasBarrier);
    WriteGmByPassDCache(words, 1);
    WriteGmByPassDCache(words + 64, old);
}

// want: warning pipe-race: the load of `y[0]` can still be under way
CASE(a_bypass_store_after_a_load) { LoadThenStore(y, false); }

// want: quiet
CASE(a_bypass_store_after_a_load_and_a_barrier) { LoadThenStore(y, true); }

__aicore__ inline void CopyThenStore(GM_ADDR x, GM_ADDR y, bool hasFlag)
{
    Store(y, Loaded(0, x), 16);
    if (hasFlag) {
        SetFlag<HardEvent::MTE3_S>(0);
        WaitFlag<HardEvent::MTE3_S>(0);
    }
    Gm(y).SetValue(3, 7.0f);
}

// want: warning pipe-race: only automatic sync orders the store to `y[3]`
CASE(a_store_after_a_copy) { CopyThenStore(x, y, false); }

// want: quiet
CASE(a_store_after_a_flag) { CopyThenStore(x, y, true); }

// Each block writes 16 elements, of which the last 8 are the next block's first.
__aicore__ inline void Overlap(GM_ADDR x, GM_ADDR y, uint32_t step)
{
    const uint32_t block = GetBlockIdx();
    DataCopy(Ub(0), Gm(x)[8 + step * block], 16);
    Fence();
    DataCopy(Gm(y)[8 * block], Ub(0), 16);
}

// with: --blocks 4
// want: warning core-race: the same values
CASE(cores_write_the_same_bytes) { Overlap(x, y, 8); }

// with: --blocks 4
// want: error core-race: two cores write
CASE(cores_write_other_bytes) { Overlap(x, y, 16); }

__aicore__ inline void ShareATable(GM_ADDR x, GM_ADDR y, bool writes)
{
    if (writes) {
        Store(y, Loaded(0, x), 8);
    }
    Fence();
    DataCopy(Ub(4096), Gm(y), 8);
}

// with: --blocks 4
// want: warning core-race: two cores write
// want: warning core-race: one core reads
CASE(each_core_reads_after_its_own_write) { ShareATable(x, y, true); }

// with: --blocks 2
// want: error core-race: one core reads
CASE(a_core_reads_with_no_write_of_its_own) { ShareATable(x, y, GetBlockIdx() == 0); }

// with: --blocks 4
// want: warning core-race: the same values
CASE(cores_store_the_same_scalar) { Gm(y).SetValue(0, 5.0f); }

// with: --blocks 4
// want: error false-sharing: 4 cores
CASE(cores_store_the_same_scalar_side_by_side) { Gm(y).SetValue(GetBlockIdx(), 0.0f); }

// with: --blocks 4
// want: error false-sharing: 4 cores
CASE(cores_count_up) { Gm(y).SetValue(0, Gm(y).GetValue(0) + 1); }

// with: --no-auto-sync
// want: warning pipe-race: has its bytes before
CASE(a_write_after_a_scalar_load)
{
    const float first = Loaded(0, x).GetValue(1);
    Duplicate(Ub(0), first, 8);
}

// with: --no-auto-sync
// want: error pipe-race: before the scalar unit has written it
CASE(a_read_after_a_scalar_store)
{
    Loaded(0, x).SetValue(1, 2.0f);
    Abs(Ub(4096), Ub(0), 8);
}
