// The C API's matrix products, and the moves of their results out of L0C.
#pragma once
#include "aicsim/c_api/forms.h"
#include "aicsim/cube/cube.h"

namespace aicsim {

template <typename T, typename U>
constexpr bool MULTIPLIES_WHOLE_BYTES = CanMultiply<T, U, U>() && !IS_ONE_OF<U, int4b_t>;

template <typename T, typename U>
constexpr bool DRAINS_TO_GM = (IS_ONE_OF<U, float> && IS_ONE_OF<T, half, bfloat16_t, int8_t, uint8_t, float>) ||
                              (IS_ONE_OF<U, int32_t> && IS_ONE_OF<T, half, int16_t, int8_t, int32_t>);

template <typename T, typename U>
constexpr bool DRAINS_TO_L1 = (IS_ONE_OF<U, float> && IS_ONE_OF<T, half, bfloat16_t, int8_t, void>) ||
                              (IS_ONE_OF<U, int32_t> && IS_ONE_OF<T, half, int16_t, int8_t, uint8_t, void>);

template <Memory target, typename T, typename U>
AICSIM_INLINE void DrainSums(T* dst, U* src, uint16_t n, uint16_t m, uint32_t dstStride, uint16_t srcStride,
                             uint8_t unitFlag, uint64_t quantisation, uint8_t relu, bool splits, bool rowMajor)
{
    if constexpr (IS_ONE_OF<T, void, int16_t>) {
        AICSIM_UNIMPLEMENTED("asc_copy_l0c2gm or asc_copy_l0c2l1 to int16_t or int4b_t");
    } else {
        // Between strips of fractals the reference counts the stride in elements, and the instruction in blocks.
        const uint32_t stripWidth = splits ? 8 : sizeof(T) == 1 ? 32 : 16;
        AICSIM_C_UNIMPLEMENTED_IF(!rowMajor && n > stripWidth,
                                  "asc_copy_l0c2gm or asc_copy_l0c2l1 to more than one strip of fractals");
        AICSIM_C_UNIMPLEMENTED_IF(rowMajor && target == Memory::L1, "asc_copy_l0c2l1 with enable_nz2nd");
        AICSIM_C_UNIMPLEMENTED_IF(relu > 1, "asc_copy_l0c2gm or asc_copy_l0c2l1 with relu_pre above 1");
        AICSIM_RULE_RANGE("quant_pre", quantisation, 0, 31);
        const auto mode = static_cast<QuantMode_t>(quantisation & 31);
        if constexpr (target == Memory::L1) {
            copy_matrix_cc_to_cbuf(dst, src, 0, n, m, dstStride, srcStride, unitFlag, mode, relu, splits, false);
        } else {
            copy_matrix_cc_to_gm(dst, src, 0, n, m, dstStride, srcStride, unitFlag, mode, relu, splits, rowMajor);
        }
    }
}

// The reference does not say whether the two addresses count bytes or the register's own units.
AICSIM_INLINE void SetQuantisationTable(uint64_t reluAddress, uint64_t tableAddress, bool usesUnitFlag)
{
    AICSIM_C_UNIMPLEMENTED_IF(reluAddress != 0 || tableAddress != 0, "asc_set_l0c2gm_config with an address above 0");
    set_fpc(0);
    if (usesUnitFlag) {
        aicsim_clear_unit_flags();
    }
}

} // namespace aicsim

#define AICSIM_C_PRODUCT(name, supported)                                                                              \
    AICSIM_C_WITH_SYNC(name, U, supported,                                                                             \
                       (T* c, U* a, U* b, uint16_t m, uint16_t k, uint16_t n, uint8_t unitFlag, bool alignsK,          \
                        bool fromBias, bool fromZero),                                                                 \
                       AICSIM_C_CUBE(mad(c, a, b, m, k, n, unitFlag, alignsK, fromBias, fromZero)))                    \
    AICSIM_C_WITH_SYNC(name, U, supported,                                                                             \
                       (T* c, U* a, U* b, uint16_t m, uint16_t k, uint16_t n, uint8_t leftOffset, uint8_t rightOffset, \
                        uint8_t unitFlag, bool alignsK, bool offsetsRight, bool fromBias, bool fromZero),              \
                       AICSIM_C_UNIMPLEMENTED_IF(leftOffset || rightOffset || offsetsRight, #name " with an offset");  \
                       AICSIM_C_CUBE(mad(c, a, b, m, k, n, unitFlag, alignsK, fromBias, fromZero)))

AICSIM_C_PRODUCT(asc_mmad, (MULTIPLIES_WHOLE_BYTES<T, U>))
AICSIM_C_PRODUCT(asc_mmad_s4, (IS_PAIR<T, U, int32_t, int4b_t>))
AICSIM_C_WITH_SYNC(asc_mmad_sparse, NONE, true,
                   (int32_t* c, int8_t* a, int8_t* b, uint16_t m, uint16_t k, uint16_t n, uint8_t unitFlag,
                    bool fromBias, bool fromZero),
                   AICSIM_C_CUBE(mad_sp(c, a, b, m, k, n, unitFlag, false, fromBias, fromZero)))

AICSIM_C_PLAIN(asc_enable_hf32, (), AscendC::SetHF32Mode(true))
AICSIM_C_PLAIN(asc_set_fp32_mode, (), AscendC::SetHF32Mode(false))
AICSIM_C_PLAIN(asc_enable_hf32_trans, (uint32_t mode), AICSIM_RULE_RANGE("mode", mode, 0, 1);
               AscendC::SetHF32TransMode(mode))
AICSIM_C_PLAIN(asc_set_mmad_direction_m, (), AscendC::SetMMColumnMajor())
AICSIM_C_PLAIN(asc_set_mmad_direction_n, (), AscendC::SetMMRowMajor())

#define AICSIM_C_DRAIN(name, target, supported)                                                                \
    AICSIM_C_WITH_SYNC(name, U, supported,                                                                     \
                       (T* dst, U* src, uint16_t n, uint16_t m, uint32_t dstStride, uint16_t srcStride,        \
                        uint8_t unitFlag, uint64_t quantisation, uint8_t relu, bool splits, bool rowMajor),    \
                       AICSIM_C_CUBE(DrainSums<Memory::target>(dst, src, n, m, dstStride, srcStride, unitFlag, \
                                                               quantisation, relu, splits, rowMajor)))

AICSIM_C_DRAIN(asc_copy_l0c2gm, Gm, (DRAINS_TO_GM<T, U>))
AICSIM_C_DRAIN(asc_copy_l0c2l1, L1, (DRAINS_TO_L1<T, U>))

AICSIM_C_PLAIN(asc_set_l0c_copy_params, (uint16_t matrices, uint16_t srcStride, uint16_t dstStride),
               AscendC::SetFixpipeNz2ndFlag(matrices, srcStride, dstStride))
AICSIM_C_PLAIN(asc_set_l0c_copy_prequant, (uint64_t word), AscendC::SetFixpipePreQuantFlag(word))
AICSIM_C_PLAIN(asc_set_l0c2gm_config, (uint64_t reluAddress, uint64_t tableAddress, bool usesUnitFlag),
               AICSIM_C_CUBE(SetQuantisationTable(reluAddress, tableAddress, usesUnitFlag)))
