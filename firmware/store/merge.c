// Merging: one sweep over the words rewrites the segments, adding the staged postings and dropping
// those of deleted fingers. Each new segment frees the old ones that it covers, so a merge needs
// little spare room, and after a power cut it carries on from the last one.
#include "internal.h"

enum {
    STEP_WORDS = 128,
    STEP_POSTINGS = 256,
    BUFFER_POSTINGS = 96,
    LONGEST_LIST = (RID_BLOCK_ROOM - 2) / sizeof(rid_posting), // a word's postings fit one segment
};

// Postings on their way to the output, which is written in few programs.
typedef struct {
    rid_posting postings[BUFFER_POSTINGS];
    uint32_t count;
} posting_buffer;

static uint8_t stale_bits(const rid_store *store, uint32_t byte) {
    return (uint8_t)(store->manifest.indexed[byte] & ~store->live[byte]);
}

bool rid_merge_has_stale(const rid_store *store) {
    for (uint32_t byte = 0; byte < SLOT_MAP_BYTES; byte++) {
        if (stale_bits(store, byte) != 0) {
            return true;
        }
    }
    return false;
}

void rid_merge_abandon_output(rid_store *store) {
    if (store->merge.writing) {
        rid_block_release(store, (uint8_t)store->merge.output.block);
    }
    store->merge.writing = false;
}

static void begin(rid_store *store) {
    rid_manifest *manifest = &store->manifest;
    // A resumed merge cannot tell which fingers its first part dropped. Another will follow it.
    bool resumed = manifest->frontier > 0;
    for (uint32_t byte = 0; byte < SLOT_MAP_BYTES; byte++) {
        store->merge.dropping[byte] = resumed ? 0 : stale_bits(store, byte);
    }
    if (!resumed) {
        rid_stage_close(store);
        manifest->merging = manifest->staged;
    }
    store->merge.active = true;
}

// Pieces that were staged after the merge began are left to the next one.
static size_t next_run(rid_store *store, const rid_posting **run, uint32_t *cursor, uint16_t word) {
    size_t size = rid_gallery_postings(store, run, cursor, word);
    return *cursor <= 1U + store->manifest.merging ? size : 0;
}

static uint32_t count_live(rid_store *store, uint16_t word) {
    const rid_posting *run = NULL;
    uint32_t cursor = 0;
    uint32_t live = 0;
    for (size_t size = 0; (size = next_run(store, &run, &cursor, word)) > 0;) {
        for (size_t i = 0; i < size; i++) {
            live += is_live(store, run[i].slot);
        }
    }
    return live < LONGEST_LIST ? live : LONGEST_LIST;
}

static bool flush(rid_store *store, posting_buffer *buffer) {
    uint32_t offset = block_contents(store, store->merge.output.block) +
                      (store->merge.postings - buffer->count) * (uint32_t)sizeof(rid_posting);
    size_t size = buffer->count * sizeof(rid_posting);
    buffer->count = 0;
    return rid_block_write(store, offset, buffer->postings, size);
}

static bool copy_live(rid_store *store, posting_buffer *buffer, uint16_t word, uint32_t count) {
    const rid_posting *run = NULL;
    uint32_t cursor = 0;
    for (size_t size = 0; count > 0 && (size = next_run(store, &run, &cursor, word)) > 0;) {
        for (size_t i = 0; i < size && count > 0; i++) {
            if (!is_live(store, run[i].slot)) {
                continue;
            }
            count--;
            store->merge.postings++;
            buffer->postings[buffer->count++] = run[i];
            if (buffer->count == BUFFER_POSTINGS && !flush(store, buffer)) {
                return false;
            }
        }
    }
    return true;
}

// Adds some words to the output, and says whether it can take no more.
static bool write_words(rid_store *store, bool *complete) {
    rid_segment *output = &store->merge.output;
    uint16_t directory[STEP_WORDS];
    uint32_t words = 0;
    posting_buffer buffer = {.count = 0};
    uint32_t enough = store->merge.postings + STEP_POSTINGS;
    while (!*complete && words < STEP_WORDS && store->merge.postings < enough) {
        uint32_t count = count_live(store, output->end);
        size_t needed = (store->merge.postings + count) * sizeof(rid_posting) +
                        (output->end - output->base + 1U) * sizeof directory[0];
        if (needed <= RID_BLOCK_ROOM) {
            if (!copy_live(store, &buffer, output->end++, count)) {
                return false;
            }
            directory[STEP_WORDS - ++words] = (uint16_t)store->merge.postings;
        }
        *complete = needed > RID_BLOCK_ROOM || output->end == RID_WORDS;
    }
    uint32_t offset = block_start(store, output->block + 1U) - 2U * (output->end - output->base);
    return flush(store, &buffer) &&
           (words == 0 || rid_block_write(store, offset, directory + STEP_WORDS - words,
                                          words * sizeof directory[0]));
}

