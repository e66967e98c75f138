// The types that a Matmul object is instantiated with.
#pragma once
#include "aicsim/matmul/config.h"
#include "kernel_operator.h"

namespace aicsim::matmul {

constexpr uint32_t SIDE = 16, BLOCK = 32, FRACTAL = SIDE * BLOCK, SUM_BYTES = 4;

AICSIM_INLINE constexpr uint32_t Pieces(uint32_t size, uint32_t piece) { return (size + piece - 1) / piece; }
AICSIM_INLINE constexpr uint32_t Up(uint32_t size, uint32_t unit) { return Pieces(size, unit) * unit; }
AICSIM_INLINE constexpr uint32_t Least(uint32_t first, uint32_t second) { return first < second ? first : second; }
AICSIM_INLINE constexpr uint32_t Most(uint32_t first, uint32_t second) { return first > second ? first : second; }

AICSIM_INLINE constexpr uint64_t Unmarked(uint64_t address) { return address & ~(TENSOR_MARK | L2_BYPASS_MARK); }
AICSIM_INLINE constexpr uint32_t Offset(uint64_t local) { return local & ((1 << LOCAL_WINDOW_BITS) - 1); }
AICSIM_INLINE constexpr uint64_t Marked(Memory memory, uint32_t offset)
{
    return TENSOR_MARK | WindowOf(memory) | offset;
}

AICSIM_INLINE constexpr bool IsIn(Memory memory, uint64_t address)
{
    return Unmarked(address) - Offset(address) == WindowOf(memory);
}

// The elements in a block, and the side of the squares in which a matrix of T is transposed.
template <typename T>
constexpr uint32_t C0 = CountOf<T>(BLOCK);
template <typename T>
constexpr uint32_t SQUARE = Most(SIDE, C0<T>);

// Which blocks of the result are computed.
enum class Shape : uint8_t { Whole, Upper, Lower };

} // namespace aicsim::matmul

namespace AscendC {

template <TPosition POSITION, CubeFormat FORMAT, typename TYPE, bool ISTRANS = false,
          LayoutMode LAYOUT = LayoutMode::NONE, bool IBSHARE = false, TPosition SRCPOS = TPosition::GM>
struct MatmulType {
    using T = TYPE;
    static constexpr TPosition pos = POSITION;
    static constexpr CubeFormat format = FORMAT;
    static constexpr bool isTrans = ISTRANS;
    static constexpr LayoutMode layout = LAYOUT;
    static constexpr bool ibShare = IBSHARE;
    static constexpr TPosition srcPos = SRCPOS;
};

template <TPosition POSITION, TPosition INDEX_POSITION, CubeFormat FORMAT, typename TYPE, bool ISTRANS = false,
          LayoutMode LAYOUT = LayoutMode::NONE, bool IBSHARE = false>
struct SparseMatmulType : MatmulType<POSITION, FORMAT, TYPE, ISTRANS, LAYOUT, IBSHARE> {
    static constexpr TPosition indexPosition = INDEX_POSITION;
};

template <typename T>
struct GetMmDstType {
    using Type = std::conditional_t<(aicsim::BITS_OF<T> <= 8), int32_t, float>;
};

template <typename T>
using GetDstType = GetMmDstType<T>;

struct MatrixOffset {
    int32_t offset, row, col, height, width;
};

struct DataCopyOutParams {
    uint16_t cBurstNum = 0;
    uint16_t burstLen = 0;
    uint16_t srcStride = 0;
    uint32_t dstStride = 0;
    uint16_t oriNSize = 0;
    bool enUnitFlag = false;
    uint64_t quantScalar = 0;
    uint64_t cbufWorkspaceAddr = 0;
};

template <void (*DataCopyOut)(const void*, const LocalTensor<int8_t>&, const void*, uint64_t, uint64_t) = nullptr,
          void (*CopyA1)(const LocalTensor<int8_t>&, const void*, int, int, int, int, uint64_t, uint64_t) = nullptr,
          void (*CopyB1)(const LocalTensor<int8_t>&, const void*, int, int, int, int, uint64_t, uint64_t) = nullptr>
struct MatmulCallBackFunc {
    static constexpr auto DataCopyOutPtr = DataCopyOut;
    static constexpr auto CopyA1Ptr = CopyA1;
    static constexpr auto CopyB1Ptr = CopyB1;
};

namespace Impl {

constexpr int32_t L1_SIZE = AICSIM_L1_BYTES;
constexpr int32_t QUEUE_DEPTH = 1;

namespace Detail {

#define AICSIM_MATMUL_POLICY(Name, shape)                                              \
    template <const auto&, typename...>                                                \
    struct Name {                                                                      \
        static constexpr aicsim::matmul::Shape SHAPE = aicsim::matmul::Shape::shape;   \
    };
AICSIM_MATMUL_POLICY(MatmulPolicy, Whole)
AICSIM_MATMUL_POLICY(NBuffer33MatmulPolicy, Whole)
AICSIM_MATMUL_POLICY(TrianUpperMatmulPolicy, Upper)
AICSIM_MATMUL_POLICY(TrianLowerMatmulPolicy, Lower)
#undef AICSIM_MATMUL_POLICY

} // namespace Detail
} // namespace Impl

template <class A_TYPE, class B_TYPE, class C_TYPE, class BIAS_TYPE>
constexpr MatmulApiStaticTiling GetMatmulApiTiling(const MatmulConfig& config, int32_t l1Size = Impl::L1_SIZE)
{
    using namespace aicsim::matmul;
    MatmulApiStaticTiling tiling;
    tiling.cfg = config;
    if (config.basicM == 0 || config.basicN == 0 || config.basicK == 0) {
        return tiling;
    }
    tiling.baseM = config.basicM;
    tiling.baseN = config.basicN;
    tiling.baseK = config.basicK;
    const int64_t left = aicsim::BytesOf<typename A_TYPE::T>(config.basicM * config.basicK);
    const int64_t right = aicsim::BytesOf<typename B_TYPE::T>(config.basicN * config.basicK);
    tiling.dbL0A = 2 * left <= AICSIM_L0A_BYTES ? 2 : 1;
    tiling.dbL0B = 2 * right <= AICSIM_L0B_BYTES ? 2 : 1;
    tiling.dbL0C = 2 * config.basicM * config.basicN * SUM_BYTES <= AICSIM_L0C_BYTES ? 2 : 1;
    if (config.singleCoreM != 0 && config.singleCoreN != 0 && config.singleCoreK != 0) {
        tiling.singleCoreM = config.singleCoreM;
        tiling.singleCoreN = config.singleCoreN;
        tiling.singleCoreK = config.singleCoreK;
        tiling.isBias = config.enableSetBias;
        tiling.iterateOrder = config.iterateOrder == IterateOrder::ORDER_N;
        const int64_t parameters = config.basicN * (SUM_BYTES + sizeof(uint64_t));
        ChooseDepths(tiling, left, right, Pieces(config.singleCoreK, config.basicK), l1Size - parameters);
    }
    return tiling;
}

} // namespace AscendC

#define MATMUL_POLICY_DEFAULT_OF(DEFAULT) \
    template <const auto&, typename...> class MATMUL_POLICY = AscendC::Impl::Detail::DEFAULT
#define MATMUL_POLICY_TEMPLATE_OF(NAME) template <const auto&, typename...> class NAME
