// The data types, formats and status codes of operator host code.
#pragma once
#include <cstdint>
#include <vector>

#include "aicsim/operator/type_lists.h"

namespace ge {

using char_t = char;
using graphStatus = uint32_t;
using Status = uint32_t;

constexpr graphStatus GRAPH_SUCCESS = 0;
constexpr graphStatus GRAPH_FAILED = 0xFFFFFFFF;
constexpr graphStatus GRAPH_NULL_PTR = GRAPH_FAILED - 1;
constexpr graphStatus GRAPH_PARAM_INVALID = 50331649;
constexpr graphStatus GRAPH_PARAM_OUT_OF_RANGE = 50331650;
constexpr Status SUCCESS = GRAPH_SUCCESS;
constexpr Status FAILED = GRAPH_FAILED;
constexpr int64_t UNKNOWN_DIM = -1;
constexpr int64_t UNKNOWN_DIM_NUM = -2;
// Kernels can include this header too, and have no heap.
#ifndef __riscv
inline const std::vector<int64_t> UNKNOWN_SHAPE = {UNKNOWN_DIM};
inline const std::vector<int64_t> UNKNOWN_RANK = {UNKNOWN_DIM_NUM};
#endif
// The size of a type that is narrower than a byte is reported as this plus its bits.
constexpr int32_t kDataTypeSizeBitOffset = 1000;

#define AICSIM_ROW(name, number, bits) DT_##name = number,
enum DataType { AICSIM_DATA_TYPES(AICSIM_ROW) };
#undef AICSIM_ROW

#define AICSIM_ROW(name, number) FORMAT_##name = number,
enum Format { AICSIM_FORMATS(AICSIM_ROW) };
#undef AICSIM_ROW

} // namespace ge

namespace aicsim {

constexpr int BitsIn(ge::DataType type)
{
#define AICSIM_ROW(name, number, bits) type == number ? bits:
    return AICSIM_DATA_TYPES(AICSIM_ROW) 0;
#undef AICSIM_ROW
}

} // namespace aicsim

namespace ge {

inline int GetSizeByDataType(DataType type)
{
    const int bits = aicsim::BitsIn(type);
    return bits == 0 ? -1 : bits < 8 ? kDataTypeSizeBitOffset + bits : bits / 8;
}

inline int64_t GetSizeInBytes(int64_t count, DataType type)
{
    return count < 0 || aicsim::BitsIn(type) == 0 ? -1 : (count * aicsim::BitsIn(type) + 7) / 8;
}

inline const char* GetFormatName(Format format)
{
#define AICSIM_ROW(name, number) format == number ? #name:
    return AICSIM_FORMATS(AICSIM_ROW) "RESERVED";
#undef AICSIM_ROW
}

inline int32_t GetPrimaryFormat(int32_t format)
{
    return format & 0xff;
}

} // namespace ge
