// The forms of DataCopy that reach the cube's memories or change a matrix's layout.
#pragma once
#include "aicsim/copy_params.h"
#include "aicsim/cube/rules.h"

namespace aicsim {

constexpr uint32_t BIAS_UNIT_BYTES = 64;
constexpr uint32_t FIXPIPE_UNIT_BYTES = 128;

// Has the cube core copy into L1, while this vector core has Matmul objects registered. `shape` is as Nd2NzParams, or
// as DataCopyParams if `elementBytes` is 0.
inline void (*copyOnCubeCore)(uint64_t l1, uint64_t source, uint32_t sourceBytes, const uint16_t (&shape)[8],
                              uint8_t elementBytes);

// On a vector core, a copy to TSCM is a request to the cube core. Copies to the cube's other positions are not its own.
template <typename T, typename Source>
AICSIM_INLINE void RequestCopy(const AscendC::LocalTensor<T>& dst, const Source& src, uint32_t sourceBytes,
                               const uint16_t (&shape)[8], uint8_t elementBytes)
{
    if (dst.GetPosition() == uint8_t(AscendC::TPosition::TSCM)) {
        AICSIM_CHECK_ARGUMENT(copyOnCubeCore != nullptr,
                              "DataCopy: a vector core reaches TSCM only after REGIST_MATMUL_OBJ");
        copyOnCubeCore(dst.MarkedAddress(), src.MarkedAddress(), sourceBytes, shape, elementBytes);
    }
}

template <typename T, typename Source>
AICSIM_INLINE void RequestCopy(const AscendC::LocalTensor<T>& dst, const Source& src,
                               const AscendC::DataCopyParams& runs)
{
    const uint32_t blocks = runs.blockCount * (runs.blockLen + runs.srcStride) - runs.srcStride;
    RequestCopy(dst, src, blocks * AscendC::ONE_BLK_SIZE,
                {runs.blockCount, runs.blockLen, runs.srcStride, runs.dstStride}, 0);
}

template <typename T, typename Source>
AICSIM_INLINE void RequestCopy(const AscendC::LocalTensor<T>& dst, const Source& src, const AscendC::Nd2NzParams& shape)
{
    constexpr uint8_t size = sizeof(AscendC::PrimT<T>);
    const uint32_t elements =
        (shape.ndNum - 1) * shape.srcNdMatrixStride + (shape.nValue - 1) * shape.srcDValue + shape.dValue;
    RequestCopy(dst, src, elements * size,
                {shape.ndNum, shape.nValue, shape.dValue, shape.srcNdMatrixStride, shape.srcDValue, shape.dstNzC0Stride,
                 shape.dstNzNStride, shape.dstNzMatrixStride},
                size);
}

// A pointer as the scalar type that DataCopy's operands are counted in: four-bit elements go in pairs.
template <typename Tensor, typename T = typename Tensor::PrimType>
AICSIM_INLINE auto* BytePairedPointer(const Tensor& tensor)
{
    return reinterpret_cast<std::conditional_t<(BITS_OF<T> < 8), int8_t, T>*>(Pointer(tensor));
}

template <typename T>
AICSIM_INLINE void CubeCopy(const AscendC::LocalTensor<T>& dst, const AscendC::GlobalTensor<T>& src,
                            const AscendC::DataCopyParams& runs)
{
    if constexpr (HAS_CUBE_UNIT) {
        AICSIM_LISTED(!IS_200I, "`DataCopy` from GM to L1", "products other than 200i-500");
        copy_gm_to_cbuf(Pointer(dst), Pointer(src), 0, runs.blockCount, runs.blockLen, runs.srcStride, runs.dstStride);
    } else {
        RequestCopy(dst, src, runs);
    }
}

template <typename T>
AICSIM_INLINE void CubeCopy(const AscendC::GlobalTensor<T>& dst, const AscendC::LocalTensor<T>& src,
                            const AscendC::DataCopyParams& runs)
{
    if constexpr (HAS_CUBE_UNIT) {
        AICSIM_MUST(IS_A2_OR_A3, "only a2 and a3 have a `DataCopy` from L1 to GM",
                    "the product has no path from L1 to GM", 0);
        copy_cbuf_to_gm(Pointer(dst), Pointer(src), 0, runs.blockCount, runs.blockLen, runs.srcStride, runs.dstStride);
    }
}

template <typename T, typename U>
AICSIM_INLINE void CubeCopy(const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<U>& src,
                            const AscendC::DataCopyParams& runs)
{
    const uint16_t count = runs.blockCount, length = runs.blockLen, srcGap = runs.srcStride, dstGap = runs.dstStride;
    const Memory to = MemoryOf(dst);
    if (AICSIM_SPLIT_CORES && (to == Memory::Ub || MemoryOf(src) == Memory::Ub)) {
        if constexpr (HAS_VECTOR_UNIT) {
            AICSIM_CHECK_ARGUMENT(dst.GetPosition() == uint8_t(AscendC::TPosition::TSCM),
                                  "DataCopy: on " AICSIM_PRODUCT
                                  " UB has no path to or from the cube's memories, but for TSCM");
            RequestCopy(dst, src, runs);
        }
    } else if constexpr (HAS_CUBE_UNIT) {
        if (to == Memory::Bias) {
            constexpr bool widens = IS_ONE_OF<AscendC::PrimT<U>, half> && IS_ONE_OF<AscendC::PrimT<T>, float>;
            constexpr bool keeps = __is_same(T, U) && IS_ONE_OF<AscendC::PrimT<T>, float, int32_t>;
            AICSIM_MUST(widens || sizeof(AscendC::PrimT<T>) == sizeof(AscendC::PrimT<U>),
                        "the only conversion into the bias table is from half to float",
                        "`dst` and `src` hold types of different widths", 0);
            AICSIM_LISTED_TYPE(widens || keeps || sizeof(AscendC::PrimT<T>) != sizeof(AscendC::PrimT<U>), "dst",
                               "float or int32_t in the bias table");
            copy_cbuf_to_bt(Pointer(dst), Pointer(src), widens, count, length, srcGap, dstGap);
        } else if (to == Memory::Fixpipe) {
            AICSIM_LISTED_TYPE((IS_ONE_OF<AscendC::PrimT<T>, uint64_t>), "dst", "uint64_t in the FixPipe buffer");
            copy_cbuf_to_fbuf(Pointer(dst), Pointer(src), count, length, srcGap, dstGap);
        } else if constexpr (HAS_VECTOR_UNIT) {
            if (to == Memory::Ub) {
                copy_cbuf_to_ubuf(Pointer(dst), Pointer(src), 0, count, length, srcGap, dstGap);
            } else {
                AICSIM_LISTED(IS_INFERENCE, "`DataCopy` from UB to L1", "a2, a3 and inference");
                copy_ubuf_to_cbuf(Pointer(dst), Pointer(src), 0, count, length, srcGap, dstGap);
            }
        } else {
            Halt("DataCopy: no path leads between these two memories", HaltReason::BadArgument);
        }
    }
}

// The whole blocks of `count` elements, into the bias table or the FixPipe buffer, whose units are longer.
template <typename T, typename U>
AICSIM_INLINE void CubeCopy(const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<U>& src, uint32_t count)
{
    const uint32_t bytes = BytesOf<AscendC::PrimT<U>>(count) / AscendC::ONE_BLK_SIZE * AscendC::ONE_BLK_SIZE;
    const uint32_t unit = MemoryOf(dst) == Memory::Bias ? BIAS_UNIT_BYTES : FIXPIPE_UNIT_BYTES;
    CubeCopy(dst, src, AscendC::DataCopyParams{1, static_cast<uint16_t>((bytes + unit - 1) / unit), 0, 0});
}

template <typename T, typename U>
AICSIM_INLINE void CopyAccumulator(const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<U>& src,
                                   const AscendC::DataCopyParams& runs, const AscendC::DataCopyEnhancedParams& extras)
{
    using AscendC::BlockMode;
    using AscendC::DeqScale;
    const bool firstRows = extras.blockMode == BlockMode::BLOCK_MODE_VECTOR;
    AICSIM_CHECK_ARGUMENT(firstRows || extras.blockMode == BlockMode::BLOCK_MODE_MATRIX,
                          "DataCopy: a copy to or from L0C needs BLOCK_MODE_MATRIX or BLOCK_MODE_VECTOR");
    const DeqScale scale = extras.deqScale;
    const bool isTable = scale == DeqScale::VDEQ || scale == DeqScale::VDEQ8 || scale == DeqScale::VDEQ16;
    const DeqMode mode = scale == DeqScale::DEQ_NONE ? DeqMode::None
                         : scale == DeqScale::DEQ    ? DeqMode::ByHalf
                         : scale == DeqScale::VDEQ   ? DeqMode::TableByHalf
                         : isTable                   ? DeqMode::TableByWord
                                                     : DeqMode::ByWord;
    if (MemoryOf(dst) == Memory::L0c) {
        copy_matrix_ubuf_to_cc(Pointer(dst), Pointer(src), 0, runs.blockCount, runs.blockLen, runs.srcStride,
                               runs.dstStride, firstRows, mode, 0, false, 0);
    } else {
        copy_matrix_cc_to_ubuf(Pointer(dst), Pointer(src), 0, runs.blockCount, runs.blockLen, runs.srcStride,
                               runs.dstStride, firstRows, mode, isTable ? extras.deqTensorAddr : extras.deqValue,
                               extras.isRelu, extras.sidStoreMode);
    }
}

} // namespace aicsim

