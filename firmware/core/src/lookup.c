#include "lookup.h"

#include <string.h>

#include "best.h"
#include "work.h"

enum {
    USUAL_POINTS = 24,
    MOST_NEAREST = 192,
    FARTHEST = 80,      // a distance; beyond it a posting is no match
    USUAL_CUT_OFF = 55, // in a gallery; one finger alone has too few postings to tell
    POSTINGS_A_POINT = 1216,
    BUCKETS = 256,
};

// What to search: the words of a gallery, or else one run.
typedef struct {
    const rid_gallery *gallery;
    const rid_posting *postings;
    size_t count;
} source;

rid_status rid_lookup_open(rid_lookup *lookup, rid_template view, uint32_t part, int matches,
                           const rid_model *model, rid_work *work) {
    *lookup = (rid_lookup){.model = model};
    rid_status status = rid_probe_open(&lookup->probe, view, part, work);
    if (status != RID_OK) {
        return status;
    }
    const rid_probe *probe = &lookup->probe;
    int usual = rid_min(probe->point_count, USUAL_POINTS);
    lookup->points = rid_probe_blocks(probe) > RID_LARGE_PROBE ? probe->point_count : usual;
    lookup->nearest = rid_min(matches / rid_max(usual, 1), MOST_NEAREST);
    lookup->matches = RID_TAKE(work, rid_match, lookup->nearest * lookup->points);
    return lookup->matches != NULL ? RID_OK : RID_NO_MEMORY;
}

static bool live(const rid_gallery *gallery, uint32_t slot) {
    return gallery == NULL ||
           (slot < gallery->slots && (gallery->live[slot / 8] >> (slot % 8) & 1));
}

// The slot comes last in a key, so that it breaks only ties of distance and place.
static void scan(rid_best *nearest, const rid_ruler *ruler, const rid_posting *posting,
                 size_t count, const rid_gallery *gallery) {
    uint32_t farthest = (uint32_t)(nearest->limit >> 48);
    for (const rid_posting *end = posting + count; posting < end; posting++) {
        uint32_t distance = rid_distance(ruler, posting->signs);
        if (distance <= farthest && live(gallery, posting->slot)) {
            uint64_t place = rid_posting_place(posting);
            rid_offer(nearest, (uint64_t)distance << 48 | place << 16 | posting->slot);
            farthest = (uint32_t)(nearest->limit >> 48);
        }
    }
}

// The words of a large gallery are long, and it gets fewer.
static int words_to_search(uint32_t fingers) {
    return rid_clamp((int32_t)(80000 / (fingers + 1333)), RID_NEAR_WORDS / 3, RID_NEAR_WORDS);
}

static void scan_words(rid_best *nearest, const rid_ruler *ruler, const uint16_t *words,
                       int word_count, const rid_gallery *gallery) {
    // About twice what a point usually needs: it bounds the work for one among crowded words.
    size_t allowance = POSTINGS_A_POINT + gallery->fingers / 3, scanned = 0;
    for (int i = 0; i < word_count && scanned < allowance; i++) {
        const rid_posting *run;
        uint32_t cursor = 0;
        for (size_t count;
             (count = gallery->postings(gallery->context, &run, &cursor, words[i])) > 0;) {
            scan(nearest, ruler, run, count, gallery);
            scanned += count;
        }
    }
}

static rid_match match_of(uint64_t key, int origin) {
    uint64_t slot = key & 65535, part = (key >> 42) & 31, point = (key >> 16) & 0x3FFFFFF;
    return slot << 44 | part << 39 | (key >> 48) << 31 | (uint64_t)origin << 26 | point;
}

static uint32_t bucket_of(rid_match match) {
    return (rid_match_group(match) >> 5) % BUCKETS;
}

// Deals the matches into buckets by slot, which leaves only a few to sort in each.
static rid_status sort_matches(rid_lookup *lookup, rid_work work) {
    uint16_t *places = RID_TAKE(&work, uint16_t, BUCKETS + 1);
    rid_match *dealt = RID_TAKE(&work, rid_match, lookup->count);
    if (dealt == NULL) {
        return RID_NO_MEMORY;
    }
    memset(places, 0, (BUCKETS + 1) * sizeof *places);
    for (int i = 0; i < lookup->count; i++) {
        dealt[i] = lookup->matches[i];
        places[bucket_of(dealt[i]) + 1]++;
    }
    for (int bucket = 1; bucket < BUCKETS; bucket++) {
        places[bucket] = (uint16_t)(places[bucket] + places[bucket - 1]);
    }
    for (int i = 0; i < lookup->count; i++) {
        lookup->matches[places[bucket_of(dealt[i])]++] = dealt[i];
    }
    for (int bucket = 0, first = 0; bucket < BUCKETS; first = places[bucket++]) {
        rid_sort(lookup->matches + first, (size_t)(places[bucket] - first));
    }
    return RID_OK;
}

static rid_status look(rid_lookup *lookup, int end, source where, rid_work work) {
    const rid_probe *probe = &lookup->probe;
    rid_work spare = work;
    rid_describer *describer = RID_TAKE(&work, rid_describer, 1);
    if (describer == NULL) {
        return RID_NO_MEMORY;
    }
    end = rid_min(end, lookup->points);
    for (int i = lookup->looked_up; i < end; i++) {
        const rid_descriptor *descriptor =
            rid_describe(describer, &probe->map, probe->points, i, end, lookup->model);
        rid_best nearest = {lookup->matches + lookup->count, lookup->nearest, 0,
                            (uint64_t)FARTHEST << 48};
        if (where.gallery != NULL) {
            uint16_t words[RID_NEAR_WORDS];
            int count = words_to_search(where.gallery->fingers);
            rid_near_words(words, count, descriptor, &describer->ruler, &lookup->model->vocabulary);
            scan_words(&nearest, &describer->ruler, words, count, where.gallery);
        } else {
            scan(&nearest, &describer->ruler, where.postings, where.count, NULL);
        }
        lookup->cut_offs[i] =
            (uint8_t)(where.gallery != NULL ? nearest.limit >> 48 : USUAL_CUT_OFF);
        for (int kept = 0; kept < nearest.count; kept++) {
            lookup->matches[lookup->count++] = match_of(nearest.keys[kept], i);
        }
    }
    lookup->looked_up = end;
    return sort_matches(lookup, spare);
}

rid_status rid_look_up(rid_lookup *lookup, int end, const rid_gallery *gallery, rid_work work) {
    return look(lookup, end, (source){.gallery = gallery}, work);
}

rid_status rid_look_through(rid_lookup *lookup, const rid_posting *postings, size_t count,
                            rid_work work) {
    return look(lookup, lookup->points, (source){.postings = postings, .count = count}, work);
}
