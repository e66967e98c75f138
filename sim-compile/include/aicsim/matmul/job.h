// A piece of work for the cube core. It says everything, so that a vector core can send it as a message.
#pragma once
#include "aicsim/matmul/types.h"

namespace aicsim::matmul {

// One of the two factors, as it is stored. Its own axis is M for the left one and N for the right one.
struct Factor {
    // Marked; in GM unless `inL1`. UNIFORM if every element is `scalar`.
    uint64_t address;
    // The length of a stored row; for NZ, the height of a strip.
    uint32_t pitch;
    // In elements.
    uint32_t batchStride;
    // Changes whenever what L1 holds of it may be out of date.
    uint16_t version;
    // The base blocks that L1 holds, and those that one load brings along its own axis and along K.
    uint16_t depth, step, stepK;
    uint16_t batches;
    // Whether K runs along the stored rows.
    bool kInner;
    bool inL1;
    uint32_t scalar;
};

constexpr uint64_t UNIFORM = 1ULL << 63;

enum class Quantisation : uint8_t { None, Scalar, ColumnsInGm, ColumnsInL1 };

// One base block of the result, or one step along K of it when the output is partial.
struct Position {
    uint32_t band, strip, step;
};

struct Job {
    Factor left, right;
    uint64_t bias, quantisation, indices, userInfo, userData;
    // Marked; 0 if the sums are to stay in L0C.
    uint64_t result;
    // The length of a row of the result, or for NZ the height of a strip; 0 to pack the blocks one after another.
    uint32_t resultPitch, resultBatchStride;
    uint32_t m, n, k;
    Position position;
    // The bytes at the start of L1 that belong to the kernel.
    uint32_t l1Floor;
    uint16_t baseM, baseN, baseK;
    // Tells apart the Matmul objects that share a cube core.
    uint16_t owner;
    Quantisation quantised;
    // As `enAtomic`.
    uint8_t atomic;
    // 0 for full precision, else 1 plus the rounding mode.
    uint8_t hf32;
    bool biasInL1;
    bool columnsFirst;
    bool computes, accumulates;
    // Whether it goes on from `position` to the last block.
    bool continues;
    // Whether the sums stay in L0C for another drain.
    bool keepsSums;
    // How many neighbours in a batch are added into one result; 0 counts as 1.
    uint16_t summed;
};

// Visits the blocks of the result: along one axis for a group of `step` blocks of the other, then the next group.
template <Shape SHAPE, bool PARTIAL>
struct Walk {
    // Moves to the next block; false if there is none.
    AICSIM_INLINE static bool Next(const Job& job, Position& at)
    {
        if (PARTIAL && ++at.step < Pieces(job.k, job.baseK)) {
            return true;
        }
        at.step = 0;
        const uint32_t bands = Pieces(job.m, job.baseM), strips = Pieces(job.n, job.baseN);
        bool exists;
        do {
            exists = job.columnsFirst ? Advance(at.strip, strips, at.band, bands, job.left.step)
                                      : Advance(at.band, bands, at.strip, strips, job.right.step);
        } while (exists && (SHAPE == Shape::Upper ? at.band > at.strip : SHAPE == Shape::Lower && at.band < at.strip));
        return exists;
    }

private:
    AICSIM_INLINE static bool Advance(uint32_t& fast, uint32_t fasts, uint32_t& slow, uint32_t slows, uint32_t group)
    {
        const uint32_t first = slow / group * group;
        if (++slow < Least(first + group, slows)) {
            return true;
        }
        if (++fast < fasts) {
            slow = first;
            return true;
        }
        fast = 0;
        return slow < slows;
    }
};

// The part of the result that one base block covers.
struct Block {
    AICSIM_INLINE Block(const Job& job, const Position& at)
        : row(at.band * job.baseM), column(at.strip * job.baseN), rows(Least(job.baseM, job.m - row)),
          columns(Least(job.baseN, job.n - column))
    {
    }

    uint32_t row, column, rows, columns;
};

// The geometry of a result of type C. NZ strips are a block wide if bytes are merged or floats are split.
template <typename C, bool SPLITS>
struct ResultLayout {
    using T = typename C::T;
    static constexpr bool IS_NZ = C::format == CubeFormat::NZ;
    static constexpr uint32_t STRIP = sizeof(T) == 1 || (SPLITS && sizeof(T) == SUM_BYTES) ? C0<T> : SIDE;

    // How many elements are stored for a row of `columns`.
    AICSIM_INLINE static uint32_t Width(uint32_t columns)
    {
        return IS_NZ                               ? Up(columns, Least(STRIP, SIDE))
               : C::format == CubeFormat::ND_ALIGN ? Up(columns, C0<T>)
                                                   : columns;
    }

    AICSIM_INLINE static uint32_t Pitch(uint32_t rows, uint32_t columns) { return IS_NZ ? rows : Width(columns); }
    AICSIM_INLINE static uint64_t Bytes(uint32_t rows, uint32_t columns)
    {
        return BytesOf<T>(uint64_t{rows} * Width(columns));
    }

    AICSIM_INLINE static uint64_t Offset(uint64_t row, uint64_t column, uint32_t pitch)
    {
        return BytesOf<T>(IS_NZ ? column * pitch + row * STRIP : row * pitch + column);
    }
};

} // namespace aicsim::matmul
