cmake_minimum_required(VERSION 3.18)
project(count LANGUAGES CXX)

include(../aicsim.cmake)

add_executable(count main.cpp)
aicsim_target_sources(count SOURCES count.asc FLAGS -D STEP=10)
