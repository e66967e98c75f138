// The Matmul API. IN, ADDEND and OUT name the types, FORMAT the layout of the factors, and CONFIG the loading strategy.
#include "lib/matmul_intf.h"
using namespace AscendC;

template <typename T, TPosition position = TPosition::GM, CubeFormat format = CubeFormat::ND,
          LayoutMode layout = LayoutMode::NONE>
using Matrix = MatmulType<position, format, T, true, layout>;
using Factor = Matrix<IN, TPosition::GM, CubeFormat::FORMAT>;

template <typename T>
__aicore__ inline GlobalTensor<T> Global(GM_ADDR address)
{
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer((__gm__ T*)address);
    return tensor;
}

#ifndef MIXED
// c = a * b + bias. Bits 0 and 1 of `transposes` turn a and b. Quantised results are scaled by `scales`.
// With `inUb`, a coupled core takes c, and on the inference chip a too, through UB.
extern "C" __global__ __aicore__ void direct(GM_ADDR a, GM_ADDR b, GM_ADDR bias, GM_ADDR scales, GM_ADDR c,
                                             TCubeTiling tiling, uint32_t transposes, bool stepwise, bool inUb)
{
    TPipe pipe;
    constexpr bool READS_UB = __NPU_ARCH__ == 2002;
    using Left = Matrix<IN, READS_UB ? TPosition::VECOUT : TPosition::GM, CubeFormat::FORMAT>;
    MatmulImpl<Left, Factor, Matrix<OUT>, Matrix<ADDEND>, CONFIG> product;
    product.Init(&tiling, &pipe);
    product.SetTensorA(Global<IN>(a), transposes & 1);
    product.SetTensorB(Global<IN>(b), transposes & 2);
    product.SetQuantVector(Global<uint64_t>(scales));
    if (tiling.isBias) {
        product.SetBias(Global<ADDEND>(bias));
    }
    if (__NPU_ARCH__ != 2201 && inUb) {
        const LocalTensor<IN> left(TPosition::VECOUT, 0, tiling.M * tiling.Ka);
        const LocalTensor<OUT> result(TPosition::VECIN, 64 << 10, tiling.M * tiling.N);
        if (READS_UB) {
            DataCopy(left, Global<IN>(a), tiling.M * tiling.Ka);
            product.SetTensorA(left, transposes & 1);
        }
        product.IterateAll(result);
        PipeBarrier<PIPE_ALL>();
        DataCopy(Global<OUT>(c), result, tiling.M * tiling.N);
        return;
    }
    while (stepwise && product.Iterate()) {
        product.GetTensorC(Global<OUT>(c));
    }
    if (!stepwise) {
        product.IterateAll(Global<OUT>(c));
    }
    product.End();
}
#else
enum Way { ALL, STEPWISE, STREAMED, FROM_UB, FROM_TSCM, BATCHED, AHEAD, TWICE, STREAMED_TWICE, PADDED, UNIFORM };

// With `twice`, each block also goes straight to GM, in the order of the blocks, behind all of c.
template <typename Product>
__aicore__ inline void StoreBlocks(Product& product, const GlobalTensor<OUT>& c, const TCubeTiling& t, bool streamed,
                                   bool twice = false)
{
    TQueBind<TPosition::VECIN, TPosition::VECOUT, 1> queue;
    GetTPipePtr()->InitBuffer(queue, 2, t.baseM * t.baseN * sizeof(OUT));
    const uint32_t bands = (t.M + t.baseM - 1) / t.baseM;
    uint32_t behind = 2 * GetBlockNum() * t.M * t.N;
    for (uint32_t index = 0; streamed ? product.template Iterate<false>() : product.Iterate(); ++index) {
        const int32_t row = index % bands * t.baseM, column = index / bands * t.baseN;
        const uint32_t rows = min(t.baseM, t.M - row), bytes = min(t.baseN, t.N - column) * sizeof(OUT);
        LocalTensor<OUT> block = queue.AllocTensor<OUT>();
        twice ? product.GetTensorC(c[behind], block, 0, true) : product.GetTensorC(block, 0, true);
        behind += rows * bytes / sizeof(OUT);
        queue.EnQue(block);
        DataCopyPad(c[row * t.N + column], queue.DeQue<OUT>(),
                    DataCopyExtParams(rows, bytes, 0, t.N * sizeof(OUT) - bytes, 0));
        queue.FreeTensor(block);
    }
}

