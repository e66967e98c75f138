// Undocumented names from the vendor's library that public kernels rely on.
#pragma once
#include "aicsim/copy/data_copy_pad.h"
#include "aicsim/core.h"
#include "aicsim/cube/cube.h"
#include "aicsim/library/softmax.h"
#include "aicsim/vector/vector.h"

namespace AscendC {

class AscendCUtils {
public:
    AICSIM_INLINE static constexpr int32_t GetC0Size() { return DEFAULT_C0_SIZE; }
    AICSIM_INLINE static constexpr int32_t GetC0Count(int32_t elementBytes) { return DEFAULT_C0_SIZE / elementBytes; }
    AICSIM_INLINE static constexpr int32_t GetBitSize(int32_t bytes) { return bytes * ONE_BYTE_BIT_SIZE; }
    AICSIM_INLINE static int64_t GetRsvdCnt() { return get_rsvd_cnt(); }
    AICSIM_INLINE static void ResetMask() { AscendC::ResetMask(); }

    template <typename T>
    AICSIM_INLINE static void SetMaskCount()
    {
        AscendC::SetMaskCount();
    }

    template <typename T>
    AICSIM_INLINE static void SetMaskNorm()
    {
        AscendC::SetMaskNorm();
    }

    template <typename T, bool isSetMask = true, typename... Words>
    AICSIM_INLINE static void SetMask(Words... mask)
    {
        if constexpr (isSetMask) {
            SetVectorMask<T>(mask...);
        }
    }