namespace AscendC {

template <typename T>
AICSIM_INLINE void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Nd2NzParams& shape)
{
    AICSIM_REQUIRE(AICSIM_HAS_ND_TO_NZ, "DataCopy with Nd2NzParams");
    AICSIM_REQUIRE_TYPES_IF(sizeof(PrimT<T>) < 8 && aicsim::IS_KNOWN_TYPE<T>, "DataCopy with Nd2NzParams");
    const auto *to = aicsim::BytePairedPointer(dst), *from = aicsim::BytePairedPointer(src);
    if (aicsim::MemoryOf(dst) == aicsim::Memory::Ub) {
        if constexpr (aicsim::HAS_VECTOR_UNIT) {
            aicsim::CheckNdToNz<PrimT<T>>(shape, aicsim::Memory::Ub);
            copy_gm_to_ubuf_multi_nd2nz(to, from, 0, shape.ndNum, shape.nValue, shape.dValue, shape.srcNdMatrixStride,
                                        shape.srcDValue, shape.dstNzC0Stride, shape.dstNzNStride,
                                        shape.dstNzMatrixStride);
        }
    } else if constexpr (aicsim::HAS_CUBE_UNIT) {
        aicsim::CheckNdToNz<PrimT<T>>(shape, aicsim::Memory::L1);
        copy_gm_to_cbuf_multi_nd2nz(to, from, 0, shape.ndNum, shape.nValue, shape.dValue, shape.srcNdMatrixStride,
                                    shape.srcDValue, shape.dstNzC0Stride, shape.dstNzNStride, shape.dstNzMatrixStride);
    } else {
        aicsim::RequestCopy(dst, src, shape);
    }
}

