// The calls that make a Matmul object compute. On a vector core they become messages, or else do nothing.
#pragma once
#include "aicsim/matmul/settings.h"

namespace aicsim::matmul {

// The vector cores of a mixed kernel drive a Matmul. A MatmulImpl belongs to the core that has the cube.
template <bool SERVED, const auto& CONFIG>
constexpr bool SENDS_JOBS = SERVED && AICSIM_CORE_VECTOR && !ToMatmulConfig(CONFIG).enableMixDualMaster;

template <bool SERVED, class A, class B, class C, class Bias, const auto& CONFIG, class Callbacks, Shape SHAPE>
class Object : public Settings<A, B, Bias, CONFIG, SENDS_JOBS<SERVED, CONFIG>> {
public:
    using Cube = Engine<A, B, C, Bias, CONFIG, Callbacks, SHAPE>;
    using DstT = typename C::T;
    using GlobalResult = AscendC::GlobalTensor<DstT>;
    using LocalResult = AscendC::LocalTensor<DstT>;
    static constexpr MatmulConfig OPTIONS = Cube::OPTIONS;
    static constexpr bool IS_SERVED = SERVED && AICSIM_SPLIT_CORES && !OPTIONS.enableMixDualMaster;

    AICSIM_INLINE Object()
    {
        AICSIM_REQUIRE(AICSIM_HAS_MATMUL, "Matmul");
        AICSIM_REQUIRE_TYPES_IF((CanMultiply<typename Cube::Sum, typename A::T, typename B::T>()), "Matmul");
        AICSIM_REQUIRE(!OPTIONS.intraBlockPartSum && !OPTIONS.enableRelu,
                       "Matmul with intraBlockPartSum or enableRelu");
    }

    AICSIM_INLINE ~Object() { HAS_CUBE_UNIT ? staging.Settle() : void(); }

    // Not part of the vendor's API: gives it its number among the objects that the cube core serves.
    AICSIM_INLINE void Register(uint8_t index) { index_ = index; }

    template <bool sync = true>
    AICSIM_INLINE bool Iterate(bool enPartialSum = false)
    {
        AICSIM_MATMUL_NOT_DUAL("Iterate");
        AICSIM_REQUIRE(sync || AICSIM_SPLIT_CORES, "Matmul::Iterate<false>");
        AICSIM_MATMUL_MODE("Iterate", ITERATE_MODE_NORMAL);
        CheckPartialSum(job_, enPartialSum);
        // Without waiting, a vector core has all blocks computed into its workspace, and fetches them as they arrive.
        const bool streams = SENDS && !sync && MemoryOf(C::pos) == Memory::Ub;
        const bool isFirst = stage_ == Stage::Fresh;
        if (!Advance()) {
            return false;
        }
        if (!streams) {
            Submit({0, 0, 0, true, enPartialSum, false}, false);
            fetchAt_ = isFirst ? workspace_ : fetchAt_;
        } else if (isFirst) {
            AICSIM_CHECK_ARGUMENT(workspace_ != 0, "Matmul: Iterate<false> needs SetWorkspace first");
            AwaitFetches();
            Submit({workspace_, 0, 0, true, enPartialSum, true}, false, true);
            fetched_ = {};
            fetchAt_ = workspace_;
        }
        isStreaming_ = streams;
        runsAhead_ = !sync;
        holdsSums_ = !streams;
        return true;
    }

    template <bool sync = true, typename T>
    AICSIM_INLINE bool Iterate(bool enPartialSum, const AscendC::LocalTensor<T>& sums)
    {
        AICSIM_REQUIRE(!SENDS && AICSIM_SPLIT_CORES, "Matmul::Iterate into L0C, other than on a cube core,");
        const bool exists = Advance();
        if (exists) {
            Submit({sums.MarkedAddress(), 0, 0, true, enPartialSum, false}, false);
        }
        return exists;
    }

    template <bool sync = true>
    AICSIM_INLINE void GetTensorC(const GlobalResult& gm, uint8_t enAtomic = 0, bool enSequentialWrite = false)
    {
        CheckFetch<sync>(false, enAtomic, enSequentialWrite);
        const Call call{gm.MarkedAddress(), enSequentialWrite ? 0 : GlobalPitch(), enAtomic, false, false, false};
        if (SENDS && isStreaming_) {
            ComputeAgain(call, sync);
            NextStreamed();
        } else {
            CatchUp();
            Submit(call, sync);
            holdsSums_ = false;
        }
    }

