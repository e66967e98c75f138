// Brings the base blocks of one factor to the cube, loading into L1 what is not there.
//
// The Norm strategy loads one base block at a time. MDL loads `step` by `stepK` of them at once.
#pragma once
#include "aicsim/matmul/factor.h"
#include "aicsim/matmul/staging.h"

namespace aicsim::matmul {

template <typename Type, typename = void>
constexpr bool IS_SPARSE = false;
template <typename Type>
constexpr bool IS_SPARSE<Type, std::void_t<decltype(Type::indexPosition)>> = true;

template <typename Type, bool LEFT, bool LOADS_MANY, auto COPY>
class Feeder {
public:
    using T = typename Type::T;

    AICSIM_INLINE explicit Feeder(const Job& job)
        : job_(job), factor_(LEFT ? job.left : job.right), size_(LEFT ? job.m : job.n),
          base_(LEFT ? job.baseM : job.baseN), kInner_(factor_.kInner)
    {
        // A block inside a chunk has to start on a strip.
        step_ = LOADS_MANY && (kInner_ || base_ % C0<T> == 0) ? Least(factor_.step, Pieces(size_, base_)) : 1;
        stepK_ = LOADS_MANY ? Least(factor_.stepK, Pieces(job.k, job.baseK)) : 1;
        slots_ = factor_.inL1 ? 0 : Least(Most(factor_.depth / (step_ * stepK_), 1), ChunkCache::MOST_SLOTS);
    }

    // What the rows of a chunk, and a base block's own axis in L0A or L0B, are padded to.
    AICSIM_INLINE uint32_t Padded(uint32_t extent) const { return kInner_ ? Up(extent, SIDE) : Up(extent, SQUARE<T>); }
    AICSIM_INLINE uint32_t BlockBytes() const { return BytesOf<T>(Padded(base_) * PaddedDepth(job_.baseK)); }
    AICSIM_INLINE uint32_t SlotBytes() const
    {
        return BytesOf<T>(Padded(step_ * base_) * PaddedDepth(stepK_ * job_.baseK));
    }
    AICSIM_INLINE uint32_t L1Bytes() const { return slots_ * SlotBytes(); }
    AICSIM_INLINE uint32_t StepK() const { return LOADS_MANY ? stepK_ : 1; }

    // Takes less of L1; false if it cannot.
    AICSIM_INLINE bool Shrink()
    {
        uint32_t& reduced = slots_ > 2 ? slots_ : step_ > 1 ? step_ : stepK_ > 1 ? stepK_ : slots_;
        return reduced > 1 && slots_ > 0 && --reduced;
    }

    AICSIM_INLINE bool IsLaidOutAt(uint32_t start) const { return Cache().IsLaidOutAs(start, slots_, SlotBytes()); }
    AICSIM_INLINE void LayOutAt(uint32_t start) const { Cache().LayOut(start, slots_, SlotBytes()); }

    // Turns to the matrix that batch `index` of `count` uses.
    AICSIM_INLINE void SelectBatch(uint32_t index, uint32_t count)
    {
        const uint64_t batch = index / (count / factor_.batches);
        matrix_ = factor_.address + BytesOf<T>(batch * factor_.batchStride);
        Cache().Serve(batch << 32 | uint64_t{job_.owner} << 16 | factor_.version);
    }

    // Turns to block `index` of its own axis.
    AICSIM_INLINE void SelectBlock(uint32_t index)
    {
        const uint32_t outer = index / Step();
        start_ = index * base_;
        extent_ = Least(base_, size_ - start_);
        chunkBlock_ = outer * Step();
        firstChunk_ = outer * Pieces(job_.k, StepK() * job_.baseK);
        chunkStep_ = chunkSteps_ = 0;
    }

    // Makes sure that L1 holds that block at `step` along K. Sets `loaded` if that took a load.
    AICSIM_INLINE void Stage(uint32_t step, bool& loaded)
    {
        if (step - chunkStep_ >= chunkSteps_) {
            FindChunk(step, loaded);
        }
        const uint32_t depth = step * job_.baseK;
        const Window block = Oriented(start_, depth, extent_, Least(job_.baseK, job_.k - depth));
        const uint32_t height = Padded(window_.rows);
        block_ = {chunk_ + BytesOf<T>((block.column - window_.column) * height), height, block.row - window_.row,
                  block.rows, block.columns};
    }

