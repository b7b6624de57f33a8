// One histogram for a whole touch, from its ridge map or from its words.
#include <string.h>

#include "ridgeid_cluster.h"
#include "template.h"
#include "work.h"

enum {
    STEPS = 32,            // places from the centre of one bin to that of the next
    LEAST_WAVENUMBER = 24, // at the centre of the first bin
    WAVENUMBER_RANGE = 31, // from there to that of the last
};

// Shares a weight between the two nearest bins. Past the last bin lies the first.
static void add(uint32_t *counts, int32_t place, uint32_t weight) {
    uint32_t bin = (uint32_t)place / STEPS, beyond = (uint32_t)place % STEPS;
    counts[bin] += weight * (STEPS - beyond);
    counts[(bin + 1) % RID_HISTOGRAM_BINS] += weight * beyond;
}

// Each block counts by its quality, so the total is under 2^21.
static rid_status count_blocks(uint32_t *counts, rid_feature feature, rid_template view,
                               rid_work work) {
    rid_map map;
    rid_status status = rid_template_unpack(&map, view, 0, &work);
    for (int i = 0; status == RID_OK && i < map.columns * map.rows; i++) {
        rid_wave wave = rid_block_wave(map.blocks[i]);
        int32_t place = feature == RID_FEATURE_ORIENTATION
                            ? wave.normal * RID_HISTOGRAM_BINS * STEPS / RID_HALF_TURN
                            : rid_min(wave.wavenumber - LEAST_WAVENUMBER, WAVENUMBER_RANGE) *
                                  (RID_HISTOGRAM_BINS - 1) * STEPS / WAVENUMBER_RANGE;
        add(counts, place, wave.quality);
    }
    return status;
}

static rid_status count_words(uint32_t *counts, uint32_t bins, rid_template view,
                              const rid_model *model, rid_work work) {
    rid_posting *postings = RID_TAKE(&work, rid_posting, RID_FINGER_POSTINGS);
    uint16_t *words = RID_TAKE(&work, uint16_t, RID_FINGER_POSTINGS);
    if (!words) {
        return RID_NO_MEMORY;
    }
    size_t count = 0;
    rid_status status = rid_index(postings, words, &count, view, 0, model, work);
    for (size_t i = 0; status == RID_OK && i < count; i++) {
        counts[words[i] * bins / RID_WORDS]++;
    }
    return status;
}

rid_status rid_histogram(uint32_t *counts, uint32_t bins, rid_feature feature, rid_template view,
                         const rid_model *model, rid_work work) {
    memset(counts, 0, bins * sizeof *counts);
    return feature == RID_FEATURE_WORDS ? count_words(counts, bins, view, model, work)
                                        : count_blocks(counts, feature, view, work);
}
