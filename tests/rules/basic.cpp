// The restrictions of the basic calls. Most kernels break several, and the one after keeps just within them.
#include "case.h"

#define STEP(...) \
    __VA_ARGS__;  \
    Fence()

// Tensors of 4,096 bytes with defined contents, and room for results.
template <typename T = float>
struct Tensors {
    __aicore__ Tensors()
    {
        Duplicate(Ub<half>(0, 8192), half(1), 8192);
        Fence();
    }

    LocalTensor<T> a = Ub<T>(0), b = Ub<T>(4096), c = Ub<T>(8192), out = Ub<T>(16384);
    LocalTensor<uint8_t> bits = Ub<uint8_t>(12288);
};

// A TPipe that has given away the first `bytes` of UB.
struct Claimed {
    __aicore__ explicit Claimed(uint32_t bytes) { pipe.InitBuffer(all, bytes); }

    TPipe pipe;
    TBuf<> all;
};

inline constexpr UnaryRepeatParams DENSE;
inline constexpr auto BY_TENSOR = SELMODE::VSEL_TENSOR_TENSOR_MODE;

#if __NPU_ARCH__ == 2201 && !defined(REFUSED)

static_assert(ASC_UB_SIZE == 192 * 1024 - 256 && ASC_L1_SIZE == 512 * 1024 - 256 && ASC_BT_SIZE == 1024);
static_assert(ASC_L0A_SIZE == 65536 && ASC_L0B_SIZE == 65536 && ASC_L0C_SIZE == 131072);

// want: warning illegal-instruction: `mask` is 65, and a repeat has only 64 elements
// want: warning illegal-instruction: `mask` is 129, and a repeat has only 128 elements
// want: warning illegal-instruction: bits set above the 64 elements
// want: warning illegal-instruction: `maskHigh` is 1
// want: error illegal-instruction: `mask` is -1
CASE(masks_out_of_range)
{
    Tensors t;
    uint64_t words[2] = {1, 1};
    STEP(SetMaskCount(), SetMaskNorm());
    STEP(Abs(t.out, t.a, Opaque(65), 1, DENSE));
    STEP(Abs(t.out, t.a, words, 1, DENSE));
    STEP(Abs(t.out, t.a, Opaque(int64_t{-1}), 1, DENSE));
    SetVectorMask<half>(129);
    SetVectorMask<half, MaskMode::COUNTER>(1, 8);
    ResetMask();
}

// want: quiet
CASE(masks_in_range)
{
    Tensors t;
    uint64_t words[2] = {FULL_MASK, 0}, all[2] = {FULL_MASK, FULL_MASK}, one[1] = {5};
    STEP(Abs(t.out, t.a, Opaque(64), 1, DENSE));
    STEP(Abs(t.out, t.a, Opaque(0), 1, DENSE));
    STEP(Abs(t.out, t.a, words, 1, DENSE));
    STEP(Abs(t.out, t.a, all, 1, DENSE));
    STEP(Abs(t.out, t.a, one, 1, DENSE));
    STEP(Compare(t.bits, t.a, t.b, CMPMODE::LT, 256, 1, {}));
    STEP(SetMaskCount(), Abs(t.out, t.a, Opaque(1000), 1, DENSE), SetMaskNorm());
    STEP(set_mask_count(), Abs(t.out, t.a, 1000, 1, DENSE), set_mask_norm());
    ResetMask();
}

// want: error illegal-instruction: `blockLen` is 6, and an element has 4 bytes
// want: error illegal-instruction: `blockLen` is 10
// want: warning ignored-padding: each block of 8 bytes
// want: warning ignored-padding: because `isPad` is false
// want: error illegal-instruction: the bits of `paddingValue` are 7
// want: error illegal-instruction: `paddingValue` is 65536
CASE(padding_misused)
{
    STEP(DataCopyPad(Ub(0), Gm(x), {1, 6, 0, 0, 0}, {false, 0, 0, 0}));
    STEP(DataCopyPad(Gm(y), Loaded(0, x), {1, 10, 0, 0, 0}));
    STEP(DataCopyPad(Ub(0), Gm(x), {1, Opaque(8u), 0, 0, 0}, {true, 0, 0, 0}));
    STEP(DataCopyPad(Ub(0), Gm(x), {1, 8, 0, 0, 0}, {false, 0, 6, 1}));
    STEP(DataCopyPad(Ub<int64_t>(0), Gm<int64_t>(x), {1, 8, 0, 0, 0}, {true, 0, 3, 7}));
    STEP(DataCopyPad(Ub<half>(0), Gm<half>(x), DataCopyParams(1, 8, 0, 0), {true, 0, 12, 65536}));
}

