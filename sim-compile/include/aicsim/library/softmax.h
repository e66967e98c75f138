// The SoftMax family, on rows or on fractals.
#pragma once
#include "aicsim/library/rows.h"
#include "aicsim/library/tiling_structs.h"

namespace AscendC {

struct SoftMaxShapeInfo {
    uint32_t srcM = 0;
    uint32_t srcK = 0;
    uint32_t oriSrcM = 0;
    uint32_t oriSrcK = 0;
};

enum class SoftmaxMode { SOFTMAX_NORMAL, SOFTMAX_OUTPUT_WITHOUT_BRC };

struct SoftmaxConfig {
    bool isCheckTiling = true;
    uint32_t oriSrcM = 0;
    uint32_t oriSrcK = 0;
    SoftmaxMode mode = SoftmaxMode::SOFTMAX_NORMAL;
};

inline constexpr SoftmaxConfig SOFTMAX_DEFAULT_CFG = {};

constexpr SoftMaxTiling SoftMaxFlashV2TilingFunc(const SoftMaxShapeInfo& shape, uint32_t dataTypeSize1,
                                                 uint32_t dataTypeSize2, uint32_t localWorkSpaceSize, bool = false,
                                                 bool = false, bool = false, bool = false)
{
    return aicsim::library::SoftMaxTilingFor(shape.srcM, shape.srcK, dataTypeSize1, dataTypeSize2, localWorkSpaceSize);
}

} // namespace AscendC

