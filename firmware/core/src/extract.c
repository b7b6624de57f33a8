// From a frame to a view, or the reason why it is of no use.
#include "gate.h"
#include "points.h"
#include "ridges.h"
#include "template.h"
#include "work.h"

static rid_status read_ridges(rid_map *map, const uint8_t *frame, const rid_sensor *sensor,
                              rid_work work) {
    rid_image image;
    rid_status status = rid_normalise(&image, frame, sensor, &work);
    if (status != RID_OK) {
        return status;
    }
    return rid_touched(&image) ? rid_find_ridges(map, &image, work) : RID_NO_FINGER;
}

rid_status rid_extract(uint8_t *view, size_t *size, const uint8_t *frame, const rid_sensor *sensor,
                       rid_work work) {
    *size = 0;
    int dpi = rid_max(sensor->dpi, 1);
    int columns = rid_image_side(sensor->width, dpi) / RID_BLOCK;
    int rows = rid_image_side(sensor->height, dpi) / RID_BLOCK;
    if (rid_max(columns, rows) > RID_MAP_SIDE || columns * rows > RID_VIEW_BLOCKS) {
        return RID_BAD_SENSOR;
    }
    rid_map map = {.points = RID_TAKE(&work, rid_point, RID_VIEW_POINTS)};
    map.blocks = RID_TAKE(&work, rid_block, columns * rows);
    rid_status status = read_ridges(&map, frame, sensor, work);
    if (status == RID_OK) {
        status = rid_find_points(&map, RID_VIEW_POINTS, work);
    }
    if (status != RID_OK) {
        return status;
    }
    if (!rid_informative(&map)) {
        return RID_POOR_IMAGE;
    }
    *size = rid_template_append(view, rid_template_begin(view), &map, RID_FINE);
    return RID_OK;
}
