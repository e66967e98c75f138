// The device's narrow floating-point types, for host compilers that lack them. Arithmetic goes through float.
#pragma once

#include <cstdint>
#include <cstring>

#include "acl/acl_base.h"

namespace aicsim::host {

template <typename Format>
class NarrowFloat {
public:
    NarrowFloat() = default;
    template <typename T, typename = decltype(static_cast<float>(T()))>
    NarrowFloat(T value) : bits_(Format::Narrow(static_cast<float>(value)))
    {}

    operator float() const { return Format::Widen(bits_); }

    NarrowFloat& operator+=(float other) { return *this = float(*this) + other; }
    NarrowFloat& operator-=(float other) { return *this = float(*this) - other; }
    NarrowFloat& operator*=(float other) { return *this = float(*this) * other; }
    NarrowFloat& operator/=(float other) { return *this = float(*this) / other; }

private:
    uint16_t bits_;
};

struct Half {
    static uint16_t Narrow(float value) { return aclFloatToFloat16(value); }
    static float Widen(uint16_t bits) { return aclFloat16ToFloat(bits); }
};

struct Bfloat16 {
    static uint16_t Narrow(float value)
    {
        uint32_t bits;
        std::memcpy(&bits, &value, sizeof bits);
        const uint32_t roundedToEven = bits + 0x7fff + (bits >> 16 & 1);
        return static_cast<uint16_t>(value != value ? bits >> 16 | 0x40 : roundedToEven >> 16);
    }

    static float Widen(uint16_t bits)
    {
        const uint32_t wide = static_cast<uint32_t>(bits) << 16;
        float value;
        std::memcpy(&value, &wide, sizeof value);
        return value;
    }
};

} // namespace aicsim::host

using half = aicsim::host::NarrowFloat<aicsim::host::Half>;
using bfloat16_t = aicsim::host::NarrowFloat<aicsim::host::Bfloat16>;
