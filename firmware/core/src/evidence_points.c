// Evidence from the points: those that pair, and those that should have.
#include "evidence.h"

enum { STRONG = 280 /* a point's quality times that of the other side's ridges there */ };

typedef struct {
    int32_t sum, strong;
} unpaired;

static void add_unpaired(unpaired *u, rid_point point, const rid_map *other, rid_vector place,
                         const rid_point *paired, int count) {
    int32_t weight = rid_point_quality(point) * rid_map_sample(other, place.x, place.y).quality;
    for (int i = 0; i < count && weight > 0; i++) {
        weight = paired[i] == point ? 0 : weight;
    }
    u->sum += weight;
    u->strong += weight >= STRONG;
}

static void weigh_unpaired(rid_point_evidence *evidence, const rid_alignment *alignment,
                           const rid_probe *probe, const rid_map *map) {
    const rid_pairs *pairs = &alignment->pairs;
    unpaired own = {0, 0}, other = {0, 0};
    for (int i = 0; i < probe->point_count; i++) {
        rid_point point = probe->points[i];
        rid_vector place = rid_warp_point(alignment, point);
        add_unpaired(&own, point, map, place, pairs->from, pairs->count);
    }
    rid_affine inverse = rid_affine_invert(&alignment->affine);
    for (int i = 0; i < map->point_count; i++) {
        rid_point point = map->points[i];
        rid_vector place =
            rid_affine_apply(&inverse, rid_point_x(point) * 256, rid_point_y(point) * 256);
        add_unpaired(&other, point, &probe->map, place, pairs->to, pairs->count);
    }
    evidence->own_unpaired = rid_root_scale(own.sum / 4);
    evidence->own_strong_unpaired = rid_root_scale(own.strong * 64);
    evidence->other_unpaired = rid_root_scale(other.sum / 4);
    evidence->other_strong_unpaired = rid_root_scale(other.strong * 64);
}

void rid_weigh_points(rid_point_evidence *evidence, const rid_alignment *alignment,
                      const rid_probe *probe, const rid_map *map) {
    const rid_pairs *pairs = &alignment->pairs;
    int32_t quality = 0, closeness = 0, misses = 0, turns = 0, squares = 0;
    rid_vector sum = {0, 0};
    for (int i = 0; i < pairs->count; i++) {
        rid_point from = pairs->from[i], to = pairs->to[i];
        int32_t x = rid_point_x(from), y = rid_point_y(from);
        rid_vector place = rid_warp_point(alignment, from);
        int32_t miss =
            rid_hypot(place.x - rid_point_x(to) * 256, place.y - rid_point_y(to) * 256) >> 4;
        int32_t weight = rid_min(rid_point_quality(from), rid_point_quality(to));
        quality += weight;
        closeness += weight * rid_max(64 - miss, 0); // nothing beyond 4 pixels
        misses += miss;
        turns += rid_abs(
            rid_wrap(rid_point_direction(to) - rid_point_direction(from) - alignment->turn));
        sum.x += x, sum.y += y, squares += x * x + y * y;
    }
    int32_t count = rid_max(pairs->count, 1);
    const rid_affine *m = &alignment->affine;
    int32_t scale = (rid_sqrt((uint32_t)(m->a * m->d - m->b * m->c)) - 4096) / 4;
    *evidence = (rid_point_evidence){
        .points = rid_root_scale(probe->point_count * 64),
        .pairs = rid_root_scale(pairs->count * 64),
        .pair_quality = rid_root_scale(quality * 2),
        .pair_closeness = rid_root_scale(closeness / 16),
        .pair_miss = (int16_t)(4 * (misses + 48) / (count + 1)),
        .pair_turn = (int16_t)(16 * (turns + 6) / (count + 1)),
        .pair_spread =
            (int16_t)rid_sqrt((uint32_t)(squares - (sum.x * sum.x + sum.y * sum.y) / count)),
        .scale = (int16_t)scale,
        .scale_error = (int16_t)rid_abs(scale),
        .shear = (int16_t)(rid_hypot(m->a - m->d, m->b + m->c) / 4),
    };
    weigh_unpaired(evidence, alignment, probe, map);
}
