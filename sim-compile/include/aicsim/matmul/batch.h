// How a factor is stored, and where the matrices of a batch lie under each LayoutMode.
#pragma once
#include "aicsim/matmul/job.h"

namespace aicsim::matmul {

// A tensor of `outer` groups of `heads` matrices, each of `rows` by `columns`.
struct BatchShape {
    uint32_t outer, heads, rows, columns;
};

struct BatchPlace {
    // In elements: to the first matrix, and between matrices.
    uint64_t first;
    uint32_t stride;
    // Between rows; 0 if the matrices are stored one after another.
    uint32_t pitch;
};

// The batch that starts with matrix `index`. `packed` is the size of one matrix stored on its own.
template <LayoutMode MODE>
AICSIM_INLINE BatchPlace PlaceBatch(const BatchShape& shape, uint64_t index, uint32_t packed)
{
    const uint32_t row = shape.heads * shape.columns;
    if constexpr (MODE == LayoutMode::BSNGD) {
        return {index / shape.heads * shape.rows * row + index % shape.heads * shape.columns, shape.columns, row};
    } else if constexpr (MODE == LayoutMode::SBNGD) {
        return {index * shape.columns, shape.columns, shape.outer * row};
    } else {
        return {index * packed, packed, 0};
    }
}

template <typename Type>
AICSIM_INLINE uint32_t PitchOf(const Factor& factor, uint32_t own, uint32_t depth)
{
    return factor.kInner == (Type::format == CubeFormat::NZ) ? own : depth;
}

// The size of one matrix of `factor`, with sides `own` and `depth`, when it is stored on its own.
template <typename Type>
AICSIM_INLINE uint32_t StoredBytes(const Factor& factor, uint32_t own, uint32_t depth)
{
    using T = typename Type::T;
    const uint32_t rows = factor.kInner ? own : depth, columns = factor.kInner ? depth : own;
    const bool isNz = Type::format == CubeFormat::NZ || factor.inL1;
    return BytesOf<T>(isNz ? Up(rows, SIDE) * Up(columns, C0<T>) : rows * columns);
}

// Points `factor` at batch number `loop`. `own` and `depth` are the sides of one matrix.
template <typename Type>
AICSIM_INLINE void PlaceFactor(Factor& factor, const BatchShape& shape, uint32_t batches, uint32_t loop, uint32_t own,
                               uint32_t depth, uint32_t givenStride)
{
    using T = typename Type::T;
    const uint32_t packed = givenStride != 0 ? givenStride : CountOf<T>(StoredBytes<Type>(factor, own, depth));
    const BatchPlace place = PlaceBatch<Type::layout>(shape, uint64_t{loop} * batches, packed);
    factor.address += BytesOf<T>(place.first);
    factor.batchStride = place.stride;
    factor.pitch = place.pitch != 0 ? place.pitch : PitchOf<Type>(factor, own, depth);
    factor.batches = batches;
}

} // namespace aicsim::matmul
