// The contexts that are handed to an operator's tiling and inference functions.
#pragma once
#include <new>

#include "aicsim/operator/tensor.h"
#include "platform/platform_info.h"
#include "securec.h"

namespace gert {

// The tensors that were given for one declared input or output: none if it is optional, several if it is a list.
struct AnchorInstanceInfo {
    size_t GetInstanceStart() const { return start; }
    size_t GetInstanceNum() const { return count; }

    size_t start = 0;
    size_t count = 0;
};

} // namespace gert

namespace aicsim {

// An operator's inputs, or its outputs. An index without `declared` counts only the tensors that are present.
struct Ports {
    gert::Tensor* At(size_t index) const { return index < tensors.size() ? &tensors[index] : nullptr; }
    const gert::AnchorInstanceInfo* Anchor(size_t declared) const { return declared < anchors.size() ? &anchors[declared] : nullptr; }

    gert::Tensor* At(size_t declared, size_t member) const
    {
        const gert::AnchorInstanceInfo* anchor = Anchor(declared);
        return anchor != nullptr && member < anchor->count ? At(anchor->start + member) : nullptr;
    }

    mutable std::vector<gert::Tensor> tensors;
    std::vector<gert::AnchorInstanceInfo> anchors;
};

} // namespace aicsim

// Declares the four ways to ask for something about an input. `view` turns a tensor, or null, into the answer.
#define AICSIM_INPUT_QUERIES(Result, What, view)                                                \
    Result GetInput##What(size_t index) const { return view(node->inputs.At(index)); }          \
    Result GetRequiredInput##What(size_t index) const { return view(node->inputs.At(index, 0)); } \
    Result GetOptionalInput##What(size_t index) const { return view(node->inputs.At(index, 0)); } \
    Result GetDynamicInput##What(size_t index, size_t member) const { return view(node->inputs.At(index, member)); }

namespace gert {

struct ComputeNodeInfo {
    const char* GetNodeType() const { return type.c_str(); }
    const char* GetNodeName() const { return type.c_str(); }
    size_t GetInputsNum() const { return inputs.tensors.size(); }
    size_t GetOutputsNum() const { return outputs.tensors.size(); }
    size_t GetIrInputsNum() const { return inputs.anchors.size(); }
    size_t GetIrOutputsNum() const { return outputs.anchors.size(); }
    const AnchorInstanceInfo* GetInputInstanceInfo(size_t index) const { return inputs.Anchor(index); }
    const AnchorInstanceInfo* GetOutputInstanceInfo(size_t index) const { return outputs.Anchor(index); }
    const CompileTimeTensorDesc* GetInputTdInfo(size_t index) const { return inputs.At(index); }
    const CompileTimeTensorDesc* GetOutputTdInfo(size_t index) const { return outputs.At(index); }
    const RuntimeAttrs* GetAttrs() const { return &attributes; }

    std::string type;
    aicsim::Ports inputs;
    aicsim::Ports outputs;
    RuntimeAttrs attributes;
};

class ExtendedKernelContext {
public:
    explicit ExtendedKernelContext(const ComputeNodeInfo* info) : node(info) {}

    AICSIM_INPUT_QUERIES(const CompileTimeTensorDesc*, Desc, )
    AICSIM_INPUT_QUERIES(const Tensor*, Tensor, )
    const CompileTimeTensorDesc* GetOutputDesc(size_t index) const { return node->outputs.At(index); }
    const AnchorInstanceInfo* GetIrInputInstanceInfo(size_t index) const { return node->inputs.Anchor(index); }
    const AnchorInstanceInfo* GetIrOutputInstanceInfo(size_t index) const { return node->outputs.Anchor(index); }
    size_t GetComputeNodeInputNum() const { return node->GetInputsNum(); }
    size_t GetComputeNodeOutputNum() const { return node->GetOutputsNum(); }
    const ComputeNodeInfo* GetComputeNodeInfo() const { return node; }
    const RuntimeAttrs* GetAttrs() const { return node->GetAttrs(); }
    const char* GetNodeType() const { return node->GetNodeType(); }
    const char* GetNodeName() const { return node->GetNodeName(); }

protected:
    const ComputeNodeInfo* node;
};

class InferShapeContext : public ExtendedKernelContext {
public:
    using ExtendedKernelContext::ExtendedKernelContext;

    AICSIM_INPUT_QUERIES(const Shape*, Shape, ShapeOf)
    Shape* GetOutputShape(size_t index) { return ShapeOf(node->outputs.At(index)); }

private:
    static Shape* ShapeOf(Tensor* tensor) { return tensor == nullptr ? nullptr : &tensor->shape.MutableOriginShape(); }
};

class InferDataTypeContext : public ExtendedKernelContext {
public:
    using ExtendedKernelContext::ExtendedKernelContext;

    AICSIM_INPUT_QUERIES(ge::DataType, DataType, TypeOf)
    ge::DataType GetOutputDataType(size_t index) const { return TypeOf(node->outputs.At(index)); }

