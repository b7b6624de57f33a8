// Lays a probe on a map: first by their points, then by their ridges.
#ifndef RID_ALIGN_H
#define RID_ALIGN_H

#include "probe.h"

typedef struct {
    int count;
    rid_point from[RID_PROBE_POINTS], to[RID_PROBE_POINTS];
} rid_pairs;

typedef struct {
    int32_t a, b, c, d; // Q12 rows (a b, c d), each under 1.5
    int32_t x, y;       // Q8 pixels
} rid_affine;

enum { RID_LARGEST_SHIFT = 32 * 256 }; // of the smooth stretch, and of what settling adds

// Q8 pixels on the map, beyond the affine map, of one block of the probe.
typedef struct {
    int16_t x, y;
} rid_shift;

typedef struct {
    rid_pairs pairs;
    rid_affine affine;
    int32_t turn;      // the affine map's rotation
    rid_shift *shifts; // NULL until rid_relax
    int columns, rows; // of the probe
} rid_alignment;

// Q8 pixels, in and out. Places within 1,024 pixels of the origin cannot overflow.
static inline rid_vector rid_affine_apply(const rid_affine *m, int32_t x, int32_t y) {
    return (rid_vector){((m->a * (x >> 2) + m->b * (y >> 2)) >> 10) + m->x,
                        ((m->c * (x >> 2) + m->d * (y >> 2)) >> 10) + m->y};
}

static inline rid_vector rid_affine_block(const rid_affine *m, int column, int row) {
    return rid_affine_apply(m, (column * RID_BLOCK + 4) * 256, (row * RID_BLOCK + 4) * 256);
}

// From a place on the map, to that of the probe's block this many columns further on.
static inline rid_vector rid_affine_step(const rid_affine *m, rid_vector place, int columns) {
    return (rid_vector){place.x + columns * m->a / 2, place.y + columns * m->c / 2}; // Q12 to Q8
}

rid_affine rid_affine_invert(const rid_affine *affine);

// Where a place of the probe lies on the map, and the reverse. Q8 pixels.
rid_vector rid_warp(const rid_alignment *alignment, int32_t x, int32_t y);
rid_vector rid_unwarp(const rid_alignment *alignment, const rid_affine *inverse, int32_t x,
                      int32_t y);

// Of a block's centre, under a relaxed alignment.
static inline rid_vector rid_warp_block(const rid_alignment *alignment, int column, int row) {
    rid_shift shift = alignment->shifts[row * alignment->columns + column];
    rid_vector place = rid_affine_block(&alignment->affine, column, row);
    return (rid_vector){place.x + shift.x, place.y + shift.y};
}

static inline rid_vector rid_warp_point(const rid_alignment *alignment, rid_point point) {
    return rid_warp(alignment, rid_point_x(point) * 256, rid_point_y(point) * 256);
}

// Least squares on the pairs, at least one, damped towards the best rigid map.
void rid_fit_affine(rid_alignment *alignment);

// From the alignment's pairs, at least one, finds an affine map and all the pairs under it.
void rid_align(rid_alignment *alignment, const rid_probe *probe, const rid_map *map);

typedef struct {
    uint32_t bits[RID_PART_POINTS / 32];
} rid_taken;

typedef struct {
    rid_point point;
    int32_t nearness; // square pixels to spare; 0 if there is no partner
} rid_partner;

// Takes the nearest of a map's points that is free, and has about this place (Q8) and direction.
rid_partner rid_find_partner(rid_taken *taken, rid_vector place, int32_t direction,
                             const rid_point *points, int count);

// Pairs the points anew, under the alignment as it stands.
void rid_pair_points(rid_alignment *alignment, const rid_probe *probe, const rid_map *map);

#endif
