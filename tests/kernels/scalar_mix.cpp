// A seeded mix of scalar C++ with no undefined behaviour, so the scalar unit and the host must agree on every result.
// For the device it is a kernel; for the host it is a program that prints the same numbers.
#include <stdint.h>

#define OUT_OF_LINE __attribute__((noinline))

namespace {

using Half = _Float16;
constexpr int ROUNDS = 200;

template <typename To, typename From> To BitCast(From from)
{
    To to;
    __builtin_memcpy(&to, &from, sizeof to);
    return to;
}

// Draws operands, and folds results into a digest.
struct Mixer {
    uint64_t state;
    uint64_t digest = 0;

    uint64_t Random()
    {
        state = state * 6364136223846793005u + 1442695040888963407u;
        uint64_t mixed = (state ^ state >> 29) * 0xbf58476d1ce4e5b9u;
        return mixed ^ mixed >> 32;
    }

    // Often near a power of two, where the edge cases are.
    uint64_t Integer()
    {
        uint64_t choice = Random(), shift = choice >> 8 & 63;
        uint64_t value = choice & 1 ? Random() >> shift : (uint64_t(1) << shift) + (choice >> 16) % 3 - 1;
        return choice & 2 ? value : -value;
    }

    // Any bit pattern, or a value of ordinary size.
    template <typename Real> Real Number()
    {
        uint64_t choice = Random() % 4;
        return choice < 2 ? BitCast<Real>(choice ? Integer() : Random()) : Real(float(int16_t(Random())) / 64);
    }

    void Fold(uint64_t value) { digest = (digest << 7 | digest >> 57) * 0x9e3779b97f4a7c15u + value; }

