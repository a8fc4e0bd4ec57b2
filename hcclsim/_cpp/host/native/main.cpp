// The host program. It is linked with a project's op_host, whose functions it runs on request.
#include <sys/mman.h>

#include "hcclsim/host/host.h"
#include "messages.h"
#include "crashes.h"

namespace hcclsim {
namespace {

// Each input whose data stays on the device gets this much address space, which nothing may read.
constexpr size_t UNREADABLE_BYTES = 1 << 24, MAX_TENSORS = 256;

struct Registration {
    std::string type;
    Here here;
    std::function<Fields()> define;
};

// The project's globals register themselves in any order, so this is made on first use.
struct State {
    std::vector<Registration> operators;
    std::map<std::string, Functions> functions;
    Items configs, tilings;
    Items attribute_types, failures, misreads;  // those of the call that is running
    fe::PlatFormInfos platform;
    char* tiling_end = nullptr;  // The memory from here on is unreadable.
    size_t capacity = 0;
    char* tiling_start = nullptr;
    Item tiling_struct;
};
State& state() {
    static State* only = new State;
    return *only;
}

Fields start(const Item& platform, size_t capacity) {
    for (const Item& entry : platform.items) {
        state().platform.sections[entry[0].text][entry[1].text] = entry[2].text;
    }
    size_t size = capacity + (1 + MAX_TENSORS) * UNREADABLE_BYTES;
    char* memory = static_cast<char*>(
        mmap(nullptr, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
    mprotect(memory, capacity, PROT_READ | PROT_WRITE);
    state().tiling_end = memory + capacity;
    state().capacity = capacity;

    Items operators;
    for (const Registration& each : state().operators) {
        Fields fields = each.define();
        const Functions& functions = functions_of(each.type);
        fields.insert({{"name", each.type},
                       {"place", each.here},
                       {"has_tiling", bool(functions.tiling)},
                       {"tiling_places", functions.tiling_places},
                       {"infers_shapes", bool(functions.infer_shape)},
                       {"infers_types", bool(functions.infer_type)},
                       {"value_inputs", std::vector<int32_t>(functions.value_inputs.begin(),
                                                             functions.value_inputs.end())}});
        operators.push_back(fields);
    }
    return Fields{{"operators", operators},
                  {"configs", state().configs},
                  {"tilings", state().tilings},
                  {"tiling_end", uintptr_t(state().tiling_end)},
                  {"unreadable_bytes", UNREADABLE_BYTES}};
}

// A tensor arrives as its type, format, sizes, and its data if host code may read that.
Tensors read_tensors(const Item& parameters) {
    Tensors tensors;
    for (const Item& parameter : parameters.items) {
        tensors.parameters.push_back({tensors.given.size(), parameter.items.size()});
        for (const Item& given : parameter.items) {
            gert::Tensor& tensor = tensors.given.emplace_back();
            tensor.type = ge::DataType(given[0].number);
            tensor.format.format = ge::Format(given[1].number);
            for (const Item& size : given[2].items) {
                tensor.shape.MutableOriginShape().AppendDim(size.number);
            }
            tensor.shape.MutableStorageShape() = tensor.GetOriginShape();
            char* on_device = state().tiling_end + tensors.parameters.size() * UNREADABLE_BYTES;
            tensor.address =
                given[3].kind == Item::NONE ? on_device : const_cast<char*>(given[3].text.data());
        }
    }
    return tensors;
}

// An attribute arrives as its bytes, as a list's length and bytes, or as a list of such lists.
std::shared_ptr<const void> read_attribute(const Item& given) {
    auto list = [](const Item& each) {
        return gert::ContinuousVector{size_t(each[0].number), each[1].text};
    };
    if (given.kind != Item::LIST) {
        auto bytes = std::make_shared<std::string>(given.text);
        return {bytes, bytes->data()};
    }
    if (!given.items.empty() && given[0].kind != Item::LIST) {
        return std::make_shared<gert::ContinuousVector>(list(given));
    }
    auto lists = std::make_shared<gert::ContinuousVectorVector>();
    for (const Item& row : given.items) lists->rows.push_back(list(row));
    return lists;
}

Node read_node(const Item& given) {
    Node node{given[0].text, read_tensors(given[1]), read_tensors(given[2]), {}, {}};
    for (const Item& attribute : given[3].items) {
        node.attributes.hcclsim_append(read_attribute(attribute));
    }
    state().attribute_types = given[4].items;
    return node;
}

Fields failure_of(const char* function) {
    return {{"failed", function}, {"returns", state().failures}};
}

Fields infer(Node node) {
    const Functions& functions = functions_of(node.type);
    gert::InferDataTypeContext types(node);
    gert::InferShapeContext shapes(node);
    if (functions.infer_type && functions.infer_type(&types) != ge::GRAPH_SUCCESS) {
        return failure_of("InferDataType");
    }
    if (functions.infer_shape && functions.infer_shape(&shapes) != ge::GRAPH_SUCCESS) {
        return failure_of("InferShape");
    }
    Items outputs;
    for (const gert::Tensor& output : node.outputs.given) {
        bool has_shape = node.inferred_shapes.count(outputs.size());
        outputs.push_back(
            Items{output.type, has_shape ? Item(output.GetOriginShape().hcclsim_dims()) : Item()});
    }
    return Fields{{"outputs", outputs}};
}

// Only `room` bytes of the buffer can be written, whatever its capacity is said to be.
Fields tile(Node node, size_t room) {
    const Functions& functions = functions_of(node.type);
    const void* compile_info = functions.parse ? functions.parse(node) : nullptr;
    if (functions.parse && !compile_info) return failure_of("TilingParse");

    char* buffer = state().tiling_start = state().tiling_end - room;
    std::memset(buffer, 0, room);
    state().tiling_struct = {};
    gert::TilingContext context(node, {buffer, state().capacity}, compile_info);
    if (functions.tiling(&context) != ge::GRAPH_SUCCESS) return failure_of("tiling function");

    size_t size = std::min(context.GetRawTilingData()->GetDataSize(), room);
    bool is_rest_zero =
        size == room ||
        (buffer[size] == 0 && std::memcmp(buffer + size, buffer + size + 1, room - size - 1) == 0);
    Fields lines = context.hcclsim_lines;
    size_t workspace = context.GetWorkspaceNum() ? *context.GetWorkspaceSizes(1) : 0;
    return Fields{{"data", Item::bytes(buffer, size)},
                  {"struct", state().tiling_struct},
                  {"overruns", !is_rest_zero},
                  {"key", context.GetTilingKey()},
                  {"blocks", context.GetBlockDim()},
                  {"workspace", workspace},
                  {"needs_atomic", context.NeedAtomic()},
                  {"lines", lines}};
}

Item answer(const Item& request) {
    state().failures.clear();
    state().misreads.clear();
    if (request[0].text == "start") return start(request[1], request[2].number);
    Node node = read_node(request[1]);
    Fields fields = request[0].text == "infer" ? infer(std::move(node))
                                               : tile(std::move(node), request[2].number);
    fields["misreads"] = state().misreads;
    return fields;
}

}  // namespace

fe::PlatFormInfos& platform() { return state().platform; }
Functions& functions_of(const std::string& type) { return state().functions[type]; }

bool add_operator(const char* type, Here here, std::function<Fields()> define) {
    state().operators.push_back({type, here, define});
    return true;
}

bool add_config(const char* type, const char* soc, ops::OpAICoreConfig (*make)()) {
    ops::OpAICoreConfig config = make();
    state().configs.push_back(Items{type, soc, config.hcclsim_described(config.hcclsim_settings)});
    return true;
}

void register_tiling(const char* operator_and_key, const char* name) {
    state().tilings.push_back(Items{operator_and_key, name});
}

void note_struct(const void* address, const char* name) {
    if (address == state().tiling_start) state().tiling_struct = name;
}

void check_attribute_read(size_t index, const char* read_as, Here here) {
    constexpr size_t KEPT = 16;
    const std::string& type = state().attribute_types[index][1].text;
    bool fits = type == "Bool" ? std::strcmp(read_as, "Int") == 0 : type.rfind(read_as, 0) == 0;
    if (!fits && state().misreads.size() < KEPT) {
        state().misreads.push_back(Items{index, read_as, here});
    }
}

void note_failure(Here here) {
    constexpr size_t KEPT = 4;  // Earlier failures were probably handled.
    Items& failures = state().failures;
    if (failures.size() == KEPT) failures.erase(failures.begin());
    failures.push_back(here);
}

void overrun_tiling(const char* name, size_t size, size_t capacity, Here here) {
    call("overrun_tiling", here, {name, size, capacity});
    _exit(1);
}

}  // namespace hcclsim

int main() {
    for (;;) {
        hcclsim::Item request = hcclsim::socket().receive();
        hcclsim::socket().send(hcclsim::Items{"answer", hcclsim::answer(request)});
    }
}
