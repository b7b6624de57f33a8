// Who owns which part of the flash, as offsets from its start. The same on every board.
#ifndef LAYOUT_H
#define LAYOUT_H

enum {
    LAYOUT_SLOT_BYTES = 0x50000,

    LAYOUT_BOOTLOADER = 0x000000,
    LAYOUT_UPDATE_LOG = 0x00f000, // one sector: how far an update has come
    LAYOUT_RUNNING = 0x010000,    // the image that runs, in place
    LAYOUT_INCOMING = LAYOUT_RUNNING + LAYOUT_SLOT_BYTES,
    LAYOUT_FALLBACK = LAYOUT_INCOMING + LAYOUT_SLOT_BYTES,
    LAYOUT_STORE = LAYOUT_FALLBACK + LAYOUT_SLOT_BYTES, // 1 MB; from here to the end
};

#endif
