// The shape that a tensor may carry.
#pragma once
#include "aicsim/refuse.h"

namespace AscendC {

constexpr uint8_t K_MAX_DIM = 8;

enum class DataFormat : uint8_t { ND, NZ, NCHW, NC1HWC0, NHWC, NCDHW, NDC1HWC0, FRACTAL_Z_3D };

struct ShapeInfo {
    constexpr ShapeInfo() = default;

    constexpr ShapeInfo(uint8_t dims, const uint32_t extents[], uint8_t originalDims, const uint32_t originalExtents[],
                        DataFormat format)
        : shapeDim(dims), originalShapeDim(originalDims), dataFormat(format)
    {
        AICSIM_CHECK_ARGUMENT(dims <= K_MAX_DIM && originalDims <= K_MAX_DIM, "ShapeInfo holds at most 8 dimensions");
        for (uint8_t i = 0; i < dims; ++i) {
            shape[i] = extents[i];
        }
        for (uint8_t i = 0; i < originalDims; ++i) {
            originalShape[i] = originalExtents[i];
        }
    }

    constexpr ShapeInfo(uint8_t dims, const uint32_t extents[], DataFormat format = DataFormat::ND)
        : ShapeInfo(dims, extents, dims, extents, format)
    {
    }

    uint8_t shapeDim = 0;
    uint8_t originalShapeDim = 0;
    uint32_t shape[K_MAX_DIM] = {};
    uint32_t originalShape[K_MAX_DIM] = {};
    DataFormat dataFormat = DataFormat::ND;
};

inline int GetShapeSize(const ShapeInfo& info)
{
    int size = 1;
    for (uint8_t i = 0; i < info.shapeDim; ++i) {
        size *= info.shape[i];
    }
    return size;
}

} // namespace AscendC

namespace aicsim {

// Few kernels use shapes, so a tensor holds only an index into this table and stays cheap to copy. Index 0 is no shape.
class ShapeTable {
public:
    static const AscendC::ShapeInfo& At(uint8_t index) { return shapes[index]; }

    static uint8_t IndexOf(const AscendC::ShapeInfo& info)
    {
        for (uint32_t index = last; index > 0; --index) {
            if (Equal(shapes[index], info)) {
                return index;
            }
        }
        if (last == UINT8_MAX) {
            AICSIM_HALT_UNIMPLEMENTED("SetShapeInfo with more than 255 different shapes");
        }
        shapes[++last] = info;
        return last;
    }

private:
    static bool Equal(const AscendC::ShapeInfo& a, const AscendC::ShapeInfo& b)
    {
        bool equal = a.shapeDim == b.shapeDim && a.originalShapeDim == b.originalShapeDim;
        for (uint8_t i = 0; equal && i < AscendC::K_MAX_DIM; ++i) {
            equal = a.shape[i] == b.shape[i] && a.originalShape[i] == b.originalShape[i];
        }
        return equal && a.dataFormat == b.dataFormat;
    }

    static inline AscendC::ShapeInfo shapes[UINT8_MAX + 1];
    static inline uint8_t last;
};

} // namespace aicsim