    ge::graphStatus SetOutputDataType(size_t index, ge::DataType type)
    {
        Tensor* output = node->outputs.At(index);
        if (output == nullptr) {
            return ge::GRAPH_PARAM_INVALID;
        }
        output->type = type;
        return ge::GRAPH_SUCCESS;
    }

private:
    static ge::DataType TypeOf(const Tensor* tensor) { return tensor == nullptr ? ge::DT_UNDEFINED : tensor->type; }
};

// Shapes are always known here, so no function that takes this is ever called.
class InferShapeRangeContext : public ExtendedKernelContext {
public:
    const Range<Shape>* GetInputShapeRange(size_t) const { return nullptr; }
    const Range<Shape>* GetOptionalInputShapeRange(size_t) const { return nullptr; }
    const Range<Tensor>* GetInputTensorRange(size_t) const { return nullptr; }
    Range<Shape>* GetOutputShapeRange(size_t) { return nullptr; }
};

class TilingParseContext : public ExtendedKernelContext {
public:
    TilingParseContext(const ComputeNodeInfo* info, void* compileInfo) : ExtendedKernelContext(info), compileInfo_(compileInfo) {}

    fe::PlatFormInfos* GetPlatformInfo() const { return &aicsim::platformInfos; }
    const char* GetCompiledJson() const { return "{}"; }

    template <typename T>
    T* GetCompiledInfo() const
    {
        return static_cast<T*>(compileInfo_);
    }

private:
    void* compileInfo_;
};

class TilingData {
public:
    size_t GetCapacity() const { return bytes_.size(); }
    size_t GetDataSize() const { return size_; }
    void SetDataSize(size_t size) { size_ = size; }
    void* GetData() { return bytes_.data(); }
    const void* GetData() const { return bytes_.data(); }

    template <typename T>
    ge::graphStatus Append(const T* values, size_t count)
    {
        if (size_ > GetCapacity() || memcpy_s(&bytes_[size_], GetCapacity() - size_, values, count * sizeof(T)) != EOK) {
            return ge::GRAPH_FAILED;
        }
        size_ += count * sizeof(T);
        return ge::GRAPH_SUCCESS;
    }

    template <typename T>
    ge::graphStatus Append(const T& value)
    {
        return Append(&value, 1);
    }

private:
    static constexpr size_t CAPACITY = 1 << 20;

    std::vector<char> bytes_ = std::vector<char>(CAPACITY);
    size_t size_ = 0;
};

class TilingContext : public TilingParseContext {
public:
    using TilingParseContext::TilingParseContext;

    AICSIM_INPUT_QUERIES(const StorageShape*, Shape, ShapeOf)
    const StorageShape* GetOutputShape(size_t index) const { return ShapeOf(node->outputs.At(index)); }
    TilingData* GetRawTilingData() { return &data_; }
    int32_t GetDeterministic() const { return 0; }
    // Every buffer is contiguous.
    bool InputIsView(size_t) const { return false; }
    const Stride* GetInputStride(size_t) const { return nullptr; }

    template <typename T = void>
    const T* GetCompileInfo() const
    {
        return GetCompiledInfo<T>();
    }

    template <typename T>
    T* GetTilingData()
    {
        data_.SetDataSize(sizeof(T));
        return sizeof(T) > data_.GetCapacity() ? nullptr : static_cast<T*>(data_.GetData());
    }

    size_t GetWorkspaceNum() const { return workspaceCount_; }

    size_t* GetWorkspaceSizes(size_t count)
    {
        if (count > MAX_WORKSPACES) {
            return nullptr;
        }
        workspaceCount_ = count;
        return workspaces_;
    }

#define AICSIM_SETTING(Type, Name, variable)    \
    Type Get##Name() const { return variable; } \
    ge::graphStatus Set##Name(Type value) { return variable = value, ge::GRAPH_SUCCESS; }

    AICSIM_SETTING(uint64_t, TilingKey, key_)
    AICSIM_SETTING(uint32_t, BlockDim, blocks_)
    AICSIM_SETTING(uint32_t, SimdNumBlocks, blocks_)
    // These steer the vendor's scheduler and graph engine, and change nothing in one launch on an idle chip.
    AICSIM_SETTING(uint32_t, ScheduleMode, scheduleMode_)
    AICSIM_SETTING(uint32_t, LocalMemorySize, localMemorySize_)
    AICSIM_SETTING(uint32_t, AicpuBlockDim, aicpuBlocks_)
    AICSIM_SETTING(int32_t, TilingCond, condition_)
    // Outputs and workspaces start as zeros in any case.
    AICSIM_SETTING(bool, NeedAtomic, needsZeros_)
#undef AICSIM_SETTING

private:
    static constexpr size_t MAX_WORKSPACES = 16;

    static const StorageShape* ShapeOf(const Tensor* tensor) { return tensor == nullptr ? nullptr : &tensor->shape; }

    TilingData data_;
    size_t workspaces_[MAX_WORKSPACES] = {};
    size_t workspaceCount_ = 0;
    uint64_t key_ = 0;
    uint32_t blocks_ = 0;
    uint32_t scheduleMode_ = 0;
    uint32_t localMemorySize_ = 0;
    uint32_t aicpuBlocks_ = 0;
    int32_t condition_ = 0;
    bool needsZeros_ = false;
};

} // namespace gert
