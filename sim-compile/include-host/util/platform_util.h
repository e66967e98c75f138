// Short ways to ask a context about the chip.
#pragma once
#include "log/log.h"

namespace Ops::Base {

inline uint32_t GetUbBlockSize(const void* /* context */)
{
    return 32;
}

// The bytes of one vector repeat, since no simulated product has vector registers.
inline uint32_t GetVRegSize(const void* /* context */)
{
    return 256;
}

inline uint32_t GetAivCoreNum(const gert::TilingParseContext* context)
{
    return platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreNumAiv();
}

inline uint32_t GetAicCoreNum(const gert::TilingParseContext* context)
{
    return platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreNumAic();
}

inline uint32_t GetUbSize(const gert::TilingParseContext* context)
{
    uint64_t bytes = 0;
    platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreMemSize(platform_ascendc::CoreMemType::UB, bytes);
    return bytes;
}

inline uint32_t GetWorkspaceSize(const gert::TilingParseContext* context)
{
    return platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetLibApiWorkSpaceSize();
}

} // namespace Ops::Base
