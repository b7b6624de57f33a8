// A stored cluster tree. Little-endian, with no gaps but zeros at the end, up to a multiple of 4:
//
//   rid_tree          header
//   rid_tree_split    splits[header.splits]     split n makes leaf n + 1
//   rid_tree_term     terms[header.terms]       those of each split in turn
//   uint32_t          keys[header.fingers]      the CRC-32 of each finger's name, rising
//   uint16_t          weights[header.bins]      a bin's value is its weight times its share
//   uint8_t           leaves[header.fingers][header.splits / 8 + 1]   bit n: a touch is in leaf n
#ifndef RIDGEID_TREE_FORMAT_H
#define RIDGEID_TREE_FORMAT_H

#include "ridgeid_cluster.h"

enum {
    RID_TREE_MAGIC = 0x54444952, // "RIDT"
    RID_TREE_VERSION = 1,
    RID_TREE_ONE = 32767, // the largest weight, so also the largest sum of a histogram's values
};

// What a side's terms cost a histogram. Euclidean, cosine and SVM routing all come down to a plane.
typedef enum {
    RID_RULE_PLANE = 0,       // their dot product
    RID_RULE_EARTH_MOVER = 1, // round the circle, for orientation
    RID_RULE_JACCARD = 2,
} rid_rule;

struct rid_tree {
    uint32_t magic;
    uint32_t checksum; // CRC-32 of all that follows it
    uint8_t version;
    uint8_t feature; // a rid_feature
    uint8_t rule;    // a rid_rule
    uint8_t visits;  // leaves on a route
    uint16_t bins;
    uint16_t splits;
    uint32_t model; // its id; binding only for words
    uint32_t terms;
    uint32_t fingers;
};

// A histogram goes to the new leaf if offset + cost of staying - cost of going is positive.
typedef struct {
    int32_t offset;
    uint32_t leaf; // the one that is split
    uint16_t staying_terms;
    uint16_t going_terms;
} rid_tree_split;

// One bin of a sparse vector. Bins rise within a side, and only a plane has negative values.
typedef struct {
    uint16_t bin;
    int16_t value;
} rid_tree_term;

#endif
