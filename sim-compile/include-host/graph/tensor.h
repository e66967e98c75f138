// The graph engine's shapes and strings, which the tiling helpers of the high-level API take.
#pragma once
#include <string>
#include <vector>

#include "graph/types.h"

namespace ge {

class Shape {
public:
    Shape() = default;
    explicit Shape(const std::vector<int64_t>& dims) : dims_(dims) {}

    size_t GetDimNum() const { return dims_.size(); }
    int64_t GetDim(size_t index) const { return index < dims_.size() ? dims_[index] : 0; }
    std::vector<int64_t> GetDims() const { return dims_; }

    graphStatus SetDim(size_t index, int64_t value)
    {
        if (index >= dims_.size()) {
            return GRAPH_FAILED;
        }
        dims_[index] = value;
        return GRAPH_SUCCESS;
    }

    // Unlike the runtime's shapes, one without dimensions has size 0.
    int64_t GetShapeSize() const
    {
        int64_t size = dims_.empty() ? 0 : 1;
        for (const int64_t dim : dims_) {
            size *= dim;
        }
        return size;
    }

private:
    std::vector<int64_t> dims_;
};

// Only the graph engine calls the functions that use these two, so they are declared and never defined.
class TensorDesc {
public:
    Shape GetShape() const;
    Shape GetOriginShape() const;
    Format GetFormat() const;
    Format GetOriginFormat() const;
    DataType GetDataType() const;
    void SetShape(const Shape& shape);
    void SetFormat(Format format);
    void SetDataType(DataType type);
};

class Operator {
public:
    TensorDesc GetInputDesc(uint32_t index) const;
    TensorDesc GetInputDesc(const std::string& name) const;
    TensorDesc GetInputDescByName(const char* name) const;
    TensorDesc GetOutputDesc(uint32_t index) const;
    TensorDesc GetOutputDesc(const std::string& name) const;
    TensorDesc GetOutputDescByName(const char* name) const;
    graphStatus UpdateOutputDesc(const std::string& name, const TensorDesc& description);
    graphStatus GetAttr(const std::string& name, bool& value) const;
    graphStatus GetAttr(const std::string& name, int32_t& value) const;
    graphStatus GetAttr(const std::string& name, int64_t& value) const;
    graphStatus GetAttr(const std::string& name, float& value) const;
    graphStatus GetAttr(const std::string& name, std::string& value) const;
    graphStatus GetAttr(const std::string& name, std::vector<int64_t>& value) const;
};

class AscendString {
public:
    AscendString(const char* text = "") : text_(text) {}

    const char* GetString() const { return text_.c_str(); }
    size_t GetLength() const { return text_.size(); }
    bool operator==(const AscendString& other) const { return text_ == other.text_; }

private:
    std::string text_;
};

class TypeUtils {
public:
    static bool GetDataTypeLength(DataType type, uint32_t& length)
    {
        const int size = GetSizeByDataType(type);
        length = size > 0 ? size : length;
        return size > 0;
    }

    static std::string DataTypeToSerialString(DataType type)
    {
#define AICSIM_ROW(name, number, bits) type == number ? "DT_" #name:
        return AICSIM_DATA_TYPES(AICSIM_ROW) "UNDEFINED";
#undef AICSIM_ROW
    }

    static std::string FormatToSerialString(Format format) { return GetFormatName(format); }
    static AscendString DataTypeToAscendString(DataType type) { return DataTypeToSerialString(type).c_str(); }
    static AscendString FormatToAscendString(Format format) { return FormatToSerialString(format).c_str(); }
};

} // namespace ge
