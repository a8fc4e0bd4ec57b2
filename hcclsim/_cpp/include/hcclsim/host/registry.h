// The two ways to register an operator's host functions: OpDef with OP_ADD, and IMPL_OP.
#pragma once

namespace hcclsim {

template <typename Context>
using Function = ge::graphStatus (*)(Context*);

struct Functions {
    Function<gert::TilingContext> tiling = nullptr;
    Items tiling_places;  // where IMPL_OP has registered one
    Function<gert::InferShapeContext> infer_shape = nullptr;
    Function<gert::InferDataTypeContext> infer_type = nullptr;
    std::function<const void*(Node&)> parse;  // It makes the tiling function's compile info.
    std::set<int32_t> value_inputs;           // Host code may read the data of these inputs.
};
Functions& functions_of(const std::string& type);

// A builder only collects its settings. definition.py gives them their meaning.
template <typename Builder>
struct Settings {
    Fields hcclsim_settings;

    Builder& hcclsim_set(const std::string& name, const Item& value) {
        hcclsim_settings[name] = value;
        return self();
    }

protected:
    Builder& self() { return static_cast<Builder&>(*this); }
};

// Builders by name, in the order of their first mention.
template <typename Builder>
struct Named {
    std::list<std::pair<std::string, Builder>> entries;  // A list keeps references valid.

    Builder& operator[](const std::string& name) {
        for (auto& entry : entries) {
            if (entry.first == name) return entry.second;
        }
        return entries.emplace_back(name, Builder().hcclsim_set("name", name)).second;
    }
    Items described() const {
        Items all;
        for (auto& entry : entries) all.push_back(entry.second.hcclsim_settings);
        return all;
    }
};

}  // namespace hcclsim

namespace ops {

enum Option { IGNORE, OPTIONAL, REQUIRED, DYNAMIC, VIRTUAL };
enum class FollowType { ALL, DTYPE, FORMAT, SHAPE };
enum class DependScope { ALL, TILING };
enum class FormatCheckOption { DEFAULT, STRICT };
enum HcclServerType : uint32_t { AICPU, AICORE, CCU, MAX };
enum class ScalarType {
    UINT64,
    INT64,
    UINT32,
    INT32,
    UINT16,
    INT16,
    UINT8,
    INT8,
    FLOAT32,
    FLOAT16
};

struct ScalarVar {
    hcclsim::Item value;

    template <typename T, std::enable_if_t<std::is_arithmetic_v<T>, int> = 0>
    ScalarVar(ScalarType, T number) : value(number) {}
};

struct OpParamDef : hcclsim::Settings<OpParamDef> {
    using Types = std::vector<ge::DataType>;
    using Formats = std::vector<ge::Format>;

    OpParamDef& ParamType(Option option) { return hcclsim_set("option", option); }
    OpParamDef& DataType(Types types) { return hcclsim_set("types", types); }
    OpParamDef& DataTypeList(Types types) { return hcclsim_set("any_type", types); }
    OpParamDef& Format(Formats formats) { return hcclsim_set("formats", formats); }
    OpParamDef& FormatList(Formats formats) { return hcclsim_set("any_format", formats); }
    OpParamDef& Follow(const char* input, FollowType what = FollowType::ALL) {
        if (what == FollowType::ALL || what == FollowType::DTYPE) hcclsim_set("type_of", input);
        if (what == FollowType::ALL || what == FollowType::FORMAT) hcclsim_set("format_of", input);
        if (what == FollowType::ALL || what == FollowType::SHAPE) hcclsim_set("shape_of", input);
        return *this;
    }
    OpParamDef& ValueDepend(Option, DependScope = DependScope::ALL) {
        return hcclsim_set("is_value", true);
    }
    OpParamDef& Scalar() { return hcclsim_set("is_scalar", true); }
    OpParamDef& ScalarList() { return hcclsim_set("is_scalar", true); }
    OpParamDef& To(ge::DataType type) { return hcclsim_set("any_type", Types{type}); }
    OpParamDef& To(const char* input) { return Follow(input, FollowType::DTYPE); }
    OpParamDef& AutoContiguous() { return hcclsim_set("auto_contiguous", true); }
    OpParamDef& OutputShapeDependOnCompute() { return hcclsim_set("has_computed_shape", true); }
    OpParamDef& InitValue(uint64_t value) {
        return InitValue(ScalarVar(ScalarType::UINT64, value));
    }
    OpParamDef& InitValue(const ScalarVar& value) {
        return InitValue(std::vector<ScalarVar>(1, value));
    }
    OpParamDef& InitValue(const std::vector<ScalarVar>& values) {
        hcclsim::Items numbers;
        for (const ScalarVar& each : values) numbers.push_back(each.value);
        return hcclsim_set("initial_values", numbers);
    }

