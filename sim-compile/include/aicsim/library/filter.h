// Selections by a mask that has a whole element, or a bit, for each lane.
#pragma once
#include "aicsim/library/steps.h"

namespace AscendC {

struct SelectWithBytesMaskShapeInfo {
    uint32_t firstAxis = 0;
    uint32_t srcLastAxis = 0;
    uint32_t maskLastAxis = 0;
};

constexpr uint32_t DROPOUT_MODE_BYTE_MISALIGN = 1;
constexpr uint32_t DROPOUT_MODE_BYTE_ALIGN = 2;
constexpr uint32_t DROPOUT_MODE_BIT_ALIGN = 3;
constexpr uint32_t DROPOUT_MODE_BIT_MISALIGN = 4;

struct DropOutShapeInfo {
    uint32_t firstAxis = 0;
    uint32_t srcLastAxis = 0;
    uint32_t maskLastAxis = 0;
};

} // namespace AscendC

namespace aicsim::library {

// Keeps the lanes whose mask element stands in `relation` to zero, and gives the others `scalar`.
template <typename T, typename U, typename Shape>
void KeepByElements(Scratch scratch, Shape shape, T* dst, const T* src, const U* mask, CMPMODE relation, T scalar)
{
    using Mask = std::conditional_t<sizeof(U) == 1, uint8_t, std::conditional_t<sizeof(U) == 2, int16_t, int32_t>>;
    using Number = std::conditional_t<sizeof(U) == 4, float, half>;
    const bool isDense = shape.maskLastAxis == shape.srcLastAxis;
    const uint32_t rows = isDense ? 1 : shape.firstAxis, columns = shape.srcLastAxis * (isDense ? shape.firstAxis : 1);
    for (uint32_t row = 0; row < rows; row++) {
        InStrips<float>(scratch, 2, columns, [&](uint32_t first, Temporaries<float> t) {
            const auto numbers = reinterpret_cast<Number*>(t[0]);
            Cast(numbers, reinterpret_cast<const Mask*>(mask) + row * shape.maskLastAxis + first);
            Test(t[1], numbers, relation, 0);
            Keep(dst + row * columns + first, t[1], src + row * columns + first, scalar);
        });
    }
}

// Modes 1 and 2 have a byte a lane, and 3 and 4 a bit. In 1 and 4 the rows of the mask are padded.
template <typename T>
void DropOut(Scratch scratch, AscendC::DropOutShapeInfo shape, uint32_t mode, T* dst, const T* src, const uint8_t* mask,
             float keepProbability)
{
    if (mode == 0) {
        const uint32_t lanes = shape.srcLastAxis, bytes = shape.maskLastAxis;
        mode = bytes >= lanes ? 1 + (bytes == lanes) : 4 - (bytes * 8 == lanes);
    }
    AICSIM_MUST((keepProbability > 0) & (keepProbability <= 1), "`keepProb` must lie between 0 and 1",
                "`keepProb` is outside that range", 0, 0);
    AICSIM_SHOULD(keepProbability != 1, "`keepProb` must be below 1", "`keepProb` is 1", 0, 0);
    AICSIM_MUST(shape.maskLastAxis > 0, "`maskLastAxis` must be above 0", "`maskLastAxis` is 0", 0, 0);
    if (mode == 2) {
        shape.maskLastAxis = shape.srcLastAxis;
    }
    if (mode <= 2) {
        KeepByElements(scratch, shape, dst, src, mask, CMPMODE::NE, T(0));
    } else {
        const uint32_t rows = mode == 3 ? 1 : shape.firstAxis,
                       columns = shape.srcLastAxis * (mode == 3 ? shape.firstAxis : 1);
        aicsim_count_mask(columns);
        for (uint32_t row = 0; row < rows; row++) {
            Keep(dst + row * columns, mask + row * shape.maskLastAxis, src + row * columns, 0);
        }
    }
    aicsim_count_mask(shape.firstAxis * shape.srcLastAxis);
    Muls(dst, dst, 1 / keepProbability);
}

} // namespace aicsim::library

