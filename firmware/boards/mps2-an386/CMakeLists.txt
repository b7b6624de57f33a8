set(name mps2-an386)
if(RIDGEID_CPU STREQUAL cortex-m0plus) # plain C on the same board, for its instruction counts
    set(name mps2-an386-m0plus)
endif()
ridgeid_add_board(${name} FLASH 0x21000000 RAM 192K FACTORY bin SOURCES bench.c board.c flash.c)