    // Hosts differ in the bits of a NaN.
    template <typename Real> void FoldReal(Real value)
    {
        uint64_t bits = 0;
        __builtin_memcpy(&bits, &value, sizeof value);
        Fold(value == value ? bits : 1);
    }
};

template <typename Signed, typename Unsigned> OUT_OF_LINE void Arithmetic(Mixer& mixer)
{
    Unsigned a = mixer.Integer(), b = mixer.Integer();
    Signed x = a, y = b;
    mixer.Fold(Signed(a + b));
    mixer.Fold(Unsigned(a - b));
    mixer.Fold(Signed(uint64_t(a) * b));
    mixer.Fold(a / 10 + x % 7);
    mixer.Fold((a < b) + 2 * (x < y) + 4 * (a < 100) + 8 * (x < -5));
    mixer.Fold(a < b ? a : b);
    mixer.Fold(a < b ? b : a);
    mixer.Fold(x < y ? x : y);
    mixer.Fold(x < y ? y : x);
    if (b != 0) {
        mixer.Fold(a / b);
        mixer.Fold(Unsigned(~a) % b);
    }
    if (y != 0 && y != -1) {
        mixer.Fold(x / y);
        mixer.Fold(Signed(~x) % y);
    }
}

void Integers(Mixer& mixer)
{
    Arithmetic<int8_t, uint8_t>(mixer);
    Arithmetic<int16_t, uint16_t>(mixer);
    Arithmetic<int32_t, uint32_t>(mixer);
    Arithmetic<int64_t, uint64_t>(mixer);
    uint64_t a = mixer.Integer(), b = mixer.Integer();
    mixer.Fold(__uint128_t(a) * b >> 64);
    mixer.Fold(__int128_t(int64_t(a)) * int64_t(b) >> 64);
    mixer.Fold(__int128_t(int64_t(a)) * b >> 64);
    mixer.Fold((__uint128_t(a) << 64 | b) / (mixer.Integer() | 1));
}

template <typename Signed, typename Unsigned> OUT_OF_LINE void Shifts(Mixer& mixer)
{
    constexpr unsigned WIDTH = 8 * sizeof(Unsigned);
    Unsigned a = mixer.Integer(), b = mixer.Integer();
    unsigned count = mixer.Random() % WIDTH;
    const Unsigned results[] = {
        Unsigned(a << count), a >> count, Unsigned(Signed(a) >> count), a << 5, a >> 9, Unsigned(Signed(a) >> 13),
        a << count | a >> (-count % WIDTH), b >> count | b << (-count % WIDTH), a >> 11 | a << (WIDTH - 11),
        a & ~b, a | ~b, ~(a ^ b), a & 0x555, a | 0x123, a ^ 0x70f,
    };
    for (Unsigned result : results) {
        mixer.Fold(result);
    }
}

void Bits(Mixer& mixer)
{
    Shifts<int32_t, uint32_t>(mixer);
    Shifts<int64_t, uint64_t>(mixer);
    uint64_t wide = mixer.Integer();
    uint32_t narrow = mixer.Integer();
    mixer.Fold(wide ? __builtin_clzll(wide) << 8 | __builtin_ctzll(wide) : 1);
    mixer.Fold(narrow ? __builtin_clz(narrow) << 8 | __builtin_ctz(narrow) : 1);
    mixer.Fold(__builtin_popcountll(wide) << 8 | __builtin_popcount(narrow));
    mixer.Fold(__builtin_bswap64(wide) ^ __builtin_bswap32(narrow));
    mixer.Fold((wide + 2 * uint64_t(narrow)) ^ (wide + 4 * uint64_t(narrow)) ^ (wide + 8 * uint64_t(narrow)));
}

template <typename Real> OUT_OF_LINE void Reals(Mixer& mixer)
{
    Real a = mixer.Number<Real>(), b = mixer.Number<Real>();
    const Real results[] = {Real(a + b), Real(a - b), Real(a * b), Real(a / b), Real(-a), a < b ? a : b};
    for (Real result : results) {
        mixer.FoldReal(result);
    }
    mixer.Fold((a < b) + 2 * (a <= b) + 4 * (a == b));
    mixer.FoldReal(Real(__builtin_sqrt(__builtin_fabs(double(a)))));
    mixer.Fold(__builtin_isinf(double(a)) != 0);
}

void Floats(Mixer& mixer)
{
    Reals<float>(mixer);
    float a = mixer.Number<float>(), b = mixer.Number<float>(), c = mixer.Number<float>();
    mixer.FoldReal(__builtin_fmaf(a, b, c));
    mixer.FoldReal(__builtin_fmaf(-a, b, -c));
    mixer.FoldReal(__builtin_copysignf(a, b));
    const float whole[] = {__builtin_floorf(a), __builtin_ceilf(a), __builtin_truncf(a), __builtin_roundf(a)};
    for (float result : whole) {
        mixer.FoldReal(result);
    }
}

void Doubles(Mixer& mixer)
{
    Reals<double>(mixer);
    double a = mixer.Number<double>(), b = mixer.Number<double>(), c = mixer.Number<double>();
    mixer.FoldReal(__builtin_fma(a, b, -c));
    mixer.FoldReal(__builtin_fma(-a, b, a * b));
    mixer.FoldReal(__builtin_rint(a));
}

template <typename Real> OUT_OF_LINE void Convert(Mixer& mixer)
{
    Real real = mixer.Number<Real>();
    mixer.FoldReal(Half(real));
    mixer.FoldReal(float(real));
    mixer.FoldReal(double(real));
    mixer.Fold(double(real) > -2e9 && double(real) < 2e9 ? int32_t(real) : 0);
    mixer.Fold(double(real) > -1 && double(real) < 4e9 ? uint32_t(real) : 0);
    mixer.Fold(double(real) > -9e18 && double(real) < 9e18 ? int64_t(real) : 0);
    mixer.Fold(double(real) > -1 && double(real) < 18e18 ? uint64_t(real) : 0);
    uint64_t integer = mixer.Integer();
    const Real results[] = {Real(int32_t(integer)), Real(uint32_t(integer)), Real(int64_t(integer)), Real(integer)};
    for (Real result : results) {
        mixer.FoldReal(result);
    }
}

void Conversions(Mixer& mixer)
{
    Convert<Half>(mixer);
    Convert<float>(mixer);
    Convert<double>(mixer);
}

struct Record {
    int8_t small[37];
    int16_t medium[11];
    uint64_t large[40];
};

// Deep enough to make the stack grow several times.
OUT_OF_LINE uint64_t Descend(Record record, uint32_t depth)
{
    record.large[depth % 40] += record.small[depth % 37] * record.medium[depth % 11];
    return depth == 0 ? record.large[7] : Descend(record, depth - 1) * 3 + record.large[depth * 7 % 40];
}

void Calls(Mixer& mixer)
{
    Record record{};
    for (int index = 0; index < 40; ++index) {
        record.small[index % 37] = record.medium[index % 11] = record.large[index] = mixer.Random();
    }
    mixer.Fold(Descend(record, mixer.Random() % 24));
    void (*const table[])(Mixer&) = {Shifts<int32_t, uint32_t>, Reals<Half>, Convert<float>};
    table[mixer.Random() % 3](mixer);
}

void Switches(Mixer& mixer)
{
    static uint32_t visits[12];
    uint64_t value = mixer.Integer(), choice = mixer.Random() % 12;
    switch (choice) {
        case 0: value += mixer.Random(); break;
        case 1: value *= 77; [[fallthrough]];
        case 2: value ^= value >> 3; break;
        case 3: mixer.Fold("a table of characters"[value % 21]); break;
        case 4: value /= 3; break;
        case 5: return;
        case 6: value = mixer.Integer() - value; break;
        case 8: mixer.FoldReal(float(value)); break;
        case 9: value <<= 17; break;
        default: value = ~value;
    }
    mixer.Fold(value + ++visits[choice]);
}

constexpr void (*GROUPS[])(Mixer&) = {Integers, Bits, Floats, Doubles, Reals<Half>, Conversions, Calls, Switches};

// Gives `emit` one digest for each group of each seed.
template <typename Emit> void Mix(Emit emit)
{
    for (uint64_t seed = 0; seed < SEEDS; ++seed) {
        for (auto group : GROUPS) {
            Mixer mixer{seed};
            for (int round = 0; round < ROUNDS; ++round) {
                group(mixer);
            }
            emit(uint32_t(mixer.digest ^ mixer.digest >> 32));
        }
    }
}

} // namespace

#ifdef __NPU_ARCH__
extern "C" __global__ __aicore__ void scalar_mix(uint32_t* digests)
{
    Mix([&](uint32_t digest) { *digests++ = digest; });
}
#else
#include <stdio.h>

int main()
{
    Mix([](uint32_t digest) { printf("%u\n", digest); });
}
#endif
