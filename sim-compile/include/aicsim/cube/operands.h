// The enumerations that the cube's intrinsics take. Only aicsim/operands.h includes this file.
#pragma once
#include <stdint.h>

enum QuantMode_t {
    NoQuant = 0,
    F322F16 = 1,
    VREQ8 = 8,
    REQ8 = 9,
    VDEQF16 = 10,
    DEQF16 = 11,
    F322BF16 = 16,
    VQF322B8_PRE = 23,
    QF322B8_PRE = 24,
};

namespace aicsim {

enum class DeqMode : uint8_t { None, ByHalf, TableByHalf, ByWord, TableByWord };

} // namespace aicsim
