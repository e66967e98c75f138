# ascendc_library and its helpers, for projects that are older than the language ASC.

include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/ASCConfig.cmake")
enable_language(ASC)

add_library(host_intf_pub INTERFACE)
target_include_directories(host_intf_pub SYSTEM INTERFACE "${ASC_HOME}/include")
target_link_libraries(host_intf_pub INTERFACE "${ASC_HOME}/lib64/libascendcl.so")

# ascendc_library(<target> STATIC|SHARED <source>...). Its users find an aclrtlaunch_ header for each kernel.
function(ascendc_library target kind)
    set(headers "${CMAKE_BINARY_DIR}/include/${target}")
    file(MAKE_DIRECTORY "${headers}")
    set_source_files_properties(${ARGN} PROPERTIES LANGUAGE ASC)
    add_library(${target} ${kind} ${ARGN})
    set_target_properties(${target} PROPERTIES ARCHIVE_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/lib"
                                               LIBRARY_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/lib")
    target_compile_options(${target} PRIVATE "--aicsim-launch-headers=${headers}")
    if(SOC_VERSION)
        target_compile_options(${target} PRIVATE "--npu-soc=${SOC_VERSION}")
    endif()
    target_include_directories(${target} INTERFACE "${headers}")
    target_link_libraries(${target} PUBLIC host_intf_pub)
    install(TARGETS ${target} DESTINATION lib)
    install(DIRECTORY "${headers}" DESTINATION include)
endfunction()

function(ascendc_compile_definitions target)
    target_compile_definitions(${target} PRIVATE ${ARGN})
endfunction()

function(ascendc_compile_options target)
    target_compile_options(${target} PRIVATE ${ARGN})
endfunction()

function(ascendc_include_directories target)
    target_include_directories(${target} PRIVATE ${ARGN})
endfunction()

function(ascendc_link_libraries target)
    target_link_libraries(${target} ${ARGN})
endfunction()

function(ascendc_fatbin_library target)
    message(FATAL_ERROR "aicsim has no ascendc_fatbin_library; `aicsim cc SOURCE -o FILE` writes a binary for ${target}")
endfunction()