    // With 1, floats overflow to infinity; with 0, they saturate.
    AICSIM_LAZY AICSIM_INLINE static void SetOverflow(uint64_t keepsInfinity)
    {
        const uint64_t others = get_ctrl() & ~aicsim::CONTROL_KEEPS_INFINITY;
        set_ctrl(keepsInfinity != 0 ? others | aicsim::CONTROL_KEEPS_INFINITY : others);
    }
};

template <typename T>
AICSIM_INLINE void DataCopyPadGm2UBImpl(T* dst, const T* src, const DataCopyExtParams& params,
                                        const DataCopyPadExtParams<T>& pad)
{
    aicsim::CopyPadded(dst, src, params, pad);
}

template <typename T>
AICSIM_INLINE void DataCopyPadUB2GMImpl(T* dst, const T* src, const DataCopyExtParams& params)
{
    aicsim::CopyExactly(dst, src, params);
}

template <typename T>
AICSIM_INLINE void DataCopyGM2UBImpl(T* dst, const T* src, const DataCopyParams& p)
{
    AICSIM_VECTOR(copy_gm_to_ubuf(dst, src, 0, p.blockCount, p.blockLen, p.srcStride, p.dstStride))
}

template <typename T>
AICSIM_INLINE void DataCopyUB2GMImpl(T* dst, const T* src, const DataCopyParams& p)
{
    AICSIM_VECTOR(copy_ubuf_to_gm(dst, src, 0, p.blockCount, p.blockLen, p.srcStride, p.dstStride))
}

template <typename T>
AICSIM_INLINE void TransDataTo5HDImpl(T* const* dstList, T* const* srcList, const TransDataTo5HDParams& params)
{
    AICSIM_VECTOR(aicsim::TransposeLists<T>([&](uint32_t row) { return reinterpret_cast<uint64_t>(dstList[row]); },
                                            [&](uint32_t row) { return reinterpret_cast<uint64_t>(srcList[row]); },
                                            params))
}

template <typename T, typename U>
AICSIM_INLINE void CastImpl(T* dst, U* src, RoundMode roundMode, uint32_t count)
{
    constexpr UnaryRepeatParams dense{1, 1, aicsim::DENSE_STRIDE<T, U>, aicsim::DENSE_STRIDE<U, T>};
    AICSIM_COUNTED(true, count, aicsim::IssueCast(dst, src, roundMode, 1, dense))
}

template <typename T, typename U, bool isSetMask = true>
AICSIM_INLINE void CastImpl(T* dst, U* src, RoundMode roundMode, aicsim::LaneMask mask, uint8_t repeatTime,
                            const UnaryRepeatParams& params)
{
    using Lane = aicsim::Wider<T, U>;
    AICSIM_MASKED(isSetMask, Lane, mask, aicsim::IssueCast(dst, src, roundMode, repeatTime, params))
}

template <typename T, bool isSetMask = true>
AICSIM_INLINE void DuplicateImpl(T* dst, const aicsim::Exactly<T>& scalar, int32_t count)
{
    AICSIM_REQUIRE_TYPES_IF(aicsim::HOLDS_WORDS<T>, "Duplicate");
    AICSIM_COUNTED(isSetMask, count, vector_dup(dst, scalar, 1, 1, 0, 8, 0))
}

// These use the mask that is set.
#define AICSIM_BLOCK_REDUCTION(name, type)                                                                          \
    template <typename T>                                                                                           \
    AICSIM_INLINE void name(T* dst, T* src, int32_t repeatTime, int32_t dstRepStride, int32_t srcBlkStride,         \
                            int32_t srcRepStride)                                                                   \
    {                                                                                                               \
        AICSIM_REQUIRE_TYPES_IF(aicsim::REDUCES<T>, "ReduceDataBlock (BlockReduce)");                               \
        AICSIM_VECTOR(aicsim::ReduceEachBlock<type>(dst, src, aicsim::CheckedRepeats(repeatTime), dstRepStride,     \
                                                    srcBlkStride, srcRepStride))                                    \
    }

AICSIM_BLOCK_REDUCTION(BlockReduceSumIntrinsicsImpl, ReduceType::SUM)
AICSIM_BLOCK_REDUCTION(BlockReduceMaxIntrinsicsImpl, ReduceType::MAX)
AICSIM_BLOCK_REDUCTION(BlockReduceMinIntrinsicsImpl, ReduceType::MIN)
#undef AICSIM_BLOCK_REDUCTION

// These take what the documented call takes.
#define AICSIM_SECOND_NAME(name)                                                       \
    template <typename T, typename... Rest>                                            \
    AICSIM_INLINE void name##Impl(const LocalTensor<T>& first, const Rest&... rest)    \
    {                                                                                  \
        name(first, rest...);                                                          \
    }

AICSIM_SECOND_NAME(LoadData)
AICSIM_SECOND_NAME(Mmad)
AICSIM_SECOND_NAME(SetFixPipeConfig)
#undef AICSIM_SECOND_NAME

AICSIM_LAZY AICSIM_INLINE void SetNdParaImpl(uint64_t config)
{
    using aicsim::PartOf;
    SetFixpipeNz2ndFlag(PartOf<uint16_t>(config, 0), PartOf<uint16_t>(config, 1), PartOf<uint16_t>(config, 2));
}

constexpr SoftMaxTiling SoftMaxFlashV2TilingFuncImpl(uint32_t rows, uint32_t columns, uint32_t dataTypeSize1,
                                                     uint32_t dataTypeSize2, uint32_t localWorkSpaceSize, bool = false,
                                                     bool = false, bool = false, bool = false)
{
    return aicsim::library::SoftMaxTilingFor(rows, columns, dataTypeSize1, dataTypeSize2, localWorkSpaceSize);
}

// This block's share of a parameter that is cut into equal parts of `blockLength` elements.
template <typename T>
AICSIM_INLINE GM_ADDR ParamOffset(GM_ADDR parameter, uint64_t blockLength)
{
    return parameter + GetBlockIdx() * blockLength * sizeof(T);
}

// Keeps the compiler from moving loads and stores across it.
AICSIM_INLINE void Barrier() { asm volatile("" ::: "memory"); }

} // namespace AscendC

// Kernels define a variable of this type to tell the vendor's runtime how to address GM past L2.
struct OpSystemRunCfg {
    uint64_t l2Cacheoffset;
};

// Tells the vendor's build that the kernel's results do not vary.
#define ENABLE_DETERMINISTIC()
