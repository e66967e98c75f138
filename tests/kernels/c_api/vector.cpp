// The C API on a vector core.
#include "expect.h"

// More than a repeat of any type, and not a whole number of blocks.
constexpr int N = 134;

template <typename T>
struct Operands {
    __aicore__ inline Operands()
    {
        asc_init();
        EACH(256, a[i] = A(i), b[i] = B(i), c[i] = 3);
    }

    __aicore__ static inline int A(int i) { return i * 7 % 23 - 11; }
    __aicore__ static inline int B(int i) { return 1 << i % 3; }

    __ubuf__ T *a = Slot<T>(0), *b = Slot<T>(1), *c = Slot<T>(2);
};

#define OPERANDS(T) \
    Tally tally;    \
    const auto [a, b, c] = Operands<T>()
// `c` starts as 3, and must keep that past the count.
#define GIVES(call, wanted) \
    EACH(N + 1, c[i] = 3);  \
    call;                   \
    EXPECT(N + 1, c[i], i < N ? (wanted) : 3)

extern "C" __global__ __vector__ void arithmetic()
{
    OPERANDS(float);
    GIVES(asc_add(c, a, b, N), a[i] + b[i]);
    GIVES(asc_sub(c, a, b, N), a[i] - b[i]);
    GIVES(asc_mul(c, a, b, N), a[i] * b[i]);
    GIVES(asc_div(c, a, b, N), a[i] / b[i]);
    GIVES(asc_max(c, a, b, N), max(a[i], b[i]));
    GIVES(asc_min(c, a, b, N), min(a[i], b[i]));
    GIVES(asc_add_relu(c, a, b, N), max(a[i] + b[i], 0));
    GIVES(asc_sub_relu(c, a, b, N), max(a[i] - b[i], 0));
    GIVES(asc_fma(c, a, b, N), a[i] * b[i] + 3);
    GIVES(asc_mul_add(c, a, b, N), a[i] * 3 + b[i]);
    GIVES(asc_mul_add_relu(c, a, b, N), max(a[i] * 3 + b[i], 0));
    GIVES(asc_abs(c, a, N), abs(a[i]));
    GIVES(asc_relu(c, a, N), max(a[i], 0));
    GIVES(asc_rcp(c, b, N), 1 / b[i]);
    GIVES(asc_sqrt(c, b, N), sqrt(b[i]));
    GIVES(asc_add_scalar(c, a, 2, N), a[i] + 2);
    GIVES(asc_sub_scalar(c, a, 2, N), a[i] - 2);
    GIVES(asc_mul_scalar(c, a, 2, N), a[i] * 2);
    GIVES(asc_max_scalar(c, a, 2, N), max(a[i], 2));
    GIVES(asc_min_scalar(c, a, 2, N), min(a[i], 2));
    GIVES(asc_leakyrelu(c, a, 0.5f, N), a[i] > 0 ? a[i] : a[i] / 2);
    GIVES(asc_axpy(c, a, 2, N), a[i] * 2 + 3);
    GIVES(asc_duplicate(c, 9, N), 9);

    asc_log_sync(c, b, 3);
    EXPECT(3, int(c[i] * 100), 69 * i);
    asc_exp_sync(c, b, 2);
    EXPECT(2, int(c[i] * 100), i == 0 ? 271 : 738);
    asc_rsqrt_sync(c, b, 2);
    EXPECT(2, int(c[i] * 100), i == 0 ? 100 : 70);

    // Even lanes of two repeats, from every other block of `a` and the first repeat of `b`.
    EACH(128, c[i] = 3);
    asc_set_vector_mask(0, 0x5555555555555555);
    asc_sub(c, a, b, 2, 1, 2, 1, 8, 16, 0);
    EXPECT(128, c[i], i % 2 == 0 ? a[i / 8 * 16 + i % 8] - b[i % 64] : 3);
    asc_set_mask_count();
    asc_set_vector_mask(0, N);
    EXPECT(1, asc_get_ctrl() >> 56 & 1, 1);
    GIVES(asc_abs(c, a, 1, 1, 1, 8, 8), abs(a[i]));
    asc_set_mask_norm();
    EXPECT(1, asc_get_ctrl() >> 56 & 1, 0);
}

