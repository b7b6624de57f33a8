# The libFuzzer targets, which need clang. `tools/fuzz` builds and runs them.
cmake_minimum_required(VERSION 3.25)
project(ridgeid_fuzz LANGUAGES C)
cmake_path(SET root NORMALIZE ${CMAKE_CURRENT_LIST_DIR}/../..)

set(CMAKE_C_STANDARD 11)
add_compile_options(-O2 -g -Wall -Wextra -fsanitize=address,undefined,fuzzer-no-link
    -fno-sanitize-recover=all)
add_link_options(-fsanitize=address,undefined,fuzzer)
include(${root}/tools/cmake/binding.cmake)
include(${root}/tools/cmake/sensors.cmake)

foreach(folder core core/cluster core/locate store link boot ef01 app)
    add_subdirectory(${root}/firmware/${folder} ${folder} EXCLUDE_FROM_ALL)
endforeach()
# Tracing the loops over sectors, slots and pixels would take most of the time, and tell the fuzzer nothing.
target_compile_options(ridgeid_flash PRIVATE -fno-sanitize=fuzzer-no-link)
target_compile_options(ridgeid_core PRIVATE -fno-sanitize-coverage=trace-cmp)
target_compile_options(ridgeid_store PRIVATE -fno-sanitize-coverage=trace-cmp)

add_library(fuzz STATIC fuzz.c)
target_include_directories(fuzz PUBLIC .)
target_compile_definitions(fuzz PRIVATE FUZZ_SAMPLES="${PROJECT_BINARY_DIR}/samples")
target_link_libraries(fuzz PUBLIC ridgeid_core)
target_link_options(fuzz INTERFACE -Wl,--wrap=rid_crc32)

# ridgeid_fuzz(<name> [SOURCES <more>...] [LIBRARIES <library>...]) builds <name>.c as fuzz_<name>.
# If <name>.py exists, its `seeds()` gives the first inputs.
file(WRITE ${PROJECT_BINARY_DIR}/targets.txt "")
function(ridgeid_fuzz name)
    cmake_parse_arguments(PARSE_ARGV 1 the "" "" "SOURCES;LIBRARIES")
    add_executable(fuzz_${name} ${name}.c ${the_SOURCES})
    target_link_libraries(fuzz_${name} PRIVATE ${the_LIBRARIES} fuzz)
    file(APPEND ${PROJECT_BINARY_DIR}/targets.txt "${name}\n")
endfunction()

ridgeid_fuzz(templates)
ridgeid_fuzz(trees LIBRARIES ridgeid_cluster)
ridgeid_fuzz(models LIBRARIES ridgeid_stages)
ridgeid_fuzz(tables LIBRARIES ridgeid_store)
ridgeid_fuzz(records LIBRARIES ridgeid_store)
ridgeid_fuzz(updates LIBRARIES ridgeid_boot ridgeid_link)

# The whole application, on a board in plain memory.
target_compile_options(ridgeid_mbedtls PRIVATE -fno-sanitize=fuzzer-no-link)
foreach(name frames commands ef01)
    ridgeid_fuzz(${name} SOURCES desktop_board.c LIBRARIES ridgeid_app)
    ridgeid_use_sensor(fuzz_${name} 96x96)
endforeach()
target_include_directories(fuzz_ef01 PRIVATE ${root}/firmware/ef01)
