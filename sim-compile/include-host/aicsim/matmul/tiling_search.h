// Finds a legal and sensible TCubeTiling for a problem.
#pragma once
#include <algorithm>

#include "aicsim/matmul/cube_tiling.h"

namespace aicsim::matmul {

// What the caller has said about one of M, N and K. A value that is not positive was not given.
struct AxisRequest {
    int64_t size = -1, single = -1, base = -1, alignment = -1, most = -1, least = -1;
    // A factor that the kernel puts in L1 itself is there whole, so its axis is not shared out.
    bool staysWhole = false;
};

struct Problem {
    AxisRequest m, n, k;
    int64_t leftBits = 16, rightBits = 16, resultBits = 32;
    bool leftTransposed = false, rightTransposed = false, resultInUb = false;
    bool hasBias = false, quantisesColumns = false, sparse = false, splitsK = false;
    // As TCubeTiling::iterateOrder.
    int32_t order = 0;
    int64_t cores = 1;
    int64_t l1Bytes = 0, l0aBytes = 0, l0bBytes = 0, l0cBytes = 0, ubBytes = 0, biasBytes = 0;
};

class TilingSearch {
public:
    explicit TilingSearch(const Problem& problem) : p_(problem) {}

    bool Fill(TCubeTiling& tiling) const
    {
        if (p_.m.size <= 0 || p_.n.size <= 0 || p_.k.size <= 0 || !SplitBetweenCores(tiling)) {
            return false;
        }
        tiling.iterateOrder = p_.order;
        tiling.isBias = p_.hasBias;
        tiling.batchM = tiling.batchN = tiling.singleBatchM = tiling.singleBatchN = 1;
        return ChooseResultBlock(tiling) && ChooseDepth(tiling);
    }

private:
    static constexpr int64_t SIDE = 16, SUM_BYTES = 4;
    // The base block that keeps the cube busiest.
    static constexpr int64_t BEST_ROWS = 128, BEST_COLUMNS = 256;

    static int64_t Pieces(int64_t size, int64_t piece) { return (size + piece - 1) / piece; }
    static int64_t Up(int64_t size, int64_t unit) { return Pieces(size, unit) * unit; }

    // Narrow elements are transposed in squares that are one block wide.
    int64_t Side(int64_t bits, bool turns) const { return turns ? std::max(SIDE, 256 / bits) : SIDE; }
    int64_t RowUnit() const { return Side(p_.leftBits, p_.leftTransposed); }
    int64_t ColumnUnit() const { return std::max(Side(p_.rightBits, !p_.rightTransposed), Side(p_.resultBits, true)); }
    int64_t DepthUnit() const { return Side(p_.leftBits, true) * (p_.sparse ? 2 : 1); }

    // One core's share of an axis that is cut into at most `parts`; 0 if no share is allowed.
    static int64_t Share(const AxisRequest& axis, int64_t parts, int64_t unit)
    {
        if (axis.single > 0) {
            return axis.single;
        }
        parts = axis.staysWhole ? 1 : parts;
        unit = axis.alignment > 0 ? axis.alignment : axis.base > 0 ? axis.base : unit;
        const int64_t share = std::min(axis.size, Up(std::max(Pieces(axis.size, parts), axis.least), unit));
        return axis.most > 0 && share > axis.most ? 0 : share;
    }

    // Roughly the cycles of one core, for arithmetic and for loads. Ragged splits count as dearer, since many
    // kernels ignore tails, and above all that of K.
    double Cost(int64_t m, int64_t n, int64_t k) const
    {
        constexpr double SUMS_PER_LOADED_ELEMENT = 64, RAGGED = 1.25, RAGGED_DEPTH = 2;
        const int64_t passesOverLeft = p_.n.base > 0 ? Pieces(n, p_.n.base) : 1;
        const double work = Up(m, SIDE) * Up(n, SIDE) + SUMS_PER_LOADED_ELEMENT * (m * passesOverLeft + n);
        return work * k * (p_.k.size % k != 0 ? RAGGED_DEPTH : p_.m.size % m != 0 || p_.n.size % n != 0 ? RAGGED : 1);
    }

    bool SplitBetweenCores(TCubeTiling& tiling) const
    {
        double best = 0;
        for (int64_t deep = p_.splitsK ? p_.cores : 1; deep >= 1; --deep) {
            for (int64_t down = p_.cores / deep; down >= 1; --down) {
                for (int64_t across = p_.cores / deep / down; across >= 1; --across) {
                    const int64_t m = Share(p_.m, down, RowUnit()), n = Share(p_.n, across, ColumnUnit());
                    const int64_t k = Share(p_.k, deep, DepthUnit());
                    if (m != 0 && n != 0 && k != 0 && (best == 0 || Cost(m, n, k) < best)) {
                        best = Cost(m, n, k);
                        Adopt(tiling, m, n, k);
                    }
                }
            }
        }
        return best > 0;
    }

