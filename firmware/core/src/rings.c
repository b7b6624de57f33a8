#include "rings.h"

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

void rid_sample_rings(int8_t values[RID_RING_VALUES], const rid_map *map, rid_point point) {
    rid_vector spiral = rid_fit_spiral(map, point);
    int32_t own_phase = rid_round(rid_atan2(spiral.y, spiral.x), 8);
    int32_t direction = rid_point_direction(point);
    for (int i = 0; i < RID_RING_SAMPLES; i++, values += RID_RING_CHANNELS) {
        rid_wave wave = sample(map, point, i);
        int32_t phase = rid_phase_along(wave, direction) - own_phase;
        int32_t doubled = 2 * (wave.normal - direction);
        // Above this, quality says more about the press than about the ridges.
        int32_t weight = rid_min(wave.quality, 10) * 12;
        values[0] = (int8_t)((weight * rid_cos(phase)) >> 14);
        values[1] = (int8_t)((weight * rid_sin(phase)) >> 14);
        values[2] = (int8_t)((weight * rid_cos(doubled)) >> 14);
        values[3] = (int8_t)((weight * rid_sin(doubled)) >> 14);
        values[4] = (int8_t)((weight * (wave.wavenumber - RID_LEAST_WAVENUMBER - 15)) >> 4);
        values[5] = (int8_t)weight;
    }
}
