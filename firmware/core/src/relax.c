#include "relax.h"

#include <string.h>

#include "stretch.h"
#include "work.h"

enum {
    FIRST_REACH = 30,   // blocks; each round follows the ridges three times as far
    FULL_TRUST = 10,    // a quality
    SHARPEST_BEND = 24, // 34 degrees: beyond it, the phases are not of the same ridges
    FULL_POINT = 25,    // a point's quality
    LEVELLING_PASSES = 24,
};

// Q8: the share of a block's phase error that a pass corrects. Following must keep up with the
// stretch; settling leaves the field stiff.
enum { FOLLOWING_GAIN = 256, SETTLING_GAIN = 120 };

// What the ridges at one block add to the smooth stretch.
typedef struct {
    rid_shift shift;
    uint16_t weight; // 0 until it is visited
} lead;

typedef struct {
    rid_alignment *alignment;
    const rid_probe *probe;
    const rid_map *map;
    int blocks;
    uint16_t *order; // blocks as row << 8 | column, nearest to the seed first
    lead *leads;     // with a border of one block
    rid_clue *clues; // one for each block, and then two for each pair
} field;

static lead *lead_at(const field *f, int column, int row) {
    return f->leads + (row + 1) * (f->alignment->columns + 2) + column + 1;
}

static void forget_leads(const field *f) {
    size_t count = (size_t)((f->alignment->columns + 2) * (f->alignment->rows + 2));
    memset(f->leads, 0, count * sizeof(lead));
}

// Q8 pixels from where a pair's point lies to its partner.
static rid_vector miss_of(const rid_alignment *alignment, int pair) {
    rid_vector place = rid_warp_point(alignment, alignment->pairs.from[pair]);
    rid_point to = alignment->pairs.to[pair];
    return (rid_vector){rid_point_x(to) * 256 - place.x, rid_point_y(to) * 256 - place.y};
}

static int32_t quality_of(const rid_pairs *pairs, int pair) {
    return rid_min(rid_point_quality(pairs->from[pair]), rid_point_quality(pairs->to[pair]));
}

// A good point that is close to its partner.
static rid_point choose_seed(const rid_alignment *alignment, rid_start start) {
    const rid_pairs *pairs = &alignment->pairs;
    rid_vector sum = {0, 0};
    for (int i = 0; i < pairs->count; i++) {
        sum.x += rid_point_x(pairs->from[i]), sum.y += rid_point_y(pairs->from[i]);
    }
    rid_point seed = 0;
    int32_t best = INT32_MIN;
    for (int i = 0; i < pairs->count; i++) {
        rid_point point = pairs->from[i];
        rid_vector miss = miss_of(alignment, i);
        int32_t remoteness = rid_hypot(rid_point_x(point) - sum.x / pairs->count,
                                       rid_point_y(point) - sum.y / pairs->count);
        int32_t merit = 10 * quality_of(pairs, i) +
                        (start == RID_AT_THEIR_EDGE ? 2 : -3) * remoteness -
                        rid_hypot(miss.x, miss.y) / 13;
        if (merit > best) {
            best = merit, seed = point;
        }
    }
    return seed;
}

// Square rings, each side from its middle outwards, so that a block follows its inner neighbours.
static void put_in_order(const field *f, rid_point seed) {
    unsigned columns = (unsigned)f->alignment->columns, rows = (unsigned)f->alignment->rows;
    int x = rid_min(rid_point_x(seed) / RID_BLOCK, (int)columns - 1);
    int y = rid_min(rid_point_y(seed) / RID_BLOCK, (int)rows - 1), count = 0;
    f->order[count++] = (uint16_t)(y << 8 | x);
    for (int ring = 1; count < f->blocks; ring++) {
        for (int step = 0; step < 2 * ring; step++) {
            int u = ring, v = step % 2 ? (step + 1) / 2 : -step / 2;
#pragma GCC unroll 4
            for (int side = 0; side < 4; side++) {
                if ((unsigned)(x + u) < columns && (unsigned)(y + v) < rows) {
                    f->order[count++] = (uint16_t)((y + v) << 8 | (x + u));
                }
                int turned = -v;
                v = u, u = turned;
            }
        }
    }
}

