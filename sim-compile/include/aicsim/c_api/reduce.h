// The C API's sums and searches: over pairs, blocks or repeats.
#pragma once
#include "aicsim/c_api/forms.h"
#include "aicsim/builtin/vector.h"

namespace aicsim {

template <bool findsMaximum, Order_t order, typename... Operands>
AICSIM_INLINE void IssueRepeatSearch(Operands... operands)
{
    findsMaximum ? vcmax(operands..., order) : vcmin(operands..., order);
}

template <typename T>
AICSIM_INLINE void PeekExtreme(T& value, uint32_t& index)
{
    const uint64_t both = PeekResult(ResultRegister::Extreme);
    value = FromBits<T>(both);
    index = PartOf<uint32_t>(both, 1);
}

} // namespace aicsim

#define AICSIM_C_REDUCTION_PARAMETERS uint8_t repeat, uint16_t dstRepeat, uint16_t srcBlock, uint16_t srcRepeat
#define AICSIM_C_REDUCTION_ARGUMENTS repeat, dstRepeat, srcBlock, srcRepeat
#define AICSIM_C_REDUCTION(name, issue) \
    AICSIM_C_VECTOR(name, T, HOLDS_FLOATS<T>, (T* dst, T* src), issue, (dst, src), (1, 1, 1, 8), REDUCTION)

#define AICSIM_C_SEARCH(name, findsMaximum)                                                \
    AICSIM_C_REDUCTION(name##_value_index, (IssueRepeatSearch<findsMaximum, VALUE_INDEX>)) \
    AICSIM_C_REDUCTION(name##_index_value, (IssueRepeatSearch<findsMaximum, INDEX_VALUE>)) \
    AICSIM_C_REDUCTION(name##_only_value, (IssueRepeatSearch<findsMaximum, ONLY_VALUE>))   \
    AICSIM_C_REDUCTION(name##_only_index, (IssueRepeatSearch<findsMaximum, ONLY_INDEX>))

AICSIM_C_REDUCTION(asc_pair_reduce_sum, vcpadd)
AICSIM_C_REDUCTION(asc_datablock_reduce_sum, vcgadd)
AICSIM_C_REDUCTION(asc_datablock_reduce_max, vcgmax)
AICSIM_C_REDUCTION(asc_datablock_reduce_min, vcgmin)
AICSIM_C_REDUCTION(asc_repeat_reduce_sum, vcadd)
AICSIM_C_SEARCH(asc_repeat_reduce_max, true)
AICSIM_C_SEARCH(asc_repeat_reduce_min, false)

AICSIM_C_CALL(asc_get_reduce_max_cnt, T, HOLDS_FLOATS<T>, (T& value, uint32_t& index), PeekExtreme(value, index))
AICSIM_C_CALL(asc_get_reduce_min_cnt, T, HOLDS_FLOATS<T>, (T& value, uint32_t& index), PeekExtreme(value, index))
