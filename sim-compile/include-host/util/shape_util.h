// Shape inference for the common kinds of operator.
#pragma once
#include "log/log.h"

namespace Ops::Base {

inline bool IsUnknownRank(const gert::Shape& shape)
{
    return shape == gert::Shape{ge::UNKNOWN_DIM_NUM};
}

inline bool IsUnknownShape(const gert::Shape& shape)
{
    return std::count(&shape[0], &shape[0] + shape.GetDimNum(), ge::UNKNOWN_DIM) != 0;
}

inline ge::graphStatus SetUnknownRank(gert::Shape& shape)
{
    shape = {ge::UNKNOWN_DIM_NUM};
    return ge::GRAPH_SUCCESS;
}

inline ge::graphStatus SetUnknownShape(int64_t rank, gert::Shape& shape)
{
    shape.SetDimNum(rank);
    std::fill_n(&shape[0], shape.GetDimNum(), ge::UNKNOWN_DIM);
    return ge::GRAPH_SUCCESS;
}

template <typename T>
void GetValueToShape(const gert::Tensor* tensor, gert::Shape& shape)
{
    shape.SetDimNum(tensor->GetShapeSize());
    std::copy_n(tensor->GetData<T>(), shape.GetDimNum(), &shape[0]);
}

// The first element of an integer input.
template <typename T>
bool GetConstInt(const gert::ExtendedKernelContext* context, int64_t input, T& value)
{
    const gert::Tensor* tensor = context->GetInputTensor(input);
    if (tensor == nullptr || tensor->GetAddr() == nullptr) {
        return false;
    }
    switch (tensor->GetDataType()) {
        case ge::DT_INT32: return value = *tensor->GetData<int32_t>(), true;
        case ge::DT_UINT32: return value = *tensor->GetData<uint32_t>(), true;
        case ge::DT_INT64: return value = *tensor->GetData<int64_t>(), true;
        case ge::DT_UINT64: return value = *tensor->GetData<uint64_t>(), true;
        default: return false;
    }
}

// All the elements of an integer input.
template <typename Context>
bool GetConstIntToShape(const Context* context, int64_t input, gert::Shape& shape)
{
    const gert::Tensor* tensor = context->GetInputTensor(input);
    if (tensor == nullptr || (tensor->GetAddr() == nullptr && tensor->GetShapeSize() != 0)) {
        return false;
    }
    switch (tensor->GetDataType()) {
        case ge::DT_INT32: return GetValueToShape<int32_t>(tensor, shape), true;
        case ge::DT_UINT32: return GetValueToShape<uint32_t>(tensor, shape), true;
        case ge::DT_INT64: return GetValueToShape<int64_t>(tensor, shape), true;
        case ge::DT_UINT64: return GetValueToShape<uint64_t>(tensor, shape), true;
        default: return false;
    }
}

inline bool BroadcastShape(const gert::Shape* left, const gert::Shape* right, gert::Shape* result)
{
    const bool leftIsLonger = left->GetDimNum() >= right->GetDimNum();
    gert::Shape joint = leftIsLonger ? *left : *right;
    const gert::Shape& shorter = leftIsLonger ? *right : *left;
    for (size_t index = 0; index < shorter.GetDimNum(); ++index) {
        int64_t& dim = joint[joint.GetDimNum() - shorter.GetDimNum() + index];
        dim = dim == 1 ? shorter[index] : dim;
        OP_CHECK_IF(shorter[index] != 1 && shorter[index] != dim,
                    OP_LOGE(, "%s and %s do not broadcast", ToString(*left).c_str(), ToString(*right).c_str()),
                    return false);
    }
    *result = joint;
    return true;
}

inline bool BroadcastShape(const std::vector<const gert::Shape*>& shapes, gert::Shape* result)
{
    gert::Shape joint;
    const auto join = [&](const gert::Shape* shape) { return BroadcastShape(&joint, shape, &joint); };
    return std::all_of(shapes.begin(), shapes.end(), join) && (*result = joint, true);
}

inline ge::graphStatus InferShape4Elewise(gert::InferShapeContext* context)
{
    for (size_t index = 0; index < context->GetComputeNodeOutputNum(); ++index) {
        *context->GetOutputShape(index) = *context->GetInputShape(0);
    }
    return ge::GRAPH_SUCCESS;
}

inline ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context, size_t inputs)
{
    gert::Shape* result = context->GetOutputShape(0);
    result->SetScalar();
    for (size_t index = 0; index < inputs; ++index) {
        if (!BroadcastShape(result, context->GetInputShape(index), result)) {
            return ge::GRAPH_FAILED;
        }
    }
    return ge::GRAPH_SUCCESS;
}

inline ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context)
{
    return InferShape4Broadcast(context, 2);
}

} // namespace Ops::Base

namespace aicsim {

template <typename T>
ge::graphStatus ReduceDims(const gert::Shape& shape, const T* axes, int32_t count, bool keep, gert::Shape& result)
{
    const int64_t rank = std::max<int64_t>(shape.GetDimNum(), 1);
    std::set<size_t> reduced;
    for (const T* axis = axes; axis < axes + count; ++axis) {
        OP_CHECK_IF(*axis < -rank || *axis >= rank, OP_LOGE(, "there is no axis %ld", long(*axis)), return ge::GRAPH_FAILED);
        reduced.insert((*axis + rank) % rank);
    }
    result.SetScalar();
    for (size_t index = 0; index < shape.GetDimNum(); ++index) {
        if (keep || reduced.count(index) == 0) {
            result.AppendDim(reduced.count(index) == 0 ? shape[index] : 1);
        }
    }
    return ge::GRAPH_SUCCESS;
}

} // namespace aicsim

namespace Ops::Base {

template <typename T>
ge::graphStatus ReduceDimsWithKeepDims(const gert::Shape* shape, const T* axes, int32_t count, gert::Shape* result)
{
    return aicsim::ReduceDims(*shape, axes, count, true, *result);
}

template <typename T>
ge::graphStatus ReduceDimsWithoutKeepDims(const gert::Shape* shape, const T* axes, int32_t count, gert::Shape* result)
{
    return aicsim::ReduceDims(*shape, axes, count, false, *result);
}

// The second input lists the axes, and the first attribute says whether to keep them.
inline ge::graphStatus InferShape4Reduce(gert::InferShapeContext* context)
{
    const gert::Tensor* axes = context->GetInputTensor(1);
    const bool* keep = context->GetAttrs()->GetBool(0);
    OP_CHECK_IF(axes == nullptr || axes->GetAddr() == nullptr || keep == nullptr,
                OP_LOGE(context, "a reduction needs the values of its axes, and keep_dims"), return ge::GRAPH_FAILED);
    const auto reduce = [&](const auto* values) {
        return aicsim::ReduceDims(*context->GetInputShape(0), values, axes->GetShapeSize(), *keep, *context->GetOutputShape(0));
    };
    return axes->GetDataType() == ge::DT_INT32 ? reduce(axes->GetData<int32_t>()) : reduce(axes->GetData<int64_t>());
}

} // namespace Ops::Base
