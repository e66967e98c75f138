// The matrix product and its modes.
#pragma once
#include "aicsim/builtin/control.h"
#include "aicsim/argument_rules.h"

namespace AscendC {

struct MmadParams {
    AICSIM_INLINE MmadParams() {}
    AICSIM_INLINE MmadParams(uint16_t m, uint16_t n, uint16_t k, bool isBias, int32_t fmOffset, bool enSsparse,
                             bool enWinogradA, bool enWinogradB)
        : m(m), n(n), k(k), isBias(isBias), fmOffset(fmOffset), enSsparse(enSsparse), enWinogradA(enWinogradA),
          enWinogradB(enWinogradB)
    {
    }
    AICSIM_INLINE MmadParams(uint16_t m, uint16_t n, uint16_t k, uint8_t unitFlag, bool cmatrixSource,
                             bool cmatrixInitVal)
        : m(m), n(n), k(k), unitFlag(unitFlag), cmatrixSource(cmatrixSource), cmatrixInitVal(cmatrixInitVal)
    {
    }

    uint16_t m = 0;
    uint16_t n = 0;
    uint16_t k = 0;
    bool isBias = false;
    int32_t fmOffset = 0;
    bool enSsparse = false;
    bool enWinogradA = false;
    bool enWinogradB = false;
    uint8_t unitFlag = 0;
    bool cmatrixSource = false;
    bool cmatrixInitVal = true;
    bool kDirectionAlign = false;
    bool disableGemv = false;
};

enum class HF32Mode { DISABLE, ENABLE };
enum class HF32TransMode { NEAREST_EVEN, NEAREST_ZERO };

} // namespace AscendC

namespace aicsim {

// Whether the cube multiplies A by B into C.
template <typename C, typename A, typename B>
constexpr bool CanMultiply()
{
    if (IS_ONE_OF<C, float>) {
        return __is_same(A, B) && (IS_ONE_OF<A, half> || (AICSIM_HAS_WIDE_CUBE && IS_ONE_OF<A, bfloat16_t, float>));
    }
    if (IS_ONE_OF<C, int32_t> && __is_same(A, B) && IS_ONE_OF<A, int8_t, int4b_t>) {
        return !IS_TRAINING || IS_ONE_OF<A, int8_t>;
    }
    // Only the first training chip has unsigned sums, for a product of two unsigned matrices.
    using Sum = std::conditional_t<IS_TRAINING && IS_ONE_OF<B, uint8_t>, uint32_t, int32_t>;
    const bool isUnsigned = IS_ONE_OF<A, uint8_t> && IS_ONE_OF<B, int8_t, uint8_t> && IS_ONE_OF<C, Sum>;
    return !AICSIM_HAS_WIDE_CUBE && (isUnsigned || (IS_ONE_OF<C, half> && __is_same(A, C) && __is_same(B, C)));
}

AICSIM_INLINE void CheckProductModes(const AscendC::MmadParams& shape)
{
    AICSIM_MUST((AICSIM_BIAS_BYTES > 0) | !shape.cmatrixSource,
                "on inference and training `cmatrixSource` must be false", "`cmatrixSource` is true", 0);
    AICSIM_MUST(!IS_200I | !shape.kDirectionAlign, "on 200i-500 `kDirectionAlign` must be false",
                "`kDirectionAlign` is true", 0);
    AICSIM_MUST(!IS_200I | (shape.unitFlag == 0), "on 200i-500 `unitFlag` must be 0", "`unitFlag` is <x>",
                shape.unitFlag);
    AICSIM_MUST(!shape.disableGemv | (shape.m != 1), "`disableGemv` must be false, because only later chips have it",
                "`disableGemv` is ignored, so the left matrix is read as one row", 0);
}

AICSIM_INLINE bool StartsFromZero(const AscendC::MmadParams& shape)
{
    return shape.cmatrixInitVal && !shape.isBias;
}

} // namespace aicsim

