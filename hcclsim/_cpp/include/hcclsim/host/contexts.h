// What InferShape, InferDataType and a tiling function are given.
#pragma once

namespace hcclsim {

// Reports a read that cannot give the attribute's value. Integers of any width can, as memory is
// little-endian.
void check_attribute_read(size_t index, const char* read_as, Here here);

template <typename T>
constexpr const char* attribute_type() {
    if (std::is_same_v<T, char>) return "String";
    if (std::is_same_v<T, float>) return "Float";
    if (std::is_floating_point_v<T>) return "double";
    return std::is_integral_v<T> || std::is_enum_v<T> ? "Int" : "List";
}

}  // namespace hcclsim

namespace gert {

class RuntimeAttrs {
    using Here = hcclsim::Here;
    std::vector<std::shared_ptr<const void>> values_;

public:
    void hcclsim_append(std::shared_ptr<const void> value) { values_.push_back(std::move(value)); }

    size_t GetAttrNum() const { return values_.size(); }
    template <typename T>
    const T* GetAttrPointer(size_t index, Here here = {}) const {
        if (index >= values_.size()) return nullptr;
        if (!std::is_void_v<T>) {
            hcclsim::check_attribute_read(index, hcclsim::attribute_type<std::remove_cv_t<T>>(),
                                          here);
        }
        return static_cast<const T*>(values_[index].get());
    }
    const int64_t* GetInt(size_t index, Here here = {}) const {
        return GetAttrPointer<int64_t>(index, here);
    }
    const float* GetFloat(size_t index, Here here = {}) const {
        return GetAttrPointer<float>(index, here);
    }
    const bool* GetBool(size_t index, Here here = {}) const {
        return GetAttrPointer<bool>(index, here);
    }
    const char* GetStr(size_t index, Here here = {}) const {
        return GetAttrPointer<char>(index, here);
    }
    auto* GetListInt(size_t index, Here here = {}) const {
        return GetAttrPointer<TypedContinuousVector<int64_t>>(index, here);
    }
    auto* GetListFloat(size_t index, Here here = {}) const {
        return GetAttrPointer<TypedContinuousVector<float>>(index, here);
    }
    auto* GetListListInt(size_t index, Here here = {}) const {
        return GetAttrPointer<ContinuousVectorVector>(index, here);
    }
};

// Where the tensors of one parameter of the OpDef lie among those that were given.
struct AnchorInstanceInfo {
    size_t start = 0, count = 0;

    size_t GetInstanceStart() const { return start; }
    size_t GetInstanceNum() const { return count; }
};

}  // namespace gert

namespace hcclsim {

// The inputs, or the outputs, of one call. An absent optional one takes no index, as on a device.
struct Tensors {
    std::vector<gert::Tensor> given;
    std::vector<gert::AnchorInstanceInfo> parameters;

    gert::Tensor* at(size_t index) { return index < given.size() ? &given[index] : nullptr; }
    gert::AnchorInstanceInfo* parameter(size_t index) {
        return index < parameters.size() ? &parameters[index] : nullptr;
    }
    gert::Tensor* of_parameter(size_t index, size_t instance = 0) {
        const gert::AnchorInstanceInfo* found = parameter(index);
        return found && instance < found->count ? at(found->start + instance) : nullptr;
    }
};

// One call of an operator.
struct Node {
    std::string type;
    Tensors inputs, outputs;
    gert::RuntimeAttrs attributes;
    std::set<size_t> inferred_shapes;  // the outputs whose shape InferShape has asked for
};

}  // namespace hcclsim

namespace gert {

class ExtendedKernelContext {
protected:
    hcclsim::Node& node_;

public:
    explicit ExtendedKernelContext(hcclsim::Node& node) : node_(node) {}

    const char* GetNodeType() const { return node_.type.c_str(); }
    const char* GetNodeName() const { return node_.type.c_str(); }
    const RuntimeAttrs* GetAttrs() const { return &node_.attributes; }
    size_t GetComputeNodeInputNum() const { return node_.inputs.given.size(); }
    size_t GetComputeNodeOutputNum() const { return node_.outputs.given.size(); }
    const AnchorInstanceInfo* GetIrInputInstanceInfo(size_t index) const {
        return node_.inputs.parameter(index);
    }
    const AnchorInstanceInfo* GetIrOutputInstanceInfo(size_t index) const {
        return node_.outputs.parameter(index);
    }

    // The vendor has a class of its own for these, with some of the methods above.
    const ExtendedKernelContext* GetComputeNodeInfo() const { return this; }
    size_t GetInputsNum() const { return GetComputeNodeInputNum(); }
    size_t GetOutputsNum() const { return GetComputeNodeOutputNum(); }
    size_t GetIrInputsNum() const { return node_.inputs.parameters.size(); }
    size_t GetIrOutputsNum() const { return node_.outputs.parameters.size(); }
    const AnchorInstanceInfo* GetInputInstanceInfo(size_t index) const {
        return GetIrInputInstanceInfo(index);
    }
    const AnchorInstanceInfo* GetOutputInstanceInfo(size_t index) const {
        return GetIrOutputInstanceInfo(index);
    }

