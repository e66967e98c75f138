// The rules of the Matmul object.
#include "case.h"
#include "lib/matmul_intf.h"

template <typename T, bool isTrans = false, CubeFormat format = CubeFormat::ND, LayoutMode layout = LayoutMode::NONE>
using InGm = MatmulType<TPosition::GM, format, T, isTrans, layout>;

template <typename T>
using Batch = InGm<T, false, CubeFormat::ND, LayoutMode::NORMAL>;

// 32 by 32 by 32, in one base block.
__aicore__ inline TCubeTiling Tiling()
{
    TCubeTiling t;
    t.M = t.N = t.Ka = t.Kb = t.singleCoreM = t.singleCoreN = t.singleCoreK = t.baseM = t.baseN = t.baseK = 32;
    t.depthA1 = t.depthB1 = t.stepM = t.stepN = t.stepKa = t.stepKb = 1;
    return t;
}

// Both factors are the start of `x`.
template <class A = InGm<half>, class C = InGm<float>, const auto& CONFIG = CFG_NORM>
struct Product : MatmulImpl<A, A, C, InGm<float>, CONFIG> {
    __aicore__ explicit Product(GM_ADDR x, const TCubeTiling& tiling = Tiling())
    {
        this->Init(&tiling);
        this->SetTensorA(Gm<typename A::T>(x));
        this->SetTensorB(Gm<typename A::T>(x));
    }
};

constexpr MatmulConfig Changed(void (*change)(MatmulConfig&))
{
    MatmulConfig config = CFG_NORM;
    change(config);
    return config;
}

#ifndef REFUSED
constexpr MatmulConfig LEAN = Changed([](MatmulConfig& it) {
    it.enableSetOrgShape = it.enableSetTail = it.enableSetBias = it.enableGetTensorC = false;
    it.enableQuantVector = it.enableSetDefineData = false;
    it.iterateMode = ITERATE_MODE_ALL;
});
constexpr MatmulConfig LONG_ROWS = Changed([](MatmulConfig& it) { it.intrinsicsCheck = true; });

// want: warning illegal-instruction: `SetTensorA`: the matrix is given as transposed, and ISTRANS is not set
// want: warning illegal-instruction: `SetTensorB`: the matrix is given as transposed
// want: error illegal-instruction: `SetTensorB`: the matrix is given as transposed
// want: error illegal-instruction: elements of 4 bits
CASE(transposes_are_not_declared)
{
    Product<> product(x);
    product.SetTensorA(Gm<half>(x), true);
    product.SetTensorB(Gm<half>(x), Opaque(true));
    Product<InGm<float>>(x).SetTensorB(Gm(x), true);
    Product<InGm<int4b_t, true>, InGm<int32_t>>(x).SetTensorA(Gm<int4b_t>(x), true);
    product.IterateAll(Gm(y));
}

// want: quiet
CASE(transposes_are_declared)
{
    Product<InGm<half, true>> product(x);
    product.SetTensorA(Gm<half>(x), true);
    product.SetTensorB(Gm<half>(x), Opaque(true));
    product.IterateAll(Gm(y));
}

// want: warning illegal-instruction: needs `enableSetOrgShape`
// want: warning illegal-instruction: needs `enableSetTail`
// want: warning illegal-instruction: needs `enableSetBias`
// want: warning illegal-instruction: needs `enableQuantVector`
// want: warning illegal-instruction: needs `enableSetDefineData`
// want: warning illegal-instruction: ITERATE_MODE_NORMAL
// want: warning illegal-instruction: needs `enableGetTensorC`
CASE(calls_are_compiled_out)
{
    Product<InGm<half>, InGm<float>, LEAN> product(x);
    product.SetOrgShape(32, 32, 32);
    product.SetTail(32, 32, 32);
    product.SetBias(Gm(x));
    product.SetQuantScalar(0);
    product.SetSelfDefineData(0);
    product.Iterate();
    product.GetTensorC(Gm(y));
}

// want: error illegal-instruction: needs `enableSetTail`
VECTORS_CASE(message_is_compiled_out)
{
    Matmul<InGm<half>, InGm<half>, InGm<float>, InGm<float>, LEAN>().SetTail(32, 32, 32);
}

