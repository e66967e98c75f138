// Logging and check macros. Errors and warnings go to standard error; the rest is dropped.
#pragma once
#include <cinttypes>
#include <cstdio>

#include "base/alog_pub.h"
#include "register/op_impl_registry.h"

// Operator code counts on these too.
using std::map;
using std::vector;

namespace aicsim {

template <typename... Parts>
void LogInvalid(const char* file, int line, const char* what, const Parts&... parts)
{
    std::ostringstream text;
    ((text << "; " << parts), ...);
    Log(file, line, "invalid %s%s", what, text.str().c_str());
}

} // namespace aicsim

namespace Ops::Base {

// These name the operator in a message. One runs at a time, so any subject will do.
template <typename Subject>
std::string GetOpInfo(const Subject&)
{
    return "the operator";
}

inline const char* GetSafeStr(const std::string& text)
{
    return text.c_str();
}

inline std::string ToString(ge::DataType type)
{
    return ge::TypeUtils::DataTypeToSerialString(type);
}

inline std::string ToString(ge::Format format)
{
    return ge::TypeUtils::FormatToSerialString(format);
}

inline std::string ToString(const gert::Shape& shape)
{
    std::string text = "[";
    for (size_t index = 0; index < shape.GetDimNum(); ++index) {
        text += (index == 0 ? "" : ", ") + std::to_string(shape[index]);
    }
    return text + "]";
}

} // namespace Ops::Base

#define OP_LOGD(subject, ...) do {} while (0)
#define OP_LOGI(subject, ...) do {} while (0)
#define OP_LOGW(subject, ...) ::aicsim::Log(__FILE__, __LINE__, ##__VA_ARGS__)
#define OP_LOGE(subject, ...) ::aicsim::Log(__FILE__, __LINE__, __VA_ARGS__)
#define D_OP_LOGD OP_LOGD
#define D_OP_LOGI OP_LOGI
#define D_OP_LOGW OP_LOGW
#define D_OP_LOGE OP_LOGE
#define OP_LOGE_WITHOUT_REPORT(subject, ...) OP_LOGE(subject, __VA_ARGS__)
#define OpLogSub(module, level, subject, ...) \
    (AlogCheckDebugLevel(module, level) ? ::aicsim::Log(__FILE__, __LINE__, __VA_ARGS__) : void())

#ifndef unlikely
#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#endif

#define OP_CHECK_IF(condition, log, action) \
    do {                                    \
        if (condition) {                    \
            log;                            \
            action;                         \
        }                                   \
    } while (0)

#define OP_CHECK_NULL_WITH_CONTEXT(context, pointer) \
    OP_CHECK_IF((pointer) == nullptr, OP_LOGE(context, "%s is null", #pointer), return ge::GRAPH_FAILED)

// Each takes the operator, then the parameter's name, what it was, and what it should be or why not.
#define AICSIM_LOG_INVALID(what, subject, ...) ::aicsim::LogInvalid(__FILE__, __LINE__, what, __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPE(...) AICSIM_LOG_INVALID("data type", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPE_WITH_REASON(...) AICSIM_LOG_INVALID("data type", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPES_WITH_REASON(...) AICSIM_LOG_INVALID("data type", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMAT(...) AICSIM_LOG_INVALID("format", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMAT_WITH_REASON(...) AICSIM_LOG_INVALID("format", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMATS_WITH_REASON(...) AICSIM_LOG_INVALID("format", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPE(...) AICSIM_LOG_INVALID("shape", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPE_WITH_REASON(...) AICSIM_LOG_INVALID("shape", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPES_WITH_REASON(...) AICSIM_LOG_INVALID("shape", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIM(...) AICSIM_LOG_INVALID("rank", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIM_WITH_REASON(...) AICSIM_LOG_INVALID("rank", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIMS_WITH_REASON(...) AICSIM_LOG_INVALID("rank", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZE(...) AICSIM_LOG_INVALID("size", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZE_WITH_REASON(...) AICSIM_LOG_INVALID("size", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZES_WITH_REASON(...) AICSIM_LOG_INVALID("size", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUE(...) AICSIM_LOG_INVALID("value", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUE_WITH_REASON(...) AICSIM_LOG_INVALID("value", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUES_WITH_REASON(...) AICSIM_LOG_INVALID("value", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_STRIDE(...) AICSIM_LOG_INVALID("stride", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_CONFIG_WITH_REASON(...) AICSIM_LOG_INVALID("configuration", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_TENSORNUM(...) AICSIM_LOG_INVALID("number of tensors", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_TENSORNUMS_WITH_REASON(...) AICSIM_LOG_INVALID("number of tensors", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_ARGUMENT_WITH_REASON(...) AICSIM_LOG_INVALID("argument", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_LISTSIZE(...) AICSIM_LOG_INVALID("list size", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT(...) AICSIM_LOG_INVALID("input", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_DTYPE(...) AICSIM_LOG_INVALID("data type", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_SHAPE(...) AICSIM_LOG_INVALID("shape", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_ATTR(...) AICSIM_LOG_INVALID("attribute", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_ATTR_SIZE(...) AICSIM_LOG_INVALID("attribute size", __VA_ARGS__)