    // The API reference gives the last four parameters no meaning any more.
    template <bool sync = true, bool doPad = false>
    AICSIM_INLINE void GetTensorC(const LocalResult& local, uint8_t enAtomic = 0, bool enSequentialWrite = false,
                                  uint32_t = 0, uint32_t = 0, uint32_t = 0, uint32_t = 0)
    {
        CheckFetch<sync>(true, enAtomic, enSequentialWrite);
        const uint64_t target = local.MarkedAddress();
        if (SENDS && isStreaming_) {
            const Block block(job_, fetched_);
            Fetch(target, NextStreamed(), Layout::Bytes(block.rows, block.columns), sync);
            return;
        }
        CatchUp();
        const Block block(job_, job_.position);
        const uint32_t pitch = enSequentialWrite ? 0 : Layout::Pitch(job_.m, job_.n);
        const uint32_t bytes =
            enSequentialWrite ? Layout::Bytes(block.rows, block.columns) : Layout::Bytes(job_.m, job_.n);
        const uint64_t mirror = SubmitInto(target, bytes, {0, pitch, enAtomic, false, false, false});
        holdsSums_ = false;
        if (SENDS && IsIn(Memory::Ub, target)) {
            enSequentialWrite ? Fetch(target, mirror, bytes, sync) : FetchInPlace(target, mirror, block, pitch);
        }
    }

    template <bool sync = true>
    AICSIM_INLINE void GetTensorC(const GlobalResult& gm, const LocalResult& local, uint8_t enAtomic = 0,
                                  bool enSequentialWrite = false)
    {
        AICSIM_REQUIRE(!AICSIM_HAS_FIXPIPE || (AICSIM_SPLIT_CORES && SERVED), "this Matmul::GetTensorC into GM and UB");
        Call call{gm.MarkedAddress(), enSequentialWrite ? 0 : GlobalPitch(), enAtomic, false, false, false};
        if (SENDS && isStreaming_) {
            ComputeAgain(call, false);
        } else {
            CatchUp();
            call.keepsSums = true;
            Submit(call, false);
        }
        GetTensorC<sync>(local, 0, enSequentialWrite);
    }

    template <bool sync = true>
    AICSIM_INLINE GlobalResult GetTensorC(uint8_t = 0, bool = false)
    {
        AICSIM_CHECK_ARGUMENT(runsAhead_ && workspace_ != 0,
                              "Matmul: GetTensorC without a destination must follow SetWorkspace and Iterate<false>");
        if (isStreaming_) {
            return TensorAt(NextStreamed());
        }
        const GlobalResult result = TensorAt(fetchAt_);
        GetTensorC(result, 0, true);
        const Block block(job_, job_.position);
        fetchAt_ += Layout::Bytes(block.rows, block.columns);
        return result;
    }

    AICSIM_INLINE AscendC::MatrixOffset GetOffsetC() const
    {
        const Block block(job_, job_.position);
        return {int32_t(CountOf<DstT>(Layout::Offset(block.row, block.column, GlobalPitch()))),
                int32_t(job_.position.band), int32_t(job_.position.strip), int32_t(block.rows), int32_t(block.columns)};
    }

    AICSIM_INLINE void AsyncGetTensorC(const LocalResult& local) { GetTensorC<false>(local, 0, true); }

    AICSIM_INLINE void WaitGetTensorC()
    {
        AICSIM_MATMUL_SPLIT_CALL("WaitGetTensorC");
        Order<PIPE_MTE2, PIPE_V>();
    }

    template <bool sync = true>
    AICSIM_INLINE void IterateAll(const GlobalResult& gm, uint8_t enAtomic = 0, bool enSequentialWrite = false,
                                  bool waitIterateAll = false, bool fakeMsg = false)
    {
        AICSIM_REQUIRE(sync || !IS_BASIC, "Matmul::IterateAll<false>");
        AICSIM_MATMUL_MODE("IterateAll", ITERATE_MODE_ALL);
        CheckOutput(false, enAtomic, enSequentialWrite);
        if (fakeMsg) {
            return;
        }
        MeetBefore();
        // When both factors are shared, the vector cores ask for one product together.
        if (Begin() && !(IS_SHARED && get_subblockid() != 0)) {
            Submit({gm.MarkedAddress(), enSequentialWrite ? 0 : GlobalPitch(), enAtomic, true, false, true}, false,
                   false, sync || waitIterateAll);
        }
        if (HAS_CUBE_UNIT && IsDualMaster() && (sync || waitIterateAll)) {
            ffts_cross_core_sync(PIPE_FIX, AscendC::GetffstMsg(CUBE_AND_VECTORS, SHARED_FLAG));
        }
        if constexpr (sync) {
            WaitIterateAll();
        }
    }

