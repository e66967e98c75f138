// Carries out jobs on the core that has the cube.
#pragma once
#include "aicsim/matmul/feeder.h"
#include "aicsim/matmul/result.h"

namespace aicsim::matmul {

// Is told about each block of the result: once the next one is under way, and once it has been handed to its pipe.
struct Listener {
    virtual void Computing() = 0;
    virtual void Draining() = 0;
};

template <class A, class B, class C, class Bias, const auto& CONFIG, class Callbacks, Shape SHAPE>
class Engine {
public:
    static constexpr MatmulConfig OPTIONS = ToMatmulConfig(CONFIG);
    using Sum = typename AscendC::GetMmDstType<typename A::T>::Type;
    using Layout = ResultLayout<C, OPTIONS.isEnableChannelSplit>;
    using Blocks = Walk<SHAPE, OPTIONS.isPartialOutput>;

    __attribute__((noinline)) static void Run(const Job& job, Listener* listener)
    {
        Engine engine(job);
        if (job.computes) {
            engine.LayOut();
        }
        const uint32_t batches = Most(job.left.batches, job.right.batches);
        for (uint32_t batch = 0; batch < batches; ++batch) {
            engine.RunBatch(batch, batches, listener);
        }
    }

private:
    using T = typename A::T;
    using BiasT = typename Bias::T;
    static constexpr bool LOADS_MANY = OPTIONS.doMultiDataLoad || OPTIONS.doSpecialMDL;
    static constexpr bool OFFERS_UNIT_FLAG = AICSIM_SPLIT_CORES && OPTIONS.enUnitFlag && Layout::STRIP >= SIDE &&
                                             Callbacks::DataCopyOutPtr == nullptr;
    // The types that can start the sums. A kernel without a bias may name any other.
    static constexpr bool TAKES_BIAS =
        __is_same(BiasT, Sum) || (AICSIM_BIAS_BYTES > 0 && IS_ONE_OF<BiasT, half> && IS_ONE_OF<Sum, float>);
    static constexpr bool IS_BATCHED = A::layout != LayoutMode::NONE;
    // Smaller products need a barrier between them.
    static constexpr uint32_t LARGE_FRACTALS = 10;

    AICSIM_INLINE explicit Engine(const Job& job) : job_(job), left_(job), right_(job) {}

    // Puts the factors' slots and the parameters at the end of L1, out of the way of the kernel's own buffers.
    AICSIM_INLINE void LayOut()
    {
        const uint32_t columns = Up(job_.baseN, BLOCK), scales = QUANTISES<Sum, typename C::T> ? columns * 8 : 0;
        const uint32_t scalesPlace = AICSIM_L1_BYTES - scales,
                       biasPlace = scalesPlace - (job_.bias ? columns * SUM_BYTES : 0);
        while (job_.l1Floor + left_.L1Bytes() + right_.L1Bytes() > biasPlace) {
            const bool shrank = left_.L1Bytes() > right_.L1Bytes() ? left_.Shrink() || right_.Shrink()
                                                                   : right_.Shrink() || left_.Shrink();
            AICSIM_CHECK_ARGUMENT(shrank, "Matmul: the tiling's base blocks do not fit in what is left of L1");
        }
        const uint32_t leftBytes = left_.BlockBytes(), rightBytes = right_.BlockBytes();
        AICSIM_CHECK_ARGUMENT(leftBytes <= AICSIM_L0A_BYTES && rightBytes <= AICSIM_L0B_BYTES &&
                                  SumBytes() <= AICSIM_L0C_BYTES,
                              "Matmul: baseM, baseN and baseK do not fit in L0A, L0B and L0C");
        const bool alternates = 2 * leftBytes <= AICSIM_L0A_BYTES && 2 * rightBytes <= AICSIM_L0B_BYTES;
        const uint32_t rightStart = biasPlace - right_.L1Bytes(), leftStart = rightStart - left_.L1Bytes();
        if (!left_.IsLaidOutAt(leftStart) || !right_.IsLaidOutAt(rightStart) || alternates != staging.alternates ||
            scalesPlace != staging.scalesPlace) {
            staging.SettleOperands();
            left_.LayOutAt(leftStart);
            right_.LayOutAt(rightStart);
            staging.biasPlace = biasPlace;
            staging.scalesPlace = scalesPlace;
            staging.alternates = alternates;
            staging.operandHalf = 0;
        }
    }

