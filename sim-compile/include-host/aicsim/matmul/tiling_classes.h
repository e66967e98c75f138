// The classes through which a tiling function describes a matrix product. Setters return 0, or -1 for a bad value.
#pragma once
#include "aicsim/matmul/tiling_search.h"
#include "tiling/platform/platform_ascendc.h"

namespace matmul_tiling {

enum class TPosition {
    GM,
    A1,
    A2,
    B1,
    B2,
    C1,
    C2,
    CO1,
    CO2,
    VECIN,
    VECOUT,
    VECCALC,
    LCM = VECCALC,
    SPM,
    SHM = SPM,
    TSCM
};
enum class CubeFormat { ND, NZ, ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR, ROW_MAJOR = ND };
enum class MatrixTraverse { NOSET, FIRSTM, FIRSTN };
enum class MatrixMadType { NORMAL, HF32 };
enum class DequantType { SCALAR, TENSOR };
enum class ScheduleType { INNER_PRODUCT, OUTER_PRODUCT, N_BUFFER_33 };

// The numbers are those of ge::DataType, which tiling functions cast from.
enum class DataType {
    DT_FLOAT = 0,
    DT_FLOAT16 = 1,
    DT_INT8 = 2,
    DT_INT32 = 3,
    DT_UINT8 = 4,
    DT_INT16 = 6,
    DT_UINT16 = 7,
    DT_UINT32 = 8,
    DT_INT64 = 9,
    DT_UINT64 = 10,
    DT_BF16 = 27,
    DT_BFLOAT16 = DT_BF16,
    DT_UNDEFINED = 28,
    DT_INT4 = 29,
    DT_MAX = 34,
};

struct PlatformInfo {
    platform_ascendc::SocVersion socVersion;
    uint64_t l1Size = 0, l0CSize = 0, ubSize = 0, l0ASize = 0, l0BSize = 0;
};

struct SysTilingTempBufSize {
    int32_t ubSize = 0, l1Size = 0, l0cSize = 0;
};

struct MatmulConfigParams {
    MatmulConfigParams(int32_t mmConfigType = 1, bool enableL1CacheUB = false,
                       ScheduleType scheduleType = ScheduleType::INNER_PRODUCT,
                       MatrixTraverse traverse = MatrixTraverse::NOSET, bool enVecND2NZ = false)
        : mmConfigType(mmConfigType), enableL1CacheUB(enableL1CacheUB), scheduleType(scheduleType), traverse(traverse),
          enVecND2NZ(enVecND2NZ)
    {
    }

    int32_t mmConfigType;
    bool enableL1CacheUB;
    ScheduleType scheduleType;
    MatrixTraverse traverse;
    bool enVecND2NZ;
};

class MatmulApiTilingBase {
public:
    MatmulApiTilingBase() : MatmulApiTilingBase(*platform_ascendc::PlatformAscendCManager::GetInstance()) {}

    explicit MatmulApiTilingBase(const platform_ascendc::PlatformAscendC& platform)
    {
        using platform_ascendc::CoreMemType;
        const auto bytesOf = [&](CoreMemType memory) {
            uint64_t bytes = 0;
            platform.GetCoreMemSize(memory, bytes);
            return static_cast<int64_t>(bytes);
        };
        problem_.l0aBytes = bytesOf(CoreMemType::L0_A);
        problem_.l0bBytes = bytesOf(CoreMemType::L0_B);
        problem_.l1Bytes = bytesOf(CoreMemType::L1);
        problem_.l0cBytes = bytesOf(CoreMemType::L0_C);
        problem_.ubBytes = bytesOf(CoreMemType::UB);
        problem_.biasBytes = bytesOf(CoreMemType::BT);
    }

    explicit MatmulApiTilingBase(const PlatformInfo& platform) : MatmulApiTilingBase()
    {
        SetBufferSpace(platform.l1Size, platform.l0CSize, platform.ubSize);
        problem_.l0aBytes = platform.l0ASize;
        problem_.l0bBytes = platform.l0BSize;
    }

    int32_t SetAType(TPosition position, CubeFormat, DataType type, bool isTrans = false)
    {
        problem_.leftTransposed = isTrans;
        problem_.m.staysWhole = position == TPosition::TSCM;
        return SetBits(problem_.leftBits, type);
    }

    int32_t SetBType(TPosition position, CubeFormat, DataType type, bool isTrans = false)
    {
        problem_.rightTransposed = isTrans;
        problem_.n.staysWhole = position == TPosition::TSCM;
        return SetBits(problem_.rightBits, type);
    }

    int32_t SetCType(TPosition position, CubeFormat, DataType type)
    {
        problem_.resultInUb = position >= TPosition::VECIN && position <= TPosition::VECCALC;
        return SetBits(problem_.resultBits, type);
    }

