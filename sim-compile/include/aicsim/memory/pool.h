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

    AICSIM_INLINE TBufPool() {}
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
    AICSIM_INLINE void SetCurAddr(uint32_t address) { top_ = address; }
    AICSIM_INLINE TBufHandle GetBufHandle(uint8_t index) { return reinterpret_cast<TBufHandle>(records_ + index); }
    AICSIM_INLINE uint32_t GetCurBufSize() const { return used_; }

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

} // namespace AscendC

#define EXTERN_IMPL_BUFPOOL(Pool, position, buffers)                                                             \
public:                                                                                                          \
    static constexpr AscendC::TPosition POSITION = position;                                                     \
    AICSIM_INLINE void Init() { aicsimPool_.Cover(0, 0); }                                                       \
    AICSIM_INLINE void Reset() { aicsimPool_.Reset(); }                                                          \
    AICSIM_INLINE uint32_t GetCurAddr() const { return aicsimPool_.GetCurAddr(); }                               \
    AICSIM_INLINE void SetCurAddr(uint32_t address) { aicsimPool_.SetCurAddr(address); }                         \
    AICSIM_INLINE AscendC::TBufHandle GetBufHandle(uint8_t index) { return aicsimPool_.GetBufHandle(index); }    \
    AICSIM_INLINE uint32_t GetCurBufSize() const { return aicsimPool_.GetCurBufSize(); }                         \
    AICSIM_INLINE void SetCurBufSize(uint32_t count) { aicsimPool_.SetCurBufSize(count); }                       \
    AICSIM_INLINE void Cover(uint32_t address, uint32_t len) { aicsimPool_.Cover(address, len); }                \
    template <typename Other>                                                                                    \
    AICSIM_INLINE bool ShareWith(Other& other, uint32_t len) const { return aicsimPool_.ShareWith(other, len); } \
                                                                                                                 \
private:                                                                                                         \
    AscendC::TBufPool<position, buffers> aicsimPool_
