// Circular sampling of a ridge map round a point, in the point's own frame.
#ifndef RID_RINGS_H
#define RID_RINGS_H

#include "map.h"

enum {
    RID_INNER_SAMPLES = 8,
    RID_PHASE_SAMPLES = 20, // further out, the stretch of the skin scrambles the phase
    RID_RING_SAMPLES = 68,
    RID_RING_CHANNELS = 6,
    RID_RING_VALUES = RID_RING_SAMPLES * RID_RING_CHANNELS + 2 * RID_PHASE_SAMPLES,
};

// Fits a spiral to the innermost ring. The angle is the point's own phase; the length is the ring's
// mean quality, in Q8, if the fit is perfect.
rid_vector rid_fit_spiral(const rid_map *map, rid_point point);

// For each sample: the cosine and sine of the doubled orientation, the wavenumber and the quality,
// all weighted by the quality, and the sum of the directions of other points nearby. Then, for the
// inner samples, the cosine and sine of the phase less the point's own. All lie within +-127.
void rid_sample_rings(int8_t values[RID_RING_VALUES], const rid_map *map, rid_point point);

#endif
