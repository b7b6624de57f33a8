// The store's state in RAM, and what its parts ask of each other. Offsets count from the start of
// the chip.
#ifndef RID_STORE_INTERNAL_H
#define RID_STORE_INTERNAL_H

#include <string.h>

#include "store_format.h"

enum {
    MAX_BLOCKS = 244, // in a region of 16 MB
    NO_BLOCK = 255,
    DELETION_BLOCKS = 6,
    RESERVE_BLOCKS = 5, // kept free for compaction, the journal, deletions and a merge
    ATTEMPTS = 3,       // at a write, each in a new place
    SLOT_MAP_BYTES = RID_STORE_SLOTS / 8,
    IDLE = 1, // a step's status when it has nothing to do
};

// A rid_store_status, or IDLE.
typedef int step_status;

// A block in use has its rid_block_kind as its state.
enum {
    BLOCK_TAKEN = RID_BLOCK_SEGMENT + 1, // being filled, and not yet claimed
    BLOCK_FREE,
    BLOCK_BLANK, // holds nothing, but is not known to have been erased in full
    BLOCK_DIRTY,
    BLOCK_BAD,
};

typedef struct {
    uint32_t erases;
    uint16_t fingers;
    uint8_t state;
    uint8_t lost;  // unreadable records
    bool vacating; // holds dead bytes, so its fingers are to move out
    bool faulty;   // failed a write since power-up
} block_info;

// Where the next entry of a log goes. `end` is 0 if it needs a new block.
typedef struct {
    uint32_t end;
    uint8_t block;
} log_tail;

typedef struct {
    const uint8_t *data; // NULL if there is none or it is damaged
    rid_blob_place place;
} blob_info;

typedef struct {
    bool active;
    rid_blob blob;
    uint32_t area, size, written;
} blob_upload;

struct rid_store {
    rid_store_config config;
    rid_store_status refusal; // why changes are refused, if they are

    block_info blocks[MAX_BLOCKS];
    uint32_t block_count, sequence;
    uint16_t epoch;
    uint8_t erasing_block, erasing_sectors;
    bool levelling; // fingers that seldom change are moving, so they get the most worn block

    log_tail journal;
    uint16_t settings[RID_KEYS]; // offsets in the journal's block, or 0

    uint8_t deletion_blocks[DELETION_BLOCKS];
    uint32_t deletion_count;

    log_tail finger_log;
    uint32_t finger_count;
    uint32_t records[RID_STORE_SLOTS];
    uint8_t live[SLOT_MAP_BYTES], damaged[SLOT_MAP_BYTES];
    uint8_t numbers[RID_STORE_FINGERS / 8];

    const rid_model *model;
    blob_info blobs[2];
    blob_upload upload;
    bool has_blob_litter;
    uint32_t blob_litter; // the first sector of an unused area that is not blank

    rid_manifest manifest;
    struct {
        bool active, writing;
        rid_segment output;
        uint32_t postings;
        uint8_t dropping[SLOT_MAP_BYTES]; // slots that were stale when it began
    } merge;

    uint32_t patrolled; // slots, then segments
    uint32_t reads, read_bytes;
};

static inline bool bit(const uint8_t *map, uint32_t index) {
    return (map[index / 8] >> index % 8 & 1) != 0;
}

static inline void set_bit(uint8_t *map, uint32_t index, bool value) {
    uint32_t mask = 1U << index % 8;
    map[index / 8] = (uint8_t)(value ? map[index / 8] | mask : map[index / 8] & ~mask);
}

static inline uint32_t count_bits(uint32_t bits) {
    uint32_t count = 0;
    for (; bits != 0; bits &= bits - 1) {
        count++;
    }
    return count;
}

static inline bool is_live(const rid_store *store, uint32_t slot) {
    return slot < RID_STORE_SLOTS && bit(store->live, slot);
}

static inline uint32_t checksum(const void *data, size_t size) {
    return rid_crc32(0, data, size);
}

static inline const void *at(const rid_store *store, uint32_t offset) {
    return store->config.flash->data + offset;
}

static inline uint32_t block_start(const rid_store *store, uint32_t block) {
    return store->config.start + RID_BLOB_AREAS * RID_STORE_BLOB_BYTES + block * RID_STORE_BLOCK;
}

static inline uint32_t block_contents(const rid_store *store, uint32_t block) {
    return block_start(store, block) + (uint32_t)sizeof(rid_block_header);
}

static inline uint8_t block_of(const rid_store *store, uint32_t offset) {
    return (uint8_t)((offset - block_start(store, 0)) / RID_STORE_BLOCK);
}

static inline const rid_stage_block *stage_of(const rid_store *store, uint32_t place) {
    return at(store, block_start(store, store->manifest.stage_blocks[place / RID_BLOCK_PIECES]));
}

// The directory entry of a word. That of the word before it comes next in memory.
static inline const uint16_t *segment_directory(const rid_store *store, rid_segment segment,
                                                uint32_t word) {
    return at(store, block_start(store, segment.block + 1U) - 2 * (word - segment.base + 1));
}

