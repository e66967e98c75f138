// TPipe, which owns the local memories and event IDs, and TBufPool, which owns a part of one memory.
#pragma once
#include "aicsim/memory/arena.h"
#include "aicsim/memory/queue.h"
#include "aicsim/utility/tuple.h"

namespace AscendC {

class TPipe;

AICSIM_INLINE void InitSocState()
{
    set_atomic_none();
    if constexpr (aicsim::HAS_VECTOR_UNIT) {
        aicsim_reset_mask();
    } else {
        set_padding(0);
        set_l1_3d_size(0);
    }
}

} // namespace AscendC

namespace aicsim {

constexpr uint32_t MAX_BUFFERS = 64;

// These outlive the queues and the TPipe, whatever the order in which a kernel declares them.
inline Buffer bufferRecords[MAX_BUFFERS];
inline uint32_t bufferRecordsUsed;
// It is private to the file so that a kernel that never asks for it does not have to keep its TPipe in memory.
static AscendC::TPipe* currentPipe;

AICSIM_INLINE Buffer* TakeRecords(Buffer* records, uint32_t& used, uint32_t count, uint32_t limit)
{
    if (__builtin_expect(used + count > limit, 0)) {
        ReportMisuse(Misuse::TooManyBuffers, used + count, limit);
    }
    used += count;
    return records + used - count;
}

} // namespace aicsim

AICSIM_INLINE AscendC::TPipe* GetTPipePtr() { return aicsim::currentPipe; }

namespace AscendC {

using ::GetTPipePtr;

// Pools may share their bytes, so the checker knows the outermost pool as one buffer and not what is cut from it.
template <TPosition pos, uint32_t bufIDSize = 4>
class TBufPool {
public:
    static constexpr TPosition POSITION = pos;

    AICSIM_INLINE TBufPool() {}
    AICSIM_INLINE ~TBufPool() { aicsim::Settle(records_, records_ + everUsed_); }

    template <typename Queue>
    AICSIM_INLINE bool InitBuffer(Queue& queue, uint8_t num, uint32_t len)
    {
        static_assert(aicsim::MemoryOf(Queue::POSITION) == MEMORY, "aicsim: the buffer and its TBufPool are in different memories");
        const uint64_t bytes = aicsim::WholeBlocks(len);
        const uint32_t address = aicsim::Claim<MEMORY>(top_, num * bytes, end_);
        aicsim::Buffer* records = aicsim::TakeRecords(records_, used_, num, bufIDSize);
        aicsim::Settle(records, records_ + (everUsed_ < used_ ? everUsed_ : used_));
        everUsed_ = everUsed_ < used_ ? used_ : everUsed_;
        queue.Adopt(records, num, address, bytes);
        return true;
    }

    template <TPosition bufPos>
    AICSIM_INLINE bool InitBuffer(TBuf<bufPos>& buffer, uint32_t len)
    {
        return InitBuffer(buffer, 1, len);
    }

    template <typename Pool>
    AICSIM_INLINE bool InitBufPool(Pool& pool, uint32_t len)
    {
        pool.Cover(aicsim::Claim<MEMORY>(top_, aicsim::WholeBlocks(len), end_), len);
        return true;
    }

    template <typename Pool, typename Shared>
    AICSIM_INLINE bool InitBufPool(Pool& pool, uint32_t len, const Shared& shared)
    {
        return shared.ShareWith(pool, len);
    }

    // The queues keep their buffers, so a kernel may go on using them or call InitBuffer again.
    AICSIM_INLINE void Reset()
    {
        aicsim::Settle(records_, records_ + everUsed_);
        pipe_barrier(PIPE_ALL);
        used_ = 0;
        top_ = start_;
    }

    // Not part of the vendor's API: makes this the pool of `len` bytes at `address`.
    AICSIM_INLINE void Cover(uint32_t address, uint32_t len)
    {
        start_ = top_ = address;
        end_ = address + aicsim::WholeBlocks(len);
        used_ = 0;
    }

    // Not part of the vendor's API: gives `pool` the first `len` bytes of this one.
    template <typename Pool>
    AICSIM_INLINE bool ShareWith(Pool& pool, uint32_t len) const
    {
        if (len > end_ - start_) {
            aicsim::ReportMisuse(aicsim::Misuse::ViewTooLarge, len, end_ - start_);
        }
        pool.Cover(start_, len);
        return true;
    }

private:
    static constexpr aicsim::Memory MEMORY = aicsim::MemoryOf(pos);

    aicsim::Buffer records_[bufIDSize];
    uint32_t used_ = 0;
    uint32_t everUsed_ = 0;
    uint32_t start_ = 0;
    uint32_t top_ = 0;
    uint32_t end_ = 0;
};

class TPipe {
public:
    AICSIM_INLINE TPipe() { Init(); }

