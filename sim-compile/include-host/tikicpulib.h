// The vendor's CPU debugging calls. Here their kernels run on the simulated chip like any other.
#pragma once

#include "acl/acl.h"
#include "aicsim/host/launch.h"
#include "kernel_operator.h"

enum class KernelMode { MIX_MODE, AIC_MODE, AIV_MODE };

extern "C" {
void* aicsimGmAlloc(size_t size);
void aicsimGmFree(void* pointer);
void aicsimSetKernelMode(int mode);
void aicsimSetTilingKey(uint64_t key);
// The launch that follows needs no context, and returns when its kernel has ended.
void aicsimConfigureBlockingLaunch(uint32_t blocks);
}

namespace AscendC {

using ::KernelMode;

inline void* GmAlloc(size_t size) { return aicsimGmAlloc(size); }
inline void GmFree(void* ptr) { aicsimGmFree(ptr); }
inline void SetKernelMode(KernelMode mode) { aicsimSetKernelMode(static_cast<int>(mode)); }

} // namespace AscendC

#define ICPU_SET_TILING_KEY(tilingKey) aicsimSetTilingKey(tilingKey)
#define ICPU_RUN_KF(func, numBlocks, ...) (aicsimConfigureBlockingLaunch(numBlocks), (func)(__VA_ARGS__))
