// Keeps out what must never match or be enrolled: residue, slivers, and patterns that are no
// finger.
#ifndef RID_GATE_H
#define RID_GATE_H

#include "map.h"
#include "normalise.h"

// Does something lie on the sensor, and not just the trace of an earlier touch?
bool rid_touched(const rid_image *image);

// Are there enough ridges, and enough of note in them, to tell one finger from another?
bool rid_informative(const rid_map *map);

#endif
