// LoadData in its image-to-column forms, and the registers that they read.
#pragma once
#include "aicsim/argument_rules.h"

namespace aicsim {

AICSIM_INLINE void SetImageShape(uint16_t l1H, uint16_t l1W, const uint8_t* padList, bool isLeft)
{
    const uint64_t pads = padList[0] | padList[1] << 8 | padList[2] << 16 | uint32_t{padList[3]} << 24;
    const uint64_t config = l1W | uint64_t{l1H} << 16 | pads << 32;
    if constexpr (HAS_CUBE_UNIT) {
        AICSIM_RULE_RANGE("l1H", l1H, 0, 32767);
        AICSIM_RULE_RANGE("l1W", l1W, 0, 32767);
        isLeft ? set_fmatrix(config) : set_fmatrix_b(config);
    }
}

template <typename T>
AICSIM_INLINE void SetImagePadding(T value)
{
    constexpr uint32_t bits = BITS_OF<T> < 32 ? BITS_OF<T> : 32;
    constexpr uint32_t lane = ~uint32_t{0} >> (32 - bits);
    if constexpr (HAS_CUBE_UNIT) {
        set_padding((BitsOf(value) & lane) * (~uint32_t{0} / lane));
    }
}

} // namespace aicsim

namespace aicsim {

// The padding on the four sides of a feature map, given as an array, a pointer or a list.
struct Pads {
    AICSIM_INLINE Pads(uint8_t left = 0, uint8_t right = 0, uint8_t top = 0, uint8_t bottom = 0)
        : sides{left, right, top, bottom}
    {
    }
    template <typename Byte>
    AICSIM_INLINE Pads(Byte* list) : Pads(list[0], list[1], list[2], list[3])
    {
    }
    AICSIM_INLINE uint8_t operator[](int side) const { return sides[side]; }

    uint8_t sides[4];
};

} // namespace aicsim

namespace AscendC {

struct IsResetLoad3dConfig {
    AICSIM_INLINE constexpr IsResetLoad3dConfig(bool isSetFMatrix = true, bool isSetPadding = true)
        : isSetFMatrix(isSetFMatrix), isSetPadding(isSetPadding)
    {
    }

    bool isSetFMatrix;
    bool isSetPadding;
};

inline constexpr IsResetLoad3dConfig IS_RESER_LOAD3D_DEFAULT_CONFIG{true, true};

enum class FmatrixMode : uint8_t { FMATRIX_LEFT, FMATRIX_RIGHT };

template <typename T>
struct LoadData3DParamsV1 {
    AICSIM_INLINE LoadData3DParamsV1() {}
    AICSIM_INLINE LoadData3DParamsV1(aicsim::Pads pads, uint16_t l1H, uint16_t l1W, uint16_t c1Index,
                                     uint8_t fetchFilterW, uint8_t fetchFilterH, int16_t leftTopW, int16_t leftTopH,
                                     uint8_t strideW, uint8_t strideH, uint8_t filterW, uint8_t filterH,
                                     uint8_t dilationFilterW, uint8_t dilationFilterH, uint8_t jumpStride,
                                     uint8_t repeatMode, uint8_t repeatTime, uint8_t cSize, T padValue)
        : padList{pads[0], pads[1], pads[2], pads[3]}, l1H(l1H), l1W(l1W), c1Index(c1Index),
          fetchFilterW(fetchFilterW), fetchFilterH(fetchFilterH), leftTopW(leftTopW), leftTopH(leftTopH),
          strideW(strideW), strideH(strideH), filterW(filterW), filterH(filterH), dilationFilterW(dilationFilterW),
          dilationFilterH(dilationFilterH), jumpStride(jumpStride), repeatMode(repeatMode), repeatTime(repeatTime),
          cSize(cSize), padValue(padValue)
    {
    }

