// Stands in for every device header in a host build. Device code is removed before the host compiles it, so this holds
// only what host code shares with kernels: number types, and the types of data members.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <type_traits>

#include "acl/acl_base.h"
#include "aicsim/host/numbers.h"
#include "aicsim/kernel_tiling.h"
#include "aicsim/matmul/config.h"

namespace aicsim {

// Borrowed classes check their arguments with this.
template <typename Reason>
[[noreturn]] void Halt(const char* message, Reason)
{
    std::fprintf(stderr, "%s\n", message);
    std::abort();
}

// Is not defined, so the linker names it if host code calls a function of the kernel API.
[[noreturn]] void OnlyOnTheDevice();

} // namespace aicsim

namespace AscendC {

template <typename T>
class GlobalTensor {
public:
    using PrimType = T;
};
template <typename T>
class LocalTensor {
public:
    using PrimType = T;
};
template <auto...>
class TQue {};
template <auto...>
class TQueBind {};
template <auto...>
class TBuf {};
class TPipe {};

} // namespace AscendC

namespace tik2 {
using namespace AscendC;
}

// The build puts here whichever other declarations of the kernel API the file's host code names.
#pragma aicsim borrowed declarations
