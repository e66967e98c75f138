// The state of a cube core's memories between products. All Matmul objects on a core share it.
#pragma once
#include "aicsim/matmul/job.h"

namespace aicsim::matmul {

// A flag that one pipe raises when it has finished with some bytes, for the pipe that overwrites them later.
template <HardEvent EVENT>
class Handover {
public:
    AICSIM_INLINE void Signal()
    {
        Await();
        const uint32_t id = EventPool::Take(EVENT);
        set_flag(SourceOf(EVENT), TargetOf(EVENT), id);
        raised_ = id + 1;
    }

    AICSIM_INLINE void Await()
    {
        if (raised_ != 0) {
            wait_flag(SourceOf(EVENT), TargetOf(EVENT), raised_ - 1);
            EventPool::Release(EVENT, raised_ - 1);
            raised_ = 0;
        }
    }

private:
    uint8_t raised_;
};

// The slots in L1 that hold chunks of one factor. There are too few event IDs for each, so each half shares one.
class ChunkCache {
public:
    static constexpr uint32_t MOST_SLOTS = 64;

    AICSIM_INLINE bool IsLaidOutAs(uint32_t start, uint32_t slots, uint32_t slotBytes) const
    {
        return start == start_ && slots == slots_ && slotBytes == slotBytes_;
    }

    // The caller has settled it.
    AICSIM_INLINE void LayOut(uint32_t start, uint32_t slots, uint32_t slotBytes)
    {
        start_ = start;
        slots_ = slots;
        slotBytes_ = slotBytes;
        filled_ = 0;
    }

    // Forgets every chunk unless `contents` names the same matrix as before.
    AICSIM_INLINE void Serve(uint64_t contents)
    {
        if (contents != contents_) {
            // The next chunks go to the half that was not read last, so that they load while the cube is busy.
            turn_ = half_ == 0 ? slots_ / 2 : 0;
            filled_ = 0;
        }
        contents_ = contents;
    }

    // Where chunk `index` is, after calling `load` with that address if it is not there yet.
    template <typename Load>
    AICSIM_INLINE uint64_t Find(uint32_t index, bool& loaded, Load load)
    {
        const uint32_t slot = (index + turn_) % slots_, half = 2 * slot >= slots_;
        const uint64_t bit = uint64_t{1} << slot, address = Marked(Memory::L1, start_ + slot * slotBytes_);
        if (half != half_) {
            Release(half_);
            half_ = half;
        }
        if ((filled_ & bit) == 0 || chunks_[slot] != index) {
            if (unreleased_ & bit) {
                Release(half);
            }
            read_[half].Await();
            load(address);
            chunks_[slot] = index;
            filled_ |= bit;
            loaded = true;
        }
        unreleased_ |= bit;
        return address;
    }

    // Makes later loads wait for all reads so far, and leaves no flag raised.
    AICSIM_INLINE void Settle()
    {
        Release(half_);
        read_[0].Await();
        read_[1].Await();
    }

private:
    AICSIM_INLINE void Release(uint32_t half)
    {
        if (unreleased_ != 0) {
            read_[half].Signal();
        }
        unreleased_ = 0;
    }

    uint64_t contents_, filled_, unreleased_;
    uint32_t start_, slots_, slotBytes_, half_, turn_;
    Handover<HardEvent::MTE1_MTE2> read_[2];
    uint32_t chunks_[MOST_SLOTS];
};

constexpr pipe_t DRAIN_PIPE = AICSIM_HAS_FIXPIPE ? PIPE_FIX : PIPE_V;

// The two halves of L0C. A block that needs more than one takes both.
class Accumulators {
public:
    // Room for new sums of `owner`. With the unit flag, the hardware waits for the old ones to leave.
    AICSIM_INLINE uint32_t Take(uint32_t owner, uint32_t bytes, bool usesUnitFlag)
    {
        const bool isWhole = 2 * bytes > AICSIM_L0C_BYTES;
        Forget(owner);
        const uint32_t half = isWhole ? 0 : holders_[last_ ^ 1] == 0 ? last_ ^ 1 : last_;
        drained_[half].Await();
        if (isWhole || wasWhole_) {
            drained_[half ^ 1].Await();
            holders_[half ^ 1] = 0;
        }
        if (!usesUnitFlag) {
            AwaitUnitFlags();
        }
        holders_[half] = owner;
        wasWhole_ = isWhole;
        last_ = half;
        return half * (AICSIM_L0C_BYTES / 2);
    }

    AICSIM_INLINE bool Holds(uint32_t owner) const { return holders_[0] == owner || holders_[1] == owner; }

    // Where the sums of `owner` are, once they may be added to.
    AICSIM_INLINE uint32_t Find(uint32_t owner)
    {
        AICSIM_CHECK_ARGUMENT(Holds(owner), "Matmul: L0C holds no result of this object; call Iterate first, and "
                                            "fetch its result before other objects fill L0C");
        last_ = holders_[1] == owner;
        return last_ * (AICSIM_L0C_BYTES / 2);
    }

    AICSIM_INLINE void Drained(bool usedUnitFlag)
    {
        holders_[last_] = 0;
        usedUnitFlag_ |= usedUnitFlag;
        if (!usedUnitFlag) {
            drained_[last_].Signal();
        }
    }

    AICSIM_INLINE void Settle()
    {
        drained_[0].Await();
        drained_[1].Await();
        AwaitUnitFlags();
    }

private:
    AICSIM_INLINE void Forget(uint32_t owner)
    {
        holders_[0] = holders_[0] == owner ? 0 : holders_[0];
        holders_[1] = holders_[1] == owner ? 0 : holders_[1];
    }

    AICSIM_INLINE void AwaitUnitFlags()
    {
        if (usedUnitFlag_) {
            Order<DRAIN_PIPE, PIPE_M>();
        }
        usedUnitFlag_ = false;
    }

    uint16_t holders_[2];
    uint8_t last_;
    bool wasWhole_, usedUnitFlag_;
    Handover<EventOf(DRAIN_PIPE, PIPE_M)> drained_[2];
};

struct Staging {
    // Lowers every flag, after which anything may use the memories.
    __attribute__((noinline)) void Settle()
    {
        SettleOperands();
        sums.Settle();
    }

    __attribute__((noinline)) void SettleOperands()
    {
        left.Settle();
        right.Settle();
        multiplied[0].Await();
        multiplied[1].Await();
        biasCopied.Await();
        biasUsed.Await();
        scalesUsed.Await();
    }

    ChunkCache left, right;
    Accumulators sums;
    // For the halves of L0A and L0B.
    Handover<HardEvent::M_MTE1> multiplied[2];
    Handover<HardEvent::MTE1_MTE2> biasCopied;
    Handover<HardEvent::M_MTE1> biasUsed;
    Handover<EventOf(DRAIN_PIPE, PIPE_MTE2)> scalesUsed;
    uint32_t biasPlace, scalesPlace;
    uint8_t operandHalf;
    // 1 if the operands' blocks fit in half of L0A and L0B, so that the halves can alternate.
    uint8_t alternates;
};

inline Staging staging;

} // namespace aicsim::matmul
