#include "align.h"

enum {
    DIRECTION_WEIGHT = 280, // square pixels: a direction fixes the rotation as a 17 px lever would
    RIGIDITY = 5000,        // square pixels of spread at which the pairs outweigh a rigid map
    PAIR_REACH = 10,        // pixels
    PAIR_TURN = 20,         // 28 degrees
    LARGEST_STRAIN = 1000,  // Q12, in any entry of the affine map; so it stays invertible
};

// Sums of products about the centroids, in square pixels.
typedef struct {
    rid_vector from, to;    // the centroids, Q8
    int32_t xx, xy, yy;     // of `from` with itself
    int32_t ux, uy, vx, vy; // of `to` (u, v) with `from` (x, y)
    rid_vector turns;       // Q14: the sum of the pairs' own rotations
} moments;

static moments moments_of(const rid_pairs *pairs) {
    moments m = {0};
    for (int i = 0; i < pairs->count; i++) {
        m.from.x += rid_point_x(pairs->from[i]) * 256,
            m.from.y += rid_point_y(pairs->from[i]) * 256;
        m.to.x += rid_point_x(pairs->to[i]) * 256, m.to.y += rid_point_y(pairs->to[i]) * 256;
    }
    m.from.x /= pairs->count, m.from.y /= pairs->count;
    m.to.x /= pairs->count, m.to.y /= pairs->count;
    for (int i = 0; i < pairs->count; i++) {
        int32_t x = rid_point_x(pairs->from[i]) - rid_round(m.from.x, 8);
        int32_t y = rid_point_y(pairs->from[i]) - rid_round(m.from.y, 8);
        int32_t u = rid_point_x(pairs->to[i]) - rid_round(m.to.x, 8);
        int32_t v = rid_point_y(pairs->to[i]) - rid_round(m.to.y, 8);
        int32_t turn = rid_point_direction(pairs->to[i]) - rid_point_direction(pairs->from[i]);
        m.xx += x * x, m.xy += x * y, m.yy += y * y;
        m.ux += u * x, m.uy += u * y, m.vx += v * x, m.vy += v * y;
        m.turns.x += rid_cos(turn), m.turns.y += rid_sin(turn);
    }
    return m;
}

static int32_t near_rigid(int64_t numerator, int64_t determinant, int32_t rigid) {
    return rigid + rid_clamp((int32_t)(numerator * 4096 / determinant) - rigid, -LARGEST_STRAIN,
                             LARGEST_STRAIN);
}

void rid_fit_affine(rid_alignment *alignment) {
    moments m = moments_of(&alignment->pairs);
    int32_t turn = rid_atan2(m.vx - m.uy + ((m.turns.y * DIRECTION_WEIGHT) >> 14),
                             m.ux + m.vy + ((m.turns.x * DIRECTION_WEIGHT) >> 14));
    int32_t cos = rid_cos_fine(turn) >> 2, sin = rid_sin_fine(turn) >> 2;
    int64_t xx = m.xx + RIGIDITY, xy = m.xy, yy = m.yy + RIGIDITY, determinant = xx * yy - xy * xy;
    int64_t ux = m.ux + rid_round(RIGIDITY * cos, 12), uy = m.uy - rid_round(RIGIDITY * sin, 12);
    int64_t vx = m.vx + rid_round(RIGIDITY * sin, 12), vy = m.vy + rid_round(RIGIDITY * cos, 12);
    rid_affine affine = {.a = near_rigid(ux * yy - uy * xy, determinant, cos),
                         .b = near_rigid(uy * xx - ux * xy, determinant, -sin),
                         .c = near_rigid(vx * yy - vy * xy, determinant, sin),
                         .d = near_rigid(vy * xx - vx * xy, determinant, cos)};
    rid_vector moved = rid_affine_apply(&affine, m.from.x, m.from.y);
    affine.x = m.to.x - moved.x, affine.y = m.to.y - moved.y;
    alignment->affine = affine;
    alignment->turn = rid_round(rid_atan2(affine.c - affine.b, affine.a + affine.d), 8);
}

rid_affine rid_affine_invert(const rid_affine *m) {
    int32_t determinant = (m->a * m->d - m->b * m->c) >> 12;
    rid_affine inverse = {.a = m->d * 4096 / determinant,
                          .b = -m->b * 4096 / determinant,
                          .c = -m->c * 4096 / determinant,
                          .d = m->a * 4096 / determinant};
    rid_vector origin = rid_affine_apply(&inverse, m->x, m->y);
    inverse.x = -origin.x, inverse.y = -origin.y;
    return inverse;
}