namespace aicsim::library {

// The shape is the call's own, or else the source tensor's, or else the tiling's.
template <typename T, bool isFractal = false>
AICSIM_INLINE Grid SoftMaxGrid(Tensor<T> src, const SoftMaxTiling& tiling, const AscendC::SoftMaxShapeInfo& shape)
{
    AICSIM_ACCEPT(SoftMax, AICSIM_HAS_EXTENDED_VECTOR, HOLDS_FLOATS<T>);
    Grid grid{shape.srcM, shape.oriSrcK > 0 ? shape.oriSrcK : shape.srcK, shape.srcK};
    if (grid.rows == 0 || grid.pitch == 0) {
        const AscendC::ShapeInfo info = src.GetShapeInfo();
        grid = {tiling.srcM, tiling.srcK, tiling.srcK};
        if (!isFractal && info.shapeDim > 0 && info.shape[info.shapeDim - 1] > 0) {
            const uint32_t pitch = info.shape[info.shapeDim - 1];
            const uint32_t columns = info.originalShapeDim > 0 ? info.originalShape[info.originalShapeDim - 1] : pitch;
            grid = {GetShapeSize(info) / pitch, columns, pitch};
        }
    }
    AICSIM_CHECK_ARGUMENT(grid.pitch % BLOCK_LANES<T> == 0, "SoftMax: the last axis must fill whole 32-byte blocks");
    AICSIM_CHECK_ARGUMENT(!isFractal || grid.pitch % AscendC::BLOCK_CUBE == 0,
                          "SoftMax: with isDataFormatNZ, srcK must be a multiple of 16");
    return grid;
}

// Whether the rows can be worked on where they lie, with no copy in float.
template <bool isFractal, typename T>
constexpr bool IS_WORKABLE = !isFractal && IS_ONE_OF<T, float>;

enum class SoftMaxOutput { Exponentials, Quotients, Logarithms };

// The statistics of one call. Any may be null. With `oldMaximum`, they carry on from earlier columns.
template <typename T, typename S>
struct SoftMaxStatistics {
    S* sum = nullptr;
    S* maximum = nullptr;
    Packing packing = Packing::Spread;
    const S* oldSum = nullptr;
    const S* oldMaximum = nullptr;
    // What earlier outputs must be multiplied by.
    T* correction = nullptr;
    // The maximum of this call's columns alone.
    S* ownMaximum = nullptr;
};

template <bool isFractal, typename T, typename S>
void SoftMaxRows(Scratch scratch, Grid grid, SoftMaxOutput output, T* dst, const T* src, SoftMaxStatistics<T, S> io)
{
    for (Rows rows(scratch, grid, !IS_WORKABLE<isFractal, T>); rows.Next();) {
        float *maximum = rows.Statistic(0), *sum = rows.Statistic(1), *factor = rows.Statistic(2),
              *old = rows.Statistic(3);
        const auto store = [&](auto* values, const float* statistic) {
            values ? rows.StoreStatistic(values, statistic, io.packing) : void();
        };
        const float* x = rows.Load<isFractal>(src, rows.Tile(0));
        float* y = rows.Target<isFractal>(dst, rows.Tile(0));
        rows.Reduce<ReduceType::MAX>(maximum, x);
        if (io.oldMaximum) {
            store(io.ownMaximum, maximum);
            rows.LoadStatistic(factor, io.oldMaximum, io.packing);
            Max(maximum, maximum, factor);
            Sub(factor, factor, maximum);
            Exp(factor, factor);
        }
        rows.ByRow<SUBTRACT>(y, x, maximum);
        Exp(y, y);
        rows.Reduce<ReduceType::SUM>(sum, y);
        if (io.oldMaximum) {
            rows.LoadStatistic(old, io.oldSum, io.packing);
            Mul(old, old, factor);
            Add(sum, sum, old);
            if (output == SoftMaxOutput::Quotients) {
                Div(factor, old, sum);
            }
            store(io.correction, factor);
        }
        store(io.maximum, maximum);
        store(io.sum, sum);
        if (output != SoftMaxOutput::Exponentials) {
            rows.ByRow<DIVIDE>(y, y, sum);
        }
        // The documented LogSoftMax takes logarithms to base 10.
        if (output == SoftMaxOutput::Logarithms) {
            Ln(y, y);
            Muls(y, y, 0.4342944819f);
        }
        rows.Store<isFractal>(dst, y);
    }
}

template <bool isFractal, typename T, typename S>
void SimpleSoftMaxRows(Scratch scratch, Grid grid, T* dst, const T* src, const S* sums, const S* maxima)
{
    for (Rows rows(scratch, grid, !IS_WORKABLE<isFractal, T>); rows.Next();) {
        float* y = rows.Target<isFractal>(dst, rows.Tile(0));
        rows.LoadStatistic(rows.Statistic(0), maxima, Packing::Spread);
        rows.LoadStatistic(rows.Statistic(1), sums, Packing::Spread);
        rows.ByRow<SUBTRACT>(y, rows.Load<isFractal>(src, rows.Tile(0)), rows.Statistic(0));
        Exp(y, y);
        rows.ByRow<DIVIDE>(y, y, rows.Statistic(1));
        rows.Store<isFractal>(dst, y);
    }
}

// With `isFront`, `dst` gets only the sum of each row's products.
template <bool isFractal, typename T>
void SoftMaxGradientRows(Scratch scratch, Grid grid, T* dst, const T* gradients, const T* src, bool isFront)
{
    for (Rows rows(scratch, grid, IS_WORKABLE<isFractal, T> ? 1 : 3); rows.Next();) {
        const float* gradient = rows.Load<isFractal>(gradients, rows.Tile(1));
        const float* x = rows.Load<isFractal>(src, rows.Tile(2));
        Mul(rows.Tile(0), gradient, x);
        rows.Reduce<ReduceType::SUM>(rows.Statistic(0), rows.Tile(0));
        if (isFront) {
            rows.StoreStatistic(dst, rows.Statistic(0), Packing::Spread);
        } else {
            float* y = rows.Target<isFractal>(dst, rows.Tile(0));
            rows.ByRow<SUBTRACT>(rows.Tile(0), gradient, rows.Statistic(0));
            Mul(y, rows.Tile(0), x);
            rows.Store<isFractal>(dst, y);
        }
    }
}

constexpr Packing PackingOf(const AscendC::SoftmaxConfig& config)
{
    return config.mode == AscendC::SoftmaxMode::SOFTMAX_NORMAL ? Packing::Spread : Packing::Dense;
}

template <typename T, typename S>
AICSIM_INLINE SoftMaxStatistics<T, S> Flash(bool updates, Packing packing, Tensor<S> sum, Tensor<S> maximum,
                                            Tensor<T> correction, Tensor<S> oldSum, Tensor<S> oldMaximum,
                                            S* ownMaximum = nullptr)
{
    return {Pointer(sum),        Pointer(maximum), packing, Pointer(oldSum), updates ? Pointer(oldMaximum) : nullptr,
            Pointer(correction), ownMaximum};
}

} // namespace aicsim::library