    template <bool sync = true>
    AICSIM_INLINE void IterateAll(const LocalResult& local, uint8_t enAtomic = 0)
    {
        AICSIM_MATMUL_MODE("IterateAll", ITERATE_MODE_ALL);
        CheckOutput(true, enAtomic, false);
        if (Begin()) {
            const uint64_t target = local.MarkedAddress();
            const uint32_t bytes = Layout::Bytes(job_.m, job_.n), pitch = Layout::Pitch(job_.m, job_.n);
            const uint64_t mirror = SubmitInto(target, bytes, {0, pitch, enAtomic, true, false, true});
            if (SENDS && IsIn(Memory::Ub, target)) {
                Fetch(target, mirror, bytes, true);
            }
        }
    }

    AICSIM_INLINE void WaitIterateAll()
    {
        WaitIterateBatch();
        if constexpr (IS_SHARED) {
            MeetBefore();
        } else if (!HAS_CUBE_UNIT && IsDualMaster()) {
            wait_flag_dev(SHARED_FLAG);
        }
    }

    // A vector core gives the sizes of the batches here. The core with the cube has them from SetBatchNum, and gives
    // `enPartialSum` and `enAtomic` in their place.
    template <bool sync = true, bool waitIterateBatch = false, typename Tensor>
    AICSIM_INLINE void IterateBatch(const Tensor& result, uint32_t first, uint32_t second, bool enSequentialWrite,
                                    uint32_t strideA = 0, uint32_t strideB = 0, uint32_t = 0, bool enPartialSum = false,
                                    uint8_t enAtomic = 0)
    {
        AICSIM_MATMUL_MODE("IterateBatch", ITERATE_MODE_BATCH);
        const bool givesSizes = first != 0 && (SERVED || !AICSIM_SPLIT_CORES) && second != 0;
        if (givesSizes) {
            this->SetBatchNum(first, second);
        }
        if (givesSizes ? enPartialSum : first != 0) {
            AICSIM_HALT_UNIMPLEMENTED("Matmul::IterateBatch with enPartialSum");
        }
        const uint64_t target = result.MarkedAddress();
        const bool fetches = SENDS && IsIn(Memory::Ub, target);
        AICSIM_MUST(sync | !fetches, "`IterateBatch` into UB must wait, with `sync` true", "`sync` is false", 0, 0);
        fetches ? AwaitFetches() : void();
        const uint64_t reached = fetches ? client.MirrorOf(target, BatchBytes()) : target;
        RunBatch(reached, 0, enSequentialWrite || fetches, strideA, strideB, givesSizes ? enAtomic : second,
                 sync || waitIterateBatch || fetches);
        if (sync || fetches) {
            WaitIterateBatch();
        }
        if (fetches) {
            Fetch(target, reached, BatchBytes(), true);
        }
    }

    template <bool sync = true, bool waitIterateBatch = false>
    AICSIM_INLINE void IterateNBatch(uint32_t batchLoop, uint32_t batchA, uint32_t batchB, bool enSequentialWrite,
                                     uint32_t strideA = 0, uint32_t strideB = 0, uint32_t = 0)
    {
        AICSIM_MATMUL_SPLIT_CALL("IterateNBatch");
        AICSIM_MATMUL_OPTION("IterateNBatch", isNBatch);
        AICSIM_MATMUL_MODE("IterateNBatch", ITERATE_MODE_N_BATCH);
        AICSIM_CHECK_ARGUMENT(workspace_ != 0, "Matmul: IterateNBatch needs SetWorkspace first");
        this->SetBatchNum(batchA, batchB);
        for (uint32_t loop = 0; loop < batchLoop; ++loop) {
            RunBatch(workspace_, loop, enSequentialWrite, strideA, strideB, 0, true);
        }
        fetchAt_ = workspace_;
        if constexpr (sync) {
            WaitIterateBatch();
        }
    }

    template <bool sync = true>
    AICSIM_INLINE GlobalResult GetBatchTensorC(uint32_t, uint32_t, bool = false)
    {
        AICSIM_MATMUL_SPLIT_CALL("GetBatchTensorC");
        WaitIterateBatch();
        fetchAt_ += BatchBytes();
        return TensorAt(fetchAt_ - BatchBytes());
    }

