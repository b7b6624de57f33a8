#include "points.h"

#include "normalise.h"
#include "rings.h"
#include "work.h"

enum {
    CANDIDATES_A_POINT = 3, // bounds the work on a frame of noise
    SHARPEST_BEND = 56,     // 79 degrees: beyond it, the sign of a phase is a guess
    CROWDING_REACH = 14,    // pixels
    LEAST_QUALITY = 6,
};

// One side of the walk round four cells: the change of phase, and the part of it that the carrier
// does not explain.
typedef struct {
    int32_t change, surplus;
} side;

// A cell's phase and the carrier's step to the next cell, both along a given normal.
typedef struct {
    int32_t phase, step_x, step_y;
} corner;

static inline corner corner_of(rid_wave wave, int32_t normal) {
    int32_t sign = rid_opposed(wave.normal, normal) ? -1 : 1;
    int32_t wavenumber = sign * wave.wavenumber * RID_CELL;
    return (corner){sign * wave.phase, wavenumber * rid_cos(wave.normal),
                    wavenumber * rid_sin(wave.normal)};
}

// Two walks that share a side must agree on it, even if their normals oppose. So the carrier is
// rounded alike for either sign, and made odd, which keeps the surplus off exactly half a turn.
static inline side side_of(int32_t change, int32_t steps) {
    int32_t carrier = (steps >> 15) | 1;
    int32_t surplus = rid_wrap(change - carrier);
    return (side){carrier + surplus, surplus};
}

// The mean normal round a place, turned to lie within a quarter turn of `near`.
static int32_t mean_normal(const rid_map *map, int32_t x, int32_t y, int32_t near) {
    int32_t bends = 0, weights = 1;
    for (int i = 0; i < 9; i++) {
        rid_wave wave =
            rid_map_sample(map, (x + 5 * (i % 3 - 1)) * 256, (y + 5 * (i / 3 - 1)) * 256);
        bends += 2 * wave.quality * rid_bend(wave.normal, near);
        weights += wave.quality;
    }
    return near + rid_round(bends / weights, 1);
}

// The point between cell (x, y) and the three after it, or 0.
static inline rid_point walk_round(const rid_map *map, int x, int y) {
    rid_wave waves[4] = {rid_map_cell(map, x, y), rid_map_cell(map, x + 1, y),
                         rid_map_cell(map, x, y + 1), rid_map_cell(map, x + 1, y + 1)};
    int32_t normal = waves[0].normal;
    corner a = corner_of(waves[0], normal), b = corner_of(waves[1], normal);
    corner c = corner_of(waves[2], normal), d = corner_of(waves[3], normal);
    side top = side_of(b.phase - a.phase, a.step_x + b.step_x);
    side bottom = side_of(d.phase - c.phase, c.step_x + d.step_x);
    side left = side_of(c.phase - a.phase, a.step_y + c.step_y);
    side right = side_of(d.phase - b.phase, b.step_y + d.step_y);
    int32_t winding = (top.change + right.change - bottom.change - left.change) / RID_TURN;
    if (rid_abs(winding) != 1) {
        return 0;
    }
    for (int i = 0; i < 4; i++) {
        if (waves[i].quality == 0 || rid_abs(rid_bend(waves[i].normal, normal)) > SHARPEST_BEND) {
            return 0;
        }
    }
    // The side nearer to the point takes more of the turn: 5 pixels for a whole one.
    int32_t shift_x = rid_round(winding * 5 * (right.surplus + left.surplus), 8);
    int32_t shift_y = rid_round(winding * -5 * (top.surplus + bottom.surplus), 8);
    int32_t point_x = RID_CELL * (x + 1) + rid_clamp(shift_x, -2, 2);
    int32_t point_y = RID_CELL * (y + 1) + rid_clamp(shift_y, -2, 2);
    int32_t direction =
        mean_normal(map, point_x, point_y, normal) + (winding < 0 ? RID_HALF_TURN : 0);
    rid_point point = rid_point_pack(point_x, point_y, direction, 0);
    rid_vector spiral = rid_fit_spiral(map, point);
    int32_t quality = rid_min(rid_hypot(spiral.x, spiral.y) / 56, 63);
    return quality >= LEAST_QUALITY ? point | (uint32_t)quality : 0;
}

static int find_candidates(rid_point *found, int most, const rid_map *map) {
    int count = 0;
    for (int y = 0; y < 2 * map->rows - 1; y++) {
        const rid_block *row = map->blocks + y / 2 * map->columns;
        for (int x = 0; x < 2 * map->columns - 1 && count < most; x++) {
            if (row[x / 2] != 0) {
                found[count] = walk_round(map, x, y);
                count += found[count] != 0;
            }
        }
    }
    return count;
}

// Q8. Noise, scars and creases make points in clusters. Candidates come nearly in order of y.
static int32_t crowding(const rid_point *found, int count, int i) {
    int32_t sum = 0, reach = CROWDING_REACH * CROWDING_REACH;
    for (int step = -1; step <= 1; step += 2) {
        for (int j = i + step; j >= 0 && j < count; j += step) {
            int32_t x = rid_point_x(found[j]) - rid_point_x(found[i]);
            int32_t y = rid_point_y(found[j]) - rid_point_y(found[i]);
            if (rid_abs(y) > CROWDING_REACH + RID_CELL) {
                break;
            }
            sum += rid_max(reach - x * x - y * y, 0);
        }
    }
    return sum * 256 / reach;
}

rid_status rid_find_points(rid_map *map, int most, rid_work work) {
    rid_point *found = RID_TAKE(&work, rid_point, CANDIDATES_A_POINT * most);
    uint64_t *ranked = RID_TAKE(&work, uint64_t, CANDIDATES_A_POINT *most);
    if (ranked == NULL) {
        return RID_NO_MEMORY;
    }
    int count = find_candidates(found, CANDIDATES_A_POINT * most, map);
    for (int i = 0; i < count; i++) {
        int32_t quality =
            rid_point_quality(found[i]) * 256 / (256 + crowding(found, count, i) * 3 / 10);
        ranked[i] = (uint64_t)(63 - quality) << 32 | (found[i] & ~63U) | (uint32_t)quality;
    }
    rid_sort(ranked, (size_t)count);
    map->point_count = rid_min(count, most);
    for (int i = 0; i < map->point_count; i++) {
        ranked[i] &= UINT32_MAX;
    }
    rid_sort(ranked, (size_t)map->point_count);
    for (int i = 0; i < map->point_count; i++) {
        map->points[i] = (rid_point)ranked[i];
    }
    return RID_OK;
}
