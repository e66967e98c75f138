// The sizes of the hardware that both kernels and tiling functions use by name.
#pragma once
#include <cstdint>

namespace AscendC {

constexpr uint16_t ONE_BLK_SIZE = 32;
constexpr uint16_t ONE_REPEAT_BYTE_SIZE = 256;
constexpr uint8_t ONE_BYTE_BIT_SIZE = 8;
constexpr int32_t DEFAULT_BLK_NUM = 8;
constexpr int32_t DEFAULT_C0_SIZE = 32;
constexpr int32_t CUBE_MAX_SIZE = 256;
// The side of a fractal.
constexpr int32_t BLOCK_CUBE = 16;

} // namespace AscendC
