// TPipe, which owns the local memories and the event IDs.
#pragma once
#include "aicsim/copy/data_copy.h"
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
// As on the chip, this keeps a TPipe in memory, and with it any object that has it as a member. That costs scalar time.
__attribute__((used)) inline AscendC::TPipe* currentPipe;

} // namespace aicsim

AICSIM_INLINE AscendC::TPipe* GetTPipePtr() { return aicsim::currentPipe; }

namespace AscendC {

using ::GetTPipePtr;

class TPipe {
public:
    AICSIM_INLINE TPipe() { Init(); }

    AICSIM_INLINE ~TPipe()
    {
        AICSIM_PROBE(PipeClosed, this, 0);
        if (alive_) {
            SettleBuffers();
            pipe_barrier(PIPE_ALL);
        }
    }

    AICSIM_INLINE void Init()
    {
        AICSIM_PROBE(PipeOpened, this, 0);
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
        AICSIM_PROBE(PipeClosed, this, 0);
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
        AICSIM_RULE(AICSIM_WARNING("flag-misuse"), aicsim::EventPool::IsTaken(event, id & 31),
                    "`id` must come from `AllocEventID` for the same event, and be released once",
                    "event ID <x> is released but not allocated", id, 0);
        aicsim::EventPool::Release(event, id);
    }

    template <HardEvent event>
    AICSIM_INLINE static TEventID FetchEventID()
    {
        return FetchEventID(event);
    }

    AICSIM_INLINE static TEventID FetchEventID(HardEvent event) { return aicsim::EventPool::Peek(event); }

    // The SPM buffer is room in GM for what does not fit in UB. Its offsets count bytes.
    template <typename T>
    AICSIM_INLINE void InitSpmBuffer(const GlobalTensor<T>& workspace, int32_t bufferSize)
    {
        AICSIM_REQUIRE(!aicsim::IS_200I, "TPipe::InitSpmBuffer");
        spill_.SetGlobalBuffer(reinterpret_cast<uint8_t*>(workspace.GetPhyAddr(0)), bufferSize);
    }

    AICSIM_LAZY AICSIM_INLINE void InitSpmBuffer(int32_t)
    {
        AICSIM_REQUIRE(!AICSIM_SPLIT_CORES, "TPipe::InitSpmBuffer in L1");
        if constexpr (!AICSIM_SPLIT_CORES) {
            AICSIM_UNIMPLEMENTED("TPipe::InitSpmBuffer in L1");
        }
    }

    AICSIM_LAZY uint8_t* GetBaseAddr(int8_t) { AICSIM_UNIMPLEMENTED("TPipe::GetBaseAddr"); }

    // `extent` is a count of elements or a DataCopyParams.
    template <typename T, typename Extent = DataCopyParams>
    AICSIM_INLINE void WriteSpmBuffer(const LocalTensor<T>& tensor, const Extent& extent, int32_t offset = 0)
    {
        pipe_barrier(PIPE_ALL);
        DataCopy(spill_[offset].template ReinterpretCast<T>(), tensor, extent);
        pipe_barrier(PIPE_ALL);
    }

    template <typename T, typename Extent = DataCopyParams>
    AICSIM_INLINE void ReadSpmBuffer(const LocalTensor<T>& tensor, const Extent& extent, int32_t offset = 0)
    {
        pipe_barrier(PIPE_ALL);
        DataCopy(tensor, spill_[offset].template ReinterpretCast<T>(), extent);
        pipe_barrier(PIPE_ALL);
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

    // A buffer with no owner only replaces all that the checker knew in its place.
    template <aicsim::Memory... memories>
    AICSIM_INLINE static void ForgetLayout()
    {
        (aicsim::Announce<memories>(0, aicsim::CapacityOf(memories), aicsim::NO_OWNER), ...);
    }

    Tops tops_;
    GlobalTensor<uint8_t> spill_;
    uint32_t firstRecord_;
    bool alive_;
};

} // namespace AscendC
