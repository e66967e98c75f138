// Synchronisation between vector cores through 32-byte slots in GM, which they write and poll by DMA.
#pragma once
#include "aicsim/argument_rules.h"
#include "aicsim/core.h"
#include "aicsim/sync/events.h"

namespace aicsim {

class SyncSlots {
public:
    // The most that one poll reads.
    static constexpr uint32_t MAX_POLLED = 50;

    AICSIM_INLINE SyncSlots(const AscendC::GlobalTensor<int32_t>& slots, const AscendC::LocalTensor<int32_t>& staging)
        : slots_(slots), staging_(staging)
    {
    }

    AICSIM_INLINE int32_t Read(uint32_t slot) const
    {
        Fetch(slot, 1);
        return staging_.GetValue(0);
    }

    // Everything that the core did before is complete when the value appears.
    AICSIM_INLINE void Write(uint32_t slot, int32_t value) const
    {
        for (uint32_t word = 0; word < WORDS; ++word) {
            staging_.SetValue(word, value);
        }
        Order<PIPE_S, PIPE_MTE3>();
        copy_ubuf_to_gm(Pointer(slots_[slot * WORDS]), Pointer(staging_), 0, 1, 1, 0, 0);
        pipe_barrier(PIPE_ALL);
    }

    // Polls `count` slots until `ready` holds for each.
    template <typename Ready>
    AICSIM_INLINE void Await(uint32_t first, uint32_t count, Ready ready) const
    {
        uint32_t passed;
        do {
            Fetch(first, count);
            for (passed = 0; passed < count && ready(staging_.GetValue(passed * WORDS));) {
                ++passed;
            }
        } while (passed < count);
    }

    // Waits until each of the first `slots` slots has counted to `arrivals`.
    AICSIM_INLINE void AwaitArrivals(uint32_t slots, int32_t arrivals) const
    {
        for (uint32_t first = 0; first < slots; first += MAX_POLLED) {
            const uint32_t count = slots - first < MAX_POLLED ? slots - first : MAX_POLLED;
            Await(first, count, [=](int32_t theirs) { return theirs >= arrivals; });
        }
        pipe_barrier(PIPE_ALL);
    }

    // Waits for a slot to hold `token`, or with `present` false for it not to, and then flips it.
    AICSIM_INLINE void Exchange(uint32_t slot, int32_t token, bool present) const
    {
        pipe_barrier(PIPE_ALL);
        Await(slot, 1, [=](int32_t value) { return (value == token) == present; });
        Write(slot, present ? 0 : token);
    }

private:
    static constexpr uint32_t WORDS = AscendC::ONE_BLK_SIZE / sizeof(int32_t);

    AICSIM_INLINE void Fetch(uint32_t first, uint32_t count) const
    {
        Order<PIPE_S, PIPE_MTE2>();
        copy_gm_to_ubuf(Pointer(staging_), Pointer(slots_[first * WORDS]), 0, 1, count, 0, 0);
        Order<PIPE_MTE2, PIPE_S>();
    }

    AscendC::GlobalTensor<int32_t> slots_;
    AscendC::LocalTensor<int32_t> staging_;
};

AICSIM_INLINE uint32_t VectorCoreCount() { return AscendC::GetBlockNum() * AscendC::GetTaskRatio(); }

AICSIM_INLINE uint32_t EventSlot(bool isAIVOnly, int32_t block, int32_t event)
{
    const int64_t cores = AscendC::GetBlockNum() * (isAIVOnly ? 1 : 2);
    AICSIM_RULE(AICSIM_ERROR("flag-misuse"), uint64_t(block) < uint64_t(cores),
                "`blockIdx` must be below the number of cores", "`blockIdx` is <x>, and there are <y> cores", block,
                cores);
    return cores * event + block;
}

constexpr bool HAS_TURNS = AICSIM_HAS_SOFT_SYNC && !IS_TRAINING;

// The turn that blocks pass on. Their workspace starts with unknown contents, so this is no common value.
constexpr int32_t TURN = 0x5475726e;
inline bool hasHadTurn;

} // namespace aicsim