    const Tensor* GetInputTensor(size_t index) const { return node_.inputs.at(index); }
    const Tensor* GetRequiredInputTensor(size_t index) const {
        return node_.inputs.of_parameter(index);
    }
    const Tensor* GetOptionalInputTensor(size_t index) const {
        return node_.inputs.of_parameter(index);
    }
    const Tensor* GetDynamicInputTensor(size_t index, size_t instance) const {
        return node_.inputs.of_parameter(index, instance);
    }

    const CompileTimeTensorDesc* GetInputDesc(size_t index) const { return GetInputTensor(index); }
    const CompileTimeTensorDesc* GetRequiredInputDesc(size_t index) const {
        return GetRequiredInputTensor(index);
    }
    const CompileTimeTensorDesc* GetOptionalInputDesc(size_t index) const {
        return GetOptionalInputTensor(index);
    }
    const CompileTimeTensorDesc* GetDynamicInputDesc(size_t index, size_t instance) const {
        return GetDynamicInputTensor(index, instance);
    }
    const CompileTimeTensorDesc* GetOutputDesc(size_t index) const {
        return node_.outputs.at(index);
    }
};
using ComputeNodeInfo = ExtendedKernelContext;

class InferShapeContext : public ExtendedKernelContext {
    static const Shape* shape_of(const Tensor* tensor) {
        return tensor ? &tensor->GetOriginShape() : nullptr;
    }

public:
    using ExtendedKernelContext::ExtendedKernelContext;

    const Shape* GetInputShape(size_t index) const { return shape_of(GetInputTensor(index)); }
    const Shape* GetRequiredInputShape(size_t index) const {
        return shape_of(GetRequiredInputTensor(index));
    }
    const Shape* GetOptionalInputShape(size_t index) const {
        return shape_of(GetOptionalInputTensor(index));
    }
    const Shape* GetDynamicInputShape(size_t index, size_t instance) const {
        return shape_of(GetDynamicInputTensor(index, instance));
    }
    Shape* GetOutputShape(size_t index) {
        Tensor* output = node_.outputs.at(index);
        node_.inferred_shapes.insert(index);
        return output ? &output->shape.MutableOriginShape() : nullptr;
    }
};

class InferDataTypeContext : public ExtendedKernelContext {
    static ge::DataType type_of(const Tensor* tensor) {
        return tensor ? tensor->type : ge::DT_UNDEFINED;
    }

public:
    using ExtendedKernelContext::ExtendedKernelContext;

    ge::DataType GetInputDataType(size_t index) const { return type_of(GetInputTensor(index)); }
    ge::DataType GetRequiredInputDataType(size_t index) const {
        return type_of(GetRequiredInputTensor(index));
    }
    ge::DataType GetOptionalInputDataType(size_t index) const {
        return type_of(GetOptionalInputTensor(index));
    }
    ge::DataType GetDynamicInputDataType(size_t index, size_t instance) const {
        return type_of(GetDynamicInputTensor(index, instance));
    }
    ge::DataType GetOutputDataType(size_t index) const { return type_of(node_.outputs.at(index)); }
    ge::graphStatus SetOutputDataType(size_t index, ge::DataType type) {
        Tensor* output = node_.outputs.at(index);
        if (!output) return ge::GRAPH_FAILED;
        output->type = type;
        return ge::GRAPH_SUCCESS;
    }
};

// Only graphs with unknown shapes call InferShapeRange, so its functions compile but never run.
template <typename T>
class Range {
    T *least_ = nullptr, *most_ = nullptr;

public:
    T* GetMin() const { return least_; }
    T* GetMax() const { return most_; }
    void SetMin(T* least) { least_ = least; }
    void SetMax(T* most) { most_ = most; }
};

struct InferShapeRangeContext : ExtendedKernelContext {
    const Range<Shape>* GetInputShapeRange(size_t) const { return nullptr; }
    Range<Shape>* GetOutputShapeRange(size_t) { return nullptr; }
};

class TilingData {
    char* data_;
    size_t capacity_, size_ = 0;

public:
    TilingData(char* data, size_t capacity) : data_(data), capacity_(capacity) {}

    void* GetData() { return data_; }
    const void* GetData() const { return data_; }
    size_t GetCapacity() const { return capacity_; }
    size_t GetDataSize() const { return size_; }
    void SetDataSize(size_t size, hcclsim::Here here = {}) {
        hcclsim_resize("SetDataSize", size, here);
    }
    void* Expand(size_t size, hcclsim::Here here = {}) {
        hcclsim_resize("Expand", size_ + size, here);
        return data_ + size_ - size;
    }
    template <typename T>
    ge::graphStatus Append(const T* values, size_t count, hcclsim::Here here = {}) {
        hcclsim_resize("Append", size_ + count * sizeof(T), here);
        std::memcpy(data_ + size_ - count * sizeof(T), values, count * sizeof(T));
        return ge::GRAPH_SUCCESS;
    }
    template <typename T>
    ge::graphStatus Append(const T& value, hcclsim::Here here = {}) {
        return Append(&value, 1, here);
    }

