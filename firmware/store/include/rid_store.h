// The device's store: fingers, deletions, settings, the model and the index, used in place in
// flash.
//
// Every change is atomic, and durable once its call returns RID_STORE_OK. What the store hands out
// points into the flash, and holds until the next call that takes a non-const store.
#ifndef RID_STORE_H
#define RID_STORE_H

#include "rid_flash.h"
#include "ridgeid.h"

enum {
    RID_STORE_BYTES = 16896,  // of RAM
    RID_STORE_BLOCK = 65536,  // a region starts and ends on a multiple of this
    RID_STORE_FINGERS = 2048, // the capacity, in a region of 14.5 MB or more
    RID_STORE_SLOTS = 2304,   // slots are below this
    RID_STORE_ID_BYTES = 16,
    RID_STORE_NAME_BYTES = 128,
    RID_STORE_ANY_NUMBER = 65535,
    RID_STORE_DELETIONS = 16000,   // at least this many of the newest deletions are remembered
    RID_STORE_BLOB_BYTES = 262144, // the largest model or cluster tree
    RID_STORE_SETTINGS = 48,       // keys are below this
    RID_STORE_KEPT_SETTINGS = 4,   // keys below this survive rid_store_reset
    RID_STORE_SETTING_BYTES = 512,
};

typedef enum {
    RID_STORE_OK = 0,
    RID_STORE_NOT_FOUND = -1,
    RID_STORE_FULL = -2,
    RID_STORE_EXISTS = -3,       // a finger with this id is there already
    RID_STORE_DELETED = -4,      // this id was deleted, and never comes back
    RID_STORE_NUMBER_TAKEN = -5, // by another finger
    RID_STORE_INVALID = -6,      // an argument is malformed or past a limit
    RID_STORE_DAMAGED = -7,      // a checksum failed
    RID_STORE_FOREIGN = -8,      // the region holds a store of another version or size
    RID_STORE_FLASH_FAULT = -9,
} rid_store_status;

typedef struct rid_store rid_store;

typedef struct {
    uint64_t opaque[RID_STORE_BYTES / 8];
} rid_store_memory;

typedef struct {
    const rid_flash *flash;
    uint32_t start, size;   // the store's region, of 2 MB to 16 MB
    const rid_model *model; // used while the store holds none; may be NULL
} rid_store_config;

typedef struct {
    uint8_t id[RID_STORE_ID_BYTES]; // names one enrolment for ever, on every device
    const char *name;               // UTF-8, not terminated; need not be unique
    size_t name_size;               // 1 to RID_STORE_NAME_BYTES
    rid_template finger;
    uint16_t number; // its place in the 0xEF01 library: unique, and below RID_STORE_FINGERS
    bool enrolled_here;
    uint32_t crc; // set by the store: of the template followed by the name
} rid_record;

typedef struct {
    uint32_t fingers, capacity;
    uint32_t waiting;   // fingers that a search cannot find until they are indexed
    uint32_t damaged;   // fingers whose record has been seen to fail its checksum
    uint32_t lost;      // records, since the last reset, too damaged to say whose they were
    uint32_t deletions; // places in the list of rid_store_deletion
    uint32_t used_bytes, bad_blocks;
    uint32_t least_erases, most_erases; // of a block
    bool erasing;                       // something deleted or reset is still in the flash
    bool model_damaged;                 // so the configured one is in use
    // What searches read from the flash since the last rid_store_gallery, counting every template
    // that they asked for in full.
    uint32_t reads, read_bytes;
} rid_store_report;

typedef enum { RID_BLOB_MODEL = 0, RID_BLOB_TREE = 1 } rid_blob;

// Opens the store, and finishes what a power cut interrupted. A blank region is an empty store.
// After RID_STORE_FOREIGN it is empty, and refuses changes until rid_store_reset.
rid_store_status rid_store_open(rid_store **store, rid_store_memory *memory,
                                const rid_store_config *config);

// Forgets everything but the kept settings, at once. Steps then erase it: see `erasing`.
rid_store_status rid_store_reset(rid_store *store);

