#include "ridges.h"

#include "dsp.h"
#include "flow.h"
#include "plane.h"
#include "work.h"

enum {
    USUAL_WAVENUMBER = 38, // of the middle band; the others lie 10 to either side
    BAND_REACH = 5,
    LEAST_QUALITY = 2, // noise alone reaches this
};

typedef struct {
    const rid_image *image;
    rid_flow *flow;
    int columns; // of cells
} field;

// The complex amplitude of a cell's ridges, in Q4, along half of its doubled normal.
static rid_vector filter(const field *f, int x, int y, int band) {
    int32_t turn = rid_round(f->flow[y * f->columns + x].doubled, 3);
    int32_t kernel = band * RID_GABOR_ORIENTATIONS + turn % RID_GABOR_ORIENTATIONS;
    const int8_t *corner = f->image->pixels + RID_CELL * ((y - 1) * f->image->stride + x - 1);
    rid_vector sum =
        rid_gabor(corner, f->image->stride, rid_gabor_taps + kernel * 2 * RID_GABOR_TAPS);
    // Rounding up to half a turn gave the first kernel, whose normal is the opposite one.
    return (rid_vector){sum.x >> 10, (turn == RID_GABOR_ORIENTATIONS ? -sum.y : sum.y) >> 10};
}

// Tries every band on one cell of every second block, and leaves a rough wavenumber in `guesses`.
static void guess_wavenumbers(int32_t *guesses, int32_t *energies, const field *f,
                              const rid_map *map) {
    for (int row = 0, i = 0; row < map->rows; row++) {
        for (int column = 0; column < map->columns; column++, i++) {
            guesses[i] = energies[i] = 0;
            for (int band = 0; band < RID_GABOR_BANDS && (row + column) % 2 == 0; band++) {
                rid_vector z = filter(f, rid_max(2 * column, 1), rid_max(2 * row, 1), band);
                int32_t energy = (z.x * z.x + z.y * z.y) >> 8;
                guesses[i] += energy * (band - 1), energies[i] += energy;
            }
        }
    }
    rid_smooth(guesses, map->columns, map->rows, 4);
    rid_smooth(energies, map->columns, map->rows, 4);
    for (int i = 0; i < map->columns * map->rows; i++) {
        // The bands overlap, so the balance of their energies understates the change.
        guesses[i] = rid_clamp(USUAL_WAVENUMBER + 24 * guesses[i] / (energies[i] + 1), 26, 54);
    }
}

static rid_cells filter_block(const field *f, int column, int row, int32_t wavenumber) {
    int band = (wavenumber >= USUAL_WAVENUMBER - BAND_REACH) +
               (wavenumber > USUAL_WAVENUMBER + BAND_REACH);
    rid_vector doubled = {0, 0};
    int32_t contact = 0, amplitude = 0, coherence = 0, normals[4];
    uint8_t phases[4];
    for (int cell = 0; cell < 4; cell++) {
        int x = 2 * column + (cell & 1), y = 2 * row + (cell >> 1);
        rid_flow flow = f->flow[y * f->columns + x];
        rid_vector z = filter(f, x, y, band);
        phases[cell] = (uint8_t)rid_round(rid_atan2(z.y, z.x), 8);
        normals[cell] = flow.doubled / 2;
        doubled.x += rid_cos(flow.doubled), doubled.y += rid_sin(flow.doubled);
        amplitude += rid_hypot(z.x, z.y);
        coherence += flow.coherence;
        contact += f->image->contact[y * f->columns + x];
    }
    // Half of it rests on coherence. A pure wave, whose amplitude is 1.4 times its RMS, gives 17.
    int32_t quality =
        amplitude * (256 + rid_sqrt((uint32_t)coherence * 64)) / (RID_IMAGE_RMS * 2600);
    rid_wave wave = {
        .normal = (uint8_t)(rid_atan2(doubled.y, doubled.x) >> 9),
        .wavenumber = (uint8_t)wavenumber,
        .quality =
            (uint8_t)(contact > 2 && quality >= LEAST_QUALITY ? rid_min(quality, RID_BEST_QUALITY)
                                                              : 0),
    };
    rid_cells cells = {.carrier = wave, .shade = f->image->shades[row * f->columns / 2 + column]};
    for (int cell = 0; cell < 4; cell++) {
        cells.phases[cell] =
            (uint8_t)(rid_opposed(normals[cell], wave.normal) ? -phases[cell] : phases[cell]);
    }
    return cells;
}

// How fast the phase moves inside a block, in Q3 steps a pixel.
static int32_t measured_wavenumber(const rid_cells *cells) {
    rid_wave wave = cells->carrier;
    const uint8_t *phases = cells->phases;
    int32_t step_x = rid_phase_step(wave, RID_CELL * 256, 0);
    int32_t step_y = rid_phase_step(wave, 0, RID_CELL * 256);
    int32_t x = rid_wrap(phases[1] - phases[0] - step_x) + rid_wrap(phases[3] - phases[2] - step_x);
    int32_t y = rid_wrap(phases[2] - phases[0] - step_y) + rid_wrap(phases[3] - phases[1] - step_y);
    return 8 * wave.wavenumber + rid_round(x * rid_cos(wave.normal) + y * rid_sin(wave.normal), 14);
}

// Packs the blocks, each with the wavenumber that it and its neighbours measure.
static void pack_blocks(const rid_map *map, rid_cells *cells, int32_t *sums, int32_t *weights) {
    int count = map->columns * map->rows;
    for (int i = 0; i < count; i++) {
        weights[i] = 16 * cells[i].carrier.quality * cells[i].carrier.quality;
        sums[i] = weights[i] * measured_wavenumber(&cells[i]);
    }
    rid_smooth(sums, map->columns, map->rows, 1);
    rid_smooth(weights, map->columns, map->rows, 1);
    for (int i = 0; i < count; i++) {
        cells[i].carrier.wavenumber = (uint8_t)rid_max(sums[i] / rid_max(weights[i], 1) >> 3, 0);
        map->blocks[i] = rid_block_pack(cells[i]);
    }
}

rid_status rid_find_ridges(rid_map *map, const rid_image *image, rid_work work) {
    map->columns = image->width / RID_BLOCK;
    map->rows = image->height / RID_BLOCK;
    int count = map->columns * map->rows;
    field f = {image, RID_TAKE(&work, rid_flow, 4 * count), 2 * map->columns};
    rid_status status = rid_find_flow(f.flow, image, work);
    rid_cells *cells = RID_TAKE(&work, rid_cells, count);
    int32_t *wavenumbers = RID_TAKE(&work, int32_t, count),
            *weights = RID_TAKE(&work, int32_t, count);
    if (status != RID_OK || weights == NULL) {
        return RID_NO_MEMORY;
    }
    guess_wavenumbers(wavenumbers, weights, &f, map);
    for (int row = 0, i = 0; row < map->rows; row++) {
        for (int column = 0; column < map->columns; column++, i++) {
            cells[i] = filter_block(&f, column, row, wavenumbers[i]);
        }
    }
    pack_blocks(map, cells, wavenumbers, weights);
    return RID_OK;
}
