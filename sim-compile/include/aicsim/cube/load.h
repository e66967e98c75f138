// LoadData for whole fractals, and constant fills.
#pragma once
#include "aicsim/base.h"

namespace AscendC {

struct LoadData2DParams {
    AICSIM_INLINE LoadData2DParams() {}
    AICSIM_INLINE LoadData2DParams(uint16_t startIndex, uint8_t repeatTimes, uint16_t srcStride, uint8_t sid,
                                   uint16_t dstGap, bool ifTranspose, uint8_t addrMode)
        : startIndex(startIndex), repeatTimes(repeatTimes), srcStride(srcStride), sid(sid), dstGap(dstGap),
          ifTranspose(ifTranspose), addrMode(addrMode)
    {
    }

    uint16_t startIndex = 0;
    uint8_t repeatTimes = 0;
    uint16_t srcStride = 0;
    uint8_t sid = 0;
    uint16_t dstGap = 0;
    bool ifTranspose = false;
    uint8_t addrMode = 0;
};

using LoadData2dParams = LoadData2DParams;

struct LoadData2dTransposeParams {
    AICSIM_INLINE LoadData2dTransposeParams() {}
    AICSIM_INLINE LoadData2dTransposeParams(uint16_t startIndex, uint8_t repeatTimes, uint16_t srcStride,
                                            uint16_t dstGap, uint16_t dstFracGap, uint8_t addrMode = 0)
        : startIndex(startIndex), repeatTimes(repeatTimes), srcStride(srcStride), dstGap(dstGap),
          dstFracGap(dstFracGap), addrMode(addrMode)
    {
    }

    uint16_t startIndex = 0;
    uint8_t repeatTimes = 0;
    uint16_t srcStride = 0;
    uint16_t dstGap = 0;
    uint16_t dstFracGap = 0;
    uint8_t addrMode = 0;
};

// Only later chips load with these, but sources for several chips name them.
struct LoadData2DParamsV2 {
    uint32_t mStartPosition = 0;
    uint32_t kStartPosition = 0;
    uint16_t mStep = 0;
    uint16_t kStep = 0;
    int32_t srcStride = 0;
    uint16_t dstStride = 0;
    bool ifTranspose = false;
    uint8_t sid = 0;
};

template <typename T>
struct InitConstValueParams {
    AICSIM_INLINE InitConstValueParams() {}
    AICSIM_INLINE InitConstValueParams(uint16_t repeatTimes, T initValue)
        : repeatTimes(repeatTimes), initValue(initValue)
    {
    }
    AICSIM_INLINE InitConstValueParams(uint16_t repeatTimes, uint16_t blockNum, uint16_t dstGap, T initValue)
        : repeatTimes(repeatTimes), blockNum(blockNum), dstGap(dstGap), initValue(initValue)
    {
    }

    uint16_t repeatTimes = 0;
    uint16_t blockNum = 0;
    uint16_t dstGap = 0;
    T initValue{};
};

template <typename T>
AICSIM_INLINE void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData2DParams& load)
{
    AICSIM_REQUIRE(AICSIM_L0A_BYTES, "LoadData");
    if constexpr (aicsim::HAS_CUBE_UNIT) {
        const auto *to = aicsim::Pointer(dst), *from = aicsim::Pointer(src);
        if (aicsim::MemoryOf(dst) == aicsim::Memory::L0b) {
            load_cbuf_to_cb(to, from, load.startIndex, load.repeatTimes, load.srcStride, load.dstGap, 0,
                            load.ifTranspose, load.addrMode);
        } else {
            load_cbuf_to_ca(to, from, load.startIndex, load.repeatTimes, load.srcStride, load.dstGap, 0,
                            load.ifTranspose, load.addrMode);
        }
    }
}

