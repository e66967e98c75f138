// Prints what block 1 stored.
#include <cstdio>

#include "acl/acl.h"
#include "stride.h"

void Launch(void* out);

int main()
{
    void* out = nullptr;
    int values[32] = {};
    if (aclrtSetDevice(0) || aclrtMalloc(&out, sizeof values, ACL_MEM_MALLOC_HUGE_FIRST) ||
        aclrtMemset(out, sizeof values, 0, sizeof values)) {
        return 9;
    }
    Launch(out);
    if (aclrtSynchronizeDevice() || aclrtMemcpy(values, sizeof values, out, sizeof values, ACL_MEMCPY_DEVICE_TO_HOST)) {
        return 9;
    }
    std::printf("%d\n", values[STRIDE]);
}
