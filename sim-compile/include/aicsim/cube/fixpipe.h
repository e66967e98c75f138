// The moves out of L0C through FixPipe, and the registers that they read.
#pragma once
#include "aicsim/cube/copy.h"
#include "aicsim/cube/fixpipe_params.h"

namespace aicsim {

// How many columns' quantisation words the FixPipe buffer's first bank holds.
constexpr uint32_t QUANTISED_COLUMNS = 256;

template <typename T>
AICSIM_INLINE Memory DestinationOf(const AscendC::GlobalTensor<T>&)
{
    return Memory::Gm;
}

template <typename T>
AICSIM_INLINE Memory DestinationOf(const AscendC::LocalTensor<T>& dst)
{
    return MemoryOf(dst);
}

template <typename T, typename U, typename... Operands>
AICSIM_INLINE void Drain(const AscendC::GlobalTensor<T>& dst, const AscendC::LocalTensor<U>& src, Operands... rest)
{
    copy_matrix_cc_to_gm(Pointer(dst), SumsPointer(src), 0, rest...);
}

template <typename T, typename U, typename... Operands>
AICSIM_INLINE void Drain(const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<U>& src, Operands... rest)
{
    if (MemoryOf(dst) == Memory::Ub) {
        AICSIM_CHECK_ARGUMENT(AICSIM_CORE_COUPLED, "Fixpipe: " AICSIM_PRODUCT " has no path from L0C to UB");
        if constexpr (AICSIM_CORE_COUPLED) {
            aicsim_fixpipe_to_ubuf(Pointer(dst), SumsPointer(src), 0, rest...);
        }
    } else {
        copy_matrix_cc_to_cbuf(Pointer(dst), SumsPointer(src), 0, rest...);
    }
}

template <typename Destination, typename U>
AICSIM_INLINE void DrainAsSet(const Destination& dst, const AscendC::LocalTensor<U>& src,
                              const AscendC::DataCopyCO12DstParams& move)
{
    AICSIM_REQUIRE(AICSIM_HAS_FIXPIPE, "DataCopy with DataCopyCO12DstParams");
    if constexpr (HAS_CUBE_UNIT) {
        if (!AICSIM_SPLIT_CORES && (move.clipReluPre != 0 || move.eltWiseOp != 0)) {
            AICSIM_HALT_UNIMPLEMENTED("DataCopy with clipReluPre or eltWiseOp");
        }
        // L1 takes fractals, whatever is asked for.
        const bool rowMajor = move.nz2ndEn & (DestinationOf(dst) != Memory::L1);
        CheckDrain<typename Destination::PrimType>(move, DestinationOf(dst), rowMajor, move.channelSplit);
        AICSIM_FIELD_RANGE(move, reluPre, 0, 1);
        AICSIM_SHOULD((move.clipReluPre | move.eltWiseOp) == 0, "only 200i-500 has `clipReluPre` and `eltWiseOp`",
                      "`clipReluPre` or `eltWiseOp` is set, and is ignored", 0);
        Drain(dst, src, move.nSize, move.mSize, move.dstStride, move.srcStride, move.unitFlag, move.quantPre,
              move.reluPre != 0, move.channelSplit, rowMajor);
    }
}

template <typename Destination, typename U>
AICSIM_INLINE void DrainMatrix(const Destination& dst, const AscendC::LocalTensor<U>& src,
                               const AscendC::FixpipeParamsV220& move, bool rowMajor)
{
    AICSIM_REQUIRE(AICSIM_HAS_FIXPIPE, "Fixpipe");
    if constexpr (HAS_CUBE_UNIT) {
        if (rowMajor) {
            set_nd_para(move.ndNum | uint64_t{move.srcNdStride} << 16 | uint64_t{move.dstNdStride} << 32);
        }
        if (move.quantPre == DEQF16 || move.quantPre == REQ8 || move.quantPre == QF322B8_PRE) {
            set_quant_pre(move.deqScalar);
        }
        Drain(dst, src, move.nSize, move.mSize, move.dstStride, move.srcStride, move.unitFlag, move.quantPre,
              move.reluEn, move.isChannelSplit, rowMajor);
    }
}

// Quantises each column by its word in `words`, which lie in L1 and pass through the FixPipe buffer.
template <typename Destination, typename U, typename S>
AICSIM_INLINE void DrainMatrix(const Destination& dst, const AscendC::LocalTensor<U>& src,
                               const AscendC::LocalTensor<S>& words, AscendC::FixpipeParamsV220 move, bool rowMajor)
{
    AICSIM_REQUIRE_TYPE("Fixpipe's quantisation tensor", AscendC::PrimT<S>, uint64_t);
    if (move.quantPre != VDEQF16 && move.quantPre != VREQ8 && move.quantPre != VQF322B8_PRE) {
        DrainMatrix(dst, src, move, rowMajor);
    } else if constexpr (HAS_CUBE_UNIT) {
        constexpr uint32_t size = sizeof(typename Destination::PrimType), wordsInUnit = FIXPIPE_UNIT_BYTES / 8;
        constexpr uint32_t stripWidth = size == 1 ? AscendC::ONE_BLK_SIZE : AscendC::BLOCK_CUBE;
        const uint32_t columns = move.nSize;
        set_fpc(0);
        for (uint32_t first = 0; first < columns; first += QUANTISED_COLUMNS) {
            move.nSize = columns - first < QUANTISED_COLUMNS ? columns - first : QUANTISED_COLUMNS;
            pipe_barrier(PIPE_FIX);
            copy_cbuf_to_fbuf(nullptr, Pointer(words[first]), 1, (move.nSize + wordsInUnit - 1) / wordsInUnit, 0, 0);
            pipe_barrier(PIPE_FIX);
            const uint32_t skip = rowMajor ? first : first / stripWidth * move.dstStride * AscendC::ONE_BLK_SIZE / size;
            DrainMatrix(dst[skip], src[first * move.srcStride], move, rowMajor);
        }
    }
}

// A kernel's own Fixpipe, with or without a tensor of quantisation `words`.
template <typename Destination, typename U, typename... Words>
AICSIM_INLINE void CheckedFixpipe(const Destination& dst, const AscendC::LocalTensor<U>& src,
                                  const AscendC::FixpipeParamsV220& move, bool wantsRows, const Words&... words)
{
    const Memory target = DestinationOf(dst);
    // L1 takes fractals, whatever is asked for.
    const bool rowMajor = wantsRows && target != Memory::L1;
    if constexpr (HAS_CUBE_UNIT) {
        CheckDrain<typename Destination::PrimType>(move, target, rowMajor, move.isChannelSplit);
        AICSIM_LISTED(IS_A2_OR_A3 | (target != Memory::L1), "`Fixpipe` to L1", "a2 and a3");
        if (rowMajor) {
            CheckMatrixStrides(move);
        }
        const bool isScaled = (move.quantPre == DEQF16) | (move.quantPre == REQ8) | (move.quantPre == QF322B8_PRE);
        CheckQuantisationWord(move.deqScalar * isScaled);
    }
    DrainMatrix(dst, src, words..., move, rowMajor);
}

template <const AscendC::FixpipeConfig& config, typename Destination>
AICSIM_INLINE bool WantsRows(const Destination& dst)
{
    AICSIM_REQUIRE(config.format != AscendC::CO2Layout::COLUMN_MAJOR, "Fixpipe with CO2Layout::COLUMN_MAJOR");
    AICSIM_MUST(!IS_200I | config.isToUB | (DestinationOf(dst) != Memory::Ub),
                "to reach UB, `config` must have `isToUB` set", "`dst` lies in UB, and `isToUB` is false", 0);
    return config.format == AscendC::CO2Layout::ROW_MAJOR;
}

template <typename To, typename From>
AICSIM_INLINE AscendC::FixpipeParamsV220 AsMatrix(const AscendC::FixpipeParams<From>& bursts)
{
    using AscendC::BLOCK_CUBE;
    const AscendC::Nz2NdParams& nd = bursts.nz2ndParams;
    const uint16_t rows = bursts.burstLen * AscendC::ONE_BLK_SIZE / (BLOCK_CUBE * sizeof(From));
    const uint32_t stripBlocks = bursts.burstLen * sizeof(To) / sizeof(From);
    return AscendC::FixpipeParamsV220(nd.nz2ndEn ? nd.originalNSize : bursts.cburstNum * BLOCK_CUBE, rows,
                                      ((rows + BLOCK_CUBE - 1) / BLOCK_CUBE + bursts.srcStride) * BLOCK_CUBE,
                                      bursts.dstStride + (nd.nz2ndEn ? 0 : stripBlocks), bursts.reluEn,
                                      bursts.quantParams.quantPre, bursts.quantParams.deqScalar, nd.ndNum,
                                      nd.srcNdStride, nd.dstNdStride, bursts.unitFlag);
}

} // namespace aicsim