    // These matter only to graphs, or to how the vendor's build packs its binaries.
    OpParamDef& UnknownShapeFormat(Formats) { return *this; }
    OpParamDef& DataTypeForBinQuery(Types) { return *this; }
    OpParamDef& FormatForBinQuery(Formats) { return *this; }
    OpParamDef& IgnoreContiguous() { return *this; }
    OpParamDef& Version(uint32_t) { return *this; }
    OpParamDef& Comment(const char*) { return *this; }
};

class OpAttrDef : public hcclsim::Settings<OpAttrDef> {
    OpAttrDef& typed(const char* type, const hcclsim::Item& value) {
        return hcclsim_set("type", type).hcclsim_set("default", value);
    }

public:
    OpAttrDef& AttrType(Option option) { return hcclsim_set("option", option); }
    OpAttrDef& Bool(bool value = false) { return typed("Bool", value); }
    OpAttrDef& Float(float value = 0) { return typed("Float", value); }
    OpAttrDef& Int(int64_t value = 0) { return typed("Int", value); }
    OpAttrDef& String(const char* value = "") { return typed("String", value); }
    OpAttrDef& ListBool(std::vector<bool> values = {}) { return typed("ListBool", values); }
    OpAttrDef& ListFloat(std::vector<float> values = {}) { return typed("ListFloat", values); }
    OpAttrDef& ListInt(std::vector<int64_t> values = {}) { return typed("ListInt", values); }
    OpAttrDef& ListListInt(std::vector<std::vector<int64_t>> values = {}) {
        return typed("ListListInt", values);
    }
    OpAttrDef& Version(uint32_t) { return *this; }
    OpAttrDef& Comment(const char*) { return *this; }
};

// An operator's parameters. A chip's configuration may redefine some of the OpDef's.
struct Parameters {
    hcclsim::Named<OpParamDef> hcclsim_inputs, hcclsim_outputs;

    OpParamDef& Input(const char* name) { return hcclsim_inputs[name]; }
    OpParamDef& Output(const char* name) { return hcclsim_outputs[name]; }
    hcclsim::Fields hcclsim_described(hcclsim::Fields others) const {
        others["inputs"] = hcclsim_inputs.described();
        others["outputs"] = hcclsim_outputs.described();
        return others;
    }
};

struct OpAICoreConfig : Parameters, hcclsim::Settings<OpAICoreConfig> {
    OpAICoreConfig() = default;
    OpAICoreConfig(const char*) {}
    OpAICoreConfig& ExtendCfgInfo(const char* key, const char* value) {
        return hcclsim_set(key, value);
    }

    // These matter only to graphs.
    OpAICoreConfig& DynamicCompileStaticFlag(bool) { return *this; }
    OpAICoreConfig& DynamicFormatFlag(bool) { return *this; }
    OpAICoreConfig& DynamicRankSupportFlag(bool) { return *this; }
    OpAICoreConfig& DynamicShapeSupportFlag(bool) { return *this; }
    OpAICoreConfig& NeedCheckSupportFlag(bool) { return *this; }
    OpAICoreConfig& PrecisionReduceFlag(bool) { return *this; }
};

struct OpAICoreDef : hcclsim::Settings<OpAICoreDef> {
    hcclsim::Function<gert::TilingContext> hcclsim_tiling = nullptr;

    OpAICoreDef& SetTiling(hcclsim::Function<gert::TilingContext> function) {
        hcclsim_tiling = function;
        return *this;
    }
    OpAICoreDef& AddConfig(const char* soc, const OpAICoreConfig& config = {}) {
        return hcclsim_set(soc, config.hcclsim_described(config.hcclsim_settings));
    }
    OpAICoreDef& LaunchWithZeroEleOutputTensors(bool) { return *this; }
};

struct OpMC2Def {
    std::vector<std::string> hcclsim_groups;

    OpMC2Def& HcclGroup(const char* attribute) { return HcclGroup({attribute, nullptr}); }
    OpMC2Def& HcclGroup(std::initializer_list<const char*> attributes) {
        return HcclGroup(std::vector<const char*>(attributes));
    }
    OpMC2Def& HcclGroup(const std::vector<const char*>& attributes) {
        for (const char* each : attributes) {
            if (each && !std::count(hcclsim_groups.begin(), hcclsim_groups.end(), each)) {
                hcclsim_groups.push_back(each);
            }
        }
        return *this;
    }
    // The kernel's own Hccl object names its server.
    void HcclServerType(enum HcclServerType, const char* = nullptr) {}
};

class OpDef : public Parameters {
    std::string type_;
    hcclsim::Named<OpAttrDef> attributes_;
    OpAICoreDef ai_core_;
    OpMC2Def mc2_;

public:
    explicit OpDef(const char* type) : type_(type) {}

