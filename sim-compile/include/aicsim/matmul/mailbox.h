// How the vector cores of a mixed kernel hand jobs to their cube core: through queues in the system workspace.
//
// Messages pass through the DCache and are flushed. Counters bypass it, so that a core that waits for one is ordered
// after all that its writer had waited for.
#pragma once
#include "aicsim/matmul/engine.h"

namespace aicsim::matmul {

constexpr uint32_t MOST_OBJECTS = 4, MOST_CLIENTS = 2, QUEUED_MESSAGES = 8;
// Raised once the cube core has cleared the counters.
constexpr uint16_t READY_FLAG = 15;
// Orders the cores of a block around a product that they share.
constexpr uint16_t SHARED_FLAG = 7;
constexpr uint16_t AMONG_VECTORS = 1, CUBE_AND_VECTORS = 2;
// No product has longer DCache lines, and none shorter ones than the stride of the flushes.
constexpr uint32_t APART = 512, FLUSH_STRIDE = 64;

enum class Request : uint8_t { Run, Copy, Release, Quit };

// A copy from GM to L1 that a vector core has asked for.
struct ForwardedCopy {
    uint64_t l1, gm;
    // In blocks if `elementBytes` is 0, else as Nd2NzParams.
    uint16_t shape[8];
    uint8_t elementBytes;
};

struct alignas(APART) Message {
    Request request;
    uint8_t object;
    // Whether its sender will wait for it to finish, or for each of its blocks.
    bool awaited, streams;
    // The address of the code that asked for a job, so that profiles and findings can point there.
    uint32_t asker;
    union {
        Job job;
        ForwardedCopy copy;
    };
};

constexpr uint32_t MESSAGE_BYTES = offsetof(Message, job) + sizeof(Job);

struct Mailbox {
    Message messages[QUEUED_MESSAGES];
    alignas(APART) uint32_t finished;
    uint32_t streamedBlocks[MOST_OBJECTS];
};

// A block's share of the system workspace starts with this. The rest of it stands in for the vector cores' UB, byte for
// byte, since the cube core cannot reach that.
struct PostOffice {
    // One word, so that the cube core can wait for either client.
    alignas(APART) uint32_t posted[MOST_CLIENTS];
    Mailbox mailboxes[MOST_CLIENTS];
};

AICSIM_INLINE uint32_t ShareBytes()
{
    constexpr uint32_t WANTED = sizeof(PostOffice) + MOST_CLIENTS * AICSIM_UB_BYTES;
    return Least(WANTED, (AICSIM_SYSTEM_WORKSPACE_BYTES / APART - 1) / get_block_num() * APART);
}

AICSIM_INLINE PostOffice& OfficeIn(const void* workspace)
{
    const uint64_t start = reinterpret_cast<uint64_t>(workspace != nullptr ? workspace : GetSysWorkSpacePtr());
    AICSIM_CHECK_ARGUMENT(start != 0, "REGIST_MATMUL_OBJ: a mixed kernel needs the system workspace");
    if (ShareBytes() < sizeof(PostOffice)) {
        AICSIM_HALT_UNIMPLEMENTED("REGIST_MATMUL_OBJ with more blocks than the system workspace has queues for");
    }
    return *reinterpret_cast<PostOffice*>((start + APART - 1) / APART * APART + get_block_idx() * ShareBytes());
}

AICSIM_INLINE void Flush(const Message& message)
{
    for (uint32_t offset = 0; offset < MESSAGE_BYTES; offset += FLUSH_STRIDE) {
        dcci(reinterpret_cast<const uint8_t*>(&message) + offset, false);
    }
}

// A vector core's end.
class Client {
public:
    AICSIM_INLINE void Connect(const void* workspace)
    {
        office_ = &OfficeIn(workspace);
        mailbox_ = &office_->mailboxes[get_subblockid()];
        mirrorBytes_ = (ShareBytes() - sizeof(PostOffice)) / (MOST_CLIENTS * APART) * APART;
        mirror_ = TENSOR_MARK | (reinterpret_cast<uint64_t>(office_ + 1) + get_subblockid() * mirrorBytes_);
        posted_ = finished_ = 0;
        wait_flag_dev(READY_FLAG);
    }

