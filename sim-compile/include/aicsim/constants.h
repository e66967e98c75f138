// Sizes and defaults that kernels use by name.
#pragma once
#include "aicsim/matmul/cube_tiling.h"
#include "aicsim/product.h"
#include "aicsim/scalar_types.h"
#include "aicsim/sizes.h"

namespace AscendC {

constexpr uint8_t MAX_REPEAT_TIMES = 255;
constexpr int32_t DEFAULT_BLK_STRIDE = 1;
constexpr uint8_t DEFAULT_REPEAT_STRIDE = 8;
constexpr uint8_t HALF_DEFAULT_REPEAT_STRIDE = 4;
constexpr uint8_t ONE_FOURTH_DEFAULT_REPEAT_STRIDE = 2;
constexpr uint64_t FULL_MASK = ~uint64_t{0};
constexpr uint64_t MASK_PLACEHOLDER = 0;
constexpr uint64_t MASK_PLACEHOLDER_LIST[2] = {0, 0};

constexpr uint8_t HALF_FACTOR = 2;
constexpr uint8_t B8_BYTE_SIZE = 1;
constexpr uint8_t B16_BYTE_SIZE = 2;
constexpr uint8_t B32_BYTE_SIZE = 4;
constexpr uint8_t B64_BYTE_SIZE = 8;
constexpr uint8_t ONE_BLK_HALF_NUM = 16;
constexpr uint8_t ONE_BLK_FLOAT_NUM = 8;
constexpr uint8_t B8_DATA_NUM_PER_BLOCK = 32;
constexpr uint8_t B16_DATA_NUM_PER_BLOCK = 16;
constexpr uint8_t B32_DATA_NUM_PER_BLOCK = 8;
constexpr int32_t B16_DATA_NUM_PER_REPEAT = 128;
constexpr int32_t B32_DATA_NUM_PER_REPEAT = 64;
constexpr uint8_t BRCB_BROADCAST_NUMBER = 8;
constexpr int32_t NCHW_CONV_ADDR_LIST_SIZE = 16;

constexpr int32_t BYTE_PER_FRACTAL = 512;
constexpr uint8_t PAD_SIZE = 4;

constexpr uint8_t DEFAULT_DATA_COPY_NBURST = 1;
constexpr uint8_t DEFAULT_DATA_COPY_STRIDE = 0;

constexpr uint32_t F32_INF = 0x7f800000;
constexpr uint32_t F32_NEG_INF = 0xff800000;
constexpr uint32_t F32_NAN = 0x7fc00000;

constexpr uint32_t TOTAL_UB_SIZE = AICSIM_UB_BYTES;
constexpr uint32_t TOTAL_L1_SIZE = AICSIM_L1_BYTES;
constexpr uint32_t TOTAL_L0A_SIZE = AICSIM_L0A_BYTES;
constexpr uint32_t TOTAL_L0B_SIZE = AICSIM_L0B_BYTES;
constexpr uint32_t TOTAL_L0C_SIZE = AICSIM_L0C_BYTES;

// Some calls keep their temporaries in the last 8 KiB of UB.
constexpr uint32_t TMP_UB_SIZE = 8 * 1024;
constexpr uint32_t TMP_UB_OFFSET = TOTAL_UB_SIZE - TMP_UB_SIZE;
constexpr uint32_t TOTAL_VEC_LOCAL_SIZE = TMP_UB_OFFSET;

} // namespace AscendC

// What a kernel may use of each memory. Mixed kernels leave the end of UB and of L1 to the runtime.
constexpr uint64_t ASC_UB_SIZE = AICSIM_UB_BYTES - (AICSIM_SPLIT_CORES ? 256 : 0);
constexpr uint64_t ASC_L1_SIZE = AICSIM_L1_BYTES - (AICSIM_SPLIT_CORES ? 256 : 0);
constexpr uint64_t ASC_L0A_SIZE = AICSIM_L0A_BYTES;
constexpr uint64_t ASC_L0B_SIZE = AICSIM_L0B_BYTES;
constexpr uint64_t ASC_L0C_SIZE = AICSIM_L0C_BYTES;
constexpr uint64_t ASC_BT_SIZE = AICSIM_BIAS_BYTES;