    uint8_t padList[PAD_SIZE] = {};
    uint16_t l1H = 0, l1W = 0, c1Index = 0;
    uint8_t fetchFilterW = 0, fetchFilterH = 0;
    int16_t leftTopW = 0, leftTopH = 0;
    uint8_t strideW = 0, strideH = 0, filterW = 0, filterH = 0, dilationFilterW = 0, dilationFilterH = 0;
    uint8_t jumpStride = 0, repeatMode = 0, repeatTime = 0, cSize = 0;
    T padValue{};
};

template <typename T>
struct LoadData3DParamsV2 {
    AICSIM_INLINE LoadData3DParamsV2() {}
    AICSIM_INLINE LoadData3DParamsV2(aicsim::Pads pads, uint16_t l1H, uint16_t l1W, uint16_t channelSize,
                                     uint16_t kExtension, uint16_t mExtension, uint16_t kStartPt, uint16_t mStartPt,
                                     uint8_t strideW, uint8_t strideH, uint8_t filterW, uint8_t filterH,
                                     uint8_t dilationFilterW, uint8_t dilationFilterH, bool enTranspose, bool enSmallK,
                                     T padValue, bool filterSizeW = false, bool filterSizeH = false,
                                     bool fMatrixCtrl = false)
        : padList{pads[0], pads[1], pads[2], pads[3]}, l1H(l1H), l1W(l1W), channelSize(channelSize),
          kExtension(kExtension), mExtension(mExtension), kStartPt(kStartPt), mStartPt(mStartPt), strideW(strideW),
          strideH(strideH), filterW(filterW), filterH(filterH), dilationFilterW(dilationFilterW),
          dilationFilterH(dilationFilterH), enTranspose(enTranspose), enSmallK(enSmallK), padValue(padValue),
          filterSizeW(filterSizeW), filterSizeH(filterSizeH), fMatrixCtrl(fMatrixCtrl)
    {
    }

    uint8_t padList[PAD_SIZE] = {};
    uint16_t l1H = 0, l1W = 0, channelSize = 0, kExtension = 0, mExtension = 0, kStartPt = 0, mStartPt = 0;
    uint8_t strideW = 1, strideH = 1, filterW = 1, filterH = 1, dilationFilterW = 1, dilationFilterH = 1;
    bool enTranspose = false, enSmallK = false;
    T padValue{};
    bool filterSizeW = false, filterSizeH = false, fMatrixCtrl = false;
};

struct LoadData3DParamsV2Pro {
    AICSIM_INLINE LoadData3DParamsV2Pro() {}
    AICSIM_INLINE LoadData3DParamsV2Pro(uint16_t channelSize, bool enTranspose, bool enSmallK, bool filterSizeW,
                                        bool filterSizeH, bool fMatrixCtrl, uint64_t extConfig, uint64_t filterConfig)
        : channelSize(channelSize), enTranspose(enTranspose), enSmallK(enSmallK), filterSizeW(filterSizeW),
          filterSizeH(filterSizeH), fMatrixCtrl(fMatrixCtrl), extConfig(extConfig), filterConfig(filterConfig)
    {
    }

    uint16_t channelSize = 0;
    bool enTranspose = false, enSmallK = false, filterSizeW = false, filterSizeH = false, fMatrixCtrl = false;
    uint64_t extConfig = 0;
    uint64_t filterConfig = 0x010101010101;
};

struct LoadDataRepeatParam {
    AICSIM_INLINE LoadDataRepeatParam(uint16_t repeatStride = 0, uint8_t repeatTime = 1, uint8_t repeatMode = 0)
        : repeatStride(repeatStride), repeatTime(repeatTime), repeatMode(repeatMode)
    {
    }

