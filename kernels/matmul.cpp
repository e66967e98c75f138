// c[m,n] = a[m,k] * b[k,n] on the cube cores alone. Each core takes blocks of the result in turn.
#define ASCENDC_CUBE_ONLY
#include "lib/matmul_intf.h"
using namespace AscendC;

template <typename T>
using InGm = MatmulType<TPosition::GM, CubeFormat::ND, T>;

extern "C" __global__ __cube__ void multiply(GM_ADDR a, GM_ADDR b, GM_ADDR c, TCubeTiling tiling)
{
    GlobalTensor<half> left, right;
    GlobalTensor<float> result;
    left.SetGlobalBuffer((__gm__ half*)a);
    right.SetGlobalBuffer((__gm__ half*)b);
    result.SetGlobalBuffer((__gm__ float*)c);

    TPipe pipe;
    Matmul<InGm<half>, InGm<half>, InGm<float>, InGm<float>, CFG_MDL> product;
    REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), product, &tiling);

    const int64_t across = Ceil(tiling.N, tiling.singleCoreN), down = Ceil(tiling.M, tiling.singleCoreM);
    for (int64_t part = GetBlockIdx(); part < down * across; part += GetBlockNum()) {
        const int64_t row = part / across * tiling.singleCoreM, column = part % across * tiling.singleCoreN;
        product.SetTail(min<int64_t>(tiling.singleCoreM, tiling.M - row),
                        min<int64_t>(tiling.singleCoreN, tiling.N - column));
        product.SetTensorA(left[row * tiling.Ka]);
        product.SetTensorB(right[column]);
        product.IterateAll(result[row * tiling.N + column]);
    }
    product.End();
}
