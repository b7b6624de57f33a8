// Staging: a new finger's postings become a piece, which searches read until the next merge.
#include "internal.h"

enum { PAGE_WORDS = RID_FLASH_PAGE / sizeof(uint16_t) };

// Eight slots' bits.
static uint32_t waiting_bits(const rid_store *store, uint32_t byte) {
    return store->live[byte] & ~(uint32_t)(store->manifest.indexed[byte] | store->damaged[byte]);
}

uint32_t rid_stage_waiting(const rid_store *store) {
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

void rid_stage_close(rid_store *store) {
    rid_manifest *manifest = &store->manifest;
    while (manifest->staged % RID_BLOCK_PIECES != 0) {
        manifest->staged_slots[manifest->staged++] = RID_NO_SLOT;
    }
}

static uint32_t piece_crc(const rid_piece *piece) {
    return checksum((const uint8_t *)piece + sizeof piece->crc, sizeof *piece - sizeof piece->crc);
}

bool rid_stage_intact(const rid_store *store, uint32_t place) {
    const rid_stage_block *stage = stage_of(store, place);
    const rid_piece *piece = &stage->pieces[place % RID_BLOCK_PIECES];
    for (uint32_t i = 0; i < RID_FINGER_POSTINGS && piece->words[i] < RID_WORDS; i++) {
        if (stage->lacking[piece->words[i]] >> place % RID_BLOCK_PIECES & 1) {
            return false;
        }
    }
    return piece->crc == piece_crc(piece);
}

static rid_status build_piece(rid_piece *piece, rid_store *store, uint16_t slot, rid_work work) {
    rid_record record;
    if (rid_store_check(store, slot) != RID_STORE_OK || !rid_store_get(&record, store, slot)) {
        return RID_BAD_TEMPLATE;
    }
    memset(piece, 0xFF, sizeof *piece);
    size_t count = 0;
    rid_status status =
        rid_index(piece->postings, piece->words, &count, record.finger, slot, store->model, work);
    uint8_t start = 0;
    for (uint32_t group = 0; group < sizeof piece->starts; group++) {
        while (start < count && piece->words[start] < group * RID_GROUP_WORDS) {
            start++;
        }
        piece->starts[group] = start;
    }
    piece->crc = piece_crc(piece);
    return status;
}

static bool write_at(rid_store *store, const void *place, const void *bytes, size_t size) {
    uint32_t offset = (uint32_t)((const uint8_t *)place - store->config.flash->data);
    return rid_block_write(store, offset, bytes, size);
}

// Writes the piece, and then enters its words in the block's table, a page at a time.
static bool write_piece(rid_store *store, uint32_t place, const rid_piece *piece) {
    const rid_stage_block *stage = stage_of(store, place);
    bool written = write_at(store, &stage->pieces[place % RID_BLOCK_PIECES], piece, sizeof *piece);
    for (uint32_t i = 0; written && i < RID_FINGER_POSTINGS && piece->words[i] < RID_WORDS;) {
        uint32_t first = piece->words[i] / PAGE_WORDS * PAGE_WORDS;
        uint16_t page[PAGE_WORDS];
        memcpy(page, stage->lacking + first, sizeof page);
        for (; i < RID_FINGER_POSTINGS && piece->words[i] < first + PAGE_WORDS; i++) {
            page[piece->words[i] - first] &= (uint16_t)~(1U << place % RID_BLOCK_PIECES);
        }
        written = write_at(store, stage->lacking + first, page, sizeof page);
    }
    return written;
}

static rid_store_status stage_piece(rid_store *store, uint16_t slot, const rid_piece *piece) {
    rid_manifest *manifest = &store->manifest;
    uint32_t place = manifest->staged;
    if (place % RID_BLOCK_PIECES == 0) {
        uint8_t *block = &manifest->stage_blocks[place / RID_BLOCK_PIECES];
        rid_store_status status = rid_block_start(store, block, RID_BLOCK_STAGE);
        if (status != RID_STORE_OK) {
            return status;
        }
    }
    if (write_piece(store, place, piece)) {
        manifest->staged_slots[manifest->staged++] = slot;
        set_bit(manifest->indexed, slot, true);
    } else {
        rid_stage_close(store); // the next step tries another block
    }
    return rid_index_save(store);
}

step_status rid_stage_step(rid_store *store, rid_work work) {
    uint32_t staged = store->manifest.staged;
    uint16_t slot = first_waiting(store);
    if (slot == RID_NO_SLOT || !store->model || staged == RID_STAGE_PIECES ||
        (staged % RID_BLOCK_PIECES == 0 && !rid_index_leaves_room(store))) {
        return IDLE;
    }
    if (work.size < sizeof(rid_piece)) {
        return RID_STORE_INVALID;
    }
    rid_piece *piece = (void *)work.memory;
    rid_work rest = {work.memory + sizeof *piece, work.size - sizeof *piece};
    rid_status built = build_piece(piece, store, slot, rest);
    if (built == RID_BAD_TEMPLATE) {
        set_bit(store->damaged, slot, true);
        return RID_STORE_OK;
    }
    return built == RID_OK ? stage_piece(store, slot, piece) : RID_STORE_INVALID;
}
