#include "template.h"

#include <string.h>

#include "part.h"
#include "work.h"

typedef struct {
    uint8_t magic[2], version, parts;
} template_header;

// A span for each row follows, padded to 4 bytes; then the points; then the lower halves of the
// spans' blocks, and what is kept of their upper halves, padded likewise.
typedef struct {
    uint16_t size; // of the whole part
    uint16_t contact;
    uint8_t columns, rows, points;
    uint8_t grain;
} part_header;

static const template_header empty = {{'r', 't'}, RID_TEMPLATE_VERSION, 0};

static size_t spans_size(int rows) {
    return (size_t)(rows + 1) / 2 * 2 * sizeof(rid_span);
}

static rid_span span_of(const rid_map *map, int row) {
    const rid_block *blocks = map->blocks + row * map->columns;
    int first = 0, end = map->columns;
    while (end > 0 && blocks[end - 1] == 0) {
        end--;
    }
    while (first < end && blocks[first] == 0) {
        first++;
    }
    return (rid_span){(uint8_t)first, (uint8_t)(end - first)};
}

size_t rid_template_begin(uint8_t *data) {
    memcpy(data, &empty, sizeof empty);
    return sizeof empty;
}

static size_t part_size(int rows, int points, size_t blocks, size_t grain) {
    return sizeof(part_header) + spans_size(rows) + (size_t)points * sizeof(rid_point) +
           (blocks * grain + 31) / 32 * 4;
}

static size_t stored_blocks(const rid_map *map) {
    size_t blocks = 0;
    for (int row = 0; row < map->rows; row++) {
        blocks += span_of(map, row).count;
    }
    return blocks;
}

size_t rid_part_size(const rid_map *map, rid_grain grain) {
    return part_size(map->rows, map->point_count, stored_blocks(map), grain);
}

static uint8_t *put(uint8_t *out, const void *data, size_t size) {
    memcpy(out, data, size);
    return out + size;
}

size_t rid_template_append(uint8_t *data, size_t size, const rid_map *map, rid_grain grain) {
    part_header header = {(uint16_t)rid_part_size(map, grain),
                          (uint16_t)rid_map_contact(map),
                          (uint8_t)map->columns,
                          (uint8_t)map->rows,
                          (uint8_t)map->point_count,
                          (uint8_t)grain};
    rid_span spans[RID_MAP_SIDE] = {{0, 0}};
    for (int row = 0; row < map->rows; row++) {
        spans[row] = span_of(map, row);
    }
    uint8_t *out = put(data + size, &header, sizeof header);
    out = put(out, spans, spans_size(map->rows));
    out = put(out, map->points, (size_t)map->point_count * sizeof(rid_point));
    memset(out, 0, (size_t)(data + size + header.size - out));
    uint8_t *uppers = out + stored_blocks(map) * sizeof(rid_half_block);
    for (int row = 0, i = 0; row < map->rows; row++) {
        const rid_block *block = map->blocks + row * map->columns + spans[row].first;
        for (const rid_block *end = block + spans[row].count; block < end; block++, i++) {
            ((rid_half_block *)out)[i] = (uint16_t)*block;
            if (grain == RID_FINE) {
                ((rid_half_block *)uppers)[i] = (uint16_t)(*block >> 16);
            } else {
                uppers[i / 2] |= (uint8_t)((*block >> 16 & 15) << (i % 2 * 4));
            }
        }
    }
    data[offsetof(template_header, parts)]++;
    return size + header.size;
}

// Do the spans lie on the map, and fill the part exactly?
static bool spans_fit(const part_header *header, const rid_span *spans) {
    if (part_size(header->rows, header->points, 0, 0) > header->size) {
        return false;
    }
    size_t blocks = 0;
    for (int row = 0; row < header->rows; row++) {
        if (spans[row].first + spans[row].count > header->columns) {
            return false;
        }
        blocks += spans[row].count;
    }
    return part_size(header->rows, header->points, blocks, header->grain) == header->size;
}