static inline rid_store_status fault_unless(bool done) {
    return done ? RID_STORE_OK : RID_STORE_FLASH_FAULT;
}

// blocks.c
rid_store_status rid_blocks_open(rid_store *store);
// Orders the blocks of a kind, oldest first, and returns their count.
uint32_t rid_blocks_list(uint8_t *list, const rid_store *store, rid_block_kind kind);
uint32_t rid_blocks_spare(const rid_store *store);
uint8_t rid_blocks_least_worn(const rid_store *store, uint8_t state);
uint8_t rid_blocks_most_worn(const rid_store *store, uint8_t state);
step_status rid_blocks_erase_step(rid_store *store);
rid_store_status rid_block_take(rid_store *store, uint8_t *block);
bool rid_block_claim_as(rid_store *store, uint8_t block, rid_block_kind kind);
// Takes a block and claims it.
rid_store_status rid_block_start(rid_store *store, uint8_t *block, rid_block_kind kind);
bool rid_block_write(rid_store *store, uint32_t offset, const void *bytes, size_t size);
void rid_block_release(rid_store *store, uint8_t block);

// entries.c. `head_size` includes the label.
typedef struct {
    uint32_t next;  // becomes the place for a new entry, or 0
    uint32_t limit; // the block's end
    uint32_t head_size, keys;
    uint8_t lost; // unreadable entries so far
    bool litter;  // whether anything but live entries was seen
} entry_scan;
entry_scan rid_entries_scan(const rid_store *store, uint8_t block, uint32_t head_size,
                            uint32_t keys);
// The offset of the next live entry, or 0.
uint32_t rid_entries_next(entry_scan *scan, const rid_store *store);
uint32_t rid_entry_span(const rid_entry *entry, size_t head_size);
bool rid_entry_fits(const rid_store *store, log_tail tail, uint32_t span);
bool rid_entry_head_intact(const rid_entry *entry, size_t head_size);
bool rid_entry_intact(const rid_entry *entry, size_t head_size);
// The body may come in two parts.
typedef struct {
    const void *data[2];
    size_t size[2];
} entry_body;
// Fills in a new entry's size and checksums, once its key and label are set.
void rid_entry_seal(rid_entry *entry, size_t head_size, entry_body body);
// Appends an entry that fits, and returns its offset. 0 after a fault, which closes the tail.
uint32_t rid_entry_append(rid_store *store, log_tail *tail, const rid_entry *entry,
                          size_t head_size, entry_body body);
// The same for an entry in the flash.
uint32_t rid_entry_copy(rid_store *store, log_tail *tail, uint32_t offset, size_t head_size);
bool rid_entry_retire(rid_store *store, uint32_t offset);

// journal.c
void rid_journal_open(rid_store *store);
rid_store_status rid_journal_get(const uint8_t **value, size_t *size, const rid_store *store,
                                 uint8_t key);
// Copies a value of exactly this size, if there is one.
bool rid_journal_read(void *value, size_t size, const rid_store *store, uint8_t key);
rid_store_status rid_journal_put(rid_store *store, uint8_t key, const void *value, size_t size);
// Moves the settings below `keys` to a new block.
rid_store_status rid_journal_renew(rid_store *store, uint8_t keys);

// deletions.c
void rid_deletions_open(rid_store *store);
rid_store_status rid_deletions_add(rid_store *store, const uint8_t *id);

// fingers.c
void rid_fingers_open(rid_store *store);
uint32_t rid_fingers_capacity(const rid_store *store);
uint32_t rid_fingers_erased_unread(const rid_store *store);
step_status rid_fingers_compact_step(rid_store *store);

// blobs.c
void rid_blobs_open(rid_store *store);
step_status rid_blobs_erase_step(rid_store *store);

// index.c
void rid_index_open(rid_store *store);
void rid_index_follow_model(rid_store *store);
void rid_index_discard(rid_store *store);
rid_store_status rid_index_save(rid_store *store);
// Whether a block can be taken, and still leave room to merge what is staged.
bool rid_index_leaves_room(const rid_store *store);
uint32_t rid_segment_crc(const rid_store *store, rid_segment segment);
bool rid_segment_intact(const rid_store *store, rid_segment segment);

// stage.c
uint32_t rid_stage_waiting(const rid_store *store);
// Leaves the rest of the last stage block empty.
void rid_stage_close(rid_store *store);
bool rid_stage_intact(const rid_store *store, uint32_t place);
step_status rid_stage_step(rid_store *store, rid_work work);

// gallery.c. As rid_gallery.postings: the segment's run, then the pieces' in order. After a run,
// the cursor is 1 + the number of places that are behind it.
size_t rid_gallery_postings(void *store, const rid_posting **run, uint32_t *cursor, uint16_t word);

// merge.c
bool rid_merge_has_stale(const rid_store *store);
void rid_merge_abandon_output(rid_store *store);
step_status rid_merge_step(rid_store *store);

// store.c: one step of the work that frees blocks and slots.
step_status rid_store_reclaim_step(rid_store *store);

#endif
