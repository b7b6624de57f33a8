# The extension module `ridgeid._native`, through which Python calls the firmware's C.

# ridgeid_bind(<static library> <header>...): what the headers declare appears in `_native.lib`.
function(ridgeid_bind library)
    set_property(GLOBAL APPEND PROPERTY ridgeid_bound_libraries ${library})
    foreach(header IN LISTS ARGN)
        cmake_path(ABSOLUTE_PATH header NORMALIZE)
        set_property(GLOBAL APPEND PROPERTY ridgeid_bound_headers ${header})
    endforeach()
endfunction()

# Called once, after every ridgeid_bind.
function(ridgeid_add_binding)
    get_property(libraries GLOBAL PROPERTY ridgeid_bound_libraries)
    get_property(headers GLOBAL PROPERTY ridgeid_bound_headers)
    set(generator ${PROJECT_SOURCE_DIR}/tools/generate_binding.py)
    set(includes $<TARGET_PROPERTY:_native,INCLUDE_DIRECTORIES>)
    set(definitions $<TARGET_PROPERTY:_native,COMPILE_DEFINITIONS>)
    add_custom_command(
        OUTPUT ${PROJECT_BINARY_DIR}/_native.c
        COMMAND Python::Interpreter ${generator} ${PROJECT_BINARY_DIR}/_native.c ${headers}
            --compiler ${CMAKE_C_COMPILER} --includes "${includes}" --definitions "${definitions}"
        DEPENDS ${generator} ${headers}
        DEPFILE ${PROJECT_BINARY_DIR}/_native.d
        COMMAND_EXPAND_LISTS VERBATIM)
    Python_add_library(_native MODULE WITH_SOABI ${PROJECT_BINARY_DIR}/_native.c)
    target_compile_options(_native PRIVATE -O1 -w) # generated glue: quick to build, not ours to lint
    target_link_libraries(_native PRIVATE ${libraries})
    install(TARGETS _native LIBRARY DESTINATION ridgeid)
endfunction()
