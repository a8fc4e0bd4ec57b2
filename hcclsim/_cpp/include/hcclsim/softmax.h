// The tilings that a kernel computes for itself. They are here, and not rows of the table, because
// kernels use them in constant expressions. softmax/tiling.py has the same arithmetic.
#pragma once

HCCLSIM_IF_NAMED(SoftMaxFlashV2TilingFunc, SoftMaxTilingFunc)
namespace hcclsim::softmax {

constexpr uint32_t BLOCK = 32, REPEAT = 64, ROW_GROUP = 8, NZ_COLUMNS = 16, MAX_BASIC_PASS = 16384;

constexpr uint32_t in_groups(uint32_t rows, uint32_t m, uint32_t group) {
    if (rows >= m) return m;
    return rows > group ? rows - rows % group : rows;
}

constexpr uint32_t without_tail(uint32_t rows, uint32_t m, uint32_t k) {
    if (rows > m) rows = m;
    if (rows <= ROW_GROUP || m % ROW_GROUP) return rows;
    rows -= rows % ROW_GROUP;
    while (m % rows) rows -= ROW_GROUP;
    while (rows * k >= MAX_BASIC_PASS) rows /= 2;
    return rows;
}

// `computed` of the `m` rows are worked through, in passes of `rows`.
constexpr AscendC::tiling::SoftMaxTiling tiling(uint32_t m, uint32_t k, uint32_t block,
                                                uint32_t rows, uint32_t computed) {
    uint32_t passes = rows ? computed / rows : 0, tail = rows ? computed % rows : 0;
    return {m,    k,     m * k,        m,      block, m * block, rows,        k, rows * k,
            rows, block, rows * block, passes, tail,  tail * k,  tail * block};
}

}  // namespace hcclsim::softmax

namespace AscendC {

constexpr tiling::SoftMaxTiling SoftMaxFlashV2TilingFunc(
    const SoftMaxShapeInfo& shapeInfo, uint32_t dataTypeSize1, uint32_t dataTypeSize2,
    uint32_t localWorkSpaceSize, bool /* isUpdate */ = false, bool isBasicBlock = false,
    bool isDataFormatNZ = false, bool isFlashOutputBrc = false) {
    namespace softmax = hcclsim::softmax;
    uint32_t m = shapeInfo.srcM, k = shapeInfo.srcK, block = softmax::BLOCK / dataTypeSize2;
    bool isBasic =
        isBasicBlock && !isDataFormatNZ && m % softmax::ROW_GROUP == 0 && k % softmax::REPEAT == 0;
    uint32_t row = block + softmax::REPEAT;
    if (dataTypeSize1 == sizeof(half)) row += isBasic ? k : k + block;
    if (isDataFormatNZ) row = 3 * softmax::NZ_COLUMNS + k;
    uint32_t rows = localWorkSpaceSize / sizeof(float) / row;
    if (isBasic) rows = softmax::without_tail(rows, m, k);
    rows = softmax::in_groups(
        rows, m, isFlashOutputBrc ? softmax::BLOCK / dataTypeSize1 : softmax::ROW_GROUP);
    return softmax::tiling(m, k, block, rows, m);
}

// Unlike the others, it counts its workspace in floats.
inline bool SoftMaxTilingFunc(uint32_t workLocalSize, const SoftMaxShapeInfo& shapeInfo,
                              tiling::SoftMaxTiling& result, uint32_t dataTypeSize1,
                              uint32_t dataTypeSize2, bool isBasicBlock = false,
                              bool isDataFormatNZ = false) {
    namespace softmax = hcclsim::softmax;
    uint32_t m = shapeInfo.srcM, k = shapeInfo.srcK, block = softmax::BLOCK / dataTypeSize2;
    uint32_t row = block + softmax::REPEAT + (dataTypeSize1 == sizeof(half) ? k : 0);
    uint32_t rows = workLocalSize / (isDataFormatNZ ? softmax::NZ_COLUMNS + k : row);
    if (isBasicBlock && !isDataFormatNZ) rows = softmax::without_tail(rows, m, k);
    rows = softmax::in_groups(rows, shapeInfo.oriSrcM, softmax::ROW_GROUP);
    result = softmax::tiling(m, k, block, rows, shapeInfo.oriSrcM);
    return true;
}

}  // namespace AscendC
HCCLSIM_END_IF
