// Checks a stored cluster tree, and walks it.
#include "tree_format.h"
#include "work.h"

typedef struct {
    const rid_tree_term *terms;
    uint32_t count;
} side;

typedef struct {
    const uint32_t *values; // they sum to RID_TREE_ONE at most
    uint32_t sum;
} histogram;

static const rid_tree_split *splits_of(const rid_tree *tree) {
    return (const rid_tree_split *)(tree + 1);
}

static const rid_tree_term *terms_of(const rid_tree *tree) {
    return (const rid_tree_term *)(splits_of(tree) + tree->splits);
}

static const uint32_t *keys_of(const rid_tree *tree) {
    return (const uint32_t *)(terms_of(tree) + tree->terms);
}

static const uint16_t *weights_of(const rid_tree *tree) {
    return (const uint16_t *)(keys_of(tree) + tree->fingers);
}

static uint32_t leaf_bytes(const rid_tree *tree) {
    return tree->splits / 8u + 1;
}

static uint64_t size_of(const rid_tree *tree) {
    uint64_t size = sizeof *tree + tree->splits * sizeof(rid_tree_split) +
                    (uint64_t)tree->terms * sizeof(rid_tree_term) + tree->bins * sizeof(uint16_t) +
                    (uint64_t)tree->fingers * (sizeof(uint32_t) + leaf_bytes(tree));
    return (size + 3) & ~(uint64_t)3;
}

static bool header_sound(const rid_tree *tree, const rid_model *model) {
    if (tree->splits >= RID_TREE_LEAVES || tree->rule > RID_RULE_JACCARD || tree->visits == 0 ||
        tree->visits > RID_TREE_VISITS || tree->visits > tree->splits + 1) {
        return false;
    }
    if (tree->feature == RID_FEATURE_WORDS) {
        return tree->bins > 0 && RID_WORDS % tree->bins == 0 &&
               tree->rule != RID_RULE_EARTH_MOVER && tree->model == rid_model_id(model);
    }
    return tree->feature < RID_FEATURE_WORDS && tree->bins == RID_HISTOGRAM_BINS;
}

// Takes the next `count` terms, if they are there and in order.
static bool side_sound(uint32_t *taken, uint32_t count, const rid_tree *tree) {
    if (count > tree->terms - *taken) {
        return false;
    }
    const rid_tree_term *terms = terms_of(tree) + *taken;
    *taken += count;
    for (uint32_t i = 0; i < count; i++) {
        if (terms[i].bin >= tree->bins || (i > 0 && terms[i].bin <= terms[i - 1].bin) ||
            (terms[i].value < 0 && tree->rule != RID_RULE_PLANE)) {
            return false;
        }
    }
    return true;
}

static bool body_sound(const rid_tree *tree) {
    uint32_t taken = 0;
    for (uint32_t n = 0; n < tree->splits; n++) {
        const rid_tree_split *split = &splits_of(tree)[n];
        if (split->leaf > n || !side_sound(&taken, split->staying_terms, tree) ||
            !side_sound(&taken, split->going_terms, tree)) {
            return false;
        }
    }
    for (uint32_t bin = 0; bin < tree->bins; bin++) {
        if (weights_of(tree)[bin] > RID_TREE_ONE) {
            return false;
        }
    }
    return true;
}

rid_status rid_tree_open(const rid_tree **tree, const uint8_t *data, size_t size,
                         const rid_model *model) {
    if (size < sizeof **tree || (uintptr_t)data % 4 != 0) {
        return RID_BAD_MODEL;
    }
    const rid_tree *found = (const rid_tree *)data;
    size_t unchecked = offsetof(rid_tree, version);
    if (found->magic != RID_TREE_MAGIC || found->version != RID_TREE_VERSION ||
        size_of(found) != size ||
        found->checksum != rid_crc32(0, data + unchecked, size - unchecked) ||
        !header_sound(found, model) || !body_sound(found)) {
        return RID_BAD_MODEL;
    }
    *tree = found;
    return RID_OK;
}

// At most RID_TREE_ONE * 2^15 in size.
static int32_t dot_product(histogram probe, side normal) {
    int32_t sum = 0;
    for (uint32_t i = 0; i < normal.count; i++) {
        sum += (int32_t)probe.values[normal.terms[i].bin] * normal.terms[i].value;
    }
    return sum;
}

// Q16. What is shared is at most RID_TREE_ONE, so the shift fits.
static int32_t jaccard(histogram probe, side centre) {
    uint32_t shared = 0, either = probe.sum;
    for (uint32_t i = 0; i < centre.count; i++) {
        uint32_t ours = probe.values[centre.terms[i].bin], theirs = (uint32_t)centre.terms[i].value;
        uint32_t least = ours < theirs ? ours : theirs;
        shared += least;
        either += theirs - least;
    }
    return (1 << 16) - (int32_t)(either ? (shared << 16) / either : 0);
}