// want: quiet
CASE(only_what_is_left_is_called)
{
    Product<InGm<half>, InGm<float>, LEAN>(x).IterateAll(Gm(y));
}

// want: warning illegal-instruction: `baseM` is 24
// want: error illegal-instruction: two base blocks must fit in L0B
// want: error illegal-instruction: `iterateOrder` is 2
// want: error illegal-instruction: needs `intrinsicsCheck`
// want: warning illegal-instruction: `isBias` is 0
CASE(tiling_faults)
{
    TCubeTiling t = Tiling();
    t.baseM = 24;
    t.baseK = 1024, t.dbL0B = 2;
    t.iterateOrder = 2;
    t.singleCoreM = 1, t.Ka = 65536;
    Product<> product(x, t);
    product.SetBias(Gm(x));
    product.IterateAll(Gm(y));
}

// want: quiet
CASE(sound_tiling)
{
    TCubeTiling t = Tiling();
    t.baseK = 512, t.dbL0B = 2, t.iterateOrder = 1, t.isBias = 1;
    t.singleCoreM = 1, t.Ka = 65536;
    Product<InGm<half>, InGm<float>, LONG_ROWS> product(x, t);
    product.SetBias(Gm(x));
    product.IterateAll(Gm(y));
}

// want: error illegal-instruction: `transMode` is 2
// want: error illegal-instruction: the result is 32 by 32
// want: error illegal-instruction: `enAtomic` is 4
CASE(argument_faults)
{
    TCubeTiling t = Tiling();
    t.baseM = 16;
    Product<> product(x, t);
    product.SetHF32(true, 2);
    product.SetHF32(false);
    product.Iterate();
    product.Iterate(true);
    product.GetTensorC(Gm(y), 4);
}

// want: quiet
CASE(partial_sums_of_one_block)
{
    Product<> product(x);
    product.SetHF32(false, 2);
    product.Iterate();
    product.SetTensorA(Gm<half>(x));
    product.Iterate(true);
    product.GetTensorC(Gm(y));
}

// want: error illegal-instruction: the inner axis has 31 elements
CASE(odd_rows_of_nibbles)
{
    TCubeTiling t = Tiling();
    t.baseK = t.baseN = t.N = t.Ka = 64, t.singleCoreM = 8, t.singleCoreK = 31;
    Product<InGm<int4b_t>, InGm<int32_t>>(x, t).IterateAll(Gm<int32_t>(y));
}

// want: error illegal-instruction: `batchA` is 2 and `batchB` 3
// want: error illegal-instruction: cannot be quantised
CASE(batch_faults)
{
    Product<Batch<half>, Batch<float>> product(x);
    product.SetBatchNum(2, 3);
    product.IterateBatch(Gm(y), false, 0, false);
    Product<Batch<int8_t>, Batch<half>> quantised(x);
    quantised.SetQuantScalar(0);
    quantised.IterateBatch(Gm<half>(y), false, 0, false);
}

// want: quiet
CASE(sound_batch)
{
    Product<Batch<half>, Batch<float>> product(x);
    product.SetSingleShape(16, 32, 32);
    product.SetBatchNum(2, 1);
    product.IterateBatch(Gm(y), false, 0, false);
}
#else
// with: --product 200i-500 -D REFUSED
// want: refused: Matmul does not support this data type
// want: refused: a factor in this CubeFormat
// want: refused: Matmul with the MDL template
// want: refused: Matmul::SetWorkspace
// want: refused: Matmul::IterateBatch is not available
CASE(unlisted_kinds)
{
    Product<InGm<int8_t>, InGm<float>>(x).IterateAll(Gm(y));
    Product<InGm<half, false, CubeFormat::COLUMN_MAJOR>>(x).IterateAll(Gm(y));
    Product<InGm<half>, InGm<float>, CFG_MDL>(x).IterateAll(Gm(y));
    Product<>(x).SetWorkspace(Gm(y));
    Product<Batch<half>, Batch<float>>(x).IterateBatch(Gm(y), 1, 1, false);
}
#endif