// want: quiet
CASE(padding_used_well)
{
    STEP(DataCopyPad(Ub(0), Gm(x), {1, Opaque(64u), 0, 0, 0}, {true, 0, 0, 1}));
    STEP(DataCopyPad(Ub(0), Gm(x), {1, 8, 0, 0, 0}, {true, 0, 6, 1}));
    STEP(DataCopyPad(Ub(0), Gm(x), {2, 4, 0, 0, 0}, {false, 0, 0, 1}));
    STEP(DataCopyPad(Ub(0), Gm(x), {1, 8, 0, 0, 0}, {false, 0, 6, 0}));
    STEP(DataCopyPad(Ub<int64_t>(0), Gm<int64_t>(x), {1, 8, 0, 0, 0}, {true, 0, 3, 0}));
    STEP(DataCopyPad(Ub<int16_t>(0), Gm<int16_t>(x), DataCopyParams(1, 8, 0, 0), {true, 0, 12, uint64_t(-1)}));
}

__aicore__ inline void CopySlice(GM_ADDR x, SliceInfo row, SliceInfo rows)
{
    const SliceInfo to[] = {{0, 15, 0, 1, 16}, {0, 1, 0, 1, 2}}, from[] = {row, rows};
    STEP(DataCopy(Ub(0), Gm(x), to, from, 2));
}

// want: error illegal-instruction: the 20 elements from `startIndex`
// want: error illegal-instruction: `endIndex` is 23 and `shapeValue` is 16
// want: error illegal-instruction: `startIndex` is 2 and `endIndex` is 1
// want: error illegal-instruction: `burstLen` is 2
// want: error illegal-instruction: cannot convert its elements
// want: error illegal-instruction: `srcRepeatSize` is 4096
CASE(copies_out_of_range)
{
    CopySlice(x, {0, 19, 8, 1, 32}, {0, 1, 0, 1, 2});
    CopySlice(x, {0, 23, 8, 1, 16}, {2, 1, 0, 2, 4});
    STEP(DataCopy(Ub<half>(4096), Loaded(0, x), 8));
    Loaded(4096 * 32, x);
    STEP(Copy(Ub(4096), Ub(0, 0), 64, 2, {1, 1, 8, 4096}));
}

// want: quiet
CASE(copies_in_range)
{
    CopySlice(x, {0, 23, 8, 1, 32}, {1, 3, 1, 1, 4});
    STEP(DataCopy(Ub(4096), Loaded(0, x), 8));
    Loaded(4095 * 32, x);
    STEP(Copy(Ub(4096), Ub(0, 0), 64, 2, {1, 1, 8, 4095}));
}

// want: error illegal-instruction: `scalarValue` is 33
// want: error illegal-instruction: `scalarValue` is -1
// want: warning illegal-instruction: another type than int16_t or uint16_t
// want: error illegal-instruction: does not offer this roundMode
// want: error illegal-instruction: half of a byte
// want: error illegal-instruction: half of a byte
// want: warning truncated-value: `offset` is 512
CASE(arithmetic_out_of_range)
{
    Tensors<int32_t> t;
    uint64_t words[2] = {3, 1};
    STEP(ShiftLeft(t.out, t.a, Opaque(33), 64));
    STEP(ShiftRight(t.out, t.a, -1, 64, 1, DENSE, true));
    STEP(And(t.out, t.a, t.b, 64, 1, {}));
    STEP(Cast(t.out, Ub(0), RoundMode::CAST_NONE, 64));
    STEP(Cast(Ub<int4b_t>(16384), Ub<half>(0), RoundMode::CAST_RINT, 63));
    STEP(Cast(Ub<int4b_t>(16384), Ub<half>(0), RoundMode::CAST_RINT, words, 1, DENSE));
    SetDeqScale(1.0f, 512, true);
}

// want: quiet
CASE(arithmetic_in_range)
{
    Tensors<int32_t> t;
    uint64_t words[2] = {3, 12};
    STEP(ShiftLeft(t.out, t.a, Opaque(32), 64));
    STEP(ShiftRight(t.out, t.a, 0, 64, 1, DENSE, true));
    STEP(And(t.out, t.a, t.b, 64));
    STEP(Cast(t.out, Ub(0), RoundMode::CAST_RINT, 64));
    STEP(Cast(Ub<int4b_t>(16384), Ub<half>(0), RoundMode::CAST_RINT, 62));
    STEP(Cast(Ub<int4b_t>(16384), Ub<half>(0), RoundMode::CAST_RINT, words, 1, DENSE));
    SetDeqScale(1.0f, -256, true);
}

