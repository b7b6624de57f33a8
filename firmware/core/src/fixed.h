// Fixed-point arithmetic. An angle or a phase has 256 steps a turn; a fine angle has 65,536.
// Right shifts of negative numbers are arithmetic, and stored words are little-endian.
#ifndef RID_FIXED_H
#define RID_FIXED_H

#include <stddef.h>
#include <stdint.h>

#include "tables.h"

enum { RID_QUARTER_TURN = 64, RID_HALF_TURN = 128, RID_TURN = 256 };

typedef struct {
    int32_t x, y;
} rid_vector;

static inline int32_t rid_abs(int32_t value) {
    return value < 0 ? -value : value;
}
static inline int32_t rid_min(int32_t a, int32_t b) {
    return a < b ? a : b;
}
static inline int32_t rid_max(int32_t a, int32_t b) {
    return a > b ? a : b;
}

static inline int32_t rid_clamp(int32_t value, int32_t low, int32_t high) {
    return rid_min(rid_max(value, low), high);
}

// value / 2^bits, to the nearest.
static inline int32_t rid_round(int32_t value, int bits) {
    return (value + (1 << (bits - 1))) >> bits;
}

// The same angle, from -128 to 127.
static inline int32_t rid_wrap(int32_t angle) {
    return (int8_t)angle;
}

// Q14.
static inline int32_t rid_sin(int32_t angle) {
    return rid_sines[angle & 255];
}
static inline int32_t rid_cos(int32_t angle) {
    return rid_sines[(angle & 255) + RID_QUARTER_TURN];
}

// Q14, of a fine angle; the error is under 3.
int32_t rid_sin_fine(int32_t angle);
int32_t rid_cos_fine(int32_t angle);

// The fine angle of (x, y), 0 to 65,535; the error is under 0.1 degrees. Neither may be INT32_MIN.
int32_t rid_atan2(int32_t y, int32_t x);

// The length of (x, y), within 2%, for lengths under 2^24.
int32_t rid_hypot(int32_t x, int32_t y);

// Rounded down.
int32_t rid_sqrt(uint32_t value);

// Q8, of a value of at least 1; the error is under 4.
int32_t rid_log2(uint32_t value);

// Rising order, in place.
void rid_sort(uint64_t *keys, size_t count);

#endif
