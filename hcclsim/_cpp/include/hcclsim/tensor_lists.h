// ListTensorDesc: how a kernel reads a dynamic input or output. tensor_lists.py gives the layout.
#pragma once

namespace AscendC {

template <typename T>
class TensorDesc {
    friend class ListTensorDesc;
    uint64_t* shape_ = nullptr;
    uint64_t axes_ = 0, index_ = 0;
    T* data_ = nullptr;

public:
    // GetDesc copies the shape to this array of the kernel's own.
    void SetShapeAddr(uint64_t* shape) { shape_ = shape; }
    uint64_t GetDim() const { return axes_; }
    uint64_t GetIndex() const { return index_; }
    uint64_t GetShape(uint32_t axis) const {
        hcclsim::require(shape_ && axis < axes_, "GetShape's axis < GetDim(), after SetShapeAddr");
        return shape_[axis];
    }
    T* GetDataPtr() const { return data_; }
    GlobalTensor<T> GetDataObj() const {
        uint64_t size = 1;
        for (uint32_t axis = 0; axis < axes_; ++axis) size *= GetShape(axis);
        GlobalTensor<T> tensor;
        tensor.SetGlobalBuffer(data_, size);
        return tensor;
    }
};

class ListTensorDesc {
    const uint64_t *shapes_ = nullptr, *addresses_ = nullptr;
    uint32_t count_ = 0;

    static uint32_t axes_of(const uint64_t* shape) { return uint32_t(*shape); }
    static const uint64_t* next(const uint64_t* shape) {
        return shape + 1 + (axes_of(shape) ? axes_of(shape) : 1);
    }

public:
    ListTensorDesc() {}
    ListTensorDesc(const void* table, uint32_t = 0, uint32_t = 0) { Init(table); }

    void Init(const void* table, uint32_t = 0, uint32_t = 0) {
        const uint64_t* words = static_cast<const uint64_t*>(table);
        shapes_ = words + 1;
        addresses_ = words + *words / sizeof(uint64_t);
        count_ = 0;
        for (const uint64_t* shape = shapes_; shape < addresses_; shape = next(shape)) ++count_;
    }
    uint32_t GetSize() const { return count_; }

    template <typename T>
    T* GetDataPtr(uint32_t index) const {
        hcclsim::require(index < count_, "the index into a ListTensorDesc < GetSize()");
        return reinterpret_cast<T*>(addresses_[index]);
    }
    template <typename T>
    void GetDesc(TensorDesc<T>& desc, uint32_t index) const {
        desc.data_ = GetDataPtr<T>(index);
        const uint64_t* shape = shapes_;
        for (uint32_t skipped = 0; skipped < index; ++skipped) shape = next(shape);
        desc.index_ = index;
        desc.axes_ = axes_of(shape);
        for (uint32_t axis = 0; desc.shape_ && axis < desc.axes_; ++axis) {
            desc.shape_[axis] = shape[1 + axis];
        }
    }
};

}  // namespace AscendC
