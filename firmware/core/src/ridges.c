#include "ridges.h"

#include "dsp.h"
#include "plane.h"
#include "work.h"

enum {
    USUAL_WAVENUMBER = 38, // that of the Gabor filters
    LEAST_QUALITY = 2,     // noise alone reaches this
};

// The gradient tensor of each cell: its doubled angle as a vector, and its trace.
typedef struct {
    int columns, rows;
    int32_t *x, *y, *energy;
} tensors;

// Sums the gradients of one row of pixels into a row of cells. A gradient is under 2^11, so a
// cell's sums stay under 2^27.
static void add_gradients(int32_t *restrict xx, int32_t *restrict yy, int32_t *restrict xy,
                          const int8_t *row, int stride, int cells) {
    const int8_t *above = row - stride, *below = row + stride;
    int32_t left_sum = above[-1] + 3 * row[-1] + below[-1], left_rise = below[-1] - above[-1];
    int32_t sum = above[0] + 3 * row[0] + below[0], rise = below[0] - above[0];
    for (int cell = 0; cell < cells; cell++, above += 4, row += 4, below += 4) {
        int32_t cell_xx = xx[cell], cell_yy = yy[cell], cell_xy = xy[cell];
#pragma GCC unroll 4
        for (int x = 1; x <= RID_CELL; x++) {
            int32_t right_sum = above[x] + 3 * row[x] + below[x], right_rise = below[x] - above[x];
            int32_t dx = right_sum - left_sum, dy = left_rise + 3 * rise + right_rise;
            cell_xx += dx * dx, cell_yy += dy * dy, cell_xy += dx * dy;
            left_sum = sum, sum = right_sum;
            left_rise = rise, rise = right_rise;
        }
        xx[cell] = cell_xx, yy[cell] = cell_yy, xy[cell] = cell_xy;
    }
}

static void measure_tensors(const tensors *cells, const rid_image *image) {
    int count = cells->columns * cells->rows;
    for (int i = 0; i < count; i++) {
        cells->x[i] = cells->y[i] = cells->energy[i] = 0;
    }
    // The outermost rows would see the margin as a ridge.
    for (int y = 1; y < image->height - 1; y++) {
        int first = y / RID_CELL * cells->columns;
        add_gradients(cells->x + first, cells->energy + first, cells->y + first,
                      image->pixels + y * image->stride, image->stride, cells->columns);
    }
    for (int i = 0; i < count; i++) {
        int32_t xx = cells->x[i] >> 6, yy = cells->energy[i] >> 6;
        cells->x[i] = xx - yy;
        cells->y[i] >>= 5;
        cells->energy[i] = xx + yy;
    }
    rid_smooth(cells->x, cells->columns, cells->rows, 3);
    rid_smooth(cells->y, cells->columns, cells->rows, 3);
    rid_smooth(cells->energy, cells->columns, cells->rows, 3);
}

