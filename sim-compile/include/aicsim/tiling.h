// What the vendor's build supplies to an operator's kernel. Every compile includes this file first.
//
// sim-compile adds TILING_KEY_VAR, a constant if the key is known by then, and AICSIM_TILING_STRUCT, the default struct.
#pragma once
#include <stdint.h>

#define TILING_KEY_IS(key) (TILING_KEY_VAR == (key))
#define TILING_KEY_LIST(first, second) (TILING_KEY_IS(first) || TILING_KEY_IS(second))

#define REGISTER_TILING_DEFAULT(...) using AicsimTilingData = __VA_ARGS__
// These tell the vendor's build how large the tiling buffer can get.
#define REGISTER_TILING_FOR_TILINGKEY(condition, ...) static_assert(true)
#define REGISTER_NONE_TILING static_assert(true)

// The key of a run that names none. It is a call, so that `#if TILING_KEY_VAR` still asks for a key.
constexpr uint64_t aicsim_default_key() { return 0; }

namespace aicsim {

// Lets an array type stand before a name.
template <typename T>
using TilingPart = T;

struct __attribute__((unavailable("aicsim: GET_TILING_DATA needs the operator's tiling struct"))) UnknownTiling {};

template <typename T>
__attribute__((always_inline)) inline void CopyTiling(T& copy, const void* source)
{
    __builtin_memcpy(&copy, __builtin_assume_aligned(source, alignof(T)), sizeof(T));
}

// The source of a copy may be given as itself or by its address.
template <typename T>
__attribute__((always_inline)) inline const void* TilingSource(const T& source)
{
    if constexpr (__is_pointer(T)) {
        return (const void*)source;
    } else {
        return &source;
    }
}

} // namespace aicsim

#define GET_TILING_DATA_WITH_STRUCT(Struct, name, tiling) \
    Struct name;                                          \
    ::aicsim::CopyTiling(name, (const void*)(tiling));

#define GET_TILING_DATA(name, tiling) GET_TILING_DATA_WITH_STRUCT(AICSIM_TILING_STRUCT, name, tiling)

#define GET_TILING_DATA_MEMBER(Struct, member, name, tiling) \
    GET_TILING_DATA_WITH_STRUCT(aicsim::TilingPart<decltype(((Struct*)0)->member)>, name, &((Struct*)(tiling))->member)

#define __tiling_data_ptr__
#define GET_TILING_DATA_PTR_WITH_STRUCT(Struct, name, tiling) Struct* name = (Struct*)(tiling);

#define COPY_TILING_WITH_STRUCT(Struct, source, name)                                  \
    GET_TILING_DATA_WITH_STRUCT(Struct, aicsim_##name, ::aicsim::TilingSource(source)) \
    const auto* name = &aicsim_##name;

#define COPY_TILING_WITH_ARRAY(Element, length, source, name) \
    COPY_TILING_WITH_STRUCT(aicsim::TilingPart<Element[length]>, source, name)

// Shows sim-compile where the macros of the source begin.
#define AICSIM_SOURCE_START
