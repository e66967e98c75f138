// c[m,n] = a[m,k] * transpose(b[n,k]) through the basic API, for each type that the product multiplies.
#include "kernel_operator.h"
using namespace AscendC;

constexpr uint32_t SIDE = 16;
constexpr bool HAS_FIXPIPE = __NPU_ARCH__ == 2201;

__aicore__ inline uint16_t Pieces(uint32_t size, uint32_t piece) { return (size + piece - 1) / piece; }

template <typename T>
__aicore__ inline GlobalTensor<T> Global(GM_ADDR address)
{
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer((__gm__ T*)address);
    return tensor;
}

// On inference, bytes become fractals only on their way into UB.
template <typename T>
__aicore__ inline void LoadFractals(const LocalTensor<T>& l1, GM_ADDR matrix, const Nd2NzParams& shape)
{
    if constexpr (HAS_FIXPIPE || sizeof(T) > 1) {
        DataCopy(l1, Global<T>(matrix), shape);
    } else {
        TBuf<> staging;
        GetTPipePtr()->InitBuffer(staging, l1.GetLength());
        DataCopy(staging.Get<int8_t>(), Global<int8_t>(matrix), shape);
        PipeBarrier<PIPE_ALL>();
        DataCopy(l1.template ReinterpretCast<int8_t>(), staging.Get<int8_t>(), l1.GetLength());
        PipeBarrier<PIPE_ALL>();
    }
}

template <typename T, typename Sum, uint32_t BITS = 8 * sizeof(T)>
__aicore__ inline void Multiply(GM_ADDR a, GM_ADDR b, GM_ADDR c, uint16_t m, uint16_t n, uint16_t k)
{
    const uint16_t bands = Pieces(m, SIDE), strips = Pieces(n, SIDE), depth = Pieces(k * BITS, 256);
    const uint16_t row = BITS < 8 ? k / 2 : k;
    TPipe pipe;
    TQue<TPosition::A1, 1> a1;
    TQue<TPosition::B1, 1> b1;
    TQue<TPosition::A2, 1> a2;
    TQue<TPosition::B2, 1> b2;
    TQue<TPosition::CO1, 1> co1;
    pipe.InitBuffer(a1, 1, bands * depth * 512);
    pipe.InitBuffer(b1, 1, strips * depth * 512);
    pipe.InitBuffer(a2, 1, bands * depth * 512);
    pipe.InitBuffer(b2, 1, strips * depth * 512);
    pipe.InitBuffer(co1, 1, bands * strips * 1024);

    LocalTensor<T> aL1 = a1.AllocTensor<T>(), bL1 = b1.AllocTensor<T>();
    LoadFractals(aL1, a, Nd2NzParams(1, m, row, 0, row, bands * SIDE, 1, 0));
    LoadFractals(bL1, b, Nd2NzParams(1, n, row, 0, row, strips * SIDE, 1, 0));
    a1.EnQue(aL1);
    b1.EnQue(bL1);
    aL1 = a1.DeQue<T>();
    bL1 = b1.DeQue<T>();
    LocalTensor<T> aL0 = a2.AllocTensor<T>(), bL0 = b2.AllocTensor<T>();
    for (uint16_t band = 0; band < bands; ++band) {
        LoadData(aL0[band * depth * 4096 / BITS], aL1, LoadData2DParams(band, depth, bands, 0, 0, false, 0));
    }
    LoadData(bL0, bL1, LoadData2DParams(0, strips * depth, 1, 0, 0, false, 0));
    a2.EnQue(aL0);
    b2.EnQue(bL0);
    LocalTensor<Sum> sums = co1.AllocTensor<Sum>();
    Mmad(sums, a2.DeQue<T>(), b2.DeQue<T>(), MmadParams(m, n, k, 0, false, true));
    co1.EnQue(sums);
    sums = co1.DeQue<Sum>();
    if constexpr (HAS_FIXPIPE) {
        Fixpipe(Global<Sum>(c), sums, FixpipeParamsV220(n, m, bands * SIDE, n, false));
    } else {
        TQue<TPosition::CO2, 1> co2;
        pipe.InitBuffer(co2, 1, bands * strips * 1024);
        LocalTensor<Sum> ub = co2.AllocTensor<Sum>();
        DataCopyEnhancedParams fractals;
        fractals.blockMode = BlockMode::BLOCK_MODE_MATRIX;
        DataCopy(ub, sums, DataCopyParams(1, bands * strips, 0, 0), fractals);
        co2.EnQue(ub);
        DataCopy(Global<Sum>(c), co2.DeQue<Sum>(), Nz2NdParamsFull(1, m, n, 1, bands * SIDE, n, 1));
    }
}

