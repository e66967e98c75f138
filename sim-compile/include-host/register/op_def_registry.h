// Declares an operator's inputs, outputs and attributes.
//
// Members that fill containers are in aicsim/operator/definition.h, which is compiled once for all operators.
#pragma once
#include <cstring>
#include <deque>

#include "aicsim/host/narrow_float.h"
#include "register/op_impl_registry.h"

// A call that only matters to the vendor's build and graph engine.
#define AICSIM_BUILD_OPTION(Class, Name) \
    template <typename... Arguments>     \
    Class& Name(const Arguments&...)     \
    {                                    \
        return *this;                    \
    }

#define AICSIM_COPYABLE(Class)      \
    Class(const Class&);            \
    Class& operator=(const Class&); \
    ~Class();

namespace ops {

enum Option { IGNORE, OPTIONAL, REQUIRED, DYNAMIC, VIRTUAL };
enum class FollowType { ALL, DTYPE, FORMAT, SHAPE };
enum class DependScope { ALL, TILING };
enum class FormatCheckOption { DEFAULT, STRICT };
enum class CommentSection { CATEGORY, BRIEF, CONSTRAINTS, RESTRICTIONS, SEE, THIRDPARTYFWKCOMPAT };
enum class ScalarType { UINT64, INT64, UINT32, INT32, UINT16, INT16, UINT8, INT8, FLOAT32, FLOAT16 };

// A number, as the bits that it has in `type`.
struct ScalarVar {
    template <typename Number>
    ScalarVar(ScalarType type, Number number)
    {
        const auto keep = [this](auto value) { std::memcpy(&bits, &value, sizeof value); };
        switch (type) {
            case ScalarType::FLOAT32: keep(static_cast<float>(number)); break;
            case ScalarType::FLOAT16: keep(aicsim::host::Half::Narrow(static_cast<float>(number))); break;
            default: keep(static_cast<int64_t>(number));
        }
    }

    uint64_t bits = 0;
};

struct OpParamDef {
    OpParamDef& ParamType(Option value) { return presence = value, *this; }
    OpParamDef& DataType(const std::vector<ge::DataType>& values);
    OpParamDef& DataTypeList(const std::vector<ge::DataType>& values);
    OpParamDef& Format(const std::vector<ge::Format>& values);
    OpParamDef& FormatList(const std::vector<ge::Format>& values) { return Format(values); }
    OpParamDef& ValueDepend(Option, DependScope = DependScope::ALL) { return needsValues = true, passing = "Array", *this; }
    OpParamDef& OutputShapeDependOnCompute() { return shapeIsComputed = true, *this; }
    OpParamDef& InitValue(uint64_t bits);
    OpParamDef& InitValue(const ScalarVar& value);
    OpParamDef& InitValue(const std::vector<ScalarVar>& values);
    OpParamDef& Follow(const char* other, FollowType what = FollowType::ALL);
    OpParamDef& UnknownShapeFormat(const std::vector<ge::Format>&) { return *this; }
    OpParamDef& DataTypeForBinQuery(const std::vector<ge::DataType>&) { return *this; }
    OpParamDef& FormatForBinQuery(const std::vector<ge::Format>&) { return *this; }
    OpParamDef& AutoContiguous() { return contiguity = "Auto", *this; }
    OpParamDef& IgnoreContiguous() { return contiguity = "Ignored", *this; }
    OpParamDef& Scalar() { return passing = "Scalar", *this; }
    OpParamDef& ScalarList() { return passing = "ScalarList", *this; }
    OpParamDef& To(ge::DataType type) { return convertsTo = type, *this; }
    OpParamDef& To(const char* input) { return convertsLike = input, *this; }
    OpParamDef& Version(uint32_t first) { return version = first, *this; }
    AICSIM_BUILD_OPTION(OpParamDef, Comment)

    std::string name;
    Option presence = REQUIRED;
    std::vector<ge::DataType> types;
    // Whether its nth type goes with the nth type of the other parameters only.
    bool typesArePaired = true;
    std::vector<ge::Format> formats;
    bool needsValues = false;
    bool shapeIsComputed = false;
    // What an output starts with: one value, or one for each of its types.
    std::vector<ScalarVar> initialValues;
    std::string typeFollows;
    std::string shapeFollows;
    // The rest is for its aclnn call.
    std::string passing = "Tensor";
    std::string contiguity = "Required";
    ge::DataType convertsTo = ge::DT_UNDEFINED;
    std::string convertsLike;
    uint32_t version = 0;
};

struct OpAttrDef {
    OpAttrDef& AttrType(Option value) { return required = value == REQUIRED, *this; }
    OpAttrDef& Bool(bool value = false) { return Declare("Bool", &value, sizeof value); }
    OpAttrDef& Int(int64_t value = 0) { return Declare("Int", &value, sizeof value); }
    OpAttrDef& Float(float value = 0) { return Declare("Float", &value, sizeof value); }
    OpAttrDef& String(const char* value = "") { return Declare("String", value, std::strlen(value)); }
    OpAttrDef& ListInt(const std::vector<int64_t>& values = {});
    OpAttrDef& ListFloat(const std::vector<float>& values = {});
    OpAttrDef& ListBool(const std::vector<bool>& values = {});
    OpAttrDef& ListListInt(const std::vector<std::vector<int64_t>>& lists = {});
    bool IsRequired() const { return required; }
    OpAttrDef& Version(uint32_t first) { return version = first, *this; }
    AICSIM_BUILD_OPTION(OpAttrDef, Comment)

