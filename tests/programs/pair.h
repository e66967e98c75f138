#pragma once

#include <cstdint>

struct Pair {
    int32_t first;
    int32_t second;
};
