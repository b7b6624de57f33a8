#include "rings.h"

enum { USUAL_WAVENUMBER = 39, FULL_POINT_QUALITY = 30, FARTHEST_NEIGHBOUR = 52 /* pixels */ };

static inline rid_wave sample(const rid_map *map, rid_point point, int i) {
    int32_t cos = rid_cos(rid_point_direction(point)), sin = rid_sin(rid_point_direction(point));
    int32_t u = rid_ring_places[2 * i], v = rid_ring_places[2 * i + 1];
    return rid_map_sample(map, rid_point_x(point) * 256 + ((u * cos - v * sin) >> 10),
                          rid_point_y(point) * 256 + ((u * sin + v * cos) >> 10));
}

rid_vector rid_fit_spiral(const rid_map *map, rid_point point) {
    rid_vector sum = {0, 0};
    for (int i = 0; i < RID_INNER_SAMPLES; i++) {
        rid_wave wave = sample(map, point, i);
        int32_t carrier = rid_round(wave.wavenumber * rid_ring_places[2 * i], 4);
        int32_t winding = i * RID_TURN / RID_INNER_SAMPLES;
        int32_t rest = rid_phase_along(wave, rid_point_direction(point)) - carrier - winding;
        sum.x += wave.quality * rid_cos(rest);
        sum.y += wave.quality * rid_sin(rest);
    }
    return (rid_vector){sum.x / (64 * RID_INNER_SAMPLES), sum.y / (64 * RID_INNER_SAMPLES)};
}

// Adds a neighbour's direction to the samples near its place, which is in Q4 pixels.
static void add_neighbour(int8_t *values, rid_vector place, rid_vector direction) {
    int32_t distance = rid_hypot(place.x, place.y);
    for (int ring = 0, first = 0; first < RID_RING_SAMPLES; first += rid_ring_sizes[ring++]) {
        int32_t radius = rid_ring_places[2 * first], reach = 8 * 16 + radius * 3 / 20;
        if (rid_abs(distance - radius) >= reach) {
            continue;
        }
        for (int i = first; i < first + rid_ring_sizes[ring]; i++) {
            int32_t x = rid_ring_places[2 * i] - place.x, y = rid_ring_places[2 * i + 1] - place.y;
            int32_t nearness = reach * reach - x * x - y * y;
            if (nearness > 0) {
                int8_t *sum = values + i * RID_RING_CHANNELS + 4;
                sum[0] =
                    (int8_t)rid_clamp(sum[0] + direction.x * nearness / (reach * reach), -127, 127);
                sum[1] =
                    (int8_t)rid_clamp(sum[1] + direction.y * nearness / (reach * reach), -127, 127);
            }
        }
    }
}

static void add_neighbours(int8_t *values, const rid_map *map, rid_point point) {
    int32_t cos = rid_cos(rid_point_direction(point)), sin = rid_sin(rid_point_direction(point));
    for (int i = 0; i < map->point_count; i++) {
        rid_point other = map->points[i];
        int32_t x = rid_point_x(other) - rid_point_x(point),
                y = rid_point_y(other) - rid_point_y(point);
        if (other != point && x * x + y * y < FARTHEST_NEIGHBOUR * FARTHEST_NEIGHBOUR) {
            int32_t turn = rid_point_direction(other) - rid_point_direction(point);
            int32_t length =
                rid_min(rid_point_quality(other), FULL_POINT_QUALITY) * 127 / FULL_POINT_QUALITY;
            add_neighbour(
                values, (rid_vector){(x * cos + y * sin) >> 10, (y * cos - x * sin) >> 10},
                (rid_vector){(length * rid_cos(turn)) >> 14, (length * rid_sin(turn)) >> 14});
        }
    }
}

void rid_sample_rings(int8_t values[RID_RING_VALUES], const rid_map *map, rid_point point) {
    rid_vector spiral = rid_fit_spiral(map, point);
    int32_t own_phase = rid_round(rid_atan2(spiral.y, spiral.x), 8);
    int32_t direction = rid_point_direction(point);
    int8_t *channels = values, *phases = values + RID_RING_SAMPLES * RID_RING_CHANNELS;
    for (int i = 0; i < RID_RING_SAMPLES; i++, channels += RID_RING_CHANNELS) {
        rid_wave wave = sample(map, point, i);
        int32_t doubled = 2 * (wave.normal - direction);
        // Above this, quality says more about the press than about the ridges.
        int32_t weight = rid_min(wave.quality, 10) * 12;
        channels[0] = (int8_t)((weight * rid_cos(doubled)) >> 14);
        channels[1] = (int8_t)((weight * rid_sin(doubled)) >> 14);
        channels[2] = (int8_t)(rid_min((weight * (wave.wavenumber - USUAL_WAVENUMBER)) >> 4, 127));
        channels[3] = (int8_t)weight;
        channels[4] = channels[5] = 0;
        if (i < RID_PHASE_SAMPLES) {
            int32_t phase = rid_phase_along(wave, direction) - own_phase;
            phases[2 * i] = (int8_t)((weight * rid_cos(phase)) >> 14);
            phases[2 * i + 1] = (int8_t)((weight * rid_sin(phase)) >> 14);
        }
    }
    add_neighbours(values, map, point);
}
