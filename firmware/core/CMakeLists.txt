# The core as a library. Other firmware can add_subdirectory this folder and link ridgeid_core.
find_package(Python REQUIRED COMPONENTS Interpreter)
add_custom_command(
    OUTPUT tables.c
    COMMAND Python::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/make_tables.py tables.c
    DEPENDS make_tables.py)

file(GLOB sources CONFIGURE_DEPENDS src/*.c)
add_library(ridgeid_core STATIC ${sources} ${CMAKE_CURRENT_BINARY_DIR}/tables.c)
target_compile_features(ridgeid_core PUBLIC c_std_11)
target_include_directories(ridgeid_core PUBLIC include PRIVATE src)

# The stages, for the methods that build on them.
add_library(ridgeid_stages INTERFACE)
target_include_directories(ridgeid_stages INTERFACE src)
target_link_libraries(ridgeid_stages INTERFACE ridgeid_core)

if(COMMAND ridgeid_bind)
    ridgeid_bind(ridgeid_core include/ridgeid.h include/ridgeid_flat.h src/part.h src/ridges.h src/template.h
        src/verify.h)
endif()
