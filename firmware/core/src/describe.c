#include "describe.h"

#include "best.h"

enum { BRANCHES_SEARCHED = 9, FARTHEST_LEAF = 127, BRANCHES_FILED = 3, LARGEST_HIDDEN = 4095 };

static int32_t activate(int32_t sum, int32_t bias, int32_t scale, int32_t low, int32_t high) {
    int64_t value = ((int64_t)(int32_t)((uint32_t)sum + (uint32_t)bias) * scale) >> 24;
    return value < low ? low : value > high ? high : (int32_t)value;
}

static void project(rid_describer *d, const rid_projection *net) {
    int32_t sums[RID_BATCH];
    for (int unit = 0; unit < RID_HIDDEN; unit++) {
        rid_dot_batch(sums, net->hidden_weights[unit], d->inputs, RID_RING_VALUES);
        for (int row = 0; row < RID_BATCH; row++) {
            d->hidden[rid_batch_place(row, unit, RID_HIDDEN)] = (int16_t)activate(
                sums[row], net->hidden_biases[unit], net->hidden_scales[unit], 0, LARGEST_HIDDEN);
        }
    }
    for (int unit = 0; unit < RID_DIMENSIONS; unit++) {
        rid_dot_batch(sums, net->output_weights[unit], d->hidden, RID_HIDDEN);
        for (int row = 0; row < RID_BATCH; row++) {
            int32_t value =
                activate(sums[row], net->output_biases[unit], net->output_scales[unit], -127, 127);
            d->descriptors[row].values[unit] = (int8_t)value;
            d->inputs[rid_batch_place(row, unit, RID_DIMENSIONS)] = (int16_t)value;
        }
    }
}

// Reads the descriptors where `project` left them as a batch.
static void place_among_branches(rid_describer *d, const rid_vocabulary *vocabulary) {
    for (int branch = 0; branch < RID_BRANCHES; branch++) {
        int32_t sums[RID_BATCH];
        rid_dot_batch(sums, vocabulary->branches[branch], d->inputs, RID_DIMENSIONS);
        for (int row = 0; row < RID_BATCH; row++) {
            d->descriptors[row].closeness[branch] = sums[row];
        }
    }
}

static void set_ruler(rid_ruler *ruler, const int8_t *values) {
    int32_t total = 1;
    for (int i = 0; i < RID_DIMENSIONS; i++) {
        total += rid_abs(values[i]);
    }
    int32_t gain = (256 << 12) / total;
    for (int byte = 0; byte < RID_SIGN_BYTES; byte++, values += 8) {
        uint32_t all_clear = 0, changes[8]; // the entry for no bit set, and what each bit adds
        for (int bit = 0; bit < 8; bit++) {
            int32_t magnitude = rid_min(rid_round(rid_abs(values[bit]) * gain, 12), 31);
            all_clear += (uint32_t)(values[bit] > 0 ? magnitude : 0);
            changes[bit] = (uint32_t)(values[bit] > 0 ? -magnitude : magnitude);
        }
        // Every entry ends between 0 and 248, so no carry crosses the bytes of a word.
        uint32_t *table = ruler->tables[byte];
        table[0] = all_clear * 0x01010101 + changes[0] * 0x01000100 + changes[1] * 0x01010000;
        for (int bit = 2, filled = 1; bit < 8; bit++, filled *= 2) {
            for (int i = 0; i < filled; i++) {
                table[filled + i] = table[i] + changes[bit] * 0x01010101;
            }
        }
    }
}

const rid_descriptor *rid_describe(rid_describer *d, const rid_map *map, const rid_point *points,
                                   int i, int count, const rid_model *model) {
    if (i % RID_BATCH == 0) {
        for (int row = 0; row < RID_BATCH; row++) {
            if (i + row < count) { // a short batch repeats its last point
                rid_sample_rings(d->rings, map, points[i + row]);
            }
            for (int four = 0; four < RID_RING_VALUES; four += 4) {
                int16_t *inputs = d->inputs + rid_batch_place(row, four, RID_RING_VALUES);
#pragma GCC unroll 4
                for (int lane = 0; lane < 4; lane++) {
                    inputs[rid_lane(lane)] = (int16_t)d->rings[four + lane];
                }
            }
        }
        project(d, &model->projection);
        place_among_branches(d, &model->vocabulary);
    }
    set_ruler(&d->ruler, d->descriptors[i % RID_BATCH].values);
    return &d->descriptors[i % RID_BATCH];
}

// The first word of each of the nearest branches.
static void near_branches(uint16_t *firsts, int count, const rid_descriptor *descriptor) {
    uint64_t keys[BRANCHES_SEARCHED];
    rid_best nearest = {keys, count, 0, UINT64_MAX};
    for (uint32_t branch = 0; branch < RID_BRANCHES; branch++) {
        uint32_t remoteness = (uint32_t)INT32_MAX - (uint32_t)descriptor->closeness[branch];
        rid_offer(&nearest, (uint64_t)remoteness << 32 | branch);
    }
    for (int i = 0; i < count; i++) {
        firsts[i] = (uint16_t)(keys[i] * RID_LEAVES);
    }
}

// A counting sort of the branches' leaves by distance, which stops after `count` places.
void rid_near_words(uint16_t *words, int count, const rid_descriptor *descriptor,
                    const rid_ruler *ruler, const rid_vocabulary *vocabulary) {
    int branches = count > 1 ? BRANCHES_SEARCHED : BRANCHES_FILED;
    uint16_t firsts[BRANCHES_SEARCHED], places[FARTHEST_LEAF + 1] = {0};
    uint8_t distances[BRANCHES_SEARCHED][RID_LEAVES];
    near_branches(firsts, branches, descriptor);
    for (int branch = 0; branch < branches; branch++) {
        for (int leaf = 0; leaf < RID_LEAVES; leaf++) {
            uint32_t distance = rid_distance(ruler, vocabulary->leaves[firsts[branch] + leaf]);
            distances[branch][leaf] = (uint8_t)rid_min((int32_t)distance, FARTHEST_LEAF);
            places[distances[branch][leaf]]++;
        }
    }
    int beyond = 0; // the first distance that earns no place
    for (int nearer = 0; nearer < count; beyond++) {
        int here = places[beyond];
        places[beyond] = (uint16_t)nearer;
        nearer += here;
    }
    for (int branch = 0; branch < branches; branch++) {
        for (int leaf = 0; leaf < RID_LEAVES; leaf++) {
            int distance = distances[branch][leaf];
            if (distance < beyond && places[distance] < count) {
                words[places[distance]++] = (uint16_t)(firsts[branch] + leaf);
            }
        }
    }
}

rid_posting rid_posting_of(const rid_descriptor *descriptor, rid_point point, uint32_t part,
                           uint16_t slot) {
    uint32_t place = part << 26 | point >> 6;
    rid_posting posting = {.slot = slot, .place = {(uint16_t)place, (uint16_t)(place >> 16)}};
    for (int i = 0; i < RID_DIMENSIONS; i++) {
        posting.signs[i / 8] |= (uint8_t)((descriptor->values[i] > 0) << (i % 8));
    }
    return posting;
}
