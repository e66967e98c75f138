// The C API's moves into the cube's memories and out of L1, and its fills.
#pragma once
#include "aicsim/c_api/copy.h"
#include "aicsim/cube/cube.h"

constexpr uint64_t ASC_FILL_VALUE_DEFAULT_VALUE = 0;
constexpr uint64_t ASC_DEFAULT_L13D_FMATRIX_CONFIG_VALUE = 0;
constexpr uint64_t ASC_DEFAULT_LOAD3D_V2_CONFIG_VALUE = 1 << 16;

union asc_fill_value_config {
    uint64_t config = ASC_FILL_VALUE_DEFAULT_VALUE;
    struct {
        uint64_t repeat : 15, reserved1 : 1, blk_num : 15, reserved2 : 1, dst_gap : 15, reserved3 : 17;
    };
};

union asc_l13d_fmatrix_config {
    uint64_t config = ASC_DEFAULT_L13D_FMATRIX_CONFIG_VALUE;
    struct {
        uint16_t l1_height, l1_width;
        uint8_t padding_left_size, padding_right_size, padding_top_size, padding_bottom_size;
    };
};

union asc_load3d_v2_config {
    uint64_t config = ASC_DEFAULT_LOAD3D_V2_CONFIG_VALUE;
    struct {
        uint64_t rpt_stride : 16, rpt_time : 8, rpt_mode : 1, reserved2 : 39;
    };
};

namespace aicsim {

template <typename T>
constexpr bool IS_WIDE_CUBE_TYPE = IS_ONE_OF<T, half, bfloat16_t, float, int32_t, uint32_t>;

template <typename T>
constexpr bool IS_CUBE_TYPE = IS_WIDE_CUBE_TYPE<T> || IS_ONE_OF<T, int8_t, uint8_t>;

template <typename T>
constexpr bool IS_CUBE_TYPE_OR_INT4 = IS_CUBE_TYPE<T> || IS_ONE_OF<T, int4b_t>;

// The element with the bits of `value`. Where their widths differ, the reference does not say whether the bits are
// repeated or extended, so both must give the same.
template <typename T, typename Value>
AICSIM_INLINE T FillElement(Value value)
{
    const uint64_t bits = BitsOf(value);
    if constexpr (sizeof(T) != sizeof(Value)) {
        AICSIM_C_UNIMPLEMENTED_IF(bits >> 16 != (bits & 0xffff), "asc_fill with a value of another width than dst");
    }
    return FromBits<T>(bits);
}

// The reference puts the height in the low bits, and the register has the width there.
AICSIM_INLINE uint64_t SquareFeatureMap(const asc_l13d_fmatrix_config& map)
{
    AICSIM_C_UNIMPLEMENTED_IF(map.l1_height != map.l1_width, "asc_set_l13d_fmatrix for a map that is not square");
    AICSIM_FIELD_RANGE(map, l1_height, 1, 32767);
    return map.config;
}

// The bias table and the FixPipe buffer are written in units of several blocks.
AICSIM_INLINE uint16_t BurstUnits(uint32_t bytes, uint32_t unitBytes)
{
    return AscendC::DivCeil(BurstBlocks(bytes), unitBytes / AscendC::ONE_BLK_SIZE);
}

} // namespace aicsim

AICSIM_C_COPY(asc_copy_gm2l1, AICSIM_C_CUBE, copy_gm_to_cbuf)
AICSIM_C_WITH_SYNC(asc_copy_l12gm, NONE, true, (void* dst, void* src, AICSIM_C_BURSTS),
                   AICSIM_C_CUBE(copy_cbuf_to_gm(dst, src, 0, bursts, blocks, srcGap, dstGap)))

AICSIM_C_WITH_SYNC(asc_copy_gm2l1_nd2nz, T, (IS_CUBE_TYPE<T> || IS_ONE_OF<T, int16_t>),
                   (T* dst, T* src, uint16_t matrices, uint16_t rows, uint16_t columns, uint16_t srcMatrix,
                    uint16_t srcRow, uint16_t dstColumn, uint16_t dstRow, uint16_t dstMatrix),
                   AICSIM_C_CUBE(copy_gm_to_cbuf_multi_nd2nz(dst, src, 0, matrices, rows, columns, srcMatrix, srcRow,
                                                             dstColumn, dstRow, dstMatrix)))

// The reference's example scales an address in the bias table, and its text does not.
AICSIM_C_WITH_SYNC(asc_copy_l12bt, NONE, true, (uint64_t dst, void* src, uint32_t size),
                   AICSIM_C_UNIMPLEMENTED_IF(dst != 0, "asc_copy_l12bt with a dst above 0");
                   AICSIM_C_CUBE(copy_cbuf_to_bt(nullptr, src, false, 1, BurstUnits(size, BIAS_UNIT_BYTES), 0, 0)))
AICSIM_C_WITH_SYNC(asc_copy_l12fb, NONE, true, (void* dst, void* src, uint32_t size),
                   AICSIM_C_CUBE(copy_cbuf_to_fbuf(dst, src, 1, BurstUnits(size, FIXPIPE_UNIT_BYTES), 0, 0)))

// The reference counts these bursts in blocks, and the instructions in their longer units.
AICSIM_C_PLAIN(asc_copy_l12bt, (uint64_t, void*, uint16_t, uint16_t, uint16_t, uint16_t, uint16_t),
               AICSIM_UNIMPLEMENTED("asc_copy_l12bt by bursts"))