// want: warning truncated-value: `count` is 70, so the last 6 elements are not compared
// want: error illegal-instruction: another mode than `CMPMODE::EQ`
// want: warning illegal-instruction: `dst` holds another type than int8_t or uint8_t
// want: warning illegal-instruction: `dst` holds another type than uint8_t
// want: warning illegal-instruction: `selMask` holds another type
// want: error illegal-instruction: needs a scalar as `src1`
// want: warning illegal-instruction: `src1` is a scalar
// want: warning illegal-instruction: `src1Pattern` holds another type
// want: warning illegal-instruction: `mask` is 0
CASE(choices_misused)
{
    Tensors t;
    uint64_t kept;
    STEP(Compare(t.bits, t.a, t.b, CMPMODE::LT, Opaque(70)));
    STEP(Compare(t.bits, Ub<int32_t>(0), Ub<int32_t>(4096), CMPMODE::LT, 64));
    STEP(Compare(t.out, t.a, t.b, CMPMODE::LT, 64));
    STEP(Compares(Ub<int8_t>(16384), t.a, 1.0f, CMPMODE::LT, 64));
    STEP(Select(t.out, t.c, t.a, t.b, BY_TENSOR, 64));
    STEP(Select(t.out, t.bits, t.a, t.b, SELMODE::VSEL_TENSOR_SCALAR_MODE, 64));
    STEP(Select(t.out, t.bits, t.a, 0.0f, BY_TENSOR, 64));
    STEP(GatherMask(t.out, t.a, t.bits, false, 0, {1, 1, 8, 8}, kept));
    STEP(GatherMask(t.out, t.a, 1, true, 0, {1, 1, 8, 8}, kept));
}

// want: quiet
CASE(choices_used_well)
{
    Tensors t;
    uint64_t kept;
    STEP(Compare(t.bits, t.a, t.b, CMPMODE::LT, Opaque(128)));
    STEP(Compare(t.bits, Ub<int32_t>(0), Ub<int32_t>(4096), CMPMODE::EQ, 64));
    STEP(Compares(t.bits, t.a, 1.0f, CMPMODE::LT, 64));
    STEP(Select(t.out, t.bits, t.a, t.b, BY_TENSOR, 64));
    STEP(Select(t.out, t.bits, t.a, 0.0f, SELMODE::VSEL_TENSOR_SCALAR_MODE, 64));
    STEP(GatherMask(t.out, t.a, Ub<uint32_t>(4096), true, 1, {1, 1, 8, 8}, kept));
}

// want: warning buffer-misuse: `AddDeqRelu`
// want: warning buffer-misuse: `Select`
CASE(no_reserved_ub)
{
    Claimed claimed(TOTAL_UB_SIZE);
    Tensors<int32_t> t;
    SetDeqScale(half(1));
    STEP(AddDeqRelu(Ub<half>(16384), t.a, t.b, 64));
    STEP(Select(Ub(16384), t.bits, Ub(0), Ub(4096), BY_TENSOR, 64));
    STEP(Select(Ub(16384), t.bits, Ub(0), Ub(4096), SELMODE::VSEL_CMPMASK_SPR, 64));
    STEP(Brcb(t.out, t.a, 1, {}));
}

// want: quiet
CASE(reserved_ub_left_free)
{
    Claimed claimed(TOTAL_UB_SIZE - 8192);
    Tensors<int32_t> t;
    SetDeqScale(half(1));
    STEP(AddDeqRelu(Ub<half>(16384), t.a, t.b, 64));
    STEP(Select(Ub(16384), t.bits, Ub(0), Ub(4096), BY_TENSOR, 64));
}

// want: error truncated-value: 257 wraps to 1
// want: error illegal-instruction: `dstRepStride` is 65536
// want: error illegal-instruction: `srcRepStride` is -8
// want: error buffer-misuse: `sharedTmpBuffer` has 64 bytes and needs 128
// want: error buffer-misuse: `sharedTmpBuffer` has 128 bytes and needs 160
// want: warning misaligned: `dst` starts at byte 16388
// want: warning illegal-instruction: without an index
CASE(reductions_out_of_range)
{
    Tensors t;
    float value;
    STEP(WholeReduceSum(t.out, t.a, 64, Opaque(257), 1, 1, 8));
    STEP(BlockReduceMax(t.out, t.a, 1, 64, 65536, 1, 8));
    STEP(PairReduceSum(t.out, t.a, 1, 64, 1, 1, -8));
    STEP(ReduceMax(t.out, t.a, Ub(4096, 16), 1024));
    STEP(ReduceMin(t.out, t.a, Ub(4096, 32), 64, 16, 8, true));
    STEP(ReduceMax(t.out[1], t.a, t.b, 1024, true));
    GetReduceRepeatMaxMinSpr(value);
}