template <typename T>
AICSIM_INLINE void LoadData(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const LoadData2DParams& load)
{
    AICSIM_REQUIRE(AICSIM_L0A_BYTES, "LoadData");
    if constexpr (aicsim::HAS_CUBE_UNIT) {
        const auto *to = aicsim::Pointer(dst), *from = aicsim::Pointer(src);
        const uint16_t start = load.startIndex, stride = load.srcStride;
        if (aicsim::MemoryOf(dst) == aicsim::Memory::L0a) {
            load_gm_to_ca(to, from, start, load.repeatTimes, stride, load.dstGap, 0, false, load.addrMode);
        } else if (aicsim::MemoryOf(dst) == aicsim::Memory::L0b) {
            load_gm_to_cb(to, from, start, load.repeatTimes, stride, load.dstGap, 0, false, load.addrMode);
        } else {
            load_gm_to_cbuf(to, from, start, load.repeatTimes, stride, load.dstGap, 0, false, load.addrMode);
        }
    }
}

template <typename T, typename Source>
AICSIM_INLINE void LoadData(const LocalTensor<T>&, const Source&, const LoadData2DParamsV2&)
{
    AICSIM_REQUIRE(false, "LoadData with LoadData2DParamsV2");
}

template <typename T>
AICSIM_INLINE void LoadDataWithTranspose(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                         const LoadData2dTransposeParams& load)
{
    AICSIM_REQUIRE(AICSIM_HAS_WIDE_CUBE, "LoadDataWithTranspose");
    if constexpr (aicsim::HAS_CUBE_UNIT) {
        const auto *to = aicsim::Pointer(dst), *from = aicsim::Pointer(src);
        if (aicsim::MemoryOf(dst) == aicsim::Memory::L0b) {
            load_cbuf_to_cb_transpose(to, from, load.startIndex, load.repeatTimes, load.srcStride, load.dstGap,
                                      load.addrMode, load.dstFracGap);
        } else {
            load_cbuf_to_ca_transpose(to, from, load.startIndex, load.repeatTimes, load.srcStride, load.dstGap,
                                      load.addrMode, load.dstFracGap);
        }
    }
}

template <typename T = int8_t, typename U = uint8_t>
AICSIM_INLINE void LoadDataWithSparse(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<U>& idx,
                                      const LoadData2DParams& load)
{
    AICSIM_REQUIRE(AICSIM_HAS_SPARSE_CUBE, "LoadDataWithSparse");
    AICSIM_REQUIRE_TYPE("LoadDataWithSparse", PrimT<T>, int8_t);
    if constexpr (aicsim::HAS_CUBE_UNIT) {
        load_cbuf_to_cb_sp(aicsim::Pointer(dst), aicsim::Pointer(src), aicsim::Pointer(idx), load.startIndex,
                           load.repeatTimes);
    }
}

template <typename T, typename U = PrimT<T>>
AICSIM_INLINE void Fill(const LocalTensor<T>& dst, const InitConstValueParams<U>& fill)
{
    AICSIM_REQUIRE(AICSIM_L0A_BYTES, "Fill");
    AICSIM_REQUIRE_TYPES_IF(__is_same(PrimT<T>, U) && (sizeof(U) == 2 || (sizeof(U) == 4 && AICSIM_HAS_WIDE_CUBE)),
                            "Fill");
    if constexpr (aicsim::HAS_CUBE_UNIT) {
        const aicsim::Memory memory = aicsim::MemoryOf(dst);
        // Older cubes fill one fractal in each repeat, with no gap.
        const uint16_t oneFractal = memory == aicsim::Memory::L1 ? BLOCK_CUBE : 1;
        const uint16_t length = AICSIM_HAS_WIDE_CUBE ? fill.blockNum : oneFractal;
        const uint16_t gap = AICSIM_HAS_WIDE_CUBE ? fill.dstGap : 0;
        if (memory == aicsim::Memory::L0a) {
            create_ca_matrix(aicsim::Pointer(dst), fill.repeatTimes, length, gap, fill.initValue);
        } else if (memory == aicsim::Memory::L0b) {
            create_cb_matrix(aicsim::Pointer(dst), fill.repeatTimes, length, gap, fill.initValue);
        } else {
            create_cbuf_matrix(aicsim::Pointer(dst), fill.repeatTimes, length, gap, fill.initValue);
        }
    }
}

template <typename T, typename U = PrimT<T>>
AICSIM_INLINE void InitConstValue(const LocalTensor<T>& dst, const InitConstValueParams<U>& fill)
{
    Fill(dst, fill);
}

} // namespace AscendC