extern "C" __global__ __vector__ void integers()
{
    OPERANDS(int16_t);
    GIVES(asc_and(c, a, b, N), a[i] & b[i]);
    GIVES(asc_or(c, a, b, N), a[i] | b[i]);
    GIVES(asc_not(c, a, N), ~a[i]);
    GIVES(asc_copy(c, a, N), a[i]);
    GIVES(asc_sub_scalar(c, a, 5, N), a[i] - 5);
    GIVES(asc_shiftleft(c, b, 3, N), b[i] * 8);
    GIVES(asc_shiftright(c, a, 2, N), a[i] >> 2);
    GIVES(asc_shiftright_round(c, a, 2, N), (a[i] + 2) >> 2);

    const auto bytes = Slot<int8_t>(3);
    asc_add_relu(bytes, a, b, N);
    EXPECT(N, bytes[i], max(a[i] + b[i], 0));
    asc_set_deq_scale(2.0f, 1, true);
    asc_deq_int162b8_h(bytes, a, N);
    EXPECT(N, bytes[i / 16 * 32 + 16 + i % 16], a[i] * 2 + 1);
    float scales[ASC_VDEQ_SIZE];
    int16_t offsets[ASC_VDEQ_SIZE];
    bool areSigned[ASC_VDEQ_SIZE];
    EACH(ASC_VDEQ_SIZE, scales[i] = i % 4, offsets[i] = -i, areSigned[i] = true);
    asc_set_deq_scale(Slot<uint64_t>(4), scales, offsets, areSigned);
    asc_vdeq_int162b8_l(bytes, a, N);
    EXPECT(N, bytes[i / 16 * 32 + i % 16], a[i] * (i % 4) - i % 16);
}

extern "C" __global__ __vector__ void conversions()
{
    OPERANDS(float);
    const auto words = Slot<int32_t>(3);
    const auto halves = Slot<half>(4);
    EACH(N, c[i] = a[i] / 2);
    const auto down = [a = a](int i) { return int(a[i]) >> 1; };
    const auto odd = [a = a](int i) { return int(a[i]) & 1; };
    asc_float2int32_rd(words, c, N);
    EXPECT(N, words[i], down(i));
    asc_float2int32_ru(words, c, N);
    EXPECT(N, words[i], down(i) + odd(i));
    asc_float2int32_rn(words, c, N);
    EXPECT(N, words[i], down(i) + (odd(i) & down(i)));
    asc_float2int32_rna(words, c, N);
    EXPECT(N, words[i], down(i) + (odd(i) && a[i] > 0));
    asc_float2int32_rz(words, c, N);
    EXPECT(N, words[i], int(c[i]));
    asc_int322int64(Slot<int64_t>(5), words, N);
    EXPECT(N, Slot<int64_t>(5)[i], words[i]);
    asc_set_deq_scale(0.25);
    asc_deq_int322half(halves, words, N);
    EXPECT(N, halves[i], words[i] / 4.0);
    asc_float2half(halves, b, N);
    EXPECT(N, halves[i], b[i]);
    asc_mul_cast_half2uint8(Slot<uint8_t>(5), halves, halves, N);
    EXPECT(N, Slot<uint8_t>(5)[i], b[i] * b[i]);
    asc_half2int4(Slot<int4b_t>(5), halves, N);
    EXPECT(N, Slot<uint8_t>(5)[i / 2] >> i % 2 * 4 & 15, b[i]);
    asc_int42half(Slot<half>(6), Slot<int4b_t>(5), N);
    EXPECT(N, Slot<half>(6)[i], b[i]);
    GIVES(asc_half2float(c, halves, N), b[i]);
    GIVES(asc_axpy(c, halves, 2, N), b[i] * 2 + 3);
}

#define COMPARES(name, relation)                               \
    name(bits, a, b, 2, 1, 1, 1, 8, 8, 8);                     \
    EXPECT(128, bits[i / 8] >> i % 8 & 1, a[i] relation b[i]); \
    name##_scalar(bits, a, 2, 2, 1, 1, 8, 8);                  \
    EXPECT(128, bits[i / 8] >> i % 8 & 1, a[i] relation 2)

extern "C" __global__ __vector__ void comparisons()
{
    OPERANDS(float);
    const auto bits = Slot<uint8_t>(3);
    COMPARES(asc_eq, ==);
    COMPARES(asc_ne, !=);
    COMPARES(asc_lt, <);
    COMPARES(asc_le, <=);
    COMPARES(asc_gt, >);
    COMPARES(asc_ge, >=);
    asc_lt_sync(a, b, 1, 1, 1, 1, 8, 8, 8);
    asc_get_cmp_mask(bits);
    EXPECT(64, bits[i / 8] >> i % 8 & 1, a[i] < b[i]);
    EACH(16, bits[i] = 0x0f);
    asc_set_cmp_mask(bits);
    GIVES(asc_select(c, a, b, N), i % 8 < 4 ? a[i] : b[i]);
}