    // Sends the message that `write` fills in, after all that this core has stored so far. Returns its number.
    template <typename Write>
    AICSIM_INLINE uint32_t Post(Request request, uint8_t object, bool awaited, bool streams, Write write)
    {
        if (posted_ - finished_ == QUEUED_MESSAGES) {
            AwaitFinished(finished_ + 1);
        }
        Message& message = mailbox_->messages[posted_ % QUEUED_MESSAGES];
        message.request = request;
        message.object = object;
        // Some messages are answered anyway, so that the queue is seen to empty.
        message.awaited = awaited || posted_ % (QUEUED_MESSAGES / 2) == QUEUED_MESSAGES / 2 - 1;
        message.streams = streams;
        write(message);
        Flush(message);
        dsb(0);
        Order<PIPE_MTE3, PIPE_S>();
        st_dev(++posted_, &office_->posted[get_subblockid()], 0);
        return posted_;
    }

    AICSIM_INLINE void Post(Request request)
    {
        Post(request, 0, false, false, [](Message&) {});
    }

    AICSIM_INLINE void AwaitFinished(uint32_t number)
    {
        while (finished_ < number) {
            finished_ = ld_dev(&mailbox_->finished, 0);
        }
    }

    AICSIM_INLINE void AwaitStreamed(uint32_t object, uint32_t blocks) const
    {
        while (uint32_t(ld_dev(&mailbox_->streamedBlocks[object], 0)) < blocks) {
        }
    }

    AICSIM_INLINE uint64_t MirrorOf(uint64_t ub, uint32_t bytes) const
    {
        if (mirrorBytes_ < AICSIM_UB_BYTES && Offset(ub) + bytes > mirrorBytes_) {
            AICSIM_HALT_UNIMPLEMENTED("Matmul with a tensor this far into UB, in a launch of this many blocks,");
        }
        return mirror_ + Offset(ub);
    }

    // Copies `bytes` of UB to the mirror, once the cube core has finished with what was there.
    __attribute__((noinline)) uint64_t Publish(uint64_t ub, uint32_t bytes)
    {
        AwaitFinished(Post(Request::Release, 0, true, false, [](Message&) {}));
        pipe_barrier(PIPE_ALL);
        const uint64_t mirror = MirrorOf(ub, bytes);
        copy_ubuf_to_gm_align_b8(At<uint8_t>(mirror), At<uint8_t>(ub), 0, 1, bytes, 0, 0, 0, 0);
        return mirror;
    }

    // Both vector cores allocate L1 from its start, so each gets a part of that size.
    AICSIM_INLINE static uint64_t OwnPartOfL1(uint64_t l1) { return l1 + get_subblockid() * unclaimedL1; }

private:
    PostOffice* office_;
    Mailbox* mailbox_;
    uint64_t mirror_;
    uint32_t mirrorBytes_, posted_, finished_;
};

inline Client client;

// Has the cube core make a vector core's copy into L1.
inline void ForwardCopy(uint64_t l1, uint64_t source, uint32_t sourceBytes, const uint16_t (&shape)[8],
                        uint8_t elementBytes)
{
    source = IsIn(Memory::Ub, source) ? client.Publish(source, sourceBytes) : source;
    client.Post(Request::Copy, 0, false, false, [&](Message& message) {
        message.copy = {Client::OwnPartOfL1(l1), source, {}, elementBytes};
        __builtin_memcpy(message.copy.shape, shape, sizeof shape);
    });
}

// The cube core's end.
class Server final : Listener {
public:
    using Runner = void (*)(const Job&, Listener*);

