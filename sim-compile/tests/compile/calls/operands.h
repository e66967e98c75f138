// Operands for samples.txt. None has a value, so that no rule is settled by the sample.
#include "aicsim/refuse.h"

// Clang then emits no code for the rest of a refused call, which is most of the work.
#define aicsim_halt(...) __builtin_unreachable()

#include "aicsim/entry.h"
#include "aicsim/tiling.h"
#include "kernel_operator.h"
#include "lib/matmul_intf.h"

using namespace AscendC;

template <typename T> extern LocalTensor<T> L;
template <typename T> extern GlobalTensor<T> G;
template <typename T> extern T V;
template <typename T> extern T A[16];
extern int32_t N;
extern LocalTensor<uint8_t> Tmp;

using Unary = UnaryRepeatParams;
using Binary = BinaryRepeatParams;
template <typename T> using Nd = MatmulType<TPosition::GM, CubeFormat::ND, T>;
template <typename T> using Batched = MatmulType<TPosition::GM, CubeFormat::ND, T, false, LayoutMode::NORMAL>;
template <typename U> using Sums = std::conditional_t<aicsim::IS_ONE_OF<U, int8_t, int4b_t>, int32_t, float>;
template <typename T, typename U> using Product = MatmulImpl<Nd<U>, Nd<U>, Nd<T>, Nd<Sums<U>>>;
constexpr MatmulConfig LeavingOutAll()
{
    MatmulConfig config = CFG_NORM;
    config.enableSetOrgShape = config.enableSetTail = config.enableSetBias = false;
    config.enableQuantVector = config.enableGetTensorC = false;
    config.iterateMode = 0;
    return config;
}
inline constexpr MatmulConfig BARE = LeavingOutAll();
using Bare = MatmulImpl<Nd<half>, Nd<half>, Nd<half>, Nd<float>, BARE>;
using InUb = MatmulType<TPosition::VECOUT, CubeFormat::ND, half>;
using Served = Matmul<InUb, Nd<half>, InUb, Nd<float>>;
using ServedBatches = Matmul<Batched<half>, Batched<half>, Batched<half>, Nd<float>, BARE>;

using Queue = TQue<TPosition::VECIN, 1>;
using InPlace = TQue<TPosition::VECIN, 0>;
inline constexpr TQueConfig SIZED{.bufferLen = 32, .bufferNumber = 1};
using Sized = TQue<TPosition::VECIN, 1, &SIZED>;
using Buffer = TBuf<TPosition::VECCALC>;
using Pool = TBufPool<TPosition::VECCALC>;

inline constexpr TransDataConfig TO_BLOCKED{DataFormat::NCDHW, DataFormat::NDC1HWC0};
inline constexpr NormalizeConfig ONE_ROW{.aLength = 1};
using Five = Layout<Shape<int, int, int, int, int>, Stride<int, int, int, int, int>>;
using Six = Layout<Shape<int, int, int, int, int, int>, Stride<int, int, int, int, int, int>>;
