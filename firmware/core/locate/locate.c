// The circular sampling method: choose places, test each, and thin out those that pass.
#include "locate.h"

#include <string.h>

enum {
    CELL = RID_LOCATE_CELL,
    RADIUS_STEP = RID_LOCATE_PIXEL / 4,   // of radii that follow the period
    STRENGTH_STEP = RID_LOCATE_LEVEL / 2, // a strength is C3 in one byte
    DFT_GAIN = RID_LOCATE_SAMPLES / 4,    // from a strength to the magnitude of a plain DFT
};

typedef struct {
    const rid_locate_image *image;
    const rid_locate_options *options;
    const rid_locate_basis *basis;
    rid_locate_summary *summary;
    uint8_t *map; // 1 at a place to sample; once that is done, the strength or 0
    uint32_t largest;
} search;

bool rid_locate_options_valid(const rid_locate_options *options) {
    bool few_pixels =
        options->places == RID_PLACES_BRIGHTEST || options->places == RID_PLACES_CURVED;
    int innermost = options->radius - (options->radii - 1) * RID_LOCATE_PIXEL / 2;
    return options->radii >= 1 && options->radii <= RID_LOCATE_MAX_RADII &&
           (options->radius == 0 || innermost >= RID_LOCATE_PIXEL) &&
           options->radius <= RID_LOCATE_MAX_RADIUS * RID_LOCATE_PIXEL &&
           options->places <= RID_PLACES_CURVED && options->blocks <= RID_BLOCKS_SLIDING &&
           !(few_pixels && options->blocks == RID_BLOCKS_SLIDING) && options->percent < 100 &&
           options->threshold <= UINT8_MAX;
}

void rid_locate_places(uint8_t *places, const rid_locate_image *image,
                       const rid_locate_options *options, const rid_locate_basis *basis) {
    size_t pixels = (size_t)image->width * image->height;
    uint8_t needed = 0;
    memset(places, 0, pixels);
    if (options->places >= RID_PLACES_BLOCKS) {
        rid_choose_blocks(places, image, options, basis);
        needed |= PLACE_CHOSEN;
    }
    if (options->places == RID_PLACES_SKELETON || options->places == RID_PLACES_BOTH) {
        rid_mark_skeleton(places, image);
        needed |= PLACE_VALLEY;
    }
    for (size_t i = 0; i < pixels; i++) {
        places[i] = (places[i] & needed) == needed;
    }
}

// On plain ridges C3 follows the Bessel function J3, whose first zero lies at 1.015 periods.
static int radius_for(int period, const rid_locate_options *options) {
    int following = (period * 65 / 64 + RADIUS_STEP / 2) / RADIUS_STEP * RADIUS_STEP;
    return options->radius ? options->radius : rid_max(following, RADIUS_STEP);
}

// The greatest strength that is too weak.
static uint32_t threshold_for(uint32_t largest, const rid_locate_options *options) {
    if (!options->logarithmic) {
        return largest * options->percent / 100;
    }
    int32_t limit = rid_log2(1 + DFT_GAIN * largest) * options->percent;
    uint32_t threshold = 0;
    while (rid_log2(1 + DFT_GAIN * (threshold + 1)) * 100 <= limit) {
        threshold++;
    }
    return threshold;
}

static bool in_area(const rid_locate_options *options, int x, int y, int margin) {
    return x >= options->left - margin && x < options->right + margin &&
           y >= options->top - margin && y < options->bottom + margin;
}

// The threshold only rises, so a place that fails it now needs no other harmonic.
static uint8_t test_place(search *state, const rid_circle *circle, const int8_t *centre) {
    uint32_t c3 = rid_circle_power(circle, centre, 3);
    uint32_t weakest = (state->summary->threshold + 1) * STRENGTH_STEP;
    if (c3 < weakest * weakest) {
        return 0;
    }
    uint32_t strength = (uint32_t)rid_min(rid_sqrt(c3) / STRENGTH_STEP, UINT8_MAX);
    if (strength > state->largest) {
        state->largest = strength;
        state->summary->threshold =
            rid_max(threshold_for(strength, state->options), state->options->threshold);
    }
    if (!state->options->by_signature) {
        return c3 > rid_circle_power(circle, centre, 2) ? (uint8_t)strength : 0;
    }
    uint16_t signature[RID_LOCATE_HARMONICS];
    rid_circle_signature(signature, circle, centre);
    bool distinct = rid_subspace_holds(&state->basis->signatures, signature, RID_LOCATE_HARMONICS);
    return distinct ? (uint8_t)strength : 0;
}

