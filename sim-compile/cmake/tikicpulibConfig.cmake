# find_package(tikicpulib): the vendor's CPU debugging build, whose kernels run on the simulated chip here.
#
# Such a project hands its kernels to the C++ compiler, so a launcher takes them to bisheng instead.

include("${CMAKE_CURRENT_LIST_DIR}/ASCConfig.cmake")
set(CMAKE_CXX_COMPILER_LAUNCHER sh "${CMAKE_CURRENT_LIST_DIR}/tikicpulib-launcher.sh" "${ASC_HOME}/bin/bisheng")

foreach(chip ${SOC_VERSION} ${product_type})
    if(NOT TARGET tikicpulib::${chip})
        add_library(tikicpulib::${chip} INTERFACE IMPORTED)
        set_target_properties(tikicpulib::${chip} PROPERTIES
            INTERFACE_COMPILE_OPTIONS "--run-mode=cpu;--npu-soc=${chip}"
            INTERFACE_LINK_LIBRARIES "${ASC_HOME}/lib64/libascendcl.so")
    endif()
endforeach()