// want: error truncated-value: the index is 65536
CASE(index_too_large_for_half)
{
    const auto values = Ub<half>(8192, 65600);
    STEP(Duplicate(values, half(0), 65600));
    STEP(values.SetValue(65536, 1));
    ReduceMax(Ub<half>(4096), values, Ub<half>(0), 65600, true);
}

// want: quiet
CASE(reductions_in_range)
{
    Claimed claimed(32768);
    Tensors t;
    STEP(WholeReduceSum(t.out, t.a, 64, Opaque(255), 1, 1, 0));
    STEP(ReduceMax(t.out, t.a, Ub(4096, 32), 1024));
    STEP(ReduceMin(t.out[2], t.a, Ub(4096, 40), 64, 16, 8, true));
    STEP(ReduceMax(t.out, t.a, claimed.all.GetWithOffset<float>(16, 8192), 1024));
}

__aicore__ inline void Merge(uint16_t length, uint32_t spacing, uint16_t validBit, uint16_t repeatTimes)
{
    const uint16_t lengths[] = {length, 8, 8, uint16_t(validBit == 15 ? 8 : 5000)};
    const auto lists = Ub(0, 0);
    STEP(Duplicate(lists, 1.0f, 16384));
    STEP(MrgSort(Ub(65536, 0), {lists, lists[spacing], lists[2 * spacing], lists[3 * spacing]},
                 {lengths, false, validBit, repeatTimes}));
}

// want: error illegal-instruction: above 4095
// want: error illegal-instruction: `repeatTimes` is 2, and these lists cannot repeat
// want: error truncated-value: 256 wraps to 0
CASE(sorts_out_of_range)
{
    Merge(4096, 16, 3, 1);
    Merge(8, 32, 15, 2);
    Sort32(Ub(65536), Ub(0), Ub<uint32_t>(4096), 256);
}

// want: quiet
CASE(sorts_in_range)
{
    Merge(4095, 16, 7, 1);
    Merge(8, 16, 15, 2);
}

// want: error buffer-misuse: `sharedTmpBuffer` has 2048 bytes and needs 2560
// want: error operand-overlap: overlaps `src`
// want: error operand-overlap: overlaps `dst`
// want: error illegal-instruction: `hSize * wSize` is 4
// want: warning illegal-instruction: `hSize` is 0 and `wSize` is 0
// want: warning illegal-instruction: `src` holds another type
CASE(transposes_misused)
{
    Tensors t;
    const TransposeParamsExt toLast(1, 2, 4, 4, TransposeType::TRANSPOSE_NCHW2NHWC);
    STEP(Transpose(t.out, t.a, Ub<uint8_t>(4096, 2048), {1, 2, 4, 4, TransposeType::TRANSPOSE_NHWC2NCHW}));
    STEP(Transpose(t.out, t.a, Ub<uint8_t>(96), toLast));
    STEP(Transpose(t.out, t.a, Ub<uint8_t>(16384 - 2016), toLast));
    STEP(Transpose(t.out, t.a, t.bits, {1, 2, 2, 2, TransposeType::TRANSPOSE_NCHW2NHWC}));
    STEP(Transpose(Ub<half>(16384), Ub<half>(0), t.bits, {}));
}

// want: quiet
CASE(transposes_used_well)
{
    Tensors t;
    STEP(Transpose(t.out, t.a, Ub<uint8_t>(128, 2048), {1, 2, 4, 4, TransposeType::TRANSPOSE_NCHW2NHWC}));
    STEP(Transpose(Ub<uint16_t>(16384), Ub<uint16_t>(0), t.bits, TransposeParamsExt(0, 0, 16, 16)));
}

constexpr TQueConfig TWO_OF_100{false, false, false, 100, 2};

