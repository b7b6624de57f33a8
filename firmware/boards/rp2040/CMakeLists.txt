ridgeid_add_board(rp2040 FLASH 0x10000000 RAM 264K FACTORY uf2
    SOURCES board.c divide.c flash.c uart.c BOOTLOADER_SOURCES stage2.c)
# The ROM's table lies at address 0x14, which GCC would take for a null pointer's.
set_source_files_properties(flash.c PROPERTIES COMPILE_OPTIONS --param=min-pagesize=0)
