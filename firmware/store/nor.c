#include "rid_nor.h"

#include <string.h>

static uint32_t next_random(uint32_t *state) {
    *state = *state * 1664525U + 1013904223U;
    return (*state ^ *state >> 15) * 0x2C1B3C6DU >> 8;
}

// Leaves an operation half done: `bytes` is what was being programmed, or NULL for an erase. A
// prefix is finished, and each later bit has changed with a chance of 0, 1/16, 1/2, 15/16 or 1.
static void tear(const rid_nor *nor, uint8_t *cells, const uint8_t *bytes, uint32_t size) {
    static const uint8_t sixteenths[] = {0, 1, 8, 15, 16};
    uint32_t state = nor->seed * 0x9E3779B9U + nor->operations * 0x85EBCA6BU;
    uint32_t chance = sixteenths[next_random(&state) % sizeof sixteenths];
    uint32_t finished = next_random(&state) % 2 ? next_random(&state) % size : 0;
    for (uint32_t i = 0; i < size; i++) {
        uint32_t changed = 0;
        for (int bit = 0; bit < 8; bit++) {
            changed = changed << 1 | (i < finished || next_random(&state) % 16 < chance);
        }
        cells[i] = (uint8_t)(bytes ? cells[i] & (bytes[i] | ~changed) : cells[i] | changed);
    }
}

// Counts an operation, and says whether the power lasts through it.
static bool powered(rid_nor *nor, uint32_t offset, const uint8_t *bytes, uint32_t size) {
    nor->operations++;
    if (nor->operations == nor->cut_at) {
        tear(nor, nor->cells + offset, bytes, size);
        if (nor->on_cut) {
            nor->on_cut();
        }
    }
    return nor->cut_at == 0 || nor->operations < nor->cut_at;
}

static bool program(void *context, uint32_t offset, const uint8_t *bytes, uint32_t size) {
    rid_nor *nor = context;
    bool from_flash = (uintptr_t)bytes - (uintptr_t)nor->cells < nor->flash.size;
    if (offset >= nor->flash.size || size == 0 || size > RID_FLASH_PAGE - offset % RID_FLASH_PAGE ||
        from_flash) {
        nor->violations++;
        return false;
    }
    if (!powered(nor, offset, bytes, size)) {
        return false;
    }
    uint8_t *cells = nor->cells + offset;
    for (uint32_t i = 0; i < size; i++) {
        cells[i] &= bytes[i];
    }
    return true;
}

static bool erase(void *context, uint32_t offset) {
    rid_nor *nor = context;
    if (offset >= nor->flash.size || offset % RID_FLASH_SECTOR != 0) {
        nor->violations++;
        return false;
    }
    if (!powered(nor, offset, NULL, RID_FLASH_SECTOR)) {
        return false;
    }
    memset(nor->cells + offset, 0xFF, RID_FLASH_SECTOR);
    if (nor->erases) {
        nor->erases[offset / RID_FLASH_SECTOR]++;
    }
    return true;
}

void rid_nor_init(rid_nor *nor, uint8_t *cells, uint32_t size) {
    *nor = (rid_nor){
        .flash = {.data = cells, .size = size, .context = nor, .program = program, .erase = erase},
    };
    nor->cells = cells;
}