extern "C" __global__ __vector__ void reductions()
{
    OPERANDS(float);
    const auto indices = Slot<uint32_t>(2);
    EACH(128, a[i] = i);
    asc_pair_reduce_sum(c, a, 128);
    EXPECT(64, c[i], 4 * i + 1);
    asc_datablock_reduce_sum(c, a, 128);
    EXPECT(16, c[i], 64 * i + 28);
    asc_datablock_reduce_max(c, a, 128);
    EXPECT(16, c[i], 8 * i + 7);
    asc_datablock_reduce_min(c, a, 2, 2, 1, 8);
    EXPECT(16, c[i / 8 * 16 + i % 8], 8 * i);
    asc_repeat_reduce_sum(c, a, 128);
    EXPECT(2, c[i], 4096 * i + 2016);
    asc_repeat_reduce_max_value_index(c, a, 100);
    EXPECT(2, c[2 * i], i == 0 ? 63 : 99);
    EXPECT(2, indices[2 * i + 1], i == 0 ? 63 : 35);
    float value;
    uint32_t index;
    asc_get_reduce_max_cnt(value, index);
    EXPECT(2, i == 0 ? value : index, 99);
    asc_repeat_reduce_min_index_value(c, a, 128);
    EXPECT(2, c[2 * i + 1], 64 * i);
    asc_repeat_reduce_min_only_value(c, a, 128);
    EXPECT(2, c[i], 64 * i);
    asc_repeat_reduce_max_only_index(c, b, 128);
    EXPECT(2, indices[i], 2 - i);
}

extern "C" __global__ __vector__ void rearrangements()
{
    OPERANDS(uint16_t);
    const auto offsets = Slot<uint32_t>(3);
    EACH(256, a[i] = i, offsets[i] = 2 * (255 - i));
    GIVES(asc_gather(c, a, offsets, N), 255 - i);
    EACH(8, offsets[i] = 32 * (7 - i));
    asc_gather_datablock(c, a, offsets, 8, 1, 1);
    EXPECT(128, c[i], (7 - i / 16) * 16 + i % 16);
    asc_brcb(c, a, 1, 8, 2);
    EXPECT(256, c[i], i / 16);
    asc_transpose(c, a);
    EXPECT(256, c[i], i % 16 * 16 + i / 16);

    EACH(16, b[i] = i < 8 ? 0x1111 : 0x2222);
    asc_reduce_sync(c, a, b, 160);
    EXPECT(1, asc_get_rsvd_count(), 40);
    EXPECT(40, c[i], 4 * i + i / 32);
    asc_reduce(c, a, b, 2, 1, 2, 8, 0);
    EXPECT(128, c[i], 2 * i + 1);

    __ubuf__ uint16_t *to[16], *from[16];
    EACH(16, to[i] = c + 16 * i, from[i] = a + 16 * (15 - i));
    asc_set_va_reg(VA0, to);
    asc_set_va_reg(VA1, to + 8);
    asc_set_va_reg(VA2, from);
    asc_set_va_reg(VA3, from + 8);
    asc_transto5hd_b16(VA0, VA2, 1, 0, 0);
    EXPECT(256, c[i], (15 - i % 16) * 16 + i / 16);
}

extern "C" __global__ __vector__ void sorts()
{
    OPERANDS(float);
    const auto indices = Slot<uint32_t>(3);
    EACH(64, a[i] = i * 5 % 64, indices[i] = i);
    asc_bitsort_sync(b, a, indices, 2);
    __ubuf__ float* lists[ASC_C_API_MRGSORT_ELEMENT_LEN];
    lists[0] = b, lists[1] = b + 64;
    asc_mrgsort4(c, lists, 1, 32, 32, 0, 0, false, 3);
    EXPECT(64, c[2 * i], 63 - i);
    EXPECT(64, a[Slot<uint32_t>(2)[2 * i + 1]], 63 - i);

    // The second list holds the scores 63 to 32, so it runs out before the first is touched.
    EACH(64, a[i] = i);
    asc_bitsort_sync(b, a, indices, 2);
    asc_mrgsort4_sync(c, lists, 1, 32, 32, 0, 0, true, 3);
    uint16_t taken[ASC_C_API_MRGSORT_ELEMENT_LEN];
    asc_get_vms4_sr(taken);
    EXPECT(2, taken[i], 32 * i);
}

