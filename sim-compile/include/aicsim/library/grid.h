// Instructions over the rows of a matrix.
#pragma once
#include "aicsim/library/steps.h"

namespace aicsim::library {

using AscendC::ReduceType;

// At most 255 rows, of which the first `columns` lanes count.
struct Grid {
    uint32_t rows;
    uint32_t columns;
    // From one row to the next, in elements. It makes whole blocks.
    uint32_t pitch;
};

// An operand of a sweep. A pitch of 0 gives every row the same lanes.
template <typename T>
struct View {
    const T* first;
    uint32_t pitch;
    // Whether a row is a single block, which stands for all of its lanes.
    bool isSpread = false;

    AICSIM_INLINE const T* At(uint32_t row, uint32_t column) const { return first + row * pitch + column * !isSpread; }
    AICSIM_INLINE uint32_t RowBlocks() const { return pitch / BLOCK_LANES<T>; }
};

// Applies a two-source intrinsic down the rows, or along them if that takes fewer instructions.
template <auto intrinsic, typename T>
void Sweep(View<T> dst, View<T> left, View<T> right, uint32_t rows, uint32_t columns)
{
    const bool stridesFit = (dst.RowBlocks() | left.RowBlocks() | right.RowBlocks()) <= UINT8_MAX;
    const uint8_t step = !right.isSpread;
    if (stridesFit && rows >= GroupsOf(columns, REPEAT_LANES<T>)) {
        set_mask_norm();
        for (uint32_t column = 0; column < columns; column += REPEAT_LANES<T>) {
            aicsim_leading_mask(columns - column);
            intrinsic(dst.At(0, column), left.At(0, column), right.At(0, column), rows, 1, 1, step, dst.RowBlocks(),
                      left.RowBlocks(), right.RowBlocks());
        }
    } else {
        aicsim_count_mask(columns);
        for (uint32_t row = 0; row < rows; row++) {
            intrinsic(dst.At(row, 0), left.At(row, 0), right.At(row, 0), 1, 1, 1, step, 8, 8, 8 * step);
            if (dst.pitch == 0) {
                Settle();
            }
        }
    }
    Settle();
}

// Stores one result for each row, side by side. Sums are binary trees. `work` has room for ReductionLanes a row.
template <ReduceType type, typename T>
void ReduceRows(T* dst, const T* src, Grid grid, T* work)
{
    while (grid.columns > REPEAT_LANES<T>) {
        const uint32_t parts = GroupsOf(grid.columns, REPEAT_LANES<T>);
        const uint32_t pitch = GroupsOf(parts, BLOCK_LANES<T>) * BLOCK_LANES<T>;
        if (grid.rows < parts) {
            aicsim_count_mask(grid.columns);
            for (uint32_t row = 0; row < grid.rows; row++) {
                ReduceEachRepeat<type>(work + row * pitch, src + row * grid.pitch, 1, 1, 1, 8);
            }
        } else {
            set_mask_norm();
            for (uint32_t part = 0; part < parts; part++) {
                aicsim_leading_mask(grid.columns - part * REPEAT_LANES<T>);
                ReduceEachRepeat<type>(work + part, src + part * REPEAT_LANES<T>, grid.rows, pitch, 1,
                                       grid.pitch / BLOCK_LANES<T>);
            }
        }
        Settle();
        src = work;
        work += grid.rows * pitch;
        grid = {grid.rows, parts, pitch};
    }
    set_mask_norm();
    aicsim_leading_mask(grid.columns);
    ReduceEachRepeat<type>(dst, src, grid.rows, 1, 1, grid.pitch / BLOCK_LANES<T>);
    Settle();
}

// Fills a block with each of `count` elements, and goes on to the next multiple of eight.
template <typename T>
AICSIM_INLINE void Spread(T* blocks, const T* elements, uint32_t count)
{
    vbrcb(blocks, elements, 1, 8, GroupsOf(count, 8));
    Settle();
}

} // namespace aicsim::library
