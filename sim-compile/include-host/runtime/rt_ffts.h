// The one call of the lower runtime that kernels with cross-core flags need.
#pragma once
#include "acl/acl.h"

typedef int32_t rtError_t;
#define RT_ERROR_NONE 0

#ifdef __cplusplus
extern "C"
#endif
rtError_t rtGetC2cCtrlAddr(uint64_t* addr, uint32_t* len);