// Only DataCopyPad, which comes this way too, is documented for 64-bit elements.
template <typename T, size_t widest = 4>
AICSIM_INLINE void DataCopy(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Nd2NzParams& shape)
{
    AICSIM_REQUIRE(AICSIM_SPLIT_CORES, "DataCopy from UB with Nd2NzParams");
    AICSIM_REQUIRE_TYPES_IF(sizeof(PrimT<T>) <= widest, "DataCopy from UB with Nd2NzParams");
    if constexpr (aicsim::HAS_VECTOR_UNIT) {
        AICSIM_MUST(shape.ndNum == 1, "from UB to L1, `ndNum` must be 1", "`ndNum` is <x>", shape.ndNum);
        AICSIM_FIELD_RANGE(shape, nValue, 1, 16384);
        AICSIM_FIELD_RANGE(shape, dValue, 1, 65535);
        aicsim::CheckNdToNz<PrimT<T>>(shape, aicsim::Memory::L1);
        aicsim::RequestCopy(dst, src, shape);
    }
}

// On the chip the runs go to GM as `runs` says, and come back from there as `shape` says. Here UB's image in GM is byte
// for byte, so the rows are read where they lie in UB.
template <typename T>
AICSIM_INLINE void DataCopyPad(const LocalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyExtParams& runs,
                               Nd2NzParams shape)
{
    constexpr uint32_t size = sizeof(PrimT<T>);
    if (runs.blockCount > 1) {
        if (shape.srcDValue * size != runs.blockLen + runs.dstStride) {
            AICSIM_HALT_UNIMPLEMENTED("DataCopyPad to TSCM with runs that are not the rows of the matrix");
        }
        shape.srcDValue = ((runs.blockLen + ONE_BLK_SIZE - 1) / ONE_BLK_SIZE + runs.srcStride) * ONE_BLK_SIZE / size;
    }
    DataCopy<T, 8>(dst, src, shape);
}

