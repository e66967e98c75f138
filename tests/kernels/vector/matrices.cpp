// The calls of the high-level API that work on rows. A record starts with the shape: rows, columns and pitch.
#include "bench.h"

constexpr SoftmaxConfig DENSE = {true, 0, 0, SoftmaxMode::SOFTMAX_OUTPUT_WITHOUT_BRC};

// The buffer holds a few rows, so that there are several batches.
template <typename T>
__attribute__((noinline)) void Rows(Bench& bench, uint32_t rows, uint32_t columns, uint32_t pitch)
{
    const uint32_t count = rows * pitch, block = 32 / sizeof(T);
    const auto shape = bench.Of<int32_t>({float(rows), float(columns), float(pitch)});
    const auto x = bench.Random<T>(count, -3, 3), other = bench.Random<T>(count, -1, 1), y = bench.Empty<T>(count);
    const auto room = bench.Empty<uint8_t>(2048 + 36 * (pitch < 1024 ? pitch : 256));
    const SoftMaxShapeInfo info{rows, pitch, rows, columns};

    const auto sum = bench.Empty<float>(rows * 8), max = bench.Empty<float>(rows * 8);
    SoftMax(y, sum, max, x, room, {}, info);
    bench.Record("SoftMax", shape, x, y);
    SimpleSoftMax(y, sum, max, x, {}, info);
    bench.Record("SoftMax", shape, x, y);
    const auto spreadSum = bench.Empty<T>(rows * block), spreadMax = bench.Empty<T>(rows * block);
    LogSoftMax(y, spreadSum, spreadMax, x, room, {}, info);
    bench.Record("LogSoftMax", shape, x, y);
    bench.Record("row maxima", shape, x, spreadMax);
    SoftmaxGrad(y, other, x, room, {}, false, info);
    bench.Record("SoftmaxGrad", shape, x, other, y);

    const auto first = bench.Empty<T>(rows), second = bench.Empty<T>(rows), third = bench.Empty<T>(rows);
    SoftmaxFlashV2<T, false, false, false, false, DENSE>(y, first, second, other, third, first, second, room, {}, info);
    SoftmaxFlashV2<T, true, false, false, false, DENSE>(y, first, second, x, third, first, second, room, {}, info);
    bench.Record("SoftmaxFlashV2", shape, x, other, first, third, y);

    const auto gamma = bench.Random<T>(pitch, 1, 2), beta = bench.Random<T>(pitch, -1, 1);
    RmsNorm(y, x, gamma, room, T(0.25), RmsNormTiling{1, rows, pitch, columns});
    bench.Record("RmsNorm", shape, x, gamma, y);
    LayerNorm(y, first, second, x, gamma, beta, room, T(0.25), LayerNormTiling{rows, 1, pitch, columns});
    bench.Record("LayerNorm", shape, x, gamma, beta, y);
    bench.Record("row means", shape, x, first);
    bench.Record("row variances", shape, x, second);
    if (columns <= 2040) {
        DeepNorm(y, first, second, other, x, beta, gamma, T(0), T(0.25), DeepNormTiling{rows, 1, pitch, columns});
        bench.Record("row variances", shape, x, second);
        bench.Record("LayerNorm", shape, x, gamma, beta, y);
    }
    const auto mean = bench.Empty<float>(rows), variance = bench.Empty<float>(rows), rstd = bench.Empty<float>(rows);
    LayerNorm<T, T>(y, mean, rstd, x, gamma, beta, 0.25f, {rows, columns, pitch}, {});
    bench.Record("LayerNorm", shape, x, gamma, beta, y);
    // The variance is 1 / rstd^2 - epsilon.
    Mul(rstd, rstd, rstd, rows);
    Duplicate(variance, 1.0f, rows);
    PipeBarrier<PIPE_V>();
    Div(variance, variance, rstd, rows);
    PipeBarrier<PIPE_V>();
    Adds(variance, variance, -0.25f, rows);
    Normalize(y, rstd, mean, variance, x, gamma, beta, room, 0.25f, {rows, columns, pitch});
    bench.Record("LayerNorm", shape, x, gamma, beta, y);

    Sum(first, x, room, {rows, pitch, columns});
    bench.Record("row sums", shape, x, first);
    Mean<T, float>(first, x, {rows, pitch, columns});
    bench.Record("row means", shape, x, first);
    const uint32_t extent[] = {rows, columns};
    ReduceMax<T, Pattern::Reduce::AR>(first, x, room, extent, true);
    bench.Record("row maxima", shape, x, first);
    if constexpr (sizeof(T) == 4) {
        const auto line = bench.Empty<T>(columns);
        ReduceMean<T, Pattern::Reduce::RA>(line, x, extent, true);
        bench.Record("column means", shape, x, line);
    }

    // Eight longer rows do not fit beside the other tensors.
    if (pitch < 1024) {
        CumSum<T>(y, beta, x, {rows, pitch});
        bench.Record("sums along", shape, x, y);
    }
    static constexpr CumSumConfig DOWN = {false, false, false};
    CumSum<T, DOWN>(y, beta, x, room, {rows, pitch});
    bench.Record("sums down", shape, x, y);
    bench.Clear();
}

template <typename T>
void Broadcasts(Bench& bench, uint32_t rows, uint32_t columns)
{
    const auto column = bench.Random<T>(rows, 0, 99), row = bench.Random<T>(columns, 0, 99);
    const auto y = bench.Empty<T>(rows * columns);
    const uint32_t to[] = {rows, columns}, tall[] = {rows, 1}, wide[] = {1, columns};
    Broadcast<T, 2, 1>(y, column, to, tall);
    bench.Record("a column repeated", column, y);
    if (columns * sizeof(T) % 32 == 0) {
        BroadCast<T, 2, 0>(y, row, to, wide);
        bench.Record("a row repeated", row, y);
    }
    bench.Clear();
}

