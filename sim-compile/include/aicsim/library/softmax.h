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
    AICSIM_REQUIRE(!isFractal || IS_OFFERED, "SoftMax with isDataFormatNZ");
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
    AICSIM_MUST_OR_RETURN(grid.pitch % BLOCK_LANES<T> == 0, "`srcK` elements must fill whole 32-byte blocks",
                          "`srcK` is <x>", grid.pitch, 0, Grid{});
    AICSIM_MUST_OR_RETURN(!isFractal || grid.pitch % AscendC::BLOCK_CUBE == 0,
                          "with `isDataFormatNZ`, `srcK` must be a multiple of 16", "`srcK` is <x>", grid.pitch, 0,
                          Grid{});
    AICSIM_MUST(grid.columns <= grid.pitch, "`oriSrcK` must be at most `srcK`", "`oriSrcK` is <x> and `srcK` <y>",
                grid.columns, grid.pitch);
    return grid;
}

// The option is not in use on every product, and a constant shape or fractals override it.
template <typename T, bool isBasicBlock>
AICSIM_INLINE void CheckBasicBlock(Grid grid)
{
    if constexpr (isBasicBlock && IS_OFFERED) {
        AICSIM_MUST((grid.rows % 8 == 0) & (grid.pitch % 64 == 0),
                    "with `isBasicBlock`, `srcM` must be a multiple of 8 and `srcK` of 64",
                    "`srcM` is <x> and `srcK` <y>", grid.rows, grid.pitch);
        AICSIM_SHOULD(((grid.pitch >= REPEAT_LANES<T>) & (grid.pitch < 2048)) | (grid.rows == 0),
                      "with `isBasicBlock`, `srcK` must take at least 256 bytes and be below 2048", "`srcK` is <x>",
                      grid.pitch, 0);
    }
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

// Defines `grid`, and `all`, the number of its elements.
#define AICSIM_SOFTMAX_GRID(isFractal, isBasicBlock)                           \
    const lib::Grid grid = lib::SoftMaxGrid<T, isFractal>(src, tiling, shape); \
    const uint64_t all = uint64_t{grid.rows} * grid.pitch;                     \
    lib::CheckBasicBlock<T, (isBasicBlock) && !(isFractal)>(grid)

// The elements of a statistic of type U, which has a block for each row unless `packing` is dense.
#define AICSIM_STATISTIC(U, packing) grid.rows * ((packing) == lib::Packing::Dense ? 1 : aicsim::BLOCK_LANES<U>)
#define AICSIM_SPREAD(U) AICSIM_STATISTIC(U, lib::Packing::Spread)

#define AICSIM_SOFTMAX_SCRATCH(...)                                           \
    AICSIM_SCRATCH_HOLDS(lib::LeastScratch<T>(grid.pitch));                   \
    AICSIM_SCRATCH_APART(true, lib::LeastScratch<T>(grid.pitch), __VA_ARGS__)

#define AICSIM_ACCEPT_STATISTICS(name)                                  \
    AICSIM_REQUIRE_TYPES_IF((aicsim::HOLDS<S, PrimT<T>, float>), #name)
#define AICSIM_ACCEPT_NO_MODE(name)                                                                      \
    AICSIM_REQUIRE(config.mode == SoftmaxMode::SOFTMAX_NORMAL, #name " with SOFTMAX_OUTPUT_WITHOUT_BRC")

#define AICSIM_SOFTMAX_ROWS(isFractal, output, ...)                                              \
    lib::SoftMaxRows<isFractal>(scratch, grid, lib::SoftMaxOutput::output, aicsim::Pointer(dst), \
                                aicsim::Pointer(src), __VA_ARGS__)

AICSIM_SCRATCH_CALL(SoftMax, (typename T, AICSIM_SOFTMAX_OPTIONS),
                    (AICSIM_TENSOR(T) dst, AICSIM_TENSOR(S) sum, AICSIM_TENSOR(S) max, AICSIM_TENSOR(T) src),
                    (AICSIM_SOFTMAX_SHAPE), AICSIM_ACCEPT_STATISTICS(SoftMax);
                    AICSIM_ACCEPT_NO_MODE(SoftMax);
                    AICSIM_SOFTMAX_GRID(isDataFormatNZ, isBasicBlock && config.oriSrcK == 0);
                    AICSIM_MAY_SHARE((dstTensor, dst, all), (srcTensor, src, all));
                    AICSIM_SOFTMAX_SCRATCH((dstTensor, dst, all), (srcTensor, src, all),
                                           (sumTensor, sum, AICSIM_SPREAD(S)), (maxTensor, max, AICSIM_SPREAD(S)));
                    AICSIM_SOFTMAX_ROWS(isDataFormatNZ, Quotients,
                                        lib::SoftMaxStatistics<T, S>{aicsim::Pointer(sum), aicsim::Pointer(max)}))

AICSIM_SCRATCH_CALL(SoftMax,
                    (typename T, bool isReuseSource = false, bool isBasicBlock = false,
                     const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG),
                    (AICSIM_TENSOR(T) dst, AICSIM_TENSOR(T) src), (AICSIM_SOFTMAX_SHAPE),
                    AICSIM_SOFTMAX_GRID(false, isBasicBlock && config.oriSrcK == 0);
                    AICSIM_MAY_SHARE((dstTensor, dst, all), (srcTensor, src, all));
                    AICSIM_SOFTMAX_SCRATCH((dstTensor, dst, all), (srcTensor, src, all));
                    AICSIM_SOFTMAX_ROWS(false, Quotients, lib::SoftMaxStatistics<T, T>{}))

AICSIM_SCRATCH_CALL(LogSoftMax, (typename T, bool isReuseSource = false, bool isDataFormatNZ = false),
                    (AICSIM_TENSOR(T) dst, AICSIM_TENSOR(T) sum, AICSIM_TENSOR(T) max, AICSIM_TENSOR(T) src),
                    (AICSIM_SOFTMAX_SHAPE), AICSIM_REQUIRE(lib::IS_OFFERED, "LogSoftMax");
                    AICSIM_SOFTMAX_GRID(isDataFormatNZ, false);
                    AICSIM_APART((src, src, all), (dst, dst, all), (sum, sum, AICSIM_SPREAD(T)),
                                 (max, max, AICSIM_SPREAD(T)));
                    AICSIM_SOFTMAX_SCRATCH((dst, dst, all), (src, src, all), (sum, sum, AICSIM_SPREAD(T)),
                                           (max, max, AICSIM_SPREAD(T)));
                    AICSIM_SOFTMAX_ROWS(isDataFormatNZ, Logarithms,
                                        lib::SoftMaxStatistics<T, T>{aicsim::Pointer(sum), aicsim::Pointer(max)}))

AICSIM_SCRATCH_CALL(SimpleSoftMax, (typename T, AICSIM_SOFTMAX_OPTIONS),
                    (AICSIM_TENSOR(T) dst, AICSIM_TENSOR(S) sum, AICSIM_TENSOR(S) max, AICSIM_TENSOR(T) src),
                    (AICSIM_SOFTMAX_SHAPE), AICSIM_ACCEPT_STATISTICS(SimpleSoftMax);
                    AICSIM_ACCEPT_NO_MODE(SimpleSoftMax); AICSIM_SOFTMAX_GRID(isDataFormatNZ, isBasicBlock);
                    AICSIM_MAY_SHARE((dstTensor, dst, all), (srcTensor, src, all));
                    AICSIM_SCRATCH_APART(true, lib::LeastScratch<T>(grid.pitch), (dstTensor, dst, all),
                                         (srcTensor, src, all), (inSumTensor, sum, AICSIM_SPREAD(S)),
                                         (inMaxTensor, max, AICSIM_SPREAD(S)));
                    lib::SimpleSoftMaxRows<isDataFormatNZ>(scratch, grid, aicsim::Pointer(dst), aicsim::Pointer(src),
                                                           aicsim::Pointer(sum), aicsim::Pointer(max)))

#define AICSIM_FLASH_TENSORS                                                                          \
    AICSIM_TENSOR(S)                                                                                  \
    sum, AICSIM_TENSOR(S) max, AICSIM_TENSOR(T) src, AICSIM_TENSOR(T) expMax, AICSIM_TENSOR(S) inSum, \
        AICSIM_TENSOR(S) inMax

// Without `isUpdate` the earlier statistics and the correction are unused, and kernels pass any tensor for them.
#define AICSIM_FLASH_RULES(sumName, inSumName, packing)                                                        \
    const uint64_t each = AICSIM_STATISTIC(S, packing), earlier = each * isUpdate;                             \
    AICSIM_MAY_SHARE((dstTensor, dst, all), (srcTensor, src, all));                                            \
    AICSIM_MAY_SHARE((sumName, sum, each), (inSumName, inSum, earlier));                                       \
    AICSIM_MAY_SHARE((maxTensor, max, each), (inMaxTensor, inMax, earlier));                                   \
    AICSIM_SOFTMAX_SCRATCH((dstTensor, dst, all), (srcTensor, src, all), (sumName, sum, each),                 \
                           (maxTensor, max, each), (inSumName, inSum, earlier), (inMaxTensor, inMax, earlier), \
                           (expMaxTensor, expMax, AICSIM_STATISTIC(T, packing) * isUpdate))

AICSIM_SCRATCH_CALL(SoftmaxFlash, (typename T, bool isReuseSource = false, bool isBasicBlock = false, typename S),
                    (AICSIM_TENSOR(T) dst, AICSIM_FLASH_TENSORS),
                    (const SoftMaxTiling& tiling, bool isUpdate = false, const SoftMaxShapeInfo& shape = {}),
                    AICSIM_REQUIRE(lib::IS_OFFERED, "SoftmaxFlash");
                    AICSIM_ACCEPT_STATISTICS(SoftmaxFlash); AICSIM_SOFTMAX_GRID(false, isBasicBlock);
                    AICSIM_FLASH_RULES(sumTensor, inSumTensor, lib::Packing::Spread);
                    AICSIM_SOFTMAX_ROWS(false, Quotients,
                                        lib::Flash(isUpdate, lib::Packing::Spread, sum, max, expMax, inSum, inMax)))

#define AICSIM_FLASH_V2_RULES()                                                                                      \
    AICSIM_ACCEPT_STATISTICS(SoftmaxFlashV2);                                                                        \
    AICSIM_REQUIRE(config.mode == SoftmaxMode::SOFTMAX_NORMAL || (AICSIM_HAS_VECTOR_ACCUMULATOR && !isDataFormatNZ), \
                   "SoftmaxFlashV2 with SOFTMAX_OUTPUT_WITHOUT_BRC in this format");                                 \
    AICSIM_SOFTMAX_GRID(isDataFormatNZ, isBasicBlock && config.oriSrcK == 0);                                        \
    AICSIM_FLASH_RULES(expSumTensor, inExpSumTensor, lib::PackingOf(config))

AICSIM_SCRATCH_CALL(SoftmaxFlashV2, (typename T, bool isUpdate = false, AICSIM_SOFTMAX_OPTIONS),
                    (AICSIM_TENSOR(T) dst, AICSIM_FLASH_TENSORS), (AICSIM_SOFTMAX_SHAPE), AICSIM_FLASH_V2_RULES();
                    AICSIM_SOFTMAX_ROWS(isDataFormatNZ, Exponentials,
                                        lib::Flash(isUpdate, lib::PackingOf(config), sum, max, expMax, inSum, inMax)))

AICSIM_SCRATCH_CALL(SoftmaxFlashV2, (typename T, bool isUpdate = false, AICSIM_SOFTMAX_OPTIONS),
                    (AICSIM_TENSOR(T) dst, AICSIM_TENSOR(S) outReduceMax, AICSIM_FLASH_TENSORS), (AICSIM_SOFTMAX_SHAPE),
                    AICSIM_REQUIRE(config.mode != SoftmaxMode::SOFTMAX_NORMAL,
                                   "SoftmaxFlashV2 with outReduceMax and SOFTMAX_NORMAL");
                    AICSIM_FLASH_V2_RULES();
                    AICSIM_SCRATCH_APART(true, lib::LeastScratch<T>(grid.pitch), (outReduceMax, outReduceMax, earlier));
                    AICSIM_SOFTMAX_ROWS(isDataFormatNZ, Exponentials,
                                        lib::Flash(isUpdate, lib::PackingOf(config), sum, max, expMax, inSum, inMax,
                                                   aicsim::Pointer(outReduceMax))))

// With `isFront`, the result is a block for each row.
#define AICSIM_GRADIENT_CALL(name, hasBasicBlocks, isFront, ...)                                                       \
    AICSIM_SCRATCH_CALL(name, (typename T, bool option = false, bool isDataFormatNZ = false),                          \
                        (AICSIM_TENSOR(T) dst, AICSIM_TENSOR(T) grad, AICSIM_TENSOR(T) src), (__VA_ARGS__),            \
                        AICSIM_SOFTMAX_GRID(isDataFormatNZ, hasBasicBlocks && option);                                 \
                        const uint64_t whole = all * !(isFront), results = whole + AICSIM_SPREAD(T) * (isFront);       \
                        AICSIM_MAY_SHARE((dstTensor, dst, whole), (srcTensor, src, all), (gradTensor, grad, all));     \
                        AICSIM_SOFTMAX_SCRATCH((dstTensor, dst, results), (gradTensor, grad, all),                     \
                                               (srcTensor, src, all));                                                 \
                        lib::SoftMaxGradientRows<isDataFormatNZ>(scratch, grid, aicsim::Pointer(dst),                  \
                                                                 aicsim::Pointer(grad), aicsim::Pointer(src), isFront))

AICSIM_GRADIENT_CALL(SoftmaxGrad, false, isFront, const SoftMaxTiling& tiling, bool isFront = false,
                     const SoftMaxShapeInfo& shape = {})
AICSIM_GRADIENT_CALL(SoftmaxGradFront, true, true, AICSIM_SOFTMAX_SHAPE)

// Fills with `to` each row whose maximum has the bits `from`, and says whether there was one.
template <typename T, typename S, bool isDataFormatNZ = false, uint8_t stepSizeMode = 0>
AICSIM_INLINE bool AdjustSoftMaxRes(AICSIM_TENSOR(T) result, AICSIM_TENSOR(S) max, uint32_t from, PrimT<T> to,
                                    const SoftMaxShapeInfo& shape)
{
    AICSIM_ACCEPT(AdjustSoftMaxRes, aicsim::library::IS_OFFERED, aicsim::HOLDS_FLOATS<S>);
    AICSIM_REQUIRE(stepSizeMode == 0 || !isDataFormatNZ, "AdjustSoftMaxRes with stepSizeMode and isDataFormatNZ");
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
