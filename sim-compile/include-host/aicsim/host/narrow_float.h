// The device's narrow floating-point types, for host compilers that lack them. Arithmetic goes through float.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>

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
    static constexpr int MIN_EXPONENT = -14;
    static constexpr int FRACTION_BITS = 10;

    static uint16_t Narrow(float value)
    {
        const float size = std::fabs(value);
        const int sign = std::signbit(value) ? 0x8000 : 0;
        if (!(size < 65520)) {
            return sign | (size != size ? 0x7e00 : 0x7c00);
        }
        const int exponent = size < 0x1p-14f ? MIN_EXPONENT : std::ilogb(size);
        // The leading one, and any carry from rounding, land in the exponent field.
        const int steps = static_cast<int>(std::nearbyint(std::ldexp(size, FRACTION_BITS - exponent)));
        return sign | (((exponent - MIN_EXPONENT) << FRACTION_BITS) + steps);
    }

    static float Widen(uint16_t bits)
    {
        const int field = bits >> FRACTION_BITS & 31;
        const int fraction = bits & 0x3ff;
        const float size = field == 31  ? (fraction == 0 ? INFINITY : NAN)
                           : field == 0 ? std::ldexp(float(fraction), MIN_EXPONENT - FRACTION_BITS)
                                        : std::ldexp(float(fraction | 0x400), field - 1 + MIN_EXPONENT - FRACTION_BITS);
        return bits & 0x8000 ? -size : size;
    }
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
