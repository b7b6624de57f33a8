# Runs the cross build in firmware/ for each processor, and puts its images into the package.
include(ExternalProject)

set(RIDGEID_CPUS cortex-m4 cortex-m0plus CACHE STRING "The processors to build firmware for")

function(require_package found what package)
    if(NOT EXISTS "${found}")
        message(FATAL_ERROR "The firmware needs ${what}: apt-get install ${package}")
    endif()
endfunction()

find_program(RIDGEID_ARM_GCC arm-none-eabi-gcc)
require_package("${RIDGEID_ARM_GCC}" "the Arm compiler" "gcc-arm-none-eabi libnewlib-arm-none-eabi")
execute_process(COMMAND ${RIDGEID_ARM_GCC} -print-file-name=libc.a
    OUTPUT_VARIABLE arm_libc OUTPUT_STRIP_TRAILING_WHITESPACE)
require_package("${arm_libc}" "a C library for Arm" libnewlib-arm-none-eabi)

foreach(cpu IN LISTS RIDGEID_CPUS)
    ExternalProject_Add(${cpu}
        SOURCE_DIR ${PROJECT_SOURCE_DIR}/firmware
        BINARY_DIR ${PROJECT_BINARY_DIR}/${cpu}
        CMAKE_ARGS --toolchain ${CMAKE_CURRENT_LIST_DIR}/cortex-m.cmake -DRIDGEID_CPU=${cpu}
            -DRIDGEID_VERSION=${PROJECT_VERSION} -DPython_EXECUTABLE=${Python_EXECUTABLE}
            -DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM} -DRIDGEID_DOWNLOADS=${RIDGEID_DOWNLOADS}
        LOG_CONFIGURE ON LOG_BUILD ON LOG_MERGED_STDOUTERR ON LOG_OUTPUT_ON_FAILURE ON
        BUILD_ALWAYS ON INSTALL_COMMAND "")
    install(DIRECTORY ${PROJECT_BINARY_DIR}/${cpu}/images/ DESTINATION ridgeid/firmware)
endforeach()
