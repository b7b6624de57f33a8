// Skin stretches unevenly. This follows the ridges outwards from the paired points, and shifts each
// block of the probe until its phase meets the map's.
#ifndef RID_RELAX_H
#define RID_RELAX_H

#include "align.h"

// More passes follow a harder stretch. Leaves the alignment's shifts in `work`, and
// pairs its points anew. RID_OK or RID_NO_MEMORY.
rid_status rid_relax(rid_alignment *alignment, int passes, const rid_probe *probe,
                     const rid_map *map, rid_work *work);

#endif