void rid_store_describe(rid_store_report *report, const rid_store *store);

// Does one piece of background work: indexing, erasing, merging or checking. That is at most one
// rid_index, one sector erase or about 50 page programs. False once there is nothing more to do,
// or after a flash fault. Call it while the device is idle.
bool rid_store_step(rid_store *store, rid_work work);

// Steps until there is nothing more to do.
void rid_store_settle(rid_store *store, rid_work work);

// Steps until no finger is `waiting`. After one rid_store_add, that is normally one step.
rid_store_status rid_store_catch_up(rid_store *store, rid_work work);

// Fingers. A slot is the store's own handle, as in rid_answer; it holds while the finger lives.

// Adds a finger, which then waits to be indexed. RID_STORE_ANY_NUMBER takes the lowest free number.
// With `replace`, the finger that has the number is deleted in the same atomic change. Adding the
// id of a damaged finger repairs it. `record` must not point into the flash. `slot` may be NULL.
rid_store_status rid_store_add(rid_store *store, uint16_t *slot, const rid_record *record,
                               bool replace);

// Remembers the id as deleted, whether or not its finger is here. That finger stops matching at
// once, and steps erase its record and postings.
rid_store_status rid_store_delete(rid_store *store, const uint8_t *id);

// Reads a finger without checking its name and template. False if the slot is empty.
bool rid_store_get(rid_record *record, const rid_store *store, uint16_t slot);

// Checks a finger's name and template: RID_STORE_OK, RID_STORE_DAMAGED or RID_STORE_NOT_FOUND.
// Moves nothing in the flash.
rid_store_status rid_store_check(rid_store *store, uint16_t slot);

// Each gives a slot, or RID_NO_SLOT.
uint16_t rid_store_find_id(const rid_store *store, const uint8_t *id);
uint16_t rid_store_find_name(const rid_store *store, const char *name, size_t size);
uint16_t rid_store_find_number(const rid_store *store, uint16_t number);

// The numbers in use, RID_STORE_FINGERS bits: bit (number % 8) of byte (number / 8).
const uint8_t *rid_store_numbers(const rid_store *store);

bool rid_store_is_deleted(const rid_store *store, const uint8_t *id);

// The deleted ids, oldest first. NULL for a place that a power cut spoilt, and past the end.
const uint8_t *rid_store_deletion(const rid_store *store, uint32_t place);

// The fingers, for rid_search. To search only some, point `live` at a subset of its bits.
rid_gallery rid_store_gallery(rid_store *store);

// Settings: small values, each replaced atomically. The application gives the keys their meaning.

// RID_STORE_OK, RID_STORE_NOT_FOUND or RID_STORE_DAMAGED. The value is aligned to 4 bytes.
rid_store_status rid_store_setting(const uint8_t **value, size_t *size, const rid_store *store,
                                   uint8_t key);

// A size of 0 removes the setting. `value` must not point into the flash.
rid_store_status rid_store_set(rid_store *store, uint8_t key, const void *value, size_t size);

// Blobs: the model and the cluster tree. The old one stays in use until the new one is committed.

// The stored model, else the configured one, else NULL.
const rid_model *rid_store_model(const rid_store *store);

// The stored blob and its rid_crc32, or NULL if there is none or it was damaged at opening.
const uint8_t *rid_store_blob(size_t *size, uint32_t *crc, const rid_store *store, rid_blob blob);

// Starts an upload, and abandons any other. Committing a size of 0 removes the blob.
rid_store_status rid_store_blob_begin(rid_store *store, rid_blob blob, uint32_t size);

// Pieces come in order, and one may be repeated.
rid_store_status rid_store_blob_write(rid_store *store, uint32_t offset, const uint8_t *bytes,
                                      uint32_t size);

// RID_STORE_DAMAGED if the upload is incomplete, fails `crc`, or is a model that does not open.
// Under a new model every finger is kept, and waits to be indexed again.
rid_store_status rid_store_blob_commit(rid_store *store, uint32_t crc);

#endif
