#include "map.h"

#include <string.h>

int32_t rid_map_contact(const rid_map *map) {
    int32_t sum = 0;
    for (int i = 0; i < map->columns * map->rows; i++) {
        sum += map->blocks[i] != 0;
    }
    return sum;
}

int32_t rid_map_quality(const rid_map *map) {
    int32_t sum = 0;
    for (int i = 0; i < map->columns * map->rows; i++) {
        sum += rid_block_quality(map->blocks[i]);
    }
    return sum;
}

void rid_map_crop(rid_map *map, rid_window window) {
    for (int row = 0; row < window.rows; row++) {
        const rid_block *first = map->blocks + (window.top + row) * map->columns + window.left;
        memmove(map->blocks + row * window.columns, first, (size_t)window.columns * sizeof *first);
    }
    map->columns = window.columns;
    map->rows = window.rows;
    int kept = 0;
    for (int i = 0; i < map->point_count; i++) {
        rid_point point = map->points[i];
        int32_t x = rid_point_x(point) - window.left * RID_BLOCK;
        int32_t y = rid_point_y(point) - window.top * RID_BLOCK;
        if (x >= 0 && x < map->columns * RID_BLOCK && y >= 0 && y < map->rows * RID_BLOCK) {
            map->points[kept++] =
                rid_point_pack(x, y, rid_point_direction(point), rid_point_quality(point));
        }
    }
    map->point_count = kept;
}
