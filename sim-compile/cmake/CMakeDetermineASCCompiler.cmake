# Finds the compiler of the language ASC, once for a build folder.

find_program(CMAKE_ASC_COMPILER bisheng PATHS "${ASC_HOME}/bin" NO_DEFAULT_PATH)
if(NOT EXISTS "${CMAKE_ASC_COMPILER}")
    message(FATAL_ERROR "CMAKE_ASC_COMPILER is ${CMAKE_ASC_COMPILER}, which does not exist")
endif()
find_program(CMAKE_AR ar)
if(NOT CMAKE_ASC_SOURCE_FILE_EXTENSIONS)
    set(CMAKE_ASC_SOURCE_FILE_EXTENSIONS asc)
endif()
configure_file("${CMAKE_CURRENT_LIST_DIR}/CMakeASCCompiler.cmake.in" "${CMAKE_PLATFORM_INFO_DIR}/CMakeASCCompiler.cmake" @ONLY)
set(CMAKE_ASC_COMPILER_ENV_VAR ASC)
