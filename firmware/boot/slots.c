#include "slots.h"
#include "ridgeid.h"

#include <string.h>

static const uint32_t UNMARKED = UINT32_MAX;

static uint32_t marks_offset(uint32_t slot) {
    return LAYOUT_MARKS + slot * RID_FLASH_SECTOR;
}

static const rid_slot_marks *marks_of(const rid_flash *flash, uint32_t slot) {
    return (const void *)(flash->data + marks_offset(slot));
}

// 0 for a slot without a seal.
static uint32_t sequence_of(const rid_flash *flash, uint32_t slot) {
    const rid_slot_marks *marks = marks_of(flash, slot);
    return marks->sequence == ~marks->inverse ? marks->sequence : 0;
}

static bool mark(const rid_flash *flash, const uint32_t *word) {
    const uint32_t cleared = 0;
    return rid_flash_write(flash, (const uint8_t *)word - flash->data, &cleared, sizeof cleared);
}

static bool write_seal(const rid_flash *flash, uint32_t slot, uint32_t sequence) {
    const uint32_t seal[] = {sequence, ~sequence};
    return rid_flash_write(flash, marks_offset(slot), seal, sizeof seal);
}

static bool may_start(const rid_flash *flash, uint32_t slot) {
    const rid_slot_marks *marks = marks_of(flash, slot);
    if (marks->confirmed != UNMARKED) {
        return true;
    }
    for (int i = 0; i < RID_SLOT_TRIES; i++) {
        if (marks->tries[i] == UNMARKED) {
            return mark(flash, &marks->tries[i]);
        }
    }
    return false;
}

uint32_t rid_slot_offset(uint32_t slot) {
    return LAYOUT_SLOTS + slot * LAYOUT_SLOT_BYTES;
}

const rid_image_header *rid_slot_header(const rid_flash *flash, uint32_t slot) {
    return (const void *)(flash->data + rid_slot_offset(slot));
}

bool rid_image_plausible(const rid_image_header *header, uint32_t slot) {
    return header->magic == RID_IMAGE_MAGIC && header->format == RID_IMAGE_FORMAT &&
           header->slot == slot && header->size > RID_IMAGE_VECTORS &&
           header->size <= LAYOUT_SLOT_BYTES;
}

bool rid_slot_intact(const rid_flash *flash, uint32_t slot) {
    const rid_image_header *header = rid_slot_header(flash, slot);
    if (!rid_image_plausible(header, slot)) {
        return false;
    }
    uint32_t crc;
    size_t size = header->size - sizeof crc;
    memcpy(&crc, (const uint8_t *)header + size, sizeof crc);
    return crc == rid_crc32(0, (const uint8_t *)header, size);
}

int rid_slot_choose(const rid_flash *flash) {
    int newer = sequence_of(flash, 1) > sequence_of(flash, 0);
    int last_resort = -1; // an image that is out of tries is still better than none
    for (int i = 0; i < RID_SLOTS; i++) {
        int slot = newer ^ i;
        if (sequence_of(flash, slot) && rid_slot_intact(flash, slot)) {
            if (may_start(flash, slot)) {
                return slot;
            }
            last_resort = slot;
        }
    }
    return last_resort;
}

bool rid_slot_unseal(const rid_flash *flash, uint32_t slot) {
    return rid_flash_erase(flash, marks_offset(slot));
}

bool rid_slot_seal(const rid_flash *flash, uint32_t slot) {
    return write_seal(flash, slot, sequence_of(flash, !slot) + 1);
}

// The seal is written again, since a power cut may have left its cells too weak to last.
bool rid_slot_confirm(const rid_flash *flash, uint32_t slot) {
    const rid_slot_marks *marks = marks_of(flash, slot);
    return marks->confirmed == 0 ||
           (write_seal(flash, slot, marks->sequence) && mark(flash, &marks->confirmed));
}