    // Room is kept for the widest bias.
    int32_t SetBiasType(TPosition, CubeFormat, DataType) { return 0; }
    int32_t EnableBias(bool isBias = false) { return Set(problem_.hasBias, isBias); }
    int32_t SetBias(bool isBias = false) { return EnableBias(isBias); }
    int32_t SetSparse(bool isSparse = false) { return Set(problem_.sparse, isSparse); }
    int32_t SetDequantType(DequantType type) { return Set(problem_.quantisesColumns, type == DequantType::TENSOR); }
    int32_t SetTraverse(MatrixTraverse traverse) { return Set(problem_.order, traverse == MatrixTraverse::FIRSTN); }
    int32_t SetShape(int32_t m, int32_t n, int32_t k) { return SetAxes(&Axis::size, m, n, k); }
    int32_t SetFixSplit(int32_t m = -1, int32_t n = -1, int32_t k = -1) { return SetAxes(&Axis::base, m, n, k); }
    int32_t SetOrgShape(int32_t m, int32_t n, int32_t k) { return SetOrgShape(m, n, k, k); }

    int32_t SetOrgShape(int32_t m, int32_t n, int32_t ka, int32_t kb)
    {
        given_.M = m;
        given_.N = n;
        given_.Ka = ka;
        given_.Kb = kb;
        return 0;
    }

    int32_t SetBufferSpace(int32_t l1Size = -1, int32_t l0CSize = -1, int32_t ubSize = -1, int32_t btSize = -1)
    {
        problem_.l1Bytes = l1Size == -1 ? problem_.l1Bytes : l1Size;
        problem_.l0cBytes = l0CSize == -1 ? problem_.l0cBytes : l0CSize;
        problem_.ubBytes = ubSize == -1 ? problem_.ubBytes : ubSize;
        problem_.biasBytes = btSize == -1 ? problem_.biasBytes : btSize;
        return std::min({l1Size, l0CSize, ubSize, btSize}) < -1 ? -1 : 0;
    }

#define AICSIM_LAYOUT_SETTER(X, S, D)                                            \
    int32_t Set##X##Layout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d) \
    {                                                                            \
        given_.X##LayoutInfoB = b;                                               \
        given_.X##LayoutInfo##S = s;                                             \
        given_.X##LayoutInfoN = n;                                               \
        given_.X##LayoutInfoG = g;                                               \
        given_.X##LayoutInfo##D = d;                                             \
        return 0;                                                                \
    }
    AICSIM_LAYOUT_SETTER(A, S, D)
    AICSIM_LAYOUT_SETTER(B, S, D)
    AICSIM_LAYOUT_SETTER(C, S1, S2)
#undef AICSIM_LAYOUT_SETTER

    int32_t SetBatchNum(int32_t batch) { return Set(given_.BatchNum, batch); }

    int32_t SetBatchInfoForNormal(int32_t batchA, int32_t batchB, int32_t m, int32_t n, int32_t k)
    {
        SetALayout(batchA, m, 1, 1, k);
        SetBLayout(batchB, n, 1, 1, k);
        SetCLayout(std::max(batchA, batchB), m, 1, 1, n);
        return SetBatchNum(std::max(batchA, batchB));
    }

    // One tiling serves every loading strategy, so only the order matters.
    void SetMatmulConfigParams(const MatmulConfigParams& params)
    {
        if (params.traverse != MatrixTraverse::NOSET) {
            SetTraverse(params.traverse);
        }
    }

    void SetMatmulConfigParams(int32_t mmConfigType = 1, bool enableL1CacheUB = false,
                               ScheduleType scheduleType = ScheduleType::INNER_PRODUCT,
                               MatrixTraverse traverse = MatrixTraverse::NOSET, bool enVecND2NZ = false)
    {
        SetMatmulConfigParams(MatmulConfigParams(mmConfigType, enableL1CacheUB, scheduleType, traverse, enVecND2NZ));
    }

    // The API reference gives these three no effect.
    int32_t SetMadType(MatrixMadType) { return 0; }
    int32_t SetDoubleBuffer(bool, bool, bool, bool, bool = true, bool = true) { return 0; }
    int32_t SetSplitRange(int32_t = -1, int32_t = -1, int32_t = -1, int32_t = -1, int32_t = -1, int32_t = -1)
    {
        return 0;
    }
    // No simulated product has this optimisation.
    bool EnableL1BankConflictOptimise() { return false; }

    int64_t GetTiling(TCubeTiling& tiling)
    {
        aicsim::matmul::Problem problem = problem_;
        TCubeTiling found = given_;
        Complete(problem.m, found.M);
        Complete(problem.n, found.N);
        Complete(problem.k, found.Ka);
        Complete(problem.k, found.Kb);
        if (!aicsim::matmul::TilingSearch(problem).Fill(found)) {
            return -1;
        }
        tiling = found_ = found;
        rowCores_ = std::min<int64_t>((problem.m.size - 1) / found.singleCoreM + 1, found.usedCoreNum);
        columnCores_ = std::min<int64_t>((problem.n.size - 1) / found.singleCoreN + 1, found.usedCoreNum / rowCores_);
        return 0;
    }

