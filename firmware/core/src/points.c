#include "points.h"

#include "normalise.h"
#include "rings.h"
#include "work.h"

enum {
    CANDIDATES_A_POINT = 4, // bounds the work on a frame of noise
    SHARPEST_BEND = 56,     // 79 degrees: beyond it, the sign of a phase is a guess
    CROWDING_REACH = 14,    // pixels
    LEAST_QUALITY = 9,
};

// One side of the walk round four cells: the change of phase, and the part of it that the carrier
// does not explain.
typedef struct {
    int32_t change, surplus;
} side;

// A cell's phase, and the carrier's step to the next cell in Q14.
typedef struct {
    int32_t step_x, step_y;
    uint8_t phase, normal, quality;
} corner;

static inline corner along(corner c, int32_t normal) {
    if (rid_opposed(c.normal, normal)) {
        c.step_x = -c.step_x, c.step_y = -c.step_y, c.phase = (uint8_t)-c.phase;
    }
    return c;
}

// The upper or the lower cells of a row of blocks.
static void read_corners(corner *corners, const rid_map *map, int y) {
    const rid_block *blocks = map->blocks + y / 2 * map->columns;
    for (int column = 0; column < map->columns; column++, corners += 2) {
        rid_wave wave = rid_block_wave(blocks[column]);
        int32_t step_x = RID_CELL * wave.wavenumber * rid_cos(wave.normal);
        int32_t step_y = RID_CELL * wave.wavenumber * rid_sin(wave.normal);
        for (int x = 0; x < 2; x++) {
            int32_t phase = wave.phase + rid_block_detail(blocks[column], y % 2 * 2 + x) +
                            rid_round((x ? step_x : -step_x) + (y % 2 ? step_y : -step_y), 15);
            corners[x] = (corner){step_x, step_y, (uint8_t)phase, wave.normal, wave.quality};
        }
    }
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
static inline rid_point walk_round(const rid_map *map, int x, int y, const corner *upper,
                                   const corner *lower) {
    int32_t normal = upper->normal;
    corner a = upper[0], b = along(upper[1], normal), c = along(lower[0], normal),
           d = along(lower[1], normal);
    side top = side_of(b.phase - a.phase, a.step_x + b.step_x);
    side bottom = side_of(d.phase - c.phase, c.step_x + d.step_x);
    side left = side_of(c.phase - a.phase, a.step_y + c.step_y);
    side right = side_of(d.phase - b.phase, b.step_y + d.step_y);
    int32_t winding = (top.change + right.change - bottom.change - left.change) / RID_TURN;
    if (rid_abs(winding) != 1) {
        return 0;
    }
    const corner *others[3] = {upper + 1, lower, lower + 1};
    for (int i = 0; i < 3; i++) {
        if (others[i]->quality == 0 ||
            rid_abs(rid_bend(others[i]->normal, normal)) > SHARPEST_BEND) {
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

// `corners` has room for two rows of cells.
static int find_candidates(rid_point *found, int most, const rid_map *map, corner *corners) {
    int count = 0, width = 2 * map->columns;
    read_corners(corners, map, 0);
    for (int y = 0; y < 2 * map->rows - 1; y++) {
        corner *upper = corners + y % 2 * width, *lower = corners + (1 - y % 2) * width;
        read_corners(lower, map, y + 1);
        for (int x = 0; x < width - 1 && count < most; x++) {
            if (upper[x].quality != 0) {
                found[count] = walk_round(map, x, y, upper + x, lower + x);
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
    corner *corners = RID_TAKE(&work, corner, 4 * map->columns);
    uint64_t *ranked = RID_TAKE(&work, uint64_t, CANDIDATES_A_POINT *most);
    if (ranked == NULL) {
        return RID_NO_MEMORY;
    }
    int count = find_candidates(found, CANDIDATES_A_POINT * most, map, corners);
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
