// The inverted index: its manifest, staging a finger's postings, and reading a word's.
#include "internal.h"

enum { MANIFEST_HEAD = offsetof(rid_manifest, segments) };

static uint32_t stage_blocks(const rid_manifest *manifest) {
    return (manifest->staged + RID_BLOCK_PIECES - 1U) / RID_BLOCK_PIECES;
}

static size_t manifest_size(const rid_manifest *manifest) {
    return MANIFEST_HEAD + manifest->segment_count * sizeof(rid_segment);
}

static uint32_t piece_offset(const rid_store *store, uint32_t place) {
    return block_contents(store, store->manifest.stage_blocks[place / RID_BLOCK_PIECES]) +
           place % RID_BLOCK_PIECES * (uint32_t)sizeof(rid_piece);
}

const rid_piece *rid_index_piece(const rid_store *store, uint32_t place) {
    return at(store, piece_offset(store, place));
}

uint32_t rid_piece_crc(const rid_piece *piece) {
    return checksum((const uint8_t *)piece + sizeof piece->crc, sizeof *piece - sizeof piece->crc);
}

// The directory entry of a word. That of the word before it comes next in memory.
static const uint16_t *directory(const rid_store *store, rid_segment segment, uint32_t word) {
    return at(store, block_start(store, segment.block + 1U) - 2 * (word - segment.base + 1));
}

uint32_t rid_segment_crc(const rid_store *store, rid_segment segment) {
    const uint16_t *last = directory(store, segment, segment.end - 1U);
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
    rid_index_close_stage(store); // a power cut may have spoilt the next place
}

void rid_index_close_stage(rid_store *store) {
    rid_manifest *manifest = &store->manifest;
    while (manifest->staged % RID_BLOCK_PIECES != 0) {
        manifest->staged_slots[manifest->staged++] = RID_NO_SLOT;
    }
}

bool rid_index_leaves_room(const rid_store *store) {
    return rid_blocks_spare(store) > RESERVE_BLOCKS + stage_blocks(&store->manifest);
}

// Eight slots' bits.
static uint32_t waiting_bits(const rid_store *store, uint32_t byte) {
    return store->live[byte] & ~(uint32_t)(store->manifest.indexed[byte] | store->damaged[byte]);
}

uint32_t rid_index_waiting(const rid_store *store) {
    uint32_t count = 0;
    for (uint32_t byte = 0; byte < SLOT_MAP_BYTES; byte++) {
        count += count_bits(waiting_bits(store, byte));
    }
    return count;
}

static uint16_t first_waiting(const rid_store *store) {
    for (uint32_t byte = 0; byte < SLOT_MAP_BYTES; byte++) {
        uint32_t bits = waiting_bits(store, byte);
        if (bits != 0) {
            return (uint16_t)(byte * 8 + count_bits(~bits & (bits - 1)));
        }
    }
    return RID_NO_SLOT;
}

static rid_status build_piece(rid_store *store, uint16_t slot, rid_work work) {
    rid_record record;
    if (rid_store_check(store, slot) != RID_STORE_OK || !rid_store_get(&record, store, slot)) {
        return RID_BAD_TEMPLATE;
    }
    rid_piece *piece = &store->piece;
    memset(piece, 0xFF, sizeof *piece);
    size_t count = 0;
    rid_status status =
        rid_index(piece->postings, piece->words, &count, record.finger, slot, store->model, work);
    piece->count = (uint32_t)count;
    piece->crc = rid_piece_crc(piece);
    return status;
}

static rid_store_status stage_piece(rid_store *store, uint16_t slot) {
    rid_manifest *manifest = &store->manifest;
    uint32_t place = manifest->staged;
    if (place % RID_BLOCK_PIECES == 0) {
        uint8_t *block = &manifest->stage_blocks[place / RID_BLOCK_PIECES];
        rid_store_status status = rid_block_start(store, block, RID_BLOCK_STAGE);
        if (status != RID_STORE_OK) {
            return status;
        }
    }
    if (rid_block_write(store, piece_offset(store, place), &store->piece, sizeof store->piece)) {
        manifest->staged_slots[manifest->staged++] = slot;
        set_bit(manifest->indexed, slot, true);
    } else {
        rid_index_close_stage(store); // the next step tries another block
    }
    return rid_index_save(store);
}

step_status rid_index_stage_step(rid_store *store, rid_work work) {
    uint32_t staged = store->manifest.staged;
    uint16_t slot = first_waiting(store);
    if (slot == RID_NO_SLOT || !store->model || staged == RID_STAGE_PIECES ||
        (staged % RID_BLOCK_PIECES == 0 && !rid_index_leaves_room(store))) {
        return IDLE;
    }
    rid_status built = build_piece(store, slot, work);
    if (built == RID_BAD_TEMPLATE) {
        set_bit(store->damaged, slot, true);
        return RID_STORE_OK;
    }
    rid_store_status status = built == RID_OK ? stage_piece(store, slot) : RID_STORE_INVALID;
    memset(&store->piece, 0, sizeof store->piece);
    return status;
}

static size_t segment_run(rid_store *store, const rid_posting **run, uint16_t word) {
    const rid_manifest *manifest = &store->manifest;
    uint32_t low = 0;
    for (uint32_t high = manifest->segment_count; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (manifest->segments[middle].end <= word) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    if (low == manifest->segment_count) {
        return 0;
    }
    rid_segment segment = manifest->segments[low];
    const uint16_t *ends = directory(store, segment, word);
    uint32_t start = word == segment.base ? 0 : ends[1];
    count_read(store, 2 * sizeof *ends);
    if (ends[0] <= start || ends[0] > RID_BLOCK_ROOM / sizeof(rid_posting)) {
        return 0;
    }
    *run = (const rid_posting *)at(store, block_contents(store, segment.block)) + start;
    return ends[0] - start;
}

static size_t piece_run(rid_store *store, const rid_posting **run, uint32_t place, uint16_t word) {
    const rid_piece *piece = rid_index_piece(store, place);
    uint32_t count = piece->count <= RID_FINGER_POSTINGS ? piece->count : 0;
    uint32_t start = 0;
    for (uint32_t high = count; start < high;) {
        uint32_t middle = (start + high) / 2;
        count_read(store, sizeof word);
        if (piece->words[middle] < word) {
            start = middle + 1;
        } else {
            high = middle;
        }
    }
    uint32_t end = start;
    while (end < count && piece->words[end] == word) {
        end++;
    }
    *run = piece->postings + start;
    return end - start;
}

// Cursor 0 stands for the segments, and 1 + place for a piece.
size_t rid_index_run(rid_store *store, const rid_posting **run, uint32_t *cursor, uint16_t word,
                     uint32_t staged) {
    const rid_manifest *manifest = &store->manifest;
    size_t count = 0;
    if (*cursor == 0) {
        *cursor = 1U + (word < manifest->frontier ? manifest->merging : 0U);
        count = segment_run(store, run, word);
    }
    for (; count == 0 && *cursor <= staged; ++*cursor) {
        uint16_t slot = manifest->staged_slots[*cursor - 1];
        if (is_live(store, slot)) {
            count = piece_run(store, run, *cursor - 1, word);
        }
    }
    if (count > 0) {
        count_read(store, count * sizeof **run);
    }
    return count;
}
