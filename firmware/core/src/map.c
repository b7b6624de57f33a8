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

rid_texture rid_map_texture(const rid_map *map, rid_vector place) {
    int32_t x = (place.x - 1024) >> 7, y = (place.y - 1024) >> 7; // Q4 blocks
    int32_t shade = 0, quality = 0, weights = 0;
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        uint32_t column = (uint32_t)((x >> 4) + i % 2), row = (uint32_t)((y >> 4) + i / 2);
        if (column < (uint32_t)map->columns && row < (uint32_t)map->rows) {
            rid_block block = map->blocks[row * (uint32_t)map->columns + column];
            int32_t weight = (i % 2 ? x & 15 : 16 - (x & 15)) * (i / 2 ? y & 15 : 16 - (y & 15));
            shade += weight * rid_block_shade(block), quality += weight * rid_block_quality(block);
            weights += block != 0 ? weight : 0;
        }
    }
    return weights > 0 ? (rid_texture){16 * shade / weights, 16 * quality / weights}
                       : (rid_texture){0, 0};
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
