// The rules of the high-level vector calls. A kernel with faults has one on each line, and a sound twin after it.
#include "case.h"

// Tensors of 4,096 bytes that lie apart, all defined, and a scratch buffer behind them.
#define OPERANDS                                                                                     \
    [[maybe_unused]] const auto a = Ub(0), b = Ub(4096), c = Ub(8192), d = Ub(12288), e = Ub(16384); \
    [[maybe_unused]] const auto h = Ub<half>(20480), g = Ub<half>(24576);                            \
    [[maybe_unused]] const auto whole = Ub<int32_t>(28672), places = Ub<int32_t>(32768);             \
    [[maybe_unused]] const auto bytes = Ub<int8_t>(36864);                                           \
    [[maybe_unused]] const auto mask = Ub<uint8_t>(40960), room = Ub<uint8_t>(65536, 32768);         \
    [[maybe_unused]] const auto ample = Ub<uint8_t>(65536, 98304);                                   \
    Duplicate(Ub<half>(0, 32768), half(1), 32768);                                                   \
    Fence()

template <typename T, typename U>
__aicore__ inline LocalTensor<T> As(const LocalTensor<U>& tensor)
{
    return tensor.template ReinterpretCast<T>();
}

template <typename U>
__aicore__ inline LocalTensor<uint8_t> AsRoom(const LocalTensor<U>& tensor)
{
    return As<uint8_t>(tensor);
}

using Pattern::Reduce::AR;
constexpr uint32_t EIGHT_BY_64[] = {8, 64}, EIGHT_BY_5[] = {8, 5}, EIGHT_BY_1[] = {8, 1}, EIGHT_BY_2[] = {8, 2};
constexpr uint32_t ONE_BY_64[] = {1, 64}, ONE_BY_5[] = {1, 5}, FOUR_BY_1[] = {4, 1}, FOUR_BY_64[] = {4, 64};
constexpr uint16_t LENGTHS[] = {8, 8, 0, 0};
constexpr SoftMaxShapeInfo ROWS = {8, 64, 8, 64};
constexpr SoftmaxConfig DENSE = {true, 0, 0, SoftmaxMode::SOFTMAX_OUTPUT_WITHOUT_BRC};
constexpr WelfordUpdateConfig IN_PLACE = {true};
constexpr NormalizeConfig FOUR_ROWS = {ReducePattern::AR, 4};
constexpr TransDataConfig TO_6D{DataFormat::NCDHW, DataFormat::NDC1HWC0};

__aicore__ inline auto OneFractal()
{
    const auto plain = MakeLayout(MakeShape(1, 16, 1, 4, 4), MakeStride());
    return TransDataParams<decltype(plain), decltype(plain)>{plain, plain};
}

#if !defined(ON_INFERENCE) && !defined(REFUSED)
// want: error operand-overlap: `Silu`: `dstLocal`
// want: error operand-overlap: `Swish`: `dstLocal`
// want: error operand-overlap: `Tanh`: `dstTensor`
// want: error operand-overlap: `Exp`: `dstLocal`
// want: error operand-overlap: `Axpy`: `dstTensor`
// want: error operand-overlap: overlaps `src1Tensor`
// want: error operand-overlap: `Power`: `dstTensor`
// want: error operand-overlap: overlaps `srcTensor1`
// want: error operand-overlap: `Xor`: `dstTensor`
// want: error operand-overlap: must not overlap it in part
// want: error operand-overlap: `Floor`: `dstTensor`
// want: warning operand-overlap: `Ceil`: `dstTensor`
// want: warning operand-overlap: `Log`: `dstTensor`
// want: warning operand-overlap: `ClampMax`: `dstTensor`
CASE(lanewise_overlaps)
{
    OPERANDS;
    Silu(a, a, 64);
    Swish(a[56], a, Opaque(64), 1.0f);
    Tanh(a, a[56], room, 64);
    Exp<float, 8>(a, a, room, 64);
    Axpy(a, a, 2.0f, room, 64);
    Fmod(b, a, b, room, 64);
    Power(a, a, 2.0f, room, 64);
    SwiGLU(b, a, b, 1.0f, room, 64);
    Xor(As<int16_t>(a), As<int16_t>(a), As<int16_t>(b), room, 64);
    Gelu(a[8], a, room, 64);
    Floor(a[8], a, room, 64);
    Ceil(a, a, room, 64);
    Log(b, b, 64);
    ClampMax(a, a, room, 1.0f, 64);
}