// Places just outside the area are sampled too, since clusters reach across its edge.
static void sample_cell(search *state, const rid_circle *circle, int left, int top) {
    const rid_locate_image *image = state->image;
    for (int y = top; y < top + CELL; y++) {
        for (int x = left; x < left + CELL; x++) {
            size_t pixel = (size_t)y * image->width + x;
            if (!state->map[pixel]) {
                continue;
            }
            bool valid = in_area(state->options, x, y, 2 * RID_LOCATE_CLUSTER) &&
                         rid_circle_fits(circle, image, x, y);
            state->map[pixel] = valid ? test_place(state, circle, image->pixels + pixel) : 0;
            state->summary->sampled += valid && in_area(state->options, x, y, 0);
        }
    }
}

// There is memory for one circle, so the cells are visited in rising order of radius.
static rid_status sample(search *state, rid_work work, void (*heartbeat)(void)) {
    const rid_locate_image *image = state->image;
    for (int radius = radius_for(0, state->options), next; radius != INT16_MAX; radius = next) {
        rid_circle circle;
        if (rid_circle_build(&circle, radius, image->width, state->options, work) != RID_OK) {
            return RID_NO_MEMORY;
        }
        next = INT16_MAX;
        const uint8_t *period = image->periods;
        for (int top = 0; top < image->height; top += CELL) {
            heartbeat();
            for (int left = 0; left < image->width; left += CELL) {
                int own = radius_for(*period++, state->options);
                if (own == radius) {
                    sample_cell(state, &circle, left, top);
                } else if (own > radius) {
                    next = rid_min(next, own);
                }
            }
        }
    }
    return RID_OK;
}

static void keep_located(search *state, void (*heartbeat)(void)) {
    uint8_t *pixel = state->map;
    for (int y = 0; y < state->image->height; y++) {
        heartbeat();
        for (int x = 0; x < state->image->width; x++, pixel++) {
            bool located =
                *pixel && in_area(state->options, x, y, 0) &&
                (!state->options->autocorrelation || rid_locate_segments(state->image, x, y) == 1);
            *pixel = located;
            state->summary->located += located;
        }
    }
}

static void no_heartbeat(void) {
}

rid_status rid_locate(uint8_t **map, rid_locate_summary *summary, const rid_locate_image *image,
                      const rid_locate_options *options, const rid_locate_basis *basis,
                      rid_work *work, void (*heartbeat)(void)) {
    heartbeat = heartbeat ? heartbeat : no_heartbeat;
    size_t pixels = (size_t)image->width * image->height;
    *summary = (rid_locate_summary){.threshold = options->threshold};
    *map = rid_take(work, pixels);
    if (!*map) {
        return RID_NO_MEMORY;
    }
    search state = {image, options, basis, summary, *map, 0};
    rid_locate_places(state.map, image, options, basis);
    if (sample(&state, *work, heartbeat) != RID_OK) {
        return RID_NO_MEMORY;
    }
    for (size_t i = 0; i < pixels; i++) {
        state.map[i] = state.map[i] > summary->threshold;
    }
    if (options->cluster) {
        rid_locate_cluster(state.map, image->width, image->height, options->cluster);
    }
    keep_located(&state, heartbeat);
    return RID_OK;
}

size_t rid_locate_list(rid_locate_point *points, size_t capacity, uint32_t *cursor,
                       const uint8_t *map, const rid_locate_image *image) {
    size_t count = 0;
    for (; *cursor < (uint32_t)image->width * image->height && count < capacity; ++*cursor) {
        if (map[*cursor]) {
            points[count++] = (rid_locate_point){.x = (uint16_t)(*cursor % image->width),
                                                 .y = (uint16_t)(*cursor / image->width)};
        }
    }
    return count;
}

rid_status rid_locate_measure(rid_locate_point *points, size_t count, const rid_locate_image *image,
                              const rid_locate_options *options, rid_work work) {
    for (size_t i = 0; i < count; i++) {
        points[i] = (rid_locate_point){.x = points[i].x, .y = points[i].y};
    }
    // Each circle serves all the points of its radius. A point that is done has its radius set.
    for (size_t first = 0; first < count; first++) {
        if (points[first].radius) {
            continue;
        }
        rid_circle circle;
        int radius = radius_for(rid_period_at(image, points[first].x, points[first].y), options);
        if (rid_circle_build(&circle, radius, image->width, options, work) != RID_OK) {
            return RID_NO_MEMORY;
        }
        for (rid_locate_point *point = points + first; point < points + count; point++) {
            if (radius_for(rid_period_at(image, point->x, point->y), options) != radius) {
                continue;
            }
            point->radius = (uint16_t)radius;
            if (rid_circle_fits(&circle, image, point->x, point->y)) {
                size_t pixel = (size_t)point->y * image->width + point->x;
                rid_circle_signature(point->signature, &circle, image->pixels + pixel);
            }
        }
    }
    return RID_OK;
}