// One copy for each strip of 16 columns.
template <typename T>
AICSIM_INLINE void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const Nz2NdParamsFull& shape)
{
    AICSIM_REQUIRE(AICSIM_HAS_ND_TO_NZ, "DataCopy with Nz2NdParamsFull");
    AICSIM_REQUIRE_TYPES_IF(sizeof(PrimT<T>) == 2 || sizeof(PrimT<T>) == 4, "DataCopy with Nz2NdParamsFull");
    if constexpr (aicsim::HAS_VECTOR_UNIT) {
        aicsim::CheckNzToNd(shape);
    }
    constexpr uint32_t rowBlocks = BLOCK_CUBE * sizeof(PrimT<T>) / ONE_BLK_SIZE;
    const uint32_t pitch = shape.dstDStride * sizeof(PrimT<T>);
    AICSIM_CHECK_ARGUMENT(pitch % ONE_BLK_SIZE == 0, "DataCopy: dstDStride must be a whole number of 32-byte blocks");
    const DataCopyParams rows{shape.nValue, rowBlocks, 0, static_cast<uint16_t>(pitch / ONE_BLK_SIZE - rowBlocks)};
    for (uint32_t matrix = 0; matrix < shape.ndNum; ++matrix) {
        for (uint32_t column = 0; column < shape.dValue; column += BLOCK_CUBE) {
            DataCopy(dst[matrix * shape.dstNdMatrixStride + column],
                     src[matrix * shape.srcNdMatrixStride * CUBE_MAX_SIZE + column * shape.srcNStride], rows);
        }
    }
}

// The enhanced parameters only matter to and from L0C.
template <typename T, typename U>
AICSIM_INLINE void DataCopy(const LocalTensor<T>& dst, const LocalTensor<U>& src, const DataCopyParams& runs,
                            const DataCopyEnhancedParams& extras)
{
    if (aicsim::MemoryOf(src) == aicsim::Memory::L0c || aicsim::MemoryOf(dst) == aicsim::Memory::L0c) {
        AICSIM_CHECK_ARGUMENT(!AICSIM_SPLIT_CORES, "DataCopy: " AICSIM_PRODUCT " has no path between L0C and UB");
        aicsim::CopyAccumulator(dst, src, runs, extras);
    } else if constexpr (__is_same(T, U)) {
        DataCopy(dst, src, runs);
    } else {
        aicsim::CubeCopy(dst, src, runs);
    }
}

template <typename T>
AICSIM_INLINE void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyParams& runs,
                            const DataCopyEnhancedParams&)
{
    DataCopy(dst, src, runs);
}

template <typename T>
AICSIM_INLINE void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& runs,
                            const DataCopyEnhancedParams&)
{
    DataCopy(dst, src, runs);
}

template <typename T, typename U>
AICSIM_INLINE void BroadCastVecToMM(const LocalTensor<T>& dst, const LocalTensor<U>& src, int32_t blockCount,
                                    uint8_t blockLen, uint8_t srcGap, uint8_t dstGap)
{
    AICSIM_REQUIRE(AICSIM_CORE_COUPLED && aicsim::IS_INFERENCE, "BroadCastVecToMM");
    AICSIM_REQUIRE_TYPES_IF((aicsim::IS_ONE_OF<PrimT<T>, half, float, int32_t> && __is_same(PrimT<T>, PrimT<U>)),
                            "BroadCastVecToMM");
    AICSIM_RULE_RANGE("blockCount", blockCount, 1, 255);
    AICSIM_RULE_RANGE("blockLen", blockLen, 1, 255);
    broadcast_ub_to_cc(aicsim::Pointer(dst), aicsim::Pointer(src), blockCount, blockLen, srcGap, dstGap);
}

} // namespace AscendC
