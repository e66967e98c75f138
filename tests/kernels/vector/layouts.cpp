// The high-level calls that change a layout, the rarer normalisations, and SoftMax in its other forms.
#include "bench.h"

template <typename T>
__attribute__((noinline)) void Padding(Bench& bench)
{
    const auto x = bench.Random<T>(16 * 16, 1, 99), y = bench.Empty<T>(16 * 16), tight = bench.Empty<T>(16 * 13);
    Pad(y, x, {2, 1, -7}, {16, 13, 13});
    bench.Record("Pad", x, y);
    Pad(y, x, {0, 3, -7}, {16, 16, 13});
    bench.Record("Pad aligned", x, y);
    UnPad(tight, x, {0, 3}, {16, 16});
    bench.Record("UnPad", x, tight);
    bench.Clear();
}

// 2 images of 18 channels, 2 levels and 3 by 6 pixels. The way back is recorded beside what went in.
template <const TransDataConfig& there, const TransDataConfig& back>
__attribute__((noinline)) void Channels(Bench& bench, const char* name, uint32_t slots)
{
    const auto x = bench.Random<half>(2 * 18 * 2 * 32, 1, 99), again = bench.Empty<half>(x.GetSize());
    const auto y = bench.Empty<half>(slots * 2 * 2 * 18 * 16);
    const auto plain = MakeLayout(MakeShape(2, 18, 2, 3, 6), MakeStride());
    const TransDataParams<decltype(plain), decltype(plain)> params{plain, plain};
    TransData<there>(y, x, params);
    bench.Record(name, x, y);
    TransData<back>(again, y, params);
    bench.Record("TransData back", x, again);
    bench.Clear();
}

constexpr TransDataConfig TO_6D{DataFormat::NCDHW, DataFormat::NDC1HWC0}, FROM_6D{TO_6D.dstFormat, TO_6D.srcFormat};
constexpr TransDataConfig TO_Z{DataFormat::NCDHW, DataFormat::FRACTAL_Z_3D}, FROM_Z{TO_Z.dstFormat, TO_Z.srcFormat};

// The call's stand-in for the sixteenth pixel would lie just where that pixel's row does.
__attribute__((noinline)) void MissingPixel(Bench& bench)
{
    const auto x = bench.Random<half>(16 * 16, 1, 99), y = bench.Empty<half>(15 * 16);
    const auto plain = MakeLayout(MakeShape(1, 16, 1, 3, 5), MakeStride());
    const TransDataParams<decltype(plain), decltype(plain)> params{plain, plain};
    TransData<TO_6D>(y, x, params);
    TransData<FROM_6D>(x, y, params);
    bench.Record("15 pixels", x, y);
    bench.Clear();
}

// One batch of 16 heads, each 16 by 32.
__attribute__((noinline)) void Heads(Bench& bench)
{
    const auto x = bench.Random<float>(16 * 16 * 32, 1, 99), y = bench.Empty<float>(x.GetSize());
    const char* names[] = {"ND by row", "NZ by row", "unchanged", "ND by head", "ND by row", "unchanged", "transposed"};
    for (uint8_t type = 1; type <= 7; ++type) {
        Transpose(y, x, TransposeType{type}, {1, type == 7 ? 256u : 16u, 32, 16});
        bench.Record(names[type - 1], x, y);
    }
    bench.Clear();
}

// 16 rows of 32, with room for only a few at a time.
template <typename T>
__attribute__((noinline)) void Gradients(Bench& bench)
{
    const auto x = bench.Random<T>(512, -2, 2), dy = bench.Random<T>(512, -1, 1), gamma = bench.Random<T>(32, 1, 2);
    const auto mean = bench.Random<T>(16, -1, 1), variance = bench.Random<T>(16, 1, 2);
    const auto dx = bench.Empty<T>(512), normalised = bench.Empty<T>(512);
    const auto dGamma = bench.Empty<T>(32), dBeta = bench.Empty<T>(32);
    LayerNormGrad(dx, normalised, dy, x, variance, mean, gamma, bench.Empty<uint8_t>(4096), 0.25, {2, 8, 32, 32});
    bench.Record("LayerNormGrad", x, dy, gamma, mean, variance, dx);
    LayerNormGradBeta(dGamma, dBeta, x, dy, {2, 8, 32, 32});
    bench.Record("column products", x, dy, dGamma);
    bench.Record("column sums", x, dy, dBeta);
    bench.Clear();
}

// 40 lanes of 3 samples and 32 lanes of 2.
__attribute__((noinline)) void Welford(Bench& bench)
{
    const auto means = bench.Random<float>(72, -2, 2), squares = bench.Random<float>(72, 0, 3);
    const auto mean = bench.Empty<float>(1), variance = bench.Empty<float>(1);
    WelfordFinalize(mean, variance, means, squares, {3, 72, 3, 40, 2, 32, 1.0f / 72, 1.0f / 184});
    bench.Record("WelfordFinalize", means, squares, mean, variance);
    bench.Clear();
}