// want: quiet
CASE(lanewise_neighbours)
{
    OPERANDS;
    Silu(a[64], a, 64);
    Swish(a, a[64], Opaque(64), 1.0f);
    Tanh(a[64], a, room, 64);
    Exp<float, 8>(c, a, room, 64);
    Axpy(c, a, 2.0f, room, 64);
    Fmod(c, a, a, room, 64);
    Power(c, a, a, room, 64);
    SwiGLU(c, a, a, 1.0f, room, 64);
    Xor(As<int16_t>(c), As<int16_t>(a), As<int16_t>(a), room);
    Gelu(a, a, room, 64);
    Trunc(a, a, room, 64);
    Round(a, a, room, 64);
    Log(c, b, 64);
}

// want: error operand-overlap: overlaps `srcTensor`
// want: error operand-overlap: overlaps `dstTensor`
// want: warning operand-overlap: `Floor`: `sharedTmpBuffer`
// want: warning operand-overlap: should end before `dstTensor`
// want: error buffer-misuse: has 32 bytes
// want: warning illegal-instruction: must be equally long
CASE(lanewise_scratch)
{
    OPERANDS;
    Erf(c, a, AsRoom(a), 64);
    Sigmoid(d, a, AsRoom(d), 64);
    Floor(c, b, AsRoom(b), 64);
    Erf(b[64], e, AsRoom(b), 64);
    Erf(c, e, Ub<uint8_t>(65536, 32), 256);
    Fmod(c, Ub(0, 64), b, room);
}

// want: quiet
CASE(scratch_is_carved_from_one_buffer)
{
    OPERANDS;
    Erf(a[512], a[256], AsRoom(a), 64);
    Erf(c, b, Ub<uint8_t>(65536, 256), 256);
    Floor(c, b, Ub<uint8_t>(65536, 32), 256);
    Erf(c, b, 256);
}

// want: error buffer-misuse: `Sign`
// want: error buffer-misuse: `Power`
// want: error buffer-misuse: `LayerNorm`
// want: error buffer-misuse: `DropOut`
CASE(reserved_ub_holds_data)
{
    OPERANDS;
    Duplicate(Ub(TMP_UB_OFFSET), 1.0f, 64);
    Sign(c, a, room, 64);
    Power(c, a, b, room, 64);
    LayerNorm(c, d, e, a, b, b, room, 1.0f, LayerNormTiling{8, 1, 64, 64});
    DropOut(c, a, mask, room, 0.5f, {1, 64, 64});
}

// Our Erfc and Asin select lanes, and the vendor's need no reserved UB.
// want: quiet
CASE(reserved_ub_is_not_needed)
{
    OPERANDS;
    Duplicate(Ub(TMP_UB_OFFSET), 1.0f, 64);
    Erfc(c, a, room, 64);
    Asin(c, a, room, 64);
}

// want: quiet
CASE(reserved_ub_holds_only_temporaries)
{
    OPERANDS;
    Sign(c, a, 64);
    Sign(c, a, 64);
}

