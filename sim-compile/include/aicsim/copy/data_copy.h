// Copies of whole 32-byte blocks.
#pragma once
#include "aicsim/copy_params.h"

namespace aicsim {

// Copies that touch one of the cube's memories. aicsim/cube/copy.h defines them.
template <typename T>
void CubeCopy(const AscendC::LocalTensor<T>& dst, const AscendC::GlobalTensor<T>& src,
              const AscendC::DataCopyParams& params);
template <typename T>
void CubeCopy(const AscendC::GlobalTensor<T>& dst, const AscendC::LocalTensor<T>& src,
              const AscendC::DataCopyParams& params);
template <typename T, typename U>
void CubeCopy(const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<U>& src,
              const AscendC::DataCopyParams& params);
template <typename T, typename U>
void CubeCopy(const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<U>& src, uint32_t count);

// Not a refusal, because the vendor's own operators copy bfloat16_t on the products that cannot compute with it.
template <typename T>
AICSIM_INLINE void CheckCopiedType()
{
    AICSIM_LISTED(IS_KNOWN_TYPE<T>, "a copy of bfloat16_t", "a2, a3 and 200i-500");
}

// One burst of the whole blocks that `count` elements fill. The chip drops the rest without a word.
template <typename T, typename Tensor>
AICSIM_INLINE AscendC::DataCopyParams OneBurst(const Tensor& local, uint32_t count)
{
    const uint64_t bytes = BytesOf<AscendC::PrimT<T>>(count);
    if (__builtin_expect(bytes % AscendC::ONE_BLK_SIZE != 0, 0) && CoreHas(MemoryOf(local))) {
        aicsim_note_truncation(bytes, bytes - bytes % AscendC::ONE_BLK_SIZE);
    }
    return AscendC::DataCopyParams(1, bytes / AscendC::ONE_BLK_SIZE, 0, 0);
}

} // namespace aicsim

namespace AscendC {

template <typename T>
AICSIM_INLINE void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyParams& params)
{
    aicsim::CheckCopiedType<T>();
    if (aicsim::MemoryOf(dst) != aicsim::Memory::Ub) {
        aicsim::CubeCopy(dst, src, params);
    } else if constexpr (aicsim::HAS_VECTOR_UNIT) {
        copy_gm_to_ubuf(aicsim::Pointer(dst), aicsim::Pointer(src), 0, params.blockCount, params.blockLen,
                        params.srcStride, params.dstStride);
    }
}

template <typename T>
AICSIM_INLINE void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& params)
{
    aicsim::CheckCopiedType<T>();
    if (aicsim::MemoryOf(src) != aicsim::Memory::Ub) {
        if constexpr (aicsim::HAS_CUBE_UNIT) {
            aicsim::CubeCopy(dst, src, params);
        }
    } else if constexpr (aicsim::HAS_VECTOR_UNIT) {
        copy_ubuf_to_gm(aicsim::Pointer(dst), aicsim::Pointer(src), 0, params.blockCount, params.blockLen,
                        params.srcStride, params.dstStride);
    }
}

template <typename T, typename U>
AICSIM_INLINE void DataCopy(const LocalTensor<T>& dst, const LocalTensor<U>& src, const DataCopyParams& params)
{
    aicsim::CheckCopiedType<T>();
    if (aicsim::MemoryOf(dst) != aicsim::Memory::Ub || aicsim::MemoryOf(src) != aicsim::Memory::Ub) {
        aicsim::CubeCopy(dst, src, params);
    } else if constexpr (aicsim::HAS_VECTOR_UNIT) {
        AICSIM_MUST(!aicsim::IS_200I, "200i-500 has no `DataCopy` within UB: use `Copy`",
                    "`DataCopy` within UB is not available on this product", 0);
        AICSIM_MUST(sizeof(PrimT<T>) == sizeof(PrimT<U>), "within UB, `dst` and `src` must hold the same type",
                    "`DataCopy` within UB cannot convert its elements", 0);
        copy_ubuf_to_ubuf(aicsim::Pointer(dst), aicsim::Pointer(src), 0, params.blockCount, params.blockLen,
                          params.srcStride, params.dstStride);
    }
}

template <typename T>
AICSIM_INLINE void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, uint32_t count)
{
    DataCopy(dst, src, aicsim::OneBurst<T>(dst, count));
}

template <typename T>
AICSIM_INLINE void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count)
{
    DataCopy(dst, src, aicsim::OneBurst<T>(src, count));
}

template <typename T, typename U>
AICSIM_INLINE void DataCopy(const LocalTensor<T>& dst, const LocalTensor<U>& src, uint32_t count)
{
    const aicsim::Memory target = aicsim::MemoryOf(dst);
    if (target != aicsim::Memory::Bias && target != aicsim::Memory::Fixpipe) {
        DataCopy(dst, src, aicsim::OneBurst<U>(src, count));
    } else if constexpr (aicsim::HAS_CUBE_UNIT) {
        aicsim::CubeCopy(dst, src, count);
    }
}

} // namespace AscendC
