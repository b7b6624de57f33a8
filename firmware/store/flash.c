#include "rid_flash.h"

#include <string.h>

bool rid_flash_write(const rid_flash *flash, uint32_t offset, const void *bytes, uint32_t size) {
    const uint8_t *next = bytes;
    while (size > 0) {
        uint8_t page[RID_FLASH_PAGE]; // a chip cannot be read while it programs
        uint32_t room = RID_FLASH_PAGE - offset % RID_FLASH_PAGE;
        uint32_t part = size < room ? size : room;
        memcpy(page, next, part);
        if (!flash->program(flash->context, offset, page, part) ||
            memcmp(flash->data + offset, page, part) != 0) {
            return false;
        }
        next += part;
        offset += part;
        size -= part;
    }
    return true;
}

bool rid_flash_erase(const rid_flash *flash, uint32_t offset) {
    return flash->erase(flash->context, offset) && rid_flash_blank(flash, offset, RID_FLASH_SECTOR);
}

bool rid_flash_overwrite(const rid_flash *flash, uint32_t offset, const void *bytes,
                         uint32_t size) {
    uint32_t sector = (offset + RID_FLASH_SECTOR - 1) / RID_FLASH_SECTOR * RID_FLASH_SECTOR;
    for (; sector < offset + size; sector += RID_FLASH_SECTOR) {
        if (!rid_flash_erase(flash, sector)) {
            return false;
        }
    }
    return rid_flash_write(flash, offset, bytes, size);
}

bool rid_flash_blank(const rid_flash *flash, uint32_t offset, uint32_t size) {
    const uint32_t *words = (const void *)(flash->data + offset);
    for (uint32_t i = 0; i < size / 4; i++) {
        if (words[i] != UINT32_MAX) {
            return false;
        }
    }
    return true;
}