// want: error operand-overlap: `SoftMax`: `dstTensor`
// want: error operand-overlap: overlaps `maxTensor`
// want: error buffer-misuse: has 64 bytes
// want: error operand-overlap: `LogSoftMax`: `src`
// want: error operand-overlap: overlaps `inExpSumTensor`
// want: error operand-overlap: `SoftmaxGrad`: `dstTensor`
// want: error illegal-instruction: `srcK` is 60
// want: error illegal-instruction: `srcK` is 24
// want: error illegal-instruction: `oriSrcK` is 60
// want: error illegal-instruction: `srcM` is 4
// want: warning illegal-instruction: at least 256 bytes
// want: error illegal-instruction: `srcK` is 256
// want: error illegal-instruction: a multiple of 8
// want: error illegal-instruction: `oriSrcK` is 500
// want: warning illegal-instruction: `oriSrcM` is 3
// want: error illegal-instruction: `loopCnt` is 0
// want: error illegal-instruction: `splitMeanCnt` is 4
CASE(softmax_faults)
{
    OPERANDS;
    SoftMax(a[64], b, c, a, room, {}, ROWS);
    SoftMax(d, b, c, a, AsRoom(c), {}, ROWS);
    SoftMax(d, a, Ub<uint8_t>(65536, 64), {}, ROWS);
    LogSoftMax(a, b, c, a, room, {}, ROWS);
    SoftmaxFlashV2<float, true>(a, b[8], c, a, d, b, c, room, {}, ROWS);
    SoftmaxGrad(a[8], b, a, room, {}, false, ROWS);
    SoftMax(d, a, room, {}, {8, 60, 8, 60});
    SoftMax<float, false, false, true>(d, b, c, a, room, {}, {8, 24, 8, 24});
    SoftMax(d, a, room, {}, {4, 56, 4, 60});
    SoftMax<float, false, true>(d, a, room, {}, {4, 64, 4, 64});
    SoftMax<half, false, true>(g, h, room, {}, ROWS);
    SoftmaxFlashV3<half, float, true>(Ub<half>(49152, 4096), b, c, d, Ub<half>(49152, 4096), h, b, c, d, room, {},
                                      {8, 256, 8, 256});
    SoftmaxFlashV3<half, float, true>(Ub<half>(49152, 4096), b, c, d, Ub<half>(49152, 4096), h, b, c, d, room, {},
                                      {4, 512, 3, 500, 0, 4});
}

// want: quiet
CASE(softmax_in_place)
{
    OPERANDS;
    SoftMax<float, false, true>(a, b, c, a, room, {}, ROWS);
    SoftMax(d, a, room, {}, {4, 64, 4, 60});
    LogSoftMax(a[512], b, c, a, room, {}, ROWS);
    SoftmaxFlashV2<float, true>(a, b, c, a, d, b, c, room, {}, ROWS);
    SoftmaxFlashV2<float, true, false, false, false, DENSE>(a, b[8], c[8], a, d, b, c, room, {}, ROWS);
    SoftmaxGrad(a, b, a, room, {}, false, ROWS);
    SoftmaxGradFront(a, b, a, room, {}, ROWS);
    SoftmaxFlashV3<half, float, true>(Ub<half>(49152, 4096), b, c, d, Ub<half>(49152, 4096), h, b, c, d, room, {},
                                      {8, 512, 8, 512});
}

// want: error operand-overlap: overlaps `gammaLocal`
// want: warning operand-overlap: `RmsNorm`: `sharedTmpBuffer`
// want: error illegal-instruction: `hLength` is 60
// want: error illegal-instruction: B * S is 4
// want: error operand-overlap: `outputMean`
// want: error operand-overlap: `LayerNorm`: `output`
// want: warning illegal-instruction: is set for half
// want: error operand-overlap: overlaps `inputVariance`
// want: error illegal-instruction: `config.aLength` is 4
// want: error illegal-instruction: `rLength` is 60
// want: error operand-overlap: `DeepNorm`: `dstLocal`
// want: error illegal-instruction: H is 2048
// want: error illegal-instruction: B * S is 1
// want: error illegal-instruction: B is 4
// want: error illegal-instruction: `groupNum` is 4
// want: error operand-overlap: overlaps `inputDy`
// want: error illegal-instruction: must be ND
// want: error operand-overlap: overlaps `inputMean`
// want: error illegal-instruction: `rnLength` is 2
// want: error illegal-instruction: `abLength` is 60
// want: error illegal-instruction: `abComputeLength` is 64
// want: error operand-overlap: `WelfordFinalize`: `outputMean`
// want: error illegal-instruction: add up to 56
// want: error illegal-instruction: `tailCountLength` is 16
CASE(normalisation_faults)
{
    OPERANDS;
    RmsNorm(b, a, b, room, 1.0f, RmsNormTiling{1, 8, 64, 64});
    RmsNorm(c, a, b, AsRoom(a), 1.0f, RmsNormTiling{1, 1, 64, 64});
    RmsNorm(c, a, b, room, 1.0f, RmsNormTiling{1, 1, 60, 60});
    RmsNorm<float, true>(c, a, b, room, 1.0f, RmsNormTiling{1, 4, 64, 64});
    LayerNorm(c, a, e, a, b, b, room, 1.0f, LayerNormTiling{8, 1, 64, 64});
    LayerNorm<float, float>(a, d, e, a, b, b, 1.0f, room, {8, 64, 64}, {});
    LayerNorm<half, true>(g, g[512], g[1024], h, h, h, room, half(1), LayerNormTiling{8, 1, 64, 64});
    Normalize(c, d, b, d, a, b, b, room, 1.0f, {8, 64, 64});
    Normalize<float, float, false, FOUR_ROWS>(c, d, b, b, a, b, b, room, 1.0f, {1, 60, 56});
    DeepNorm(a, d, e, a, b, b, b, room, 1.0f, 1.0f, DeepNormTiling{8, 1, 64, 64});
    DeepNorm<half, false, true>(g, As<half>(d), As<half>(e), h, h, h, h, ample, 1, 1, {1, 1, 2048, 2048});
    BatchNorm<float, false, true>(c, d, e, a, b, b, room, 1.0f, {4, 64});
    GroupNorm(c, d, e, a, b, b, room, 1.0f, {2, 6, 13, 4, 1, 16});
    LayerNormGrad(b[8], d, b, a, e, e, e, room, 1.0f, {1, 8, 64, 64}, {DataFormat::NZ});
    WelfordUpdate(b, d, b, c, a, room, {1, 64, 64, 1});
    WelfordUpdate(d, e, b, c, a, room, {2, 60, 64, 1});
    WelfordFinalize(a, d, a, b, room, {1, 64, 1, 64, 0, 0, 1, 1});
    WelfordFinalize(c, d, a, b, room, {1, 64, 1, 40, 0, 16, 1, 1});
}