// `x` counts up from 0.
extern "C" __global__ __vector__ void copies(__gm__ int32_t* x, __gm__ int32_t* y)
{
    OPERANDS(int32_t);
    asc_copy_gm2ub(a, x, 2, 1, 1, 0);
    EXPECT(16, a[i], i / 8 * 16 + i % 8);
    asc_copy_ub2ub(b, a, 64);
    EXPECT(16, b[i], a[i]);
    asc_set_copy_pad_val(-1);
    asc_copy_gm2ub_align(c, x + 1, 2, 12, 2, 3, 0, 0);
    EXPECT(16, c[i], i % 8 >= 2 && i % 8 < 5 ? i / 8 * 3 + i % 8 - 1 : -1);

    asc_copy_ub2gm_sync(y, a, 64);
    asc_set_atomic_add_int();
    asc_copy_ub2gm_align_sync(y, a, 20);
    asc_set_atomic_max_int();
    asc_copy_ub2gm_align_sync(y, a + 8, 4);
    asc_set_atomic_min_int();
    asc_copy_ub2gm_align_sync(y + 15, c, 4);
    asc_set_atomic_none();
    asc_copy_gm2ub_sync(b, y, 64);
    EXPECT(16, b[i], i == 0 ? 16 : i < 5 ? 2 * i : i == 15 ? -1 : a[i]);

    y[16] = 7;
    asc_dcci_single(y + 16);
    asc_sync_data_barrier(DSB_DDR);
    asc_sync();
    asc_copy_gm2ub_align(b, y + 16, 4);
    EXPECT(1, b[i], 7);
}

extern "C" __global__ __vector__ void scalars()
{
    Tally tally;
    asc_store_atomic_config atomics;
    asc_set_store_atomic_config_v1(4, 0);
    asc_get_store_atomic_config(atomics);
    asc_set_ffts_base_addr(4096);
    const int64_t pairs[][2] = {
        {int64_t(asc_clear_nthbit(7, 65)), 5},
        {int64_t(asc_set_nthbit(1, 2)), 5},
        {asc_clz(0xff), 56},
        {asc_ffs(12), 2},
        {asc_ffs(0), -1},
        {asc_ffz(7), 3},
        {asc_popc(0x31), 3},
        {asc_zero_bits_cnt(0x31), 61},
        {asc_sflbits(-4), 61},
        {asc_get_block_idx(), 0},
        {asc_get_block_num(), 1},
        {int64_t(atomics.atomic_type), 4},
        {asc_get_ffts_base_addr(), 4096},
    };
    EXPECT(13, pairs[i][0], pairs[i][1]);
}

// Doubles `x` into `y`. Only 0 for `order` leaves the load and the addition unordered.
extern "C" __global__ __vector__ void ordered(__gm__ int32_t* x, __gm__ int32_t* y, int order)
{
    asc_init();
    const auto a = Slot<int32_t>(0), b = Slot<int32_t>(1);
    order == 1 ? asc_copy_gm2ub_sync(a, x, 32) : asc_copy_gm2ub(a, x, 32);
    if (order == 2) {
        asc_sync_notify(PIPE_MTE2, PIPE_V, EVENT_ID0);
        asc_sync_wait(PIPE_MTE2, PIPE_V, EVENT_ID0);
    } else if (order == 3) {
        asc_sync_mte2(0);
    } else {
        asc_sync_pipe(PIPE_V);
    }
    asc_add_sync(b, a, a, 8);
    asc_copy_ub2gm(y, b, 32);
}

// Every `doubt` above 0 gives one call an argument that stops the launch.
extern "C" __global__ __vector__ void doubtful(__gm__ float* x, int doubt)
{
    OPERANDS(float);
    asc_copy_gm2ub_align(c, x, 2, 4, 0, 0, doubt == 1, 0);
    asc_set_vector_mask(0, ~uint64_t{doubt == 2});
    asc_lt(a, b, 1, 1, 1, 1, 8, 8, 8);
    asc_set_ctrl(asc_get_ctrl() | uint64_t{doubt == 3} << 53);
}