    AICSIM_INLINE ~TPipe()
    {
        if (alive_) {
            SettleBuffers();
            pipe_barrier(PIPE_ALL);
        }
    }

    AICSIM_INLINE void Init()
    {
        InitSocState();
        aicsim::currentPipe = this;
        aicsim::unclaimedUb = aicsim::unclaimedL1 = 0;
        firstRecord_ = aicsim::bufferRecordsUsed;
        tops_ = {};
        alive_ = true;
    }

    AICSIM_INLINE void DestroyWithoutPipeAll()
    {
        if (alive_) {
            SettleBuffers();
            aicsim::EventPool::ReleaseAll();
            ForgetLayout<aicsim::Memory::Ub, aicsim::Memory::L1, aicsim::Memory::L0a, aicsim::Memory::L0b,
                         aicsim::Memory::L0c, aicsim::Memory::Bias, aicsim::Memory::Fixpipe>();
        }
        alive_ = false;
    }

    AICSIM_INLINE void Destroy()
    {
        DestroyWithoutPipeAll();
        pipe_barrier(PIPE_ALL);
    }

    AICSIM_INLINE void Reset()
    {
        Destroy();
        Init();
    }

    template <typename Queue>
    AICSIM_INLINE bool InitBuffer(Queue& queue, uint8_t num, uint32_t len)
    {
        const uint64_t bytes = aicsim::WholeBlocks(len);
        const uint32_t address = Claim<Queue::POSITION>(num, bytes);
        queue.Adopt(TakeRecords(num), num, address, bytes);
        return true;
    }

    template <TPosition pos>
    AICSIM_INLINE bool InitBuffer(TBuf<pos>& buffer, uint32_t len)
    {
        return InitBuffer(buffer, 1, len);
    }

    // Each of `places` is a tuple of an address and a length.
    template <typename Queue, typename... Addresses, typename... Lengths>
    AICSIM_INLINE bool InitBuffer(Queue& queue, const Std::tuple<Addresses, Lengths>&... places)
    {
        aicsim::Buffer* record = TakeRecords(sizeof...(places));
        queue.Adopt(record, sizeof...(places), 0, 0);
        ((record->address = Std::get<0>(places), record++->bytes = Std::get<1>(places)), ...);
        return true;
    }

    template <typename Pool>
    AICSIM_INLINE bool InitBufPool(Pool& pool, uint32_t len)
    {
        pool.Cover(Claim<Pool::POSITION>(1, aicsim::WholeBlocks(len)), len);
        return true;
    }

    template <typename Pool, typename Shared>
    AICSIM_INLINE bool InitBufPool(Pool& pool, uint32_t len, const Shared& shared)
    {
        return shared.ShareWith(pool, len);
    }

    template <HardEvent event>
    AICSIM_INLINE static TEventID AllocEventID()
    {
        return aicsim::EventPool::Take(event);
    }

    template <HardEvent event>
    AICSIM_INLINE static void ReleaseEventID(TEventID id)
    {
        aicsim::EventPool::Release(event, id);
    }

    template <HardEvent event>
    AICSIM_INLINE static TEventID FetchEventID()
    {
        return FetchEventID(event);
    }

    AICSIM_INLINE static TEventID FetchEventID(HardEvent event) { return aicsim::EventPool::Peek(event); }

    template <typename... Arguments>
    AICSIM_INLINE void InitSpmBuffer(const Arguments&...)
    {
        AICSIM_UNIMPLEMENTED("TPipe::InitSpmBuffer");
    }

private:
    struct Tops {
        uint32_t of[static_cast<uint8_t>(aicsim::Memory::Gm) + 1];
    };

    template <TPosition pos>
    AICSIM_INLINE uint32_t Claim(uint32_t count, uint64_t bytes)
    {
        constexpr aicsim::Memory memory = aicsim::MemoryOf(pos);
        return aicsim::ClaimBuffers<memory>(tops_.of[static_cast<uint8_t>(memory)], count, bytes);
    }

    AICSIM_INLINE static aicsim::Buffer* TakeRecords(uint32_t count)
    {
        return aicsim::TakeRecords(aicsim::bufferRecords, aicsim::bufferRecordsUsed, count, aicsim::MAX_BUFFERS);
    }

    AICSIM_INLINE void SettleBuffers()
    {
        aicsim::Settle(aicsim::bufferRecords + firstRecord_, aicsim::bufferRecords + aicsim::bufferRecordsUsed);
        aicsim::bufferRecordsUsed = firstRecord_;
    }

    // One buffer that covers a memory replaces all that the checker knew in it.
    template <aicsim::Memory... memories>
    AICSIM_INLINE static void ForgetLayout()
    {
        (aicsim::Announce<memories>(0, aicsim::CapacityOf(memories), 0), ...);
    }

    Tops tops_;
    uint32_t firstRecord_;
    bool alive_;
};

} // namespace AscendC