namespace AscendC {

// Each slot counts its core's arrivals, so the workspace can be used again without being cleared.
template <bool isAIVOnly = true>
AICSIM_INLINE void SyncAll(const GlobalTensor<int32_t>& gmWorkspace, const LocalTensor<int32_t>& ubWorkspace,
                           int32_t usedCores = 0)
{
    AICSIM_REQUIRE(AICSIM_HAS_SOFT_SYNC, "SyncAll");
    if constexpr (aicsim::HAS_VECTOR_UNIT) {
        const aicsim::SyncSlots slots(gmWorkspace, ubWorkspace);
        const uint32_t cores = usedCores != 0 ? usedCores : aicsim::VectorCoreCount();
        AICSIM_RULE(AICSIM_ERROR("flag-misuse"), cores <= aicsim::VectorCoreCount(),
                    "`usedCores` must be at most the number of vector cores in the launch", "`usedCores` is <x>",
                    usedCores, 0);
        AICSIM_SHOULD(isAIVOnly, "with a workspace, `isAIVOnly` must be true",
                      "`isAIVOnly` is false, but only vector cores wait here", 0);
        pipe_barrier(PIPE_ALL);
        const int32_t arrivals = slots.Read(GetBlockIdx()) + 1;
        slots.Write(GetBlockIdx(), arrivals);
        slots.AwaitArrivals(cores, arrivals);
    }
}

template <bool isAIVOnly = true>
AICSIM_INLINE void IBSet(const GlobalTensor<int32_t>& gmWorkspace, const LocalTensor<int32_t>& ubWorkspace,
                         int32_t blockIdx, int32_t eventID)
{
    AICSIM_REQUIRE(AICSIM_HAS_SOFT_SYNC, "IBSet");
    if constexpr (aicsim::HAS_VECTOR_UNIT) {
        aicsim::SyncSlots(gmWorkspace, ubWorkspace).Exchange(aicsim::EventSlot(isAIVOnly, blockIdx, eventID), 1, false);
    }
}

template <bool isAIVOnly = true>
AICSIM_INLINE void IBWait(const GlobalTensor<int32_t>& gmWorkspace, const LocalTensor<int32_t>& ubWorkspace,
                          int32_t blockIdx, int32_t eventID)
{
    AICSIM_REQUIRE(AICSIM_HAS_SOFT_SYNC, "IBWait");
    if constexpr (aicsim::HAS_VECTOR_UNIT) {
        aicsim::SyncSlots(gmWorkspace, ubWorkspace).Exchange(aicsim::EventSlot(isAIVOnly, blockIdx, eventID), 1, true);
    }
}

enum class PipeMode : uint8_t { SCALAR_MODE, MTE3_MODE, MAX };

// One group of cores arrives and another waits for all of them. It works in the last bytes of UB, as documented.
template <PipeMode pipeMode>
class GroupBarrier {
public:
    AICSIM_INLINE GroupBarrier(GM_ADDR groupWorkspace, uint32_t arriveSize, uint32_t waitSize)
        : arrivers_(arriveSize), waiters_(waitSize)
    {
        AICSIM_REQUIRE(AICSIM_HAS_CROSS_CORE_FLAGS && pipeMode == PipeMode::MTE3_MODE, "this GroupBarrier");
        AICSIM_RULE(AICSIM_WARNING("misaligned"), uint64_t(groupWorkspace) % 512 == 0,
                    "`groupWorkspace` must be a multiple of 512",
                    "`groupWorkspace` is <x> bytes past a multiple of 512", uint64_t(groupWorkspace) % 512, 0);
        workspace_.SetGlobalBuffer(reinterpret_cast<__gm__ int32_t*>(groupWorkspace));
    }

    AICSIM_INLINE void Arrive(uint32_t arriveIndex)
    {
        if constexpr (aicsim::HAS_VECTOR_UNIT) {
            AICSIM_RULE(AICSIM_ERROR("flag-misuse"), arriveIndex < arrivers_,
                        "`arriveIndex` must be below `arriveSize`", "`arriveIndex` is <x> and `arriveSize` is <y>",
                        arriveIndex, arrivers_);
            pipe_barrier(PIPE_ALL);
            Slots().Write(arriveIndex, ++arrivals_);
        }
    }

