// From a frame to a view, or the reason why it is of no use.
#include "points.h"
#include "ridges.h"
#include "template.h"
#include "work.h"

enum {
    LEAST_CONTRAST = 5 * 16, // Q4 grey levels; what a finger leaves behind is fainter
    LEAST_BLOCKS = 40,       // 12.5 square millimetres
    LEAST_MEAN_QUALITY = 5,
    LEAST_POINTS = 1,
};

static bool touched(const rid_image *image) {
    int cells = image->width * image->height / (RID_CELL * RID_CELL), contact = 0;
    for (int i = 0; i < cells; i++) {
        contact += image->contact[i];
    }
    return image->contrast >= LEAST_CONTRAST && contact >= cells / 16;
}

static bool informative(const rid_map *map) {
    int32_t contact = rid_map_contact(map);
    return contact >= LEAST_BLOCKS && rid_map_quality(map) >= LEAST_MEAN_QUALITY * contact &&
           map->point_count >= LEAST_POINTS;
}

static rid_status read_ridges(rid_map *map, const uint8_t *frame, const rid_sensor *sensor,
                              rid_work work) {
    rid_image image;
    rid_status status = rid_normalise(&image, frame, sensor, &work);
    if (status != RID_OK) {
        return status;
    }
    return touched(&image) ? rid_find_ridges(map, &image, work) : RID_NO_FINGER;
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
    if (!informative(&map)) {
        return RID_POOR_IMAGE;
    }
    *size = rid_template_append(view, rid_template_begin(view), &map);
    return RID_OK;
}
