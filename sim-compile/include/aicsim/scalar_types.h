// The element types that the vendor's compiler has built in.
#pragma once
#include <stddef.h>
#include <stdint.h>

// Unlike _Float16, this type promotes to float, so overloads on float and int stay unambiguous. Passing it by value
// needs -fnative-half-arguments-and-returns.
using half = __fp16;
// There is no direct conversion between this type and half: go through float.
using bfloat16_t = __bf16;
using float16_t = half;
using float32_t = float;

namespace AscendC {

// A four-bit integer. Tensors pack two into a byte; a single value takes a whole one.
struct int4b_t {
    int4b_t() = default;
    constexpr int4b_t(int32_t value) : storage(value & 0xf) {}
    constexpr operator int32_t() const { return (storage ^ 8) - 8; }

    uint8_t storage;
};

// Generic kernels name these types of later chips in their traits. Here they are only bytes.
using fp8_e8m0_t = uint8_t;
using fp4x2_e2m1_t = uint8_t;

} // namespace AscendC
