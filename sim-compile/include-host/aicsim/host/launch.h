// What `<<<>>>` and kernels become in host code. A launch configures the thread, then calls the kernel's stub.
#pragma once

#include <stddef.h>
#include <stdint.h>

extern "C" {

// A compiled image inside the program.
struct aicsimImage {
    const void* data;
    size_t bytes;
};

void aicsimConfigureLaunch(uint32_t blocks, void* stream);
// `tag` is the mangled name of a type that is local to the kernel's stub, or else the kernel's plain name.
int aicsimLaunchConfigured(
    const aicsimImage* image, const char* tag, const void* const* values, const size_t* sizes, size_t count,
    const void* workspace);
}

namespace aicsim::host {

// The second value is reserved on every simulated product; programs pass 0 or a null pointer.
template <typename Reserved = int>
void Configure(uint32_t blocks, Reserved = {}, void* stream = nullptr)
{
    aicsimConfigureLaunch(blocks, stream);
}

template <typename... Arguments>
int Launch(const aicsimImage& image, const char* tag, const void* workspace, const Arguments&... arguments)
{
    const void* const values[] = {&arguments..., nullptr};
    const size_t sizes[] = {sizeof(Arguments)..., 0};
    return aicsimLaunchConfigured(&image, tag, values, sizes, sizeof...(Arguments), workspace);
}

} // namespace aicsim::host
