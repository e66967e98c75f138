#include "aclrtlaunch_fill.h"

void Launch(void* out) { ACLRT_LAUNCH_KERNEL(fill)(1, nullptr, out); }
