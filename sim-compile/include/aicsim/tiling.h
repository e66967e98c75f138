// What the vendor's build supplies to an operator's kernel. Every compile includes this file first.
#pragma once

// TILING_KEY_VAR is defined for each compile: a constant if the key is known by then.
#define TILING_KEY_IS(key) (TILING_KEY_VAR == (key))
