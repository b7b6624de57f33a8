// The running image's own part in an update.
#ifndef UPDATE_H
#define UPDATE_H

#include "board.h"
#include "slots.h"

// Call it when an authentic request arrives: the image then works well enough to be replaced. A new
// image that never gets so far is given up for the old one.
static inline void update_confirm(void) {
    rid_slot_confirm(board_flash(), board_running_slot());
}

static inline const rid_image_header *update_running_image(void) {
    return rid_slot_header(board_flash(), board_running_slot());
}

// major << 16 | minor << 8 | patch
static inline uint32_t update_version(void) {
    return update_running_image()->version;
}

#endif