// Each vector core has its own matrix of a and of c, and asks the cube core for the product in one `way`.
extern "C" __global__ __aicore__ void mixed(GM_ADDR a, GM_ADDR b, GM_ADDR bias, GM_ADDR c, GM_ADDR workspace,
                                            TCubeTiling tiling, uint32_t way)
{
    using Batch = Matrix<IN, TPosition::GM, CubeFormat::ND, LayoutMode::NORMAL>;
    using Batches = Matrix<OUT, TPosition::GM, CubeFormat::ND, LayoutMode::NORMAL>;
    static constexpr MatmulConfig ONE_BIAS =
        GetMMConfig<MatmulConfigMode::CONFIG_NORM>(MatmulBatchParams{false, BatchMode::BATCH_LESS_THAN_L1, false});
    TPipe pipe;
    Matmul<Factor, Factor, Matrix<OUT, TPosition::VECIN>, Matrix<ADDEND>, CONFIG> product;
    Matmul<Batch, Batch, Batches, Matrix<ADDEND>, ONE_BIAS> batches;
    REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), product, &tiling, batches, &tiling);
    const uint32_t size = tiling.M * tiling.Ka, start = GetBlockIdx() * tiling.M * tiling.N;
    const GlobalTensor<IN> left = Global<IN>(a)[GetBlockIdx() * size];
    const GlobalTensor<OUT> result = Global<OUT>(c)[start];
    batches.SetTensorB(Global<IN>(b));
    batches.SetBias(Global<ADDEND>(bias));
    if (way == AHEAD) {
        batches.SetTensorA(left);
        batches.Iterate<false>();
        for (int blocks = CeilDiv(tiling.M, tiling.baseM) * CeilDiv(tiling.N, tiling.baseN); blocks > 0; --blocks) {
            batches.GetTensorC<false>(result);
        }
        return;
    }
    if (way == BATCHED) {
        if (GetSubBlockIdx() == 1) {
            batches.SetTensorA(Global<IN>(a)[(GetBlockIdx() - 1) * size]);
            batches.IterateBatch(Global<OUT>(c)[start - tiling.M * tiling.N], 2, 1, false);
        }
        return;
    }
    TBuf<TPosition::VECOUT> ub;
    TSCM<TPosition::GM> l1;
    if (way == FROM_UB) {
        pipe.InitBuffer(ub, size * sizeof(IN));
        DataCopyPad(ub.Get<IN>(), left, DataCopyExtParams(1, size * sizeof(IN), 0, 0, 0), {});
        product.SetTensorA(ub.Get<IN>());
    } else if (way == FROM_TSCM) {
        const uint16_t height = AlignUp(tiling.M, 16);
        pipe.InitBuffer(l1, 1, height * AlignUp(tiling.Ka, 16) * sizeof(IN));
        const LocalTensor<IN> staged = l1.AllocTensor<IN>();
        DataCopy(staged, left, Nd2NzParams(1, tiling.M, tiling.Ka, 0, tiling.Ka, height, 1, 0));
        product.SetTensorA(staged);
    } else if (way == PADDED) {
        const uint16_t height = AlignUp(tiling.M, 16), width = AlignUp(tiling.Ka, 16);
        const DataCopyExtParams rows(tiling.M, tiling.Ka * sizeof(IN), 0, 0, 0);
        pipe.InitBuffer(ub, tiling.M * width * sizeof(IN));
        pipe.InitBuffer(l1, 1, height * width * sizeof(IN));
        const LocalTensor<IN> staged = l1.AllocTensor<IN>();
        DataCopyPad(ub.Get<IN>(), left, rows, {true, 0, uint8_t(width - tiling.Ka), 0});
        DataCopyPad(staged, ub.Get<IN>(), rows, Nd2NzParams(1, tiling.M, tiling.Ka, 0, tiling.Ka, height, 1, 0));
        product.SetTensorA(staged);
    } else if (way == UNIFORM) {
        product.SetTensorA(IN(2));
    } else {
        product.SetTensorA(left);
    }
    product.SetTensorB(Global<IN>(b));
    product.SetBias(Global<ADDEND>(bias));
    product.SetWorkspace(Global<OUT>(workspace)[start]);
    if (way == STEPWISE || way == STREAMED) {
        StoreBlocks(product, result, tiling, way == STREAMED);
    } else if (way == TWICE || way == STREAMED_TWICE) {
        StoreBlocks(product, result, tiling, way == STREAMED_TWICE, true);
    } else {
        product.IterateAll(result);
    }
    product.End();
}
#endif
