# Links programs with aicsim's AscendCL runtime. See docs/guides/runtime.md.
#
#   aicsim::acl                the shared library, with acl/acl.h on its include path
#   aicsim_target_sources(...) adds sources that hold kernels, launches or platform queries to a target

get_filename_component(AICSIM_ROOT "${CMAKE_CURRENT_LIST_DIR}" DIRECTORY)
set(AICSIM_BUILD_DIR "${AICSIM_ROOT}/target/release" CACHE PATH "Where cargo put aicsim and its shared library")
find_program(AICSIM_EXECUTABLE aicsim HINTS "${AICSIM_BUILD_DIR}" REQUIRED)
find_library(AICSIM_LIBRARY aicsim_acl HINTS "${AICSIM_BUILD_DIR}" REQUIRED)
find_package(Threads REQUIRED)

add_library(aicsim::acl UNKNOWN IMPORTED)
set_target_properties(aicsim::acl PROPERTIES
    IMPORTED_LOCATION "${AICSIM_LIBRARY}"
    INTERFACE_INCLUDE_DIRECTORIES "${AICSIM_ROOT}/sim-compile/include-host"
    INTERFACE_LINK_LIBRARIES Threads::Threads)

# aicsim_target_sources(<target> SOURCES <file>... [FLAGS <flag of aicsim exec>...])
function(aicsim_target_sources target)
    cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "SOURCES;FLAGS")
    set(object "${CMAKE_CURRENT_BINARY_DIR}/${target}.aicsim.o")
    # aicsim knows which headers the sources read, so it always runs, and rewrites the object only if it changes.
    add_custom_target(${target}_aicsim
        COMMAND "${CMAKE_COMMAND}" -E env "CXX=${CMAKE_CXX_COMPILER}"
                "${AICSIM_EXECUTABLE}" exec ${ARG_SOURCES} ${ARG_FLAGS} --emit "${object}"
        BYPRODUCTS "${object}"
        WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
        VERBATIM)
    add_dependencies(${target} ${target}_aicsim)
    target_sources(${target} PRIVATE "${object}")
    target_link_libraries(${target} PRIVATE aicsim::acl)
    set_target_properties(${target} PROPERTIES LINKER_LANGUAGE CXX)
endfunction()
