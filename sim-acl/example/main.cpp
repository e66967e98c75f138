#include <cstdio>

#include "acl/acl.h"

void Count(uint32_t blocks, void* stream, int32_t* words);

int main()
{
    int32_t host[2][16];
    void* device = nullptr;
    if (aclrtSetDevice(0) != ACL_SUCCESS || aclrtMalloc(&device, sizeof host, ACL_MEM_MALLOC_HUGE_FIRST) != ACL_SUCCESS) {
        return 1;
    }
    Count(2, nullptr, static_cast<int32_t*>(device));
    if (aclrtSynchronizeDevice() != ACL_SUCCESS ||
        aclrtMemcpy(host, sizeof host, device, sizeof host, ACL_MEMCPY_DEVICE_TO_HOST) != ACL_SUCCESS) {
        return 1;
    }
    std::printf("%s: %d %d\n", aclrtGetSocName(), host[0][0], host[1][0]);
    return aclrtResetDevice(0);
}
