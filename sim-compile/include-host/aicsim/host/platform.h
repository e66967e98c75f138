// The facts of the product that host code is built for.
#pragma once

#include <stdint.h>

namespace aicsim::host {

// In the order in which the build lists them in AICSIM_PLATFORM.
struct Platform {
    uint32_t npuArch;
    uint32_t cubeCores;
    uint32_t vectorCores;
    uint32_t coupledCores;
    uint32_t systemWorkspaceBytes;
    uint64_t l2BytesPerCycle;
    uint64_t gmBytesPerCycle;
    uint64_t memoryBytes[9]; // By CoreMemType.
};

#ifdef AICSIM_PLATFORM
inline constexpr Platform PLATFORM = {AICSIM_PLATFORM};
#else
// A device build only parses host code.
extern const Platform PLATFORM;
#endif

} // namespace aicsim::host
