// Normalisation across a batch, and across groups of channels.
#pragma once
#include "aicsim/library/normalise.h"

namespace aicsim::library {

// The statistics run down the columns, and gamma and beta have a value for each row.
template <typename T>
void NormaliseColumns(Scratch scratch, uint32_t rows, uint32_t columns, T* dst, T* means, T* variances, const T* src,
                      const T* gamma, const T* beta, float epsilon)
{
    // The scalar unit reads gamma and beta.
    Order<PIPE_V, PIPE_S>();
    InStrips<float>(scratch, 3, columns, [&](uint32_t first, Temporaries<float> t) {
        float *mean = t[0], *spread = t[1], *y = t[2];
        const auto load = [&](uint32_t row) { return AsFloats(src + row * columns + first, y); };
        Fill(mean, 0);
        for (uint32_t row = 0; row < rows; row++) {
            Add(mean, mean, load(row));
        }
        Muls(mean, mean, 1.0f / rows);
        Fill(spread, 0);
        for (uint32_t row = 0; row < rows; row++) {
            Sub(y, load(row), mean);
            Mul(y, y, y);
            Add(spread, spread, y);
        }
        Muls(spread, spread, 1.0f / rows);
        Cast(means + first, mean);
        Cast(variances + first, spread);
        Adds(spread, spread, epsilon);
        Sqrt(spread, spread);
        for (uint32_t row = 0; row < rows; row++) {
            Sub(y, load(row), mean);
            Div(y, y, spread);
            Muls(y, y, static_cast<const volatile T*>(gamma)[row]);
            Adds(y, y, static_cast<const volatile T*>(beta)[row]);
            Cast(dst + row * columns + first, y);
        }
    });
}

// Each plane is a row, padded to whole blocks. The scalar unit joins the rows of a group.
template <typename T>
void NormaliseGroups(Scratch scratch, const GroupNormTiling& shape, T* dst, volatile T* means, volatile T* variances,
                     const T* src, const volatile T* gamma, const volatile T* beta, float epsilon)
{
    const Grid grid{shape.n * shape.c, shape.hw, shape.hwAlignSize};
    AICSIM_MUST_OR_RETURN(shape.d > 0 && shape.g * shape.d == shape.c, "`groupNum` must divide C",
                          "`groupNum` is <x> and C <y>", shape.g, shape.c);
    // Each has a value for each plane.
    float *centres = scratch.Take<float>(grid.rows), *scales = scratch.Take<float>(grid.rows),
          *shifts = scratch.Take<float>(grid.rows);
    const auto centred = [&](const Rows& rows) {
        rows.LoadStatistic(rows.Statistic(0), centres, Packing::Dense);
        rows.ByRow<SUBTRACT>(rows.Tile(0), rows.Load(src, rows.Tile(0)), rows.Statistic(0));
        return rows.Tile(0);
    };
    // Sums `terms(rows)` over each plane into `sums`, and gives `finish` each group's average.
    const auto averageGroups = [&](float* sums, auto terms, auto finish) {
        Scratch rest = scratch;
        for (Rows rows(rest, grid, 1); rows.Next();) {
            rows.Reduce<ReduceType::SUM>(rows.Statistic(1), terms(rows));
            rows.StoreStatistic(sums, rows.Statistic(1), Packing::Dense);
        }
        Order<PIPE_V, PIPE_S>();
        for (uint32_t first = 0; first < grid.rows; first += shape.d) {
            float sum = 0;
            for (uint32_t plane = first; plane < first + shape.d; plane++) {
                sum += static_cast<volatile float*>(sums)[plane];
            }
            for (uint32_t plane = first; plane < first + shape.d; plane++) {
                finish(plane, sum / (shape.d * shape.hw));
            }
        }
        PublishScalarStores();
    };
    averageGroups(
        centres, [&](const Rows& rows) { return rows.Load(src, rows.Tile(0)); },
        [&](uint32_t plane, float mean) { centres[plane] = mean, means[plane / shape.d] = mean; });
    averageGroups(
        scales,
        [&](const Rows& rows) {
            float* deviations = centred(rows);
            Mul(deviations, deviations, deviations);
            return deviations;
        },
        [&](uint32_t plane, float variance) {
            variances[plane / shape.d] = variance;
            scales[plane] = gamma[plane % shape.c] / __builtin_sqrtf(variance + epsilon);
            shifts[plane] = beta[plane % shape.c];
        });
    for (Rows rows(scratch, grid, 1); rows.Next();) {
        float* y = centred(rows);
        rows.LoadStatistic(rows.Statistic(0), scales, Packing::Dense);
        rows.LoadStatistic(rows.Statistic(1), shifts, Packing::Dense);
        rows.ByRow<MULTIPLY>(y, y, rows.Statistic(0));
        rows.ByRow<ADD>(rows.Target(dst, y), y, rows.Statistic(1));
        rows.Store(dst, y);
    }
}

} // namespace aicsim::library

namespace AscendC {

#define AICSIM_NORM_TENSORS                                                                        \
    (AICSIM_TENSOR(T) dst, AICSIM_TENSOR(T) mean, AICSIM_TENSOR(T) variance, AICSIM_TENSOR(T) src, \
     AICSIM_TENSOR(T) gamma, AICSIM_TENSOR(T) beta)

AICSIM_SCRATCH_CALL(BatchNorm, (typename T, bool isReuseSource = false, bool isBasicBlock = false), AICSIM_NORM_TENSORS,
                    (PrimT<T> epsilon, const BatchNormTiling& tiling), AICSIM_ACCEPT_FLOATS(BatchNorm);
                    using aicsim::Pointer;
                    AICSIM_NORM_RULES(tiling.originalBLength, "S * H", tiling.meanVarSize, (output, dst, all),
                                      (inputX, src, all));
                    AICSIM_MAY_SHARE((output, dst, all), (inputX, src, all));
                    AICSIM_MUST(!isBasicBlock | ((rows % 8 == 0) & (pitch % 64 == 0) & (pitch < 2048)),
                                "with `isBasicBlock`, B must be a multiple of 8, and S * H of 64 and below 2048",
                                "B is <x> and S * H <y>", rows, pitch);
                    lib::NormaliseColumns(scratch, tiling.originalBLength, tiling.meanVarSize, Pointer(dst),
                                          Pointer(mean), Pointer(variance), Pointer(src), Pointer(gamma), Pointer(beta),
                                          epsilon))

AICSIM_SCRATCH_CALL(GroupNorm, (typename T, bool isReuseSource = false), AICSIM_NORM_TENSORS,
                    (PrimT<T> epsilon, const GroupNormTiling& tiling),
                    AICSIM_ACCEPT(GroupNorm, AICSIM_HAS_VECTOR_ACCUMULATOR, aicsim::HOLDS_FLOATS<T>);
                    using aicsim::Pointer;
                    AICSIM_NORM_RULES(tiling.n * tiling.c, "hwAlignSize", tiling.hwAlignSize, (output, dst, all),
                                      (inputX, src, all));
                    AICSIM_REUSES_ONLY_FLOATS(); AICSIM_MAY_SHARE((output, dst, all), (inputX, src, all));
                    lib::NormaliseGroups(scratch, tiling, Pointer(dst), Pointer(mean), Pointer(variance), Pointer(src),
                                         Pointer(gamma), Pointer(beta), epsilon))

} // namespace AscendC
