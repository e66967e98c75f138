// Calls that exchange rows and columns.
#pragma once
#include "aicsim/builtin/transpose.h"
#include "aicsim/vector/forms.h"

namespace AscendC {

enum class TransposeType : uint8_t {
    TRANSPOSE_TYPE_NONE,
    TRANSPOSE_NZ2ND_0213,
    TRANSPOSE_NZ2NZ_0213,
    TRANSPOSE_NZ2NZ_012_WITH_N,
    TRANSPOSE_NZ2ND_012_WITH_N,
    TRANSPOSE_NZ2ND_012_WITHOUT_N,
    TRANSPOSE_NZ2NZ_012_WITHOUT_N,
    TRANSPOSE_ND2ND_ONLY,
    TRANSPOSE_ND_UB_GM,
    TRANSPOSE_GRAD_ND_UB_GM,
    TRANSPOSE_ND2ND_B16,
    TRANSPOSE_NCHW2NHWC,
    TRANSPOSE_NHWC2NCHW,
};

struct TransposeParamsExt {
    uint16_t nSize, cSize, hSize, wSize;
    TransposeType transposeType;

    AICSIM_INLINE constexpr TransposeParamsExt(uint16_t nSize = 0, uint16_t cSize = 0, uint16_t hSize = 0,
                                               uint16_t wSize = 0,
                                               TransposeType transposeType = TransposeType::TRANSPOSE_ND2ND_B16)
        : nSize(nSize), cSize(cSize), hSize(hSize), wSize(wSize), transposeType(transposeType)
    {
    }
};

struct TransDataTo5HDParams {
    bool dstHighHalf, srcHighHalf;
    uint8_t repeatTimes;
    uint16_t dstRepStride, srcRepStride;

    AICSIM_INLINE constexpr TransDataTo5HDParams(bool dstHighHalf = false, bool srcHighHalf = false,
                                                 uint8_t repeatTimes = 1, uint16_t dstRepStride = 0,
                                                 uint16_t srcRepStride = 0)
        : dstHighHalf(dstHighHalf), srcHighHalf(srcHighHalf), repeatTimes(repeatTimes), dstRepStride(dstRepStride),
          srcRepStride(srcRepStride)
    {
    }
};

} // namespace AscendC

namespace aicsim {

template <typename T>
constexpr bool TRANSPOSES = HOLDS<T, int8_t, uint8_t, int16_t, uint16_t, half> ||
                            (AICSIM_HAS_EXTENDED_VECTOR && HOLDS<T, int32_t, uint32_t, float>);

template <typename T>
AICSIM_INLINE void CheckChannelMove(const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<T>& src,
                                    const AscendC::LocalTensor<uint8_t>& work,
                                    const AscendC::TransposeParamsExt& params, bool toChannelsLast)
{
    const uint64_t plane = uint64_t{params.hSize} * params.wSize;
    AICSIM_MUST(!IS_200I, "on 200i-500 `transposeType` must be `TRANSPOSE_ND2ND_B16`",
                "the product does not offer this `transposeType`", 0);
    AICSIM_FIELD_RANGE(params, cSize, 0, 4095);
    AICSIM_MUST((plane % BLOCK_LANES<T> == 0) & (plane <= 4095),
                "`hSize * wSize` must be at most 4095 and fill whole 32-byte blocks", "`hSize * wSize` is <x>", plane);
    if constexpr (IS_A2_OR_A3) {
        constexpr uint32_t size = sizeof(AscendC::PrimT<T>), tileBytes = size == 1 ? 1024 : 512;
        const uint64_t bytes = params.nSize * params.cSize * plane * size;
        const uint64_t tiles = params.cSize + 2 + (params.cSize - 1) * !toChannelsLast;
        const uint64_t workBytes = tiles * tileBytes * (bytes > 0);
        AICSIM_RULE_ROOM("sharedTmpBuffer", work, workBytes,
                         "`cSize + 2` tiles to NHWC and `2 * cSize + 1` to NCHW, of 512 bytes or 1024 for 8-bit types");
        AICSIM_RULE_APART("sharedTmpBuffer", work.MarkedAddress(), workBytes, "src", src.MarkedAddress(), bytes);
        AICSIM_RULE_APART("sharedTmpBuffer", work.MarkedAddress(), workBytes, "dst", dst.MarkedAddress(), bytes);
    }
}

template <typename T, typename Dst, typename Src>
AICSIM_INLINE void TransposeLists(Dst dst, Src src, const AscendC::TransDataTo5HDParams& params)
{
    AICSIM_REQUIRE_TYPES_IF(TRANSPOSES<T>, "TransDataTo5HD");
    TransposeRows<AscendC::PrimT<T>>(dst, src, params.repeatTimes, params.dstRepStride, params.srcRepStride,
                                     params.dstHighHalf, params.srcHighHalf);
}

} // namespace aicsim

