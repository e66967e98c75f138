// Written as tile libraries are: with no header, and on the intrinsics themselves.

template <typename T>
struct Local {
    using Type = T;
    static constexpr bool wasGlobal = false;
};

template <typename T>
struct Local<__gm__ T> {
    using Type = T;
    static constexpr bool wasGlobal = true;
};

static_assert(Local<__gm__ half>::wasGlobal && !Local<half>::wasGlobal && __is_same(Local<__gm__ half>::Type, half));

uint32_t get_block_idx();

template <int word>
[aicore] inline void ForAnotherChip(uint64_t bits)
{
    asm volatile("MOVEMASK MASK[0], %0" ::"l"(bits));
    set_intra_block(PIPE_V, word);
}

template <typename T>
__tf__ [aicore] inline void Load(__ubuf__ T* __out__ tile, __gm__ T* __in__ source, uint16_t blocks)
{
    set_mask_norm();
    set_vector_mask(-1, -1);
    copy_gm_to_ubuf(__cce_get_tile_ptr(tile), source, 0, 1, blocks, 0, 0);
    pipe_barrier(PIPE_ALL);
}

// y = the transpose of relu(x + x), for 16 by 16 elements.
extern "C" __global__ __vector__ void transposed(__gm__ float* x, __gm__ half* y)
{
    const auto wide = (__ubuf__ float*)get_imm(0);
    const auto narrow = (__ubuf__ half*)get_imm(1024), turned = narrow + 256;
    Load(wide, x, 32);
    vaddreluconv_f322f16(narrow, wide, wide, 4, 1, 1, 1, 4, 8, 8, false);
    pipe_barrier(PIPE_V);
    uint64_t rows[32];
    for (int row = 0; row < 16; ++row) {
        rows[row] = (uint64_t)(turned + 16 * row);
        rows[16 + row] = (uint64_t)(narrow + 16 * row);
    }
    for (int list = 0; list < 4; ++list) {
        set_va_reg_sb(ub_addr8_t(list), rows + 8 * list);
    }
    scatter_vnchwconv_b16(VA0, VA2, 1, 0, 0);
    pipe_barrier(PIPE_ALL);
    copy_ubuf_to_gm(y, turned, 0, 1, 16, 0, 0);
}

// y = x, by way of four-bit integers.
extern "C" __global__ __vector__ void through_int4(__gm__ half* x, __gm__ half* y)
{
    const auto values = (__ubuf__ half*)get_imm(0);
    const auto packed = (__ubuf__ void*)get_imm(256);
    Load(values, x, 8);
    vconv_f162s4f(packed, values, 1, 1, 1, 2, 8);
    pipe_barrier(PIPE_V);
    vconv_s42f16(values, packed, 1, 1, 1, 8, 2);
    pipe_barrier(PIPE_ALL);
    copy_ubuf_to_gm(y, values, 0, 1, 8, 0, 0);
}

// y = relu(x times a matrix of twos), for 16 by 16 elements.
extern "C" __global__ __cube__ void product(__gm__ half* x, __gm__ float* y)
{
    const auto left = (__cbuf__ half*)get_imm(0), right = left + 256;
    const auto a = (__ca__ half*)get_imm(0);
    const auto b = (__cb__ half*)get_imm(0);
    const auto c = (__cc__ float*)get_imm(0);
    copy_gm_to_cbuf_multi_nd2nz_b16(left, x, 0, 1, 16, 16, 0, 16, 16, 1, 0);
    create_cbuf_matrix(right, 16 << 16 | 1, half(2));
    pipe_barrier(PIPE_ALL);
    load_cbuf_to_ca(a, left, 0, 1, 1, 0, 0, false, inc);
    load_cbuf_to_cb(b, right, 0, 1, 1, 0, false, inc);
    pipe_barrier(PIPE_ALL);
    mad(c, a, b, 16, 16, 16, 0, false, false, true);
    pipe_barrier(PIPE_ALL);
    set_nd_para(1);
    copy_matrix_cc_to_gm(y, c, 16ull << 4 | 16ull << 16 | 16ull << 32, 16 | 1ull << 39 | 1ull << 43);
}

// A product of 16 by 8 by 16 floats, with one bit of the control register set.
extern "C" __global__ __cube__ void rounded(__gm__ float* x, __gm__ float* y, int bit)
{
    const auto l1 = (__cbuf__ float*)get_imm(0);
    copy_gm_to_cbuf(l1, x, 0, 1, 32, 0, 0, PAD_NONE);
    pipe_barrier(PIPE_ALL);
    load_cbuf_to_ca((__ca__ float*)get_imm(0), l1, 0, 1, 1, 0, 0, false, inc);
    load_cbuf_to_cb((__cb__ float*)get_imm(0), l1, 1, 1, 1, 0, 0, false, inc);
    pipe_barrier(PIPE_ALL);
    set_ctrl(sbitset1(get_ctrl(), bit));
    const auto c = (__cc__ float*)get_imm(0);
    mad(c, (__ca__ float*)get_imm(0), (__cb__ float*)get_imm(0), 16, 8, 16, 0, false, false, true);
    set_ctrl(sbitset0(get_ctrl(), bit));
    pipe_barrier(PIPE_ALL);
    copy_matrix_cc_to_gm(y, c, 0, 16, 16, 32, 16, 0, uint64_t(NoQuant), 0, false, false);
}

#ifdef REACHES
extern "C" __global__ __vector__ void later_chip() { set_intra_block(PIPE_V, 1); }
#endif
