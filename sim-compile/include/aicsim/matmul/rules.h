// What the reference allows a Matmul object to be, and to be given.
#pragma once
#include "aicsim/library/rules.h"
#include "aicsim/matmul/job.h"

// `call` is for products with separate cube and vector cores.
#define AICSIM_MATMUL_SPLIT_CALL(call) AICSIM_REQUIRE(AICSIM_SPLIT_CORES, "Matmul::" call)

#define AICSIM_MATMUL_NOT_DUAL(call)                                                                         \
    AICSIM_REQUIRE(!ToMatmulConfig(CONFIG).enableMixDualMaster, "Matmul::" call " with enableMixDualMaster")

// The configuration may compile a call out. That certainly loses it when it travels as a message.
#define AICSIM_MATMUL_ENABLED(call, isEnabled, option)                                                             \
    AICSIM_RULE_GRADED("illegal-instruction", SENDS, isEnabled, "`" call "` needs " option " in the MatmulConfig", \
                       "the MatmulConfig leaves out `" call "`", 0, 0)
#define AICSIM_MATMUL_OPTION(call, option)                                      \
    AICSIM_MATMUL_ENABLED(call, ToMatmulConfig(CONFIG).option, "`" #option "`")
#define AICSIM_MATMUL_MODE(call, mode)                                                                            \
    AICSIM_MATMUL_ENABLED(call, (ToMatmulConfig(CONFIG).iterateMode & mode) != 0, "an `iterateMode` with " #mode)

namespace aicsim::matmul {

// The 200I/500 A2, whose Matmul has the fewest options.
constexpr bool IS_BASIC = !AICSIM_SPLIT_CORES && AICSIM_HAS_FIXPIPE;

template <typename T, typename Out>
constexpr bool GivesResult()
{
    if (IS_ONE_OF<T, int8_t>) {
        return IS_ONE_OF<Out, int32_t, half> || (IS_ONE_OF<Out, int8_t> && !IS_BASIC);
    }
    if (IS_ONE_OF<T, int4b_t>) {
        return AICSIM_SPLIT_CORES && IS_ONE_OF<Out, int32_t, half>;
    }
    const bool isQuantised = IS_ONE_OF<Out, int8_t> && sizeof(T) == 2 && AICSIM_SPLIT_CORES;
    return IS_ONE_OF<T, half, bfloat16_t, float> &&
           (IS_ONE_OF<Out, float, half> || (AICSIM_HAS_BFLOAT16 && IS_ONE_OF<Out, bfloat16_t>) || isQuantised);
}

template <typename Type>
constexpr bool IS_FACTOR_FORMAT = Type::format == CubeFormat::ND || Type::format == CubeFormat::NZ ||
                                  Type::format == CubeFormat::ND_ALIGN ||
                                  (AICSIM_SPLIT_CORES &&
                                   (Type::format == CubeFormat::VECTOR || Type::format == CubeFormat::SCALAR));

template <typename Type>
constexpr bool IS_FACTOR_POSITION = AICSIM_SPLIT_CORES || Type::pos == AscendC::TPosition::GM ||
                                    (!IS_BASIC && MemoryOf(Type::pos) == Memory::Ub);

// Generic kernels hold objects that they never use, so this is for one that computes.
template <class A, class B, class C, const auto& CONFIG, class Callbacks>
AICSIM_INLINE void RefuseUnlistedKinds()
{
    constexpr MatmulConfig config = ToMatmulConfig(CONFIG);
    constexpr bool isNz = C::format == CubeFormat::NZ;
    AICSIM_REQUIRE_TYPES_IF((!AICSIM_HAS_MATMUL || GivesResult<typename A::T, typename C::T>()), "Matmul");
    AICSIM_REQUIRE(IS_FACTOR_FORMAT<A> && IS_FACTOR_FORMAT<B>, "Matmul with a factor in this CubeFormat");
    AICSIM_REQUIRE(IS_FACTOR_POSITION<A> && IS_FACTOR_POSITION<B>, "Matmul with a factor at this TPosition");
    AICSIM_REQUIRE(C::format == CubeFormat::ND || isNz || (C::format == CubeFormat::ND_ALIGN && !IS_BASIC),
                   "Matmul with a result in this CubeFormat");
    AICSIM_REQUIRE(C::pos != AscendC::TPosition::CO1 || (AICSIM_SPLIT_CORES && isNz && sizeof(typename C::T) == 4),
                   "Matmul with this result in CO1");
    AICSIM_REQUIRE(!IS_BASIC || !(config.doMultiDataLoad || config.doSpecialMDL), "Matmul with the MDL template");
    AICSIM_REQUIRE(!config.doBasicBlock || (AICSIM_SPLIT_CORES && BITS_OF<typename A::T> >= 16),
                   "Matmul with doBasicBlock and these types");
    AICSIM_REQUIRE(AICSIM_SPLIT_CORES || !(A::ibShare || B::ibShare || config.enableMixDualMaster),
                   "Matmul with IBSHARE or enableMixDualMaster");
    AICSIM_REQUIRE(AICSIM_SPLIT_CORES || !config.isPartialOutput, "Matmul with isPartialOutput");
    AICSIM_REQUIRE(AICSIM_SPLIT_CORES || config.scheduleType == ScheduleType::INNER_PRODUCT,
                   "Matmul with OUTER_PRODUCT");
    AICSIM_REQUIRE(AICSIM_SPLIT_CORES || config.isBiasBatch, "Matmul without isBiasBatch");
    AICSIM_REQUIRE(!config.isEnableChannelSplit || (AICSIM_SPLIT_CORES && isNz && IS_ONE_OF<typename C::T, float>),
                   "Matmul with isEnableChannelSplit and this result");
    AICSIM_REQUIRE(!config.isCO1Shared, "Matmul with isCO1Shared");
    AICSIM_REQUIRE((AICSIM_SPLIT_CORES || std::is_same_v<Callbacks, AscendC::MatmulCallBackFunc<>>),
                   "Matmul with callbacks");
}

template <typename Type>
constexpr bool FITS_LAYOUT =
    Type::format != CubeFormat::NZ || (Type::layout != LayoutMode::BSNGD && Type::layout != LayoutMode::SBNGD);

template <class A, class B, class C, const auto& CONFIG>
AICSIM_INLINE void RefuseUnlistedBatches()
{
    constexpr MatmulConfig config = ToMatmulConfig(CONFIG);
    AICSIM_MATMUL_NOT_DUAL("IterateBatch");
    AICSIM_REQUIRE(!IS_BASIC, "Matmul::IterateBatch");
    AICSIM_REQUIRE(!config.doMultiDataLoad && !config.doSpecialMDL, "Matmul::IterateBatch with the MDL template");
    AICSIM_REQUIRE_TYPES_IF(BITS_OF<typename A::T> >= 8 && sizeof(typename C::T) > 1, "Matmul::IterateBatch");
    AICSIM_REQUIRE(FITS_LAYOUT<A> && FITS_LAYOUT<B> && FITS_LAYOUT<C>, "Matmul::IterateBatch of NZ in BSNGD or SBNGD");
    AICSIM_REQUIRE(AICSIM_SPLIT_CORES || A::layout == LayoutMode::NORMAL || A::layout == LayoutMode::NONE,
                   "Matmul::IterateBatch with this LayoutMode");
}

// `own` is M for the left factor and N for the right one.
template <typename Type, const auto& CONFIG>
AICSIM_INLINE void CheckFactor(const Factor& factor, uint32_t own, uint32_t depth)
{
    if constexpr (Type::format == CubeFormat::ND && Type::pos == AscendC::TPosition::GM) {
        if constexpr (!ToMatmulConfig(CONFIG).intrinsicsCheck) {
            AICSIM_MUST((factor.pitch <= UINT16_MAX) | (factor.address == UNIFORM),
                        "an ND factor whose rows have more than 65535 elements needs `intrinsicsCheck`",
                        "a factor's rows have <x> elements", factor.pitch, 0);
        }
        if constexpr (IS_ONE_OF<typename Type::T, int4b_t>) {
            const uint32_t inner = own ^ ((own ^ depth) & -uint32_t{factor.kInner});
            AICSIM_MUST(inner % 2 == 0, "the inner axis of a factor of int4b_t must be even",
                        "the inner axis has <x> elements", inner, 0);
        }
    }
}

template <class A, class B>
AICSIM_INLINE void CheckTiling(const TCubeTiling& t)
{
    const uint64_t left = BytesOf<typename A::T>(int64_t{t.baseM} * t.baseK);
    const uint64_t right = BytesOf<typename B::T>(int64_t{t.baseN} * t.baseK);
    const uint64_t sums = int64_t{t.baseM} * t.baseN * SUM_BYTES;
#define AICSIM_FITS_TWICE(field, bytes, memory)                                                          \
    AICSIM_MUST((t.field != 2) | (2 * bytes <= AICSIM_##memory##_BYTES),                                 \
                "with `" #field "` 2, two base blocks must fit in " #memory,                             \
                "a base block takes <x> of the <y> bytes of " #memory, bytes, AICSIM_##memory##_BYTES)
    AICSIM_FITS_TWICE(dbL0A, left, L0A);
    AICSIM_FITS_TWICE(dbL0B, right, L0B);
    AICSIM_FITS_TWICE(dbL0C, sums, L0C);
#undef AICSIM_FITS_TWICE
    // An axis that has a single block is padded to whole fractals anyway.
#define AICSIM_WHOLE_FRACTALS(field, whole, unit, words)                                               \
    AICSIM_RULE_GRADED("illegal-instruction", t.field < t.whole, t.field % unit == 0,                  \
                       "`" #field "` must be a multiple of " words, "`" #field "` is <x>", t.field, 0)
    AICSIM_WHOLE_FRACTALS(baseM, singleCoreM, SIDE, "16");
    AICSIM_WHOLE_FRACTALS(baseN, singleCoreN, SIDE, "16");
    AICSIM_WHOLE_FRACTALS(baseK, singleCoreK, Least(SIDE, C0<typename A::T>), "16, or of 8 for float");
#undef AICSIM_WHOLE_FRACTALS
    AICSIM_RULE_RANGE("isBias", t.isBias, 0, 1);
    AICSIM_RULE_RANGE("iterateOrder", t.iterateOrder, 0, 1);
}

AICSIM_INLINE void CheckPartialSum(const Job& job, bool enPartialSum)
{
    AICSIM_MUST(!enPartialSum | !IS_BASIC, "on the 200I/500 A2, `enPartialSum` must be false",
                "`enPartialSum` is set", 0, 0);
    AICSIM_MUST(!enPartialSum | ((job.m <= job.baseM) & (job.n <= job.baseN)),
                "with `enPartialSum`, the result must be one base block", "the result is <x> by <y>", job.m, job.n);
}

AICSIM_INLINE void CheckOutput(bool isLocal, uint8_t enAtomic, bool enSequentialWrite)
{
    AICSIM_RULE_RANGE("enAtomic", enAtomic, 0, 3);
    AICSIM_MUST(AICSIM_SPLIT_CORES | !isLocal | (enAtomic == 0), "on a coupled core, `enAtomic` is only for GM",
                "`enAtomic` is <x> for a local result", enAtomic, 0);
    AICSIM_MUST(!IS_BASIC | !enSequentialWrite, "on the 200I/500 A2, `enSequentialWrite` must be false",
                "`enSequentialWrite` is set", 0, 0);
}

} // namespace aicsim::matmul