// What follows the header of a well-formed part, or NULL.
static const uint8_t *find_part(part_header *header, rid_template finger, uint32_t part) {
    if (part >= rid_template_parts(finger)) {
        return NULL;
    }
    size_t start = 0;
    header->size = sizeof(template_header);
    for (uint32_t i = 0; i <= part; i++) {
        start += header->size;
        if (start + sizeof *header > finger.size) {
            return NULL;
        }
        memcpy(header, finger.data + start, sizeof *header);
    }
    const uint8_t *body = finger.data + start + sizeof *header;
    bool sound = start % 4 == 0 && start + header->size <= finger.size &&
                 header->points <= RID_PART_POINTS && header->columns >= 1 &&
                 header->columns <= RID_MAP_SIDE && header->rows >= 1 &&
                 header->rows <= RID_MAP_SIDE &&
                 (header->grain == RID_COARSE || header->grain == RID_FINE) &&
                 spans_fit(header, (const rid_span *)body);
    return sound ? body : NULL;
}

uint32_t rid_template_parts(rid_template finger) {
    size_t place = offsetof(template_header, parts);
    bool known = finger.size >= sizeof empty && memcmp(finger.data, &empty, place) == 0;
    return known && finger.data[place] <= RID_TEMPLATE_PARTS ? finger.data[place] : 0;
}

rid_status rid_template_check(rid_template finger) {
    size_t size = sizeof(template_header), points = 0;
    uint32_t parts = rid_template_parts(finger);
    for (uint32_t part = 0; part < parts; part++) {
        part_header header;
        if (find_part(&header, finger, part) == NULL) {
            return RID_BAD_TEMPLATE;
        }
        size += header.size;
        points += header.points;
    }
    bool sound = parts > 0 && size == finger.size && size <= RID_TEMPLATE_BYTES &&
                 points <= RID_FINGER_POSTINGS &&
                 size + points * sizeof(rid_posting) <= RID_FINGER_BYTES;
    return sound ? RID_OK : RID_BAD_TEMPLATE;
}

uint32_t rid_template_area(rid_template finger) {
    uint32_t blocks = 0;
    part_header header;
    for (uint32_t part = 0; find_part(&header, finger, part) != NULL; part++) {
        blocks = header.contact > blocks ? header.contact : blocks;
    }
    return blocks * 313 / 1000; // a block is 0.56 mm square
}

bool rid_part_open(rid_part *part, rid_template finger, uint32_t number) {
    part_header header;
    const uint8_t *body = find_part(&header, finger, number);
    if (body == NULL) {
        return false;
    }
    part->columns = header.columns, part->rows = header.rows, part->point_count = header.points;
    part->fine = header.grain == RID_FINE;
    part->spans = (const rid_span *)body;
    part->points = (const rid_point *)(body + spans_size(header.rows));
    part->halves = (const rid_half_block *)(part->points + header.points);
    int before = 0;
    for (int row = 0; row < header.rows; before += part->spans[row++].count) {
        part->starts[row] = (uint16_t)before;
    }
    part->uppers = (const uint8_t *)(part->halves + before);
    return true;
}

static void unpack_row(rid_block *blocks, const rid_part *part, int row) {
    blocks += part->spans[row].first;
    for (int i = part->starts[row], end = i + part->spans[row].count; i < end; i++) {
        uint32_t upper = part->fine ? ((const rid_half_block *)part->uppers)[i]
                                    : part->uppers[i >> 1] >> (i & 1) * 4 & 15;
        *blocks++ = upper << 16 | part->halves[i];
    }
}

rid_status rid_template_unpack(rid_map *map, rid_template finger, uint32_t number, rid_work *work) {
    rid_part part;
    if (!rid_part_open(&part, finger, number)) {
        return RID_BAD_TEMPLATE;
    }
    *map = (rid_map){.columns = part.columns, .rows = part.rows, .point_count = part.point_count};
    map->points = RID_TAKE(work, rid_point, part.point_count);
    map->blocks = RID_TAKE(work, rid_block, part.columns * part.rows);
    if (map->blocks == NULL) {
        return RID_NO_MEMORY;
    }
    memcpy(map->points, part.points, (size_t)part.point_count * sizeof(rid_point));
    memset(map->blocks, 0, (size_t)(part.columns * part.rows) * sizeof(rid_block));
    for (int row = 0; row < part.rows; row++) {
        unpack_row(map->blocks + row * part.columns, &part, row);
    }
    return RID_OK;
}
