#include "flow.h"

#include "fixed.h"
#include "plane.h"
#include "work.h"

enum { CLEAR_COHERENCE = 160 };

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
    rid_smooth(cells->x, cells->columns, cells->rows, 2);
    rid_smooth(cells->y, cells->columns, cells->rows, 2);
    rid_smooth(cells->energy, cells->columns, cells->rows, 2);
}

// The tensors of a wider neighbourhood, for each 2x2 cells.
static void widen(int32_t *wide, const int32_t *plane, int columns, int rows) {
    rid_halve(wide, plane, columns, rows);
    rid_smooth(wide, columns / 2, rows / 2, 4);
}

rid_status rid_find_flow(rid_flow *flow, const rid_image *image, rid_work work) {
    tensors cells = {.columns = image->width / RID_CELL, .rows = image->height / RID_CELL};
    int count = cells.columns * cells.rows;
    cells.x = RID_TAKE(&work, int32_t, count);
    cells.y = RID_TAKE(&work, int32_t, count);
    cells.energy = RID_TAKE(&work, int32_t, count);
    int32_t *wide_x = RID_TAKE(&work, int32_t, count / 4),
            *wide_y = RID_TAKE(&work, int32_t, count / 4);
    if (wide_y == NULL) {
        return RID_NO_MEMORY;
    }
    measure_tensors(&cells, image);
    widen(wide_x, cells.x, cells.columns, cells.rows);
    widen(wide_y, cells.y, cells.columns, cells.rows);
    for (int row = 0, i = 0; row < cells.rows; row++) {
        for (int column = 0; column < cells.columns; column++, i++) {
            int32_t coherence =
                rid_min(rid_hypot(cells.x[i], cells.y[i]) * 256 / (cells.energy[i] + 1), 255);
            // Dots and creases blur the flow; there the neighbourhood knows better.
            int32_t doubt = rid_max(CLEAR_COHERENCE - coherence, 0) * 3 / 8; // Q4
            int block = row / 2 * (cells.columns / 2) + column / 2;
            int32_t x = 16 * cells.x[i] + doubt * wide_x[block],
                    y = 16 * cells.y[i] + doubt * wide_y[block];
            flow[i] = (rid_flow){(uint8_t)rid_round(rid_atan2(y, x), 8), (uint8_t)coherence};
        }
    }
    return RID_OK;
}
