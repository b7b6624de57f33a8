// From a normalised image to the blocks of a ridge map.
#ifndef RID_RIDGES_H
#define RID_RIDGES_H

#include "map.h"
#include "normalise.h"

// Fills the map's size and its blocks, which the caller provides. RID_OK or RID_NO_MEMORY.
rid_status rid_find_ridges(rid_map *map, const rid_image *image, rid_work work);

#endif
