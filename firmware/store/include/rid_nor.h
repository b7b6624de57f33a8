// NOR rules over plain memory, with power cuts: the flash of the emulated board and of the host.
#ifndef RID_NOR_H
#define RID_NOR_H

#include "rid_flash.h"

// Must not move once it is initialised. Set the optional fields after rid_nor_init.
typedef struct {
    rid_flash flash;
    uint8_t *cells;
    uint32_t operations; // programs and erases so far
    uint32_t violations; // those refused for breaking the rules of rid_flash

    // Optional. Operation number `cut_at` (the first is 1) is left half done, in a way that follows
    // from `seed`. Then `on_cut` is called; if it returns, that operation and all later ones fail.
    uint32_t cut_at;
    uint32_t seed;
    void (*on_cut)(void);

    uint32_t *erases; // optional: a counter for each sector
} rid_nor;

// Leaves the cells as they are. `size` is a multiple of RID_FLASH_SECTOR.
void rid_nor_init(rid_nor *nor, uint8_t *cells, uint32_t size);

#endif
