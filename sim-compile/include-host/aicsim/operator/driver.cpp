// The main function of the program that runs an operator's host code.
//
//   PROGRAM describe REQUEST REPLY ABSENT    lists what the code has registered
//   PROGRAM infer REQUEST REPLY ABSENT       works out the types and shapes of the outputs
//   PROGRAM tile REQUEST REPLY ABSENT        runs the tiling function
//
// The reply is JSON. A request holds 64-bit numbers, and strings of bytes that follow their length. ABSENT gets a line
// for each input whose values were asked for and not declared as needed.
#include <strings.h>

#include <fstream>
#include <tuple>

#include "aicsim/operator/definition.h"
#include "register/tilingdata_base.h"

namespace {

struct Registry {
    std::map<std::string, aicsim::HostFunctions> functions;
    std::map<std::string, ops::OpDef> operators;
    std::map<std::string, aicsim::TilingStruct> structs;
};

// Registrations run before main, in any order.
Registry& Registered()
{
    static Registry registry;
    return registry;
}

const char* absentValues = nullptr;

struct Json {
    template <typename T, typename = std::enable_if_t<std::is_integral_v<T> || std::is_enum_v<T>>>
    Json(T number) : text(std::is_same_v<T, bool> ? (number ? "true" : "false") : std::to_string(+number))
    {}

    Json(const std::string& name) : text("\"")
    {
        for (const char letter : name) {
            text += letter == '"' || letter == '\\' || uint8_t(letter) < ' ' ? '?' : letter;
        }
        text += '"';
    }

    template <typename Items, typename Convert>
    Json(const Items& items, Convert convert) : text("[")
    {
        for (const auto& item : items) {
            text += (text.size() > 1 ? "," : "") + Json(convert(item)).text;
        }
        text += ']';
    }

    std::string text;
};

template <typename Items>
Json List(const Items& items)
{
    return Json(items, [](const auto& item) { return item; });
}

Json Object(std::initializer_list<std::pair<const char*, Json>> fields)
{
    Json object = 0;
    object.text = "{";
    for (const auto& [name, value] : fields) {
        object.text += (object.text.size() > 1 ? ",\"" : "\"") + std::string(name) + "\":" + value.text;
    }
    object.text += '}';
    return object;
}

Json Bytes(const std::string& bytes)
{
    return Json(bytes, [](char byte) { return uint8_t(byte); });
}

Json DescribeStruct(const aicsim::TilingStruct& record)
{
    return Object({{"name", record.name}, {"fields", List(record.fields)}, {"bytes", record.bytes},
                   {"nested", Json(record.nested, DescribeStruct)}});
}

Json DescribePort(const ops::OpParamDef& port)
{
    return Object({{"name", port.name}, {"optional", port.presence == ops::OPTIONAL},
                   {"is_list", port.presence == ops::DYNAMIC}, {"types", List(port.types)},
                   {"types_are_paired", port.typesArePaired}, {"formats", List(port.formats)},
                   {"needs_values", port.needsValues}, {"shape_is_computed", port.shapeIsComputed},
                   {"initial_bits", Json(port.initialValues, [](ops::ScalarVar value) { return value.bits; })},
                   {"type_follows", port.typeFollows}, {"shape_follows", port.shapeFollows},
                   {"passing", port.passing}, {"contiguity", port.contiguity}, {"converts_to", port.convertsTo},
                   {"converts_like", port.convertsLike}, {"version", port.version}});
}

Json DescribeAttribute(const ops::OpAttrDef& attribute)
{
    return Object({{"name", attribute.name}, {"required", attribute.required}, {"kind", attribute.kind},
                   {"rows", Json(attribute.rows, Bytes)}, {"version", attribute.version}});
}

// The aclnn call is the same on every chip, so it keeps to the operator's own declaration.
void Replace(ops::OpParamDef& own, ops::OpParamDef configured)
{
    if (!own.types.empty()) {
        std::tie(configured.passing, configured.convertsTo, configured.convertsLike, configured.version) =
            std::tie(own.passing, own.convertsTo, own.convertsLike, own.version);
        configured.contiguity = own.contiguity == "Required" ? configured.contiguity : own.contiguity;
    }
    own = configured;
}

// Applies the configuration whose name is the longest prefix of the chip's.
void Configure(ops::OpDef& definition, const char* chip)
{
    std::pair<std::string, ops::OpAICoreConfig> best;
    for (const auto& config : definition.core.configs) {
        const std::string& family = config.first;
        if (family.size() > best.first.size() && strncasecmp(family.c_str(), chip, family.size()) == 0) {
            best = config;
        }
    }
    for (const ops::OpParamDef& input : best.second.inputs) {
        Replace(definition.Input(input.name.c_str()), input);
    }
    for (const ops::OpParamDef& output : best.second.outputs) {
        Replace(definition.Output(output.name.c_str()), output);
    }
}

Json Describe(const char* chip)
{
    const auto describeOperator = [&](const auto& entry) {
        ops::OpDef definition = entry.second;
        Configure(definition, chip);
        const aicsim::HostFunctions& functions = Registered().functions[entry.first];
        for (const size_t index : functions.valueInputs) {
            if (index < definition.inputs.size()) {
                definition.inputs[index].needsValues = true;
            }
        }
        return Object({{"name", entry.first}, {"inputs", Json(definition.inputs, DescribePort)},
                       {"outputs", Json(definition.outputs, DescribePort)},
                       {"attributes", Json(definition.attributes, DescribeAttribute)},
                       {"formats_are_strict", definition.formatsAreStrict},
                       {"launches_when_empty", definition.core.launchesWhenEmpty},
                       {"has_tiling", functions.tiling != nullptr}, {"infers_shapes", functions.inferShape != nullptr}});
    };
    const auto describeOwned = [](const auto& entry) {
        return Object({{"owner", entry.first}, {"record", DescribeStruct(entry.second)}});
    };
    return Object({{"operators", Json(Registered().operators, describeOperator)},
                   {"structs", Json(Registered().structs, describeOwned)}});
}

class Request {
public:
    explicit Request(const char* path) : file_(path, std::ios::binary) {}

