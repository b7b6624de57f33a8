// Harmonics of the grey levels on a circle.
#include "locate.h"

enum {
    FIRST_HARMONIC = 2,
    SAMPLE_ANGLE = RID_TURN / RID_LOCATE_SAMPLES,
    UNIT_BITS = 12, // of places and interpolation weights
    UNIT = 1 << UNIT_BITS,
};

// The weights of the pixels at -1, 0, 1 and 2 for a sample at t, which is in [0, 1).
static void interpolate(int32_t weights[4], int32_t t, bool bicubic) {
    if (!bicubic) {
        weights[0] = weights[3] = 0;
        weights[1] = UNIT - t;
        weights[2] = t;
        return;
    }
    int32_t square = t * t >> UNIT_BITS, cube = square * t >> UNIT_BITS; // Catmull-Rom
    weights[0] = (2 * square - cube - t) / 2;
    weights[2] = (4 * square - 3 * cube + t) / 2;
    weights[3] = (cube - square) / 2;
    weights[1] = UNIT - weights[0] - weights[2] - weights[3];
}

// NULL if a new tap is needed and there is no room. Neighbouring samples share most of their
// pixels, so the search starts with the latest.
static rid_circle_tap *tap_at(rid_circle *circle, int32_t offset, size_t capacity) {
    for (int i = circle->count - 1; i >= 0; i--) {
        if (circle->taps[i].offset == offset) {
            return &circle->taps[i];
        }
    }
    if ((size_t)circle->count == capacity) {
        return NULL;
    }
    rid_circle_tap *tap = &circle->taps[circle->count++];
    *tap = (rid_circle_tap){.offset = offset};
    return tap;
}

// Spreads one sample over the pixels round it. `waves` is what it adds to each harmonic, in Q23.
static bool add_sample(rid_circle *circle, size_t capacity, int stride, int32_t x, int32_t y,
                       const int32_t waves[2 * RID_LOCATE_HARMONICS], bool bicubic) {
    int32_t across[4], down[4];
    interpolate(across, x & (UNIT - 1), bicubic);
    interpolate(down, y & (UNIT - 1), bicubic);
    for (int i = 0; i < 16; i++) {
        int32_t weight = rid_round(across[i % 4] * down[i / 4], UNIT_BITS);
        if (weight == 0) {
            continue;
        }
        int dx = (x >> UNIT_BITS) + i % 4 - 1, dy = (y >> UNIT_BITS) + i / 4 - 1;
        rid_circle_tap *tap = tap_at(circle, dy * stride + dx, capacity);
        if (!tap) {
            return false;
        }
        circle->reach = rid_max(circle->reach, rid_max(rid_abs(dx), rid_abs(dy)));
#pragma GCC unroll 14
        for (int k = 0; k < 2 * RID_LOCATE_HARMONICS; k++) {
            tap->weights[k] += (int16_t)rid_round(weight * waves[k], 20); // 12 + 17 bits
        }
    }
    return true;
}

rid_status rid_circle_build(rid_circle *circle, int radius, int stride,
                            const rid_locate_options *options, rid_work work) {
    *circle = (rid_circle){.taps = rid_take(&work, 0)}; // all that is left
    size_t capacity = work.size / sizeof *circle->taps;
    for (int sample = 0; sample < RID_LOCATE_SAMPLES / 2; sample++) {
        // An amplitude is the DFT times 2 / 128: from Q14 to Q23 that is a factor of 8.
        int32_t waves[2 * RID_LOCATE_HARMONICS];
        for (int k = 0; k < RID_LOCATE_HARMONICS; k++) {
            int angle = (k + FIRST_HARMONIC) * sample * SAMPLE_ANGLE;
            waves[2 * k] = rid_cos(angle) * 8 / options->radii;
            waves[2 * k + 1] = rid_sin(angle) * 8 / options->radii;
        }
        int32_t cosine = rid_cos(sample * SAMPLE_ANGLE);
        int32_t sine = rid_sin(sample * SAMPLE_ANGLE);
        for (int step = 1 - options->radii; step < options->radii; step += 2) {
            int32_t own = radius + step * RID_LOCATE_PIXEL / 2; // Q4, times Q14, to Q12
            if (!add_sample(circle, capacity, stride, rid_round(own * cosine, 6),
                            rid_round(own * sine, 6), waves, options->bicubic)) {
                return RID_NO_MEMORY;
            }
        }
    }
    return RID_OK;
}

bool rid_circle_fits(const rid_circle *circle, const rid_locate_image *image, int x, int y) {
    int reach = circle->reach;
    return x >= reach && y >= reach && x + reach < image->width && y + reach < image->height &&
           rid_period_at(image, x, y) && rid_period_at(image, x - reach, y) &&
           rid_period_at(image, x + reach, y) && rid_period_at(image, x, y - reach) &&
           rid_period_at(image, x, y + reach);
}

// Half a turn on, an even harmonic repeats and an odd one changes sign. The weights' magnitudes sum
// to under 2, so an amplitude is under 256: 23 bits in Q15, and its square 30 bits in Q14.
static inline uint32_t power(const rid_circle *circle, const int8_t *centre, int harmonic,
                             int sign) {
    int32_t real = 128, imaginary = 128;
    int k = 2 * (harmonic - FIRST_HARMONIC);
    const rid_circle_tap *tap = circle->taps;
#pragma GCC unroll 8
    for (int left = circle->count; left > 0; left--, tap++) {
        int32_t pair = centre[tap->offset] + sign * *(centre - tap->offset);
        real += pair * tap->weights[k];
        imaginary += pair * tap->weights[k + 1];
    }
    real >>= 8;
    imaginary >>= 8;
    return (uint32_t)(real * real) + (uint32_t)(imaginary * imaginary);
}

uint32_t rid_circle_power(const rid_circle *circle, const int8_t *centre, int harmonic) {
    if (harmonic == 3) { // every place needs this one, so it gets a loop of its own
        return power(circle, centre, 3, -1);
    }
    return harmonic % 2 ? power(circle, centre, harmonic, -1) : power(circle, centre, harmonic, 1);
}

void rid_circle_signature(uint16_t signature[RID_LOCATE_HARMONICS], const rid_circle *circle,
                          const int8_t *centre) {
    for (int k = 0; k < RID_LOCATE_HARMONICS; k++) {
        signature[k] = (uint16_t)rid_sqrt(rid_circle_power(circle, centre, k + FIRST_HARMONIC));
    }
}
