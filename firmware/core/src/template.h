// Ridge maps as bytes. docs/algorithm.md defines the format.
#ifndef RID_TEMPLATE_H
#define RID_TEMPLATE_H

#include "map.h"

enum { RID_TEMPLATE_VERSION = 2, RID_TEMPLATE_PARTS = 32 };

// The bits that are stored of each block. A view keeps its detail, since a mosaic finds its points
// there; a finger does without, and holds more skin.
typedef enum { RID_COARSE = 20, RID_FINE = 32 } rid_grain;

// Starts a template with no parts, and gives its size.
size_t rid_template_begin(uint8_t *data);

// The bytes that a map takes as a part.
size_t rid_part_size(const rid_map *map, rid_grain grain);

// Adds a map to a template of this size, which must have room, and gives the new size.
size_t rid_template_append(uint8_t *data, size_t size, const rid_map *map, rid_grain grain);

// Unpacks a part into `work`: RID_OK, RID_BAD_TEMPLATE or RID_NO_MEMORY. Safe on any bytes.
rid_status rid_template_unpack(rid_map *map, rid_template finger, uint32_t number, rid_work *work);

#endif
