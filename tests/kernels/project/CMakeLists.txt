# One program for each way in which projects build their kernels.
cmake_minimum_required(VERSION 3.16)
find_package(ASC REQUIRED)
project(slots LANGUAGES ASC CXX)

add_executable(linked main.cpp choice.cpp launch.asc store.asc)
target_compile_options(linked PRIVATE $<$<COMPILE_LANGUAGE:ASC>:-dc --npu-arch=dav-2201>)

add_subdirectory(older)
add_subdirectory(on_cpu)
