// The tiling structs of the high-level API, which host and device share byte for byte.
#pragma once
#include "aicsim/library/tiling_structs.h"
#include "aicsim/matmul/cube_tiling.h"

// The tiling whose bytes these are, for kernels that are specialised ahead of time.
#if __has_builtin(__builtin_bit_cast)
template <typename T>
constexpr T convert_from_bytes(const uint8_t* bytes)
{
    struct {
        uint8_t bytes[sizeof(T)];
    } copy{};
    for (size_t index = 0; index < sizeof(T); ++index) {
        copy.bytes[index] = bytes[index];
    }
    return __builtin_bit_cast(T, copy);
}
#endif
