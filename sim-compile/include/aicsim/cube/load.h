// LoadData for whole fractals, and constant fills.
#pragma once
#include "aicsim/argument_rules.h"

namespace aicsim {

// The types that LoadData moves as whole fractals. Four-bit elements only leave L1.
template <typename T, bool fromL1>
constexpr bool LOADS_FRACTALS = IS_ONE_OF<T, int4b_t> ? fromL1 && (IS_A2_OR_A3 || IS_INFERENCE)
                                                      : IS_KNOWN_TYPE<T> && sizeof(T) <= (AICSIM_HAS_WIDE_CUBE ? 4 : 2);

template <typename Params>
AICSIM_INLINE void CheckFractalLoad(const Params& load, bool fromGm, Memory target)
{
    AICSIM_MUST(!fromGm | !load.ifTranspose, "`ifTranspose` must be false in a load from GM",
                "`ifTranspose` is true, but a load from GM does not transpose", 0);
    AICSIM_SHOULD((load.addrMode == 0) | (target == Memory::L1), "`addrMode` must be 0 except from GM to L1",
                  "`addrMode` is <x>", load.addrMode);
    AICSIM_MUST(!IS_TRAINING | (load.dstGap == 0) | (load.repeatTimes <= 1) | (target != Memory::L1),
                "on training `dstGap` must be 0 from GM to L1", "`dstGap` is <x>", load.dstGap);
}

} // namespace aicsim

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
    AICSIM_REQUIRE_TYPES_IF((aicsim::LOADS_FRACTALS<PrimT<T>, true>), "LoadData");
    if constexpr (aicsim::HAS_CUBE_UNIT) {
        aicsim::CheckFractalLoad(load, false, aicsim::MemoryOf(dst));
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
    AICSIM_REQUIRE_TYPES_IF((aicsim::LOADS_FRACTALS<PrimT<T>, false>), "LoadData from GM");
    if constexpr (aicsim::HAS_CUBE_UNIT) {
        aicsim::CheckFractalLoad(load, true, aicsim::MemoryOf(dst));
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
    AICSIM_REQUIRE_TYPES_IF(sizeof(PrimT<T>) < 8, "LoadDataWithTranspose");
    if constexpr (aicsim::HAS_CUBE_UNIT) {
        AICSIM_LISTED_TYPE((!aicsim::IS_ONE_OF<PrimT<T>, int16_t, uint16_t>), "src", "half or bfloat16_t, at 16 bits");
        AICSIM_MUST((aicsim::BITS_OF<PrimT<T>> > 4) | (aicsim::MemoryOf(dst) == aicsim::Memory::L0b),
                    "int4b_t can be transposed only into L0B", "`dst` holds int4b_t and is not in L0B", 0);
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
    AICSIM_REQUIRE_TYPES_IF(__is_same(PrimT<T>, int8_t) && __is_same(PrimT<U>, uint8_t), "LoadDataWithSparse");
    if constexpr (aicsim::HAS_CUBE_UNIT) {
        AICSIM_MUST(!load.ifTranspose, "a sparse load cannot transpose", "`ifTranspose` is true, and is ignored", 0);
        load_cbuf_to_cb_sp(aicsim::Pointer(dst), aicsim::Pointer(src), aicsim::Pointer(idx), load.startIndex,
                           load.repeatTimes);
    }
}

template <typename T, typename U = PrimT<T>>
AICSIM_INLINE void Fill(const LocalTensor<T>& dst, const InitConstValueParams<U>& fill)
{
    AICSIM_REQUIRE(AICSIM_L0A_BYTES, "Fill");
    constexpr bool isListed = AICSIM_HAS_WIDE_CUBE  ? sizeof(U) == 2 || sizeof(U) == 4
                              : aicsim::IS_TRAINING ? aicsim::IS_ONE_OF<U, half>
                                                    : aicsim::IS_ONE_OF<U, half, int16_t, uint16_t>;
    AICSIM_REQUIRE_TYPES_IF(__is_same(PrimT<T>, U) && isListed, "Fill");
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
