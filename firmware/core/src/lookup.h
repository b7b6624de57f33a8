// Finds the postings nearest to a probe's points.
#ifndef RID_LOOKUP_H
#define RID_LOOKUP_H

#include "describe.h"
#include "probe.h"

// Those of one part lie together, nearest first. From the lowest bit: the posting's point without
// its quality (26 bits), the probe's point (5), the distance (8), the part (5) and the slot (16).
typedef uint64_t rid_match;

static inline rid_point rid_match_point(rid_match match) {
    return (uint32_t)match << 6;
}
static inline int rid_match_origin(rid_match match) {
    return (match >> 26) & 31;
}
static inline int32_t rid_match_distance(rid_match match) {
    return (match >> 31) & 255;
}
static inline uint32_t rid_match_group(rid_match match) {
    return (uint32_t)(match >> 39);
}

typedef struct {
    const rid_model *model;
    rid_probe probe;
    int points;    // the probe's best, which may be looked up
    int looked_up; // of those
    int nearest;   // matches kept for each
    int count;
    rid_match *matches;
    uint8_t cut_offs[RID_PROBE_POINTS]; // of each point: a distance at which a match says little
} rid_lookup;

// Opens the probe, and makes room for this many matches in all, or more if it is large.
rid_status rid_lookup_open(rid_lookup *lookup, rid_template view, uint32_t part, int matches,
                           const rid_model *model, rid_work *work);

// Looks up the points before `end`, a multiple of RID_BATCH or all, that have not been yet.
rid_status rid_look_up(rid_lookup *lookup, int end, const rid_gallery *gallery, rid_work work);

// Compares every point with every posting. Their slots must be alike.
rid_status rid_look_through(rid_lookup *lookup, const rid_posting *postings, size_t count,
                            rid_work work);

#endif
