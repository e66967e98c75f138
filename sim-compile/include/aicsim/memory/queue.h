// Queues, which pass buffers from the pipe that fills them to the pipe that uses them, and back.
#pragma once
#include "aicsim/argument_rules.h"
#include "aicsim/memory/buffer.h"

namespace aicsim {

using AscendC::TPosition;

// The pipe that fills a queue's buffers, and the one that uses them.
constexpr HardEvent QueueEvent(TPosition source, TPosition target)
{
    const Memory from = MemoryOf(source), to = MemoryOf(target);
    if (from == Memory::L0c) {
        return AICSIM_HAS_FIXPIPE ? HardEvent::M_FIX : HardEvent::M_V;
    }
    switch (to) {
        case Memory::Gm: return from == Memory::Ub ? HardEvent::V_MTE3 : HardEvent::MTE2_MTE3;
        case Memory::L1: return from == Memory::Gm ? HardEvent::MTE2_MTE1 : HardEvent::MTE3_MTE1;
        case Memory::Fixpipe: return HardEvent::FIX_FIX;
        case Memory::Ub:
            if (from == Memory::Ub) {
                return source == TPosition::CO2 ? HardEvent::V_V : HardEvent::MTE2_MTE3;
            }
            return from == Memory::Gm ? HardEvent::MTE2_V : HardEvent::MTE1_V;
        default: return EventOf(from == Memory::Gm ? PIPE_MTE2 : from == Memory::Ub ? PIPE_V : PIPE_MTE1, PIPE_M);
    }
}

// The event for one stage of a buffer that goes from GM through the vector unit and back in place.
constexpr HardEvent StageEvent(TPosition source, TPosition target)
{
    if (source == TPosition::GM) {
        return HardEvent::MTE2_V;
    }
    return target == TPosition::GM ? HardEvent::V_MTE3 : HardEvent::MTE2_MTE3;
}

// The two ends of the path that a TQue's single position stands for.
constexpr TPosition QueueSource(TPosition position)
{
    switch (position) {
        case TPosition::A2: return TPosition::A1;
        case TPosition::B2: return TPosition::B1;
        case TPosition::C2:
        case TPosition::C2PIPE2GM: return TPosition::C1;
        case TPosition::VECOUT:
        case TPosition::VECCALC:
        case TPosition::CO1:
        case TPosition::CO2: return position;
        default: return TPosition::GM;
    }
}

constexpr TPosition QueueTarget(TPosition position)
{
    const bool leaves = position == TPosition::VECOUT || position == TPosition::CO2;
    return leaves ? TPosition::GM : position == TPosition::CO1 ? TPosition::CO2 : position;
}

template <typename T>
AICSIM_INLINE AscendC::LocalTensor<T> View(TPosition position, Buffer* buffer, uint32_t address, uint32_t bytes)
{
    return AscendC::LocalTensor<T>({bytes, address, reinterpret_cast<uint8_t*>(buffer), {position, true}});
}

} // namespace aicsim

namespace AscendC {

struct TQueConfig {
    bool nd2nz = false;
    bool nz2nd = false;
    bool scmBlockGroup = false;
    uint32_t bufferLen = 0;
    uint32_t bufferNumber = 0;
    uint32_t consumerSize = 0;
    TPosition consumer[8] = {};
    bool enableStaticEvtId = false;
    bool enableLoopQueue = false;
};

// The buffers' records live outside the queue, and nothing takes its address, so the compiler can keep it in registers.
// A depth of 0 selects the forms that fill in a tensor, and sets no limit.
template <TPosition src, TPosition dst, int32_t depth, auto mask = 0>
class TQueBind {
public:
    static constexpr TPosition POSITION = dst == TPosition::GM || src == TPosition::CO1 ? src : dst;

    template <typename T>
    AICSIM_INLINE LocalTensor<T> AllocTensor()
    {
        CheckForm<false>();
        return View<T>(Take());
    }

    template <typename T>
    AICSIM_INLINE void AllocTensor(LocalTensor<T>& tensor)
    {
        CheckForm<true>();
        tensor = View<T>(Take());
    }

    // As on the chip, the tensor may come from another queue or from a TBuf.
    template <typename T>
    AICSIM_INLINE bool EnQue(const LocalTensor<T>& tensor)
    {
        return Push<FILLED>(tensor.GetBufferHandle());
    }

