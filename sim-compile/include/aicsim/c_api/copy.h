// The C API's copies to, from and within UB, and the atomic modes of copies to GM.
#pragma once
#include "aicsim/c_api/forms.h"
#include "aicsim/copy/atomic.h"
#include "aicsim/copy/data_copy_pad.h"

namespace aicsim {

template <typename T>
constexpr bool PADS = HOLDS_WORDS<T> || IS_ONE_OF<T, int8_t, uint8_t>;

template <typename T>
constexpr bool STORES_EXACTLY = PADS<T> || IS_ONE_OF<T, int64_t, uint64_t, double>;

// The reference counts a gap in GM in blocks, and the instruction in bytes.
template <typename T>
AICSIM_INLINE void LoadPadded(T* dst, T* src, uint16_t bursts, uint32_t bytes, uint8_t left, uint8_t right,
                              uint32_t srcGap, uint32_t dstGap)
{
    AICSIM_C_UNIMPLEMENTED_IF(bursts > 1 && srcGap != 0, "asc_copy_gm2ub_align with a src_gap");
    if constexpr (sizeof(T) == 1) {
        copy_gm_to_ubuf_align_b8(dst, src, 0, bursts, bytes, left, right, 0, dstGap);
    } else if constexpr (sizeof(T) == 2) {
        copy_gm_to_ubuf_align_b16(dst, src, 0, bursts, bytes, left, right, 0, dstGap);
    } else {
        copy_gm_to_ubuf_align_b32(dst, src, 0, bursts, bytes, left, right, 0, dstGap);
    }
}

template <typename T>
AICSIM_INLINE void StoreExactly(T* dst, T* src, uint16_t bursts, uint32_t bytes, uint8_t left, uint8_t right,
                                uint32_t srcGap, uint32_t dstGap)
{
    AICSIM_C_UNIMPLEMENTED_IF(bursts > 1 && dstGap != 0, "asc_copy_ub2gm_align with a dst_gap");
    AICSIM_C_UNIMPLEMENTED_IF(left != 0 || right != 0, "asc_copy_ub2gm_align with padding");
    CopyExactly(dst, src, AscendC::DataCopyExtParams(bursts, bytes, srcGap, 0, 0));
}

} // namespace aicsim

#define AICSIM_C_BURSTS uint16_t bursts, uint16_t blocks, uint16_t srcGap, uint16_t dstGap

// A copy of whole blocks, by size or by bursts. `ON_UNIT` is the macro that picks the cores which carry it out.
#define AICSIM_C_COPY(name, ON_UNIT, issue)                                     \
    AICSIM_C_WITH_SYNC(name, NONE, true, (void* dst, void* src, uint32_t size), \
                       ON_UNIT(issue(dst, src, 0, 1, BurstBlocks(size), 0, 0))) \
    AICSIM_C_PLAIN(name, (void* dst, void* src, AICSIM_C_BURSTS),               \
                   ON_UNIT(issue(dst, src, 0, bursts, blocks, srcGap, dstGap)))

AICSIM_C_COPY(asc_copy_gm2ub, AICSIM_VECTOR, copy_gm_to_ubuf)
AICSIM_C_COPY(asc_copy_ub2gm, AICSIM_VECTOR, copy_ubuf_to_gm)
AICSIM_C_COPY(asc_copy_ub2ub, AICSIM_VECTOR, copy_ubuf_to_ubuf)

#define AICSIM_C_COPY_BYTES(name, supported, issue)                                                               \
    AICSIM_C_WITH_SYNC(name, T, supported, (T* dst, T* src, uint32_t size),                                       \
                       AICSIM_VECTOR(issue(dst, src, 1, size, 0, 0, 0, 0)))                                       \
    AICSIM_C_CALL(name, T, supported,                                                                             \
                  (T* dst, T* src, uint16_t bursts, uint32_t bytes, uint8_t left, uint8_t right, uint32_t srcGap, \
                   uint32_t dstGap),                                                                              \
                  AICSIM_VECTOR(issue(dst, src, bursts, bytes, left, right, srcGap, dstGap)))

AICSIM_C_COPY_BYTES(asc_copy_gm2ub_align, PADS<T>, LoadPadded)
AICSIM_C_COPY_BYTES(asc_copy_ub2gm_align, STORES_EXACTLY<T>, StoreExactly)
AICSIM_C_CALL(asc_set_copy_pad_val, T, PADS<T>, (T value), AICSIM_VECTOR(set_mov_pad_val(BitsOf(value))))

#define AICSIM_C_ATOMICS(suffix, T)                                             \
    AICSIM_C_PLAIN(asc_set_atomic_add_##suffix, (), AscendC::SetAtomicAdd<T>()) \
    AICSIM_C_PLAIN(asc_set_atomic_max_##suffix, (), AscendC::SetAtomicMax<T>()) \
    AICSIM_C_PLAIN(asc_set_atomic_min_##suffix, (), AscendC::SetAtomicMin<T>())

AICSIM_C_ATOMICS(int8, int8_t)
AICSIM_C_ATOMICS(int16, int16_t)
AICSIM_C_ATOMICS(int, int32_t)
AICSIM_C_ATOMICS(bfloat, bfloat16_t)
AICSIM_C_ATOMICS(float16, half)
AICSIM_C_ATOMICS(float, float)
AICSIM_C_PLAIN(asc_set_atomic_none, (), set_atomic_none())

constexpr uint64_t ASC_STORE_ATOMIC_DEFAULT_VALUE = 0;

union asc_store_atomic_config {
    uint64_t config = ASC_STORE_ATOMIC_DEFAULT_VALUE;
    struct {
        uint64_t atomic_type : 3, atomic_op : 2, reserved1 : 59;
    };
};

AICSIM_C_PLAIN(asc_set_store_atomic_config_v1, (uint16_t type, uint16_t op), AICSIM_RULE_RANGE("type", type, 0, 6);
               AICSIM_MUST(op == 0, "`op` must be 0", "`op` is <x>", op); storeAtomicType = type)
AICSIM_C_PLAIN(asc_get_store_atomic_config, (asc_store_atomic_config& config), config.config = storeAtomicType)
