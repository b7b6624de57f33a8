// The two image slots, and the marks that say which of them may start.
//
// An image runs in place and is never moved, so no power cut can leave a device without one.
#ifndef SLOTS_H
#define SLOTS_H

#include "image.h"
#include "layout.h"
#include "rid_flash.h"

enum {
    RID_SLOTS = 2,
    RID_SLOT_TRIES = 3, // starts that a new image gets in which to confirm itself
};

// At the start of a slot's sector of marks. A word is a mark once any of its bits is cleared.
typedef struct {
    uint32_t sequence, inverse; // the seal: a torn write or erase cannot leave these two opposite
    uint32_t tries[RID_SLOT_TRIES];
    uint32_t confirmed;
} rid_slot_marks;

uint32_t rid_slot_offset(uint32_t slot);
const rid_image_header *rid_slot_header(const rid_flash *flash, uint32_t slot);

// Could this be the header of an image for this slot?
bool rid_image_plausible(const rid_image_header *header, uint32_t slot);
// Does the slot hold a whole image, by its CRC?
bool rid_slot_intact(const rid_flash *flash, uint32_t slot);

// The slot to start, or -1. It uses up a try of an image that has not confirmed itself.
int rid_slot_choose(const rid_flash *flash);

// These return false if the flash fails. A seal makes a slot the newer of the two.
bool rid_slot_unseal(const rid_flash *flash, uint32_t slot);
bool rid_slot_seal(const rid_flash *flash, uint32_t slot);
bool rid_slot_confirm(const rid_flash *flash, uint32_t slot);

#endif
