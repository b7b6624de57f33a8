// What an alignment says for and against a match, as numbers for the scorers. All lie within 0 and
// a few thousand, or about 0; training finds their scale and their worth.
#ifndef RID_EVIDENCE_H
#define RID_EVIDENCE_H

#include "align.h"

// From the probe's blocks. A block weighs as much as the lesser of the two qualities there.
typedef struct {
    int16_t probe_size, probe_quality;
    int16_t overlap_size, overlap_share, overlap_weight;
    int16_t other_quality, wavenumber;
    int16_t bend_error, bad_bends, variety; // of the orientation
    int16_t wavenumber_error, wavenumber_bias, wavenumber_correlation;
    int16_t phase_agreement;
    int16_t near_agreement, near_breaks, far_agreement, far_breaks; // of the phase difference
} rid_ridge_evidence;

typedef struct {
    int16_t points, pairs, pair_quality, pair_closeness, pair_miss, pair_turn, pair_spread;
    int16_t own_unpaired, own_strong_unpaired, other_unpaired, other_strong_unpaired;
    int16_t scale, scale_error, shear;
} rid_point_evidence;

typedef struct {
    rid_ridge_evidence ridges;
    rid_point_evidence points;
} rid_outline;

// From the probe's blocks, in three grades of quality.
typedef struct {
    int16_t blocks[3], error[3], clashes[3];
    int16_t vortices[3]; // where the phase difference winds: a point that only one side has
    int16_t confirmed, confirmed_quality, refuted,
        refuted_quality;                // points, by the ridges round them
    int16_t stretch, strain, roughness; // of the shifts
    int16_t curved_agreement;
} rid_detail;

// Correlations, each as it is and weighed by the number of blocks behind it.
typedef struct {
    int16_t shade, shade_weight, quality, quality_weight;
} rid_texture_evidence;

typedef struct {
    rid_outline rigid, relaxed;
    rid_detail detail;
    rid_texture_evidence texture;
} rid_evidence;

enum { RID_OUTLINE = 32, RID_EVIDENCE = 88 };

// The probe against the map at one place: their difference of phase, along the probe's normal.
typedef struct {
    int8_t difference;
    uint8_t normal, weight, unused;
} rid_overlay;

// Leaves an overlay for each block that it reads: with a `step` of 1 all, and with 2 one in four.
void rid_weigh_ridges(rid_ridge_evidence *evidence, rid_overlay *overlays, int step,
                      const rid_alignment *alignment, const rid_probe *probe, const rid_map *map);
void rid_weigh_points(rid_point_evidence *evidence, const rid_alignment *alignment,
                      const rid_probe *probe, const rid_map *map);
// These two are of a relaxed alignment, from the overlays of all blocks.
void rid_weigh_detail(rid_detail *detail, const rid_overlay *overlays,
                      const rid_alignment *alignment, const rid_probe *probe);

void rid_weigh_texture(rid_texture_evidence *evidence, const rid_overlay *overlays,
                       const rid_alignment *alignment, const rid_probe *probe, const rid_map *map);

static inline rid_overlay rid_overlay_of(rid_wave own, rid_wave other, int32_t turn) {
    return (rid_overlay){(int8_t)(own.phase - rid_phase_along(other, own.normal + turn)),
                         own.normal, (uint8_t)rid_min(own.quality, other.quality), 0};
}

static inline int32_t rid_difference_along(rid_overlay overlay, int32_t normal) {
    return rid_opposed(overlay.normal, normal) ? -overlay.difference : overlay.difference;
}

// Counts on a scale that gives small ones more room.
static inline int16_t rid_root_scale(int32_t count) {
    return (int16_t)rid_sqrt((uint32_t)count * 64);
}

#endif
