// Helpers that the tiling functions of the vendor's operator libraries share.
#pragma once
#include "log/log.h"

namespace Ops::Base {

// No simulated product has vector registers.
inline bool IsRegbaseSocVersion(const gert::TilingParseContext*)
{
    return false;
}

inline const gert::Shape& EnsureNotScalar(const gert::Shape& shape)
{
    static const gert::Shape oneElement{1};
    return shape.IsScalar() ? oneElement : shape;
}

} // namespace Ops::Base
