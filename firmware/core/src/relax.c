#include "relax.h"

#include <string.h>

#include "work.h"

enum { LARGEST_SHIFT = 32 * 256, FULL_TRUST = 8 /* a quality */, POINT_PULL = 64 /* Q8 */ };

// Q8: the share of a block's phase error that each pass corrects, against the pull of its
// neighbours. The first must keep up with the stretch; the last leaves the field stiff.
enum { FIRST_GAIN = 170, GAIN = 130, LAST_GAIN = 80 };

enum { UNSEEN, QUEUED, SETTLED };

typedef struct {
    rid_alignment *alignment;
    const rid_probe *probe;
    const rid_map *map;
    uint8_t *states;
    uint16_t *queue; // blocks as row << 8 | column, nearest to the points first
    int queued;
} field;

static void enqueue(field *f, int column, int row) {
    const rid_map *grid = &f->probe->map;
    if ((unsigned)column < (unsigned)grid->columns && (unsigned)row < (unsigned)grid->rows &&
        f->states[row * grid->columns + column] == UNSEEN) {
        f->states[row * grid->columns + column] = QUEUED;
        f->queue[f->queued++] = (uint16_t)(row << 8 | column);
    }
}

// Moves the block under each paired point by a Q8 share of the way to its partner.
static void pull_points(const field *f, int32_t share) {
    const rid_pairs *pairs = &f->alignment->pairs;
    for (int i = 0; i < pairs->count; i++) {
        int32_t x = rid_point_x(pairs->from[i]), y = rid_point_y(pairs->from[i]);
        rid_vector place = rid_affine_apply(&f->alignment->affine, x * 256, y * 256);
        rid_shift *shift =
            &f->alignment->shifts[y / RID_BLOCK * f->probe->map.columns + x / RID_BLOCK];
        int32_t miss_x = rid_point_x(pairs->to[i]) * 256 - place.x - shift->x;
        int32_t miss_y = rid_point_y(pairs->to[i]) * 256 - place.y - shift->y;
        shift->x = (int16_t)(shift->x + ((miss_x * share) >> 8));
        shift->y = (int16_t)(shift->y + ((miss_y * share) >> 8));
    }
}

// The mean shift of a block's settled neighbours, or else its own.
static rid_vector expected_shift(const field *f, int column, int row) {
    int columns = f->probe->map.columns, rows = f->probe->map.rows, i = row * columns + column;
    const int steps[4] = {column > 0 ? -1 : 0, column < columns - 1, row > 0 ? -columns : 0,
                          row < rows - 1 ? columns : 0};
    const rid_shift *shift = f->alignment->shifts + i;
    int32_t x = 0, y = 0, count = 0;
#pragma GCC unroll 4
    for (int side = 0; side < 4; side++) {
        if (f->states[i + steps[side]] == SETTLED) {
            x += shift[steps[side]].x, y += shift[steps[side]].y, count++;
        }
    }
    return count > 0 ? (rid_vector){x / count, y / count} : (rid_vector){shift->x, shift->y};
}

static void settle(const field *f, int column, int row, int32_t gain) {
    int i = row * f->probe->map.columns + column;
    rid_vector shift = expected_shift(f, column, row);
    rid_vector place = rid_affine_apply(&f->alignment->affine, (column * RID_BLOCK + 4) * 256,
                                        (row * RID_BLOCK + 4) * 256);
    rid_wave own = f->probe->centres[i];
    rid_wave other = rid_map_sample(f->map, place.x + shift.x, place.y + shift.y);
    int32_t trust = rid_min(rid_min(own.quality, other.quality), FULL_TRUST);
    if (trust > 0) {
        int32_t error = rid_phase_along(own, other.normal - f->alignment->turn) - other.phase;
        // The sine lets go of an error near half a turn, which could be either way. 41 is a radian.
        int32_t move = ((rid_sin(error) * 41 * trust / FULL_TRUST * gain) >> 14) / other.wavenumber;
        shift.x += (move * rid_cos(other.normal)) >> 14;
        shift.y += (move * rid_sin(other.normal)) >> 14;
    }
    f->alignment->shifts[i] =
        (rid_shift){(int16_t)rid_clamp(shift.x, -LARGEST_SHIFT, LARGEST_SHIFT - 1),
                    (int16_t)rid_clamp(shift.y, -LARGEST_SHIFT, LARGEST_SHIFT - 1)};
    f->states[i] = SETTLED;
}

rid_status rid_relax(rid_alignment *alignment, int passes, const rid_probe *probe,
                     const rid_map *map, rid_work *work) {
    size_t count = (size_t)probe->map.columns * (size_t)probe->map.rows;
    alignment->shifts = RID_TAKE(work, rid_shift, count);
    rid_work rest = *work;
    field f = {alignment, probe, map, RID_TAKE(&rest, uint8_t, count), NULL, 0};
    f.queue = RID_TAKE(&rest, uint16_t, count);
    if (f.queue == NULL) {
        return RID_NO_MEMORY;
    }
    memset(alignment->shifts, 0, count * sizeof(rid_shift));
    memset(f.states, UNSEEN, count);
    pull_points(&f, 160);
    for (int i = 0; i < alignment->pairs.count; i++) {
        rid_point point = alignment->pairs.from[i];
        enqueue(&f, rid_point_x(point) / RID_BLOCK, rid_point_y(point) / RID_BLOCK);
    }
    for (int pass = 0; pass < passes; pass++) {
        int32_t gain = pass == 0 ? FIRST_GAIN : pass + 1 < passes ? GAIN : LAST_GAIN;
        for (int i = 0; i < f.queued; i++) {
            int column = f.queue[i] & 255, row = f.queue[i] >> 8;
            settle(&f, column, row, gain);
            if (pass == 0) {
                enqueue(&f, column - 1, row), enqueue(&f, column + 1, row);
                enqueue(&f, column, row - 1), enqueue(&f, column, row + 1);
            }
        }
        if (pass % 2 == 1 && pass + 1 < passes) {
            rid_pair_points(alignment, probe, map);
        }
        if (pass + 1 < passes) {
            pull_points(&f, POINT_PULL);
        }
    }
    rid_pair_points(alignment, probe, map);
    return RID_OK;
}