    template <bool sync = true>
    AICSIM_INLINE void GetBatchTensorC(const LocalResult& local, uint32_t batchA, uint32_t batchB, bool = false)
    {
        Fetch(local.MarkedAddress(), GetBatchTensorC(batchA, batchB).MarkedAddress(), BatchBytes(), true);
    }

    template <bool sync = true, typename... Arguments>
    AICSIM_INLINE auto GetBatchC(const Arguments&... arguments)
    {
        return GetBatchTensorC<sync>(arguments...);
    }

    AICSIM_INLINE void WaitIterateBatch() { SENDS ? client.AwaitFinished(awaited_) : void(); }

    AICSIM_INLINE void End()
    {
        if constexpr (HAS_CUBE_UNIT) {
            staging.Settle();
        } else if (SENDS && holdsSums_) {
            client.Post(Request::Release);
        }
        holdsSums_ = false;
        this->Restart(true, true);
    }

private:
    static constexpr bool SENDS = SENDS_JOBS<SERVED, CONFIG>;
    static constexpr bool IS_SHARED = SENDS && A::ibShare && B::ibShare;
    using Base = Settings<A, B, Bias, CONFIG, SENDS>;
    using Layout = typename Cube::Layout;
    using Base::job_, Base::stage_, Base::tiling_, Base::workspace_;
    using typename Base::Stage;

    // The fields of a job that differ from call to call.
    struct Call {
        uint64_t result;
        uint32_t pitch;
        uint8_t atomic;
        bool computes, accumulates, continues;
        bool keepsSums = false;
    };

    template <bool sync>
    AICSIM_INLINE static void CheckFetch(bool isLocal, uint8_t enAtomic, bool enSequentialWrite)
    {
        AICSIM_REQUIRE(sync || AICSIM_SPLIT_CORES, "Matmul::GetTensorC<false>");
        AICSIM_MATMUL_OPTION("GetTensorC", enableGetTensorC);
        CheckOutput(isLocal, enAtomic, enSequentialWrite);
    }

    AICSIM_INLINE static bool IsDualMaster()
    {
        return SERVED && OPTIONS.enableMixDualMaster && aicsim_vectors_per_cube() > 0;
    }

    AICSIM_INLINE static GlobalResult TensorAt(uint64_t address)
    {
        GlobalResult tensor;
        tensor.SetGlobalBuffer(At<DstT>(address));
        return tensor;
    }

    // Waits until the other cores that share a product have stored its inputs.
    AICSIM_INLINE static void MeetBefore()
    {
        if (IS_SHARED ? AscendC::GetSubBlockNum() > 1 : IsDualMaster()) {
            if constexpr (!HAS_CUBE_UNIT) {
                ffts_cross_core_sync(PIPE_MTE3,
                                     AscendC::GetffstMsg(IS_SHARED ? AMONG_VECTORS : CUBE_AND_VECTORS, SHARED_FLAG));
            }
            if constexpr (IS_SHARED || HAS_CUBE_UNIT) {
                wait_flag_dev(SHARED_FLAG);
            }
        }
    }

    // Goes to the first block; false if there is none, or if this core has no part in the product.
    AICSIM_INLINE bool Begin()
    {
        if constexpr (HAS_CUBE_UNIT || SENDS) {
            RefuseUnlistedKinds<A, B, C, CONFIG, Callbacks>();
            this->Prepare();
        }
        stage_ = Stage::Fresh;
        return (HAS_CUBE_UNIT || SENDS) && int32_t(job_.m) > 0 && int32_t(job_.n) > 0 && int32_t(job_.k) > 0;
    }

    AICSIM_INLINE bool Advance()
    {
        Position next = job_.position;
        const bool exists =
            stage_ == Stage::Fresh ? Begin() : stage_ == Stage::Started && Cube::Blocks::Next(job_, next);
        job_.position = exists && stage_ == Stage::Started ? next : job_.position;
        stage_ = exists ? Stage::Started : Stage::Finished;
        return exists;
    }

    // One Iterate<false> stands for all blocks, so a fetch that finds no sums computes the next ones.
    AICSIM_INLINE void CatchUp()
    {
        if constexpr (AICSIM_SPLIT_CORES) {
            if (runsAhead_ && !holdsSums_) {
                Iterate<false>();
            }
        }
    }

