// Plain ridges resemble themselves a period to either side, so their autocorrelation has several
// stripes. That of a distinct point has only the one through its centre.
#include "locate.h"

enum {
    PATCH = 5, // the patch reaches this far from the point
    SHIFT = 8, // and moves this far
    SHIFTS = 2 * SHIFT + 1,
    PERCENT = 70, // shifts that correlate better than this are in a segment
};

// At most 121 products of two bytes: 21 bits.
static int32_t dot(const int8_t *a, const int8_t *b, int stride) {
    int32_t sum = 0;
    for (int y = -PATCH; y <= PATCH; y++) {
        const int8_t *row_a = a + (ptrdiff_t)y * stride, *row_b = b + (ptrdiff_t)y * stride;
#pragma GCC unroll 11
        for (int x = -PATCH; x <= PATCH; x++) {
            sum += row_a[x] * row_b[x];
        }
    }
    return sum;
}

static bool resembles(const int8_t *patch, int32_t energy, const int8_t *other, int stride) {
    int64_t product = dot(patch, other, stride);
    return product > 0 && product * product * 100 * 100 >
                              (int64_t)energy * dot(other, other, stride) * PERCENT * PERCENT;
}

static bool patch_fits(const rid_locate_image *image, int x, int y) {
    return x >= PATCH && y >= PATCH && x + PATCH < image->width && y + PATCH < image->height;
}

// Clears the 8-connected segment that holds the lowest bit of a row. The end rows are padding.
static void erase_segment(uint32_t rows[SHIFTS + 2], int first) {
    uint32_t segment[SHIFTS + 2] = {0};
    segment[first] = rows[first] & (0 - rows[first]);
    for (bool growing = true; growing;) {
        growing = false;
        for (int y = 1; y <= SHIFTS; y++) {
            uint32_t near = segment[y - 1] | segment[y] | segment[y + 1];
            uint32_t reached = rows[y] & (near << 1 | near | near >> 1);
            segment[y] |= reached;
            rows[y] &= ~reached;
            growing |= reached != 0;
        }
    }
}

int rid_locate_segments(const rid_locate_image *image, int x, int y) {
    if (!patch_fits(image, x, y)) {
        return 0;
    }
    int stride = image->width;
    const int8_t *patch = image->pixels + (size_t)y * stride + x;
    int32_t energy = dot(patch, patch, stride);
    uint32_t rows[SHIFTS + 2] = {0};
    for (int dy = -SHIFT; dy <= SHIFT; dy++) {
        for (int dx = -SHIFT; dx <= SHIFT; dx++) {
            if (patch_fits(image, x + dx, y + dy) &&
                resembles(patch, energy, patch + (ptrdiff_t)dy * stride + dx, stride)) {
                rows[dy + SHIFT + 1] |= 1U << (dx + SHIFT);
            }
        }
    }
    int segments = 0;
    for (int row = 1; row <= SHIFTS; row++) {
        for (; rows[row]; segments++) {
            erase_segment(rows, row);
        }
    }
    return segments;
}
