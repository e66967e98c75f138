// The parameters of the moves out of L0C through FixPipe.
#pragma once
#include "aicsim/base.h"

namespace AscendC {

enum class CO2Layout : uint8_t { NZ, ROW_MAJOR, COLUMN_MAJOR };

struct FixpipeConfig {
    CO2Layout format;
    bool isToUB = false;
};

inline constexpr FixpipeConfig CFG_NZ{CO2Layout::NZ};
inline constexpr FixpipeConfig CFG_ROW_MAJOR{CO2Layout::ROW_MAJOR};

struct FixpipeParamsV220 {
    AICSIM_INLINE FixpipeParamsV220() {}
    AICSIM_INLINE FixpipeParamsV220(uint16_t nSize, uint16_t mSize, uint16_t srcStride, uint32_t dstStride, bool reluEn,
                                    QuantMode_t quantPre = NoQuant, int64_t deqScalar = 0, uint16_t ndNum = 1,
                                    uint16_t srcNdStride = 0, uint16_t dstNdStride = 0, uint8_t unitFlag = 0)
        : nSize(nSize), mSize(mSize), srcStride(srcStride), dstStride(dstStride), reluEn(reluEn), quantPre(quantPre),
          deqScalar(deqScalar), ndNum(ndNum), srcNdStride(srcNdStride), dstNdStride(dstNdStride), unitFlag(unitFlag)
    {
    }

    uint16_t nSize = 0;
    uint16_t mSize = 0;
    uint16_t srcStride = 0;
    uint32_t dstStride = 0;
    bool reluEn = false;
    QuantMode_t quantPre = NoQuant;
    uint64_t deqScalar = 0;
    uint16_t ndNum = 1;
    uint16_t srcNdStride = 0;
    uint16_t dstNdStride = 0;
    uint8_t unitFlag = 0;
    bool isChannelSplit = false;
};

using FixpipeParamsM300 = FixpipeParamsV220;

struct QuantParams {
    AICSIM_INLINE QuantParams(QuantMode_t quantPre = NoQuant, uint64_t deqScalar = 0)
        : quantPre(quantPre), deqScalar(deqScalar)
    {
    }

    QuantMode_t quantPre;
    uint64_t deqScalar;
};

struct Nz2NdParams {
    AICSIM_INLINE Nz2NdParams(bool nz2ndEn = false, uint16_t ndNum = 1, uint16_t srcNdStride = 0,
                              uint16_t dstNdStride = 0, uint16_t originalNSize = 0)
        : nz2ndEn(nz2ndEn), ndNum(ndNum), srcNdStride(srcNdStride), dstNdStride(dstNdStride),
          originalNSize(originalNSize)
    {
    }

    bool nz2ndEn;
    uint16_t ndNum;
    uint16_t srcNdStride;
    uint16_t dstNdStride;
    uint16_t originalNSize;
};

// The older form, in bursts of one strip of fractals. `burstLen` counts the source's blocks, and the strides are gaps.
template <typename T = int32_t>
struct FixpipeParams {
    AICSIM_INLINE FixpipeParams(uint16_t cburstNum = 0, uint16_t burstLen = 1, uint16_t srcStride = 0,
                                uint32_t dstStride = 0)
        : cburstNum(cburstNum), burstLen(burstLen), srcStride(srcStride), dstStride(dstStride)
    {
    }

    uint16_t cburstNum;
    uint16_t burstLen;
    uint16_t srcStride;
    uint32_t dstStride;
    QuantParams quantParams;
    bool reluEn = false;
    Nz2NdParams nz2ndParams;
    uint8_t unitFlag = 0;
};

struct DataCopyCO12DstParams {
    AICSIM_INLINE DataCopyCO12DstParams() {}
    AICSIM_INLINE DataCopyCO12DstParams(uint16_t nSize, uint16_t mSize, uint32_t dstStride, uint16_t srcStride,
                                        QuantMode_t quantPre, uint8_t reluPre, bool channelSplit, bool nz2ndEn)
        : nSize(nSize), mSize(mSize), dstStride(dstStride), srcStride(srcStride), quantPre(quantPre), reluPre(reluPre),
          channelSplit(channelSplit), nz2ndEn(nz2ndEn)
    {
    }

    uint8_t sid = 0;
    uint16_t nSize = 0;
    uint16_t mSize = 0;
    uint32_t dstStride = 0;
    uint16_t srcStride = 0;
    uint8_t unitFlag = 0;
    uint8_t clipReluPre = 0;
    uint8_t eltWiseOp = 0;
    QuantMode_t quantPre = NoQuant;
    uint8_t reluPre = 0;
    bool channelSplit = false;
    bool nz2ndEn = false;
};

} // namespace AscendC