    template <TPosition from, TPosition to, typename T>
    AICSIM_INLINE bool EnQue(const LocalTensor<T>& tensor)
    {
        return Push<aicsim::StageEvent(from, to)>(tensor.GetBufferHandle());
    }

    template <typename T>
    AICSIM_INLINE LocalTensor<T> DeQue()
    {
        CheckForm<false>();
        return View<T>(Pop<FILLED>());
    }

    AICSIM_INLINE TBufHandle DeQue() { return reinterpret_cast<TBufHandle>(Pop<FILLED>()); }

    template <typename T>
    AICSIM_INLINE void DeQue(LocalTensor<T>& tensor)
    {
        CheckForm<true>();
        tensor = View<T>(Pop<FILLED>());
    }

    template <TPosition from, TPosition to, typename T>
    AICSIM_INLINE LocalTensor<T> DeQue()
    {
        CheckForm<false>();
        return View<T>(Pop<aicsim::StageEvent(from, to)>());
    }

    // Another queue's tensor is accepted if both queues wait for the same flags.
    template <typename T>
    AICSIM_INLINE void FreeTensor(const LocalTensor<T>& tensor)
    {
        Buffer& buffer = Held(tensor.GetBufferHandle());
        if (__builtin_expect(buffer.freeEvent != FREED, 0)) {
            aicsim::ReportMisuse(aicsim::Misuse::ForeignTensor);
        }
        buffer.state = Buffer::FREE;
        buffer.Signal<FREED>();
    }

    AICSIM_INLINE void FreeAllEvent()
    {
        Buffer* buffer = cursor_;
        for (uint32_t i = 0; i < buffers_; ++i, buffer = buffer->sibling) {
            if (buffer->state == Buffer::FREE) {
                buffer->Await<FREED>();
            }
        }
    }

    AICSIM_INLINE bool HasIdleBuffer() const
    {
        CheckQuery();
        const Buffer* buffer = cursor_;
        for (uint32_t i = 0; i < buffers_; ++i, buffer = buffer->sibling) {
            if (buffer->state == Buffer::FREE) {
                return true;
            }
        }
        return false;
    }

    AICSIM_INLINE bool VacantInQue() const { return GetTensorCountInQue() < depth || depth == 0; }
    AICSIM_INLINE bool HasTensorInQue() const { return GetTensorCountInQue() > 0; }

    AICSIM_INLINE int32_t GetTensorCountInQue() const
    {
        CheckQuery();
        return queued_;
    }

    // With these two, a kernel's own pool places each buffer.
    AICSIM_INLINE void InitStartBufHandle(TBufHandle handle, uint8_t num, uint32_t len)
    {
        Adopt(&aicsim::BufferOf(handle), num, 0, len);
    }

    AICSIM_INLINE void InitBufHandle(const void*, uint32_t index, TBufHandle handle, uint32_t curPoolAddr, uint32_t len)
    {
        Buffer& buffer = (&aicsim::BufferOf(handle))[index];
        buffer.address = curPoolAddr;
        buffer.bytes = len;
    }

    // Not part of the vendor's API: takes over `count` records, for buffers of `bytes` each from `address` on.
    AICSIM_INLINE void Adopt(aicsim::Buffer* records, uint32_t count, uint32_t address, uint32_t bytes)
    {
        if constexpr (std::is_integral_v<decltype(mask)>) {
            if constexpr (mask != 0 && AICSIM_CORE_COUPLED) {
                AICSIM_UNIMPLEMENTED("a queue that converts between ND and NZ");
            }
        } else if constexpr (std::is_pointer_v<decltype(mask)>) {
            const uint32_t number = mask->bufferNumber, length = mask->bufferLen;
            AICSIM_RULE(AICSIM_ERROR("buffer-misuse"), (number == 0) | (number == count),
                        "`bufferNumber` in a `TQueConfig` must be 0 or the `num` of `InitBuffer`",
                        "`bufferNumber` is <x> and `num` is <y>", number, count);
            // Buffers that are placed by hand have no length yet, and the others' is rounded up.
            AICSIM_RULE(AICSIM_ERROR("buffer-misuse"), (length == 0) | (bytes == 0) | (bytes - length < ONE_BLK_SIZE),
                        "`bufferLen` in a `TQueConfig` must be 0 or the `len` of `InitBuffer`",
                        "`bufferLen` is <x>, and each buffer has <y> bytes", length, bytes);
        }
        for (uint32_t i = 0; i < count; ++i) {
            Buffer* sibling = &records[i + 1 < count ? i + 1 : 0];
            records[i] = {sibling, nullptr, address + i * bytes, bytes, 0, 0, Buffer::FREE, FREED};
        }
        cursor_ = count > 0 ? records : nullptr;
        buffers_ = count;
        queued_ = 0;
    }

private:
    using Buffer = aicsim::Buffer;

