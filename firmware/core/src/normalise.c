#include "normalise.h"

#include <string.h>

#include "dsp.h"
#include "plane.h"
#include "work.h"

enum {
    LOWEST_DPI = 250,
    HIGHEST_DPI = 800, // three taps would alias beyond this
    SMALLEST_SIDE = 16,
    CONTACT_PERCENT = 13, // of the contrast; 25 erases hard presses
    SHADE_GAIN = 450,
    CONTACT_FLOOR = 4 * 16, // Q4 grey levels
};

// Three source pixels and their Q6 weights.
typedef struct {
    uint16_t first;
    uint8_t weights[3];
} taps;

int rid_image_side(int pixels, int dpi) {
    return (pixels * RID_DPI / dpi + 4) / 8 * 8;
}

// [1 2 1] / 4, tilted so that its centre of mass lies on output pixel i.
static taps taps_at(int i, int outputs, int inputs, int dpi) {
    int32_t centre = (inputs - 1) * 16 + (2 * i + 1 - outputs) * 16 * dpi / RID_DPI; // Q5
    int32_t middle = rid_clamp(rid_round(centre, 5), 1, inputs - 2);
    int32_t tilt = rid_clamp(centre - middle * 32, -16, 16);
    return (taps){(uint16_t)(middle - 1), {(uint8_t)(16 - tilt), 32, (uint8_t)(16 + tilt)}};
}

// Blends three rows into Q6 values.
static void blend_rows(uint16_t *restrict line, const uint8_t *restrict rows, int width, taps row) {
    const uint8_t *middle = rows + width, *lower = middle + width;
#pragma GCC unroll 4
    for (int x = 0; x < width; x++) {
        line[x] = (uint16_t)(rows[x] * row.weights[0] + middle[x] * 32 + lower[x] * row.weights[2]);
    }
}

static rid_status resample(const rid_image *image, const uint8_t *frame, const rid_sensor *sensor,
                           rid_work work) {
    taps *columns = RID_TAKE(&work, taps, image->width);
    uint16_t *line = RID_TAKE(&work, uint16_t, sensor->width);
    if (line == NULL) {
        return RID_NO_MEMORY;
    }
    int width = image->width, invert = sensor->bright_ridges ? 255 : 0;
    for (int x = 0; x < width; x++) {
        columns[x] = taps_at(x, width, sensor->width, sensor->dpi);
    }
    for (int y = 0; y < image->height; y++) {
        taps row = taps_at(y, image->height, sensor->height, sensor->dpi);
        blend_rows(line, frame + (size_t)row.first * sensor->width, sensor->width, row);
        uint8_t *out = (uint8_t *)image->pixels + y * image->stride;
#pragma GCC unroll 4
        for (int x = 0; x < width; x++) {
            const uint16_t *in = line + columns[x].first;
            int32_t sum =
                in[0] * columns[x].weights[0] + in[1] * 32 + in[2] * columns[x].weights[2];
            out[x] = (uint8_t)((sum >> 12) ^ invert);
        }
    }
    return RID_OK;
}

static uint8_t *cell_at(const rid_image *image, int column, int row) {
    return (uint8_t *)image->pixels + RID_CELL * (row * image->stride + column);
}

// Fills the local mean, and the local RMS about it. Both are Q4 grey levels.
static void measure_cells(int32_t *means, int32_t *rms, const rid_image *image) {
    int columns = image->width / RID_CELL, rows = image->height / RID_CELL;
    for (int y = 0, i = 0; y < rows; y++) {
        for (int x = 0; x < columns; x++, i++) {
            means[i] = rid_cell_sum(cell_at(image, x, y), image->stride);
        }
    }
    rid_smooth(means, columns, rows, 1);
    for (int y = 0, i = 0; y < rows; y++) {
        for (int x = 0; x < columns; x++, i++) {
            rms[i] =
                16 * rid_cell_energy(cell_at(image, x, y), image->stride, rid_round(means[i], 4));
        }
    }
    rid_smooth(rms, columns, rows, 2);
    for (int i = 0; i < columns * rows; i++) {
        rms[i] = rid_sqrt((uint32_t)rms[i]);
    }
}

