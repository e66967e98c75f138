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

namespace aicsim {

// Lets an array type stand before a name.
template <typename T>
using TilingPart = T;

struct __attribute__((unavailable("aicsim: GET_TILING_DATA needs the operator's tiling struct; name its host code with "
                                  "--op-host, or give every field, as in --arg 'tiling=(length: 1024)'"))) UnknownTiling {};

template <typename T>
__attribute__((always_inline)) inline void CopyTiling(T& copy, const void* source)
{
    __builtin_memcpy(&copy, __builtin_assume_aligned(source, alignof(T)), sizeof(T));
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

#define COPY_TILING_WITH_STRUCT(Struct, source, name)             \
    GET_TILING_DATA_WITH_STRUCT(Struct, aicsim_##name, &(source)) \
    const auto* name = &aicsim_##name;

#define COPY_TILING_WITH_ARRAY(Element, length, source, name) \
    COPY_TILING_WITH_STRUCT(aicsim::TilingPart<Element[length]>, source, name)