// want: error buffer-misuse: `AllocTensor`: the queue's `depth` is 0
// want: error buffer-misuse: `DeQue`: the queue's `depth` is 1
// want: error buffer-misuse: keeps no count
// want: error buffer-misuse: `bufferNumber` is 2 and `num` is 1
// want: error buffer-misuse: `bufferLen` is 100, and each buffer has 256 bytes
// want: warning buffer-misuse: ends at byte 68 of a `TBuf` that has 64
// want: warning buffer-misuse: ends at byte 96
// want: warning misaligned: `bufOffset` is 4
// want: warning flag-misuse: event ID 5 is released
CASE(queues_misused)
{
    Claimed claimed(64);
    TQue<TPosition::VECIN, 0> inPlace;
    TQue<TPosition::VECIN, 1, &TWO_OF_100> plain;
    claimed.pipe.InitBuffer(inPlace, 1, 64);
    claimed.pipe.InitBuffer(plain, 1, 256);
    LocalTensor<float> tensor = inPlace.AllocTensor<float>();
    inPlace.FreeTensor(tensor);
    inPlace.HasTensorInQue();
    plain.EnQue(plain.AllocTensor<float>());
    plain.DeQue(tensor);
    plain.FreeTensor(tensor);
    claimed.all.Get<float>(Opaque(17));
    claimed.all.GetWithOffset<float>(16, 32);
    claimed.all.GetWithOffset<float>(1, 4);
    claimed.pipe.ReleaseEventID<HardEvent::V_S>(5);
}

// want: quiet
CASE(queues_used_well)
{
    Claimed claimed(64);
    TQue<TPosition::VECIN, 0> inPlace;
    TQue<TPosition::VECIN, 1, &TWO_OF_100> plain;
    claimed.pipe.InitBuffer(inPlace, 1, 64);
    claimed.pipe.InitBuffer(plain, 2, 100);
    LocalTensor<float> tensor;
    inPlace.AllocTensor(tensor);
    inPlace.EnQue(tensor);
    inPlace.DeQue(tensor);
    inPlace.FreeTensor(tensor);
    plain.HasTensorInQue();
    claimed.all.Get<float>(Opaque(16));
    claimed.all.GetWithOffset<float>(8, 32);
    claimed.pipe.ReleaseEventID<HardEvent::V_S>(claimed.pipe.AllocEventID<HardEvent::V_S>());
}

// want: warning buffer-misuse: `bufIDSize` is 17
// want: warning buffer-misuse: another memory than UB or L1
// want: error buffer-misuse: different memories
// want: error buffer-misuse: `offset` is 4
// want: warning buffer-misuse: `num` is 2
// want: warning out-of-bounds: 32 bytes past the size
CASE(pools_misused)
{
    TPipe pipe;
    TBufPool<TPosition::VECCALC, 17> large;
    TBufPool<TPosition::A2> left;
    TBuf<> buffer;
    pipe.InitBufPool(large, 4096);
    pipe.InitBufPool(left, 256, large);
    left.GetBufHandle(4);
    buffer.InitStartBufHandle(large.GetBufHandle(16), 2, 32);
    pipe.InitSpmBuffer(Gm(y), 32);
    pipe.WriteSpmBuffer(Loaded(0, x), 16);
}

// want: quiet
CASE(pools_used_well)
{
    TPipe pipe;
    TBufPool<TPosition::VECCALC, 16> large;
    TBufPool<TPosition::VECIN> small;
    pipe.InitBufPool(large, 4096);
    pipe.InitBufPool(small, 256, large);
    pipe.InitSpmBuffer(Gm(y), 64);
    pipe.WriteSpmBuffer(Loaded(0, x), 16);
}

// want: warning flag-misuse: `flagId` is 17, so flag 1 is set
// want: error flag-misuse: `blockIdx` is 1, and there are 1 cores
// want: warning illegal-instruction: `isAIVOnly` is false
// want: error buffer-misuse: `ubWorkspace` has 32 bytes and needs 64
// want: warning misaligned: 32 bytes past a multiple of 512
// want: error flag-misuse: `arriveIndex` is 1
// want: error flag-misuse: `waitIndex` is 1
// want: warning illegal-instruction: `preFetchLen` is 8
// want: warning illegal-instruction: `cacheOffset` holds another type
VECTORS_CASE(synchronisation_misused)
{
    CrossCoreSetFlag<0, PIPE_MTE3>(17);
    CrossCoreWaitFlag(1);
    IBSet(Gm<int32_t>(y), Ub<int32_t>(0), 1, 0);
    SyncAll<false>(Gm<int32_t>(y + 512), Ub<int32_t>(0));
    InitDetermineComputeWorkspace(Gm<int32_t>(y + 1024), Ub<int32_t>(0, 8));
    GroupBarrier<PipeMode::MTE3_MODE> barrier(y + 2048 + 32, 1, 1);
    barrier.Arrive(1);
    barrier.Arrive(0);
    barrier.Wait(1);
    ICachePreLoad(8);
    DataCachePreload(Gm<uint64_t>(x), 0u);
}

