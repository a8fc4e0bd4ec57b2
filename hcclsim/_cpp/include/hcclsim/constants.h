// The constants that kernel_operator.h gives every kernel, with the vendor's types.
#pragma once

#ifndef K_MAX_SHAPE_DIM
#define K_MAX_SHAPE_DIM 8
#endif

namespace AscendC {

// The sizes of the local memories. The A2 and A3 keep the top of UB and of L1 for library calls.
#if __NPU_ARCH__ == 3510
constexpr uint32_t TOTAL_UB_SIZE = 248 * 1024, TOTAL_L1_SIZE = 512 * 1024;
constexpr uint32_t TOTAL_L0C_SIZE = 256 * 1024;
constexpr int32_t TOTAL_VEC_LOCAL_SIZE = 248 * 1024;
constexpr uint32_t VECTOR_REG_WIDTH = 256, ONE_BLOCK_SIZE = 32;
#else
constexpr uint32_t TOTAL_UB_SIZE = 192 * 1024, TOTAL_L1_SIZE = 512 * 1024 - 128;
constexpr uint32_t TOTAL_L0C_SIZE = 128 * 1024;
constexpr int32_t TOTAL_VEC_LOCAL_SIZE = 184 * 1024;
#endif
constexpr uint32_t TOTAL_L0A_SIZE = 64 * 1024, TOTAL_L0B_SIZE = 64 * 1024;
constexpr uint32_t TMP_UB_OFFSET = TOTAL_VEC_LOCAL_SIZE, TMP_UB_SIZE = 8 * 1024;
constexpr size_t RESERVED_WORKSPACE = 16 * 1024 * 1024;
constexpr uint32_t CACHE_LINE_SIZE = 64;

// Elements, data blocks and repeats.
constexpr int32_t ONE_BYTE_BIT_SIZE = 8;
constexpr uint8_t B8_BYTE_SIZE = 1, B16_BYTE_SIZE = 2, B32_BYTE_SIZE = 4, B64_BYTE_SIZE = 8;
constexpr uint16_t ONE_BLK_SIZE = 32;
constexpr uint8_t B16_DATA_NUM_PER_BLOCK = 16, B32_DATA_NUM_PER_BLOCK = 8;
constexpr uint32_t ONE_BLK_HALF_NUM = 16, ONE_BLK_FLOAT_NUM = 8;
constexpr int32_t ONE_REPEAT_BYTE_SIZE = 256, DEFAULT_BLOCK_SIZE = 256, DEFAULT_BLK_NUM = 8;
constexpr int32_t B16_DATA_NUM_PER_REPEAT = 128, B32_DATA_NUM_PER_REPEAT = 64;
constexpr uint32_t ONE_REPEAT_HALF_SIZE = 128, ONE_REPEAT_FLOAT_SIZE = 64;
constexpr uint32_t HALF_REPEAT_SIZE = 128, FLOAT_REPEAT_SIZE = 64;
constexpr int32_t MAX_REPEAT_TIMES = 255;
constexpr uint32_t MAX_REPEAT_HALF_SIZE = 128 * MAX_REPEAT_TIMES;
constexpr uint32_t MAX_REPEAT_FLOAT_SIZE = 64 * MAX_REPEAT_TIMES;
constexpr uint32_t BRCB_BROADCAST_NUMBER = 8;
constexpr int32_t HALF_FACTOR = 2;

// Strides and masks.
constexpr int32_t DEFAULT_BLK_STRIDE = 1;
constexpr uint8_t DEFAULT_REPEAT_STRIDE = 8, HALF_DEFAULT_REPEAT_STRIDE = 4;
constexpr uint8_t ONE_FOURTH_DEFAULT_REPEAT_STRIDE = 2;
constexpr uint8_t DEFAULT_DATA_COPY_NBURST = 1, DEFAULT_DATA_COPY_STRIDE = 0;
constexpr uint64_t FULL_MASK = ~uint64_t(0), MASK_PLACEHOLDER_LIST[2] = {};
constexpr int32_t FULL_MASK_LEN = 128, HALF_MASK_LEN = 64;

// The cube's fractals.
constexpr int32_t BLOCK_CUBE = 16, DEFAULT_C0_SIZE = 32, CUBE_MAX_SIZE = 256;
constexpr int32_t BYTE_PER_FRACTAL = 512;

// The lengths of arrays that calls take.
constexpr int32_t K_MAX_DIM = 8, NCHW_CONV_ADDR_LIST_SIZE = 16;
constexpr uint8_t PAD_SIZE = 4, MRG_SORT_ELEMENT_LEN = 4, VDEQ_TENSOR_SIZE = 16;

constexpr uint32_t F32_INF = 0x7f800000, F32_NEG_INF = 0xff800000, F32_NAN = 0x7fc00000;

}  // namespace AscendC
