// Evidence from every cell of a relaxed alignment.
#include "evidence.h"
#include "work.h"

enum { GRADES = 3, CLASH = 64, CONFIRMED = 170, REFUTED = 90 /* Q8 mean cosines */ };

typedef struct {
    int columns, rows;
    rid_overlay *cells;
} grid;

static int grade(int32_t weight) {
    return (weight >= 7) + (weight >= 11);
}

static void lay_over(rid_detail *detail, const grid *g, const rid_alignment *alignment,
                     const rid_probe *probe, const rid_map *map) {
    int32_t cells[GRADES] = {0}, errors[GRADES] = {0}, clashes[GRADES] = {0};
    for (int y = 0, i = 0; y < g->rows; y++) {
        for (int x = 0; x < g->columns; x++, i++) {
            // The block's own shift serves its cells: they lie only 3 pixels from its centre.
            rid_shift shift = alignment->shifts[y / 2 * alignment->columns + x / 2];
            rid_vector place =
                rid_affine_apply(&alignment->affine, (4 * x + 2) * 256, (4 * y + 2) * 256);
            rid_wave other = rid_map_sample(map, place.x + shift.x, place.y + shift.y);
            rid_overlay cell =
                rid_overlay_of(rid_map_cell(&probe->map, x, y), other, alignment->turn);
            g->cells[i] = cell;
            if (cell.weight > 0) {
                int32_t error = rid_abs(cell.difference);
                cells[grade(cell.weight)]++;
                errors[grade(cell.weight)] += rid_min(error, CLASH);
                clashes[grade(cell.weight)] += error > CLASH;
            }
        }
    }
    for (int i = 0; i < GRADES; i++) {
        detail->cells[i] = rid_root_scale(cells[i]);
        detail->error[i] = (int16_t)(8 * (errors[i] + 24 * 16) / (cells[i] + 16));
        detail->clashes[i] = rid_root_scale(clashes[i] * 8);
    }
}

// Walks round squares of 8 pixels, so that a point found a little apart on both sides cancels.
static void count_vortices(rid_detail *detail, const grid *g) {
    int32_t vortices[GRADES] = {0};
    for (int y = 0; y + 2 < g->rows; y += 2) {
        for (int x = 0; x + 2 < g->columns; x += 2) {
            const rid_overlay *top = g->cells + y * g->columns + x, *bottom = top + 2 * g->columns;
            int32_t weight = rid_min(rid_min(top->weight, top[2].weight),
                                     rid_min(bottom->weight, bottom[2].weight));
            int32_t a = top->difference, b = rid_difference_along(top[2], top->normal);
            int32_t c = rid_difference_along(bottom[2], top->normal),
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
        int left = (rid_point_x(point) - 6) >> 2, top = (rid_point_y(point) - 6) >> 2;
        int32_t weight = 0, agreement = 0;
        for (int y = rid_max(top, 0); y < rid_min(top + 4, g->rows); y++) {
            for (int x = rid_max(left, 0); x < rid_min(left + 4, g->columns); x++) {
                rid_overlay cell = g->cells[y * g->columns + x];
                weight += cell.weight;
                agreement += cell.weight * rid_cos(cell.difference);
            }
        }
        if (weight >= 32) {
            agreement /= 64 * weight;
            int32_t quality = rid_point_quality(point) * weight / 128;
            confirmed += agreement > CONFIRMED;
            refuted += agreement < REFUTED;
            confirmed_quality += quality * rid_max(agreement - 128, 0);
            refuted_quality += quality * rid_max(160 - agreement, 0);
        }
    }
    detail->confirmed = rid_root_scale(confirmed * 64);
    detail->refuted = rid_root_scale(refuted * 64);
    detail->confirmed_quality = rid_root_scale(confirmed_quality / 32);
    detail->refuted_quality = rid_root_scale(refuted_quality / 32);
}

// Agreement counts for more where the ridges curve, and for less if it took much stretching.
static void weigh_shifts(rid_detail *detail, const grid *g, const rid_alignment *alignment) {
    int32_t blocks = 1, stretch = 0, strain = 0, roughness = 0, curved = 0;
    int columns = alignment->columns;
    for (int row = 1; row < alignment->rows - 1; row++) {
        for (int column = 1; column < columns - 1; column++) {
            const rid_overlay *cell = g->cells + 2 * (row * g->columns + column);
            const rid_shift *s = alignment->shifts + row * columns + column;
            if (cell->weight > 0) {
                blocks++;
                stretch += rid_abs(s->x) + rid_abs(s->y);
                strain += rid_abs(s[1].x - s[-1].x) + rid_abs(s[columns].y - s[-columns].y) +
                          rid_abs(s[1].y - s[-1].y + s[columns].x - s[-columns].x);
                roughness += rid_abs(s[1].x + s[-1].x + s[columns].x + s[-columns].x - 4 * s->x) +
                             rid_abs(s[1].y + s[-1].y + s[columns].y + s[-columns].y - 4 * s->y);
                int32_t curve =
                    rid_abs(rid_bend(cell[2].normal, cell[-2].normal)) +
                    rid_abs(rid_bend(cell[2 * g->columns].normal, cell[-2 * g->columns].normal));
                curved += (rid_min(curve, 32) * cell->weight * rid_cos(cell->difference)) >> 14;
            }
        }
    }
    detail->stretch = rid_root_scale(stretch / blocks);
    detail->strain = rid_root_scale(4 * strain / blocks);
    detail->roughness = rid_root_scale(8 * roughness / blocks);
    detail->curved_agreement = rid_root_scale(rid_max(curved, 0) / 16);
}

rid_status rid_weigh_detail(rid_detail *detail, const rid_alignment *alignment,
                            const rid_probe *probe, const rid_map *map, rid_work work) {
    grid g = {2 * probe->map.columns, 2 * probe->map.rows, NULL};
    g.cells = RID_TAKE(&work, rid_overlay, g.columns * g.rows);
    if (g.cells == NULL) {
        return RID_NO_MEMORY;
    }
    lay_over(detail, &g, alignment, probe, map);
    count_vortices(detail, &g);
    check_points(detail, &g, probe);
    weigh_shifts(detail, &g, alignment);
    return RID_OK;
}
