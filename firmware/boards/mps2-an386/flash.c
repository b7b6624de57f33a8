// The flash is a file that QEMU maps as plain memory, so the NOR rules are kept here.
#include "bench.h"
#include "board.h"
#include "cortex_m.h"
#include "layout.h"
#include "rid_nor.h"

// The chip's own state. It lies outside the firmware's RAM, so that operations are counted from
// power-up: through the bootloader, the image and any restart.
static rid_nor *const chip = (rid_nor *)0x20300000;

const rid_flash *board_flash(void) {
    static bool attached;
    if (!attached) {
        uint32_t operations = chip->operations;
        rid_nor_init(chip, link_flash, LAYOUT_FLASH_BYTES);
        bench_tell(BENCH_CUT, 0, NULL, 0);
        bench_answer(&chip->cut_at);
        chip->operations = operations;
        chip->on_cut = bench_power_off;
        attached = true;
    }
    return &chip->flash;
}