    void hcclsim_resize(const char* call, size_t size, hcclsim::Here here) {
        if (size > capacity_) hcclsim::overrun_tiling(call, size, capacity_, here);
        size_ = size;
    }
};

class TilingParseContext : public ExtendedKernelContext {
    void* compile_info_;

public:
    TilingParseContext(hcclsim::Node& node, void* compile_info)
        : ExtendedKernelContext(node), compile_info_(compile_info) {}

    fe::PlatFormInfos* GetPlatformInfo() const { return &hcclsim::platform(); }
    const char* GetCompiledJson() const { return "{}"; }
    template <typename T>
    T* GetCompiledInfo() {
        return static_cast<T*>(compile_info_);
    }
};

class TilingContext : public ExtendedKernelContext {
    static constexpr size_t MAX_WORKSPACES = 16;
    static const StorageShape* shape_of(const Tensor* tensor) {
        return tensor ? &tensor->shape : nullptr;
    }

    TilingData tiling_;
    const void* compile_info_;
    uint64_t key_ = 0;
    uint32_t blocks_ = 0, aicpu_blocks_ = 0, schedule_mode_ = 0, local_memory_ = 0;
    int32_t condition_ = 0;
    bool needs_atomic_ = false;
    size_t workspaces_[MAX_WORKSPACES] = {}, workspace_count_ = 0;

    template <typename T, typename Given>
    static ge::graphStatus set(T& setting, Given value) {
        setting = value;
        return ge::GRAPH_SUCCESS;
    }

public:
    hcclsim::Fields hcclsim_lines;  // where each setting was made

    TilingContext(hcclsim::Node& node, TilingData tiling, const void* compile_info)
        : ExtendedKernelContext(node), tiling_(tiling), compile_info_(compile_info) {}

    const StorageShape* GetInputShape(size_t index) const {
        return shape_of(GetInputTensor(index));
    }
    const StorageShape* GetRequiredInputShape(size_t index) const {
        return shape_of(GetRequiredInputTensor(index));
    }
    const StorageShape* GetOptionalInputShape(size_t index) const {
        return shape_of(GetOptionalInputTensor(index));
    }
    const StorageShape* GetDynamicInputShape(size_t index, size_t instance) const {
        return shape_of(GetDynamicInputTensor(index, instance));
    }
    const StorageShape* GetOutputShape(size_t index) const {
        return shape_of(node_.outputs.at(index));
    }

    fe::PlatFormInfos* GetPlatformInfo() const { return &hcclsim::platform(); }
    int32_t GetDeterministic() const { return 0; }
    template <typename T = void>
    const T* GetCompileInfo() const {
        return static_cast<const T*>(compile_info_);
    }

    TilingData* GetRawTilingData() { return &tiling_; }
    template <typename T>
    T* GetTilingData(hcclsim::Here here = {}) {
        tiling_.hcclsim_resize("GetTilingData", sizeof(T), here);
        hcclsim::note_struct(tiling_.GetData(), hcclsim::struct_name<T>());
        return static_cast<T*>(tiling_.GetData());
    }

    size_t GetWorkspaceNum() const { return workspace_count_; }
    size_t* GetWorkspaceSizes(size_t count, hcclsim::Here here = {}) {
        if (count > MAX_WORKSPACES) return nullptr;
        hcclsim_lines["workspace"] = here;
        workspace_count_ = count;
        return workspaces_;
    }

    ge::graphStatus SetTilingKey(uint64_t key, hcclsim::Here here = {}) {
        hcclsim_lines["key"] = here;
        return set(key_, key);
    }
    uint64_t GetTilingKey() const { return key_; }
    ge::graphStatus SetBlockDim(uint32_t blocks, hcclsim::Here here = {}) {
        hcclsim_lines["blocks"] = here;
        return set(blocks_, blocks);
    }
    uint32_t GetBlockDim() const { return blocks_; }
    ge::graphStatus SetSimdNumBlocks(uint32_t blocks, hcclsim::Here here = {}) {
        return SetBlockDim(blocks, here);
    }
    uint32_t GetSimdNumBlocks() const { return blocks_; }
    ge::graphStatus SetNeedAtomic(bool needs_atomic) { return set(needs_atomic_, needs_atomic); }
    bool NeedAtomic() const { return needs_atomic_; }

    // These change no result.
    ge::graphStatus SetAicpuBlockDim(uint32_t blocks) { return set(aicpu_blocks_, blocks); }
    uint32_t GetAicpuBlockDim() const { return aicpu_blocks_; }
    ge::graphStatus SetAicpuNumBlocks(uint32_t blocks) { return SetAicpuBlockDim(blocks); }
    ge::graphStatus SetScheduleMode(uint32_t mode) { return set(schedule_mode_, mode); }
    uint32_t GetScheduleMode() const { return schedule_mode_; }
    ge::graphStatus SetLocalMemorySize(uint32_t size) { return set(local_memory_, size); }
    uint32_t GetLocalMemorySize() const { return local_memory_; }
    ge::graphStatus SetTilingCond(int32_t condition) { return set(condition_, condition); }
    int32_t GetTilingCond() const { return condition_; }
};

}  // namespace gert
