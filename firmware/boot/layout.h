// Who owns which part of the flash, as offsets from its start. The same on every board.
// The build reads these numbers too, so they must stay literals.
#ifndef LAYOUT_H
#define LAYOUT_H

enum {
    LAYOUT_BOOTLOADER = 0x0,
    LAYOUT_MARKS = 0xe000,  // a sector for each slot: may its image start?
    LAYOUT_SLOTS = 0x10000, // two images, each run in place
    LAYOUT_SLOT_BYTES = 0x78000,
    LAYOUT_STORE = 0x100000, // from here to the end
    LAYOUT_FLASH_BYTES = 0x1000000,
};

#endif
