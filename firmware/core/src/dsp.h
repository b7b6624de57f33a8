// The hot loops, with the DSP instructions of the Cortex-M4 and in plain C. Both give the same
// bits.
#ifndef RID_DSP_H
#define RID_DSP_H

#include "fixed.h"

#ifdef __ARM_FEATURE_SIMD32
#define RID_DSP 1
#else
#define RID_DSP 0
#endif

// Holds a value to -128 to 127. The compiler misses the instruction for it in unrolled loops.
static inline int32_t rid_to_byte(int32_t value) {
#if RID_DSP
    return (int32_t)__builtin_arm_ssat(value, 8);
#else
    return rid_clamp(value, INT8_MIN, INT8_MAX);
#endif
}

enum { RID_BATCH = 4 }; // vectors that share one pass over the weights

// Where element i of a 16-bit vector goes, if it is to be multiplied with bytes. The DSP path
// widens four bytes into the pairs (0, 2) and (1, 3).
static inline int rid_lane(int i) {
    return RID_DSP ? (i & ~3) | (i & 1) << 1 | (i & 2) >> 1 : i;
}

// Where element i of vector `row` goes in a batch of vectors. The DSP path interleaves them.
static inline int rid_batch_place(int row, int i, int length) {
    return RID_DSP ? (i & ~3) * RID_BATCH + row * 4 + rid_lane(i & 3) : row * length + i;
}

// The products of `weights` with each vector of a batch. The length is a multiple of 16, and under
// 512 so that the sums fit. All is aligned to 4 bytes.
void rid_dot_batch(int32_t sums[RID_BATCH], const int8_t *weights, const int16_t *batch,
                   int length);

// The complex response of a square of RID_GABOR_SIDE pixels, whose rows are aligned to 4 bytes.
// Taps are under 2^10, so the sums stay under 2^25.
rid_vector rid_gabor(const int8_t *corner, int stride, const int16_t *taps);

// The sum of a 4x4 cell, and the sum of its squared distances from `mean`. Rows are aligned.
int32_t rid_cell_sum(const uint8_t *corner, int stride);
int32_t rid_cell_energy(const uint8_t *corner, int stride, int32_t mean);

#endif