    // Moves the staged block to `l0` in L0A or L0B.
    AICSIM_INLINE void Load(uint32_t l0) const
    {
        if constexpr (IS_SPARSE<Type>) {
            LoadAsSparse(l0, block_, IndicesOf(chunk_) + (block_.address - chunk_) / WEIGHTS_PER_INDEX);
        } else {
            LoadBlock<T, LEFT>(l0, block_, kInner_);
        }
    }

private:
    // Sparse weights store every other element along K.
    static constexpr uint32_t DENSITY = IS_SPARSE<Type> ? 2 : 1;

    AICSIM_INLINE static ChunkCache& Cache() { return LEFT ? staging.left : staging.right; }
    AICSIM_INLINE static uint32_t PaddedDepth(uint32_t depth) { return Up(depth, DENSITY * SQUARE<T>); }
    AICSIM_INLINE uint64_t IndicesOf(uint64_t chunk) const { return chunk + SlotBytes() / DENSITY; }

    AICSIM_INLINE Window Oriented(uint32_t start, uint32_t depth, uint32_t extent, uint32_t extentK) const
    {
        return kInner_ ? Window{start, depth / DENSITY, extent, Pieces(extentK, DENSITY)}
                       : Window{depth, start, extentK, extent};
    }

    AICSIM_INLINE uint32_t Step() const { return LOADS_MANY ? step_ : 1; }

    AICSIM_INLINE void FindChunk(uint32_t step, bool& loaded)
    {
        if (factor_.inL1) {
            window_ = Oriented(0, 0, size_, job_.k);
            chunk_ = matrix_;
            chunkSteps_ = job_.k;
            return;
        }
        const uint32_t inner = step / StepK();
        chunkStep_ = inner * StepK();
        chunkSteps_ = StepK();
        const uint32_t first = chunkBlock_ * base_, firstK = chunkStep_ * job_.baseK;
        const uint32_t extent = Least(Step() * base_, size_ - first);
        const uint32_t extentK = Least(StepK() * job_.baseK, job_.k - firstK);
        window_ = Oriented(first, firstK, extent, extentK);
        chunk_ = Cache().Find(firstChunk_ + inner, loaded, [&](uint64_t l1) {
            if constexpr (COPY == nullptr) {
                Copy(l1, window_);
            } else {
                const AscendC::LocalTensor<int8_t> slot(LEFT ? TPosition::A1 : TPosition::B1, Offset(l1), SlotBytes());
                const uint8_t* matrix = At<uint8_t>(Unmarked(matrix_));
                LEFT ? COPY(slot, matrix, chunkBlock_, chunkStep_, extent, extentK, job_.userInfo, job_.userData)
                     : COPY(slot, matrix, chunkStep_, chunkBlock_, extentK, extent, job_.userInfo, job_.userData);
            }
        });
    }

    AICSIM_INLINE void Copy(uint64_t l1, const Window& chunk) const
    {
        const uint32_t height = Padded(chunk.rows);
        const uint32_t pitch = Type::format == CubeFormat::NZ ? factor_.pitch : factor_.pitch / DENSITY;
        if constexpr (AICSIM_SPLIT_CORES && IS_ONE_OF<T, half, float>) {
            if (matrix_ == UNIFORM) {
                create_cbuf_matrix(At<T>(l1), 1, height * Pieces(chunk.columns, C0<T>), 0, FromBits<T>(factor_.scalar));
                return;
            }
        }
        if (AICSIM_CORE_COUPLED && MemoryOf(Type::pos) == Memory::Ub && IsIn(Memory::Ub, matrix_)) {
            CopyChunkFromUb<T, Type::format>(l1, height, matrix_, pitch, chunk);
        } else {
            CopyChunk<T, Type::format>(l1, height, matrix_, pitch, chunk);
        }
        if constexpr (IS_SPARSE<Type>) {
            // For indices, the batch stride is the height of their strips.
            const uint32_t stored = Up(factor_.batchStride, SIDE);
            const uint64_t source =
                job_.indices + (uint64_t{chunk.column} * stored + chunk.row * BLOCK) / WEIGHTS_PER_INDEX;
            CopyStrips(IndicesOf(l1), height / WEIGHTS_PER_INDEX, source, stored / WEIGHTS_PER_INDEX,
                       Pieces(chunk.columns, BLOCK), height / WEIGHTS_PER_INDEX);
        }
    }

    const Job& job_;
    const Factor& factor_;
    const uint32_t size_, base_;
    const bool kInner_;
    uint32_t step_, stepK_, slots_;
    uint64_t matrix_;
    // The selected block on its own axis.
    uint32_t start_, extent_;
    // The chunk in use: its first base block and step, how many steps it covers, and the number of the first in its
    // row.
    uint32_t chunkBlock_, chunkStep_, chunkSteps_, firstChunk_;
    uint64_t chunk_;
    Window window_;
    Staged block_;
};

} // namespace aicsim::matmul