// The sum of what must cross each bin's edge. On a circle, the median of that need not move.
static int32_t earth_mover(histogram probe, side centre, bool circular) {
    int32_t flows[RID_HISTOGRAM_BINS] = {0}, flow = 0; // kept in rising order
    for (uint32_t bin = 0, i = 0; bin < RID_HISTOGRAM_BINS; bin++) {
        flow += (int32_t)probe.values[bin];
        if (i < centre.count && centre.terms[i].bin == bin) {
            flow -= centre.terms[i++].value;
        }
        uint32_t at = bin;
        for (; at > 0 && flows[at - 1] > flow; at--) {
            flows[at] = flows[at - 1];
        }
        flows[at] = flow;
    }
    int32_t seam = circular ? flows[RID_HISTOGRAM_BINS / 2] : 0, work = 0;
    for (uint32_t bin = 0; bin < RID_HISTOGRAM_BINS; bin++) {
        work += flows[bin] > seam ? flows[bin] - seam : seam - flows[bin];
    }
    return work;
}

static int32_t cost_of(histogram probe, side terms, const rid_tree *tree) {
    switch (tree->rule) {
    case RID_RULE_EARTH_MOVER:
        return earth_mover(probe, terms, tree->feature == RID_FEATURE_ORIENTATION);
    case RID_RULE_JACCARD:
        return jaccard(probe, terms);
    default:
        return dot_product(probe, terms);
    }
}

// Turns counts into values, in place.
static histogram weigh(uint32_t *counts, const rid_tree *tree) {
    uint32_t total = 0, sum = 0;
    for (uint32_t bin = 0; bin < tree->bins; bin++) {
        total += counts[bin];
    }
    for (uint32_t bin = 0; bin < tree->bins; bin++) {
        if (counts[bin]) {
            counts[bin] = (uint32_t)((uint64_t)counts[bin] * weights_of(tree)[bin] / total);
            sum += counts[bin];
        }
    }
    return (histogram){counts, sum};
}

// A leaf's detour sums the margins by which the probe was sent the other way on the path to it.
static void measure_detours(int64_t *detours, histogram probe, const rid_tree *tree) {
    const rid_tree_term *terms = terms_of(tree);
    detours[0] = 0;
    for (uint32_t n = 0; n < tree->splits; n++) {
        const rid_tree_split *split = &splits_of(tree)[n];
        side staying = {terms, split->staying_terms};
        side going = {terms + staying.count, split->going_terms};
        terms += staying.count + going.count;
        int64_t margin =
            (int64_t)split->offset + cost_of(probe, staying, tree) - cost_of(probe, going, tree);
        detours[n + 1] = detours[split->leaf] + (margin > 0 ? 0 : 1 - margin); // a tie stays
        detours[split->leaf] += margin > 0 ? margin : 0;
    }
}

rid_status rid_tree_walk(rid_route *route, rid_template view, const rid_tree *tree,
                         const rid_model *model, rid_work work) {
    int64_t *detours = RID_TAKE(&work, int64_t, tree->splits + 1);
    uint32_t *counts = RID_TAKE(&work, uint32_t, tree->bins);
    if (!counts) {
        return RID_NO_MEMORY;
    }
    rid_status status = rid_histogram(counts, tree->bins, tree->feature, view, model, work);
    if (status != RID_OK) {
        return status;
    }
    measure_detours(detours, weigh(counts, tree), tree);
    *route = (rid_route){0};
    while (route->count < tree->visits) {
        uint32_t nearest = 0;
        for (uint32_t leaf = 1; leaf <= tree->splits; leaf++) {
            nearest = detours[leaf] < detours[nearest] ? leaf : nearest;
        }
        route->leaves[route->count++] = (uint8_t)nearest;
        detours[nearest] = INT64_MAX;
    }
    return RID_OK;
}

bool rid_tree_admits(const rid_tree *tree, const rid_route *route, const uint8_t *name,
                     size_t length) {
    const uint32_t *keys = keys_of(tree);
    uint32_t key = rid_crc32(0, name, length), low = 0, high = tree->fingers;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (keys[middle] < key) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    if (low == tree->fingers || keys[low] != key) {
        return true;
    }
    const uint8_t *leaves =
        (const uint8_t *)(weights_of(tree) + tree->bins) + low * leaf_bytes(tree);
    for (uint32_t i = 0; i < route->count; i++) {
        if (leaves[route->leaves[i] / 8] >> (route->leaves[i] % 8) & 1) {
            return true;
        }
    }
    return false;
}