    int64_t Number()
    {
        int64_t number = 0;
        file_.read(reinterpret_cast<char*>(&number), sizeof(number));
        return number;
    }

    std::string Text()
    {
        std::string text(Number(), 0);
        file_.read(text.data(), text.size());
        return text;
    }

    aicsim::Ports Ports()
    {
        aicsim::Ports ports;
        ports.anchors.resize(Number());
        for (gert::AnchorInstanceInfo& anchor : ports.anchors) {
            anchor = {ports.tensors.size(), size_t(Number())};
            std::generate_n(std::back_inserter(ports.tensors), anchor.count, [&] { return Tensor(); });
        }
        return ports;
    }

    // What a tiling function gets a pointer to. It lives as long as the request.
    const void* Attribute(const std::string& kind)
    {
        std::vector<gert::ContinuousVector>& rows = lists_.emplace_back(Number());
        for (gert::ContinuousVector& row : rows) {
            std::string& bytes = values_.emplace_back(Text());
            row.size = bytes.size() / (kind == "ListBool" ? 1 : kind == "ListFloat" ? sizeof(float) : sizeof(int64_t));
            // Tiling functions read a scalar as whichever width suits them.
            row.data = bytes.append(sizeof(int64_t), 0).data();
        }
        if (kind == "ListListInt") {
            return &tables_.emplace_back(gert::ContinuousVectorVector{rows.size(), rows.data()});
        }
        return kind.rfind("List", 0) == 0 ? &rows[0] : rows[0].data;
    }

private:
    gert::Tensor Tensor()
    {
        gert::Tensor tensor;
        tensor.type = ge::DataType(Number());
        tensor.format.format = ge::Format(Number());
        for (int64_t rank = Number(); rank > 0; --rank) {
            tensor.shape.MutableOriginShape().AppendDim(Number());
        }
        tensor.shape.MutableStorageShape() = tensor.GetOriginShape();
        const std::string values = Text();
        tensor.values.assign(values.begin(), values.end());
        return tensor;
    }

    std::ifstream file_;
    std::deque<std::string> values_;
    std::deque<std::vector<gert::ContinuousVector>> lists_;
    std::deque<gert::ContinuousVectorVector> tables_;
};

// Names each step in the reply file before taking it, so that a crash can be blamed on the right function.
class Steps {
public:
    explicit Steps(const char* reply) : reply_(reply) {}

    void Reply(const char* variant, const Json& contents) const { std::ofstream(reply_) << Object({{variant, contents}}).text; }

