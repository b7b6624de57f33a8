#include "template.h"

#include <string.h>

#include "work.h"

typedef struct {
    uint8_t magic[2], version, parts;
} template_header;

// A span for each row follows, padded to 4 bytes; then the points; then the spans' blocks.
typedef struct {
    uint16_t size; // of the whole part
    uint16_t contact;
    uint8_t columns, rows, points, reserved;
} part_header;

// The blocks of a row, from the first in contact to the last.
typedef struct {
    uint8_t first, count;
} span;

static const template_header empty = {{'r', 't'}, RID_TEMPLATE_VERSION, 0};

static size_t spans_size(int rows) {
    return (size_t)(rows + 1) / 2 * 2 * sizeof(span);
}

static span span_of(const rid_map *map, int row) {
    const rid_block *blocks = map->blocks + row * map->columns;
    int first = 0, end = map->columns;
    while (end > 0 && blocks[end - 1] == 0) {
        end--;
    }
    while (first < end && blocks[first] == 0) {
        first++;
    }
    return (span){(uint8_t)first, (uint8_t)(end - first)};
}

size_t rid_template_begin(uint8_t *data) {
    memcpy(data, &empty, sizeof empty);
    return sizeof empty;
}

size_t rid_part_size(const rid_map *map) {
    size_t words = (size_t)map->point_count;
    for (int row = 0; row < map->rows; row++) {
        words += span_of(map, row).count;
    }
    return sizeof(part_header) + spans_size(map->rows) + 4 * words;
}

static uint8_t *put(uint8_t *out, const void *data, size_t size) {
    memcpy(out, data, size);
    return out + size;
}

size_t rid_template_append(uint8_t *data, size_t size, const rid_map *map) {
    part_header header = {(uint16_t)rid_part_size(map), (uint16_t)rid_map_contact(map),
                          (uint8_t)map->columns,        (uint8_t)map->rows,
                          (uint8_t)map->point_count,    0};
    span spans[RID_MAP_SIDE] = {{0, 0}};
    for (int row = 0; row < map->rows; row++) {
        spans[row] = span_of(map, row);
    }
    uint8_t *out = put(data + size, &header, sizeof header);
    out = put(out, spans, spans_size(map->rows));
    out = put(out, map->points, (size_t)map->point_count * sizeof(rid_point));
    for (int row = 0; row < map->rows; row++) {
        const rid_block *first = map->blocks + row * map->columns + spans[row].first;
        out = put(out, first, spans[row].count * sizeof(rid_block));
    }
    data[offsetof(template_header, parts)]++;
    return size + header.size;
}

// Do the spans lie on the map, and fill the part exactly?
static bool spans_fit(const part_header *header, const span *spans) {
    size_t size = sizeof *header + spans_size(header->rows) + header->points * sizeof(rid_point);
    if (size > header->size) {
        return false;
    }
    for (int row = 0; row < header->rows; row++) {
        if (spans[row].first + spans[row].count > header->columns) {
            return false;
        }
        size += spans[row].count * sizeof(rid_block);
    }
    return size == header->size;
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
    bool sound = start + header->size <= finger.size && header->points <= RID_PART_POINTS &&
                 header->columns >= 1 && header->columns <= RID_MAP_SIDE && header->rows >= 1 &&
                 header->rows <= RID_MAP_SIDE && spans_fit(header, (const span *)body);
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

rid_status rid_template_unpack(rid_map *map, rid_template finger, uint32_t part, rid_work *work) {
    part_header header;
    const uint8_t *in = find_part(&header, finger, part);
    if (in == NULL) {
        return RID_BAD_TEMPLATE;
    }
    *map = (rid_map){.columns = header.columns, .rows = header.rows, .point_count = header.points};
    map->points = RID_TAKE(work, rid_point, header.points);
    map->blocks = RID_TAKE(work, rid_block, header.columns * header.rows);
    if (map->blocks == NULL) {
        return RID_NO_MEMORY;
    }
    const span *spans = (const span *)in;
    in += spans_size(header.rows);
    memcpy(map->points, in, header.points * sizeof(rid_point));
    in += header.points * sizeof(rid_point);
    memset(map->blocks, 0, (size_t)(header.columns * header.rows) * sizeof(rid_block));
    for (int row = 0; row < header.rows; row++) {
        size_t size = spans[row].count * sizeof(rid_block);
        memcpy(map->blocks + row * header.columns + spans[row].first, in, size);
        in += size;
    }
    return RID_OK;
}