// want: quiet
CASE(normalisation_in_place)
{
    OPERANDS;
    RmsNorm<float, true>(a, a, b, room, 1.0f, RmsNormTiling{1, 8, 64, 64});
    LayerNorm<float, true>(a, d, e, a, b, b, room, 1.0f, LayerNormTiling{8, 1, 64, 64});
    LayerNorm<float, float>(a[512], d, e, a, b, b, 1.0f, room, {8, 60, 64}, {});
    Normalize<float, float, false, FOUR_ROWS>(c, d, b, b, a, b, b, room, 1.0f, {4, 60, 64});
    DeepNorm<float, true, true>(a, d, e, a, b, b, b, room, 1.0f, 1.0f, DeepNormTiling{8, 1, 64, 64});
    BatchNorm<float, false, true>(a, d, e, a, b, b, room, 1.0f, {8, 64});
    LayerNormGrad(b, a, b, a, e, e, e, room, 1.0f, {1, 8, 64, 64});
    WelfordUpdate<float, float, false, IN_PLACE>(b, c, b, c, a, room, {1, 64, 60, 1});
    WelfordFinalize(a[64], d, a, b, room, {1, 64, 2, 48, 1, 16, 1, 1});
}

// want: error operand-overlap: `Sum`: `dstTensor`
// want: error operand-overlap: `Sum`: `sharedTmpBuffer`
// want: warning operand-overlap: `Mean`: `sharedTmpBuffer`
// want: error illegal-instruction: `inner` is 60
// want: error illegal-instruction: `n` is 61
// want: error operand-overlap: `ReduceMax`: `dstTensor`
// want: warning operand-overlap: `ReduceSum`: `dstTensor`
// want: error illegal-instruction: a row has 20 bytes
// want: warning illegal-instruction: a row has 256 bytes
// want: error operand-overlap: `ReduceXorSum`: `dstTensor`
// want: error illegal-instruction: `outter` is 0
// want: error illegal-instruction: `inner` is 12
// want: error operand-overlap: `dstValueLocal`
// want: error illegal-instruction: `inner` is 48
// want: error illegal-instruction: `n` is 65
// want: error illegal-instruction: `k` is 8
// want: error illegal-instruction: `isHasfinish` is set
// want: error illegal-instruction: `validBit` is 1
CASE(reduction_faults)
{
    OPERANDS;
    Sum(a, a, room, {8, 64, 64});
    Sum(c, a, AsRoom(a), {2, 128, 128});
    Mean(c, a, AsRoom(a), {2, 64, 64});
    Sum(c, a, room, {1, 60, 61});
    ReduceMax<float, AR>(a[504], a, room, EIGHT_BY_64, true);
    ReduceSum<float, AR, true>(a, a, room, EIGHT_BY_64, true);
    ReduceMin<float, AR>(c, a, room, EIGHT_BY_5, false);
    ReduceMin<float, AR>(c, a, room, EIGHT_BY_64, false);
    ReduceXorSum(As<int16_t>(a), As<int16_t>(a), As<int16_t>(b), room, 64);
    CumSum<float>(c, d, a, room, {0, 64});
    CumSum<float>(c, d, a, room, {8, 12});
    TopK(a, places, a, {}, {}, room, 8, {}, {1, 64, 64});
    TopK(c, places, a, {}, {}, room, 8, {}, {1, 48, 48});
    TopK(c, places, a, {}, {}, room, 8, {}, {1, 64, 65});
    TopK(c, places, a, {}, {}, room, 8, {}, {1, 64, 7});
    TopK<float, false, true, false, TopKMode::TOPK_NSMALL>(c, places, a, {}, As<bool>(mask), 8, {}, {1, 32, 32});
    uint32_t merged[4];
    MrgSort(c, {a, b, d, e}, LENGTHS, merged, 1, 1);
}

