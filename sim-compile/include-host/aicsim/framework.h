// Stands in for PyTorch's headers in a kernel's compile. It holds what plain host code gets through them.
#pragma once
#define AICSIM_LACKS_FRAMEWORK
#include <algorithm>
#include <cmath>
#include <string>
#include <tuple>
#include <vector>

#include "acl/acl.h"
