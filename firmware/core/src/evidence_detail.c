// Evidence that only a relaxed alignment gives.
#include "evidence.h"

enum { GRADES = 3, CLASH = 64, CONFIRMED = 190, REFUTED = 110 /* Q8 mean cosines */ };

typedef struct {
    int columns, rows;
    const rid_overlay *blocks;
} grid;

static int grade(int32_t weight) {
    return (weight >= 7) + (weight >= 11);
}

static void weigh_errors(rid_detail *detail, const grid *g) {
    int32_t blocks[GRADES] = {0}, errors[GRADES] = {0}, clashes[GRADES] = {0};
    for (int i = 0; i < g->columns * g->rows; i++) {
        rid_overlay block = g->blocks[i];
        if (block.weight > 0) {
            int32_t error = rid_abs(block.difference);
            blocks[grade(block.weight)]++;
            errors[grade(block.weight)] += rid_min(error, CLASH);
            clashes[grade(block.weight)] += error > CLASH;
        }
    }
    for (int i = 0; i < GRADES; i++) {
        detail->blocks[i] = rid_root_scale(blocks[i] * 4);
        detail->error[i] = (int16_t)(8 * (errors[i] + 20 * 4) / (blocks[i] + 4));
        detail->clashes[i] = rid_root_scale(clashes[i] * 32);
    }
}

// Walks round each 2x2 blocks, so that a point found a little apart on both sides cancels.
static void count_vortices(rid_detail *detail, const grid *g) {
    int32_t vortices[GRADES] = {0};
    for (int row = 0; row + 1 < g->rows; row++) {
        for (int column = 0; column + 1 < g->columns; column++) {
            const rid_overlay *top = g->blocks + row * g->columns + column,
                              *bottom = top + g->columns;
            int32_t weight = rid_min(rid_min(top->weight, top[1].weight),
                                     rid_min(bottom->weight, bottom[1].weight));
            int32_t a = top->difference, b = rid_difference_along(top[1], top->normal);
            int32_t c = rid_difference_along(bottom[1], top->normal),
                    d = rid_difference_along(*bottom, top->normal);
            int32_t winding = rid_wrap(b - a) + rid_wrap(c - b) + rid_wrap(d - c) + rid_wrap(a - d);
            vortices[grade(weight)] += weight > 0 && winding != 0;
        }
    }
    for (int i = 0; i < GRADES; i++) {
        detail->vortices[i] = rid_root_scale(vortices[i] * 64);
    }
}

// The ridges round a point can bear it out even where the other side's point was missed.
static void check_points(rid_detail *detail, const grid *g, const rid_probe *probe) {
    int32_t confirmed = 0, confirmed_quality = 0, refuted = 0, refuted_quality = 0;
    for (int i = 0; i < probe->point_count; i++) {
        rid_point point = probe->points[i];
        int left = (rid_point_x(point) - 4) >> 3, top = (rid_point_y(point) - 4) >> 3;
        int32_t weight = 0, agreement = 0;
        for (int y = rid_max(top, 0); y < rid_min(top + 2, g->rows); y++) {
            for (int x = rid_max(left, 0); x < rid_min(left + 2, g->columns); x++) {
                rid_overlay block = g->blocks[y * g->columns + x];
                weight += block.weight;
                agreement += block.weight * rid_cos(block.difference);
            }
        }
        if (weight >= 8) {
            agreement /= 64 * weight;
            int32_t quality = rid_point_quality(point) * weight / 32;
            confirmed += agreement > CONFIRMED;
            refuted += agreement < REFUTED;
            confirmed_quality += quality * rid_max(agreement - 144, 0);
            refuted_quality += quality * rid_max(176 - agreement, 0);
        }
    }
    detail->confirmed = rid_root_scale(confirmed * 64);
    detail->refuted = rid_root_scale(refuted * 64);
    detail->confirmed_quality = rid_root_scale(confirmed_quality / 32);
    detail->refuted_quality = rid_root_scale(refuted_quality / 32);
}

// Agreement counts for more where the ridges curve, and for less if it took much stretching.
static void weigh_shifts(rid_detail *detail, const grid *g, const rid_shift *shifts) {
    int32_t blocks = 1, stretch = 0, strain = 0, roughness = 0, curved = 0;
    int columns = g->columns;
    for (int row = 1; row < g->rows - 1; row++) {
        for (int column = 1; column < columns - 1; column++) {
            const rid_overlay *block = g->blocks + row * columns + column;
            const rid_shift *s = shifts + row * columns + column;
            if (block->weight > 0) {
                blocks++;
                stretch += rid_abs(s->x) + rid_abs(s->y);
                strain += rid_abs(s[1].x - s[-1].x) + rid_abs(s[columns].y - s[-columns].y) +
                          rid_abs(s[1].y - s[-1].y + s[columns].x - s[-columns].x);
                roughness += rid_abs(s[1].x + s[-1].x + s[columns].x + s[-columns].x - 4 * s->x) +
                             rid_abs(s[1].y + s[-1].y + s[columns].y + s[-columns].y - 4 * s->y);
                int32_t curve = rid_abs(rid_bend(block[1].normal, block[-1].normal)) +
                                rid_abs(rid_bend(block[columns].normal, block[-columns].normal));
                curved += (rid_min(curve, 32) * block->weight * rid_cos(block->difference)) >> 14;
            }
        }
    }
    detail->stretch = rid_root_scale(stretch / blocks);
    detail->strain = rid_root_scale(4 * strain / blocks);
    detail->roughness = rid_root_scale(8 * roughness / blocks);
    detail->curved_agreement = rid_root_scale(rid_max(curved, 0) / 16);
}

void rid_weigh_detail(rid_detail *detail, const rid_overlay *overlays,
                      const rid_alignment *alignment, const rid_probe *probe) {
    grid g = {alignment->columns, alignment->rows, overlays};
    weigh_errors(detail, &g);
    count_vortices(detail, &g);
    check_points(detail, &g, probe);
    weigh_shifts(detail, &g, alignment->shifts);
}