static int32_t mix(int32_t a, int32_t b, int32_t share) {
    return a + (((b - a) * share) >> 8);
}

// Bilinear between the centres of the blocks, and constant beyond them.
static rid_vector shift_at(const rid_alignment *alignment, int32_t x, int32_t y) {
    if (alignment->shifts == NULL) {
        return (rid_vector){0, 0};
    }
    x = rid_clamp((x >> 3) - 128, 0, (alignment->columns - 1) * 256);
    y = rid_clamp((y >> 3) - 128, 0, (alignment->rows - 1) * 256);
    const rid_shift *top = alignment->shifts + (y >> 8) * alignment->columns + (x >> 8);
    x &= 255, y &= 255;
    const rid_shift *bottom = y > 0 ? top + alignment->columns : top;
    int right = x > 0;
    return (rid_vector){mix(mix(top->x, top[right].x, x), mix(bottom->x, bottom[right].x, x), y),
                        mix(mix(top->y, top[right].y, x), mix(bottom->y, bottom[right].y, x), y)};
}

rid_vector rid_warp(const rid_alignment *alignment, int32_t x, int32_t y) {
    rid_vector place = rid_affine_apply(&alignment->affine, x, y),
               shift = shift_at(alignment, x, y);
    return (rid_vector){place.x + shift.x, place.y + shift.y};
}

rid_vector rid_unwarp(const rid_alignment *alignment, const rid_affine *inverse, int32_t x,
                      int32_t y) {
    rid_vector place = rid_affine_apply(inverse, x, y);
    for (int step = 0; alignment->shifts != NULL && step < 2; step++) {
        rid_vector shift = shift_at(alignment, place.x, place.y);
        place = rid_affine_apply(inverse, x - shift.x, y - shift.y);
    }
    return place;
}

// The last point above y, or else the first. Points sort by y, which is their highest field.
static int last_point_above(const rid_point *points, int count, int32_t y) {
    rid_point least = rid_point_pack(0, rid_clamp(y, 0, 511), 0, 0);
    const rid_point *first = points;
    for (; count > 1; count -= count / 2) {
        first += first[count / 2] < least ? count / 2 : 0;
    }
    return (int)(first - points);
}

rid_partner rid_find_partner(rid_taken *taken, rid_vector place, int32_t direction,
                             const rid_point *points, int count) {
    int32_t x = rid_round(place.x, 8), y = rid_round(place.y, 8), least = PAIR_REACH * PAIR_REACH;
    int nearest = -1;
    for (int j = last_point_above(points, count, y - PAIR_REACH + 1);
         j < count && rid_point_y(points[j]) < y + PAIR_REACH; j++) {
        int32_t miss_x = rid_point_x(points[j]) - x;
        if ((uint32_t)(miss_x + PAIR_REACH) >= 2 * PAIR_REACH) {
            continue;
        }
        int32_t miss_y = rid_point_y(points[j]) - y, miss = miss_x * miss_x + miss_y * miss_y;
        if (miss < least && !(taken->bits[j / 32] >> (j % 32) & 1) &&
            rid_abs(rid_wrap(rid_point_direction(points[j]) - direction)) <= PAIR_TURN) {
            least = miss, nearest = j;
        }
    }
    if (nearest < 0) {
        return (rid_partner){0, 0};
    }
    taken->bits[nearest / 32] |= 1U << (nearest % 32);
    return (rid_partner){points[nearest], PAIR_REACH * PAIR_REACH - least};
}

void rid_pair_points(rid_alignment *alignment, const rid_probe *probe, const rid_map *map) {
    rid_taken taken = {{0}};
    rid_pairs *pairs = &alignment->pairs;
    pairs->count = 0;
    for (int i = 0; i < probe->point_count; i++) {
        rid_point from = probe->points[i];
        rid_partner partner = rid_find_partner(&taken, rid_warp_point(alignment, from),
                                               rid_point_direction(from) + alignment->turn,
                                               map->points, map->point_count);
        if (partner.nearness > 0) {
            pairs->from[pairs->count] = from;
            pairs->to[pairs->count++] = partner.point;
        }
    }
}

void rid_align(rid_alignment *alignment, const rid_probe *probe, const rid_map *map) {
    alignment->shifts = NULL;
    alignment->columns = probe->map.columns, alignment->rows = probe->map.rows;
    rid_fit_affine(alignment);
    for (int round = 0; round < 3; round++) {
        int before = alignment->pairs.count;
        rid_pair_points(alignment, probe, map);
        if (alignment->pairs.count > 0) {
            rid_fit_affine(alignment);
        }
        if (alignment->pairs.count <= before) {
            break;
        }
    }
}
