// The smallest store, on emulated flash, for the targets that need one.
#ifndef SMALL_STORE_H
#define SMALL_STORE_H

#include "fuzz.h"
#include "rid_nor.h"
#include "store_format.h"

enum { SMALL_STORE_BYTES = 2 << 20 };

static _Alignas(4) uint8_t cells[SMALL_STORE_BYTES];
static rid_nor nor;
static rid_store *store;

static inline rid_store_status power_up(void) {
    static rid_store_memory memory;
    assert(nor.violations == 0);
    rid_nor_init(&nor, cells, sizeof cells);
    rid_store_config config = {&nor.flash, 0, sizeof cells, fuzz_model()};
    return rid_store_open(&store, &memory, &config);
}

static inline rid_record sample_record(uint8_t id, uint16_t number) {
    return (rid_record){
        .id = {id}, .name = "finger", .name_size = 6, .finger = fuzz_finger(id), .number = number};
}

#endif
