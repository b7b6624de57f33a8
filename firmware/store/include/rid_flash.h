// A memory-mapped NOR flash. A board supplies one; rid_nor.h emulates one.
#ifndef RID_FLASH_H
#define RID_FLASH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    RID_FLASH_PAGE = 256,
    RID_FLASH_SECTOR = 4096,
};

// Offsets count from the start of the chip. Both calls block, return false on a fault, and leave
// `data` showing the new contents.
typedef struct rid_flash {
    const uint8_t *data; // the whole chip, aligned to 4 bytes
    uint32_t size;
    void *context;
    // Clears the bits that are 0 in `bytes`: 1 to RID_FLASH_PAGE of them, in RAM, within one page.
    // A byte may be programmed again without an erase, which rules out flash with built-in ECC.
    bool (*program)(void *context, uint32_t offset, const uint8_t *bytes, uint32_t size);
    // Sets every bit of the sector that starts at `offset`.
    bool (*erase)(void *context, uint32_t offset);
} rid_flash;

// Programs any number of bytes, which may lie in the flash themselves, and reads them back.
bool rid_flash_write(const rid_flash *flash, uint32_t offset, const void *bytes, uint32_t size);

// Erases the sector that starts at `offset`, and reads it back.
bool rid_flash_erase(const rid_flash *flash, uint32_t offset);

// The same as rid_flash_write for pieces that come in order: erases each sector as it is reached.
bool rid_flash_overwrite(const rid_flash *flash, uint32_t offset, const void *bytes, uint32_t size);

// Whether every bit is set. `offset` and `size` are multiples of 4.
bool rid_flash_blank(const rid_flash *flash, uint32_t offset, uint32_t size);

#endif
