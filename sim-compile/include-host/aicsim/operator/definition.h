// The members of register/op_def_registry.h that fill containers. Inline, they would be most of a definition's compile.
#pragma once
#include "register/op_def_registry.h"

#define AICSIM_DEFINE_COPYING(Class)                 \
    Class::Class(const Class&) = default;            \
    Class& Class::operator=(const Class&) = default; \
    Class::~Class() = default;

namespace aicsim {

// The entry called `name`, which is added if there is none. References to the others stay valid.
template <typename T>
T& Declared(std::deque<T>& entries, const char* name)
{
    for (T& entry : entries) {
        if (entry.name == name) {
            return entry;
        }
    }
    entries.emplace_back().name = name;
    return entries.back();
}

Parameters::Parameters() = default;
AICSIM_DEFINE_COPYING(Parameters)

ops::OpParamDef& Parameters::Input(const char* name) { return Declared(inputs, name); }
ops::OpParamDef& Parameters::Output(const char* name) { return Declared(outputs, name); }

} // namespace aicsim

namespace ops {

OpParamDef& OpParamDef::DataType(const std::vector<ge::DataType>& values) { return types = values, typesArePaired = true, *this; }
OpParamDef& OpParamDef::DataTypeList(const std::vector<ge::DataType>& values) { return types = values, typesArePaired = false, *this; }
OpParamDef& OpParamDef::Format(const std::vector<ge::Format>& values) { return formats = values, *this; }
OpParamDef& OpParamDef::InitValue(uint64_t bits) { return InitValue({ScalarType::UINT64, bits}); }
OpParamDef& OpParamDef::InitValue(const ScalarVar& value) { return initialValues = {value}, *this; }
OpParamDef& OpParamDef::InitValue(const std::vector<ScalarVar>& values) { return initialValues = values, *this; }

OpParamDef& OpParamDef::Follow(const char* other, FollowType what)
{
    typeFollows = what == FollowType::ALL || what == FollowType::DTYPE ? other : typeFollows;
    shapeFollows = what == FollowType::ALL || what == FollowType::SHAPE ? other : shapeFollows;
    return *this;
}

OpAttrDef& OpAttrDef::Declare(const char* newKind, const void* values, size_t bytes)
{
    kind = newKind;
    rows = {std::string(static_cast<const char*>(values), bytes)};
    return *this;
}

OpAttrDef& OpAttrDef::ListInt(const std::vector<int64_t>& values)
{
    return Declare("ListInt", values.data(), values.size() * sizeof(int64_t));
}

OpAttrDef& OpAttrDef::ListFloat(const std::vector<float>& values)
{
    return Declare("ListFloat", values.data(), values.size() * sizeof(float));
}

OpAttrDef& OpAttrDef::ListBool(const std::vector<bool>& values)
{
    return Declare("ListBool", std::string(values.begin(), values.end()).data(), values.size());
}

OpAttrDef& OpAttrDef::ListListInt(const std::vector<std::vector<int64_t>>& lists)
{
    kind = "ListListInt";
    rows.clear();
    for (const auto& list : lists) {
        rows.emplace_back(reinterpret_cast<const char*>(list.data()), list.size() * sizeof(int64_t));
    }
    return *this;
}

OpAICoreDef& OpAICoreDef::AddConfig(const char* soc, const OpAICoreConfig& config)
{
    configs.emplace_back(soc, config);
    return *this;
}

OpDef::OpDef(const char* type) : core{gert::OpImplRegisterV2(type), {}} {}
AICSIM_DEFINE_COPYING(OpDef)

OpAttrDef& OpDef::Attr(const char* name) { return aicsim::Declared(attributes, name); }

} // namespace ops
