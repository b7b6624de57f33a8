// The valleys' skeleton, by Guo and Hall's parallel thinning (1989, algorithm A1).
#include "locate.h"

// Enough for valleys 12 pixels wide. The bound keeps the result local, and the time short.
enum { PASSES = 12 };

// `around` has a bit for each neighbour, clockwise from the one above.
static bool erodes(unsigned around, int pass) {
    unsigned twice = around * 0x101;
    unsigned sides = around & 0x55, next_corners = twice >> 1 & 0x55;
    unsigned next_sides = twice >> 2 & 0x55, last_corners = twice >> 7 & 0x55;
    int crossings = __builtin_popcount(~sides & (next_corners | next_sides));
    int pairs =
        rid_min(__builtin_popcount(sides | next_corners), __builtin_popcount(sides | last_corners));
    unsigned turned = pass % 2 ? twice : twice >> 4; // passes erode opposite sides in turn
    bool sheltered = (turned & 0x04) && (turned & 0x0B) != 0x08;
    return crossings == 1 && (pairs == 2 || pairs == 3) && !sheltered;
}

static unsigned neighbours(const uint8_t *pixel, int stride) {
    const uint8_t *up = pixel - stride, *down = pixel + stride;
    unsigned around = (up[0] & PLACE_VALLEY) | (up[1] & PLACE_VALLEY) << 1 |
                      (pixel[1] & PLACE_VALLEY) << 2 | (down[1] & PLACE_VALLEY) << 3 |
                      (down[0] & PLACE_VALLEY) << 4 | (down[-1] & PLACE_VALLEY) << 5 |
                      (pixel[-1] & PLACE_VALLEY) << 6 | (up[-1] & PLACE_VALLEY) << 7;
    return around / PLACE_VALLEY;
}

// Every pixel is judged on the map as the pass found it, so a row is erased one row late.
static bool thin(uint8_t *map, int width, int height, const bool verdicts[256]) {
    bool changed = false, pending = false;
    for (int y = 1; y < height; y++) {
        uint8_t *row = map + (size_t)y * width, *above = row - width;
        bool marked = false;
        for (int x = 1; x < width - 1 && y < height - 1; x++) {
            if ((row[x] & PLACE_VALLEY) && verdicts[neighbours(row + x, width)]) {
                row[x] |= PLACE_ERODED;
                marked = true;
            }
        }
        for (int x = 1; x < width - 1 && pending; x++) {
            if (above[x] & PLACE_ERODED) {
                above[x] &= ~(PLACE_VALLEY | PLACE_ERODED);
            }
        }
        pending = marked;
        changed |= marked;
    }
    return changed;
}

void rid_mark_skeleton(uint8_t *map, const rid_locate_image *image) {
    // Normalising has moved the image's mean to zero.
    for (size_t i = 0; i < (size_t)image->width * image->height; i++) {
        map[i] |= image->pixels[i] > 0 ? PLACE_VALLEY : 0;
    }
    bool verdicts[2][256];
    for (unsigned around = 0; around < 256; around++) {
        verdicts[0][around] = erodes(around, 0);
        verdicts[1][around] = erodes(around, 1);
    }
    for (int pass = 0, idle = 0; pass < PASSES && idle < 2; pass++) {
        idle = thin(map, image->width, image->height, verdicts[pass % 2]) ? 0 : idle + 1;
    }
}
