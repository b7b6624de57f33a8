#include "plane.h"

static void smooth_line(int32_t *value, int count, int step) {
    int32_t here = *value, behind = 2 * here;
    for (int i = 1; i < count; i++, value += step) {
        int32_t next = value[step], ahead = here + next;
        *value = (behind + ahead) >> 2;
        behind = ahead;
        here = next;
    }
    *value = (behind + 2 * here) >> 2;
}

void rid_smooth(int32_t *plane, int columns, int rows, int passes) {
    for (int pass = 0; pass < passes; pass++) {
        for (int y = 0; y < rows; y++) {
            smooth_line(plane + y * columns, columns, 1);
        }
        for (int x = 0; x < columns; x++) {
            smooth_line(plane + x, rows, columns);
        }
    }
}

void rid_halve(int32_t *half, const int32_t *plane, int columns, int rows) {
    for (int y = 0; y < rows; y += 2) {
        for (int x = 0; x < columns; x += 2) {
            const int32_t *corner = plane + y * columns + x;
            *half++ = (corner[0] + corner[1] + corner[columns] + corner[columns + 1]) >> 2;
        }
    }
}
