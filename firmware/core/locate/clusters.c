// One point for each cluster of located pixels. C3 peaks on a cluster's rim as often as in its
// middle, so the point is the most crowded pixel and not the strongest.
#include "locate.h"

enum {
    REACH = RID_LOCATE_CLUSTER,
    HALVES = 2,     // weights are kept in halves of a pixel: 113 at most
    OUTDONE = 0x80, // beside the weight
};

static const int8_t half_widths[REACH + 1] = {6, 5, 5, 5, 4, 3, 0}; // of the disc's rows
_Static_assert(REACH == 6, "the rows are those of this radius");

// Located pixels count for 1 at the centre, falling as a parabola to 0 at the rim.
static uint8_t weight(const uint8_t *own, int width, int height, int x, int y) {
    int32_t sum = 0;
    for (int dy = rid_max(1 - REACH, -y); dy <= rid_min(REACH - 1, height - 1 - y); dy++) {
        const uint8_t *row = own + (ptrdiff_t)dy * width;
        int half = half_widths[rid_abs(dy)], top = REACH * REACH - dy * dy;
        for (int dx = rid_max(-half, -x); dx <= rid_min(half, width - 1 - x); dx++) {
            sum += row[dx] ? top - dx * dx : 0;
        }
    }
    return (uint8_t)(sum * HALVES / (REACH * REACH));
}

// Of equals the first wins.
static bool outdone(const uint8_t *own, int width, int height, int x, int y) {
    for (int dy = rid_max(-REACH, -y); dy <= rid_min(REACH, height - 1 - y); dy++) {
        int half = half_widths[rid_abs(dy)];
        for (int dx = rid_max(-half, -x); dx <= rid_min(half, width - 1 - x); dx++) {
            const uint8_t *other = own + (ptrdiff_t)dy * width + dx;
            if ((*other & ~OUTDONE) + (other < own) > *own) {
                return true;
            }
        }
    }
    return false;
}

void rid_locate_cluster(uint8_t *map, int width, int height, int least) {
    uint8_t *pixel = map;
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++, pixel++) {
            if (*pixel) {
                *pixel = weight(pixel, width, height, x, y); // at least its own, so never 0
            }
        }
    }
    pixel = map;
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++, pixel++) {
            if (*pixel && (*pixel < least * HALVES || outdone(pixel, width, height, x, y))) {
                *pixel |= OUTDONE;
            }
        }
    }
    for (uint8_t *end = pixel; map < end; map++) {
        *map = *map && !(*map & OUTDONE);
    }
}
