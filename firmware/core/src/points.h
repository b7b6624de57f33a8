// Distinct points: where the phase winds by a full turn, a ridge ends or forks.
#ifndef RID_POINTS_H
#define RID_POINTS_H

#include "map.h"

// Fills the map's points with the best, at most `most`. RID_OK or RID_NO_MEMORY.
rid_status rid_find_points(rid_map *map, int most, rid_work work);

#endif
