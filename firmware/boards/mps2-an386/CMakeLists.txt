set(name mps2-an386)
if(RIDGEID_CPU STREQUAL cortex-m0plus) # plain C on the same board, for its instruction counts
    set(name mps2-an386-m0plus)
endif()
ridgeid_add_board(${name} FLASH 0x21000000 RAM 192K FACTORY bin SOURCES bench.c board.c flash.c)

# The benchmark reads the core's size, and each function's source file, from this map.
if(RIDGEID_CPU STREQUAL cortex-m4)
    set(images ${PROJECT_BINARY_DIR}/images/${name})
    file(MAKE_DIRECTORY ${images})
    target_link_options(${name}-fpc1020-0 PRIVATE LINKER:-Map=${images}/fpc1020.map)
endif()
