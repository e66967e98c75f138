// Ascend C's keywords in a host build, which includes this before anything else. The names that start with
// __aicsim mark what the rewrite of the preprocessed text looks for.
#pragma once

#ifdef __cplusplus
#include <typeinfo>

#include "aicsim/host/launch.h"

#define __CCE__ 1
#define __global__ __aicsim_kernel
#define __aicore__ __aicsim_device
#define __simd_vf__ __aicsim_device
#define __simd_callee__ __aicsim_device
#define __kfc_workspace__ __aicsim_workspace
#define __host__ __aicsim_host
#define __host_aicore__ __aicsim_host
#define __vector__
#define __cube__
#define __mix__(cubes, vectors)
#define __schedmode__(mode)
#define __forceinline__ inline

#define __gm__
#define __ubuf__
#define __cbuf__
#define __ca__
#define __cb__
#define __cc__
#define __fbuf__
#define __biasbuf__
#define __local_mem__
#define __tf__
#define __in__
#define __out__
#define __BLOCK_LOCAL__ __aicsim_device
#define __WORKGROUP_LOCAL__ __aicsim_device
#define GM_ADDR uint8_t*
#endif
