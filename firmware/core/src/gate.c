#include "gate.h"

enum {
    // Residue keeps up to a tenth of a touch's contrast, and leaves the frame nearly white.
    LEAST_CONTRAST = 11 * 16, // Q4 grey levels; the faintest training touches have 12.5
    PALE = 200,               // a grey level; above it a touch must show more contrast
    LEAST_BLOCKS = 40,        // 12.5 square millimetres
    LEAST_POINTS = 2,
    LEAST_SPREAD = 12, // pixels; the points of rings and spirals all lie at their centre
    // What is no finger. Under one in a thousand of the training touches that match is like it.
    FLAWLESS = 12 * 16, // Q4 mean quality
    EVEN = 36,          // Q4 deviation of the wavenumber
    MOST_DRAWN_POINTS = 6,
    JAGGED = -19, // Q4; see is_noise
    SHARPEST_BEND = 24,
    // Q16, of 1 less the square of the mean doubled normal: about 4 degrees of spread, or 5 on a
    // small frame.
    STRAIGHT = 720,
    STRAIGHT_BY_CHANCE = 125000, // divided by the blocks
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
    int32_t count, sum, squares;
} tally;

static void add(tally *t, int32_t value) {
    t->count++, t->sum += value, t->squares += value * value;
}

// Both Q4.
static int32_t mean(tally t) {
    return 16 * t.sum / rid_max(t.count, 1);
}
static int32_t deviation(tally t) {
    return rid_sqrt((uint32_t)(t.squares - t.sum * t.sum / t.count) * 256 / (uint32_t)t.count);
}

// Of the blocks in contact.
typedef struct {
    tally quality, wavenumber, bend; // the last from a block to its neighbours
    rid_vector flow;                 // Q14 sum of the doubled normals
} survey;

static void add_bend(tally *bends, rid_wave wave, rid_block neighbour) {
    if (neighbour != 0) {
        add(bends, rid_min(rid_abs(rid_bend(wave.normal, rid_block_wave(neighbour).normal)),
                           SHARPEST_BEND));
    }
}

static survey survey_of(const rid_map *map) {
    survey s = {0};
    for (int i = 0; i < map->columns * map->rows; i++) {
        rid_wave wave = rid_block_wave(map->blocks[i]);
        if (wave.quality > 0) {
            add(&s.quality, wave.quality), add(&s.wavenumber, wave.wavenumber);
            add_bend(&s.bend, wave, i >= map->columns ? map->blocks[i - map->columns] : 0);
            add_bend(&s.bend, wave, i % map->columns > 0 ? map->blocks[i - 1] : 0);
            s.flow.x += rid_cos(2 * wave.normal), s.flow.y += rid_sin(2 * wave.normal);
        }
    }
    return s;
}

// Noise, cloth and mazes are jagged, and alike all over. A poor finger is better in some places.
static bool is_noise(const survey *s) {
    int32_t variety =
        (3 * mean(s->quality) + 11 * deviation(s->wavenumber) + 12 * deviation(s->quality)) / 10;
    return mean(s->bend) - variety >= JAGGED;
}

static bool is_drawn(const survey *s, const rid_map *map) {
    return mean(s->quality) >= FLAWLESS && deviation(s->wavenumber) <= EVEN &&
           map->point_count <= MOST_DRAWN_POINTS;
}

static bool is_brushed(const survey *s) {
    int32_t blocks = s->quality.count, x = s->flow.x / blocks, y = s->flow.y / blocks;
    return 65536 - ((x * x + y * y) >> 12) < STRAIGHT + STRAIGHT_BY_CHANCE / blocks;
}

bool rid_informative(const rid_map *map) {
    survey s = survey_of(map);
    return s.quality.count >= rid_max(LEAST_BLOCKS, map->columns * map->rows / 4) &&
           map->point_count >= LEAST_POINTS && spread_of_points(map) >= LEAST_SPREAD &&
           !is_noise(&s) && !is_drawn(&s, map) && !is_brushed(&s);
}