    // The cube cannot copy from the workspace to GM, so it computes the next streamed block once more.
    AICSIM_INLINE void ComputeAgain(Call call, bool waits)
    {
        Job job = job_;
        job.position = fetched_;
        call.computes = true;
        Submit(job, call, waits, false);
        waits ? WaitIterateBatch() : void();
    }

    AICSIM_INLINE uint32_t GlobalPitch() const
    {
        return Layout::Pitch(tiling_.M, this->resultColumns_ != 0 ? this->resultColumns_ : tiling_.N);
    }

    AICSIM_INLINE void Submit(const Call& call, bool waits, bool streams = false, bool waitsLater = false)
    {
        Submit(job_, call, waits || waitsLater, streams);
        if (waits) {
            WaitIterateBatch();
        }
    }

    __attribute__((noinline)) void Submit(Job& job, const Call& call, bool awaited, bool streams)
    {
        job.result = call.result;
        job.resultPitch = call.pitch;
        job.atomic = call.atomic;
        job.computes = call.computes;
        job.accumulates = call.accumulates;
        job.continues = call.continues;
        job.keepsSums = call.keepsSums;
        if constexpr (HAS_CUBE_UNIT) {
            Cube::Run(job, nullptr);
        } else if constexpr (SENDS) {
            AICSIM_CHECK_ARGUMENT(index_ < MOST_OBJECTS,
                                  "Matmul: a vector core must pass it to REGIST_MATMUL_OBJ first");
            const uint32_t caller = reinterpret_cast<uint64_t>(__builtin_return_address(0)) - 4;
            const uint32_t number = client.Post(Request::Run, index_, awaited, streams, [&](Message& to) {
                to.asker = caller;
                to.job = job;
            });
            awaited_ = awaited ? number : awaited_;
        }
    }

    // Submits a call whose result is for `bytes` at `target`, in L1 or UB, and waits. Returns where the cube put it.
    AICSIM_INLINE uint64_t SubmitInto(uint64_t target, uint32_t bytes, Call call)
    {
        call.result = target;
        if constexpr (SENDS) {
            AwaitFetches();
            call.result = IsIn(Memory::Ub, target) ? client.MirrorOf(target, bytes) : Client::OwnPartOfL1(target);
        } else if (AICSIM_CORE_CUBE && IsIn(Memory::Ub, target)) {
            Halt("Matmul: only a vector core can take a result into UB", HaltReason::BadArgument);
        }
        // No queue orders FixPipe against the vector unit, which may still read the target.
        constexpr bool FIXPIPE_WRITES_UB = AICSIM_CORE_COUPLED && AICSIM_HAS_FIXPIPE;
        if (FIXPIPE_WRITES_UB) {
            pipe_barrier(PIPE_ALL);
        }
        Submit(call, true);
        if (FIXPIPE_WRITES_UB) {
            pipe_barrier(PIPE_ALL);
        }
        return call.result;
    }

    // How many products of a batch are added into one result: all of the G axis, if the result has none.
    AICSIM_INLINE uint32_t Summed() const
    {
        const uint32_t groups = Most(Most(tiling_.ALayoutInfoG, tiling_.BLayoutInfoG), 1);
        return tiling_.CLayoutInfoG == 1 ? Least(groups, Most(this->leftBatches_, this->rightBatches_)) : 1;
    }

    AICSIM_INLINE uint64_t BatchBytes() const
    {
        return Most(this->leftBatches_, this->rightBatches_) / Summed() * Layout::Bytes(job_.m, job_.n);
    }

