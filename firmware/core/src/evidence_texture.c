// Evidence from the texture. A stranger's ridges may run alike by chance, but not with the same
// creases and thin places too.
#include "evidence.h"

// Of values in Q4, whose mean is 0. The squares start above 0, which draws a short run to 0.
typedef struct {
    int32_t count, own, other, product;
} correlation;

static void add(correlation *c, int32_t own, int32_t other) {
    c->count++, c->own += own * own, c->other += other * other, c->product += own * other;
}

// Q9.
static int16_t coefficient(const correlation *c) {
    return (int16_t)(c->product /
                     (rid_sqrt((uint32_t)c->own) * rid_sqrt((uint32_t)c->other) / 512));
}

static int16_t weight_of(const correlation *c) {
    return (int16_t)(coefficient(c) * rid_root_scale(c->count) / 64);
}

// Quality follows the press too, so only how it differs from the blocks on either side counts.
static void add_dip(correlation *c, const rid_wave *own, const uint8_t *other, int step) {
    if (other[0] > 0 && other[-step] > 0 && other[-2 * step] > 0) {
        add(c, 16 * (own[0].quality + own[-2 * step].quality - 2 * own[-step].quality),
            other[0] + other[-2 * step] - 2 * other[-step]);
    }
}

void rid_weigh_texture(rid_texture_evidence *evidence, const rid_overlay *overlays,
                       const rid_alignment *alignment, const rid_probe *probe, const rid_map *map) {
    correlation shades = {0, 8000, 8000, 0}, dips = {0, 16000, 16000, 0};
    uint8_t qualities[RID_VIEW_BLOCKS];
    for (int row = 0, i = 0; row < alignment->rows; row++) {
        for (int column = 0; column < alignment->columns; column++, i++) {
            qualities[i] = 0;
            if (overlays[i].weight == 0) {
                continue;
            }
            rid_texture other = rid_map_texture(map, rid_warp_block(alignment, column, row));
            qualities[i] = (uint8_t)other.quality;
            add(&shades, 16 * rid_block_shade(probe->map.blocks[i]), other.shade);
            if (column >= 2) {
                add_dip(&dips, probe->centres + i, qualities + i, 1);
            }
            if (row >= 2) {
                add_dip(&dips, probe->centres + i, qualities + i, alignment->columns);
            }
        }
    }
    *evidence = (rid_texture_evidence){coefficient(&shades), weight_of(&shades), coefficient(&dips),
                                       weight_of(&dips)};
}