    OpAttrDef& Attr(const char* name) { return attributes_[name]; }
    OpAICoreDef& AICore() { return ai_core_; }
    OpMC2Def& MC2() { return mc2_; }
    OpDef& SetInferShape(hcclsim::Function<gert::InferShapeContext> function) {
        hcclsim::functions_of(type_).infer_shape = function;
        return *this;
    }
    OpDef& SetInferDataType(hcclsim::Function<gert::InferDataTypeContext> function) {
        hcclsim::functions_of(type_).infer_type = function;
        return *this;
    }

    // These matter only to graphs.
    OpDef& SetInferShapeRange(hcclsim::Function<gert::InferShapeRangeContext>) { return *this; }
    OpDef& FormatMatchMode(FormatCheckOption) { return *this; }
    OpDef& EnableFallBack() { return *this; }
    template <typename... Anything>
    OpDef& Comment(Anything...) {
        return *this;
    }

    hcclsim::Fields hcclsim_register() const {
        if (ai_core_.hcclsim_tiling) hcclsim::functions_of(type_).tiling = ai_core_.hcclsim_tiling;
        return hcclsim_described({{"attributes", attributes_.described()},
                                  {"configs", ai_core_.hcclsim_settings},
                                  {"groups", mc2_.hcclsim_groups}});
    }
};

}  // namespace ops

namespace hcclsim {

// Both return a value, so that they can run as the initialiser of a global.
bool add_operator(const char* type, Here here, std::function<Fields()> define);
bool add_config(const char* type, const char* soc, ops::OpAICoreConfig (*make)());

}  // namespace hcclsim

namespace gert {

class OpImplRegisterV2 {
    hcclsim::Functions* functions_;

public:
    explicit OpImplRegisterV2(const char* type) : functions_(&hcclsim::functions_of(type)) {}

    OpImplRegisterV2& Tiling(hcclsim::Function<TilingContext> function, size_t = 0,
                             hcclsim::Here here = {}) {
        if (function != functions_->tiling) functions_->tiling_places.push_back(here);
        functions_->tiling = function;
        return *this;
    }
    OpImplRegisterV2& InferShape(hcclsim::Function<InferShapeContext> function) {
        functions_->infer_shape = function;
        return *this;
    }
    OpImplRegisterV2& InferDataType(hcclsim::Function<InferDataTypeContext> function) {
        functions_->infer_type = function;
        return *this;
    }
    OpImplRegisterV2& InferShapeRange(hcclsim::Function<InferShapeRangeContext>) { return *this; }
    template <typename CompileInfo>
    OpImplRegisterV2& TilingParse(hcclsim::Function<TilingParseContext> function) {
        functions_->parse = [function](hcclsim::Node& node) -> const void* {
            static CompileInfo info;
            TilingParseContext context(node, &info);
            return function(&context) == ge::GRAPH_SUCCESS ? &info : nullptr;
        };
        return *this;
    }
    OpImplRegisterV2& InputsDataDependency(std::initializer_list<int32_t> inputs) {
        functions_->value_inputs.insert(inputs);
        return *this;
    }
    OpImplRegisterV2& TilingInputsDataDependency(std::initializer_list<int32_t> inputs) {
        return InputsDataDependency(inputs);
    }
};

}  // namespace gert

#define HCCLSIM_PASTE(left, right) left##right
#define HCCLSIM_UNIQUE(counter) HCCLSIM_PASTE(hcclsim_registration, counter)

#define OP_ADD(Type, ...)                     \
    static bool HCCLSIM_UNIQUE(__COUNTER__) = \
        hcclsim::add_operator(#Type, {}, [] { return Type(#Type).hcclsim_register(); });
#define REGISTER_OP_AICORE_CONFIG(Type, soc, make) \
    static bool HCCLSIM_UNIQUE(__COUNTER__) = hcclsim::add_config(#Type, #soc, make)
#define IMPL_OP(Type) \
    static gert::OpImplRegisterV2 HCCLSIM_UNIQUE(__COUNTER__) = gert::OpImplRegisterV2(#Type)
#define IMPL_OP_OPTILING(Type) IMPL_OP(Type)
#define IMPL_OP_INFERSHAPE(Type) IMPL_OP(Type)
// A tiling that is sunk to the device is also registered for the host, where a single call runs it.
#define DEVICE_IMPL_OP_OPTILING(Type) IMPL_OP(Type on the device)
