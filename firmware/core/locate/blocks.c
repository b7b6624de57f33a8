// Orientation histograms, and the blocks that they choose for sampling.
#include "locate.h"

enum {
    BLOCK = RID_LOCATE_BLOCK,
    HALF = BLOCK / 2,
    WEAK = RID_LOCATE_BINS, // the bin of gradients that are too weak to count
    SOBEL = 2,              // the kernel's reach
    SOBEL_GAIN = 128,       // its answer to a slope of one grey level a pixel
    MIN_GRADIENT = 4 * SOBEL_GAIN,
    MIN_COUNT = BLOCK * BLOCK / 4, // a block with fewer strong gradients has no histogram
    BEST_PIXELS = 12,              // of a block, for RID_PLACES_BRIGHTEST and RID_PLACES_CURVED
};

typedef struct {
    int32_t x, y;
} gradient;

typedef struct {
    uint16_t counts[RID_LOCATE_BINS + 1];
} tally;

typedef struct {
    int left, top, right, bottom;
} box;

// The 5x5 Sobel filter, and zero where it would leave the image. At most 48 * 255 each way.
static gradient sobel(const rid_locate_image *image, int x, int y) {
    static const int8_t smooth[] = {1, 4, 6, 4, 1}, slope[] = {-1, -2, 0, 2, 1};
    gradient sum = {0, 0};
    if (x < SOBEL || y < SOBEL || x + SOBEL >= image->width || y + SOBEL >= image->height) {
        return sum;
    }
    const int8_t *row = image->pixels + (size_t)(y - SOBEL) * image->width + x;
#pragma GCC unroll 5
    for (int i = 0; i <= 2 * SOBEL; i++, row += image->width) {
        sum.x += smooth[i] * (row[2] - row[-2] + 2 * (row[1] - row[-1]));
        sum.y += slope[i] * (row[2] + row[-2] + 4 * (row[1] + row[-1]) + 6 * row[0]);
    }
    return sum;
}

// Comparing with the bins' edges needs no arctangent.
static uint8_t orientation_bin(const rid_locate_image *image, int x, int y) {
    static const int16_t tangents[] = {815, 1697, 2737, 4096, 6130, 9889, 20592}; // of n pi/16, Q12
    gradient g = sobel(image, x, y);
    if (g.x * g.x + g.y * g.y < MIN_GRADIENT * MIN_GRADIENT || !rid_period_at(image, x, y)) {
        return WEAK;
    }
    if (g.y < 0 || (g.y == 0 && g.x < 0)) {
        g = (gradient){-g.x, -g.y};
    }
    int quadrant = 0, bin = 0;
    if (g.x <= 0) {
        g = (gradient){g.y, -g.x};
        quadrant = RID_LOCATE_BINS / 2;
    }
    for (int step = RID_LOCATE_BINS / 4; step; step /= 2) {
        bin += g.y * 4096 >= g.x * tangents[bin + step - 1] ? step : 0;
    }
    return (uint8_t)(quadrant + bin);
}

static box clipped(const rid_locate_image *image, int left, int top, int width) {
    return (box){rid_max(left, 0), rid_max(top, 0), rid_min(left + width, image->width),
                 rid_min(top + BLOCK, image->height)};
}

static void count(tally *bins, const uint8_t *map, int stride, box area, int step) {
    for (int y = area.top; y < area.bottom; y++) {
        for (int x = area.left; x < area.right; x++) {
            bins->counts[map[(size_t)y * stride + x] & PLACE_BIN] += step;
        }
    }
}

static void fullest_first(uint16_t histogram[RID_LOCATE_BINS], const tally *bins) {
    unsigned fullest = 0, total = 0;
#pragma GCC unroll 16
    for (unsigned i = 0; i < RID_LOCATE_BINS; i++) {
        fullest = bins->counts[i] > bins->counts[fullest] ? i : fullest;
        total += bins->counts[i];
    }
    for (unsigned i = 0; i < RID_LOCATE_BINS; i++) {
        histogram[i] = total < MIN_COUNT ? 0 : bins->counts[(fullest + i) % RID_LOCATE_BINS];
    }
}

void rid_locate_histogram(uint16_t histogram[RID_LOCATE_BINS], const rid_locate_image *image, int x,
                          int y) {
    tally bins = {{0}};
    box area = clipped(image, x - HALF, y - HALF, BLOCK);
    for (int row = area.top; row < area.bottom; row++) {
        for (int column = area.left; column < area.right; column++) {
            bins.counts[orientation_bin(image, column, row)]++;
        }
    }
    fullest_first(histogram, &bins);
}

