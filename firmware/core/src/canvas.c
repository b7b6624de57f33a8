#include "canvas.h"

// Moves a mean towards a value by a Q8 share.
static int32_t towards(int32_t mean, int32_t value, int32_t share) {
    return mean + rid_round((value - mean) * share, 8);
}

static void paint_block(rid_patch *patch, const rid_wave cells[4], rid_wave centre, int32_t shade,
                        int32_t turn) {
    int32_t weight = (centre.quality * centre.quality + 7) / 8;
    int32_t share = 256 * weight / (patch->weight + weight);
    int32_t before = patch->doubled / 2,
            bend = rid_wrap(2 * (centre.normal + turn) - patch->doubled);
    patch->doubled = (uint8_t)(patch->doubled + rid_round(bend * share, 8));
    int32_t normal = patch->doubled / 2, sign = rid_opposed(before, normal) ? -1 : 1;
    for (int cell = 0; cell < 4; cell++) {
        int32_t phase = rid_phase_along(cells[cell], normal - turn);
        patch->cos[cell] = (int8_t)towards(patch->cos[cell], rid_cos(phase) / 129, share);
        patch->sin[cell] = (int8_t)towards(sign * patch->sin[cell], rid_sin(phase) / 129, share);
    }
    patch->wavenumber =
        (uint8_t)towards(patch->wavenumber, 4 * (centre.wavenumber - rid_wavenumbers[0]), share);
    patch->quality = (uint8_t)towards(patch->quality, 16 * centre.quality, share);
    patch->shade = (int8_t)towards(patch->shade, shade, share);
    patch->weight = (uint8_t)rid_min(patch->weight + weight, 255);
}

// Samples the view for the cells of one block of the canvas. Gives the wave at its centre.
static rid_wave sample_block(rid_wave cells[4], const rid_map *view, rid_vector centre,
                             const rid_affine *inverse) {
    rid_wave wave = rid_map_sample(view, centre.x, centre.y);
    for (int cell = 0; wave.quality > 0 && cell < 4; cell++) {
        int32_t x = cell & 1 ? 1 : -1, y = cell & 2 ? 1 : -1; // times 2 pixels, from Q12 to Q8
        int32_t step_x = (inverse->a * x + inverse->b * y) / 8,
                step_y = (inverse->c * x + inverse->d * y) / 8;
        cells[cell] = rid_map_sample(view, centre.x + step_x, centre.y + step_y);
        if (cells[cell].quality == 0) {
            cells[cell] = wave;
            cells[cell].phase = (uint8_t)(wave.phase + rid_phase_step(wave, step_x, step_y));
        }
    }
    return wave;
}

void rid_canvas_paint(rid_canvas *canvas, const rid_map *view, const rid_alignment *alignment) {
    rid_affine inverse = rid_affine_invert(&alignment->affine);
    int32_t width = view->columns * RID_BLOCK * 256, height = view->rows * RID_BLOCK * 256;
    const int32_t slack = 16 * 256; // for the shifts
    for (int row = 0; row < RID_MAP_SIDE; row++) {
        for (int column = 0; column < RID_MAP_SIDE; column++) {
            int32_t x = (column * RID_BLOCK + 4) * 256, y = (row * RID_BLOCK + 4) * 256;
            rid_vector near = rid_affine_apply(&inverse, x, y);
            if (near.x < -slack || near.x > width + slack || near.y < -slack ||
                near.y > height + slack) {
                continue;
            }
            rid_wave cells[4];
            rid_vector place = rid_unwarp(alignment, &inverse, x, y);
            rid_wave centre = sample_block(cells, view, place, &inverse);
            if (centre.quality > 0) {
                paint_block(&canvas->patches[row][column], cells, centre,
                            rid_map_texture(view, place).shade, alignment->turn);
            }
        }
    }
}

static rid_block render_block(const rid_patch *patch) {
    rid_cells cells = {.shade = patch->shade};
    int32_t agreement = 0; // out of 512
    for (int cell = 0; cell < 4; cell++) {
        cells.phases[cell] = (uint8_t)rid_round(rid_atan2(patch->sin[cell], patch->cos[cell]), 8);
        agreement += rid_hypot(patch->cos[cell], patch->sin[cell]) + 1;
    }
    int32_t quality = rid_round(patch->quality * agreement, 13) + 1; // packing rounds it down
    cells.carrier =
        (rid_wave){0, patch->doubled / 2, (uint8_t)(rid_wavenumbers[0] + patch->wavenumber / 4),
                   (uint8_t)quality};
    return rid_block_pack(cells);
}

rid_window rid_canvas_render(rid_map *map, const rid_canvas *canvas, int32_t least_weight) {
    int left = RID_MAP_SIDE, top = RID_MAP_SIDE, right = 0, bottom = 0;
    map->columns = map->rows = RID_MAP_SIDE;
    map->point_count = 0;
    for (int row = 0; row < RID_MAP_SIDE; row++) {
        for (int column = 0; column < RID_MAP_SIDE; column++) {
            const rid_patch *patch = &canvas->patches[row][column];
            bool kept = patch->weight >= least_weight;
            map->blocks[row * RID_MAP_SIDE + column] = kept ? render_block(patch) : 0;
            if (kept) {
                left = rid_min(left, column), right = rid_max(right, column + 1);
                top = rid_min(top, row), bottom = row + 1;
            }
        }
    }
    return (rid_window){left, top, rid_max(right - left, 0), rid_max(bottom - top, 0)};
}
