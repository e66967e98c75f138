// The way of a factor from GM through L1 to L0A or L0B. L1 holds chunks of the stored matrix in NZ.
#pragma once
#include "aicsim/matmul/job.h"

namespace aicsim::matmul {

constexpr uint32_t MOST_STRIDE = 65535, MOST_REPEATS = 255;

// A rectangle of a stored matrix.
struct Window {
    uint32_t row, column, rows, columns;
};

template <typename T>
AICSIM_INLINE T* At(uint64_t address, uint64_t elements = 0)
{
    return reinterpret_cast<T*>(address + BytesOf<T>(elements));
}

// Copies rows of any length to L1. What does not fill the last block becomes zero.
template <typename T>
AICSIM_INLINE void CopyRows(uint64_t l1, uint32_t height, uint64_t source, uint32_t pitch, uint32_t rows,
                            uint32_t columns)
{
    using Unit = std::conditional_t<(BITS_OF<T> < 8), int8_t, T>;
    const uint32_t length = Pieces(columns * BITS_OF<T>, BITS_OF<Unit>), stride = CountOf<Unit>(BytesOf<T>(pitch));
    const uint32_t atOnce = stride <= MOST_STRIDE ? rows : 1;
    for (uint32_t row = 0; row < rows; row += atOnce) {
        copy_gm_to_cbuf_multi_nd2nz(At<Unit>(l1 + row * BLOCK), At<Unit>(source, uint64_t{row} * stride), 0, 1, atOnce,
                                    length, 0, stride, height, 1, 0);
    }
}

// Copies `strips` runs of `blocks` blocks to L1. The heights count blocks.
AICSIM_INLINE void CopyStrips(uint64_t l1, uint32_t height, uint64_t source, uint32_t sourceHeight, uint32_t strips,
                              uint32_t blocks)
{
    const uint32_t atOnce = sourceHeight - blocks <= MOST_STRIDE ? strips : 1;
    for (uint64_t strip = 0; strip < strips; strip += atOnce) {
        copy_gm_to_cbuf(At<uint8_t>(l1 + strip * height * BLOCK), At<uint8_t>(source + strip * sourceHeight * BLOCK), 0,
                        atOnce, blocks, sourceHeight - blocks, height - blocks);
    }
}

template <typename T, CubeFormat FORMAT>
AICSIM_INLINE void CopyChunk(uint64_t l1, uint32_t height, uint64_t matrix, uint32_t pitch, const Window& chunk)
{
    if constexpr (FORMAT == CubeFormat::NZ) {
        const uint32_t stored = Up(pitch, SIDE);
        const uint64_t source = matrix + BytesOf<T>(uint64_t{chunk.column} * stored) + chunk.row * BLOCK;
        CopyStrips(l1, height, source, stored, Pieces(chunk.columns, C0<T>), Up(chunk.rows, SIDE));
    } else {
        const uint64_t source = matrix + BytesOf<T>(uint64_t{chunk.row} * pitch + chunk.column);
        CopyRows<T>(l1, height, source, pitch, chunk.rows, chunk.columns);
    }
}

// The same from UB, where the cube shares a core with it. These copies have a pipe of their own, so they run alone.
template <typename T, CubeFormat FORMAT>
AICSIM_INLINE void CopyChunkFromUb(uint64_t l1, uint32_t height, uint64_t matrix, uint32_t pitch, const Window& chunk)
{
    constexpr bool IS_NZ = FORMAT == CubeFormat::NZ;
    AICSIM_CHECK_ARGUMENT(IS_NZ || pitch % C0<T> == 0, "Matmul: the rows of a factor in UB must be whole 32-byte blocks");
    // In blocks.
    const uint32_t rowStride = IS_NZ ? 1 : pitch / C0<T>, stripStride = IS_NZ ? Up(pitch, SIDE) : 1;
    pipe_barrier(PIPE_ALL);
    for (uint32_t strip = 0; strip < Pieces(chunk.columns, C0<T>); ++strip) {
        const uint32_t first = chunk.row * rowStride + (chunk.column / C0<T> + strip) * stripStride;
        copy_ubuf_to_cbuf(At<uint8_t>(l1 + strip * height * BLOCK), At<uint8_t>(matrix + first * BLOCK), 0, chunk.rows,
                          1, rowStride - 1, 0);
    }
    pipe_barrier(PIPE_ALL);
}

// A block in L1: `address` is the top of its first strip, in a chunk of `height` rows.
struct Staged {
    uint64_t address;
    uint32_t height, row, rows, columns;
};

// Loads a block with one instruction, as the patches of a 1 by 1 filter.
template <typename T, bool LEFT>
AICSIM_INLINE void LoadAsPatches(uint32_t l0, const Staged& block, bool transposes)
{
    const uint32_t width = Up(block.columns, C0<T>), rows = Up(block.rows, !LEFT && sizeof(T) == 4 ? C0<T> : SIDE);
    set_fmatrix(block.height | 1 << 16);
    if constexpr (LEFT) {
        img2colv2_cbuf_to_ca(At<T>(l0), At<T>(block.address), width, rows, 0, block.row, 1, 1, 1, 1, 1, 1, false, false,
                             transposes, false, width);
    } else {
        img2colv2_cbuf_to_cb(At<T>(l0), At<T>(block.address), width, rows, 0, block.row, 1, 1, 1, 1, 1, 1, false, false,
                             transposes, false, width);
    }
}

// Transposes a block of narrow elements whose rows run along M or N, one strip of squares at a time.
template <typename T, bool LEFT>
AICSIM_INLINE void LoadAsSquares(uint32_t l0, const Staged& block)
{
    constexpr uint32_t FRACTALS = SQUARE<T> / SIDE;
    const uint32_t depth = Pieces(block.rows, SQUARE<T>), strips = Pieces(block.columns, SQUARE<T>);
    for (uint32_t strip = 0; strip < strips; ++strip) {
        const T* source = At<T>(block.address + (strip * block.height + block.row) * BLOCK);
        if constexpr (LEFT) {
            load_cbuf_to_ca_transpose(At<T>(l0 + strip * FRACTALS * depth * FRACTAL), source, 0, depth, 1, 0, 0,
                                      depth - 1);
        } else {
            load_cbuf_to_cb_transpose(At<T>(l0 + strip * FRACTALS * FRACTAL), source, 0, depth, 1,
                                      strips * FRACTALS - 1, 0, 0);
        }
    }
}

// A right factor whose rows run along K is in L0B's layout already.
template <typename T>
AICSIM_INLINE void LoadAsFractals(uint32_t l0, const Staged& block)
{
    const uint32_t bands = Pieces(block.rows, SIDE), strips = Pieces(block.columns, C0<T>);
    const uint32_t atOnce = bands * SIDE == block.height && bands * strips <= MOST_REPEATS ? strips : 1;
    for (uint32_t strip = 0; strip < strips; strip += atOnce) {
        load_cbuf_to_cb(At<T>(l0 + strip * bands * FRACTAL),
                        At<T>(block.address + (strip * block.height + block.row) * BLOCK), 0, atOnce * bands, 1, 0, 0,
                        false, false);
    }
}

// The indices of sparse weights have their layout at a quarter of their size.
constexpr uint32_t WEIGHTS_PER_INDEX = 4;

AICSIM_INLINE void LoadAsSparse(uint32_t l0, const Staged& block, uint64_t indices)
{
    const uint32_t bands = Pieces(block.rows, SIDE);
    for (uint32_t strip = 0; strip < Pieces(block.columns, BLOCK); ++strip) {
        const uint32_t skip = (strip * block.height + block.row) * BLOCK;
        load_cbuf_to_cb_sp(At<int8_t>(l0 + strip * bands * FRACTAL), At<int8_t>(block.address + skip),
                           At<int8_t>(indices + skip / WEIGHTS_PER_INDEX), 0, bands);
    }
}

template <typename T, bool LEFT>
AICSIM_INLINE void LoadBlock(uint32_t l0, const Staged& block, bool kInner)
{
    if (kInner && !LEFT) {
        LoadAsFractals<T>(l0, block);
    } else if (kInner || BITS_OF<T> >= 16) {
        LoadAsPatches<T, LEFT>(l0, block, !kInner);
    } else {
        LoadAsSquares<T, LEFT>(l0, block);
    }
}

} // namespace aicsim::matmul
