// What `<<<>>>` and kernels become in host code. A launch configures the thread, then calls the kernel's stub.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "aicsim/host/platform.h"
#include "aicsim/host/untyped.h"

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

// How far from the end the build's macros put the workspace among the parameters; 0 if they do not.
#if defined(HAVE_WORKSPACE) && defined(HAVE_TILING)
constexpr size_t WORKSPACE_FROM_END = 2;
#elif defined(HAVE_WORKSPACE)
constexpr size_t WORKSPACE_FROM_END = 1;
#else
constexpr size_t WORKSPACE_FROM_END = 0;
#endif

// `marked` is the argument that is declared as the workspace, if any. The kernel gets only the user's part of it.
template <typename Marked, typename... Arguments>
int Launch(const aicsimImage& image, const char* tag, const Marked& marked, const Arguments&... arguments)
{
    constexpr size_t count = sizeof...(Arguments);
    const void* values[] = {&arguments..., nullptr};
    const size_t sizes[] = {sizeof(Arguments)..., 0};
    const char *workspace = nullptr, *userPart = nullptr;
    for (size_t index = 0; index < count && workspace == nullptr; ++index) {
        if ((values[index] == &marked || index + WORKSPACE_FROM_END == count) && sizes[index] == sizeof workspace) {
            __builtin_memcpy(&workspace, values[index], sizeof workspace);
            userPart = workspace != nullptr ? workspace + PLATFORM.systemWorkspaceBytes : nullptr;
            values[index] = workspace != nullptr ? &userPart : values[index];
        }
    }
    return aicsimLaunchConfigured(&image, tag, values, sizes, count, workspace);
}

} // namespace aicsim::host
