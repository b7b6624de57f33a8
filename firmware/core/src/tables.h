// Constants that make_tables.py computes at build time.
#ifndef RID_TABLES_H
#define RID_TABLES_H

#include <stdint.h>

enum {
    RID_GABOR_BANDS = 3,
    RID_GABOR_ORIENTATIONS = 32,
    RID_GABOR_SIDE = 12,
    RID_GABOR_TAPS = RID_GABOR_SIDE * RID_GABOR_SIDE,
};

extern const int16_t rid_sines[321];    // Q14, 256 steps a turn, for a turn and a quarter
extern const int16_t rid_ring_places[]; // x, y of each ring sample, Q4 pixels, innermost first
extern const uint8_t rid_ring_sizes[];  // samples
extern const int16_t rid_gabor_taps[];  // by band and orientation: real taps, then imaginary
extern const uint32_t rid_crc_remainders[256];

#endif