    int32_t GetBaseM() const { return found_.baseM; }
    int32_t GetBaseN() const { return found_.baseN; }
    int32_t GetBaseK() const { return found_.baseK; }

protected:
    using Axis = aicsim::matmul::AxisRequest;

    int32_t SetAxes(int64_t Axis::*field, int32_t m, int32_t n, int32_t k)
    {
        problem_.m.*field = m;
        problem_.n.*field = n;
        problem_.k.*field = k;
        return std::min({m, n, k}) < -1 ? -1 : 0;
    }

    int32_t CountCores(int32_t& dim, int32_t& mDim, int32_t& nDim) const
    {
        dim = found_.usedCoreNum;
        mDim = rowCores_;
        nDim = columnCores_;
        return dim > 0 ? 0 : -1;
    }

    aicsim::matmul::Problem problem_;
    TCubeTiling found_;

private:
    template <typename Field, typename Value>
    static int32_t Set(Field& field, Value value)
    {
        field = value;
        return 0;
    }

    static int32_t SetBits(int64_t& bits, DataType type)
    {
        switch (type) {
            case DataType::DT_INT4: return Set(bits, 4);
            case DataType::DT_INT8:
            case DataType::DT_UINT8: return Set(bits, 8);
            case DataType::DT_FLOAT16:
            case DataType::DT_BF16: return Set(bits, 16);
            case DataType::DT_FLOAT:
            case DataType::DT_INT32: return Set(bits, 32);
            default: return -1;
        }
    }

    // The shape to compute and the shape in memory stand in for each other.
    static void Complete(Axis& axis, int32_t& stored)
    {
        axis.size = axis.size > 0 ? axis.size : stored > 0 ? stored : axis.single;
        stored = stored > 0 ? stored : axis.size;
    }

    TCubeTiling given_;
    int32_t rowCores_ = 0, columnCores_ = 0;
};

class MatmulApiTiling : public MatmulApiTilingBase {
public:
    using MatmulApiTilingBase::MatmulApiTilingBase;
};

class MultiCoreMatmulTiling : public MatmulApiTilingBase {
public:
    using MatmulApiTilingBase::MatmulApiTilingBase;

    int32_t SetDim(int32_t dim)
    {
        problem_.cores = dim;
        return dim > 0 ? 0 : -1;
    }

    int32_t SetSingleShape(int32_t m = -1, int32_t n = -1, int32_t k = -1) { return SetAxes(&Axis::single, m, n, k); }
    int32_t SetAlignSplit(int32_t m, int32_t n, int32_t k) { return SetAxes(&Axis::alignment, m, n, k); }
    void EnableMultiCoreSplitK(bool flag) { problem_.splitsK = flag; }
    void SetSplitK(bool flag) { EnableMultiCoreSplitK(flag); }
    int32_t GetCoreNum(int32_t& dim, int32_t& mDim, int32_t& nDim) const { return CountCores(dim, mDim, nDim); }

    int32_t SetSingleRange(int32_t maxM = -1, int32_t maxN = -1, int32_t maxK = -1, int32_t minM = -1,
                           int32_t minN = -1, int32_t minK = -1)
    {
        return SetAxes(&Axis::most, maxM, maxN, maxK) | SetAxes(&Axis::least, minM, minN, minK);
    }

    int32_t GetSingleShape(int32_t& m, int32_t& n, int32_t& k) const
    {
        m = found_.singleCoreM;
        n = found_.singleCoreN;
        k = found_.singleCoreK;
        return found_.usedCoreNum > 0 ? 0 : -1;
    }
};

class BatchMatmulTiling : public MatmulApiTilingBase {
public:
    using MatmulApiTilingBase::MatmulApiTilingBase;

    int32_t GetCoreNum(int32_t& dim, int32_t& mDim, int32_t& nDim, int32_t& batchCoreM, int32_t& batchCoreN) const
    {
        batchCoreM = batchCoreN = 1;
        return CountCores(dim, mDim, nDim);
    }
};

} // namespace matmul_tiling

inline int32_t MatmulGetTmpBufSize(const TCubeTiling& tiling, matmul_tiling::SysTilingTempBufSize& sizes)
{
    sizes = {tiling.shareUbSize, tiling.shareL1Size, tiling.shareL0CSize};
    return 0;
}

inline constexpr auto &MatmulGetTmpBufSizeV2 = MatmulGetTmpBufSize, &MultiCoreMatmulGetTmpBufSize = MatmulGetTmpBufSize,
                      &MultiCoreMatmulGetTmpBufSizeV2 = MatmulGetTmpBufSize,
                      &BatchMatmulGetTmpBufSize = MatmulGetTmpBufSize,
                      &BatchMatmulGetTmpBufSizeV2 = MatmulGetTmpBufSize;