    std::string name;
    bool required = true;
    uint32_t version = 0;
    std::string kind = "Int";
    // The bytes of its value. Only a list of lists has other than one row.
    std::vector<std::string> rows = {std::string(sizeof(int64_t), 0)};

private:
    OpAttrDef& Declare(const char* newKind, const void* values, size_t bytes);
};

} // namespace ops

namespace aicsim {

struct Parameters {
    Parameters();
    AICSIM_COPYABLE(Parameters)

    ops::OpParamDef& Input(const char* name);
    ops::OpParamDef& Output(const char* name);

    std::deque<ops::OpParamDef> inputs;
    std::deque<ops::OpParamDef> outputs;
};

} // namespace aicsim

namespace ops {

// Its parameters replace the operator's own on one family of chips.
struct OpAICoreConfig : aicsim::Parameters {
    OpAICoreConfig(const char* /* soc */ = nullptr) {}

    AICSIM_BUILD_OPTION(OpAICoreConfig, AsyncFlag)
    AICSIM_BUILD_OPTION(OpAICoreConfig, RangeLimitValue)
    AICSIM_BUILD_OPTION(OpAICoreConfig, DynamicCompileStaticFlag)
    AICSIM_BUILD_OPTION(OpAICoreConfig, DynamicFormatFlag)
    AICSIM_BUILD_OPTION(OpAICoreConfig, DynamicRankSupportFlag)
    AICSIM_BUILD_OPTION(OpAICoreConfig, DynamicShapeSupportFlag)
    AICSIM_BUILD_OPTION(OpAICoreConfig, NeedCheckSupportFlag)
    AICSIM_BUILD_OPTION(OpAICoreConfig, PrecisionReduceFlag)
    AICSIM_BUILD_OPTION(OpAICoreConfig, ExtendCfgInfo)
};

struct OpAICoreDef {
    OpAICoreDef& SetTiling(gert::OpImplRegisterV2::TilingKernelFunc function) { return functions.Tiling(function), *this; }

    OpAICoreDef& SetTilingParse(gert::OpImplRegisterV2::TilingParseFunc function) { return functions.Parse(function), *this; }

    OpAICoreDef& AddConfig(const char* soc, const OpAICoreConfig& config = {});

    AICSIM_BUILD_OPTION(OpAICoreDef, SetCheckSupport)
    AICSIM_BUILD_OPTION(OpAICoreDef, SetOpSelectFormat)
    AICSIM_BUILD_OPTION(OpAICoreDef, SetOpSupportInfo)
    AICSIM_BUILD_OPTION(OpAICoreDef, SetOpSpecInfo)
    AICSIM_BUILD_OPTION(OpAICoreDef, SetParamGeneralize)
    OpAICoreDef& LaunchWithZeroEleOutputTensors(bool launches) { return launchesWhenEmpty = launches, *this; }

    const void* GetCheckSupport() const { return nullptr; }

    gert::OpImplRegisterV2 functions;
    std::vector<std::pair<std::string, OpAICoreConfig>> configs;
    bool launchesWhenEmpty = false;
};

class OpDef : public aicsim::Parameters {
public:
    explicit OpDef(const char* type);
    AICSIM_COPYABLE(OpDef)

    OpAttrDef& Attr(const char* name);
    OpAICoreDef& AICore() { return core; }
    OpDef& SetInferShape(gert::OpImplRegisterV2::InferShapeKernelFunc function) { return core.functions.InferShape(function), *this; }
    OpDef& SetInferDataType(gert::OpImplRegisterV2::InferDataTypeKernelFunc function) { return core.functions.InferDataType(function), *this; }

    OpDef& FormatMatchMode(FormatCheckOption option) { return formatsAreStrict = option == FormatCheckOption::STRICT, *this; }

    AICSIM_BUILD_OPTION(OpDef, SetInferShapeRange)
    AICSIM_BUILD_OPTION(OpDef, EnableFallBack)
    AICSIM_BUILD_OPTION(OpDef, Comment)

    std::deque<OpAttrDef> attributes;
    OpAICoreDef core;
    bool formatsAreStrict = false;
};

} // namespace ops

#define FUNC_CHECK_SUPPORTED "check_supported"

namespace optiling {

// Registers a check that only the graph engine calls.
struct OpCheckFuncHelper {
    OpCheckFuncHelper(const char* /* kind */, const char* /* type */, const void* /* function */) {}
};

} // namespace optiling

namespace aicsim {

bool RegisterOperator(const char* type, const ops::OpDef& definition);

// Early releases named the type that the parse function fills in OP_ADD.
template <typename... CompileInfo>
void UseCompileInfo(const char* type)
{
    ((FunctionsOf(type).newCompileInfo = NewCompileInfo<CompileInfo>), ...);
}

} // namespace aicsim

#define OP_ADD(type, ...)                                     \
    [[maybe_unused]] static const bool aicsimOperator##type = \
        (aicsim::UseCompileInfo<__VA_ARGS__>(#type), aicsim::RegisterOperator(#type, type(#type)))