    AICSIM_INLINE void Wait([[maybe_unused]] uint32_t waitIndex)
    {
        if constexpr (aicsim::HAS_VECTOR_UNIT) {
            AICSIM_RULE(AICSIM_ERROR("flag-misuse"), waitIndex < waiters_, "`waitIndex` must be below `waitSize`",
                        "`waitIndex` is <x> and `waitSize` is <y>", waitIndex, waiters_);
            Slots().AwaitArrivals(arrivers_, ++waits_);
        }
    }

    // A multiple of 512 bytes, so that the next barrier's workspace can follow.
    AICSIM_INLINE uint64_t GetWorkspaceLen() const { return 512 * (arrivers_ > waiters_ ? arrivers_ : waiters_); }

private:
    AICSIM_INLINE aicsim::SyncSlots Slots() const
    {
        constexpr uint32_t bytes = aicsim::SyncSlots::MAX_POLLED * ONE_BLK_SIZE;
        return {workspace_, LocalTensor<int32_t>(TPosition::VECCALC, TOTAL_UB_SIZE - bytes, bytes / sizeof(int32_t))};
    }

    GlobalTensor<int32_t> workspace_;
    uint32_t arrivers_;
    uint32_t waiters_;
    int32_t arrivals_ = 0;
    int32_t waits_ = 0;
};

// The turn goes round in a ring and ends in block 0's slot, which is therefore the only one to clear.
AICSIM_LAZY AICSIM_INLINE void InitDetermineComputeWorkspace(const GlobalTensor<int32_t>& gmWorkspace,
                                                             const LocalTensor<int32_t>& ubWorkspace)
{
    AICSIM_REQUIRE(aicsim::HAS_TURNS, "InitDetermineComputeWorkspace");
    if constexpr (aicsim::HAS_VECTOR_UNIT) {
        const uint64_t bytes = (GetBlockNum() + 1) * ONE_BLK_SIZE;
        AICSIM_RULE_ROOM("ubWorkspace", ubWorkspace, bytes, "32 bytes for each block, and 32 more");
    }
    aicsim::hasHadTurn = false;
    if (aicsim::HAS_VECTOR_UNIT && GetBlockIdx() == 0) {
        pipe_barrier(PIPE_ALL);
        aicsim::SyncSlots(gmWorkspace, ubWorkspace).Write(0, 0);
    }
}

AICSIM_LAZY AICSIM_INLINE void WaitPreBlock(const GlobalTensor<int32_t>& gmWorkspace,
                                            const LocalTensor<int32_t>& ubWorkspace)
{
    AICSIM_REQUIRE(aicsim::HAS_TURNS, "WaitPreBlock");
    if (aicsim::HAS_VECTOR_UNIT && (GetBlockIdx() > 0 || aicsim::hasHadTurn)) {
        // The workspace need not be cleared, since old bytes are as good as never this token.
        const aicsim::SyncSlots slots(gmWorkspace, ubWorkspace);
        pipe_barrier(PIPE_ALL);
        slots.Await(GetBlockIdx(), 1, [](int32_t value) { return aicsim::Tolerated(value) == aicsim::TURN; });
        slots.Write(GetBlockIdx(), 0);
    } else if (aicsim::HAS_VECTOR_UNIT) {
        // Kernels rely on the wait to finish their earlier copies, also in the block that goes first.
        pipe_barrier(PIPE_ALL);
    }
    aicsim::hasHadTurn = true;
}

AICSIM_LAZY AICSIM_INLINE void NotifyNextBlock(const GlobalTensor<int32_t>& gmWorkspace,
                                               const LocalTensor<int32_t>& ubWorkspace)
{
    AICSIM_REQUIRE(aicsim::HAS_TURNS, "NotifyNextBlock");
    if constexpr (aicsim::HAS_VECTOR_UNIT) {
        pipe_barrier(PIPE_ALL);
        const uint32_t next = (GetBlockIdx() + 1) % aicsim::VectorCoreCount();
        aicsim::SyncSlots(gmWorkspace, ubWorkspace).Write(next, aicsim::TURN);
    }
}

} // namespace AscendC