namespace AscendC {

template <typename T>
AICSIM_INLINE void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src)
{
    AICSIM_REQUIRE_TYPE("Transpose", PrimT<T>, half, int16_t, uint16_t);
    AICSIM_VECTOR(vtranspose(aicsim::Pointer(dst), aicsim::Pointer(src)))
}

template <typename T>
AICSIM_INLINE void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                             const LocalTensor<uint8_t>& sharedTmpBuffer, const TransposeParamsExt& params)
{
    AICSIM_ACCEPT(Transpose with TransposeParamsExt, AICSIM_HAS_EXTENDED_VECTOR,
                  aicsim::TRANSPOSES<T> && (!aicsim::IS_200I || sizeof(PrimT<T>) == 2));
    if constexpr (aicsim::HAS_VECTOR_UNIT) {
        const uint32_t channels = params.cSize, plane = params.hSize * params.wSize;
        const bool toChannelsLast = params.transposeType == TransposeType::TRANSPOSE_NCHW2NHWC;
        if (toChannelsLast || params.transposeType == TransposeType::TRANSPOSE_NHWC2NCHW) {
            aicsim::CheckChannelMove(dst, src, sharedTmpBuffer, params, toChannelsLast);
            pipe_barrier(PIPE_V);
            aicsim_transpose(aicsim::Pointer(dst), aicsim::Pointer(src), params.nSize,
                             toChannelsLast ? channels : plane, toChannelsLast ? plane : channels);
        } else if (params.transposeType != TransposeType::TRANSPOSE_TYPE_NONE) {
            AICSIM_CHECK_ARGUMENT(params.transposeType == TransposeType::TRANSPOSE_ND2ND_B16,
                                  "Transpose: the chip does not offer this transposeType");
            AICSIM_LISTED_TYPE((aicsim::HOLDS<T, uint16_t>), "src", "uint16_t for `TRANSPOSE_ND2ND_B16`");
            AICSIM_RULE(AICSIM_WARNING("illegal-instruction"), (params.hSize == 16) & (params.wSize == 16),
                        "for `TRANSPOSE_ND2ND_B16`, `hSize` and `wSize` must be 16",
                        "`hSize` is <x> and `wSize` is <y>", params.hSize, params.wSize);
            vtranspose(aicsim::Pointer(dst), aicsim::Pointer(src));
        }
    }
}

template <typename T>
AICSIM_INLINE void TransDataTo5HD(const uint64_t* dstList, const uint64_t* srcList, const TransDataTo5HDParams& params)
{
    AICSIM_VECTOR(aicsim::TransposeLists<T>([&](uint32_t row) { return dstList[row]; },
                                            [&](uint32_t row) { return srcList[row]; }, params))
}

template <typename T>
AICSIM_INLINE void TransDataTo5HD(const LocalTensor<T>* dstList, const LocalTensor<T>* srcList,
                                  const TransDataTo5HDParams& params)
{
    AICSIM_VECTOR(aicsim::TransposeLists<T>([&](uint32_t row) { return dstList[row].MarkedAddress(); },
                                            [&](uint32_t row) { return srcList[row].MarkedAddress(); }, params))
}

// The chip's vector unit reads the lists, so they may be what it has just computed.
template <typename T>
AICSIM_INLINE void TransDataTo5HD(const LocalTensor<uint64_t>& dstList, const LocalTensor<uint64_t>& srcList,
                                  const TransDataTo5HDParams& params)
{
    AICSIM_VECTOR(aicsim::Order<PIPE_V, PIPE_S>();
                  aicsim::TransposeLists<T>([&](uint32_t row) { return dstList.GetValue(row); },
                                            [&](uint32_t row) { return srcList.GetValue(row); }, params))
}

} // namespace AscendC