    template <typename Context>
    void Take(const std::string& name, ge::graphStatus (*function)(Context*), Context&& context) const
    {
        Reply("Entered", name);
        if (function != nullptr && function(&context) != ge::GRAPH_SUCCESS) {
            Reply("Failed", name);
            std::exit(0);
        }
    }

private:
    const char* reply_;
};

// An output that the request leaves open has the type DT_UNDEFINED, or the shape of unknown rank.
void InferOutputs(gert::ComputeNodeInfo& node, const aicsim::HostFunctions& functions, const Steps& steps)
{
    std::vector<gert::Tensor>& outputs = node.outputs.tensors;
    const std::vector<gert::Tensor> given = outputs;
    const auto lacksType = [](const gert::Tensor& tensor) { return tensor.type == ge::DT_UNDEFINED; };
    const auto lacksShape = [](const gert::Tensor& tensor) { return tensor.GetOriginShape() == gert::Shape{ge::UNKNOWN_DIM_NUM}; };
    if (std::any_of(given.begin(), given.end(), lacksType)) {
        steps.Take("InferDataType", functions.inferType, gert::InferDataTypeContext(&node));
    }
    if (std::any_of(given.begin(), given.end(), lacksShape)) {
        for (gert::Tensor& output : outputs) {
            output.shape.MutableOriginShape() = gert::Shape::AicsimUnset();
        }
        steps.Take("InferShape", functions.inferShape, gert::InferShapeContext(&node));
    }
    for (size_t index = 0; index < outputs.size(); ++index) {
        outputs[index].type = (lacksType(given[index]) ? outputs : given)[index].type;
        const bool isInferred = lacksShape(given[index]) && !outputs[index].GetOriginShape().AicsimIsUnset();
        outputs[index].shape = (isInferred ? outputs : given)[index].shape;
    }
}

Json DescribeOutput(const gert::Tensor& output)
{
    const gert::Shape& shape = output.GetOriginShape();
    return Object({{"type", output.type}, {"shape", List(std::vector(&shape[0], &shape[0] + shape.GetDimNum()))}});
}

Json Tile(const gert::ComputeNodeInfo& node, const aicsim::HostFunctions& functions, const Steps& steps)
{
    void* compileInfo = functions.newCompileInfo == nullptr ? nullptr : functions.newCompileInfo();
    steps.Take("TilingParse", functions.parse, gert::TilingParseContext(&node, compileInfo));
    gert::TilingContext context(&node, compileInfo);
    steps.Take("the tiling function", functions.tiling, std::move(context));
    const gert::TilingData& data = *context.GetRawTilingData();
    const std::string bytes(static_cast<const char*>(data.GetData()), std::min(data.GetDataSize(), data.GetCapacity()));
    return Object({{"data", Bytes(bytes)}, {"blocks", context.GetBlockDim()}, {"key", context.GetTilingKey()},
                   {"workspace_bytes", context.GetWorkspaceSizes(1)[0]}});
}

} // namespace

void* aicsim::NoValues(const char* input)
{
    if (input != nullptr) {
        std::ofstream(absentValues, std::ios::app) << input << '\n';
    }
    return nullptr;
}

aicsim::HostFunctions& aicsim::FunctionsOf(const char* type)
{
    return Registered().functions[type];
}

bool aicsim::RegisterOperator(const char* type, const ops::OpDef& definition)
{
    return Registered().operators.emplace(type, definition).second;
}

bool aicsim::RegisterTilingStruct(const char* owner, const TilingStruct& description)
{
    return Registered().structs.emplace(owner, description).second;
}

int main(int /* count */, char** words)
{
    std::setvbuf(stdout, nullptr, _IONBF, 0);
    const Steps steps(words[3]);
    absentValues = words[4];
    const std::string command = words[1];
    Request request(words[2]);
    if (command == "describe") {
        steps.Reply("Done", Describe(request.Text().c_str()));
        return 0;
    }
    gert::ComputeNodeInfo node{request.Text(), request.Ports(), request.Ports(), {}};
    const ops::OpDef& definition = Registered().operators.at(node.type);
    for (size_t port = 0; port < definition.inputs.size(); ++port) {
        for (size_t member = 0; gert::Tensor* tensor = node.inputs.At(port, member); ++member) {
            tensor->name = tensor->GetShapeSize() > 0 ? definition.inputs[port].name.c_str() : nullptr;
        }
    }
    for (const ops::OpAttrDef& attribute : definition.attributes) {
        node.attributes.values.push_back(request.Attribute(attribute.kind));
    }
    const aicsim::HostFunctions& functions = Registered().functions[node.type];
    if (command == "infer") {
        InferOutputs(node, functions, steps);
        steps.Reply("Done", Json(node.outputs.tensors, DescribeOutput));
    } else {
        steps.Reply("Done", Tile(node, functions, steps));
    }
}