// want: quiet
CASE(sound_reductions)
{
    OPERANDS;
    Sum(a[512], a, room, {8, 64, 61});
    ReduceMax<float, AR>(a[512], a, room, EIGHT_BY_64, true);
    ReduceMin<float, AR>(c, a, room, EIGHT_BY_5, true);
    ReduceXorSum(As<int16_t>(c), As<int16_t>(a), As<int16_t>(a), room, 64);
    CumSum<float>(a, d, a, room, {8, 16});
    uint32_t merged[4];
    MrgSort(c, {a, b, d, e}, LENGTHS, merged, 3, 1);
    TopK(a[64], places, a, {}, {}, room, 8, {}, {1, 64, 8});
}

// want: error operand-overlap: `Broadcast`: `dstLocal`
// want: error illegal-instruction: `srcShape` is 2
// want: error illegal-instruction: `srcShape` is 4
// want: error illegal-instruction: `srcShape[1]` is 5
// want: warning illegal-instruction: another type of 4 bytes
// want: warning illegal-instruction: `diffValue` is negative
// want: warning illegal-instruction: `count` is 0
// want: error illegal-instruction: has 17 elements
// want: error illegal-instruction: `leftPad` is 1
// want: error illegal-instruction: is 39
// want: error illegal-instruction: `rightPad` is 8
// want: warning illegal-instruction: `leftPad` is 8
// want: error illegal-instruction: `transposeType` is 0
// want: error operand-overlap: `TransData`: `dstTensor`
// want: error operand-overlap: overlaps `src1`
// want: error illegal-instruction: `vROffset` is 64
// want: error illegal-instruction: `hRepeat` is 0
CASE(shape_faults)
{
    OPERANDS;
    Broadcast<float, 2, 1>(a, a, EIGHT_BY_64, EIGHT_BY_1, room);
    Broadcast<float, 2, 1>(c, a, EIGHT_BY_64, EIGHT_BY_2, room);
    Broadcast<float, 2, 1>(c, a, EIGHT_BY_64, FOUR_BY_1, room);
    Broadcast<float, 2, 0>(c, a, EIGHT_BY_5, ONE_BY_5, room);
    Broadcast<int32_t, 2, 0>(places, whole, EIGHT_BY_64, ONE_BY_64, room);
    Arange(c, 0.0f, -1.0f, 8);
    Arange(c, 0.0f, 1.0f, Opaque(0));
    Pad(c, a, {2, 2, 0}, room, {8, 13, 13});
    Pad(c, a, {1, 1, 0}, room, {8, 16, 13});
    Pad(c, a, {0, 3, 0}, room, {3, 13, 13});
    UnPad(c, a, {8, 8}, room, {8, 16});
    Transpose(c, a, room, TransposeType{0}, {1, 16, 16, 1});
    TransData<TO_6D>(h[240], h, room, OneFractal());
    Duplicate(whole, 0, 64);
    BilinearInterpolation(g, h, As<uint32_t>(whole), h, 128, 1, false, 1, 128, 1, room);
    BilinearInterpolation(g, h, As<uint32_t>(whole), h[128], 128, 1, false, 1, 64, 2, room);
    BilinearInterpolation(g, h, As<uint32_t>(whole), h[128], 128, 0, false, 1, 128, 1, room);
}