// want: error flag-misuse: `usedCores` is 2
VECTORS_CASE(more_cores_than_launched) { SyncAll(Gm<int32_t>(x), Ub<int32_t>(0), 2); }

// want: quiet
VECTORS_CASE(synchronisation_used_well)
{
    CrossCoreSetFlag<0, PIPE_MTE3>(15);
    CrossCoreWaitFlag(15);
    IBSet(Gm<int32_t>(y), Ub<int32_t>(0), 0, 0);
    SyncAll(Gm<int32_t>(y + 512), Ub<int32_t>(0), 1);
    InitDetermineComputeWorkspace(Gm<int32_t>(y + 1024), Ub<int32_t>(0, 16));
    GroupBarrier<PipeMode::MTE3_MODE> barrier(y + 2048, 1, 1);
    barrier.Arrive(0);
    barrier.Wait(0);
    ICachePreLoad(7);
    DataCachePreload(Gm<uint64_t>(x), int64_t{0});
}

// want: warning illegal-instruction: the dump has 30724 bytes
CASE(dump_too_long)
{
    const uint32_t shape = 1;
    DumpTensor(Gm(x), 0, 7680, ShapeInfo(1, &shape));
    DumpTensor(Gm(x), 0, 7681, ShapeInfo(1, &shape));
}

#endif

// What differs between products, for the cube too, since each product costs a compilation of the whole file.

template <typename T = half>
__aicore__ inline LocalTensor<T> At(TPosition position)
{
    return LocalTensor<T>(position, 0, 0);
}

// Multiplies a fractal of ones by itself.
template <typename Change>
__aicore__ inline void Multiply(Change change)
{
    STEP(Fill(At(TPosition::A2), {1, 1, 0, half(1)}), Fill(At(TPosition::B2), {1, 1, 0, half(1)}));
    MmadParams shape(16, 16, 16, 0, false, true);
    change(shape);
    STEP(Mmad(At<float>(TPosition::CO1), At(TPosition::A2), At(TPosition::B2), shape));
}

#if __NPU_ARCH__ == 3002 && !defined(REFUSED)

// with: --product 200i-500
// want: error illegal-instruction: `DataCopy` within UB is not available
// want: error illegal-instruction: `roundEn` is true
// want: error illegal-instruction: does not offer this `ReduceOrder`
// want: error illegal-instruction: does not offer this `transposeType`
// want: warning illegal-instruction: `mask` is 65
// want: warning illegal-instruction: `SetDeqScale` is not documented
// want: warning illegal-instruction: this scalar call is not documented
// want: warning illegal-instruction: `TBufPool` is not documented
CASE(not_on_200i)
{
    Tensors<int16_t> t;
    STEP(DataCopy(t.out, t.a, 16));
    STEP(ShiftRight(t.out, t.a, 1, 64, 1, DENSE, true));
    STEP(WholeReduceMax(Ub(16384), Ub(0), 64, 1, 1, 1, 8, ReduceOrder::ORDER_INDEX_VALUE));
    STEP(Transpose(t.out, t.a, t.bits, {1, 2, 4, 4, TransposeType::TRANSPOSE_NCHW2NHWC}));
    STEP(Compare(t.bits, Ub(0), Ub(4096), CMPMODE::LT, 65, 1, {}));
    SetDeqScale(half(1));
    CountLeadingZero(1);
    TBufPool<TPosition::VECCALC> pool;
}

// with: --product 200i-500
// want: error illegal-instruction: `kDirectionAlign` is true
// want: error illegal-instruction: `Mmad`: `unitFlag` is 3
// want: error illegal-instruction: `Fixpipe`: `unitFlag` is 3
// want: error illegal-instruction: `isToUB` is false
// want: warning illegal-instruction: `Fixpipe` to L1 is not documented
// want: warning illegal-instruction: from GM to L1 is not documented
// want: warning illegal-instruction: from UB to L1 is not documented
// want: error illegal-instruction: no path from L1 to GM
CASE(not_on_the_cube_of_200i)
{
    const auto sums = At<float>(TPosition::CO1);
    Multiply([](MmadParams& shape) { shape.kDirectionAlign = true, shape.unitFlag = 3; });
    STEP(Fixpipe(Ub(0), sums, FixpipeParamsM300(16, 16, 16, 16, false, NoQuant, 0, 1, 0, 0, 3)));
    STEP(Fixpipe(At(TPosition::A1), sums, FixpipeParamsM300(16, 16, 16, 16, false, F322F16)));
    STEP(DataCopy(At(TPosition::A1), Gm<half>(x), 16));
    STEP(DataCopy(At(TPosition::A1), Ub<half>(0), 16));
    STEP(DataCopy(Gm<half>(y), At(TPosition::A1), 16));
}

