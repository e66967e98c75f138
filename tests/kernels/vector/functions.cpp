// The element-wise calls of the high-level API.
#include "bench.h"

constexpr uint32_t COUNT = 300;

// Half is given a buffer that forces several strips, and float works in the free UB.
template <typename T>
void Functions(Bench& bench)
{
    const auto y = bench.Empty<T>(COUNT);
    const auto room = bench.Empty<uint8_t>(2048);
#define UNARY(name, low, high)                            \
    {                                                     \
        const auto x = bench.Random<T>(COUNT, low, high); \
        if constexpr (sizeof(T) == 2) {                   \
            name(y, x, room, COUNT);                      \
        } else {                                          \
            name(y, x);                                   \
        }                                                 \
        bench.Record(#name, x, y);                        \
    }
    UNARY(Sin, -1000, 1000)
    UNARY(Cos, -1000, 1000)
    UNARY(Tan, -9, 9)
    UNARY(Asin, -1, 1)
    UNARY(Acos, -1, 1)
    UNARY(Atan, -5, 5)
    UNARY(Sinh, -9, 9)
    UNARY(Cosh, -9, 9)
    UNARY(Tanh, -12, 12)
    UNARY(Asinh, -50, 50)
    UNARY(Acosh, 1, 50)
    UNARY(Atanh, -0.99, 0.99)
    UNARY(Erf, -5, 5)
    UNARY(Erfc, -3, 5)
    UNARY(Lgamma, -9, 30)
    UNARY(Digamma, -9, 30)
    UNARY(Log2, 0.01, 99)
    UNARY(Floor, -9, 9)
    UNARY(Ceil, -9, 9)
    UNARY(Round, -9, 9)
    UNARY(Trunc, -9, 9)
    UNARY(Frac, -9, 9)
    UNARY(Sign, -9, 9)
    UNARY(Sigmoid, -20, 20)
    UNARY(Gelu, -6, 6)
    UNARY(FasterGelu, -6, 6)
    UNARY(FasterGeluV2, -6, 6)

    const auto a = bench.Random<T>(COUNT, 0.25, 4), b = bench.Random<T>(COUNT, -3, 3);
#define CALL(name, ...)         \
    __VA_ARGS__;                \
    bench.Record(name, a, b, y)
    CALL("Ln", Log(y, a));
    CALL("Log10", Log10(y, a, COUNT));
    CALL("Exp", Exp<T, 8>(y, b, room, COUNT));
    CALL("Exp", Exp<T, 0>(y, b, COUNT));
    CALL("Silu", Silu(y, b, COUNT));
    CALL("Silu", Swish(y, b, COUNT, T(1)));
    CALL("Mins", ClampMax(y, b, room, T(3), COUNT));
    CALL("Maxs", ClampMin(y, b, T(3), COUNT));
    CALL("Axpy", Duplicate(y, T(2), COUNT); Axpy(y, b, T(3), room, COUNT));
    CALL("Fmod", Fmod(y, b, a));
    CALL("GeGLU", GeGLU(y, a, b, room));
    CALL("ReGlu", ReGlu(y, a, b, COUNT));
    CALL("SwiGLU", SwiGLU(y, a, b, 1.5f, COUNT));
    CALL("Power", Power(y, a, b, room));
    CALL("cube", Power(y, b, T(3)));
    CALL("two to the", Power(y, T(2), b, COUNT));
    bench.Clear();
}

void Edges(Bench& bench)
{
    const auto y = bench.Empty<float>(6);
    Power(y, bench.Of<float>({0, 0, -2, -2, 1, -2}), bench.Of<float>({0, 2, -1, 4, __builtin_inff(), 0.5}));
    bench.Record("float powers", y);
    const auto whole = bench.Empty<int32_t>(6);
    Power(whole, bench.Of<int32_t>({3, -2, 7, 2, -1, 0}), bench.Of<int32_t>({13, 5, 0, -1, -3, 0}));
    bench.Record("integer powers", whole);
    const auto bits = bench.Empty<int16_t>(2);
    Xor(bits, bench.Of<int16_t>({3, -1}), bench.Of<int16_t>({5, 1}));
    bench.Record("Xor", bits);
    const auto sum = bench.Empty<int16_t>(1), left = bench.Random<int16_t>(COUNT, 0, 99),
               right = bench.Random<int16_t>(COUNT, -9, 99), large = bench.Random<int16_t>(COUNT, 999, 9999);
    for (const auto& other : {right, large}) {
        ReduceXorSum(sum, left, other, bench.Empty<uint8_t>(1024), COUNT);
        bench.Record("ReduceXorSum", left, other, sum);
    }
    const auto poles = bench.Of<float>({0, -1, -1e38, __builtin_inff(), 1, 2});
    Lgamma(y, poles, 6);
    bench.Record("Lgamma at its poles", y);
    const auto far = bench.Of<float>({-1e30, -100, 0, 100, 1e30, 0});
    Tanh(y, far);
    bench.Record("Tanh", far, y);
    Sigmoid(y, far);
    bench.Record("Sigmoid", far, y);
    Asinh(y, far);
    bench.Record("Asinh", far, y);
    Atan(y, far);
    bench.Record("Atan", far, y);
    Sign(y, far);
    bench.Record("Sign", far, y);
}

extern "C" __global__ __aicore__ void functions(GM_ADDR out)
{
    Bench bench(out);
    Functions<half>(bench);
    Functions<float>(bench);
    Edges(bench);
}