    static constexpr HardEvent FILLED = aicsim::QueueEvent(src, dst);
    static constexpr HardEvent FREED = aicsim::EventOf(aicsim::TargetOf(FILLED), aicsim::SourceOf(FILLED));

    template <typename T>
    AICSIM_INLINE static LocalTensor<T> View(Buffer* buffer)
    {
        return aicsim::View<T>(POSITION, buffer, buffer->address, buffer->bytes);
    }

    template <bool isInPlace>
    AICSIM_INLINE static void CheckForm()
    {
        AICSIM_RULE(AICSIM_ERROR("buffer-misuse"), isInPlace || depth != 0,
                    "the forms of `AllocTensor` and `DeQue` that return a tensor need a `depth` above 0",
                    "the queue's `depth` is 0, and this form returns a tensor", 0, 0);
        AICSIM_RULE(AICSIM_ERROR("buffer-misuse"), !isInPlace || depth == 0,
                    "the forms of `AllocTensor` and `DeQue` that fill in a tensor need a `depth` of 0",
                    "the queue's `depth` is <x>, and this form fills in a tensor", depth, 0);
    }

    AICSIM_INLINE static void CheckQuery()
    {
        AICSIM_RULE(AICSIM_ERROR("buffer-misuse"), depth != 0 && dst != TPosition::TSCM,
                    "a queue of `depth` 0 and a `TSCM` cannot be asked what they hold",
                    "this queue keeps no count of its tensors", 0, 0);
    }

    AICSIM_INLINE Buffer* Take()
    {
        if (__builtin_expect(cursor_ == nullptr, 0)) {
            aicsim::ReportMisuse(aicsim::Misuse::NotInitialised);
        }
        Buffer* buffer = cursor_;
        while (__builtin_expect(buffer->state != Buffer::FREE, 0)) {
            buffer = buffer->sibling;
            if (buffer == cursor_) {
                aicsim::ReportMisuse(aicsim::Misuse::NoFreeBuffer, 0, buffers_);
            }
        }
        cursor_ = buffer->sibling;
        buffer->state = Buffer::ALLOCATED;
        buffer->Await<FREED>();
        return buffer;
    }

    AICSIM_INLINE static Buffer& Held(TBufHandle handle)
    {
        Buffer& buffer = aicsim::BufferOf(handle);
        if (__builtin_expect(buffer.state != Buffer::ALLOCATED, 0)) {
            using aicsim::Misuse;
            aicsim::ReportMisuse(buffer.state == Buffer::FREE ? Misuse::NotAllocated : Misuse::StillQueued);
        }
        return buffer;
    }

    template <HardEvent event>
    AICSIM_INLINE bool Push(TBufHandle handle)
    {
        Buffer& buffer = Held(handle);
        if (__builtin_expect(depth != 0 && queued_ >= depth, 0)) {
            aicsim::ReportMisuse(aicsim::Misuse::QueueFull, 0, depth);
        }
        if (depth == 1 || queued_ == 0) {
            oldest_ = &buffer;
        } else {
            newest_->follower = &buffer;
        }
        newest_ = &buffer;
        ++queued_;
        buffer.state = Buffer::QUEUED;
        buffer.Signal<event>();
        return true;
    }

    template <HardEvent event>
    AICSIM_INLINE Buffer* Pop()
    {
        if (__builtin_expect(queued_ == 0, 0)) {
            // The chip checks nothing, and a queue with one place gives its last tensor again. So the run can go on.
            if (depth != 1 || oldest_ == nullptr) {
                aicsim::ReportMisuse(aicsim::Misuse::QueueEmpty);
            }
            aicsim_note_misuse(aicsim::Misuse::QueueEmpty, 0, 0, depth);
            return oldest_;
        }
        Buffer* buffer = oldest_;
        if constexpr (depth != 1) {
            oldest_ = buffer->follower;
        }
        --queued_;
        buffer->state = Buffer::ALLOCATED;
        buffer->Await<event>();
        return buffer;
    }