constexpr FixpipeConfig ROWS_TO_UB{CO2Layout::ROW_MAJOR, true};

// with: --product 200i-500
// want: quiet
CASE(right_on_200i)
{
    Claimed claimed(TOTAL_UB_SIZE);
    Tensors t;
    STEP(Copy(t.out, t.a, 64, 1, {}));
    STEP(Select(t.out, t.bits, t.a, t.b, BY_TENSOR, 64));
    STEP(WholeReduceMax(t.out, t.a, 64, 1, 1, 1, 8, ReduceOrder::ORDER_ONLY_VALUE));
    Multiply([](MmadParams&) {});
    Fixpipe<float, float, ROWS_TO_UB>(t.out, At<float>(TPosition::CO1), FixpipeParamsM300(16, 16, 16, 16, false));
}

#endif
#if __NPU_ARCH__ == 2002 && !defined(REFUSED)

// with: --product inference
// want: warning buffer-misuse: `Brcb`
// want: warning buffer-misuse: `DataCopy`
// want: error illegal-instruction: the elements have 8 bits
// want: warning illegal-instruction: a copy of bfloat16_t is not documented
// want: error illegal-instruction: `modeNumber` is 6
// want: error illegal-instruction: `repeatTimes` is 0
// want: error illegal-instruction: `cmatrixSource` is true
// want: error illegal-instruction: `blockLen` is 0
// want: error illegal-instruction: `strideW` is 64
CASE(not_on_inference)
{
    Claimed claimed(TOTAL_UB_SIZE);
    Tensors t;
    const uint16_t lengths[] = {1, 1, 1, 1};
    STEP(Brcb(t.out, t.a, 1, {}));
    STEP(DataCopy(At<int8_t>(TPosition::A1), Gm<int8_t>(x), Nd2NzParams(1, 16, 32, 0, 32, 16, 1, 0)));
    STEP(DataCopy(Ub<bfloat16_t>(16384), Gm<bfloat16_t>(x), 16));
    STEP(ProposalExtract(t.out, t.a, 1, 6));
    STEP(MrgSort4(t.out, {t.a, t.b, t.c, t.c[64]}, {lengths, false, 15, 0}));
    Multiply([](MmadParams& shape) { shape.cmatrixSource = true; });
    STEP(BroadCastVecToMM(At<float>(TPosition::CO1), t.a, 1, 0, 0, 0));
    LoadData(At(TPosition::A2), At(TPosition::A1),
             LoadData3DParamsV1<half>({0, 0, 0, 0}, 16, 1, 0, 0, 0, 0, 0, 64, 1, 1, 1, 1, 1, 1, 0, 1, 0, 0));
}

// with: --product inference
// want: quiet
CASE(right_on_inference)
{
    Claimed claimed(TOTAL_UB_SIZE - 8192);
    Tensors t;
    STEP(Brcb(t.out, t.a, 1, {}));
    STEP(DataCopy(At(TPosition::A1), Gm<half>(x), Nd2NzParams(1, 16, 16, 0, 16, 16, 1, 0)));
    STEP(ProposalExtract(t.out, t.a, 1, 5));
    STEP(BroadCastVecToMM(At<float>(TPosition::CO1), t.a, 1, 1, 0, 0));
    LoadData(At(TPosition::A2), At(TPosition::A1),
             LoadData3DParamsV1<half>({0, 0, 0, 0}, 16, 1, 0, 0, 0, 0, 0, 63, 1, 1, 1, 1, 1, 1, 0, 1, 0, 0));
}

#endif
#if __NPU_ARCH__ == 1001 && !defined(REFUSED)

// with: --product training
// want: error illegal-instruction: `dstRepStride` is 0
// want: error illegal-instruction: `selMode` is 2
// want: error illegal-instruction: `dstGap` is 1
// want: warning illegal-instruction: `ResetMask` is not documented
CASE(not_on_training)
{
    Tensors<half> t;
    STEP(WholeReduceSum(t.out, t.a, 128, 1, 0, 1, 8));
    STEP(Select(t.out, t.bits, t.a, t.b, BY_TENSOR, 128));
    STEP(LoadData(At(TPosition::A1), Gm<half>(x), LoadData2DParams(0, 2, 1, 0, 1, false, 0)));
    ResetMask();
}