    uint16_t repeatStride;
    uint8_t repeatTime;
    uint8_t repeatMode;
};

AICSIM_INLINE void SetFmatrix(uint16_t l1H, uint16_t l1W, const uint8_t padList[PAD_SIZE], const FmatrixMode& mode)
{
    AICSIM_LISTED(!aicsim::IS_TRAINING, "`SetFmatrix`", "products after training");
    aicsim::SetImageShape(l1H, l1W, padList, mode == FmatrixMode::FMATRIX_LEFT);
}

AICSIM_INLINE void Load3DSetFMatrixCal(uint16_t l1H, uint16_t l1W, const uint8_t padList[PAD_SIZE])
{
    SetFmatrix(l1H, l1W, padList, FmatrixMode::FMATRIX_LEFT);
}

template <typename T>
AICSIM_INLINE void SetLoadDataPaddingValue(const T padValue)
{
    AICSIM_LISTED(!aicsim::IS_TRAINING, "`SetLoadDataPaddingValue`", "products after training");
    AICSIM_LISTED_TYPE(sizeof(T) <= (AICSIM_HAS_WIDE_CUBE ? 4 : 2) && aicsim::IS_KNOWN_TYPE<T>, "padValue",
                       "a type that the cube can load");
    aicsim::SetImagePadding(padValue);
}

AICSIM_LAZY AICSIM_INLINE void SetLoadDataRepeat(const LoadDataRepeatParam& repeat)
{
    AICSIM_REQUIRE(AICSIM_HAS_WIDE_CUBE, "SetLoadDataRepeat");
    if constexpr (aicsim::HAS_CUBE_UNIT) {
        AICSIM_FIELD_RANGE(repeat, repeatMode, 0, 1);
        set_l3d_rpt(repeat.repeatStride | uint64_t{repeat.repeatTime} << 16 | uint64_t{repeat.repeatMode} << 24);
    }
}

AICSIM_INLINE void SetLoadDataBoundary(uint32_t boundaryValue)
{
    AICSIM_LISTED(aicsim::IS_A2_OR_A3 || aicsim::IS_INFERENCE, "`SetLoadDataBoundary`", "a2, a3 and inference");
    if constexpr (aicsim::HAS_CUBE_UNIT) {
        AICSIM_MUST(!aicsim::IS_A2_OR_A3 | (boundaryValue == 0) | (boundaryValue >= 1024),
                    "on a2 and a3, `boundaryValue` must be 0 or at least 1024",
                    "`boundaryValue` is <x>", boundaryValue);
        set_l1_3d_size(boundaryValue);
    }
}

} // namespace AscendC

namespace aicsim {

template <const AscendC::IsResetLoad3dConfig& config, typename Params>
AICSIM_INLINE void SetFeatureMap(const Params& load)
{
    if constexpr (config.isSetFMatrix) {
        SetImageShape(load.l1H, load.l1W, load.padList, true);
    }
    if constexpr (config.isSetPadding) {
        SetImagePadding(load.padValue);
    }
}

template <typename T>
AICSIM_INLINE void CheckPatchStrip(const AscendC::LoadData3DParamsV1<T>& load)
{
    AICSIM_FIELD_RANGE(load, c1Index, 0, 4095);
    AICSIM_FIELD_RANGE(load, fetchFilterW, 0, 254);
    AICSIM_FIELD_RANGE(load, fetchFilterH, 0, 254);
    AICSIM_FIELD_RANGE(load, leftTopW, -255, 32767);
    AICSIM_FIELD_RANGE(load, leftTopH, -255, 32767);
    AICSIM_FIELD_RANGE(load, strideW, 1, 63);
    AICSIM_FIELD_RANGE(load, strideH, 1, 63);
    AICSIM_FIELD_RANGE(load, filterW, 1, 255);
    AICSIM_FIELD_RANGE(load, filterH, 1, 255);
    AICSIM_FIELD_RANGE(load, dilationFilterW, 1, 255);
    AICSIM_FIELD_RANGE(load, dilationFilterH, 1, 255);
    AICSIM_FIELD_RANGE(load, repeatMode, 0, 1);
    AICSIM_FIELD_RANGE(load, repeatTime, 1, 255);
    AICSIM_FIELD_RANGE(load, cSize, 0, 1);
    AICSIM_STRIDE_RANGE(load.repeatTime > 1, load, jumpStride, 1, 127);
}

template <typename T>
AICSIM_INLINE void CheckPatches(uint8_t strideW, uint8_t strideH, uint16_t mStartPt, uint16_t channelSize,
                                bool enSmallK)
{
    if constexpr (HAS_CUBE_UNIT) {
        AICSIM_RULE_RANGE("strideW", strideW, 0, 63);
        AICSIM_RULE_RANGE("strideH", strideH, 0, 63);
        AICSIM_RULE_RANGE("mStartPt", mStartPt, 0, 32767);
        AICSIM_SHOULD(!enSmallK, "`enSmallK` must be false", "`enSmallK` is true, and is ignored", 0);
        const uint32_t rest = channelSize % CountOf<T>(AscendC::ONE_BLK_SIZE), least = BITS_OF<T> == 4 ? 8 : 4;
        AICSIM_MUST(((rest & (rest - 1)) == 0) & (rest % least == 0),
                    "past whole blocks, `channelSize` must leave 0, 4, 8 or 16 channels, or 0, 8, 16 or 32 of int4b_t",
                    "`channelSize` is <x>", channelSize);
    }
}

template <typename T, typename... Operands>
AICSIM_INLINE void LoadPatches(const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<T>& src, Operands... rest)
{
    using Element = AscendC::PrimT<T>;
    AICSIM_REQUIRE(AICSIM_L0A_BYTES && !IS_TRAINING, "LoadData with LoadData3DParamsV2");
    AICSIM_REQUIRE_TYPES_IF((IS_ONE_OF<Element, int4b_t, int8_t, uint8_t, half> ||
                             (AICSIM_HAS_WIDE_CUBE && IS_ONE_OF<Element, bfloat16_t, int32_t, uint32_t, float>)),
                            "LoadData with LoadData3DParamsV2");
    if constexpr (HAS_CUBE_UNIT) {
        MemoryOf(dst) == Memory::L0b ? img2colv2_cbuf_to_cb(Pointer(dst), Pointer(src), rest...)
                                     : img2colv2_cbuf_to_ca(Pointer(dst), Pointer(src), rest...);
    }
}

template <typename T, typename... Operands>
AICSIM_INLINE void LoadPatchStrip(const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<T>& src,
                                  Operands... rest)
{
    AICSIM_REQUIRE(AICSIM_L0A_BYTES && !AICSIM_HAS_WIDE_CUBE, "LoadData with LoadData3DParamsV1");
    AICSIM_REQUIRE_TYPE("LoadData with LoadData3DParamsV1", AscendC::PrimT<T>, int8_t, uint8_t, half);
    MemoryOf(dst) == Memory::L0b ? img2col_cbuf_to_cb(Pointer(dst), Pointer(src), rest...)
                                 : img2col_cbuf_to_ca(Pointer(dst), Pointer(src), rest...);
}

} // namespace aicsim

