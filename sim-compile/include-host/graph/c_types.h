// The data types and formats under the names that host and kernel can share.
#pragma once
#include "aicsim/operator/type_lists.h"

#define AICSIM_ROW(name, number, bits) C_DT_##name = number,
enum C_DataType { AICSIM_DATA_TYPES(AICSIM_ROW) };
#undef AICSIM_ROW

#define AICSIM_ROW(name, number) C_FORMAT_##name = number,
enum C_Format { AICSIM_FORMATS(AICSIM_ROW) };
#undef AICSIM_ROW