// `type` counts through half, int8, int4, bfloat16 and float.
extern "C" __global__ __aicore__ void product(GM_ADDR a, GM_ADDR b, GM_ADDR c, uint16_t m, uint16_t n, uint16_t k,
                                              uint32_t type)
{
    if (type == 0) {
        Multiply<half, float>(a, b, c, m, n, k);
    } else if (type == 1) {
        Multiply<int8_t, int32_t>(a, b, c, m, n, k);
    } else if (type == 2) {
        Multiply<int4b_t, int32_t, 4>(a, b, c, m, n, k);
    }
#if __NPU_ARCH__ == 2201
    if (type == 3) {
        Multiply<bfloat16_t, float>(a, b, c, m, n, k);
    } else if (type == 4) {
        Multiply<float, float>(a, b, c, m, n, k);
    }
#endif
}

#if __NPU_ARCH__ == 2201
extern "C" __global__ __aicore__ void dump(GM_ADDR a)
{
    const LocalTensor<half> l1(TPosition::A1, 512, 256), left(TPosition::A2, 0, 256), right(TPosition::B2, 0, 256);
    const LocalTensor<float> sums(TPosition::CO1, 1024, 256);
    DataCopy(l1, Global<half>(a), 256);
    asc_dump_l1buf((__cbuf__ half*)l1.GetPhyAddr(), 1, 3);
    LoadData(left, l1, LoadData2DParams(0, 1, 1, 0, 0, false, 0));
    InitConstValue(right, InitConstValueParams<half>(1, 1, 0, 1));
    PipeBarrier<PIPE_ALL>();
    Mmad(sums, left, right, MmadParams(16, 16, 16, 0, false, true));
    DumpTensor(sums[15], 2, 2);
}

// Twice, adds two products of ones into a square of `side` and stores it. `order` picks what keeps the pipes apart:
// 0 nothing, 1 flags, 2 the unit flag, 3 a unit flag that the products never raise.
extern "C" __global__ __aicore__ void accumulate(GM_ADDR c, uint16_t side, uint32_t order, bool barrier)
{
    constexpr uint16_t depth = 128;
    const LocalTensor<half> a(TPosition::A2, 0, side * depth), b(TPosition::B2, 0, side * depth);
    // With no position, it starts L0C.
    const LocalTensor<float> sums;
    const InitConstValueParams<half> ones(1, side * depth / 256, 0, 1);
    InitConstValue(a, ones);
    InitConstValue(b, ones);
    SetFlag<HardEvent::MTE1_M>(EVENT_ID0);
    WaitFlag<HardEvent::MTE1_M>(EVENT_ID0);
    for (uint32_t round = 0; round < 2; ++round) {
        Mmad(sums, a, b, MmadParams(side, side, depth, order >= 2 ? 2 : 0, false, true));
        if (barrier) {
            PipeBarrier<PIPE_M>();
        }
        Mmad(sums, a, b, MmadParams(side, side, depth, order == 2 ? 3 : order == 3 ? 2 : 0, false, false));
        if (order == 1) {
            SetFlag<HardEvent::M_FIX>(EVENT_ID0);
            WaitFlag<HardEvent::M_FIX>(EVENT_ID0);
        }
        FixpipeParamsV220 rows(side, side, side, side, false);
        rows.unitFlag = order >= 2 ? 3 : 0;
        Fixpipe(Global<float>(c)[round * side * side], sums, rows);
        if (order == 1) {
            SetFlag<HardEvent::FIX_M>(EVENT_ID0);
            WaitFlag<HardEvent::FIX_M>(EVENT_ID0);
        }
    }
}
#endif
