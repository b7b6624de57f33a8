// Skin stretches unevenly, by a ridge or more across a probe. This follows the ridges outwards from
// one paired point, so that none is skipped, and shifts each block until its phase meets the map's.
#ifndef RID_RELAX_H
#define RID_RELAX_H

#include "align.h"

// Where to start. A start on the wrong ridge spoils all, so a second try starts elsewhere.
typedef enum { RID_AMID_THE_PAIRS, RID_AT_THEIR_EDGE } rid_start;

// Leaves the alignment's shifts in `work`, and pairs its points anew. RID_OK or RID_NO_MEMORY.
rid_status rid_relax(rid_alignment *alignment, rid_start start, const rid_probe *probe,
                     const rid_map *map, rid_work *work);

// Beyond the overlap nothing holds the stretch, and a cubic runs away. This continues a relaxed
// alignment's shifts as flatly as it can instead. RID_OK or RID_NO_MEMORY.
rid_status rid_level_off(rid_alignment *alignment, const rid_probe *probe, const rid_map *map,
                         rid_work work);

#endif