static bool looks_distinct(const tally *bins, const rid_locate_options *options,
                           const rid_locate_basis *basis) {
    uint16_t histogram[RID_LOCATE_BINS];
    fullest_first(histogram, bins);
    if (options->by_kind) {
        return rid_subspace_holds(&basis->endings, histogram, RID_LOCATE_BINS) ||
               rid_subspace_holds(&basis->forks, histogram, RID_LOCATE_BINS);
    }
    return rid_subspace_holds(&basis->blocks, histogram, RID_LOCATE_BINS);
}

// The gradients on either side of a pixel are parallel unless the ridges turn there.
static int32_t curvature(const rid_locate_image *image, int x, int y) {
    gradient left = sobel(image, x - 1, y), right = sobel(image, x + 1, y);
    gradient up = sobel(image, x, y - 1), down = sobel(image, x, y + 1);
    return rid_abs(left.x * right.y - left.y * right.x) + rid_abs(up.x * down.y - up.y * down.x);
}

// Of equal pixels the first is the better.
static void choose_best_pixels(uint8_t *map, const rid_locate_image *image, box area, bool curved) {
    struct {
        int32_t merit;
        size_t pixel;
    } best[BEST_PIXELS + 1];
    int kept = 0;
    for (int y = area.top; y < area.bottom; y++) {
        for (int x = area.left; x < area.right; x++) {
            size_t pixel = (size_t)y * image->width + x;
            int32_t merit = curved ? curvature(image, x, y) : image->pixels[pixel];
            int rank = kept;
            for (; rank > 0 && best[rank - 1].merit < merit; rank--) {
                best[rank] = best[rank - 1];
            }
            best[rank].merit = merit;
            best[rank].pixel = pixel;
            kept = rid_min(kept + 1, BEST_PIXELS);
        }
    }
    for (int i = 0; i < kept; i++) {
        map[best[i].pixel] |= PLACE_CHOSEN;
    }
}

static void choose_all_pixels(uint8_t *map, int stride, box area) {
    for (int y = area.top; y < area.bottom; y++) {
        for (int x = area.left; x < area.right; x++) {
            map[(size_t)y * stride + x] |= PLACE_CHOSEN;
        }
    }
}

static void choose_on_grid(uint8_t *map, const rid_locate_image *image, int origin,
                           const rid_locate_options *options, const rid_locate_basis *basis) {
    bool curved = options->places == RID_PLACES_CURVED;
    for (int top = origin; top < image->height; top += BLOCK) {
        for (int left = origin; left < image->width; left += BLOCK) {
            box area = clipped(image, left, top, BLOCK);
            tally bins = {{0}};
            count(&bins, map, image->width, area, 1);
            if (!looks_distinct(&bins, options, basis)) {
                continue;
            }
            if (curved || options->places == RID_PLACES_BRIGHTEST) {
                choose_best_pixels(map, image, area, curved);
            } else {
                choose_all_pixels(map, image->width, area);
            }
        }
    }
}

static void choose_sliding(uint8_t *map, const rid_locate_image *image,
                           const rid_locate_options *options, const rid_locate_basis *basis) {
    int width = image->width;
    for (int y = 0; y < image->height; y++) {
        tally bins = {{0}};
        count(&bins, map, width, clipped(image, -HALF, y - HALF, BLOCK), 1);
        for (int x = 0; x < width; x++) {
            if (looks_distinct(&bins, options, basis)) {
                map[(size_t)y * width + x] |= PLACE_CHOSEN;
            }
            count(&bins, map, width, clipped(image, x - HALF, y - HALF, 1), -1);
            count(&bins, map, width, clipped(image, x + HALF, y - HALF, 1), 1);
        }
    }
}

void rid_choose_blocks(uint8_t *map, const rid_locate_image *image,
                       const rid_locate_options *options, const rid_locate_basis *basis) {
    for (int y = 0; y < image->height; y++) {
        for (int x = 0; x < image->width; x++) {
            map[(size_t)y * image->width + x] = orientation_bin(image, x, y);
        }
    }
    if (options->blocks == RID_BLOCKS_SLIDING) {
        choose_sliding(map, image, options, basis);
        return;
    }
    choose_on_grid(map, image, 0, options, basis);
    if (options->blocks == RID_BLOCKS_SHIFTED) {
        choose_on_grid(map, image, -HALF, options, basis);
    }
}