// want: quiet
CASE(sound_shapes)
{
    OPERANDS;
    Broadcast<float, 2, 1>(a[8], a, EIGHT_BY_64, EIGHT_BY_1, room);
    Broadcast<float, 2, 1>(c, a, FOUR_BY_64, FOUR_BY_1, room);
    Broadcast<float, 2, 0>(c, a, EIGHT_BY_64, ONE_BY_64);
    Arange(c, 0.0f, 0.0f, 1);
    Pad(c, a, {2, 1, 0}, room, {8, 13, 13});
    UnPad(c, a, {0, 7}, room, {8, 16});
    TransData<TO_6D>(h[256], h, room, OneFractal());
    Duplicate(whole, 0, 64);
    BilinearInterpolation(g, h, As<uint32_t>(whole), h[128], 128, 1, false, 1, 128, 2, room);
}

// want: error operand-overlap: `Select`: `dst`
// want: error illegal-instruction: `srcLastAxis` is 60
// want: error illegal-instruction: a multiple of 16
// want: error illegal-instruction: at least `srcLastAxis`
// want: error illegal-instruction: outside that range
// want: warning illegal-instruction: `keepProb` is 1
// want: error illegal-instruction: `maskLastAxis` is 0
// want: error operand-overlap: `AscendQuant`: `dstTensor`
// want: warning illegal-instruction: `calCount` is 60
// want: error illegal-instruction: `calCount` is 80
// want: error illegal-instruction: `scaleCount` is 48
// want: error illegal-instruction: `offsetCount` is 32
// want: error operand-overlap: `AscendDequant`: `dstTensor`
// want: error illegal-instruction: `n` is 60
// want: error illegal-instruction: `calCount` is 64
// want: error operand-overlap: `AscendAntiQuant`: `dst`
// want: warning illegal-instruction: has 60 bytes
// want: error illegal-instruction: `k` is 48
// want: error illegal-instruction: has 3 rows
CASE(filter_and_quantisation_faults)
{
    OPERANDS;
    Select(a[8], a, 0.0f, mask, room, {1, 64, 64});
    Select(c, a, 0.0f, mask, room, {1, 60, 48});
    DropOut(c, a, mask, room, 1.5f, {1, 64, 64});
    DropOut(c, a, mask, room, 1.0f, {1, 64, 0});
    AscendQuant(As<int8_t>(h)[32], h, room, 1.0f, 0.0f, 64);
    AscendQuant(bytes, h, room, 1.0f, 0.0f, 60);
    AscendQuant(bytes, h, room, g, half(0), 32, 80);
    AscendQuant(bytes, h, room, g, g, 48, 32, 48);
    AscendDequant(As<float>(whole), whole, b, room, {2, 64, 64});
    AscendDequant(c, whole, 1.0f, room, {1, 60, 64});
    AscendAntiQuant<int8_t, half, false>(As<half>(bytes), Ub<int8_t>(36864, 60), half(1), room, 1);
    AscendAntiQuant<int8_t, half, true>(g, Ub<int8_t>(36864, 96), h, room, 48, {2, 1, 2, 1});
    AscendAntiQuant<int8_t, half, false>(g, Ub<int8_t>(36864, 64), h, room, 2, {3, 32, 3, 32});
}

// want: quiet
CASE(sound_filters_and_quantisation)
{
    OPERANDS;
    Select(a, a, 0.0f, mask, room, {2, 56, 64});
    DropOut(a, a, mask, room, 0.5f, {1, 64, 64});
    AscendQuant(As<int8_t>(h), h, room, 1.0f, 0.0f, 64);
    AscendQuant(bytes, h, room, g, g, 32, 32, 64);
    AscendDequant(As<float>(whole)[128], whole, b, room, {2, 64, 60});
    AscendAntiQuant<int8_t, half, false>(As<half>(bytes)[32], Ub<int8_t>(36864, 64), half(1), room, 1);
}

// want: error pipe-race: Fill
CASE(two_values_are_filled)
{
    Fill(Gm(y), 64, 3.0f);
    Fill(Gm(y)[128], 64, 4.0f);
}

// want: y = 3 3 3 3 3 3 3 3 3 3 3 3 3 3 3 3 4
CASE(fills_are_ordered_or_equal)
{
    Fill(Gm(y), 8, 3.0f);
    Fill(Gm(y)[8], 8, Opaque(3.0f));
    SetFlag<HardEvent::MTE3_V>(0);
    WaitFlag<HardEvent::MTE3_V>(0);
    Fill(Gm(y)[16], 8, 4.0f);
}

