// The QSPI flash, written through the ROM's routines.
//
// Interrupts stay on meanwhile, so that no received byte is lost: their handlers are in RAM.
#include "board.h"
#include "layout.h"
#include "rp2040.h"

#include <string.h>

#define ROM_TABLE (*(const uint16_t *)0x14)
#define ROM_LOOKUP (*(const uint16_t *)0x18)

enum {
    BLOCK_BYTES = 65536,
    BLOCK_ERASE = 0xd8,
};

typedef struct {
    void (*connect)(void);
    void (*unmap)(void);
    void (*erase)(uint32_t offset, size_t size, uint32_t block_bytes, uint8_t block_command);
    void (*program)(uint32_t offset, const uint8_t *bytes, size_t size);
    void (*flush_cache)(void);
} rom_routines;

static uintptr_t rom_routine(const char *code) {
    uintptr_t (*lookup)(uintptr_t, uint32_t) =
        (uintptr_t (*)(uintptr_t, uint32_t))(uintptr_t)ROM_LOOKUP;
    return lookup(ROM_TABLE, code[0] | code[1] << 8);
}

IN_RAM static void change_unmapped(const rom_routines *rom, uint32_t offset, const uint8_t *page) {
    rom->connect();
    rom->unmap();
    if (page) {
        rom->program(offset, page, RID_FLASH_PAGE);
    } else {
        rom->erase(offset, RID_FLASH_SECTOR, BLOCK_BYTES, BLOCK_ERASE);
    }
    rom->flush_cache();
    map_flash();
}

// Programs a page, or with none erases a sector. The ROM reports no faults: callers read back.
static bool change(uint32_t offset, const uint8_t *page) {
    const rom_routines rom = {
        .connect = (void (*)(void))rom_routine("IF"),
        .unmap = (void (*)(void))rom_routine("EX"),
        .erase = (void (*)(uint32_t, size_t, uint32_t, uint8_t))rom_routine("RE"),
        .program = (void (*)(uint32_t, const uint8_t *, size_t))rom_routine("RP"),
        .flush_cache = (void (*)(void))rom_routine("FC"),
    };
    board_feed_watchdog();
    change_unmapped(&rom, offset, page);
    return true;
}

// The ROM takes whole pages only, but a bit that is sent as 1 stays as it is.
static bool program(void *context, uint32_t offset, const uint8_t *bytes, uint32_t size) {
    (void)context;
    uint8_t page[RID_FLASH_PAGE];
    memset(page, UINT8_MAX, sizeof page);
    memcpy(page + offset % RID_FLASH_PAGE, bytes, size);
    return change(offset - offset % RID_FLASH_PAGE, page);
}

static bool erase(void *context, uint32_t offset) {
    (void)context;
    return change(offset, NULL);
}

const rid_flash *board_flash(void) {
    static const rid_flash flash = {
        .data = link_flash, .size = LAYOUT_FLASH_BYTES, .program = program, .erase = erase};
    return &flash;
}
