// c = a * transpose(b) on halves with the Matmul API. MDL is 0 or 1.
// CONSTANT fixes the tiling at compile time, and then UNIT_FLAG is 0 or 1.
#define ASCENDC_CUBE_ONLY
#include "lib/matmul_intf.h"
using namespace AscendC;

using Plain = MatmulType<TPosition::GM, CubeFormat::ND, half>;
using Transposed = MatmulType<TPosition::GM, CubeFormat::ND, half, true>;

#ifdef CONSTANT
constexpr MatmulApiStaticTiling Configure()
{
    MatmulConfig config = GetMMConfig<MatmulConfigMode::CONFIG_MDL>(MatmulShapeParams{1024, 1536, 8192, 128, 256, 64});
    config.enUnitFlag = UNIT_FLAG;
    MatmulApiStaticTiling tiling = GetMatmulApiTiling<Plain, Transposed, Plain, Plain>(config);
    tiling.stepM = tiling.stepN = 1;
    tiling.stepKa = 8, tiling.depthA1 = 16;
    tiling.stepKb = 4, tiling.depthB1 = 8;
    return tiling;
}
#else
constexpr MatmulConfig Configure() { return MDL ? CFG_MDL : CFG_NORM; }
#endif
constexpr auto CONFIG = Configure();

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
