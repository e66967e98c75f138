// The keywords and macros that declare a kernel. Every compile includes this file first.
//
// They leave marks in the object file, from which sim-compile learns the kernels and their task types.
#pragma once
#include <stdint.h>

#include "aicsim/host/untyped.h"

// sim-compile tells device code from host code in a run of the preprocessor alone. It puts __aic_ in the place of
// `[aicore]`; as an attribute, it cannot turn an index into something else that compiles.
#ifdef AICSIM_MARK_DEVICE_CODE
#define __global__ __aicsim_kernel
#define __aicore__ __aicsim_device
#define __aic_ __aicsim_device
#else
// For a debugger, the user's device code can be left as it is written.
#ifdef AICSIM_UNOPTIMISED
#define AICSIM_AS_WRITTEN optnone
#else
#define AICSIM_AS_WRITTEN
#endif
// A kernel is a function in a retained section.
#define __global__ __attribute__((used, retain, noinline, AICSIM_AS_WRITTEN))
// The vendor's compiler lets a device function and a host function share a signature. A source that relies on that is
// compiled with an attribute that makes them overloads, of which a call takes the device's.
#ifdef AICSIM_DEVICE_OVERLOADS
#define __aicore__ __attribute__((enable_if(true, ""), AICSIM_AS_WRITTEN))
#define __aic_ __aicore__
#elif defined(AICSIM_UNOPTIMISED)
#define __aicore__ __attribute__((AICSIM_AS_WRITTEN))
#define __aic_ __aicore__
#else
#define __aicore__
#define __aic_ __attribute__(())
#endif
#endif
#define __host__
#define __forceinline__ inline __attribute__((always_inline))
#define __host_aicore__ __aicore__
#define __kfc_workspace__
// The section's name is taken by the task type, so batch mode shows in its alignment.
#define __schedmode__(mode) __attribute__((aligned((mode) == 1 ? 8 : 4)))

#define AICSIM_TEXT(...) #__VA_ARGS__
#define AICSIM_TASK_KEYWORD(keyword) __attribute__((section(".text.aicsim." keyword)))
#define __vector__ AICSIM_TASK_KEYWORD("vector")
#define __cube__ AICSIM_TASK_KEYWORD("cube")
#define __mix__(cubes, vectors) AICSIM_TASK_KEYWORD("mix(" AICSIM_TEXT(cubes) "," AICSIM_TEXT(vectors) ")")

enum KernelMetaType : uint8_t {
    KERNEL_TYPE_AIV_ONLY,
    KERNEL_TYPE_AIC_ONLY,
    KERNEL_TYPE_MIX_AIV_1_0,
    KERNEL_TYPE_MIX_AIC_1_0,
    KERNEL_TYPE_MIX_AIC_1_1,
    KERNEL_TYPE_MIX_AIC_1_2,
    KERNEL_TYPE_AICORE,
    KERNEL_TYPE_VECTORCORE,
    KERNEL_TYPE_MIX_AICORE,
    KERNEL_TYPE_MIX_VECTOR_CORE,
    KERNEL_TYPE_MAX,
};

namespace aicsim {

struct TaskNote {
    uint64_t hasKey;
    uint64_t key;
    uint64_t type;
};

// Neither is defined, so no kernel can use the host code that calls them: a launch, or a body that was left out.
void Launch();
template <int number>
[[noreturn]] void LeftOut();

} // namespace aicsim

#define AICSIM_PASTE_NOW(first, second) first##second
#define AICSIM_PASTE(first, second) AICSIM_PASTE_NOW(first, second)

// The variable's mangled name says which function it is in.
#define AICSIM_TASK_NOTE(hasKey, key, type)                       \
    __attribute__((used, section(".aicsim.task"))) static constexpr \
        ::aicsim::TaskNote AICSIM_PASTE(aicsimTaskNote, __COUNTER__){hasKey, uint64_t(key), uint64_t(type)}

#define KERNEL_TASK_TYPE_DEFAULT(type) AICSIM_TASK_NOTE(0, 0, type)
#define KERNEL_TASK_TYPE(key, type) AICSIM_TASK_NOTE(1, key, type)

#include "aicsim/builtins.h"