namespace AscendC {

#define AICSIM_FILTER_RULES(dstName, srcName)                                            \
    const uint64_t all = uint64_t{info.firstAxis} * info.srcLastAxis;                    \
    AICSIM_MAY_SHARE((dstName, dst, all), (srcName, src, all));                          \
    AICSIM_SCRATCH_APART(false, ONE_BLK_SIZE, (dstName, dst, all), (srcName, src, all)); \
    aicsim::UseReservedUb(AICSIM_SPLIT_CORES)

// A mask element of zero picks the first operand.
#define AICSIM_BYTES_MASK_CALL(name, relation, ...)                                                              \
    AICSIM_SCRATCH_CALL(name, (typename T, typename U, bool isReuseMask = true),                                 \
                        (AICSIM_TENSOR(T) dst, __VA_ARGS__, AICSIM_TENSOR(U) mask),                              \
                        (const SelectWithBytesMaskShapeInfo& info), AICSIM_ACCEPT_FLOATS(name);                  \
                        AICSIM_REQUIRE_TYPES_IF((aicsim::HOLDS<U, bool, int8_t, uint8_t> ||                      \
                                                 aicsim::HOLDS_INTEGERS<U>), #name);                             \
                        AICSIM_WHOLE_BLOCKS("srcLastAxis", T, info.srcLastAxis);                                 \
                        AICSIM_MUST((info.maskLastAxis % 16 == 0) &                                              \
                                          (info.maskLastAxis % aicsim::BLOCK_LANES<U> == 0),                     \
                                      "`maskLastAxis` must be a multiple of 16 that fills whole 32-byte blocks", \
                                      "`maskLastAxis` is <x>", info.maskLastAxis, 0);                            \
                        AICSIM_MUST(info.maskLastAxis >= info.srcLastAxis,                                       \
                                    "`maskLastAxis` must be at least `srcLastAxis`",                             \
                                    "`maskLastAxis` is <x> and `srcLastAxis` <y>", info.maskLastAxis,            \
                                    info.srcLastAxis);                                                           \
                        AICSIM_FILTER_RULES(dst, srcTensor);                                                     \
                        lib::KeepByElements(scratch, info, aicsim::Pointer(dst), aicsim::Pointer(src),           \
                                            aicsim::Pointer(mask), CMPMODE::relation, scalar))

AICSIM_BYTES_MASK_CALL(Select, EQ, AICSIM_TENSOR(T) src, PrimT<T> scalar)
AICSIM_BYTES_MASK_CALL(Select, NE, PrimT<T> scalar, AICSIM_TENSOR(T) src)
AICSIM_BYTES_MASK_CALL(SelectWithBytesMask, EQ, AICSIM_TENSOR(T) src, PrimT<T> scalar)
AICSIM_BYTES_MASK_CALL(SelectWithBytesMask, NE, PrimT<T> scalar, AICSIM_TENSOR(T) src)

AICSIM_SCRATCH_CALL(DropOut, (typename T, bool isInitBitMode = false, uint32_t dropOutMode = 0),
                    (AICSIM_TENSOR(T) dst, AICSIM_TENSOR(T) src, AICSIM_TENSOR(uint8_t) mask),
                    (float keepProb, const DropOutShapeInfo& info), AICSIM_ACCEPT_FLOATS(DropOut);
                    AICSIM_REQUIRE(dropOutMode <= DROPOUT_MODE_BIT_MISALIGN, "DropOut with this dropOutMode");
                    AICSIM_FILTER_RULES(dstLocal, srcLocal);
                    lib::DropOut(scratch, info, dropOutMode, aicsim::Pointer(dst), aicsim::Pointer(src),
                                 aicsim::Pointer(mask), keepProb))

} // namespace AscendC
