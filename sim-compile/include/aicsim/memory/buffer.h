// The record of one buffer that a queue or TBuf owns. A tensor's handle points to it.
#pragma once
#include "aicsim/sync/events.h"

namespace aicsim {

struct Buffer {
    enum State : uint8_t { FREE, ALLOCATED, QUEUED };

    // Raises a flag that the buffer's next user will wait for.
    template <HardEvent event>
    AICSIM_INLINE void Signal()
    {
        if constexpr (CoreHas(event) && SourceOf(event) != TargetOf(event)) {
            const uint32_t id = EventPool::Take(event);
            set_flag(SourceOf(event), TargetOf(event), id);
            pendingFlag = uint8_t(event) | id << 8;
        }
    }

    // Waits for the flag that was raised last, which is known to be one of `event`.
    template <HardEvent event>
    AICSIM_INLINE void Await()
    {
        if constexpr (CoreHas(event) && SourceOf(event) == TargetOf(event)) {
            pipe_barrier(SourceOf(event));
        } else if (CoreHas(event) && pendingFlag != 0) {
            Lower(event);
        }
    }

    // Waits for the flag that was raised last, of whichever event.
    AICSIM_INLINE void AwaitAny()
    {
        if (pendingFlag != 0) {
            Lower(HardEvent{uint8_t(pendingFlag)});
        }
    }

    // The next buffer of the same queue, in a ring.
    Buffer* sibling;
    // The buffer that was enqueued after this one.
    Buffer* follower;
    uint32_t address;
    uint32_t bytes;
    int32_t userTag;
    // An event and above it an ID; 0 if no flag is raised.
    uint16_t pendingFlag;
    State state;
    // What its own queue signals when it is freed; MAX if it belongs to a TBuf.
    HardEvent freeEvent;

private:
    AICSIM_INLINE void Lower(HardEvent event)
    {
        const uint32_t id = pendingFlag >> 8;
        pendingFlag = 0;
        EventPool::Release(event, id);
        wait_flag(SourceOf(event), TargetOf(event), id);
    }
};

static_assert(__builtin_offsetof(Buffer, address) == 16 && __builtin_offsetof(Buffer, bytes) == 20, "probes read these");

AICSIM_INLINE Buffer& BufferOf(uint8_t* handle)
{
    if (__builtin_expect(handle == nullptr, 0)) {
        ReportMisuse(Misuse::ForeignTensor);
    }
    return *reinterpret_cast<Buffer*>(handle);
}

// The next `count` of `limit` records.
AICSIM_INLINE Buffer* TakeRecords(Buffer* records, uint32_t& used, uint32_t count, uint32_t limit)
{
    if (__builtin_expect(used + count > limit, 0)) {
        ReportMisuse(Misuse::TooManyBuffers, used + count, limit);
    }
    used += count;
    return records + used - count;
}

// Lowers the flags that the buffers left raised, and frees them.
AICSIM_INLINE void Settle(Buffer* first, Buffer* end)
{
    for (Buffer* buffer = first; buffer < end; ++buffer) {
        buffer->AwaitAny();
        buffer->state = Buffer::FREE;
    }
}

} // namespace aicsim
