#include "probe.h"

#include "best.h"
#include "template.h"
#include "work.h"

enum { CROP_SIDE = 21 };
_Static_assert(CROP_SIDE *CROP_SIDE <= RID_VIEW_BLOCKS, "a crop must be as small as a view");

static rid_wave centre_of(rid_block block) {
    rid_wave wave = rid_block_wave(block);
    int32_t detail = 0;
    for (int cell = 0; cell < 4; cell++) {
        detail += rid_block_detail(block, cell);
    }
    wave.phase = (uint8_t)(wave.phase + rid_round(detail, 2));
    return wave;
}

static void choose_points(rid_probe *probe) {
    uint64_t keys[RID_PROBE_POINTS];
    rid_best best = {keys, RID_PROBE_POINTS, 0, UINT64_MAX};
    for (int i = 0; i < probe->map.point_count; i++) {
        rid_point point = probe->map.points[i];
        rid_offer(&best, (uint64_t)(63 - rid_point_quality(point)) << 32 | point);
    }
    rid_sort(keys, (size_t)best.count);
    probe->point_count = best.count;
    for (int i = 0; i < best.count; i++) {
        probe->points[i] = (rid_point)keys[i];
    }
}

rid_status rid_probe_open(rid_probe *probe, rid_template view, uint32_t part, rid_work *work) {
    rid_map *map = &probe->map;
    rid_status status = rid_template_unpack(map, view, part, work);
    if (status != RID_OK) {
        return status;
    }
    rid_window middle = {0, 0, map->columns, map->rows};
    if (map->columns * map->rows > RID_VIEW_BLOCKS) {
        middle.columns = rid_min(map->columns, CROP_SIDE),
        middle.rows = rid_min(map->rows, CROP_SIDE);
        middle.left = (map->columns - middle.columns) / 2,
        middle.top = (map->rows - middle.rows) / 2;
    }
    rid_map_crop(map, middle);
    probe->centres = RID_TAKE(work, rid_wave, map->columns * map->rows);
    if (probe->centres == NULL) {
        return RID_NO_MEMORY;
    }
    for (int i = 0; i < map->columns * map->rows; i++) {
        probe->centres[i] = centre_of(map->blocks[i]);
    }
    probe->contact = rid_map_contact(map);
    probe->quality = rid_map_quality(map);
    choose_points(probe);
    return RID_OK;
}
