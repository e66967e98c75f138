// Registers an operator's host functions.
#pragma once
// Operator code counts on getting these through this header.
#include <array>
#include <cmath>
#include <functional>
#include <iostream>
#include <map>
#include <memory>
#include <numeric>
#include <set>
#include <sstream>
#include <unordered_map>

#include "aicsim/operator/context.h"
#include "aicsim/sizes.h"

// Operator code counts on this too.
using std::string;

namespace gert {

enum class TilingPlacement { TILING_ON_HOST, TILING_ON_AICPU };

class OpImplRegisterV2;

} // namespace gert

namespace aicsim {

struct HostFunctions {
    ge::graphStatus (*tiling)(gert::TilingContext*) = nullptr;
    ge::graphStatus (*parse)(gert::TilingParseContext*) = nullptr;
    void* (*newCompileInfo)() = nullptr;
    ge::graphStatus (*inferShape)(gert::InferShapeContext*) = nullptr;
    ge::graphStatus (*inferType)(gert::InferDataTypeContext*) = nullptr;
    // The inputs whose values they read.
    std::vector<int32_t> valueInputs;
};

HostFunctions& FunctionsOf(const char* type);

template <typename CompileInfo>
void* NewCompileInfo()
{
    return new CompileInfo();
}

} // namespace aicsim

namespace gert {

class OpImplRegisterV2 {
public:
    using TilingKernelFunc = ge::graphStatus (*)(TilingContext*);
    using TilingParseFunc = ge::graphStatus (*)(TilingParseContext*);
    using InferShapeKernelFunc = ge::graphStatus (*)(InferShapeContext*);
    using InferShapeRangeKernelFunc = ge::graphStatus (*)(InferShapeRangeContext*);
    using InferDataTypeKernelFunc = ge::graphStatus (*)(InferDataTypeContext*);

    explicit OpImplRegisterV2(const char* type) : functions_(&aicsim::FunctionsOf(type)) {}

    OpImplRegisterV2& Tiling(TilingKernelFunc function, size_t /* capacity */ = 0) { return Register(functions_->tiling, function); }
    OpImplRegisterV2& Parse(TilingParseFunc function) { return Register(functions_->parse, function); }
    OpImplRegisterV2& InferShape(InferShapeKernelFunc function) { return Register(functions_->inferShape, function); }
    OpImplRegisterV2& InferDataType(InferDataTypeKernelFunc function) { return Register(functions_->inferType, function); }
    OpImplRegisterV2& InferShapeRange(InferShapeRangeKernelFunc) { return *this; }
    OpImplRegisterV2& OutputShapeDependOnCompute(std::initializer_list<int32_t>) { return *this; }
    OpImplRegisterV2& GenSimplifiedKey(ge::graphStatus (*)(TilingContext*, char*)) { return *this; }

    // Only the graph engine sets one, so it is absent here.
    template <typename... Default>
    OpImplRegisterV2& PrivateAttr(const char* /* name */, const Default&...)
    {
        return *this;
    }

    OpImplRegisterV2& InferOutDataTypeSameWithFirstInput()
    {
        return InferDataType([](InferDataTypeContext* context) {
            for (size_t index = 0; index < context->GetComputeNodeOutputNum(); ++index) {
                context->SetOutputDataType(index, context->GetInputDataType(0));
            }
            return ge::GRAPH_SUCCESS;
        });
    }

    template <typename CompileInfo>
    OpImplRegisterV2& TilingParse(TilingParseFunc function)
    {
        Register(functions_->newCompileInfo, aicsim::NewCompileInfo<CompileInfo>);
        return Parse(function);
    }

    OpImplRegisterV2& InputsDataDependency(std::initializer_list<int32_t> inputs)
    {
        functions_->valueInputs.insert(functions_->valueInputs.end(), inputs);
        return *this;
    }

    OpImplRegisterV2& TilingInputsDataDependency(std::initializer_list<int32_t> inputs, std::initializer_list<TilingPlacement> = {})
    {
        return InputsDataDependency(inputs);
    }

private:
    // The first registration holds. A later one comes from a file for another chip, which was linked for a helper.
    template <typename Function>
    OpImplRegisterV2& Register(Function*& slot, std::common_type_t<Function*> function)
    {
        slot = slot != nullptr ? slot : function;
        return *this;
    }

    aicsim::HostFunctions* functions_;
};

} // namespace gert

#define AICSIM_UNIQUE_NOW(name, number) name##number
#define AICSIM_UNIQUE(name, number) AICSIM_UNIQUE_NOW(name, number)

#define IMPL_OP(type) \
    [[maybe_unused]] static gert::OpImplRegisterV2 AICSIM_UNIQUE(aicsimFunctions, __COUNTER__) = gert::OpImplRegisterV2(#type)
#define IMPL_OP_OPTILING(type) IMPL_OP(type)
#define IMPL_OP_INFERSHAPE(type) IMPL_OP(type)
#define DEVICE_IMPL_OP_OPTILING(type) IMPL_OP(type)
#define ASCENDC_EXTERN_C
