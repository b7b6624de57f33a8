// Every byte that the store keeps in flash; docs/storage.md explains them. Numbers are
// little-endian, checksums are rid_crc32, and no structure has padding.
#ifndef RID_STORE_FORMAT_H
#define RID_STORE_FORMAT_H

#include "rid_store.h"

enum {
    RID_STORE_MAGIC = 0x53444952, // "RIDS"
    RID_STORE_VERSION = 1,
    RID_BLOB_AREAS = 3, // at the start of the region: the model, the tree, and one to upload to
};

// Blocks fill the rest of the region.

typedef enum {
    RID_BLOCK_FINGERS = 1,
    RID_BLOCK_JOURNAL = 2,
    RID_BLOCK_DELETIONS = 3,
    RID_BLOCK_STAGE = 4,
    RID_BLOCK_SEGMENT = 5,
} rid_block_kind;

typedef struct {
    uint32_t magic;
    uint16_t version;
    uint16_t blocks; // in the store
    uint32_t erases; // of this block
    uint32_t crc;
} rid_block_stamp;

typedef struct {
    uint32_t sequence; // rises with every claim
    uint16_t epoch;    // rises with every reset
    uint16_t kind;
    uint32_t crc;
} rid_block_claim;

typedef struct {
    rid_block_stamp stamp;     // written once an erase is complete
    uint32_t taken;            // cleared before any other write
    rid_block_claim claims[2]; // alike, and either will do; cleared to release the block
    uint32_t segment_crc;      // of a segment's postings followed by its directory
} rid_block_header;

// Finger blocks and the journal hold entries: a head, a label, and a body padded to 4 bytes.

typedef struct {
    uint32_t committed; // flags: one is raised when most of its bits are 0
    uint32_t retired;
    uint32_t head_crc; // of the rest of the head, and the label
    uint32_t body_crc;
    uint16_t size; // of the body
    uint16_t key;  // a finger's slot, or a setting's key
} rid_entry;

// A finger's body is its template followed by its name. Journal entries have no label.
typedef struct {
    rid_entry entry;
    uint8_t id[RID_STORE_ID_BYTES];
    uint16_t number;
    uint8_t name_size;
    uint8_t enrolled_here;
} rid_finger_entry;

// The journal's own keys follow the application's.
enum {
    RID_KEY_BLOB = RID_STORE_SETTINGS, // a rid_blob_place for each rid_blob
    RID_KEY_LOST = RID_KEY_BLOB + 2,   // uint32_t: how many unreadable records have been erased
    RID_KEY_MANIFEST,
    RID_KEYS,
};

typedef struct {
    uint32_t area, size, crc;
} rid_blob_place;

// A deletion block is an array of these.
typedef struct {
    uint8_t id[RID_STORE_ID_BYTES];
    uint32_t crc;
} rid_deletion;

enum { RID_GROUP_WORDS = 32, RID_BLOCK_PIECES = 16 };

// One finger's postings, until they are merged into segments.
typedef struct {
    uint32_t crc;                                // of the rest
    uint8_t starts[RID_WORDS / RID_GROUP_WORDS]; // how many postings precede each group of words
    uint16_t words[RID_FINGER_POSTINGS];         // rising; 65535 after the last
    rid_posting postings[RID_FINGER_POSTINGS];
} rid_piece;

typedef struct {
    rid_block_header header;
    uint8_t unused[RID_FLASH_PAGE - sizeof(rid_block_header)];
    uint16_t lacking[RID_WORDS]; // a bit for each piece, cleared if it has the word
    rid_piece pieces[RID_BLOCK_PIECES];
} rid_stage_block;

_Static_assert(RID_FINGER_POSTINGS <= UINT8_MAX, "a start is one byte");
_Static_assert(sizeof(rid_stage_block) <= RID_STORE_BLOCK, "too many pieces for a block");

// A segment is a block with the postings of a range of words. Postings follow the header. The
// directory runs backwards from the block's end: for each word, a uint16_t count of the postings
// up to and including that word's.
typedef struct {
    uint16_t block;
    uint16_t base;  // the word of the first directory entry
    uint16_t first; // the first word that a newer segment has not taken over
    uint16_t end;   // one past the last word
} rid_segment;

enum {
    RID_BLOCK_ROOM = RID_STORE_BLOCK - sizeof(rid_block_header),
    RID_BLOCK_DELETION_COUNT = RID_BLOCK_ROOM / sizeof(rid_deletion),
    RID_STAGE_BLOCKS = 16,
    RID_STAGE_PIECES = RID_STAGE_BLOCKS * RID_BLOCK_PIECES,
    // Any two neighbours are more than one block's worth.
    RID_SEGMENTS = sizeof(rid_posting) * RID_FINGER_POSTINGS * RID_STORE_SLOTS * 2 / RID_BLOCK_ROOM,
};

// What the index consists of. It is stored without its unused segments.
typedef struct {
    uint32_t model_id;
    uint16_t segment_count;
    uint16_t staged;                      // places in the stage blocks so far
    uint16_t merging;                     // so many of them take part in the merge under way,
    uint16_t frontier;                    // which has dealt with the words below this
    uint8_t indexed[RID_STORE_SLOTS / 8]; // the slots that have postings, deleted fingers' too
    uint8_t stage_blocks[RID_STAGE_BLOCKS];
    uint16_t staged_slots[RID_STAGE_PIECES]; // RID_NO_SLOT for an empty place
    rid_segment segments[RID_SEGMENTS];      // in order of word
} rid_manifest;

#endif
