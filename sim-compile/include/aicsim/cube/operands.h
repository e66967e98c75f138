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
    VSHIFTS322S16 = 12,
    SHIFTS322S16 = 13,
    F322BF16 = 16,
    VQF322B8_PRE = 23,
    QF322B8_PRE = 24,
    // Only later chips have these, but sources for several chips name them. FixPipe refuses them.
    QF322F16_PRE = 25,
    VQF322F16_PRE = 26,
    QF322BF16_PRE = 27,
    VQF322BF16_PRE = 28,
    QS322BF16_PRE = 29,
    VQS322BF16_PRE = 30,
    QF322F32_PRE = 31,
    VQF322F32_PRE = 2,
};

namespace aicsim {

enum class DeqMode : uint8_t { None, ByHalf, TableByHalf, ByWord, TableByWord };

} // namespace aicsim