template <typename T>
void Sorts(Bench& bench, uint32_t count)
{
    const auto x = bench.Random<T>(count, -50, 50), y = bench.Empty<T>(count);
    const auto pairs = bench.Empty<T>(GetSortLen<T>(count)), room = bench.Empty<T>(GetSortLen<T>(count));
    const auto numbers = bench.Empty<int32_t>(count);
    const auto indices = numbers.ReinterpretCast<uint32_t>();
    LocalTensor<T> scores;
    ArithProgression<int32_t>(numbers, 0, 1, count);
    const uint32_t runs = count / (AICSIM_HAS_REGION_PROPOSALS ? 16 : 32);
    Concat(scores, x, bench.Empty<T>(GetSortLen<T>(count)), count / 16);
    Sort<T, true>(pairs, scores, indices, room, runs);
    Extract(y, indices, pairs, runs);
    bench.Record("largest", x, numbers, y);

    const auto few = bench.Empty<T>(5);
    const auto places = bench.Empty<int32_t>(5);
    TopK(few, places, x, {}, {}, 5, {}, {1, int32_t(count), int32_t(count)}, false);
    bench.Record("smallest", x, places, few);
    TopK<T, true, true>(few, places, x, numbers, bench.Of<bool>({1}), 5, {}, {1, int32_t(count), 77});
    bench.Record("finished", places);
    const auto each = bench.Empty<T>(count / 32 * 3);
    const auto eachPlace = bench.Empty<int32_t>(count / 32 * 3);
    TopK<T, false, false, false, TopKMode::TOPK_NSMALL>(each, eachPlace, x, {}, {}, 3, {},
                                                        {int32_t(count / 32), 32, 32});
    bench.Record("largest three of each run", x, eachPlace, each);
    bench.Clear();
}

#ifndef ONLY_SORTS
void Filters(Bench& bench)
{
    const auto x = bench.Random<float>(80, -9, 9), y = bench.Empty<float>(80);
    const auto mask = bench.Random<uint8_t>(128, 0, 2);
    SelectWithBytesMask(y, x, 7.0f, mask, {2, 40, 64});
    bench.Record("SelectWithBytesMask", x, mask, y);
    DropOut(y, x, mask, 0.5f, {2, 40, 64});
    bench.Record("DropOut by bytes", x, mask, y);
    DropOut(y, x, mask, 0.5f, {2, 40, 5});
    bench.Record("DropOut by bits", x, mask, y);
    const auto mean = bench.Random<float>(80, -1, 1), squares = bench.Random<float>(80, 0, 1),
               newMean = bench.Empty<float>(80);
    WelfordUpdate(newMean, y, mean, squares, x, {1, 80, 80, 0.25f});
    bench.Record("WelfordUpdate", x, mean, squares, y);
    static constexpr WelfordUpdateConfig KEEPS = {true};
    WelfordUpdate<float, float, false, KEEPS>(newMean, y, mean, squares, x, {1, 80, 35, 0.25f});
    bench.Record("WelfordUpdate of 35", x, mean, squares, y);
    const auto any = bench.Empty<uint8_t>(4);
    const uint32_t extent[] = {4, 2};
    ReduceAny<uint8_t, Pattern::Reduce::AR>(any, mask, extent, true);
    bench.Record("ReduceAny", mask, any);
    Arange(y, -2.0f, 0.5f, 80);
    PipeBarrier<PIPE_V>();
    Muls(y, y, -1.0f, 80);
    bench.Record("Arange", y);
}

void Quantisation(Bench& bench)
{
    const auto whole = bench.Random<int8_t>(64, -20, 20), scales = bench.Random<int8_t>(32, 1, 5),
               bytes = bench.Empty<int8_t>(64);
    const auto halves = bench.Empty<half>(64), halfScales = bench.Empty<half>(32);
    AscendAntiQuant<int8_t, half, false>(halfScales, scales, half(1), 1);
    AscendAntiQuant<int8_t, half, false>(halves, whole, halfScales, halfScales, 2);
    bench.Record("AscendAntiQuant", whole, scales, halves);
    AscendAntiQuant<int8_t, half, true>(halves, whole, halfScales, halfScales, 64, {1, 2, 1, 2});
    bench.Record("AscendAntiQuant transposed", whole, scales, halves);
    AscendAntiQuant<int8_t, half, false>(halves, whole, half(0), half(1), 2);
    AscendQuant(bytes, halves, halfScales, half(3));
    bench.Record("AscendQuant by channel", whole, scales, bytes);
    AscendQuant(bytes, halves, 8.5f, 1.0f);
    bench.Record("AscendQuant", whole, bytes);
    const auto sums = bench.Random<int32_t>(64, -999, 999);
    const auto factors = bench.Random<float>(32, 0, 1), y = bench.Empty<float>(64);
    AscendDequant(y, sums, factors, {2, 32, 32});
    bench.Record("AscendDequant", sums, factors, y);
}
#endif

extern "C" __global__ __aicore__ void matrices(GM_ADDR out)
{
    Bench bench(out);
    Sorts<float>(bench, 32 * 23);
    Sorts<half>(bench, 32 * 3);
#ifndef ONLY_SORTS
    Rows<float>(bench, 19, 77, 80);
    Rows<float>(bench, 2, 2100, 2104);
    Rows<half>(bench, 19, 130, 144);
    Broadcasts<float>(bench, 250, 24);
    Broadcasts<half>(bench, 250, 5);
    Broadcasts<uint8_t>(bench, 40, 32);
    Broadcasts<int8_t>(bench, 250, 3);
    Filters(bench);
    Quantisation(bench);
#endif
}