// The weighted mean of the four neighbours' leads.
static rid_vector expected_shift(const lead *here, int stride) {
    const lead *near[4] = {here - 1, here + 1, here - stride, here + stride};
    int32_t x = 0, y = 0, weight = 0;
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        x += near[i]->weight * near[i]->shift.x, y += near[i]->weight * near[i]->shift.y;
        weight += near[i]->weight;
    }
    return weight > 0 ? (rid_vector){x / weight, y / weight} : (rid_vector){0, 0};
}

// Moves one block along the normal, from where its neighbours lead, and leaves its clue.
static inline void follow(const field *f, int column, int row, int32_t gain) {
    const rid_alignment *alignment = f->alignment;
    int i = row * alignment->columns + column;
    lead *here = lead_at(f, column, row);
    rid_vector extra = expected_shift(here, alignment->columns + 2);
    rid_vector shift = {alignment->shifts[i].x + extra.x, alignment->shifts[i].y + extra.y};
    rid_vector place = rid_affine_block(&alignment->affine, column, row);
    rid_wave own = f->probe->centres[i];
    rid_wave other = rid_map_sample(f->map, place.x + shift.x, place.y + shift.y);
    int32_t trust = rid_min(rid_min(own.quality, other.quality), FULL_TRUST), sureness = 0;
    f->clues[i] = (rid_clue){0};
    if (trust > 0 &&
        rid_abs(rid_bend(own.normal + alignment->turn, other.normal)) <= SHARPEST_BEND) {
        int32_t error =
            rid_wrap(rid_phase_along(own, other.normal - alignment->turn) - other.phase);
        int32_t gap = error * 256 / other.wavenumber; // Q8 pixels
        int32_t cos = rid_cos(other.normal), sin = rid_sin(other.normal);
        // An error near half a turn could be either way, and is let go.
        int32_t share = gain * trust / FULL_TRUST * rid_min(16384 + rid_cos(error), 16384) >> 14;
        extra.x += (gap * share >> 8) * cos >> 14, extra.y += (gap * share >> 8) * sin >> 14;
        sureness = trust * 9 * rid_cos(error / 2) >> 14; // Q7
        int32_t along = ((shift.x * cos + shift.y * sin) >> 14) + gap;
        f->clues[i] = (rid_clue){
            (uint8_t)column, (uint8_t)row, (int8_t)rid_round(sureness * cos, 14),
            (int8_t)rid_round(sureness * sin, 14), (int16_t)rid_round(sureness * along, 11)};
    }
    *here = (lead){{(int16_t)rid_clamp(extra.x, -RID_LARGEST_SHIFT, RID_LARGEST_SHIFT - 1),
                    (int16_t)rid_clamp(extra.y, -RID_LARGEST_SHIFT, RID_LARGEST_SHIFT - 1)},
                   (uint16_t)(5 + (sureness * sureness >> 5))};
}

static void follow_all(const field *f, int count, int32_t gain) {
    for (int i = 0; i < count; i++) {
        follow(f, f->order[i] & 255, f->order[i] >> 8, gain);
    }
}

// The ridges tell only the shift across them. The points tell the rest, and are doubted if far off.
static int add_pairs(rid_clue *clues, const rid_alignment *alignment) {
    for (int i = 0; i < alignment->pairs.count; i++) {
        rid_point point = alignment->pairs.from[i];
        uint8_t column = (uint8_t)(rid_point_x(point) / RID_BLOCK),
                row = (uint8_t)(rid_point_y(point) / RID_BLOCK);
        rid_shift shift = alignment->shifts[row * alignment->columns + column];
        rid_vector miss = miss_of(alignment, i);
        int32_t far = rid_min(rid_hypot(miss.x, miss.y) >> 6, 256); // Q2
        int32_t quality = rid_min(quality_of(&alignment->pairs, i), FULL_POINT);
        int8_t sureness =
            (int8_t)rid_sqrt((uint32_t)(4096 * 192 / FULL_POINT * quality / (192 + far * far)));
        *clues++ = (rid_clue){column, row, sureness, 0,
                              (int16_t)rid_round(sureness * (shift.x + miss.x), 11)};
        *clues++ = (rid_clue){column, row, 0, sureness,
                              (int16_t)rid_round(sureness * (shift.y + miss.y), 11)};
    }
    return 2 * alignment->pairs.count;
}

