// Launches a kernel on two streams with a schedule mode. Usage: IMAGE KERNEL MODE; the image is of barriers.asc.
#include "check.h"

int main(int, char** arguments)
{
    aclrtBinHandle binary;
    aclrtFuncHandle kernel;
    MUST(aclrtSetDevice(0));
    MUST(aclrtBinaryLoadFromFile(arguments[1], nullptr, &binary));
    MUST(aclrtBinaryGetFunction(binary, arguments[2], &kernel));
    aclrtLaunchKernelAttr mode{ACL_RT_LAUNCH_KERNEL_ATTR_SCHEM_MODE, {static_cast<uint8_t>(std::atoi(arguments[3]))}};
    aclrtLaunchKernelCfg configuration{&mode, 1};
    for (int count = 0; count < 2; ++count) {
        MUST(aclrtLaunchKernelWithArgsArray(kernel, 40, NewStream(), &configuration, nullptr));
    }
    MUST(aclrtSynchronizeDevice());
}
