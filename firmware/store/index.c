// What the inverted index consists of: its manifest, and the checksums of its segments.
#include "internal.h"

enum { MANIFEST_HEAD = offsetof(rid_manifest, segments) };

static uint32_t stage_blocks(const rid_manifest *manifest) {
    return (manifest->staged + RID_BLOCK_PIECES - 1U) / RID_BLOCK_PIECES;
}

static size_t manifest_size(const rid_manifest *manifest) {
    return MANIFEST_HEAD + manifest->segment_count * sizeof(rid_segment);
}

uint32_t rid_segment_crc(const rid_store *store, rid_segment segment) {
    const uint16_t *last = segment_directory(store, segment, segment.end - 1U);
    size_t size = *last * sizeof(rid_posting);
    uint32_t crc = checksum(at(store, block_contents(store, segment.block)),
                            size < RID_BLOCK_ROOM ? size : RID_BLOCK_ROOM);
    return rid_crc32(crc, (const uint8_t *)last,
                     sizeof *last * (size_t)(segment.end - segment.base));
}

bool rid_segment_intact(const rid_store *store, rid_segment segment) {
    const rid_block_header *header = at(store, block_start(store, segment.block));
    return header->segment_crc == rid_segment_crc(store, segment);
}

static void release_unlisted_blocks(rid_store *store) {
    const rid_manifest *manifest = &store->manifest;
    uint8_t listed[(MAX_BLOCKS + 7) / 8] = {0};
    for (uint32_t i = 0; i < manifest->segment_count; i++) {
        set_bit(listed, manifest->segments[i].block, true);
    }
    for (uint32_t i = 0; i < stage_blocks(manifest); i++) {
        set_bit(listed, manifest->stage_blocks[i], true);
    }
    for (uint8_t block = 0; block < store->block_count; block++) {
        uint8_t state = store->blocks[block].state;
        if ((state == RID_BLOCK_STAGE || state == RID_BLOCK_SEGMENT) && !bit(listed, block)) {
            rid_block_release(store, block);
        }
    }
}

void rid_index_discard(rid_store *store) {
    rid_merge_abandon_output(store);
    store->merge.active = false;
    rid_journal_put(store, RID_KEY_MANIFEST, NULL, 0);
    memset(&store->manifest, 0, sizeof store->manifest);
    store->manifest.model_id = store->model ? rid_model_id(store->model) : 0;
    release_unlisted_blocks(store);
}

rid_store_status rid_index_save(rid_store *store) {
    rid_store_status status =
        rid_journal_put(store, RID_KEY_MANIFEST, &store->manifest, manifest_size(&store->manifest));
    if (status == RID_STORE_OK) {
        release_unlisted_blocks(store);
    } else {
        rid_index_discard(store); // or RAM and flash would disagree on which slots are free
    }
    return status;
}

void rid_index_follow_model(rid_store *store) {
    if (store->model && store->manifest.model_id != rid_model_id(store->model)) {
        rid_index_discard(store);
    }
}

static bool holds(const rid_store *store, uint32_t block, rid_block_kind kind) {
    return block < store->block_count && store->blocks[block].state == kind;
}

static bool is_consistent(const rid_store *store) {
    const rid_manifest *manifest = &store->manifest;
    bool good = manifest->staged <= RID_STAGE_PIECES && manifest->merging <= manifest->staged &&
                manifest->merging % RID_BLOCK_PIECES == 0 && manifest->frontier < RID_WORDS;
    for (uint32_t i = 0; good && i < stage_blocks(manifest); i++) {
        good = holds(store, manifest->stage_blocks[i], RID_BLOCK_STAGE);
    }
    uint32_t end = 0;
    for (uint32_t i = 0; good && i < manifest->segment_count; i++) {
        rid_segment segment = manifest->segments[i];
        good = holds(store, segment.block, RID_BLOCK_SEGMENT) && segment.first == end &&
               segment.base <= segment.first && segment.first < segment.end &&
               segment.end <= RID_WORDS &&
               (segment.first >= manifest->frontier || segment.end <= manifest->frontier);
        end = segment.end;
    }
    return good && manifest->frontier <= end;
}

void rid_index_open(rid_store *store) {
    const uint8_t *stored = NULL;
    size_t size = 0;
    if (rid_journal_get(&stored, &size, store, RID_KEY_MANIFEST) == RID_STORE_OK &&
        size <= sizeof store->manifest) {
        memcpy(&store->manifest, stored, size);
    }
    if (size != manifest_size(&store->manifest) || !is_consistent(store)) {
        rid_index_discard(store);
    }
    rid_index_follow_model(store);
    release_unlisted_blocks(store);
    rid_stage_close(store); // a power cut may have spoilt the next place
}

bool rid_index_leaves_room(const rid_store *store) {
    return rid_blocks_spare(store) > RESERVE_BLOCKS + stage_blocks(&store->manifest);
}
