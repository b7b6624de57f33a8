# Someone else's firmware, which takes the core and nothing more. `tools/core-sizes` builds it.
cmake_minimum_required(VERSION 3.25)
project(lock LANGUAGES C)

add_subdirectory(../../../firmware/core ridgeid)

add_library(lock STATIC lock.c)
target_link_libraries(lock PRIVATE ridgeid_core)
