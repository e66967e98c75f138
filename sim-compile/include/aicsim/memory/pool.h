// TBufPool, which owns a part of one memory, and the macro with which a kernel writes a pool of its own.
#pragma once
#include "aicsim/memory/arena.h"
#include "aicsim/memory/queue.h"

namespace AscendC {

// Pools may share their bytes, so the checker knows the outermost pool as one buffer and not what is cut from it.
template <TPosition pos, uint32_t bufIDSize = 4>
class TBufPool {
public:
    static constexpr TPosition POSITION = pos;

    AICSIM_INLINE TBufPool()
    {
        AICSIM_LISTED(!aicsim::IS_200I, "`TBufPool`", "products other than 200i-500");
        AICSIM_RULE(AICSIM_WARNING("buffer-misuse"), bufIDSize <= 16, "`bufIDSize` must be at most 16",
                    "`bufIDSize` is <x>", bufIDSize, 0);
        AICSIM_RULE(AICSIM_WARNING("buffer-misuse"), MEMORY == aicsim::Memory::Ub || MEMORY == aicsim::Memory::L1,
                    "a `TBufPool` must lie in UB or L1", "the pool lies in another memory than UB or L1", 0, 0);
    }

    AICSIM_INLINE ~TBufPool() { aicsim::Settle(records_, records_ + everUsed_); }

    template <typename Queue>
    AICSIM_INLINE bool InitBuffer(Queue& queue, uint8_t num, uint32_t len)
    {
        static_assert(aicsim::MemoryOf(Queue::POSITION) == MEMORY, "aicsim: a TBufPool serves only its own memory");
        const uint64_t bytes = aicsim::WholeBlocks(len);
        const uint32_t address = aicsim::Claim<MEMORY>(top_, num * bytes, end_);
        aicsim::Buffer* records = aicsim::TakeRecords(records_, used_, num, bufIDSize);
        aicsim::Settle(records, records_ + (everUsed_ < used_ ? everUsed_ : used_));
        SetCurBufSize(used_);
        queue.Adopt(records, num, address, bytes);
        AICSIM_PROBE_WITH("", aicsim::Probe::PoolBuffer, 0, aicsim::WindowOf(MEMORY) + address, bytes, num);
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
        CheckMemoryOf<Pool>();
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

    AICSIM_INLINE uint32_t GetCurAddr() const { return top_; }
    AICSIM_INLINE void SetCurAddr(uint32_t curAddr) { top_ = curAddr; }
    AICSIM_INLINE uint32_t GetCurBufSize() const { return used_; }

    AICSIM_INLINE TBufHandle GetBufHandle(uint8_t offset)
    {
        AICSIM_RULE(AICSIM_ERROR("buffer-misuse"), offset < bufIDSize, "`offset` must be below the pool's `BUFID_SIZE`",
                    "`offset` is <x>, and the pool has <y> buffers", offset, bufIDSize);
        return reinterpret_cast<TBufHandle>(records_ + offset);
    }

    AICSIM_INLINE void SetCurBufSize(uint32_t buffers)
    {
        used_ = 0;
        aicsim::TakeRecords(records_, used_, buffers, bufIDSize);
        everUsed_ = everUsed_ < used_ ? used_ : everUsed_;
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
        CheckMemoryOf<Pool>();
        if (len > end_ - start_) {
            aicsim_note_excess(aicsim::Misuse::ViewTooLarge, uint8_t(MEMORY), len, end_ - start_);
        }
        pool.Cover(start_, len);
        return true;
    }

private:
    static constexpr aicsim::Memory MEMORY = aicsim::MemoryOf(pos);

    template <typename Pool>
    AICSIM_INLINE static void CheckMemoryOf()
    {
        AICSIM_RULE(AICSIM_ERROR("buffer-misuse"), aicsim::MemoryOf(Pool::POSITION) == MEMORY,
                    "a pool must lie in the memory of the pool that it shares or is cut from",
                    "the two pools lie in different memories", 0, 0);
    }

    aicsim::Buffer records_[bufIDSize];
    uint32_t used_ = 0;
    uint32_t everUsed_ = 0;
    uint32_t start_ = 0;
    uint32_t top_ = 0;
    uint32_t end_ = 0;
};

} // namespace AscendC

#define EXTERN_IMPL_BUFPOOL(Pool, position, buffers)                                                             \
public:                                                                                                          \
    static constexpr AscendC::TPosition POSITION = position;                                                     \
    AICSIM_INLINE void Init() { aicsimPool_.Cover(0, 0); }                                                       \
    AICSIM_INLINE void Reset() { aicsimPool_.Reset(); }                                                          \
    AICSIM_INLINE uint32_t GetCurAddr() const { return aicsimPool_.GetCurAddr(); }                               \
    AICSIM_INLINE void SetCurAddr(uint32_t address) { aicsimPool_.SetCurAddr(address); }                         \
    AICSIM_INLINE AscendC::TBufHandle GetBufHandle(uint8_t offset) { return aicsimPool_.GetBufHandle(offset); }  \
    AICSIM_INLINE uint32_t GetCurBufSize() const { return aicsimPool_.GetCurBufSize(); }                         \
    AICSIM_INLINE void SetCurBufSize(uint32_t count) { aicsimPool_.SetCurBufSize(count); }                       \
    AICSIM_INLINE void Cover(uint32_t address, uint32_t len) { aicsimPool_.Cover(address, len); }                \
    template <typename Other>                                                                                    \
    AICSIM_INLINE bool ShareWith(Other& other, uint32_t len) const { return aicsimPool_.ShareWith(other, len); } \
                                                                                                                 \
private:                                                                                                         \
    AscendC::TBufPool<position, buffers> aicsimPool_
