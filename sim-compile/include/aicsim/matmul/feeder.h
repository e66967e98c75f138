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

    // What a base block's own axis is padded to in L0A or L0B.
    AICSIM_INLINE uint32_t Padded(uint32_t extent) const { return Up(extent, kInner_ ? SIDE : SQUARE<T>); }
    AICSIM_INLINE uint32_t BlockBytes() const { return BytesOf<T>(Padded(base_) * PaddedDepth(job_.baseK)); }
    AICSIM_INLINE uint32_t SlotBytes() const { return BytesOf<T>(Padded(step_ * base_) * PaddedDepth(stepK_ * job_.baseK)); }
    AICSIM_INLINE uint32_t L1Bytes() const { return slots_ * SlotBytes(); }
    AICSIM_INLINE uint32_t StepK() const { return stepK_; }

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

    // Makes sure that L1 holds block `index` of its own axis at `step` along K. Sets `loaded` if that took a load.
    AICSIM_INLINE void Stage(uint32_t index, uint32_t step, bool& loaded)
    {
        const uint32_t start = index * base_, depth = step * job_.baseK;
        Window chunk = Oriented(0, 0, size_, job_.k);
        chunk_ = matrix_;
        if (slots_ > 0) {
            const uint32_t outer = index / step_, inner = step / stepK_;
            const uint32_t first = outer * step_ * base_, firstK = inner * stepK_ * job_.baseK;
            const uint32_t extent = Least(step_ * base_, size_ - first), extentK = Least(stepK_ * job_.baseK, job_.k - firstK);
            chunk = Oriented(first, firstK, extent, extentK);
            chunk_ = Cache().Find(outer * Pieces(job_.k, stepK_ * job_.baseK) + inner, loaded, [&](uint64_t l1) {
                if constexpr (COPY == nullptr) {
                    Copy(l1, chunk);
                } else {
                    const AscendC::LocalTensor<int8_t> slot(LEFT ? TPosition::A1 : TPosition::B1, Offset(l1), SlotBytes());
                    const int own = outer * step_, along = inner * stepK_;
                    COPY(slot, At<uint8_t>(Unmarked(matrix_)), LEFT ? own : along, LEFT ? along : own,
                         LEFT ? extent : extentK, LEFT ? extentK : extent, job_.userInfo, job_.userData);
                }
            });
        }
        const Window block = Oriented(start, depth, Least(base_, size_ - start), Least(job_.baseK, job_.k - depth));
        const uint32_t height = Height(chunk.rows);
        block_ = {chunk_ + BytesOf<T>((block.column - chunk.column) * height), height, block.row - chunk.row, block.rows,
                  block.columns};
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
    AICSIM_INLINE uint32_t Height(uint32_t rows) const { return Up(rows, kInner_ ? SIDE : SQUARE<T>); }
    AICSIM_INLINE uint64_t IndicesOf(uint64_t chunk) const { return chunk + SlotBytes() / DENSITY; }

    AICSIM_INLINE Window Oriented(uint32_t start, uint32_t depth, uint32_t extent, uint32_t extentK) const
    {
        return kInner_ ? Window{start, depth / DENSITY, extent, Pieces(extentK, DENSITY)} : Window{depth, start, extentK, extent};
    }

    AICSIM_INLINE void Copy(uint64_t l1, const Window& chunk) const
    {
        const uint32_t height = Height(chunk.rows);
        const uint32_t pitch = Type::format == CubeFormat::NZ ? factor_.pitch : factor_.pitch / DENSITY;
        CopyChunk<T, Type::format>(l1, height, matrix_, pitch, chunk);
        if constexpr (IS_SPARSE<Type>) {
            // For indices, the batch stride is the height of their strips.
            const uint32_t stored = Up(factor_.batchStride, SIDE);
            const uint64_t source = job_.indices + (uint64_t{chunk.column} * stored + chunk.row * BLOCK) / WEIGHTS_PER_INDEX;
            CopyStrips(IndicesOf(l1), height / WEIGHTS_PER_INDEX, source, stored / WEIGHTS_PER_INDEX,
                       Pieces(chunk.columns, BLOCK), height / WEIGHTS_PER_INDEX);
        }
    }

    const Job& job_;
    const Factor& factor_;
    const uint32_t size_, base_;
    const bool kInner_;
    uint32_t step_, stepK_, slots_;
    uint64_t matrix_, chunk_;
    Staged block_;
};

} // namespace aicsim::matmul
