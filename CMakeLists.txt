# The build for the host: the portable C libraries, their Python binding, and the device images.
# `pip install .` runs it.
cmake_minimum_required(VERSION 3.25)
file(STRINGS pyproject.toml version REGEX "^version = ")
string(REGEX MATCH "[0-9.]+" version "${version}")
project(ridgeid VERSION ${version} LANGUAGES C)

option(RIDGEID_FIRMWARE "Cross-compile the device images into the package" ON)
option(RIDGEID_SANITIZE "Build the host's C with ASan and UBSan" OFF)

set(CMAKE_C_STANDARD 11)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-O3 -Wall -Wextra)
if(RIDGEID_SANITIZE)
    add_compile_options(-O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all)
    add_link_options(-fsanitize=address,undefined)
endif()

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
include(tools/cmake/binding.cmake)
include(tools/cmake/sensors.cmake)

add_subdirectory(firmware/core)
add_subdirectory(firmware/core/locate)
add_subdirectory(firmware/core/cluster)
add_subdirectory(firmware/store)
add_subdirectory(firmware/link)
add_subdirectory(firmware/boot)

if(RIDGEID_FIRMWARE)
    include(tools/cmake/firmware.cmake)
endif()

ridgeid_add_binding()
