// A view, prepared for matching.
#ifndef RID_PROBE_H
#define RID_PROBE_H

#include "map.h"

enum {
    RID_PROBE_POINTS = 32,
    RID_SMALL_PROBE = 100, // blocks; up to this, it is read more densely
    RID_LARGE_PROBE = 300, // beyond this, it gets more work
};

typedef struct {
    rid_map map;
    rid_wave *centres; // the wave at the centre of each block
    int32_t contact, quality;
    int point_count;
    rid_point points[RID_PROBE_POINTS]; // the best first
} rid_probe;

static inline int rid_probe_blocks(const rid_probe *probe) {
    return probe->map.columns * probe->map.rows;
}

// Leaves the probe's arrays in `work`. Of a part larger than any view it takes the middle.
// RID_OK, RID_BAD_TEMPLATE or RID_NO_MEMORY.
rid_status rid_probe_open(rid_probe *probe, rid_template view, uint32_t part, rid_work *work);

#endif
