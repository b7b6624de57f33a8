// The orientation of the ridges, from the gradients of an image.
#ifndef RID_FLOW_H
#define RID_FLOW_H

#include "normalise.h"

typedef struct {
    uint8_t doubled;   // twice the normal
    uint8_t coherence; // 255 for parallel ridges, 0 for none
} rid_flow;

// Fills the flow of each cell. RID_OK or RID_NO_MEMORY.
rid_status rid_find_flow(rid_flow *flow, const rid_image *image, rid_work work);

#endif
