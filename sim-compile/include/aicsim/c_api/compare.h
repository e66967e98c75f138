// The C API's comparisons, which give a bit for each lane, in UB or in the compare mask.
#pragma once
#include "aicsim/c_api/forms.h"

// `supported` is about the forms that store to UB. In the compare mask, the reference keeps the old bit of a lane that
// is off, and the instruction clears it.
#define AICSIM_C_COMPARISON(relation, supported)                                                                   \
    AICSIM_C_WITH_SYNC(asc_##relation, T, HOLDS_FLOATS<T>, (T* src0, T* src1, AICSIM_C_BINARY_PARAMETERS),         \
                       AICSIM_C_UNIMPLEMENTED_IF(hasLowLaneOff || (sizeof(T) == 2 && hasHighLaneOff),              \
                                                 "asc_" #relation " into the compare mask with a lane off");       \
                       AICSIM_VECTOR(vcmp_##relation(src0, src1, AICSIM_C_BINARY_ARGUMENTS)))                      \
    AICSIM_C_WITH_SYNC(asc_##relation, T, supported, (uint8_t* dst, T* src0, T* src1, AICSIM_C_BINARY_PARAMETERS), \
                       AICSIM_VECTOR(vcmpv_##relation(dst, src0, src1, AICSIM_C_BINARY_ARGUMENTS)))                \
    AICSIM_C_WITH_SYNC(asc_##relation##_scalar, T, supported,                                                      \
                       (uint8_t* dst, T* src, aicsim::Exactly<T> value, AICSIM_C_UNARY_PARAMETERS),                \
                       AICSIM_VECTOR(vcmpvs_##relation(dst, src, value, AICSIM_C_UNARY_ARGUMENTS)))

AICSIM_C_COMPARISON(eq, (IS_ONE_OF<T, half, float, int32_t>))
AICSIM_C_COMPARISON(ne, HOLDS_FLOATS<T>)
AICSIM_C_COMPARISON(lt, HOLDS_FLOATS<T>)
AICSIM_C_COMPARISON(le, HOLDS_FLOATS<T>)
AICSIM_C_COMPARISON(gt, HOLDS_FLOATS<T>)
AICSIM_C_COMPARISON(ge, HOLDS_FLOATS<T>)

AICSIM_C_PLAIN(asc_set_cmp_mask, (void* bits), AICSIM_VECTOR(set_cmpmask(bits)))
AICSIM_C_PLAIN(asc_get_cmp_mask, (void* dst), AICSIM_VECTOR(get_cmpmask(dst)))