namespace AscendC {

#define AICSIM_FIXPIPE_INTO(Tensor)                                                                                 \
    template <typename T, typename U, const FixpipeConfig& config = CFG_ROW_MAJOR>                                  \
    AICSIM_INLINE void Fixpipe(const Tensor<T>& dst, const LocalTensor<U>& src, const FixpipeParamsV220& move)      \
    {                                                                                                               \
        aicsim::CheckedFixpipe(dst, src, move, aicsim::WantsRows<config>(dst));                                     \
    }                                                                                                               \
    template <typename T, typename U, const FixpipeConfig& config = CFG_ROW_MAJOR, typename S = uint64_t>           \
    AICSIM_INLINE void Fixpipe(const Tensor<T>& dst, const LocalTensor<U>& src, const LocalTensor<S>& words,        \
                               const FixpipeParamsV220& move)                                                       \
    {                                                                                                               \
        aicsim::CheckedFixpipe(dst, src, move, aicsim::WantsRows<config>(dst), words);                              \
    }                                                                                                               \
    template <typename T, typename U, typename S>                                                                   \
    AICSIM_INLINE void Fixpipe(const Tensor<T>& dst, const LocalTensor<U>& src, const FixpipeParams<S>& bursts)     \
    {                                                                                                               \
        aicsim::CheckedFixpipe(dst, src, aicsim::AsMatrix<PrimT<T>>(bursts), bursts.nz2ndParams.nz2ndEn);           \
    }                                                                                                               \
    template <typename T, typename U, typename S>                                                                   \
    AICSIM_INLINE void Fixpipe(const Tensor<T>& dst, const LocalTensor<U>& src, const LocalTensor<uint64_t>& words, \
                               const FixpipeParams<S>& bursts)                                                      \
    {                                                                                                               \
        aicsim::CheckedFixpipe(dst, src, aicsim::AsMatrix<PrimT<T>>(bursts), bursts.nz2ndParams.nz2ndEn, words);    \
    }                                                                                                               \
    template <typename T, typename U>                                                                               \
    AICSIM_INLINE void DataCopy(const Tensor<T>& dst, const LocalTensor<U>& src, const DataCopyCO12DstParams& move) \
    {                                                                                                               \
        aicsim::DrainAsSet(dst, src, move);                                                                         \
    }

AICSIM_FIXPIPE_INTO(GlobalTensor)
AICSIM_FIXPIPE_INTO(LocalTensor)
#undef AICSIM_FIXPIPE_INTO

AICSIM_LAZY AICSIM_INLINE void SetFixpipeNz2ndFlag(uint16_t ndNum, uint16_t srcNdStride, uint16_t dstNdStride)
{
    AICSIM_REQUIRE(AICSIM_HAS_FIXPIPE, "SetFixpipeNz2ndFlag");
    if constexpr (aicsim::HAS_CUBE_UNIT) {
        aicsim::CheckMatrixStrides(Nz2NdParams(true, ndNum, srcNdStride, dstNdStride));
        set_nd_para(ndNum | uint64_t{srcNdStride} << 16 | uint64_t{dstNdStride} << 32);
    }
}

AICSIM_LAZY AICSIM_INLINE void SetFixpipePreQuantFlag(uint64_t config)
{
    AICSIM_REQUIRE(AICSIM_HAS_FIXPIPE, "SetFixpipePreQuantFlag");
    if constexpr (aicsim::HAS_CUBE_UNIT) {
        aicsim::CheckQuantisationWord(config);
        set_quant_pre(config);
    }
}

template <typename T, bool setRelu = false>
AICSIM_INLINE void SetFixPipeConfig(const LocalTensor<T>& preData, bool isUnitFlag = false)
{
    AICSIM_REQUIRE(AICSIM_HAS_FIXPIPE && !setRelu, "SetFixPipeConfig");
    if constexpr (aicsim::HAS_CUBE_UNIT) {
        AICSIM_SHOULD(isUnitFlag | (aicsim::MemoryOf(preData) == aicsim::Memory::Fixpipe),
                      "the quantisation tensor must lie in the FixPipe buffer",
                      "the tensor lies in another memory, and only its offset counts", 0);
        set_fpc(preData.GetPhyAddr() / aicsim::FIXPIPE_UNIT_BYTES << 8);
        if (isUnitFlag) {
            aicsim_clear_unit_flags();
        }
    }
}

template <typename T>
AICSIM_INLINE void SetFixPipeConfig(const LocalTensor<T>&, const LocalTensor<T>& quantPre, bool isUnitFlag = false)
{
    SetFixPipeConfig(quantPre, isUnitFlag);
}

} // namespace AscendC