static int32_t ninth_decile(const int32_t *rms, int count) {
    int32_t counts[128] = {0}; // a bin for each grey level
    for (int i = 0; i < count; i++) {
        counts[rid_min(rms[i] >> 4, 127)]++;
    }
    int level = 127;
    for (int above = counts[level]; above <= count / 10; above += counts[level]) {
        level--;
    }
    return level * 16 + 8;
}

// Rewrites a cell's grey levels as signed bytes. The gain is Q8.
static void stretch_cell(uint8_t *corner, int stride, int32_t mean, int32_t gain) {
    int32_t offset = 128 - mean * gain;
#pragma GCC unroll 4
    for (int y = 0; y < RID_CELL; y++, corner += stride) {
#pragma GCC unroll 4
        for (int x = 0; x < RID_CELL; x++) {
            corner[x] = (uint8_t)rid_to_byte((corner[x] * gain + offset) >> 8);
        }
    }
}

static rid_status find_shades(const rid_image *image, const int32_t *means, const int32_t *rms,
                              rid_work work) {
    int columns = image->width / RID_CELL, rows = image->height / RID_CELL,
        blocks = columns * rows / 4;
    int32_t *own = RID_TAKE(&work, int32_t, blocks), *around = RID_TAKE(&work, int32_t, blocks);
    int32_t *contrasts = RID_TAKE(&work, int32_t, blocks);
    if (contrasts == NULL) {
        return RID_NO_MEMORY;
    }
    rid_halve(own, means, columns, rows), rid_halve(contrasts, rms, columns, rows);
    memcpy(around, own, (size_t)blocks * sizeof *own);
    rid_smooth(around, columns / 2, rows / 2, 1);
    for (int i = 0; i < blocks; i++) {
        int32_t shade =
            (own[i] - around[i]) * SHADE_GAIN / (contrasts[i] + image->contrast / 20 + 1);
        image->shades[i] = (int8_t)rid_to_byte(shade);
    }
    return RID_OK;
}

static rid_status even_out(rid_image *image, rid_work work) {
    int columns = image->width / RID_CELL, rows = image->height / RID_CELL;
    int32_t *means = RID_TAKE(&work, int32_t, columns *rows);
    int32_t *rms = RID_TAKE(&work, int32_t, columns *rows);
    if (rms == NULL) {
        return RID_NO_MEMORY;
    }
    measure_cells(means, rms, image);
    image->contrast = ninth_decile(rms, columns * rows);
    int32_t least = rid_max(image->contrast * CONTACT_PERCENT / 100, CONTACT_FLOOR);
    int32_t touched = 0, grey = 0;
    for (int y = 0, i = 0; y < rows; y++) {
        for (int x = 0; x < columns; x++, i++) {
            int32_t gain = RID_IMAGE_RMS * 16 * 256 / (rms[i] + image->contrast / 20 + 1);
            int32_t mean = rid_round(means[i], 4);
            stretch_cell(cell_at(image, x, y), image->stride, mean, gain);
            image->contact[i] = rms[i] >= least;
            touched += image->contact[i];
            grey += image->contact[i] * mean;
        }
    }
    image->level = grey / rid_max(touched, 1);
    return find_shades(image, means, rms, work);
}

rid_status rid_normalise(rid_image *image, const uint8_t *frame, const rid_sensor *sensor,
                         rid_work *work) {
    if (sensor->dpi < LOWEST_DPI || sensor->dpi > HIGHEST_DPI ||
        rid_min(sensor->width, sensor->height) < SMALLEST_SIDE) {
        return RID_BAD_SENSOR;
    }
    image->width = rid_image_side(sensor->width, sensor->dpi);
    image->height = rid_image_side(sensor->height, sensor->dpi);
    image->stride = image->width + 2 * RID_MARGIN;
    size_t size = (size_t)image->stride * (size_t)(image->height + 2 * RID_MARGIN);
    int8_t *padded = RID_TAKE(work, int8_t, size);
    int cells = image->width / RID_CELL * (image->height / RID_CELL);
    image->shades = RID_TAKE(work, int8_t, cells / 4);
    image->contact = RID_TAKE(work, uint8_t, cells);
    if (image->contact == NULL) {
        return RID_NO_MEMORY;
    }
    memset(padded, 0, size);
    image->pixels = padded + RID_MARGIN * image->stride + RID_MARGIN;
    rid_status status = resample(image, frame, sensor, *work);
    return status == RID_OK ? even_out(image, *work) : status;
}