    void Adopt(TCubeTiling& tiling, int64_t m, int64_t n, int64_t k) const
    {
        const int64_t layers = p_.splitsK ? Pieces(p_.k.size, k) : 1;
        tiling.singleCoreM = m;
        tiling.singleCoreN = n;
        tiling.singleCoreK = k;
        tiling.usedCoreNum = std::min(Pieces(p_.m.size, m) * Pieces(p_.n.size, n) * layers, p_.cores);
    }

    // The largest block up to `most`, or a slightly smaller one that leaves no tail.
    static int64_t Block(int64_t size, int64_t most, int64_t unit)
    {
        most = std::max(unit, most / unit * unit);
        for (int64_t block = most; size > most && 2 * block > most; block -= unit) {
            if (size % block == 0) {
                return block;
            }
        }
        return std::min(most, Up(size, unit));
    }

    bool ChooseResultBlock(TCubeTiling& tiling) const
    {
        int64_t area = std::min(p_.l0cBytes / SUM_BYTES, BEST_ROWS * BEST_COLUMNS);
        if (p_.resultInUb) {
            // A kernel usually keeps a block twice: as it arrives, and as it leaves.
            area = std::min(area, p_.ubBytes / 2 * 8 / p_.resultBits);
        }
        const int64_t m = tiling.singleCoreM, n = tiling.singleCoreN;
        const int64_t leastRows = p_.m.base > 0 ? p_.m.base : std::min(Up(m, RowUnit()), BEST_ROWS);
        const int64_t columns =
            p_.n.base > 0 ? p_.n.base : Block(n, std::min(BEST_COLUMNS, area / leastRows), ColumnUnit());
        const int64_t rows = p_.m.base > 0 ? p_.m.base : Block(m, std::min(BEST_COLUMNS, area / columns), RowUnit());
        const int64_t bytes = Up(rows, RowUnit()) * Up(columns, ColumnUnit()) * SUM_BYTES;
        tiling.baseM = rows;
        tiling.baseN = columns;
        tiling.dbL0C = 2 * bytes <= p_.l0cBytes ? 2 : 1;
        tiling.shareL0CSize = tiling.dbL0C * bytes;
        const bool biasFits = !p_.hasBias || p_.biasBytes == 0 || columns * SUM_BYTES <= p_.biasBytes;
        return rows % SIDE == 0 && columns % SIDE == 0 && rows <= Up(m, RowUnit()) && columns <= Up(n, ColumnUnit()) &&
               bytes <= p_.l0cBytes && biasFits;
    }

    bool ChooseDepth(TCubeTiling& tiling) const
    {
        const int64_t leftBits = Up(tiling.baseM, RowUnit()) * p_.leftBits;
        const int64_t rightBits = Up(tiling.baseN, ColumnUnit()) * p_.rightBits;
        const int64_t l1 = p_.l1Bytes - Up(tiling.baseN, 32) * (SUM_BYTES * p_.hasBias + 8 * p_.quantisesColumns);
        const int64_t fits =
            8 * std::min({p_.l0aBytes / leftBits, p_.l0bBytes / rightBits, l1 / (leftBits + rightBits)});
        const int64_t whole = Up(tiling.singleCoreK, DepthUnit());
        int64_t depth = DepthUnit();
        while (4 * depth <= fits) {
            depth *= 2;
        }
        const bool isGiven = p_.k.base > 0 && p_.k.base <= fits && p_.k.base % DepthUnit() == 0;
        depth = std::min(whole, isGiven ? p_.k.base : 2 * whole <= fits ? whole : depth);
        const int64_t leftBlock = leftBits * depth / 8, rightBlock = rightBits * depth / 8;
        tiling.baseK = depth;
        tiling.dbL0A = 2 * leftBlock <= p_.l0aBytes ? 2 : 1;
        tiling.dbL0B = 2 * rightBlock <= p_.l0bBytes ? 2 : 1;
        const bool fitsL1 = ChooseDepths(tiling, leftBlock, rightBlock, Pieces(tiling.singleCoreK, depth), l1);
        tiling.shareL1Size = tiling.depthA1 * leftBlock + tiling.depthB1 * rightBlock + p_.l1Bytes - l1;
        return fitsL1 && leftBlock <= p_.l0aBytes && rightBlock <= p_.l0bBytes;
    }

    Problem p_;
};

} // namespace aicsim::matmul