// Puts the output in the place of the segments that it covers. False if one of those is damaged,
// since its damage has then been copied.
static bool splice(rid_store *store) {
    rid_manifest *manifest = &store->manifest;
    rid_segment *segments = manifest->segments;
    rid_segment output = store->merge.output;
    uint32_t first = 0;
    while (first < manifest->segment_count && segments[first].end <= output.first) {
        first++;
    }
    uint32_t kept = first;
    for (; kept < manifest->segment_count && segments[kept].end <= output.end; kept++) {
        if (!rid_segment_intact(store, segments[kept])) {
            return false;
        }
    }
    uint32_t after = manifest->segment_count - kept;
    if (first + 1 + after > RID_SEGMENTS) {
        return false;
    }
    if (after > 0) {
        segments[kept].first = output.end;
    }
    memmove(segments + first + 1, segments + kept, after * sizeof *segments);
    segments[first] = output;
    manifest->segment_count = (uint16_t)(first + 1 + after);
    manifest->frontier = output.end;
    return true;
}

// Drops the merged pieces, and frees the slots of deleted fingers. False if a piece is damaged.
static bool finish(rid_store *store) {
    rid_manifest *manifest = &store->manifest;
    for (uint32_t place = 0; place < manifest->merging; place++) {
        if (manifest->staged_slots[place] != RID_NO_SLOT && !rid_stage_intact(store, place)) {
            return false;
        }
    }
    uint32_t blocks = manifest->merging / RID_BLOCK_PIECES;
    manifest->staged = (uint16_t)(manifest->staged - manifest->merging);
    memmove(manifest->stage_blocks, manifest->stage_blocks + blocks, RID_STAGE_BLOCKS - blocks);
    memmove(manifest->staged_slots, manifest->staged_slots + manifest->merging,
            manifest->staged * sizeof manifest->staged_slots[0]);
    for (uint32_t byte = 0; byte < SLOT_MAP_BYTES; byte++) {
        manifest->indexed[byte] &= (uint8_t)~store->merge.dropping[byte];
    }
    manifest->merging = 0;
    manifest->frontier = 0;
    store->merge.active = false;
    return true;
}

static bool seal_output(rid_store *store) {
    rid_segment output = store->merge.output;
    uint32_t crc = rid_segment_crc(store, output);
    uint32_t offset =
        block_start(store, output.block) + (uint32_t)offsetof(rid_block_header, segment_crc);
    return rid_block_write(store, offset, &crc, sizeof crc) &&
           rid_block_claim_as(store, (uint8_t)output.block, RID_BLOCK_SEGMENT);
}

step_status rid_merge_step(rid_store *store) {
    const rid_manifest *manifest = &store->manifest;
    if (!store->merge.active) {
        if (manifest->staged == 0 && manifest->frontier == 0 && !rid_merge_has_stale(store)) {
            return IDLE;
        }
        begin(store);
    }
    if (!store->merge.writing) {
        uint8_t block = NO_BLOCK;
        uint16_t word = manifest->frontier;
        rid_store_status status = rid_block_take(store, &block);
        store->merge.output = (rid_segment){block, word, word, word};
        store->merge.postings = 0;
        store->merge.writing = status == RID_STORE_OK;
        return status;
    }
    bool complete = false;
    bool written = write_words(store, &complete) && (!complete || seal_output(store));
    if (!written) {
        rid_merge_abandon_output(store); // the next step tries another block
    }
    if (!written || !complete) {
        return RID_STORE_OK;
    }
    store->merge.writing = false;
    if (!splice(store) || (manifest->frontier == RID_WORDS && !finish(store))) {
        rid_index_discard(store);
        return RID_STORE_OK;
    }
    return rid_index_save(store);
}
