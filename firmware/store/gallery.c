// The store as rid_search sees it. A search asks for about a thousand words, so each must be cheap.
#include "internal.h"

static void count_reads(rid_store *store, uint32_t reads, size_t bytes) {
    store->reads += reads;
    store->read_bytes += (uint32_t)bytes;
}

// Segments hold about as many words each, so the guess is near. NULL past the last one.
static const rid_segment *segment_of(const rid_manifest *manifest, uint32_t word) {
    uint32_t count = manifest->segment_count;
    if (count == 0 || word >= manifest->segments[count - 1].end) {
        return NULL;
    }
    const rid_segment *segment = &manifest->segments[word * count / RID_WORDS];
    while (word < segment->first) {
        segment--;
    }
    while (word >= segment->end) {
        segment++;
    }
    return segment;
}

static size_t segment_run(rid_store *store, const rid_posting **run, uint32_t word) {
    const rid_segment *segment = segment_of(&store->manifest, word);
    if (!segment) {
        return 0;
    }
    const uint16_t *ends = segment_directory(store, *segment, word);
    uint32_t start = word == segment->base ? 0 : ends[1], end = ends[0];
    if (end <= start || end > RID_BLOCK_ROOM / sizeof(rid_posting)) {
        count_reads(store, 1, 2 * sizeof *ends);
        return 0;
    }
    *run = (const rid_posting *)at(store, block_contents(store, segment->block)) + start;
    count_reads(store, 2, 2 * sizeof *ends + (end - start) * sizeof **run);
    return end - start;
}

static size_t piece_run(rid_store *store, const rid_posting **run, const rid_piece *piece,
                        uint32_t word) {
    uint32_t group = piece->starts[word / RID_GROUP_WORDS], start = group;
    while (start < RID_FINGER_POSTINGS && piece->words[start] < word) {
        start++;
    }
    uint32_t end = start;
    while (end < RID_FINGER_POSTINGS && piece->words[end] == word) {
        end++;
    }
    *run = end > start ? piece->postings + start : NULL;
    count_reads(store, 3, 1 + (end + 1 - group) * sizeof(uint16_t) + (end - start) * sizeof **run);
    return end - start;
}

// Apart, so that a store at rest does not pay for the registers that this needs.
__attribute__((noinline)) static size_t staged_run(rid_store *store, const rid_posting **run,
                                                   uint32_t *cursor, uint32_t word) {
    const rid_manifest *manifest = &store->manifest;
    for (uint32_t place = *cursor - 1; place < manifest->staged;) {
        const rid_stage_block *stage = stage_of(store, place);
        uint32_t having = (uint16_t)~stage->lacking[word] >> place % RID_BLOCK_PIECES;
        count_reads(store, 1, sizeof *stage->lacking);
        if (having == 0) {
            place += RID_BLOCK_PIECES - place % RID_BLOCK_PIECES;
            continue;
        }
        place += (uint32_t)__builtin_ctz(having);
        const rid_piece *piece = &stage->pieces[place % RID_BLOCK_PIECES];
        bool live = place < manifest->staged && is_live(store, manifest->staged_slots[place]);
        size_t count = live ? piece_run(store, run, piece, word) : 0;
        place++;
        if (count > 0) {
            *cursor = 1 + place;
            return count;
        }
    }
    return 0;
}

size_t rid_gallery_postings(void *context, const rid_posting **run, uint32_t *cursor,
                            uint16_t word) {
    rid_store *store = context;
    const rid_manifest *manifest = &store->manifest;
    if (*cursor == 0) {
        *cursor = 1U + (word < manifest->frontier ? manifest->merging : 0U);
        size_t count = segment_run(store, run, word);
        if (count > 0) {
            return count;
        }
    }
    return *cursor <= manifest->staged ? staged_run(store, run, cursor, word) : 0;
}

static rid_template template_of(void *context, uint16_t slot) {
    rid_record record = {0};
    rid_store_get(&record, context, slot);
    count_reads(context, 1, sizeof(rid_finger_entry) + record.finger.size);
    return record.finger;
}

static bool intact(void *context, uint16_t slot) {
    template_of(context, slot); // the check reads it again
    return rid_store_check(context, slot) == RID_STORE_OK;
}

rid_gallery rid_store_gallery(rid_store *store) {
    store->reads = 0;
    store->read_bytes = 0;
    return (rid_gallery){.context = store,
                         .fingers = store->finger_count,
                         .slots = RID_STORE_SLOTS,
                         .live = store->live,
                         .postings = rid_gallery_postings,
                         .template_of = template_of,
                         .intact = intact};
}
