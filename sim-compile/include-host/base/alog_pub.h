// The system log, on which projects build logging macros of their own.
#pragma once
#include <cstdarg>
#include <cstdio>
#include <cstring>

enum { DLOG_DEBUG, DLOG_INFO, DLOG_WARN, DLOG_ERROR, DLOG_NULL, DLOG_EVENT = 16 };
enum { DLOG_TYPE_DEBUG, DLOG_TYPE_SECURITY, DLOG_TYPE_RUN };
// The module that operators log as.
enum { OP = 63 };
constexpr int MSG_LENGTH = 1024;

namespace aicsim {

inline void Log(const char* file, int line, const char* format = "a warning with no text", ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (std::strstr(file, "/include-host/") == nullptr) {
        std::fprintf(stderr, "%s:%d: ", file, line);
    }
    std::vfprintf(stderr, format, arguments);
    std::fputc('\n', stderr);
    va_end(arguments);
}

} // namespace aicsim

inline int AlogCheckDebugLevel(int /* module */, int level)
{
    return level == DLOG_WARN || level == DLOG_ERROR;
}

// The CMake files of operator libraries define these two as prefixes for their log lines.
#ifndef OPS_UTILS_LOG_SUB_MOD_NAME
#define OPS_UTILS_LOG_SUB_MOD_NAME "host"
#endif
#ifndef OPS_UTILS_LOG_PACKAGE_TYPE
#define OPS_UTILS_LOG_PACKAGE_TYPE ""
#endif

#define CheckLogLevel AlogCheckDebugLevel
#define AlogRecord(module, type, level, ...) ::aicsim::Log(__FILE__, __LINE__, __VA_ARGS__)
// Callers log the same text as well.
#define REPORT_INNER_ERR_MSG(code, ...) do {} while (0)