    // Returns when every vector core has quit.
    __attribute__((noinline)) void Serve(const void* workspace, const Runner* runners)
    {
        office_ = &OfficeIn(workspace);
        const uint32_t clients = aicsim_vectors_per_cube();
        for (uint32_t index = 0; index < clients; ++index) {
            Mailbox& mailbox = office_->mailboxes[index];
            st_dev(0, &mailbox.finished, 0);
            for (uint32_t& blocks : mailbox.streamedBlocks) {
                st_dev(0, &blocks, 0);
            }
        }
        st_dev(0, reinterpret_cast<uint64_t*>(office_->posted), 0);
        dsb(0);
        ffts_cross_core_sync(PIPE_MTE3, AscendC::GetffstMsg(CUBE_AND_VECTORS, READY_FLAG));
        for (uint32_t open = clients; open > 0;) {
            const Message message = Take();
            holdsSums_ = message.request == Request::Run ? message.job.result == 0 || message.job.keepsSums : holdsSums_;
            if (message.request == Request::Run) {
                object_ = message.object;
                AICSIM_PROBE(Serves, message.asker, 0);
                runners[object_](message.job, message.streams ? this : nullptr);
                Computing();
                AICSIM_PROBE(Serves, 0, 0);
            } else if (message.request == Request::Copy) {
                Copy(message.copy);
            } else {
                holdsSums_ = false;
                open -= message.request == Request::Quit;
            }
            if (message.awaited) {
                pipe_barrier(PIPE_ALL);
                st_dev(taken_[client_], &office_->mailboxes[client_].finished, 0);
            }
        }
        staging.Settle();
    }

private:
    // The clients take turns, but one whose sums are still in L0C keeps the cube.
    AICSIM_INLINE Message Take()
    {
        const uint32_t first = holdsSums_ ? client_ : client_ ^ 1, second = client_;
        for (;;) {
            const uint64_t posted = ld_dev(reinterpret_cast<uint64_t*>(office_->posted), 0);
            const bool firstHasPosted = uint32_t(posted >> 32 * first) != taken_[first];
            if (firstHasPosted || uint32_t(posted >> 32 * second) != taken_[second]) {
                client_ = firstHasPosted ? first : second;
                break;
            }
        }
        const Message& queued = office_->mailboxes[client_].messages[taken_[client_]++ % QUEUED_MESSAGES];
        Flush(queued);
        Message message;
        __builtin_memcpy(&message, &queued, MESSAGE_BYTES);
        return message;
    }

    AICSIM_INLINE static void Copy(const ForwardedCopy& copy)
    {
        const auto& [count, length, a, b, c, d, e, f] = copy.shape;
        pipe_barrier(PIPE_ALL);
        if (copy.elementBytes == 0) {
            copy_gm_to_cbuf(At<uint8_t>(copy.l1), At<uint8_t>(copy.gm), 0, count, length, a, b);
        } else if (copy.elementBytes == 1) {
            copy_gm_to_cbuf_multi_nd2nz(At<int8_t>(copy.l1), At<int8_t>(copy.gm), 0, count, length, a, b, c, d, e, f);
        } else if (copy.elementBytes == 2) {
            copy_gm_to_cbuf_multi_nd2nz(At<half>(copy.l1), At<half>(copy.gm), 0, count, length, a, b, c, d, e, f);
        } else {
            copy_gm_to_cbuf_multi_nd2nz(At<float>(copy.l1), At<float>(copy.gm), 0, count, length, a, b, c, d, e, f);
        }
        pipe_barrier(PIPE_ALL);
    }

    // A streamed block is announced only when the next one has been issued, which keeps the cube busy meanwhile.
    void Computing() override
    {
        if (isDraining_) {
            drained_.Await();
            st_dev(++streamed_[client_][object_], &office_->mailboxes[client_].streamedBlocks[object_], 0);
        }
        isDraining_ = false;
    }

    void Draining() override
    {
        drained_.Signal();
        isDraining_ = true;
    }

    PostOffice* office_ = nullptr;
    uint32_t client_ = 1, object_ = 0;
    uint32_t taken_[MOST_CLIENTS] = {}, streamed_[MOST_CLIENTS][MOST_OBJECTS] = {};
    Handover<EventOf(DRAIN_PIPE, PIPE_S)> drained_{};
    bool holdsSums_ = false, isDraining_ = false;
};

} // namespace aicsim::matmul