    Buffer* cursor_ = nullptr;
    Buffer* oldest_ = nullptr;
    Buffer* newest_ = nullptr;
    uint32_t buffers_ = 0;
    int32_t queued_ = 0;
};

template <TPosition pos, int32_t depth, auto mask = 0>
class TQue : public TQueBind<aicsim::QueueSource(pos), aicsim::QueueTarget(pos), depth, mask> {};

template <TPosition pos, int32_t depth = 1, auto mask = 0>
using TSCM = TQueBind<pos, TPosition::TSCM, depth, mask>;

// One buffer with no synchronisation. As on the chip, a view that is longer than the buffer is still given.
template <TPosition pos = TPosition::LCM>
class TBuf {
public:
    static constexpr TPosition POSITION = pos;

    template <typename T>
    AICSIM_INLINE LocalTensor<T> Get() const
    {
        return aicsim::View<T>(pos, record_, address_, bytes_);
    }

    template <typename T>
    AICSIM_INLINE LocalTensor<T> Get(uint32_t len) const
    {
        return GetWithOffset<T>(len, 0);
    }

    template <typename T>
    AICSIM_INLINE LocalTensor<T> GetWithOffset(uint32_t size, uint32_t bufOffset) const
    {
        if constexpr (aicsim::CoreHas(aicsim::MemoryOf(pos))) {
            const uint64_t end = bufOffset + aicsim::BytesOf<PrimT<T>>(size);
            AICSIM_RULE(AICSIM_WARNING("buffer-misuse"), (end <= bytes_) | (record_ == nullptr),
                        "a tensor from `Get` or `GetWithOffset` must lie within the length given to `InitBuffer`",
                        "the tensor ends at byte <x> of a `TBuf` that has <y>", end, bytes_);
            AICSIM_RULE(AICSIM_WARNING("misaligned"), bufOffset % ONE_BLK_SIZE == 0,
                        "`bufOffset` must be a multiple of 32", "`bufOffset` is <x>", bufOffset, 0);
        }
        return aicsim::View<T>(pos, record_, address_ + bufOffset, aicsim::BytesOf<PrimT<T>>(size));
    }

    // Kernels use a TBuf where a queue would do, so it has a queue's calls, with no effect on order.
    template <typename T>
    AICSIM_INLINE LocalTensor<T> AllocTensor() const
    {
        return Get<T>();
    }

    template <typename T>
    AICSIM_INLINE LocalTensor<T> DeQue() const
    {
        return Get<T>();
    }

    template <typename T>
    AICSIM_INLINE void EnQue(const LocalTensor<T>&) const
    {
    }

    template <typename T>
    AICSIM_INLINE void FreeTensor(const LocalTensor<T>&) const
    {
    }

    AICSIM_INLINE void InitStartBufHandle(TBufHandle handle, uint8_t num, uint32_t len)
    {
        AICSIM_RULE(AICSIM_WARNING("buffer-misuse"), num == 1, "for a `TBuf`, `num` must be 1", "`num` is <x>", num, 0);
        InitBufHandle(nullptr, 0, handle, 0, len);
    }

    AICSIM_INLINE void InitBufHandle(const void*, uint32_t, TBufHandle handle, uint32_t curPoolAddr, uint32_t len)
    {
        Adopt(&aicsim::BufferOf(handle), 1, curPoolAddr, len);
    }

    // Not part of the vendor's API: see TQueBind::Adopt.
    AICSIM_INLINE void Adopt(aicsim::Buffer* record, uint32_t, uint32_t address, uint32_t bytes)
    {
        *record = {record, nullptr, address, bytes, 0, 0, aicsim::Buffer::ALLOCATED, HardEvent::MAX};
        record_ = record;
        address_ = address;
        bytes_ = bytes;
    }

private:
    aicsim::Buffer* record_ = nullptr;
    uint32_t address_ = 0;
    uint32_t bytes_ = 0;
};

} // namespace AscendC
