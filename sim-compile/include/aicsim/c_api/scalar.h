// The C API's operations on the bits of a scalar.
#pragma once
#include "aicsim/c_api/forms.h"
#include "aicsim/utility/scalar.h"

AICSIM_C_VALUE(uint64_t, asc_clear_nthbit, (uint64_t bits, int64_t index), sbitset0(bits, index))
AICSIM_C_VALUE(uint64_t, asc_set_nthbit, (uint64_t bits, int64_t index), sbitset1(bits, index))
AICSIM_C_VALUE(int64_t, asc_clz, (uint64_t bits), clz(bits))
AICSIM_C_VALUE(int64_t, asc_ffs, (uint64_t bits), sff1(bits))
AICSIM_C_VALUE(int64_t, asc_ffz, (uint64_t bits), sff0(bits))
AICSIM_C_VALUE(int64_t, asc_popc, (uint64_t bits), bcnt1(bits))
AICSIM_C_VALUE(int64_t, asc_zero_bits_cnt, (uint64_t bits), bcnt0(bits))
AICSIM_C_VALUE(int64_t, asc_sflbits, (int64_t value), sflbits(value))