namespace AscendC {

// S is the type of the statistics: T, or float.
#define AICSIM_SOFTMAX_OPTIONS                                                          \
    bool isReuseSource = false, bool isBasicBlock = false, bool isDataFormatNZ = false, \
         const SoftmaxConfig &config = SOFTMAX_DEFAULT_CFG, typename S
#define AICSIM_SOFTMAX_SHAPE const SoftMaxTiling &tiling, const SoftMaxShapeInfo &shape = {}
#define AICSIM_SOFTMAX_ROWS(isFractal, output, ...)                                          \
    lib::SoftMaxRows<isFractal>(scratch, lib::SoftMaxGrid<T, isFractal>(src, tiling, shape), \
                                lib::SoftMaxOutput::output, aicsim::Pointer(dst), aicsim::Pointer(src), __VA_ARGS__)

AICSIM_SCRATCH_CALL(SoftMax, (typename T, AICSIM_SOFTMAX_OPTIONS),
                    (AICSIM_TENSOR(T) dst, AICSIM_TENSOR(S) sum, AICSIM_TENSOR(S) max, AICSIM_TENSOR(T) src),
                    (AICSIM_SOFTMAX_SHAPE),
                    AICSIM_SOFTMAX_ROWS(isDataFormatNZ, Quotients,
                                        lib::SoftMaxStatistics<T, S>{aicsim::Pointer(sum), aicsim::Pointer(max),
                                                                     lib::PackingOf(config)}))

AICSIM_SCRATCH_CALL(SoftMax,
                    (typename T, bool isReuseSource = false, bool isBasicBlock = false,
                     const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG),
                    (AICSIM_TENSOR(T) dst, AICSIM_TENSOR(T) src), (AICSIM_SOFTMAX_SHAPE),
                    AICSIM_SOFTMAX_ROWS(false, Quotients, lib::SoftMaxStatistics<T, T>{}))

AICSIM_SCRATCH_CALL(LogSoftMax, (typename T, bool isReuseSource = false, bool isDataFormatNZ = false),
                    (AICSIM_TENSOR(T) dst, AICSIM_TENSOR(T) sum, AICSIM_TENSOR(T) max, AICSIM_TENSOR(T) src),
                    (AICSIM_SOFTMAX_SHAPE),
                    AICSIM_SOFTMAX_ROWS(isDataFormatNZ, Logarithms,
                                        lib::SoftMaxStatistics<T, T>{aicsim::Pointer(sum), aicsim::Pointer(max)}))

AICSIM_SCRATCH_CALL(SimpleSoftMax, (typename T, AICSIM_SOFTMAX_OPTIONS),
                    (AICSIM_TENSOR(T) dst, AICSIM_TENSOR(S) sum, AICSIM_TENSOR(S) max, AICSIM_TENSOR(T) src),
                    (AICSIM_SOFTMAX_SHAPE),
                    lib::SimpleSoftMaxRows<isDataFormatNZ>(
                        scratch, lib::SoftMaxGrid<T, isDataFormatNZ>(src, tiling, shape), aicsim::Pointer(dst),
                        aicsim::Pointer(src), aicsim::Pointer(sum), aicsim::Pointer(max)))

#define AICSIM_FLASH_TENSORS                                                                          \
    AICSIM_TENSOR(S)                                                                                  \
    sum, AICSIM_TENSOR(S) max, AICSIM_TENSOR(T) src, AICSIM_TENSOR(T) expMax, AICSIM_TENSOR(S) inSum, \
        AICSIM_TENSOR(S) inMax

AICSIM_SCRATCH_CALL(SoftmaxFlash, (typename T, bool isReuseSource = false, bool isBasicBlock = false, typename S),
                    (AICSIM_TENSOR(T) dst, AICSIM_FLASH_TENSORS),
                    (const SoftMaxTiling& tiling, bool isUpdate = false, const SoftMaxShapeInfo& shape = {}),
                    AICSIM_SOFTMAX_ROWS(false, Quotients,
                                        lib::Flash(isUpdate, lib::Packing::Spread, sum, max, expMax, inSum, inMax)))

AICSIM_SCRATCH_CALL(SoftmaxFlashV2, (typename T, bool isUpdate = false, AICSIM_SOFTMAX_OPTIONS),
                    (AICSIM_TENSOR(T) dst, AICSIM_FLASH_TENSORS), (AICSIM_SOFTMAX_SHAPE),
                    AICSIM_SOFTMAX_ROWS(isDataFormatNZ, Exponentials,
                                        lib::Flash(isUpdate, lib::PackingOf(config), sum, max, expMax, inSum, inMax)))

AICSIM_SCRATCH_CALL(SoftmaxFlashV2, (typename T, bool isUpdate = false, AICSIM_SOFTMAX_OPTIONS),
                    (AICSIM_TENSOR(T) dst, AICSIM_TENSOR(S) outReduceMax, AICSIM_FLASH_TENSORS), (AICSIM_SOFTMAX_SHAPE),
                    AICSIM_SOFTMAX_ROWS(isDataFormatNZ, Exponentials,
                                        lib::Flash(isUpdate, lib::PackingOf(config), sum, max, expMax, inSum, inMax,
                                                   aicsim::Pointer(outReduceMax))))

#define AICSIM_GRADIENT_CALL(name, isFront, ...)                                                                    \
    AICSIM_SCRATCH_CALL(name, (typename T, bool = false, bool isDataFormatNZ = false),                              \
                        (AICSIM_TENSOR(T) dst, AICSIM_TENSOR(T) grad, AICSIM_TENSOR(T) src), (__VA_ARGS__),         \
                        lib::SoftMaxGradientRows<isDataFormatNZ>(                                                   \
                            scratch, lib::SoftMaxGrid<T, isDataFormatNZ>(src, tiling, shape), aicsim::Pointer(dst), \
                            aicsim::Pointer(grad), aicsim::Pointer(src), isFront))

AICSIM_GRADIENT_CALL(SoftmaxGrad, isFront, const SoftMaxTiling& tiling, bool isFront = false,
                     const SoftMaxShapeInfo& shape = {})
AICSIM_GRADIENT_CALL(SoftmaxGradFront, true, AICSIM_SOFTMAX_SHAPE)

// Fills with `to` each row whose maximum has the bits `from`, and says whether there was one.
template <typename T, typename S, bool isDataFormatNZ = false, uint8_t stepSizeMode = 0>
AICSIM_INLINE bool AdjustSoftMaxRes(AICSIM_TENSOR(T) result, AICSIM_TENSOR(S) max, uint32_t from, PrimT<T> to,
                                    const SoftMaxShapeInfo& shape)
{
    bool found = false;
    if constexpr (aicsim::HAS_VECTOR_UNIT) {
        const aicsim::library::Grid grid = aicsim::library::SoftMaxGrid<T, isDataFormatNZ>(result, {}, shape);
        aicsim::Order<PIPE_V, PIPE_S>();
        for (uint32_t row = 0; row < grid.rows; row++) {
            if (aicsim::BitsOf(max.GetValue(row * (stepSizeMode == 0 ? aicsim::BLOCK_LANES<S> : 1))) == from) {
                const uint32_t width = isDataFormatNZ ? BLOCK_CUBE : grid.pitch;
                for (uint32_t column = 0; column < grid.pitch; column += width) {
                    Duplicate(result[column * grid.rows + row * width], to, width);
                }
                found = true;
            }
        }
    }
    return found;
}

} // namespace AscendC
