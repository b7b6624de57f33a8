/* The bootloader and the images of every Cortex-M board. firmware/CMakeLists.txt defines link_flash,
   link_offset, link_room, link_marks, link_slot and link_ram_bytes. */
ENTRY(cortex_m_reset)

MEMORY {
    FLASH (rx) : ORIGIN = link_flash + link_offset, LENGTH = link_room
    RAM (rwx) : ORIGIN = 0x20000000, LENGTH = link_ram_bytes
}

SECTIONS {
    /* The header of an image, or what a chip's ROM expects before the bootloader. */
    .header : { KEEP(*(.header)) . = 252; LONG(0) } > FLASH
    .text : { KEEP(*(.vectors)) *(.text*) *(.rodata*) *(.ARM.exidx*) . = ALIGN(8); } > FLASH

    /* The stack is lowest, so that an overflow faults instead of damaging data. */
    .stack (NOLOAD) : { . += 8K; link_stack_end = .; } > RAM
    link_data_source = ADDR(.text) + SIZEOF(.text);
    .data : AT(link_data_source) {
        link_data = .; *(.ram_code*) *(.data*) . = ALIGN(4);
        LONG(0) /* an empty section would lose its load address */
        link_data_end = .;
    } > RAM
    .bss (NOLOAD) : AT(ADDR(.bss)) {
        link_bss = .; *(SORT_BY_ALIGNMENT(.bss*)) link_bss_end = .;
    } > RAM

    link_image_bytes = link_data_source + SIZEOF(.data) + 4 - ORIGIN(FLASH); /* 4 for the CRC */
    ASSERT(link_image_bytes <= LENGTH(FLASH), "the image is larger than its slot")

    /* Only the bootloader has these. */
    .marks link_flash + link_marks : AT(link_flash + link_marks) { KEEP(*(.marks)) } > FLASH
}
