// Shapes, tensors and attributes, as an operator's host functions see them.
#pragma once
#include <algorithm>
#include <limits>
#include <string>
#include <vector>

#include "graph/tensor.h"

namespace aicsim {

// Notes that the values of `input` were asked for in vain, and gives null.
void* NoValues(const char* input);

} // namespace aicsim

namespace gert {

// Tiling functions copy it into tiling data and keep pointers to its dimensions, so it is a plain array.
class Shape {
public:
    static constexpr size_t kMaxDimNum = 25;
    static constexpr int64_t kInvalidDimValue = std::numeric_limits<int64_t>::min();

    constexpr Shape() = default;

    Shape(std::initializer_list<int64_t> dims)
    {
        for (const int64_t dim : dims) {
            AppendDim(dim);
        }
    }

    size_t GetDimNum() const { return rank_; }
    void SetDimNum(size_t rank) { rank_ = std::min(rank, kMaxDimNum), isUnset_ = false; }
    bool IsScalar() const { return rank_ == 0; }
    void SetScalar() { SetDimNum(0); }
    int64_t GetDim(size_t index) const { return index < kMaxDimNum ? dims_[index] : kInvalidDimValue; }
    const int64_t& operator[](size_t index) const { return dims_[index]; }
    int64_t& operator[](size_t index) { return dims_[index]; }
    bool operator==(const Shape& other) const { return rank_ == other.rank_ && std::equal(dims_, dims_ + rank_, other.dims_); }
    bool operator!=(const Shape& other) const { return !(*this == other); }

    void SetDim(size_t index, int64_t value)
    {
        if (index < kMaxDimNum) {
            dims_[index] = value;
            rank_ = std::max(rank_, index + 1);
        }
    }

    Shape& AppendDim(int64_t value)
    {
        SetDim(rank_, value);
        return *this;
    }

    int64_t GetShapeSize() const
    {
        int64_t size = 1;
        for (size_t index = 0; index < rank_; ++index) {
            if (__builtin_mul_overflow(size, dims_[index], &size)) {
                return kInvalidDimValue;
            }
        }
        return size;
    }

    // A scalar that can be told from one that InferShape meant.
    static Shape AicsimUnset()
    {
        Shape shape;
        shape.isUnset_ = true;
        return shape;
    }

    bool AicsimIsUnset() const { return isUnset_ && rank_ == 0; }

private:
    size_t rank_ = 0;
    int64_t dims_[kMaxDimNum] = {};
    bool isUnset_ = false;
};

struct Stride : Shape {
    int64_t GetStride(size_t index) const { return GetDim(index); }
};

class StorageShape {
public:
    StorageShape() = default;
    StorageShape(std::initializer_list<int64_t> origin, std::initializer_list<int64_t> storage)
        : origin_(origin), storage_(storage)
    {}

    const Shape& GetShape() const { return origin_; }
    const Shape& GetOriginShape() const { return origin_; }
    const Shape& GetStorageShape() const { return storage_; }
    Shape& MutableOriginShape() { return origin_; }
    Shape& MutableStorageShape() { return storage_; }
    bool operator==(const StorageShape& other) const { return origin_ == other.origin_ && storage_ == other.storage_; }
    bool operator!=(const StorageShape& other) const { return !(*this == other); }

private:
    Shape origin_;
    Shape storage_;
};

struct StorageFormat {
    ge::Format GetOriginFormat() const { return format; }
    ge::Format GetStorageFormat() const { return format; }

    ge::Format format = ge::FORMAT_ND;
};

enum TensorPlacement { kOnDeviceHbm, kOnHost, kFollowing, kOnDeviceP2p, kTensorPlacementEnd };

struct TensorPlacementUtils {
    static bool IsOnHost(TensorPlacement placement) { return placement == kOnHost || placement == kFollowing; }
    static bool IsOnDevice(TensorPlacement placement) { return !IsOnHost(placement); }
};

struct CompileTimeTensorDesc {
    ge::DataType GetDataType() const { return type; }
    const StorageFormat& GetFormat() const { return format; }
    ge::Format GetOriginFormat() const { return format.format; }
    ge::Format GetStorageFormat() const { return format.format; }

    ge::DataType type = ge::DT_UNDEFINED;
    StorageFormat format;
};

struct Tensor : CompileTimeTensorDesc {
    const StorageShape& GetShape() const { return shape; }
    const Shape& GetOriginShape() const { return shape.GetOriginShape(); }
    const Shape& GetStorageShape() const { return shape.GetStorageShape(); }
    int64_t GetShapeSize() const { return GetStorageShape().GetShapeSize(); }
    size_t GetSize() const { return ge::GetSizeInBytes(GetShapeSize(), type); }
    TensorPlacement GetPlacement() const { return values.empty() ? kOnDeviceHbm : kOnHost; }

    void* GetAddr() const
    {
        return values.empty() ? aicsim::NoValues(name) : const_cast<char*>(values.data());
    }

    template <typename T>
    T* GetData() const
    {
        return static_cast<T*>(GetAddr());
    }

    StorageShape shape;
    // Empty unless the operator declares that it depends on them.
    std::vector<char> values;
    // That of its input, unless it is an output or has no elements.
    const char* name = nullptr;
};

template <typename T>
struct Range {
    T* GetMin() const { return min; }
    T* GetMax() const { return max; }
    void SetMin(T* value) { min = value; }
    void SetMax(T* value) { max = value; }

    T* min = nullptr;
    T* max = nullptr;
};

struct ContinuousVector {
    size_t GetSize() const { return size; }
    size_t GetCapacity() const { return size; }
    const void* GetData() const { return data; }

    size_t size = 0;
    const void* data = nullptr;
};

template <typename T>
struct TypedContinuousVector : ContinuousVector {
    const T* GetData() const { return static_cast<const T*>(data); }
};

struct ContinuousVectorVector {
    size_t GetSize() const { return size; }
    const ContinuousVector* Get(size_t index) const { return index < size ? rows + index : nullptr; }

    size_t size = 0;
    const ContinuousVector* rows = nullptr;
};

struct RuntimeAttrs {
    template <typename T>
    const T* GetAttrPointer(size_t index) const
    {
        return index < values.size() ? static_cast<const T*>(values[index]) : nullptr;
    }

    size_t GetAttrNum() const { return values.size(); }
    const int64_t* GetInt(size_t index) const { return GetAttrPointer<int64_t>(index); }
    const float* GetFloat(size_t index) const { return GetAttrPointer<float>(index); }
    const bool* GetBool(size_t index) const { return GetAttrPointer<bool>(index); }
    const char* GetStr(size_t index) const { return GetAttrPointer<char>(index); }
    auto GetListInt(size_t index) const { return GetAttrPointer<TypedContinuousVector<int64_t>>(index); }
    auto GetListFloat(size_t index) const { return GetAttrPointer<TypedContinuousVector<float>>(index); }
    auto GetListListInt(size_t index) const { return GetAttrPointer<ContinuousVectorVector>(index); }

    std::vector<const void*> values;
};

} // namespace gert