namespace AscendC {

template <typename T, const IsResetLoad3dConfig& config = IS_RESER_LOAD3D_DEFAULT_CONFIG, typename U = PrimT<T>>
AICSIM_INLINE void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData3DParamsV1<U>& load)
{
    aicsim::SetFeatureMap<config>(load);
    aicsim::CheckPatchStrip(load);
    aicsim::LoadPatchStrip(dst, src, load.fetchFilterW, load.fetchFilterH, load.leftTopW, load.leftTopH, load.c1Index,
                           load.strideW, load.strideH, load.filterW, load.filterH, load.dilationFilterW,
                           load.dilationFilterH, load.jumpStride, load.repeatMode, load.repeatTime, load.cSize);
}

template <typename T, const IsResetLoad3dConfig& config = IS_RESER_LOAD3D_DEFAULT_CONFIG, typename U = PrimT<T>>
AICSIM_INLINE void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData3DParamsV2<U>& load)
{
    aicsim::SetFeatureMap<config>(load);
    aicsim::CheckPatches<PrimT<T>>(load.strideW, load.strideH, load.mStartPt, load.channelSize, load.enSmallK);
    aicsim::LoadPatches(dst, src, load.kExtension, load.mExtension, load.kStartPt, load.mStartPt, load.strideW,
                        load.strideH, load.filterW, load.filterH, load.dilationFilterW, load.dilationFilterH,
                        load.filterSizeW, load.filterSizeH, load.enTranspose, load.fMatrixCtrl, load.channelSize);
}

template <typename T>
AICSIM_INLINE void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData3DParamsV2Pro& load)
{
    const auto window = [&](int index) { return aicsim::PartOf<uint16_t>(load.extConfig, index); };
    const auto filter = [&](int index) { return aicsim::PartOf<uint8_t>(load.filterConfig, index); };
    aicsim::CheckPatches<PrimT<T>>(filter(0), filter(1), window(3), load.channelSize, load.enSmallK);
    aicsim::LoadPatches(dst, src, window(0), window(1), window(2), window(3), filter(0), filter(1), filter(2),
                        filter(3), filter(4), filter(5), load.filterSizeW, load.filterSizeH, load.enTranspose,
                        load.fMatrixCtrl, load.channelSize);
}

} // namespace AscendC
