# The cross build for one processor: a bootloader for each of its boards, and images for each sensor.
# The top CMakeLists.txt runs it for every processor, through tools/cmake/firmware.cmake.
cmake_minimum_required(VERSION 3.25)
project(ridgeid_firmware VERSION ${RIDGEID_VERSION} LANGUAGES C)

set(CMAKE_C_STANDARD 11)
add_compile_options(-O2 -g1 -Wall -Wextra -ffunction-sections -fdata-sections)
include(../tools/cmake/binding.cmake)
include(../tools/cmake/sensors.cmake)
include(../tools/cmake/board.cmake)

# Compiled once, for all boards and sensors.
foreach(folder core core/locate core/cluster store link boot ef01 app)
    add_subdirectory(${folder} EXCLUDE_FROM_ALL)
endforeach()
add_subdirectory(sensors)

# Fewer instructions for more code, which the RP2040's small flash cache could not afford. GCC's
# first scheduling pass only makes it spill registers here.
if(RIDGEID_CPU STREQUAL cortex-m4)
    target_compile_options(ridgeid_core PRIVATE -O3 -funroll-loops -fno-schedule-insns)
endif()

add_subdirectory(boards/mps2-an386)
if(RIDGEID_CPU STREQUAL cortex-m0plus)
    add_subdirectory(boards/rp2040)
endif()
