// Evidence from the blocks. For one finger, the difference of phase is smooth.
#include "evidence.h"

enum { BAD_BEND = 12, BREAK = 56, PRIOR = 32 /* weight that draws a mean of few blocks to 0 */ };

typedef struct {
    int32_t blocks, weight, other_quality;
    int32_t bend, bad_bends, agreement;
    rid_vector flow;
    int32_t own, other, own_squared, other_squared, product, gap; // of the wavenumbers
} sums;

static inline void add_block(sums *s, rid_wave own, rid_wave other, rid_overlay overlay,
                             int32_t turn) {
    int32_t weight = overlay.weight, bend = rid_abs(rid_bend(own.normal + turn, other.normal));
    s->blocks++, s->weight += weight;
    s->other_quality += other.quality;
    s->bend += weight * rid_min(bend, 2 * BAD_BEND);
    s->bad_bends += bend > BAD_BEND ? weight : 0;
    s->agreement += weight * rid_cos(overlay.difference);
    s->flow.x += rid_cos(2 * own.normal), s->flow.y += rid_sin(2 * own.normal);
    s->own += own.wavenumber, s->other += other.wavenumber;
    s->own_squared += own.wavenumber * own.wavenumber;
    s->other_squared += other.wavenumber * other.wavenumber;
    s->product += own.wavenumber * other.wavenumber;
    s->gap += weight * rid_abs(own.wavenumber - other.wavenumber);
}

static sums lay_over(rid_overlay *overlay, int step, const rid_alignment *alignment,
                     const rid_probe *probe, const rid_map *map) {
    sums s = {0};
    const rid_affine *affine = &alignment->affine;
    for (int row = 0; row < probe->map.rows; row += step) {
        rid_vector place = rid_affine_block(affine, 0, row);
        for (int column = 0; column < probe->map.columns; column += step, overlay++) {
            int i = row * probe->map.columns + column;
            rid_shift shift = alignment->shifts != NULL ? alignment->shifts[i] : (rid_shift){0, 0};
            rid_wave other = rid_map_sample(map, place.x + shift.x, place.y + shift.y);
            *overlay = rid_overlay_of(probe->centres[i], other, alignment->turn);
            if (overlay->weight > 0) {
                add_block(&s, probe->centres[i], other, *overlay, alignment->turn);
            }
            place = rid_affine_step(affine, place, step);
        }
    }
    return s;
}

typedef struct {
    int32_t weight, agreement, breaks;
} smoothness;

static inline void add_step(smoothness *s, rid_overlay here, rid_overlay there) {
    int32_t weight = rid_min(here.weight, there.weight);
    int32_t step = rid_wrap(rid_difference_along(there, here.normal) - here.difference);
    s->weight += weight;
    s->agreement += weight * rid_cos(step);
    s->breaks += rid_abs(step) > BREAK ? weight : 0;
}

// Compares the difference between blocks `lag` apart, from every `lag`-th column.
static smoothness smoothness_at(const rid_overlay *overlays, int columns, int rows, int lag) {
    smoothness s = {PRIOR, 0, 0};
    for (int row = 0; row < rows; row++) {
        for (int column = row % lag; column < columns; column += lag) {
            const rid_overlay *here = overlays + row * columns + column;
            if (here->weight > 0 && column + lag < columns) {
                add_step(&s, *here, here[lag]);
            }
            if (here->weight > 0 && row + lag < rows) {
                add_step(&s, *here, here[lag * columns]);
            }
        }
    }
    return s;
}

// Q8.
static int32_t wavenumber_correlation(const sums *s, int32_t blocks) {
    int32_t own = s->own_squared - s->own * s->own / blocks + blocks;
    int32_t other = s->other_squared - s->other * s->other / blocks + blocks;
    int32_t product = s->product - s->own * s->other / blocks;
    return product * 256 / (rid_sqrt((uint32_t)own) * rid_sqrt((uint32_t)other));
}

void rid_weigh_ridges(rid_ridge_evidence *evidence, rid_overlay *overlays, int step,
                      const rid_alignment *alignment, const rid_probe *probe, const rid_map *map) {
    int columns = (probe->map.columns + step - 1) / step,
        rows = (probe->map.rows + step - 1) / step;
    sums s = lay_over(overlays, step, alignment, probe, map);
    smoothness near = smoothness_at(overlays, columns, rows, 1);
    smoothness far = smoothness_at(overlays, columns, rows, 4 - step);
    int32_t blocks = rid_max(s.blocks, 1), weight = s.weight + PRIOR,
            contact = rid_max(probe->contact, 1);
    *evidence = (rid_ridge_evidence){
        .probe_size = rid_root_scale(contact),
        .probe_quality = (int16_t)(probe->quality * 16 / contact),
        .overlap_size = rid_root_scale(s.blocks * step * step),
        .overlap_share = (int16_t)(s.blocks * step * step * 256 / contact),
        .overlap_weight = rid_root_scale(s.weight * step * step),
        .wavenumber = (int16_t)(s.own * 8 / blocks),
        .other_quality = (int16_t)(s.other_quality * 16 / blocks),
        .bend_error = (int16_t)(s.bend * 32 / weight),
        .bad_bends = rid_root_scale(s.bad_bends),
        .variety = rid_root_scale(rid_max(1024 - rid_hypot(s.flow.x, s.flow.y) / (16 * blocks), 0)),
        .wavenumber_error = (int16_t)(s.gap * 32 / weight),
        .wavenumber_bias = (int16_t)(rid_abs(s.own - s.other) * 32 / blocks),
        .wavenumber_correlation = (int16_t)wavenumber_correlation(&s, blocks),
        .phase_agreement = (int16_t)(s.agreement / (64 * weight)),
        .near_agreement = (int16_t)(near.agreement / (32 * near.weight)),
        .near_breaks = rid_root_scale(near.breaks),
        .far_agreement = (int16_t)(far.agreement / (32 * far.weight)),
        .far_breaks = rid_root_scale(far.breaks),
    };
}
