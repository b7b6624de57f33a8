// A model, byte for byte. `ridgeid train` fills it.
#ifndef RID_MODEL_H
#define RID_MODEL_H

#include "evidence.h"
#include "rings.h"

enum {
    RID_MODEL_MAGIC = 0x4D646972, // "ridM"
    RID_MODEL_VERSION = 2,
    RID_HIDDEN = 96,
    RID_DIMENSIONS = 64,
    RID_BRANCHES = 64,
    RID_LEAVES = RID_WORDS / RID_BRANCHES, // of one branch
    RID_SCORER_HIDDEN = 24,
    RID_BASIS_BYTES = 656,
};

// Ring values to a descriptor. A layer gives (weights . inputs + bias) * scale / 2^24.
typedef struct {
    int8_t hidden_weights[RID_HIDDEN][RID_RING_VALUES];
    int32_t hidden_biases[RID_HIDDEN];
    int32_t hidden_scales[RID_HIDDEN];
    int8_t output_weights[RID_DIMENSIONS][RID_HIDDEN];
    int32_t output_biases[RID_DIMENSIONS];
    int32_t output_scales[RID_DIMENSIONS];
} rid_projection;

typedef struct {
    int8_t branches[RID_BRANCHES][RID_DIMENSIONS]; // centroids, all of one length
    uint8_t leaves[RID_WORDS][RID_DIMENSIONS / 8]; // the signs of centroids
} rid_vocabulary;

// Evidence to the Q8 log odds of a match.
typedef struct {
    int16_t hidden_weights[RID_SCORER_HIDDEN][RID_EVIDENCE]; // Q16
    int32_t hidden_biases[RID_SCORER_HIDDEN];                // Q16
    int16_t output_weights[RID_SCORER_HIDDEN];               // Q8
    int32_t output_bias;                                     // Q8
} rid_scorer;

// Log odds to a score. All Q8.
typedef struct {
    int32_t slope, offset;
} rid_calibration;

struct rid_model {
    uint32_t magic, version, size;
    uint32_t checksum; // of all that follows
    rid_projection projection;
    rid_vocabulary vocabulary;
    rid_scorer glance, scrutiny; // see verify.h
    rid_calibration calibration;
    uint8_t locate_basis[RID_BASIS_BYTES]; // a rid_locate_basis
};

#endif
