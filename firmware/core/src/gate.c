#include "gate.h"

enum {
    // Residue keeps up to a tenth of a touch's contrast, and leaves the frame nearly white.
    LEAST_CONTRAST = 11 * 16, // Q4 grey levels; the faintest training touches have 12.5
    PALE = 200,               // a grey level; above it a touch must show more contrast
    LEAST_BLOCKS = 40,        // 12.5 square millimetres
    CLEAR = 9,                // a quality that noise seldom reaches
    LEAST_POINTS = 2,
    LEAST_SPREAD = 12, // pixels; the points of rings and spirals all lie at their centre
    STRAIGHT = 16200,  // Q14 length of the mean doubled normal: within about 4 degrees of one line
    STREAKS_A_POINT = 14, // blocks
};

bool rid_touched(const rid_image *image) {
    int cells = image->width * image->height / (RID_CELL * RID_CELL), contact = 0;
    for (int i = 0; i < cells; i++) {
        contact += image->contact[i];
    }
    return image->contrast >= LEAST_CONTRAST + 4 * rid_max(image->level - PALE, 0) &&
           contact >= cells / 16;
}

static int32_t spread_of_points(const rid_map *map) {
    int32_t spread = 0;
    for (int i = 1; i < map->point_count; i++) {
        int32_t x = rid_point_x(map->points[i]) - rid_point_x(map->points[0]);
        int32_t y = rid_point_y(map->points[i]) - rid_point_y(map->points[0]);
        spread = rid_max(spread, rid_hypot(x, y));
    }
    return spread;
}

bool rid_informative(const rid_map *map) {
    int32_t blocks = map->columns * map->rows, contact = 0, clear = 0;
    rid_vector flow = {0, 0};
    for (int i = 0; i < blocks; i++) {
        rid_wave wave = rid_block_wave(map->blocks[i], 0);
        if (wave.quality > 0) {
            contact++, clear += wave.quality >= CLEAR;
            flow.x += rid_cos(2 * wave.normal), flow.y += rid_sin(2 * wave.normal);
        }
    }
    // Brushed metal or cloth has ends and forks as well, but no finger has many on straight ridges.
    bool streaks = rid_hypot(flow.x, flow.y) > STRAIGHT * contact &&
                   map->point_count * STREAKS_A_POINT > contact;
    return contact >= rid_max(LEAST_BLOCKS, blocks / 4) && clear >= contact / 16 && !streaks &&
           map->point_count >= LEAST_POINTS && spread_of_points(map) >= LEAST_SPREAD;
}