AICSIM_C_PLAIN(asc_copy_l12fb, (void*, void*, uint16_t, uint16_t, uint16_t, uint16_t),
               AICSIM_UNIMPLEMENTED("asc_copy_l12fb by bursts"))

#define AICSIM_C_FRACTALS T* dst, T* src, uint16_t start, uint8_t repeat, uint16_t srcStride, uint16_t dstGap
#define AICSIM_C_LOAD(name, types, issue)                                         \
    AICSIM_C_WITH_SYNC(name, types, IS_CUBE_TYPE_OR_INT4<T>, (AICSIM_C_FRACTALS), \
                       AICSIM_C_CUBE(issue(dst, src, start, repeat, srcStride, dstGap, 0, false, false)))

// Pointers to any other type choose the copy by bursts, which has as many parameters.
#define AICSIM_TYPES_CUBE typename T, std::enable_if_t<aicsim::IS_CUBE_TYPE<T>, int> = 0
AICSIM_C_LOAD(asc_copy_gm2l1, CUBE, load_gm_to_cbuf)
AICSIM_C_LOAD(asc_copy_gm2l0a, T, load_gm_to_ca)
AICSIM_C_LOAD(asc_copy_gm2l0b, T, load_gm_to_cb)
AICSIM_C_LOAD(asc_copy_l12l0a, T, load_cbuf_to_ca)
AICSIM_C_LOAD(asc_copy_l12l0b, T, load_cbuf_to_cb)

#define AICSIM_C_LOAD_TRANSPOSED(name, issue)                                                             \
    AICSIM_C_WITH_SYNC(name, T, IS_CUBE_TYPE<T>, (AICSIM_C_FRACTALS, bool descends, uint16_t fractalGap), \
                       AICSIM_C_CUBE(issue(dst, src, start, repeat, srcStride, dstGap, descends, fractalGap)))

AICSIM_C_LOAD_TRANSPOSED(asc_copy_l12l0a_trans, load_cbuf_to_ca_transpose)
AICSIM_C_LOAD_TRANSPOSED(asc_copy_l12l0b_trans, load_cbuf_to_cb_transpose)

AICSIM_C_WITH_SYNC(asc_copy_l12l0b_sparse, NONE, true,
                   (int8_t* dst, int8_t* src, int8_t* indices, uint16_t start, uint8_t repeat),
                   AICSIM_C_CUBE(load_cbuf_to_cb_sp(dst, src, indices, start, repeat)))

#define AICSIM_C_LOAD_PATCHES(name, supported, issue)                                                             \
    AICSIM_C_WITH_SYNC(name, T, supported,                                                                        \
                       (T* dst, T* src, uint16_t kExtent, uint16_t mExtent, uint16_t kStart, uint16_t mStart,     \
                        uint8_t strideW, uint8_t strideH, uint8_t filterW, uint8_t filterH, uint8_t dilationW,    \
                        uint8_t dilationH, bool wider, bool taller, bool transposes, bool secondMap,              \
                        uint16_t channels),                                                                       \
                       CheckPatches<T>(strideW, strideH, mStart, channels, false);                                \
                       AICSIM_C_CUBE(issue(dst, src, kExtent, mExtent, kStart, mStart, strideW, strideH, filterW, \
                                           filterH, dilationW, dilationH, wider, taller, transposes, secondMap,   \
                                           channels)))

AICSIM_C_LOAD_PATCHES(asc_copy_l12l0a, IS_CUBE_TYPE_OR_INT4<T>, img2colv2_cbuf_to_ca)
AICSIM_C_LOAD_PATCHES(asc_copy_l12l0b, IS_WIDE_CUBE_TYPE<T>, img2colv2_cbuf_to_cb)

AICSIM_C_PLAIN(asc_set_l13d_fmatrix, (asc_l13d_fmatrix_config& map), AICSIM_C_CUBE(set_fmatrix(SquareFeatureMap(map))))
AICSIM_C_PLAIN(asc_set_l13d_fmatrix_b, (asc_l13d_fmatrix_config& map),
               AICSIM_C_CUBE(set_fmatrix_b(SquareFeatureMap(map))))
AICSIM_C_PLAIN(asc_set_l13d_rpt, (asc_load3d_v2_config& repeats), AICSIM_C_CUBE(set_l3d_rpt(repeats.config)))
AICSIM_C_PLAIN(asc_set_l13d_size, (uint64_t bytes), AscendC::SetLoadDataBoundary(bytes))
AICSIM_C_CALL(asc_set_l13d_padding, T, (IS_ONE_OF<T, uint64_t, half, int16_t, uint16_t>), (T value),
              SetImagePadding(value))

#define AICSIM_C_FILL_WITH(name, issue, Value, supported)                                            \
    AICSIM_C_WITH_SYNC(name, T, supported, (T* dst, Value value, const asc_fill_value_config& runs), \
                       AICSIM_C_CUBE(issue(dst, runs.repeat, runs.blk_num, runs.dst_gap, FillElement<T>(value))))
#define AICSIM_C_FILL(name, issue)                            \
    AICSIM_C_FILL_WITH(name, issue, half, HOLDS_WORDS<T>)     \
    AICSIM_C_FILL_WITH(name, issue, uint32_t, HOLDS_WORDS<T>) \
    AICSIM_C_FILL_WITH(name, issue, bfloat16_t, (IS_ONE_OF<T, bfloat16_t>))

AICSIM_C_FILL(asc_fill_l1, create_cbuf_matrix)
AICSIM_C_FILL(asc_fill_l0a, create_ca_matrix)
AICSIM_C_FILL(asc_fill_l0b, create_cb_matrix)
