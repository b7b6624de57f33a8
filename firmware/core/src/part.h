// One part of a template, read where it is stored.
#ifndef RID_PART_H
#define RID_PART_H

#include "map.h"

// The blocks of a row, from the first in contact to the last.
typedef struct {
    uint8_t first, count;
} rid_span;

typedef uint16_t __attribute__((may_alias)) rid_half_block;

typedef struct {
    int columns, rows, point_count;
    bool fine; // has its detail
    const rid_span *spans;
    const rid_point *points;
    const rid_half_block *halves; // the lower ones
    const uint8_t *uppers;
    uint16_t starts[RID_MAP_SIDE]; // of each row: the blocks that are stored before it
} rid_part;

// False if there is no such part, or it is malformed. Safe on any bytes.
bool rid_part_open(rid_part *part, rid_template finger, uint32_t number);

// The plane wave of the block at any place, in Q8 pixels.
static inline rid_block rid_part_block(const rid_part *part, rid_vector place) {
    if ((uint32_t)(place.y >> 11) >= (uint32_t)part->rows) {
        return 0;
    }
    rid_span span = part->spans[place.y >> 11];
    uint32_t along = (uint32_t)((place.x >> 11) - span.first);
    return along < span.count ? part->halves[part->starts[place.y >> 11] + along] : 0;
}

#endif
