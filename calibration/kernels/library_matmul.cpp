// c = a * transpose(b) on halves with the Matmul API. MDL and UNIT_FLAG are 0 or 1.
#define ASCENDC_CUBE_ONLY
#include "lib/matmul_intf.h"
using namespace AscendC;

using Plain = MatmulType<TPosition::GM, CubeFormat::ND, half>;
using Transposed = MatmulType<TPosition::GM, CubeFormat::ND, half, true>;

constexpr MatmulConfig Configure()
{
    MatmulConfig config = MDL ? CFG_MDL : CFG_NORM;
    config.enUnitFlag = config.enUnitFlag || UNIT_FLAG;
    return config;
}
constexpr MatmulConfig CONFIG = Configure();

// The blocks form `bands` bands of rows, and go down the matrix until they have covered it.
extern "C" __global__ __cube__ void library_matmul(GM_ADDR a, GM_ADDR b, GM_ADDR c, TCubeTiling tiling, uint32_t bands)
{
    GlobalTensor<half> left, right, result;
    left.SetGlobalBuffer((__gm__ half*)a);
    right.SetGlobalBuffer((__gm__ half*)b);
    result.SetGlobalBuffer((__gm__ half*)c);
    TPipe pipe;
    Matmul<Plain, Transposed, Plain, Plain, CONFIG> product;
    REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), product, &tiling);

    const int64_t column = GetBlockIdx() / bands * tiling.singleCoreN;
    product.SetTail(tiling.singleCoreM, min<int64_t>(tiling.singleCoreN, tiling.N - column));
    for (int64_t row = GetBlockIdx() % bands * tiling.singleCoreM; row < tiling.M; row += bands * tiling.singleCoreM) {
        product.SetTensorA(left[row * tiling.Ka]);
        product.SetTensorB(right[column * tiling.Kb], true);
        product.IterateAll(result[row * tiling.N + column]);
    }
    product.End();
}