    AICSIM_INLINE void RunBatch(uint64_t result, uint32_t loop, bool packs, uint32_t strideA, uint32_t strideB,
                                uint8_t atomic, bool awaited)
    {
        const TCubeTiling& t = tiling_;
        const uint32_t lefts = this->leftBatches_, rights = this->rightBatches_, batches = Most(lefts, rights);
        RefuseUnlistedBatches<A, B, C, CONFIG>();
        AICSIM_MUST_OR_RETURN(lefts > 0 && rights > 0 && batches % Least(lefts, rights) == 0,
                              "one of `batchA` and `batchB` must be a multiple of the other",
                              "`batchA` is <x> and `batchB` <y>", lefts, rights);
        const uint32_t summed = Summed(), outputs = batches / summed;
        AICSIM_MUST_OR_RETURN(batches % summed == 0, "a batch that sums over G must hold whole groups",
                              "the batch has <x> matrices, and a group <y>", batches, summed);
        AICSIM_MUST((!QUANTISES<typename Cube::Sum, DstT>) | (job_.quantised == Quantisation::None),
                    "a batch cannot be quantised", "`SetQuantScalar` or `SetQuantVector` was called", 0, 0);
        this->Restart(true, true);
        if (Begin()) {
            Job job = job_;
            const auto shape = [](int b, int n, int g, int s, int d) {
                return BatchShape{uint32_t(b), uint32_t(n * g), uint32_t(s), uint32_t(d)};
            };
            PlaceFactor<A>(job.left,
                           shape(t.ALayoutInfoB, t.ALayoutInfoN, t.ALayoutInfoG, t.ALayoutInfoS, t.ALayoutInfoD), lefts,
                           loop, job.m, job.k, strideA);
            PlaceFactor<B>(job.right,
                           shape(t.BLayoutInfoB, t.BLayoutInfoN, t.BLayoutInfoG, t.BLayoutInfoS, t.BLayoutInfoD),
                           rights, loop, job.n, job.k, strideB);
            const BatchShape results =
                shape(t.CLayoutInfoB, t.CLayoutInfoN, t.CLayoutInfoG, t.CLayoutInfoS1, t.CLayoutInfoS2);
            const uint32_t packed = job.m * Layout::Width(job.n);
            const BatchPlace place = packs ? PlaceBatch<LayoutMode::NORMAL>(results, loop * outputs, packed)
                                           : PlaceBatch<C::layout>(results, loop * outputs, packed);
            job.resultBatchStride = place.stride;
            job.summed = summed;
            job.bias += BytesOf<typename Bias::T>(job.bias != 0 && OPTIONS.isBiasBatch ? loop * outputs * job.n : 0);
            const uint32_t pitch = place.pitch != 0 ? place.pitch : Layout::Pitch(job.m, job.n);
            Submit(job, {result + BytesOf<DstT>(place.first), pitch, atomic, true, false, true}, awaited, false);
        }
        this->Restart(true, true);
    }

    // The address of the next streamed block, once it is there.
    AICSIM_INLINE uint64_t NextStreamed()
    {
        const Block block(job_, fetched_);
        const uint64_t address = fetchAt_;
        client.AwaitStreamed(index_, ++streamed_);
        fetchAt_ += Layout::Bytes(block.rows, block.columns);
        Cube::Blocks::Next(job_, fetched_);
        return address;
    }

    // Earlier results must have been read from GM before the cube core overwrites them.
    AICSIM_INLINE static void AwaitFetches() { Order<PIPE_MTE2, PIPE_S>(); }

    AICSIM_INLINE static void Fetch(uint64_t ub, uint64_t gm, uint32_t bytes, bool waits, uint32_t rows = 1,
                                    uint32_t gap = 0)
    {
        if constexpr (SENDS) {
            copy_gm_to_ubuf_align_b8(At<uint8_t>(ub), At<uint8_t>(gm), 0, rows, bytes, 0, 0, gap, gap / BLOCK);
            waits ? Order<PIPE_MTE2, PIPE_V>() : void();
        }
    }

    // Copies one block from the mirror to its place in a whole result in UB.
    AICSIM_INLINE static void FetchInPlace(uint64_t result, uint64_t mirror, const Block& block, uint32_t pitch)
    {
        const uint64_t skip = Layout::Offset(block.row, block.column, pitch);
        const uint32_t width = Layout::Width(block.columns);
        const uint32_t bytes = BytesOf<DstT>(Layout::IS_NZ ? block.rows * Layout::STRIP : width);
        const uint32_t stride = BytesOf<DstT>(Layout::IS_NZ ? pitch * Layout::STRIP : pitch);
        AICSIM_CHECK_ARGUMENT(stride % BLOCK == 0, "Matmul: the rows of a result in UB must be whole 32-byte blocks");
        Fetch(result + skip, mirror + skip, bytes, true, Layout::IS_NZ ? Pieces(width, Layout::STRIP) : block.rows,
              stride - bytes);
    }

    // The next block to fetch from a stream, and its address.
    Position fetched_{};
    uint64_t fetchAt_ = 0;
    uint32_t streamed_ = 0, awaited_ = 0;
    uint8_t index_ = MOST_OBJECTS;
    bool isStreaming_ = false, holdsSums_ = false, runsAhead_ = false;
};

} // namespace aicsim::matmul
