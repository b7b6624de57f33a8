#include "fixed.h"

int32_t rid_sin_fine(int32_t angle) {
    const int16_t *sine = &rid_sines[(angle >> 8) & 255];
    return sine[0] + rid_round((sine[1] - sine[0]) * (angle & 255), 8);
}

int32_t rid_cos_fine(int32_t angle) {
    return rid_sin_fine(angle + RID_QUARTER_TURN * 256);
}

int32_t rid_atan2(int32_t y, int32_t x) {
    uint32_t larger = (uint32_t)rid_max(rid_abs(x), rid_abs(y));
    uint32_t smaller = (uint32_t)rid_min(rid_abs(x), rid_abs(y));
    if (larger == 0) {
        return 0;
    }
    int excess = rid_max(0, 15 - __builtin_clz(larger)); // leaves 17 bits, so that Q15 fits
    int32_t slope = (int32_t)(((smaller >> excess) << 15) / (larger >> excess));
    // atan(t) is close to t pi/4 + t (1 - t) (0.2447 + 0.0663 t).
    int32_t bulge = (slope * (32768 - slope)) >> 15;
    int32_t angle = (slope >> 2) + ((bulge * (2552 + ((692 * slope) >> 15))) >> 15);
    angle = rid_abs(y) > rid_abs(x) ? 16384 - angle : angle;
    angle = x < 0 ? 32768 - angle : angle;
    return (y < 0 ? -angle : angle) & 65535;
}

int32_t rid_hypot(int32_t x, int32_t y) {
    int32_t larger = rid_max(rid_abs(x), rid_abs(y));
    int32_t smaller = rid_min(rid_abs(x), rid_abs(y));
    return rid_max(larger * 63 + smaller * 13, larger * 54 + smaller * 35) >> 6;
}

int32_t rid_sqrt(uint32_t value) {
    if (value == 0) {
        return 0;
    }
    uint32_t root = 1U << ((33 - __builtin_clz(value)) / 2); // Newton's method, from above
    for (uint32_t next = (root + value / root) / 2; next < root; next = (root + value / root) / 2) {
        root = next;
    }
    return (int32_t)root;
}

int32_t rid_log2(uint32_t value) {
    int zeros = __builtin_clz(value);
    int32_t fraction = (int32_t)((value << zeros) >> 23) & 255;
    return (31 - zeros) * 256 + fraction + rid_round(fraction * (256 - fraction) * 89, 16);
}

void rid_sort(uint64_t *keys, size_t count) {
    static const uint16_t gaps[] = {701, 301, 132, 57, 23, 10, 4, 1}; // Shell sort, Ciura's gaps
    const size_t passes = sizeof gaps / sizeof *gaps;
    for (size_t pass = count < 10 ? passes - 1 : 0; pass < passes; pass++) {
        size_t gap = gaps[pass];
        for (size_t i = gap; i < count; i++) {
            uint64_t key = keys[i];
            size_t place = i;
            for (; place >= gap && keys[place - gap] > key; place -= gap) {
                keys[place] = keys[place - gap];
            }
            keys[place] = key;
        }
    }
}
