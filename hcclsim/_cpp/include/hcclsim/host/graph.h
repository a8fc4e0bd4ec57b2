// The graph engine's statuses, types and shapes.
#pragma once

namespace ge {

using char_t = char;
using graphStatus = uint32_t;
using Status = uint32_t;
constexpr graphStatus GRAPH_SUCCESS = 0, GRAPH_FAILED = 0xFFFFFFFF, GRAPH_PARAM_INVALID = 50331649;
constexpr int64_t UNKNOWN_DIM = -1, UNKNOWN_DIM_NUM = -2;
constexpr int kDataTypeSizeBitOffset = 1000;

// A type of less than a byte gives its bits plus kDataTypeSizeBitOffset, and an unknown one -1.
inline int GetSizeByDataType(DataType type) {
    int bits = hcclsim::bits_of(type);
    if (bits == 0) return -1;
    return bits < 8 ? kDataTypeSizeBitOffset + bits : bits / 8;
}

inline int64_t GetSizeInBytes(int64_t count, DataType type) {
    int bits = hcclsim::bits_of(type);
    return bits == 0 || count < 0 ? -1 : (count * bits + 7) / 8;
}

inline int32_t GetPrimaryFormat(int32_t format) { return format & 0xFF; }

class AscendString {
    std::string text_;

public:
    AscendString(const char* text = "") : text_(text ? text : "") {}
    const char* GetString() const { return text_.c_str(); }
    size_t GetLength() const { return text_.size(); }
    bool operator==(const AscendString& other) const { return text_ == other.text_; }
    bool operator!=(const AscendString& other) const { return text_ != other.text_; }
};

struct TypeUtils {
    static bool GetDataTypeLength(DataType type, uint32_t& length) {
        if (GetSizeByDataType(type) <= 0) return false;
        length = GetSizeByDataType(type);
        return true;
    }
    static std::string DataTypeToSerialString(DataType type) { return hcclsim::name_of(type); }
    static std::string FormatToSerialString(Format format) { return hcclsim::name_of(format); }
    static AscendString DataTypeToAscendString(DataType type) { return hcclsim::name_of(type); }
    static AscendString FormatToAscendString(Format format) { return hcclsim::name_of(format); }
};

class Shape {
    std::vector<int64_t> dims_;

public:
    Shape() = default;
    explicit Shape(const std::vector<int64_t>& dims) : dims_(dims) {}
    size_t GetDimNum() const { return dims_.size(); }
    int64_t GetDim(size_t axis) const { return axis < dims_.size() ? dims_[axis] : 0; }
    std::vector<int64_t> GetDims() const { return dims_; }
    graphStatus SetDim(size_t axis, int64_t size) {
        if (axis >= dims_.size()) return GRAPH_FAILED;
        dims_[axis] = size;
        return GRAPH_SUCCESS;
    }
    // Unlike gert::Shape's, it is 0 for a scalar.
    int64_t GetShapeSize() const {
        return dims_.empty()
                   ? 0
                   : std::accumulate(dims_.begin(), dims_.end(), int64_t(1), std::multiplies<>());
    }
};

}  // namespace ge

namespace gert {

struct Shape {
    static constexpr size_t kMaxDimNum = 25;
    static constexpr int64_t kInvalidDimValue = std::numeric_limits<int64_t>::min();

    Shape() = default;
    Shape(const std::initializer_list<int64_t>& dims) {
        for (int64_t size : dims) AppendDim(size);
    }
    size_t GetDimNum() const { return count_; }
    void SetDimNum(size_t count) { count_ = count; }
    bool IsScalar() const { return count_ == 0; }
    void SetScalar() { count_ = 0; }
    int64_t GetDim(size_t axis) const { return axis < kMaxDimNum ? dims_[axis] : kInvalidDimValue; }
    void SetDim(size_t axis, int64_t size) {
        if (axis >= kMaxDimNum) return;
        dims_[axis] = size;
        count_ = std::max(count_, axis + 1);
    }
    Shape& AppendDim(int64_t size) {
        SetDim(count_, size);
        return *this;
    }
    int64_t GetShapeSize() const {
        return std::accumulate(dims_, end(), int64_t(1), std::multiplies<>());
    }
    int64_t& operator[](size_t axis) { return dims_[axis]; }
    const int64_t& operator[](size_t axis) const { return dims_[axis]; }
    bool operator==(const Shape& other) const {
        return std::equal(dims_, end(), other.dims_, other.end());
    }
    bool operator!=(const Shape& other) const { return !(*this == other); }

    std::vector<int64_t> hcclsim_dims() const { return {dims_, end()}; }

private:
    const int64_t* end() const { return dims_ + std::min(count_, kMaxDimNum); }

    size_t count_ = 0;
    int64_t dims_[kMaxDimNum] = {};
};

class StorageShape {
    Shape origin_, storage_;

public:
    StorageShape() = default;
    StorageShape(const std::initializer_list<int64_t>& origin,
                 const std::initializer_list<int64_t>& storage)
        : origin_(origin), storage_(storage) {}
    const Shape& GetOriginShape() const { return origin_; }
    const Shape& GetStorageShape() const { return storage_; }
    const Shape& GetShape() const { return origin_; }
    Shape& MutableOriginShape() { return origin_; }
    Shape& MutableStorageShape() { return storage_; }
    bool operator==(const StorageShape& other) const {
        return origin_ == other.origin_ && storage_ == other.storage_;
    }
    bool operator!=(const StorageShape& other) const { return !(*this == other); }
};

struct StorageFormat {
    ge::Format format = ge::FORMAT_ND;

    ge::Format GetOriginFormat() const { return format; }
    ge::Format GetStorageFormat() const { return format; }
};

struct CompileTimeTensorDesc {
    ge::DataType type = ge::DT_UNDEFINED;
    StorageFormat format;

    ge::DataType GetDataType() const { return type; }
    const StorageFormat& GetFormat() const { return format; }
    ge::Format GetOriginFormat() const { return format.GetOriginFormat(); }
    ge::Format GetStorageFormat() const { return format.GetStorageFormat(); }
};

struct Tensor : CompileTimeTensorDesc {
    StorageShape shape;
    void* address = nullptr;  // Unless the operator depends on its value, reading there is a fault.

    const StorageShape& GetShape() const { return shape; }
    const Shape& GetOriginShape() const { return shape.GetOriginShape(); }
    const Shape& GetStorageShape() const { return shape.GetStorageShape(); }
    int64_t GetShapeSize() const { return GetStorageShape().GetShapeSize(); }
    size_t GetSize() const { return ge::GetSizeInBytes(GetShapeSize(), type); }
    const void* GetAddr() const { return address; }
    template <typename T>
    const T* GetData() const {
        return static_cast<const T*>(address);
    }
};

// The elements of a list attribute.
struct ContinuousVector {
    size_t count = 0;
    std::string bytes;

    size_t GetSize() const { return count; }
    size_t GetCapacity() const { return count; }
    const void* GetData() const { return bytes.data(); }
};

template <typename T>
struct TypedContinuousVector : ContinuousVector {
    const T* GetData() const { return static_cast<const T*>(ContinuousVector::GetData()); }
};

struct ContinuousVectorVector {
    std::vector<ContinuousVector> rows;

    size_t GetSize() const { return rows.size(); }
    const ContinuousVector* Get(size_t index) const {
        return index < rows.size() ? &rows[index] : nullptr;
    }
};

}  // namespace gert