    AICSIM_INLINE uint32_t SumBytes() const { return Up(job_.baseM, SIDE) * right_.Padded(job_.baseN) * SUM_BYTES; }

    AICSIM_INLINE void RunBatch(uint32_t batch, uint32_t batches, Listener* listener)
    {
        left_.SelectBatch(batch, batches);
        right_.SelectBatch(batch, batches);
        // The later products of a sum are added in GM, once the earlier ones are there.
        const uint64_t output = IS_BATCHED ? batch / Most(job_.summed, 1) : batch;
        addsToResult_ = IS_BATCHED && batch != output * Most(job_.summed, 1);
        if (addsToResult_) {
            pipe_barrier(PIPE_ALL);
        }
        const uint64_t bias =
            job_.bias && !addsToResult_ ? job_.bias + BytesOf<BiasT>(OPTIONS.isBiasBatch ? output * job_.n : 0) : 0;
        uint64_t result = job_.result + BytesOf<typename C::T>(output * job_.resultBatchStride);
        const bool isOwnL0c = IsIn(Memory::L0c, job_.result), drains = job_.result != 0 && !isOwnL0c;
        Position at = job_.position;
        do {
            const Block block(job_, at);
            // Every unit that the product fills has to be emptied again.
            const bool usesUnitFlag = OFFERS_UNIT_FLAG && job_.computes && !job_.accumulates && drains &&
                                      right_.Padded(block.columns) == Up(block.columns, SIDE);
            const uint32_t sums = isOwnL0c ? Offset(job_.result)
                                  : job_.computes && !job_.accumulates
                                      ? staging.sums.Take(job_.owner, SumBytes(), usesUnitFlag)
                                      : staging.sums.Find(job_.owner);
            if (job_.computes) {
                Compute(at, block, sums, bias, usesUnitFlag);
            }
            if constexpr (C::pos != TPosition::CO1) {
                if (drains) {
                    listener != nullptr ? listener->Computing() : void();
                    Drain(block, sums, result, usesUnitFlag);
                    listener != nullptr ? listener->Draining() : void();
                }
            }
        } while (job_.continues && Blocks::Next(job_, at));
    }