// want: warning buffer-misuse: must come before `InitBuffer`
// want: warning illegal-instruction: `T` is bfloat16_t
CASE(late_fill)
{
    TPipe pipe;
    TBuf<> buffer;
    pipe.InitBuffer(buffer, 64);
    Fill(Gm<bfloat16_t>(y), 64, bfloat16_t(0));
}

// want: y = 3 3 3 3 3 3 3 3 4
CASE(earlier_names_order_themselves)
{
    InitGlobalMemory(Gm(y), 8, 3.0f);
    InitOutput(Gm(y)[8], 8, 4.0f);
}
#elif defined(ON_INFERENCE)
// with: --product inference -D ON_INFERENCE
// want: error illegal-instruction: `srcShape[0]` is 4
// want: error illegal-instruction: at most 2048
CASE(inference_faults)
{
    OPERANDS;
    Broadcast<float, 2, 1>(c, a, FOUR_BY_64, FOUR_BY_1, room);
    TopK(g, places, Ub<half>(49152, 4096), {}, {}, ample, 8, {}, {1, 4096, 4096});
}

// with: --product inference -D ON_INFERENCE
// want: quiet
CASE(sound_on_inference)
{
    OPERANDS;
    Broadcast<float, 2, 1>(c, a, EIGHT_BY_64, EIGHT_BY_1, room);
    TopK(g, places, h, {}, {}, ample, 8, {}, {1, 2048, 2048});
}
#elif REFUSED == 1
// A build reports five refusals at most.
// with: -D REFUSED=1
// want: refused: ReduceSum with a pattern does not support this data type
// want: refused: Mean does not support this data type
// want: refused: SoftMax does not support this data type
// want: refused: LayerNorm does not support this data type
// want: refused: AscendDequant does not support this data type
CASE(unlisted_types)
{
    OPERANDS;
    ReduceSum<half, AR>(g, h, EIGHT_BY_64, true);
    Mean<float, half>(c, a, {1, 64, 64});
    SoftMax(c, g, h, a, {}, ROWS);
    LayerNorm<half, float>(c, d, e, a, h, h, 1.0f, {8, 64, 64}, {});
    AscendDequant(h, whole, b, {2, 64, 64});
}
#elif REFUSED == 2
constexpr LayerNormConfig VARIANCE = {false, false, false, false};
constexpr NormalizeConfig ONLY_OUTPUT = {ReducePattern::AR, -1, false, false, true};

// with: -D REFUSED=2
// want: refused: SoftMax with SOFTMAX_OUTPUT_WITHOUT_BRC
// want: refused: outReduceMax and SOFTMAX_NORMAL
// want: refused: LayerNorm without isOutputRstd
// want: refused: Normalize with isOnlyOutput
// want: refused: DropOut with this dropOutMode
CASE(unlisted_options)
{
    OPERANDS;
    SoftMax<float, false, false, false, DENSE>(d, b, c, a, {}, ROWS);
    SoftmaxFlashV2<float, true>(a, e, b, c, a, d, b, c, {}, ROWS);
    LayerNorm<float, float, false, VARIANCE>(c, d, e, a, b, b, 1.0f, {8, 64, 64}, {});
    Normalize<float, float, false, ONLY_OUTPUT>(c, d, b, b, a, b, b, 1.0f, {8, 64, 64});
    DropOut<float, false, 5>(c, a, mask, 0.5f, {1, 64, 64});
}
#else
// with: --product 200i-500 -D REFUSED=3
// want: refused: LogSoftMax is not available
// want: refused: SoftmaxFlash is not available
// want: refused: AdjustSoftMaxRes is not available
// want: refused: SoftMax with isDataFormatNZ
// want: refused: Fill of a GlobalTensor is not available
CASE(unlisted_product)
{
    OPERANDS;
    LogSoftMax(d, b, c, a, {}, ROWS);
    SoftmaxFlash(a, b, c, a, d, b, c, {}, true, ROWS);
    AdjustSoftMaxRes(a, b, 0, 0.0f, ROWS);
    SoftMax<float, false, false, true>(d, b, c, a, {}, ROWS);
    Fill(Gm(y), 8, 0);
}
#endif