namespace AscendC {

template <typename T, typename U, typename S>
AICSIM_INLINE void Mmad(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter,
                        const MmadParams& shape)
{
    AICSIM_REQUIRE(AICSIM_L0C_BYTES, "Mmad");
    AICSIM_REQUIRE_TYPES_IF((aicsim::CanMultiply<PrimT<T>, PrimT<U>, PrimT<S>>()), "Mmad");
    if constexpr (aicsim::HAS_CUBE_UNIT) {
        if (!AICSIM_HAS_WIDE_CUBE && (shape.fmOffset || shape.enSsparse || shape.enWinogradA || shape.enWinogradB)) {
            AICSIM_HALT_UNIMPLEMENTED("Mmad with fmOffset, enSsparse or enWinograd");
        }
        aicsim::CheckProductModes(shape);
        mad(aicsim::SumsPointer(dst), aicsim::Pointer(fm), aicsim::Pointer(filter), shape.m, shape.k, shape.n,
            AICSIM_HAS_FIXPIPE ? shape.unitFlag : 0, shape.kDirectionAlign, shape.cmatrixSource,
            aicsim::StartsFromZero(shape));
    }
}

// A bias in L0C is the result's own old contents.
template <typename T, typename U, typename S, typename V>
AICSIM_INLINE void Mmad(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter,
                        const LocalTensor<V>& bias, const MmadParams& shape)
{
    AICSIM_REQUIRE(AICSIM_BIAS_BYTES, "Mmad with a bias");
    AICSIM_REQUIRE_TYPES_IF(__is_same(PrimT<T>, PrimT<V>) && !__is_same(PrimT<U>, int4b_t), "Mmad with a bias");
    if (aicsim::StartsFromZero(shape) || aicsim::MemoryOf(bias) == aicsim::Memory::L0c) {
        MmadParams plain = shape;
        plain.cmatrixSource = false;
        Mmad(dst, fm, filter, plain);
    } else if constexpr (aicsim::HAS_CUBE_UNIT) {
        aicsim::CheckProductModes(shape);
        mad_bias(aicsim::SumsPointer(dst), aicsim::Pointer(fm), aicsim::Pointer(filter), aicsim::Pointer(bias),
                 shape.m, shape.k, shape.n, shape.unitFlag, shape.kDirectionAlign);
    }
}

template <typename T = int32_t, typename U = int8_t>
AICSIM_INLINE void MmadWithSparse(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<U>& filter,
                                  const MmadParams& shape)
{
    AICSIM_REQUIRE(AICSIM_HAS_SPARSE_CUBE, "MmadWithSparse");
    AICSIM_REQUIRE_TYPES_IF(__is_same(PrimT<T>, int32_t) && __is_same(PrimT<U>, int8_t), "MmadWithSparse");
    if constexpr (aicsim::HAS_CUBE_UNIT) {
        AICSIM_SHOULD(!shape.kDirectionAlign, "in a sparse product `kDirectionAlign` must be false",
                      "`kDirectionAlign` is true, and is ignored", 0);
        mad_sp(aicsim::SumsPointer(dst), aicsim::Pointer(fm), aicsim::Pointer(filter), shape.m, shape.k, shape.n,
               shape.unitFlag, false, shape.cmatrixSource, aicsim::StartsFromZero(shape));
    }
}

template <typename Mode>
AICSIM_INLINE void SetHF32Mode(Mode mode)
{
    AICSIM_REQUIRE(AICSIM_HAS_WIDE_CUBE, "SetHF32Mode");
    if constexpr (aicsim::HAS_CUBE_UNIT) {
        aicsim_set_hf32(static_cast<bool>(mode));
        aicsim::NoteControlBit(aicsim::CONTROL_HF32, static_cast<bool>(mode));
    }
}

template <typename Mode>
AICSIM_INLINE void SetHF32TransMode(Mode mode)
{
    AICSIM_REQUIRE(AICSIM_HAS_WIDE_CUBE, "SetHF32TransMode");
    if constexpr (aicsim::HAS_CUBE_UNIT) {
        aicsim_set_hf32_ties_away(static_cast<bool>(mode));
        aicsim::NoteControlBit(aicsim::CONTROL_HF32_TIES_AWAY, static_cast<bool>(mode));
    }
}

// These choose the order in which one product visits its fractals. That changes no value, and the simulator's timing
// does not look inside an instruction.
AICSIM_LAZY AICSIM_INLINE void SetMMLayoutTransform(bool)
{
    AICSIM_REQUIRE(AICSIM_HAS_WIDE_CUBE, "SetMMLayoutTransform");
}

AICSIM_LAZY AICSIM_INLINE void SetMMRowMajor()
{
    AICSIM_REQUIRE(AICSIM_HAS_WIDE_CUBE, "SetMMRowMajor");
}

AICSIM_LAZY AICSIM_INLINE void SetMMColumnMajor()
{
    AICSIM_REQUIRE(AICSIM_HAS_WIDE_CUBE, "SetMMColumnMajor");
}

} // namespace AscendC
