// Writes a new image into the slot that is not running, and seals it if its owner vouches for it.
#ifndef INSTALL_H
#define INSTALL_H

#include "slots.h"

// Starts as zeros.
typedef struct {
    const rid_flash *flash; // NULL unless an install is under way
    rid_update_offer offer;
    uint32_t written;
} rid_install;

// A refused offer changes nothing in the flash.
rid_update_status rid_install_begin(rid_install *install, const rid_flash *flash,
                                    uint32_t running_slot, const rid_update_offer *offer);

// The pieces must come in order.
rid_update_status rid_install_write(rid_install *install, uint32_t offset, const uint8_t *bytes,
                                    uint32_t size);

// Checks what the flash now holds. After RID_UPDATE_OK, the next start tries the new image.
rid_update_status rid_install_finish(rid_install *install, const uint8_t *owner_key);

#endif