// Each round follows the ridges further, from the stretch that the last one fitted.
static rid_status find_stretch(const field *f, rid_work work) {
    rid_alignment *alignment = f->alignment;
    for (int reach = FIRST_REACH, degree = 2;; reach *= 3, degree = 3) {
        reach = 4 * reach > 3 * f->blocks ? f->blocks : reach;
        forget_leads(f);
        follow_all(f, reach, FOLLOWING_GAIN);
        int count = f->blocks + add_pairs(f->clues + f->blocks, alignment);
        if (rid_fit_stretch(alignment, f->clues, count, degree, work) != RID_OK) {
            return RID_NO_MEMORY;
        }
        rid_pair_points(alignment, f->probe, f->map);
        if (reach == f->blocks) {
            return RID_OK;
        }
    }
}

// Adds what is too local for the smooth stretch.
static void settle(const field *f) {
    forget_leads(f);
    follow_all(f, f->blocks, SETTLING_GAIN);
    rid_shift *shift = f->alignment->shifts;
    for (int row = 0; row < f->alignment->rows; row++) {
        for (int column = 0; column < f->alignment->columns; column++, shift++) {
            rid_shift extra = lead_at(f, column, row)->shift;
            *shift = (rid_shift){(int16_t)(shift->x + extra.x), (int16_t)(shift->y + extra.y)};
        }
    }
}

rid_status rid_relax(rid_alignment *alignment, rid_start start, const rid_probe *probe,
                     const rid_map *map, rid_work *work) {
    field f = {alignment, probe, map, .blocks = alignment->columns * alignment->rows};
    alignment->shifts = RID_TAKE(work, rid_shift, f.blocks);
    rid_work rest = *work;
    f.order = RID_TAKE(&rest, uint16_t, f.blocks);
    f.leads = RID_TAKE(&rest, lead, (alignment->columns + 2) * (alignment->rows + 2));
    f.clues = RID_TAKE(&rest, rid_clue, f.blocks + 2 * RID_PROBE_POINTS);
    if (f.clues == NULL) {
        return RID_NO_MEMORY;
    }
    memset(alignment->shifts, 0, (size_t)f.blocks * sizeof(rid_shift));
    memset(f.clues, 0, (size_t)f.blocks * sizeof(rid_clue));
    put_in_order(&f, choose_seed(alignment, start));
    if (find_stretch(&f, rest) != RID_OK) {
        return RID_NO_MEMORY;
    }
    settle(&f);
    rid_pair_points(alignment, probe, map);
    return RID_OK;
}

static void level_block(const rid_alignment *alignment, int i) {
    int columns = alignment->columns, column = i % columns, row = i / columns;
    rid_shift *here = alignment->shifts + i;
    rid_shift a = here[column > 0 ? -1 : 0], b = here[column < columns - 1];
    rid_shift c = here[row > 0 ? -columns : 0], d = here[row < alignment->rows - 1 ? columns : 0];
    *here =
        (rid_shift){(int16_t)((a.x + b.x + c.x + d.x) / 4), (int16_t)((a.y + b.y + c.y + d.y) / 4)};
}

rid_status rid_level_off(rid_alignment *alignment, const rid_probe *probe, const rid_map *map,
                         rid_work work) {
    int blocks = alignment->columns * alignment->rows, count = 0;
    uint16_t *beyond = RID_TAKE(&work, uint16_t, blocks);
    if (beyond == NULL) {
        return RID_NO_MEMORY;
    }
    for (int i = 0; i < blocks; i++) {
        rid_vector place =
            rid_warp_block(alignment, i % alignment->columns, i / alignment->columns);
        if (probe->centres[i].quality == 0 || rid_map_sample(map, place.x, place.y).quality == 0) {
            beyond[count++] = (uint16_t)i;
        }
    }
    for (int pass = 0; pass < LEVELLING_PASSES; pass++) {
        for (int i = 0; i < count; i++) {
            level_block(alignment, beyond[pass % 2 ? count - 1 - i : i]);
        }
    }
    return RID_OK;
}
