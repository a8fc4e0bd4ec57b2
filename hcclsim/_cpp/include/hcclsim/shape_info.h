// The shape that a kernel may attach to a tensor. shape_info.py reads it.
#pragma once

namespace AscendC {

struct ShapeInfo {
    uint8_t shapeDim = 0, originalShapeDim = 0;
    DataFormat dataFormat = DataFormat::ND;
    uint32_t shape[K_MAX_DIM] = {}, originalShape[K_MAX_DIM] = {};

    ShapeInfo() = default;
    ShapeInfo(uint8_t axes, const uint32_t* sizes, DataFormat format = DataFormat::ND)
        : ShapeInfo(axes, sizes, axes, sizes, format) {}
    ShapeInfo(uint8_t axes, const uint32_t* sizes, uint8_t original_axes,
              const uint32_t* original_sizes, DataFormat format)
        : shapeDim(axes), originalShapeDim(original_axes), dataFormat(format) {
        if (axes > K_MAX_DIM || original_axes > K_MAX_DIM) {
            hcclsim::refuse("a ShapeInfo has at most 8 axes");
            return;
        }
        for (int axis = 0; axis < axes; ++axis) shape[axis] = sizes[axis];
        for (int axis = 0; axis < original_axes; ++axis) originalShape[axis] = original_sizes[axis];
    }
};

inline uint64_t GetShapeSize(const ShapeInfo& info) {
    uint64_t size = 1;
    for (int axis = 0; axis < info.shapeDim; ++axis) size *= info.shape[axis];
    return size;
}

}  // namespace AscendC
