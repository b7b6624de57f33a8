#include "gate.h"

enum {
    // Residue keeps up to a tenth of a touch's contrast, and leaves the frame nearly white.
    LEAST_CONTRAST = 11 * 16, // Q4 grey levels; the faintest training touches have 12.5
    PALE = 200,               // a grey level; above it a touch must show more contrast
    LEAST_BLOCKS = 40,        // 12.5 square millimetres
    LEAST_POINTS = 2,
    LEAST_SPREAD = 12, // pixels; the points of rings and spirals all lie at their centre
    // Few training touches are faint and jagged, flawless and even, or straight.
    FAINT = 7,        // a mean quality
    JAGGED = 100,     // Q4 mean bend from a block to the next: 9 degrees
    FLAWLESS = 13,    // a mean quality
    EVEN = 2,         // the variance of the wavenumber
    STRAIGHT = 16260, // Q14 length of the mean doubled normal: about 3.5 degrees of spread
};

bool rid_touched(const rid_image *image) {
    int cells = image->width * image->height / (RID_CELL * RID_CELL), contact = 0;
    for (int i = 0; i < cells; i++) {
        contact += image->contact[i];
    }
    return image->contrast >= LEAST_CONTRAST + 4 * rid_max(image->level - PALE, 0) &&
           contact >= cells / 16;
}

static int32_t spread_of_points(const rid_map *map) {
    int32_t spread = 0;
    for (int i = 1; i < map->point_count; i++) {
        int32_t x = rid_point_x(map->points[i]) - rid_point_x(map->points[0]);
        int32_t y = rid_point_y(map->points[i]) - rid_point_y(map->points[0]);
        spread = rid_max(spread, rid_hypot(x, y));
    }
    return spread;
}

typedef struct {
    int32_t contact, quality, wavenumbers, squares, bends, neighbours;
    rid_vector flow;
} survey;

static survey survey_of(const rid_map *map) {
    survey s = {0};
    for (int i = 0; i < map->columns * map->rows; i++) {
        rid_wave wave = rid_block_wave(map->blocks[i], 0);
        if (wave.quality == 0) {
            continue;
        }
        s.contact++, s.quality += wave.quality;
        s.wavenumbers += wave.wavenumber, s.squares += wave.wavenumber * wave.wavenumber;
        s.flow.x += rid_cos(2 * wave.normal), s.flow.y += rid_sin(2 * wave.normal);
        if (i >= map->columns && map->blocks[i - map->columns] != 0) {
            int32_t above = rid_block_wave(map->blocks[i - map->columns], 0).normal;
            s.neighbours++, s.bends += rid_min(rid_abs(rid_bend(wave.normal, above)), 24);
        }
    }
    return s;
}

bool rid_informative(const rid_map *map) {
    survey s = survey_of(map);
    if (s.contact < rid_max(LEAST_BLOCKS, map->columns * map->rows / 4) ||
        map->point_count < LEAST_POINTS || spread_of_points(map) < LEAST_SPREAD) {
        return false;
    }
    int32_t variation = s.squares - s.wavenumbers * s.wavenumbers / s.contact;
    bool noise = s.quality < FAINT * s.contact && 16 * s.bends >= JAGGED * s.neighbours;
    bool drawn = s.quality >= FLAWLESS * s.contact && variation < EVEN * s.contact;
    bool brushed = s.flow.x / s.contact * (s.flow.x / s.contact) +
                       s.flow.y / s.contact * (s.flow.y / s.contact) >
                   STRAIGHT * STRAIGHT;
    return !noise && !drawn && !brushed;
}