__attribute__((noinline)) void Shifted(Bench& bench)
{
    const auto x = bench.Random<half>(8 * 512, -2, 2), y = bench.Empty<half>(8 * 512), expMax = bench.Empty<half>(128);
    const auto mean = bench.Empty<float>(64), sum = bench.Empty<float>(64), max = bench.Empty<float>(64);
    SoftmaxFlashV3<half, float>(y, mean, sum, max, x, expMax, mean, sum, max, {}, {8, 512, 8, 512, 1, 8, 0.75});
    bench.Record("SoftmaxFlashV3", x, y);
    // The same tile again moves neither the mean nor the maximum, and doubles the sum.
    SoftmaxFlashV3<half, float, true>(y, mean, sum, max, x, expMax, mean, sum, max, {}, {8, 512, 8, 512, 2, 8, 0.75});
    bench.Record("SoftmaxFlashV3", x, y);
    bench.Record("doubled sums", x, sum);
}

// 19 rows of 40 columns in three strips, with room for a few rows at a time.
template <typename T>
__attribute__((noinline)) void Fractals(Bench& bench)
{
    const auto x = bench.Random<T>(19 * 48, -3, 3), y = bench.Empty<T>(19 * 48);
    const auto sum = bench.Empty<float>(19 * 8), max = bench.Empty<float>(19 * 8);
    SoftMax<T, false, false, true>(y, sum, max, x, bench.Empty<uint8_t>(4096), {}, {19, 48, 19, 40});
    bench.Record("SoftMax of fractals", x, y);
    bench.Clear();
}

// 2 images of 6 channels in 3 groups, with planes of 13 padded to 16. For BatchNorm, each plane is a row.
template <typename T>
__attribute__((noinline)) void ChannelNorms(Bench& bench)
{
    const auto x = bench.Random<T>(12 * 16, -3, 3), y = bench.Empty<T>(12 * 16);
    const auto gamma = bench.Random<T>(12, 1, 2), beta = bench.Random<T>(12, -1, 1);
    const auto mean = bench.Empty<T>(16), variance = bench.Empty<T>(16);
    BatchNorm(y, mean, variance, x, gamma, beta, T(0.25), {12, 16});
    bench.Record("BatchNorm", x, gamma, beta, mean, variance, y);
    GroupNorm(y, mean, variance, x, gamma, beta, bench.Empty<uint8_t>(3072), T(0.25), {2, 6, 13, 3, 2, 16});
    bench.Record("GroupNorm", x, gamma, beta, mean, variance, y);
    bench.Clear();
}

__attribute__((noinline)) void Products(Bench& bench)
{
    const auto x = bench.Random<float>(19 * 80, 0.5, 1.5), rows = bench.Empty<float>(19), line = bench.Empty<float>(77);
    const uint32_t extent[] = {19, 77};
    ReduceProd<float, Pattern::Reduce::AR>(rows, x, bench.Empty<uint8_t>(2560), extent, true);
    bench.Record("row products", x, rows);
    ReduceProd<float, Pattern::Reduce::RA>(line, x, extent, true);
    bench.Record("products down", x, line);
    bench.Clear();
}

// Two rows, each the sum of three repeats, with the blocks in reverse.
__attribute__((noinline)) void Interpolation(Bench& bench)
{
    const auto x = bench.Random<half>(48 * 16, 1, 2), weights = bench.Random<half>(48, 1, 2);
    const auto y = bench.Empty<half>(256);
    const auto offsets = bench.Empty<int32_t>(48);
    Arange(offsets, -47 * 32, 32, 48);
    PipeBarrier<PIPE_V>();
    Muls(offsets, offsets, -1, 48);
    for (const bool eachBlock : {false, true}) {
        BilinearInterpolation(y, x, offsets.ReinterpretCast<uint32_t>(), weights, 128, 3, eachBlock, 1, 128, 2, {});
        bench.Record(eachBlock ? "weights by block" : "weights by repeat", x, weights, y);
    }
    bench.Clear();
}

extern "C" __global__ __aicore__ void layouts(GM_ADDR out)
{
    Bench bench(out);
    Padding<half>(bench);
    Padding<int32_t>(bench);
    Channels<TO_6D, FROM_6D>(bench, "NDC1HWC0", 2);
    Channels<TO_Z, FROM_Z>(bench, "FRACTAL_Z_3D", 16);
    Heads(bench);
    Gradients<half>(bench);
    Gradients<float>(bench);
    Welford(bench);
    Fractals<half>(bench);
    Fractals<float>(bench);
    ChannelNorms<half>(bench);
    ChannelNorms<float>(bench);
    Products(bench);
    Interpolation(bench);
    MissingPixel(bench);
    Shifted(bench);
}
