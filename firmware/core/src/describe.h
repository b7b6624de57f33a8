// A point's descriptor, the distances from it, and its words in the vocabulary tree.
#ifndef RID_DESCRIBE_H
#define RID_DESCRIBE_H

#include "dsp.h"
#include "model.h"

enum { RID_SIGN_BYTES = RID_DIMENSIONS / 8, RID_NEAR_WORDS = 40 };

typedef struct {
    int8_t values[RID_DIMENSIONS];
    int32_t closeness[RID_BRANCHES]; // to each branch's centroid
} rid_descriptor;

// The distance from one descriptor to any signs: the sum of its magnitudes, out of about 256, where
// they differ. A table for each byte, built four entries at a time.
typedef struct {
    uint32_t tables[RID_SIGN_BYTES][64];
} rid_ruler;

// What describing takes besides the model: too much for a small stack.
typedef struct {
    rid_descriptor descriptors[RID_BATCH];
    rid_ruler ruler;
    int8_t rings[RID_RING_VALUES];
    int16_t inputs[RID_BATCH * RID_RING_VALUES];
    int16_t hidden[RID_BATCH * RID_HIDDEN];
} rid_describer;

// The descriptor of points[i], which holds until the next call, with the ruler set to it. Points go
// in batches: call it with i rising by one from a multiple of RID_BATCH.
const rid_descriptor *rid_describe(rid_describer *describer, const rid_map *map,
                                   const rid_point *points, int i, int count,
                                   const rid_model *model);

static inline uint32_t rid_distance(const rid_ruler *ruler, const uint8_t *signs) {
    const uint8_t *tables = (const uint8_t *)ruler->tables;
    uint32_t sum = 0;
#pragma GCC unroll 8
    for (int i = 0; i < RID_SIGN_BYTES; i++) {
        sum += tables[i * 256 + signs[i]];
    }
    return sum;
}

// The `count` nearest words, at most RID_NEAR_WORDS, nearest first.
void rid_near_words(uint16_t *words, int count, const rid_descriptor *descriptor,
                    const rid_ruler *ruler, const rid_vocabulary *vocabulary);

// A posting's place, from the lowest bit: a point without its quality (26 bits), and the part.
rid_posting rid_posting_of(const rid_descriptor *descriptor, rid_point point, uint32_t part,
                           uint16_t slot);

static inline uint32_t rid_posting_place(const rid_posting *posting) {
    return ((uint32_t)posting->place[1] << 16 | posting->place[0]) & INT32_MAX;
}

#endif
