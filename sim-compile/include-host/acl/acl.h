// The AscendCL host runtime, as aicsim implements it. Valid as C and as C++.
#pragma once

#include "acl/acl_base.h"
#include "acl/acl_rt.h"

#ifdef __cplusplus
extern "C" {
#endif

aclError aclInit(const char* configPath);
aclError aclFinalize(void);
const char* aclGetRecentErrMsg(void);

#ifdef __cplusplus
}
#endif