// Filters the four cells of a block. The wavenumber is left to find_wavenumbers.
static rid_block filter_block(const tensors *cells, const rid_image *image, int column, int row) {
    rid_vector doubled = {0, 0}, responses[4];
    int32_t energy = 0, contact = 0, amplitude = 0, normals[4];
    for (int cell = 0; cell < 4; cell++) {
        int x = 2 * column + (cell & 1), y = 2 * row + (cell >> 1), i = y * cells->columns + x;
        int32_t filter =
            rid_round(rid_atan2(cells->y[i], cells->x[i]), 11) % RID_GABOR_ORIENTATIONS;
        const int8_t *corner =
            image->pixels + (y - 1) * RID_CELL * image->stride + (x - 1) * RID_CELL;
        responses[cell] =
            rid_gabor(corner, image->stride, rid_gabor_taps + filter * 2 * RID_GABOR_TAPS);
        normals[cell] = filter * RID_HALF_TURN / RID_GABOR_ORIENTATIONS;
        amplitude += rid_hypot(responses[cell].x >> 10, responses[cell].y >> 10); // Q6 in all
        doubled.x += cells->x[i], doubled.y += cells->y[i];
        energy += cells->energy[i];
        contact += image->contact[i];
    }
    int32_t coherence = rid_hypot(doubled.x, doubled.y) * 128 / (energy / 2 + 1); // Q8
    // A pure wave has an amplitude of 1.4 times its RMS.
    int32_t quality = amplitude * rid_sqrt((uint32_t)coherence * 256) / (RID_IMAGE_RMS * 1300);
    rid_wave wave = {
        .normal = (uint8_t)(rid_round(rid_atan2(doubled.y, doubled.x), 9) % RID_HALF_TURN),
        .wavenumber = USUAL_WAVENUMBER,
        .quality =
            (uint8_t)(contact > 2 && quality >= LEAST_QUALITY ? rid_min(quality, RID_BEST_QUALITY)
                                                              : 0),
    };
    uint8_t phases[4];
    for (int cell = 0; cell < 4; cell++) {
        int32_t phase = rid_round(rid_atan2(responses[cell].y, responses[cell].x), 8);
        phases[cell] = (uint8_t)(rid_opposed(normals[cell], wave.normal) ? -phase : phase);
    }
    return rid_block_pack(wave, phases);
}

// How much faster than its wavenumber says the phase moves inside a block, in Q3 steps a pixel.
static int32_t wavenumber_error(rid_block block) {
    rid_wave wave = rid_block_wave(block, 0);
    int32_t step_x = rid_phase_step(wave, RID_CELL * 256, 0);
    int32_t step_y = rid_phase_step(wave, 0, RID_CELL * 256);
    int32_t right = rid_block_wave(block, 1).phase, below = rid_block_wave(block, 2).phase;
    int32_t across = rid_block_wave(block, 3).phase;
    int32_t x = rid_wrap(right - wave.phase - step_x) + rid_wrap(across - below - step_x);
    int32_t y = rid_wrap(below - wave.phase - step_y) + rid_wrap(across - right - step_y);
    return rid_round(x * rid_cos(wave.normal) + y * rid_sin(wave.normal), 14);
}

static void find_wavenumbers(const rid_map *map, int32_t *errors, int32_t *weights) {
    int count = map->columns * map->rows;
    for (int i = 0; i < count; i++) {
        int32_t quality = rid_block_quality(map->blocks[i]);
        weights[i] = 16 * quality * quality;
        errors[i] = weights[i] * wavenumber_error(map->blocks[i]);
    }
    rid_smooth(errors, map->columns, map->rows, 1);
    rid_smooth(weights, map->columns, map->rows, 1);
    for (int i = 0; i < count; i++) {
        uint8_t phases[4];
        for (int cell = 0; cell < 4; cell++) {
            phases[cell] = rid_block_wave(map->blocks[i], cell).phase;
        }
        rid_wave wave = rid_block_wave(map->blocks[i], 0);
        wave.wavenumber =
            (uint8_t)rid_max(USUAL_WAVENUMBER + rid_round(errors[i] / (weights[i] + 1), 3), 0);
        map->blocks[i] = rid_block_pack(wave, phases);
    }
}

rid_status rid_find_ridges(rid_map *map, const rid_image *image, rid_work work) {
    tensors cells = {.columns = image->width / RID_CELL, .rows = image->height / RID_CELL};
    cells.x = RID_TAKE(&work, int32_t, cells.columns *cells.rows);
    cells.y = RID_TAKE(&work, int32_t, cells.columns *cells.rows);
    cells.energy = RID_TAKE(&work, int32_t, cells.columns *cells.rows);
    if (cells.energy == NULL) {
        return RID_NO_MEMORY;
    }
    measure_tensors(&cells, image);
    map->columns = image->width / RID_BLOCK;
    map->rows = image->height / RID_BLOCK;
    for (int row = 0; row < map->rows; row++) {
        for (int column = 0; column < map->columns; column++) {
            map->blocks[row * map->columns + column] = filter_block(&cells, image, column, row);
        }
    }
    find_wavenumbers(map, cells.x, cells.y);
    return RID_OK;
}
