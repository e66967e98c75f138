// The overloads of the basic vector API, and the state that they leave.
#include "bench.h"

template <typename T>
void Arithmetic(Bench& bench)
{
    const auto a = bench.Random<T>(200, 0.5, 4), b = bench.Random<T>(200, -4, 4), y = bench.Random<T>(200, -1, 1);
#define CHECK(name, ...)       \
    Duplicate(y, T(2), 200);   \
    PipeBarrier<PIPE_V>();     \
    name(y, __VA_ARGS__, 200); \
    bench.Record(#name, a, b, y)
    CHECK(Add, a, b);
    CHECK(Sub, a, b);
    CHECK(Mul, a, b);
    CHECK(Div, b, a);
    CHECK(Max, a, b);
    CHECK(Min, a, b);
    CHECK(AddRelu, a, b);
    CHECK(SubRelu, a, b);
    CHECK(MulAddDst, a, b);
    CHECK(FusedMulAdd, a, b);
    CHECK(MulAddRelu, a, b);
    CHECK(Adds, b, T(3));
    CHECK(Muls, b, T(3));
    CHECK(Maxs, b, T(3));
    CHECK(Mins, b, T(3));
    CHECK(LeakyRelu, b, T(3));
    CHECK(Axpy, b, T(3));
    CHECK(Exp, b);
    CHECK(Abs, b);
    CHECK(Relu, b);
    CHECK(Ln, a);
    CHECK(Sqrt, a);
    CHECK(Rsqrt, a);
    CHECK(Reciprocal, a);
    y = a * b;
    bench.Record("Mul", a, b, y);
}

void Masks(Bench& bench)
{
    const auto x = bench.Empty<half>(256), y = bench.Empty<half>(256);
    CreateVecIndex(x, half(0), 256);
    const auto record = [&](const char* name) {
        bench.Record(name, y);
        Duplicate(y, half(-1), 256);
        PipeBarrier<PIPE_ALL>();
    };
    Duplicate(y, half(-1), 256);
    PipeBarrier<PIPE_V>();
    Adds<half, false>(y, x, 0, MASK_PLACEHOLDER, 1, {});
    record("a count leaves every lane enabled");
    Adds(y, x, half(0), 20, 2, {1, 1, 8, 2});
    record("leading lanes");
    uint64_t bits[2] = {0b101, uint64_t{1} << 63};
    Adds<half, half>(y, x, half(0), bits, 2, {});
    record("bits");
    SetMaskCount();
    SetVectorMask<half, MaskMode::COUNTER>(130);
    Adds<half, false>(y, x, 0, MASK_PLACEHOLDER, 1, {});
    record("counter mode");
    SetMaskCount();
    Adds(y, x, half(0), 130, 1, {});
    record("counter mode");
    using Masked = void(const LocalTensor<half>&, const LocalTensor<half>&, const LocalTensor<half>&, uint64_t, uint8_t,
                        const BinaryRepeatParams&);
    Masked* volatile masked = Max;
    SetMaskNorm();
    masked(y, x, x, 20, 2, {1, 1, 1, 8, 2, 2});
    record("leading lanes");
    void (*volatile counted)(const LocalTensor<half>&, const LocalTensor<half>&, const half&, const int32_t&) = Adds;
    counted(y, x, 0, 130);
    record("counter mode");
    Copy(y, x, 16, 2, {1, 1, 1, 4});
    record("Copy");
    Brcb(y, x, 1, {2, 8});
    record("Brcb");
    uint64_t kept = 0;
    GatherMask(y, x, 4, true, 30, {1, 2, 8, 0}, kept);
    y.SetValue(255, kept);
    record("GatherMask fixed");
    GatherMask(y, x, bench.Of<uint16_t>({0x8001, 0, 0, 0, 0, 0, 0, 2}), false, 0, {1, 2, 8, 0}, kept);
    y.SetValue(255, kept);
    record("GatherMask stored");
    Gather(y, x, bench.Of<uint32_t>({8, 0, 400}), 2, 3);
    record("Gather");
    Transpose(y, x);
    record("Transpose");
    LocalTensor<half> to[16], from[16];
    for (int row = 0; row < 16; row++) {
        to[row] = y[16 * row], from[row] = x[16 * row];
    }
    TransDataTo5HD(to, from, {});
    record("Transpose");
    Transpose(y, x, bench.Empty<uint8_t>(18 * 512), {1, 16, 4, 4, TransposeType::TRANSPOSE_NCHW2NHWC});
    record("Transpose");
}

void Casts(Bench& bench)
{
    const auto x = bench.Of<float>({-2.5, -0.5, 1.5, 2.5, 2.75, 300, 70000, -9});
    const auto whole = bench.Empty<int32_t>(8);
    for (const RoundMode mode : {RoundMode::CAST_RINT, RoundMode::CAST_FLOOR, RoundMode::CAST_CEIL,
                                 RoundMode::CAST_ROUND, RoundMode::CAST_TRUNC}) {
        Cast(whole, x, mode, 8);
        bench.Record("whole", whole);
    }
    const auto halves = bench.Empty<half>(8);
    SetDeqScale(half(0.5));
    Cast(halves, whole, RoundMode::CAST_NONE, 8);
    bench.Record("dequantised", halves);
    SetSaturationFlag<SaturationMode::FLOAT>(true);
    Cast(halves, x, RoundMode::CAST_NONE, 8);
    SetSaturationFlag<SaturationMode::FLOAT>(false);
    bench.Record("saturated", halves);
    const auto nibbles = bench.Empty<int8_t>(4).ReinterpretCast<int4b_t>();
    Cast(nibbles, halves, RoundMode::CAST_RINT, 8);
    PipeBarrier<PIPE_V>();
    Cast(halves, nibbles, RoundMode::CAST_NONE, 8);
    bench.Record("nibbles", halves);
    // Generic kernels hold such dead calls.
    if (sizeof(half) == 4) {
        Cast(halves, halves, RoundMode::CAST_NONE, 8);
    }
}

template <typename T>
void Choices(Bench& bench)
{
    const auto a = bench.Random<T>(256, -1, 1), b = bench.Random<T>(256, -1, 1), y = bench.Empty<T>(256);
    const auto bits = bench.Empty<uint8_t>(32);
    Compare(bits, a, b, CMPMODE::GT, 256);
    Select(y, bits, a, b, SELMODE::VSEL_TENSOR_TENSOR_MODE, 256);
    bench.Record("Max", a, b, y);
    CompareScalar(bits, b, T(0), CMPMODE::GE, 256);
    Select(y, bits, b, T(0), SELMODE::VSEL_TENSOR_SCALAR_MODE, 256);
    bench.Record("Relu", a, b, y);
}

// The scalar unit may read each result at once.
template <typename T>
void Reductions(Bench& bench, uint32_t repeats)
{
    using Index = aicsim::UnsignedLike<T>;
    constexpr uint32_t lanes = 256 / sizeof(T);
    const auto x = bench.Random<T>(repeats * lanes, -1, 1), y = bench.Empty<T>(2);
    const auto work = bench.Empty<T>(2 * repeats + 64);
    const auto found = bench.Empty<float>(2);
    const auto search = [&](const char* name) {
        found.SetValue(0, y.GetValue(0));
        found.SetValue(1, y.template ReinterpretCast<Index>().GetValue(1));
        bench.Record(name, x, found);
    };
    ReduceMax(y, x, work, x.GetSize(), true);
    search("ReduceMax");
    ReduceMin(y, x, work, lanes, repeats, 8, true);
    search("ReduceMin");
    const auto sum = bench.Empty<T>(1);
    ReduceSum(sum, x, work, x.GetSize());
    bench.Record("sums", x, sum);
    ReduceSum(sum, x, work, x.GetSize());
    sum.SetValue(0, aicsim::FromBits<T>(GetAccVal()) + GetAccVal<T>() - sum.GetValue(0));
    bench.Record("sums", x, sum);
    ReduceSum(sum, x, work, lanes, repeats, 8);
    bench.Record("sums", x, sum);
    auto head = x;
    head.SetSize(2 * lanes);
    const auto blocks = bench.Empty<T>(16), pairs = bench.Empty<T>(lanes);
    WholeReduceSum(y, head, lanes, 2, 1, 1, 8);
    BlockReduceSum(blocks, head, 2, lanes, 1, 1, 8);
    ReducePairElem<ReduceType::SUM>(pairs, head, lanes, 2, 1, 1, 8);
    for (const auto& sums : {y, blocks, pairs}) {
        bench.Record("sums", head, sums);
    }
    bench.Clear();
}

extern "C" __global__ __aicore__ void basic(GM_ADDR out)
{
    Bench bench(out);
    Arithmetic<half>(bench);
    Arithmetic<float>(bench);
    Masks(bench);
    Casts(bench);
    Choices<half>(bench);
    Choices<float>(bench);
    Reductions<half>(bench, 3);
    Reductions<float>(bench, 300);
}
