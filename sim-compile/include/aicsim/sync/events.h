// Flags between the pipes of a core, and the pool of their IDs.
#pragma once
#include "aicsim/position.h"
#include "aicsim/refuse.h"

namespace aicsim {

constexpr uint8_t PipePair(pipe_t from, pipe_t to) { return from | to << 4; }

} // namespace aicsim

namespace AscendC {

using TEventID = int8_t;

#define AICSIM_EVENTS_FROM(PIPE)                                                                              \
    PIPE##_S = aicsim::PipePair(PIPE_##PIPE, PIPE_S), PIPE##_V = aicsim::PipePair(PIPE_##PIPE, PIPE_V),       \
    PIPE##_M = aicsim::PipePair(PIPE_##PIPE, PIPE_M), PIPE##_MTE1 = aicsim::PipePair(PIPE_##PIPE, PIPE_MTE1), \
    PIPE##_MTE2 = aicsim::PipePair(PIPE_##PIPE, PIPE_MTE2),                                                   \
    PIPE##_MTE3 = aicsim::PipePair(PIPE_##PIPE, PIPE_MTE3), PIPE##_FIX = aicsim::PipePair(PIPE_##PIPE, PIPE_FIX)

// FROM_TO, for each pair of pipes: TO waits for FROM.
enum class HardEvent : uint8_t {
    AICSIM_EVENTS_FROM(S),
    AICSIM_EVENTS_FROM(V),
    AICSIM_EVENTS_FROM(M),
    AICSIM_EVENTS_FROM(MTE1),
    AICSIM_EVENTS_FROM(MTE2),
    AICSIM_EVENTS_FROM(MTE3),
    AICSIM_EVENTS_FROM(FIX),
    MAX,
};

#undef AICSIM_EVENTS_FROM

} // namespace AscendC

namespace aicsim {

using AscendC::HardEvent;

constexpr HardEvent EventOf(pipe_t from, pipe_t to) { return HardEvent{PipePair(from, to)}; }
AICSIM_INLINE constexpr pipe_t SourceOf(HardEvent event) { return pipe_t(uint8_t(event) & 15); }
AICSIM_INLINE constexpr pipe_t TargetOf(HardEvent event) { return pipe_t(uint8_t(event) >> 4); }

constexpr bool CoreHas(pipe_t pipe)
{
    const bool servesCube = pipe == PIPE_M || pipe == PIPE_MTE1 || pipe == PIPE_FIX;
    return servesCube ? HAS_CUBE_UNIT : pipe != PIPE_V || HAS_VECTOR_UNIT;
}

constexpr bool CoreHas(HardEvent event) { return CoreHas(SourceOf(event)) && CoreHas(TargetOf(event)); }

// Hands out the lowest free ID of each event, as the chip's library does. Kernels with fixed IDs depend on that.
class EventPool {
public:
    AICSIM_INLINE static uint32_t Peek(HardEvent event)
    {
        const uint32_t id = __builtin_ctzl(~uint64_t{Taken(event)});
        if (__builtin_expect(id >= AICSIM_EVENT_IDS, 0)) {
            ReportMisuse(Misuse::NoFreeEvent, 0, AICSIM_EVENT_IDS);
        }
        return id;
    }

    AICSIM_INLINE static uint32_t Take(HardEvent event)
    {
        const uint32_t id = Peek(event);
        Taken(event) |= Taken(event) + 1;
        return id;
    }

    AICSIM_INLINE static void Release(HardEvent event, uint32_t id) { Taken(event) &= ~(uint64_t{1} << (id & 63)); }
    AICSIM_INLINE static bool IsTaken(HardEvent event, uint32_t id) { return Taken(event) >> id & 1; }
    AICSIM_INLINE static void ReleaseAll() { __builtin_memset(taken, 0, sizeof taken); }

private:
    AICSIM_INLINE static uint8_t& Taken(HardEvent event) { return taken[uint8_t(event)]; }

    alignas(8) static inline uint8_t taken[uint8_t(HardEvent::MAX)];
};

// Makes `to` wait for all that `from` has been given so far. It uses the last ID, which kernels are told to avoid.
template <pipe_t from, pipe_t to>
AICSIM_INLINE void Order()
{
    constexpr uint32_t id = AICSIM_EVENT_IDS - 1;
    if constexpr (CoreHas(EventOf(from, to))) {
        if (from == to) {
            pipe_barrier(from);
        } else if (from != PIPE_S && to != PIPE_S && EventPool::IsTaken(EventOf(from, to), id)) {
            pipe_barrier(PIPE_ALL);
        } else {
            set_flag(from, to, id);
            wait_flag(from, to, id);
        }
    }
}

} // namespace aicsim
