// A ridge map: the ridges of a touch or a mosaic as a wave, and the points where they end or fork.
// Every stage after extraction reads only this. Pixel i spans the coordinates i to i + 1.
#ifndef RID_MAP_H
#define RID_MAP_H

#include "fixed.h"
#include "ridgeid.h"

enum {
    RID_BLOCK = 8,         // pixels; a block is 2x2 cells
    RID_MAP_SIDE = 52,     // blocks, 29 mm
    RID_VIEW_BLOCKS = 480, // the largest frame
    RID_VIEW_POINTS = 48,
    RID_PART_POINTS = 160,
    RID_BEST_QUALITY = 14,
    RID_WAVENUMBERS = 16,
};

// The ridges at one place. The phase grows along the normal, so turning the normal round negates
// it.
typedef struct {
    uint8_t phase;
    uint8_t normal;     // under half a turn
    uint8_t wavenumber; // phase steps a pixel
    uint8_t quality;    // 0 where there is no contact, and then the rest means nothing
} rid_wave;

// The lower half is a plane wave. From the lowest bit: half of the quality (3 bits), the
// wavenumber's place in rid_wavenumbers (4), half of the normal (6) and the phase at the centre
// (3). Then come the shade (4), and the detail: how far each cell's phase lies from the wave (3
// bits each, row by row).
typedef uint32_t rid_block;

// From the lowest bit: the quality (6 bits), the direction (8), x (9) and y (9). The direction is
// the normal along which the phase winds forwards round the point.
typedef uint32_t rid_point;

typedef struct {
    int columns, rows;
    rid_block *blocks;
    int point_count;
    rid_point *points; // in rising order, and so from the top down
} rid_map;

typedef struct {
    int left, top, columns, rows; // blocks
} rid_window;

// What lies between the blocks' waves, in Q4.
typedef struct {
    int32_t shade, quality;
} rid_texture;

// Bilinear between the blocks in contact round a place, in Q8 pixels. All 0 if there are none.
rid_texture rid_map_texture(const rid_map *map, rid_vector place);

// The blocks in contact, and the sum of their qualities.
int32_t rid_map_contact(const rid_map *map);
int32_t rid_map_quality(const rid_map *map);

// Keeps only a window of the map, in place.
void rid_map_crop(rid_map *map, rid_window window);

extern const uint8_t rid_wavenumbers[RID_WAVENUMBERS];
extern const int8_t rid_details[8];

// A block before it is packed.
typedef struct {
    rid_wave carrier; // its normal and wavenumber are rounded down, and its phase means nothing
    uint8_t phases[4];
    int8_t shade; // Q4; see rid_image
} rid_cells;

rid_block rid_block_pack(rid_cells cells);

static inline int32_t rid_block_quality(rid_block block) {
    return 2 * (block & 7);
}

static inline rid_wave rid_block_wave(rid_block block) {
    return (rid_wave){(block >> 8) & 0xE0, ((block >> 6) & 126) + 1,
                      rid_wavenumbers[(block >> 3) & 15], (uint8_t)rid_block_quality(block)};
}

// From -7 to 7.
static inline int32_t rid_block_shade(rid_block block) {
    return (int32_t)(block << 12) >> 28;
}

static inline int32_t rid_block_detail(rid_block block, int cell) {
    return rid_details[block >> (20 + 3 * cell) & 7];
}

static inline int32_t rid_point_quality(rid_point point) {
    return point & 63;
}
static inline int32_t rid_point_direction(rid_point point) {
    return (point >> 6) & 255;
}
static inline int32_t rid_point_x(rid_point point) {
    return (point >> 14) & 511;
}
static inline int32_t rid_point_y(rid_point point) {
    return (int32_t)(point >> 23);
}

static inline rid_point rid_point_pack(int32_t x, int32_t y, int32_t direction, int32_t quality) {
    return (uint32_t)y << 23 | (uint32_t)x << 14 | (uint32_t)(direction & 255) << 6 |
           (uint32_t)quality;
}

// Is a phase measured along one of these normals the negative of one along the other?
static inline bool rid_opposed(int32_t normal, int32_t other) {
    return (normal - other + RID_QUARTER_TURN) & RID_HALF_TURN;
}

static inline int32_t rid_phase_along(rid_wave wave, int32_t normal) {
    return rid_opposed(wave.normal, normal) ? -wave.phase : wave.phase;
}

// The angle between two orientations, from -64 to 63.
static inline int32_t rid_bend(int32_t normal, int32_t other) {
    return rid_wrap(2 * (normal - other)) >> 1;
}

// How far the phase moves over a step of at most 32 pixels, given in Q8.
static inline int32_t rid_phase_step(rid_wave wave, int32_t x, int32_t y) {
    int32_t across = (x * rid_cos(wave.normal) + y * rid_sin(wave.normal)) >> 8;
    return rid_round(across * wave.wavenumber, 14);
}

// The wave at any place, in Q8 pixels.
static inline rid_wave rid_map_sample(const rid_map *map, int32_t x, int32_t y) {
    if ((uint32_t)(x >> 11) >= (uint32_t)map->columns ||
        (uint32_t)(y >> 11) >= (uint32_t)map->rows) {
        return (rid_wave){0, 0, 0, 0};
    }
    rid_block block = map->blocks[(y >> 11) * map->columns + (x >> 11)];
    rid_wave wave = rid_block_wave(block);
    wave.phase = (uint8_t)(wave.phase + rid_phase_step(wave, (x & 2047) - 1024, (y & 2047) - 1024) +
                           rid_block_detail(block, (y >> 9 & 2) | (x >> 10 & 1)));
    return wave;
}

#endif