// with: --product training
// want: quiet
CASE(right_on_training)
{
    Tensors<half> t;
    STEP(WholeReduceSum(t.out, t.a, 128, 1, 1, 1, 8));
    STEP(Select(t.out, t.bits, t.a, t.b, SELMODE::VSEL_CMPMASK_SPR, 128));
    STEP(RpSort16(t.out, t.a, 1));
    STEP(LoadData(At(TPosition::A1), Gm<half>(x), LoadData2DParams(0, 2, 1, 0, 0, false, 0)));
}

#endif
#if __NPU_ARCH__ == 2201 && defined(REFUSED)

// with: -D REFUSED
// want: refused: Gatherb does not support this data type
// want: refused: GetCmpMask does not support this data type
// want: refused: DataCopy with SliceInfo does not support this data type
// want: refused: SetPadValue for a position outside UB
// want: refused: CACHELINE_ATOMIC
CASE(refused_on_a2)
{
    const SliceInfo slice[] = {{0, 3, 0, 1, 4}};
    Gatherb(Ub(0), Ub(4096), Ub<uint32_t>(8192), 1, {});
    GetCmpMask(Ub<uint64_t>(0));
    DataCopy(Ub<int64_t>(0), Gm<int64_t>(x), slice, slice);
    SetPadValue<float, TPosition::A1>(0);
    DataCacheCleanAndInvalid<float, CacheLine::SINGLE_CACHE_LINE, DcciDst::CACHELINE_ATOMIC>(Gm(x));
}

#endif
#if __NPU_ARCH__ == 3002 && defined(REFUSED)

// with: -D REFUSED --product 200i-500
// want: refused: MulAddDst does not support this data type
// want: refused: GatherMask does not support this data type
// want: refused: Transpose with TransposeParamsExt does not support this data type
// want: refused: DataCopy with SliceInfo is not available
// want: refused: LoadData does not support this data type
CASE(refused_on_200i)
{
    const SliceInfo slice[] = {{0, 7, 0, 1, 8}};
    uint64_t kept;
    MulAddDst(Ub(0), Ub<half>(4096), Ub<half>(8192), 64);
    GatherMask(Ub<bfloat16_t>(0), Ub<bfloat16_t>(4096), 1, false, 0, {}, kept);
    Transpose(Ub(0), Ub(4096), Ub<uint8_t>(8192), TransposeParamsExt());
    DataCopy(Ub(0), Gm(x), slice, slice);
    LoadData(At<int4b_t>(TPosition::A2), At<int4b_t>(TPosition::A1), LoadData2DParams());
}

#endif
#if __NPU_ARCH__ == 2002 && defined(REFUSED)

// with: -D REFUSED --product inference
// want: refused: Scatter does not support this data type
// want: refused: BroadCastVecToMM does not support this data type
// want: refused: LoadData from GM does not support this data type
// want: refused: LoadData3DParamsV2 does not support this data type
// want: refused: Mmad does not support this data type
CASE(refused_on_inference)
{
    Scatter(Ub<int32_t>(0), Ub<int32_t>(4096), Ub<uint32_t>(8192), 0, 1);
    BroadCastVecToMM(At<float>(TPosition::CO1), Ub<half>(0), 1, 1, 0, 0);
    LoadData(At<float>(TPosition::A1), Gm(x), LoadData2DParams());
    LoadData(At<float>(TPosition::A2), At<float>(TPosition::A1), LoadData3DParamsV2<float>());
    Mmad(At<uint32_t>(TPosition::CO1), At<uint8_t>(TPosition::A2), At<uint8_t>(TPosition::B2), {});
}

#endif
#if __NPU_ARCH__ == 1001 && defined(REFUSED)

// with: -D REFUSED --product training
// want: refused: RpSort16 does not support this data type
// want: refused: SetAtomicType is not available
// want: refused: Fill does not support this data type
// want: refused: LoadData3DParamsV2 is not available
// want: refused: Mmad does not support this data type
CASE(refused_on_training)
{
    RpSort16(Ub(0), Ub(4096), 1);
    SetAtomicType<float>();
    Fill(At<int16_t>(TPosition::A1), {1, 0});
    LoadData(At(TPosition::A2), At(TPosition::A1), LoadData3DParamsV2<half>());
    Mmad(At<int32_t>(TPosition::CO1), At<int4b_t>(TPosition::A2), At<int4b_t>(TPosition::B2), {});
}

#endif