    AICSIM_INLINE void Compute(const Position& at, const Block& block, uint32_t sums, uint64_t bias, bool usesUnitFlag)
    {
        const uint32_t steps = Pieces(job_.k, job_.baseK), count = OPTIONS.isPartialOutput ? 1 : steps;
        // With one row the cube would read the left operand as a vector.
        const uint32_t m = Most(block.rows, 2), n = right_.Padded(block.columns);
        const bool aligned = sizeof(T) == 4 && !job_.left.kInner;
        const bool isSmall = Pieces(m, SIDE) * (n / SIDE) < LARGE_FRACTALS;
        bool fresh = !job_.accumulates, biased = bias != 0 && fresh && at.step == 0;
        if (biased) {
            StartFromBias(bias + BytesOf<BiasT>(block.column), block, sums);
            biased = AICSIM_BIAS_BYTES > 0;
            fresh = biased;
        }
        if (job_.hf32 != 0) {
            aicsim_set_hf32(true);
            aicsim_set_hf32_ties_away(job_.hf32 > 1);
        }
        left_.SelectBlock(at.band);
        right_.SelectBlock(at.strip);
        uint32_t step = at.step + FirstStep(steps);
        for (uint32_t done = 1; done <= count; ++done, step = step + 1 == steps ? 0 : step + 1) {
            bool loaded = false;
            left_.Stage(step, loaded);
            right_.Stage(step, loaded);
            if (loaded) {
                Order<PIPE_MTE2, PIPE_MTE1>();
            }
            const uint32_t half = staging.operandHalf ^= staging.alternates;
            const uint32_t l0a = half * (AICSIM_L0A_BYTES / 2), l0b = half * (AICSIM_L0B_BYTES / 2);
            staging.multiplied[half].Await();
            left_.Load(l0a);
            right_.Load(l0b);
            Order<PIPE_MTE1, PIPE_M>();
            if (isSmall) {
                pipe_barrier(PIPE_M);
            }
            const uint32_t k = Least(job_.baseK, job_.k - step * job_.baseK), unitFlag = !usesUnitFlag   ? 0
                                                                                         : done == count ? 3
                                                                                                         : 2;
            if constexpr (IS_SPARSE<B>) {
                mad_sp(At<Sum>(sums), At<T>(l0a), At<T>(l0b), m, k, n, unitFlag, false, biased, fresh && !biased);
            } else {
                mad(At<Sum>(sums), At<T>(l0a), At<T>(l0b), m, k, n, unitFlag, aligned, biased, fresh && !biased);
            }
            staging.multiplied[half].Signal();
            if (biased) {
                staging.biasUsed.Signal();
            }
            fresh = biased = false;
        }
        if (job_.hf32 != 0) {
            aicsim_set_hf32(false);
        }
    }

    // Cores that start at different places along K do not all read the same lines at once.
    AICSIM_INLINE uint32_t FirstStep(uint32_t steps) const
    {
        const uint32_t stride = Most(left_.StepK(), right_.StepK());
        const bool staggers = OPTIONS.enableKdimReorderLoad && !OPTIONS.isPartialOutput;
        return staggers ? get_block_idx() % Pieces(steps, stride) * stride : 0;
    }

    AICSIM_INLINE void StartFromBias(uint64_t bias, const Block& block, uint32_t sums)
    {
        if constexpr (!TAKES_BIAS) {
            Halt("Matmul: the bias must be int32_t for integers, and float or half otherwise", HaltReason::BadArgument);
        } else if constexpr (AICSIM_BIAS_BYTES > 0) {
            StageBias<Sum, BiasT>(job_, bias, block.columns);
        } else {
            BroadcastBias<Sum>(bias, block.columns, sums, Pieces(block.rows, SIDE));
        }
    }

    // Advances `result` if the blocks are packed.
    AICSIM_INLINE void Drain(const Block& block, uint32_t sums, uint64_t& result, bool usesUnitFlag)
    {
        Outgoing out{sums, Up(block.rows, SIDE), result, job_.resultPitch, usesUnitFlag};
        if (job_.resultPitch != 0) {
            out.address += Layout::Offset(block.row, block.column, job_.resultPitch);
        } else {
            out.pitch = Layout::Pitch(block.rows, block.columns);
            result += Layout::Bytes(block.rows, block.columns);
        }
        if (!usesUnitFlag) {
            Order<PIPE_M, DRAIN_PIPE>();
        }
        const uint8_t atomic = addsToResult_ ? 1 : job_.atomic;
        if (atomic != 0) {
            SelectAtomic<typename C::T>(atomic);
        }
        if constexpr (AICSIM_HAS_FIXPIPE) {
            DrainThroughFixpipe<Sum, Layout, Callbacks::DataCopyOutPtr>(job_, block, out);
        } else {
            DrainThroughUb<Sum, Layout>(job_, block, out);
        }
        if (atomic != 0) {
            set_atomic_none();
        }
        if (!job_.keepsSums) {
            staging.sums.Drained(usesUnitFlag);
        }
    }

    const Job& job_;
    bool addsToResult_ = false;
    Feeder<A, true, LOADS_MANY, Callbacks::CopyA1Ptr> left_;
    Feeder<B, false, LOADS_MANY, Callbacks::CopyB1Ptr> right_;
};

} // namespace aicsim::matmul
