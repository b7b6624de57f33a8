#include "dsp.h"

#if RID_DSP

#include <arm_acle.h>

typedef int32_t __attribute__((may_alias)) word; // four bytes, or two halves

static inline int32_t odd_bytes(int32_t bytes) {
    int32_t halves; // the compiler does not fold the rotation into the instruction
    __asm__("sxtb16 %0, %1, ror #8" : "=r"(halves) : "r"(bytes));
    return halves;
}

// sum + even . pair[0] + odd . pair[1], with one load.
static inline int32_t add_four(int32_t sum, int32_t even, int32_t odd, const word *pair) {
    int32_t first, second;
    __asm__("ldrd %1, %2, %5\n\tsmlad %0, %3, %1, %0\n\tsmlad %0, %4, %2, %0"
            : "+r"(sum), "=&r"(first), "=&r"(second)
            : "r"(even), "r"(odd), "m"(*(const word(*)[2])pair));
    return sum;
}

void rid_dot_batch(int32_t sums[RID_BATCH], const int8_t *weights, const int16_t *batch,
                   int length) {
    const word *bytes = (const word *)weights, *halves = (const word *)batch;
    int32_t a = 0, b = 0, c = 0, d = 0;
    for (const word *end = bytes + length / 4; bytes < end; bytes += 4, halves += 32) {
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++) {
            int32_t even = __sxtb16(bytes[i]), odd = odd_bytes(bytes[i]);
            a = add_four(a, even, odd, halves + 8 * i);
            b = add_four(b, even, odd, halves + 8 * i + 2);
            c = add_four(c, even, odd, halves + 8 * i + 4);
            d = add_four(d, even, odd, halves + 8 * i + 6);
        }
    }
    sums[0] = a, sums[1] = b, sums[2] = c, sums[3] = d;
}

rid_vector rid_gabor(const int8_t *corner, int stride, const int16_t *taps) {
    const word *halves = (const word *)taps;
    int32_t real = 0, imaginary = 0;
#pragma GCC unroll 12
    for (int y = 0; y < RID_GABOR_SIDE; y++, corner += stride) {
#pragma GCC unroll 3
        for (int i = 0; i < RID_GABOR_SIDE / 4; i++, halves += 2) {
            int32_t bytes = ((const word *)corner)[i];
            int32_t even = __sxtb16(bytes), odd = odd_bytes(bytes);
            real = add_four(real, even, odd, halves);
            imaginary = add_four(imaginary, even, odd, halves + RID_GABOR_TAPS / 2);
        }
    }
    return (rid_vector){real, imaginary};
}

int32_t rid_cell_sum(const uint8_t *corner, int stride) {
    uint32_t sum = 0;
#pragma GCC unroll 4
    for (int y = 0; y < 4; y++, corner += stride) {
        sum = __usada8((uint32_t)*(const word *)corner, 0, sum);
    }
    return (int32_t)sum;
}

int32_t rid_cell_energy(const uint8_t *corner, int stride, int32_t mean) {
    int32_t sum = 0, means = mean * 0x10001;
#pragma GCC unroll 4
    for (int y = 0; y < 4; y++, corner += stride) {
        uint32_t bytes = (uint32_t)*(const word *)corner;
        int32_t even = __ssub16((int32_t)__uxtb16(bytes), means);
        int32_t odd = __ssub16((int32_t)__uxtb16(bytes >> 8), means);
        sum = __smlad(odd, odd, __smlad(even, even, sum));
    }
    return sum;
}

#else

void rid_dot_batch(int32_t sums[RID_BATCH], const int8_t *weights, const int16_t *batch,
                   int length) {
    const int16_t *second = batch + length, *third = second + length, *fourth = third + length;
    int32_t a = 0, b = 0, c = 0, d = 0;
    for (int i = 0; i < length; i++) {
        a += weights[i] * batch[i];
        b += weights[i] * second[i];
        c += weights[i] * third[i];
        d += weights[i] * fourth[i];
    }
    sums[0] = a, sums[1] = b, sums[2] = c, sums[3] = d;
}

rid_vector rid_gabor(const int8_t *corner, int stride, const int16_t *taps) {
    rid_vector sum = {0, 0};
    for (int y = 0; y < RID_GABOR_SIDE; y++, corner += stride, taps += RID_GABOR_SIDE) {
#pragma GCC unroll 12
        for (int x = 0; x < RID_GABOR_SIDE; x++) {
            sum.x += corner[x] * taps[x];
            sum.y += corner[x] * taps[RID_GABOR_TAPS + x];
        }
    }
    return sum;
}

int32_t rid_cell_sum(const uint8_t *corner, int stride) {
    int32_t sum = 0;
    for (int y = 0; y < 4; y++, corner += stride) {
        sum += corner[0] + corner[1] + corner[2] + corner[3];
    }
    return sum;
}

int32_t rid_cell_energy(const uint8_t *corner, int stride, int32_t mean) {
    int32_t sum = 0;
    for (int y = 0; y < 4; y++, corner += stride) {
        for (int x = 0; x < 4; x++) {
            sum += (corner[x] - mean) * (corner[x] - mean);
        }
    }
    return sum;
}

#endif
