# CMake demands this file. The compiler is aicsim's own, so it needs no trial.

set(CMAKE_ASC_COMPILER_WORKS 1 CACHE INTERNAL "")
