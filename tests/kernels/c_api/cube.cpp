// The C API on a cube core. Both inputs count up from 0.
#include "expect.h"

constexpr int SIDE = 16, ELEMENTS = SIDE * SIDE;

// Moves the sums to GM by rows. Each use has a part of `c` to itself, so that no line of the DCache is stale.
__aicore__ inline void Drain(__gm__ float*& c)
{
    c += ELEMENTS;
    asc_set_l0c_copy_params(1, 1, 1);
    asc_copy_l0c2gm_sync(c, Slot<float>(0), SIDE, SIDE, SIDE, SIDE, 0, QuantMode_t::NoQuant, 0, false, true);
}

__aicore__ inline void Multiply(__gm__ float*& c, bool fromBias = false)
{
    asc_mmad_sync(Slot<float>(0), Slot<half>(0), Slot<half>(0), SIDE, SIDE, SIDE, 0, false, fromBias, !fromBias);
    Drain(c);
}

template <typename Term>
__aicore__ inline int Sum(Term term)
{
    int sum = 0;
#pragma nounroll
    for (int k = 0; k < SIDE; k++) {
        sum += term(k);
    }
    return sum;
}

// The element `i` of the product of the matrices whose elements are `left` and `right`, in terms of row, k and column.
#define PRODUCT(left, right)                                          \
    Sum([i](int k) {                                                  \
        [[maybe_unused]] const int row = i / SIDE, column = i % SIDE; \
        return (left) * (right);                                      \
    })

extern "C" __global__ __cube__ void products(__gm__ half* x, __gm__ float* bias, __gm__ float* c)
{
    asc_init();
    Tally tally;
    const auto l1 = Slot<half>(0), l0 = Slot<half>(0);

    // L0B holds the right matrix by columns.
    asc_copy_gm2l1_nd2nz_sync(l1, x, 1, SIDE, SIDE, 0, 2 * SIDE, SIDE, 1, 1);
    asc_copy_l12l0a_sync(l0, l1, 0, 1, 0, 0);
    asc_copy_l12l0b_trans_sync(l0, l1, 0, 1, 0, 0, false, 0);
    Multiply(c);
    EXPECT(ELEMENTS, c[i], PRODUCT(32 * row + k, 32 * k + column));

    // Typed pointers choose the load of fractals, and untyped ones the copy by bursts.
    asc_copy_gm2l1_sync(l1, x, 1, 1, 0, 0);
    asc_copy_l12l0a_trans_sync(l0, l1, 0, 1, 0, 0, false, 0);
    asc_copy_gm2l1(static_cast<void*>(l1), static_cast<void*>(x), SIDE, 1, 1, 0);
    asc_sync();
    asc_copy_l12l0b_sync(l0, l1, 0, 1, 0, 0);
    Multiply(c);
    EXPECT(ELEMENTS, c[i], PRODUCT(256 + 16 * k + row, 32 * column + k));

    asc_fill_value_config fractal;
    fractal.repeat = 1, fractal.blk_num = 1;
    asc_copy_gm2l0a_sync(l0, x, 0, 1, 0, 0);
    asc_fill_l0b_sync(l0, half(2), fractal);
    asc_copy_gm2l1_sync(l1, bias, SIDE * sizeof(float));
    asc_copy_l12bt_sync(0, l1, SIDE * sizeof(float));
    Multiply(c, true);
    EXPECT(ELEMENTS, c[i], PRODUCT(16 * row + k, 2) + i % SIDE);

    // The patches of a 3 by 3 map under a filter of one element, padded with 5 on the left and at the top.
    asc_l13d_fmatrix_config map;
    map.l1_height = map.l1_width = 3;
    map.padding_left_size = map.padding_top_size = 1;
    asc_set_l13d_fmatrix(map);
    asc_set_l13d_padding(half(5));
    asc_copy_gm2l1_sync(l1, x, ELEMENTS * sizeof(half));
    asc_copy_l12l0a_sync(l0, l1, SIDE, SIDE, 0, 0, 1, 1, 1, 1, 1, 1, false, false, false, false, SIDE);
    Multiply(c);
    EXPECT(ELEMENTS, c[i], PRODUCT(row < 4 || row % 4 == 0 ? 5 : 16 * (row / 4 * 3 + row % 4 - 4) + k, 2));

    const auto halves = reinterpret_cast<__gm__ half*>(c + ELEMENTS);
    asc_copy_l0c2l1_sync(l1, Slot<float>(0), SIDE, SIDE, SIDE, SIDE, 0, QuantMode_t::F322F16, 0, false, false);
    asc_copy_l12gm_sync(halves, l1, 1, SIDE, 0, 0);
    EXPECT(ELEMENTS, halves[i], half(c[i]));
}

// The vector cores store 10 and 11, and the cube core copies both on once it `waits` for them.
extern "C" __global__ __mix__(1, 2) void handed_over(__gm__ int32_t* passed, __gm__ int32_t* y, int waits)
{
    asc_init();
    const auto local = Slot<int32_t>(0);
    if ASCEND_IS_AIV {
        asc_duplicate_sync(local, 10 + asc_get_sub_block_id(), 8);
        asc_copy_ub2gm(passed + 8 * asc_get_sub_block_id(), local, 32);
        if (waits) {
            asc_sync_block_arrive(PIPE_MTE3, 1);
        }
    } else {
        if (waits) {
            asc_sync_block_wait(PIPE_S, 1);
        }
        asc_copy_gm2l1_sync(local, passed, 64);
        asc_copy_l12gm(y, local, 1, 2, 0, 0);
    }
}
