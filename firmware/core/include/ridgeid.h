// The ridgeid core: a frame goes in, an answer comes out.
//
// No heap, floating point, global state or hardware. The caller passes all memory, and every
// platform gives the same bits. Outputs precede inputs. Templates, models and work memory must be
// aligned to 4 bytes.
#ifndef RIDGEID_H
#define RIDGEID_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    RID_WORK_BYTES = 76800,    // enough for any call, but see rid_merge
    RID_VIEW_BYTES = 2304,     // the largest template of one touch
    RID_TEMPLATE_BYTES = 4864, // the largest template of a finger
    RID_FINGER_BYTES = 5760,   // a finger's template and postings together are never larger
    RID_MERGE_VIEWS = 16,
    RID_FINGER_POSTINGS = 192, // the most that one template gives
    RID_WORDS = 4096,          // leaves of the vocabulary tree
    RID_SHORTLIST = 32,        // the most parts that one search glances at
    RID_SCORE_ONE = 256,       // see rid_threshold
    RID_NO_SLOT = 65535,
};

// Outcomes are zero or more, and tell the user what to do. Faults are negative.
typedef enum {
    RID_OK = 0,
    RID_MATCH = 1,
    RID_NO_MATCH = 2,
    RID_POOR_IMAGE = 3,
    RID_NO_FINGER = 4,
    RID_BAD_SENSOR = -1,   // a frame too small or too large to work with
    RID_BAD_TEMPLATE = -2, // malformed, or of an unknown version
    RID_BAD_MODEL = -3,    // truncated, damaged, foreign, or of an unknown version
    RID_NO_MEMORY = -4,    // the work memory is too small
} rid_status;

typedef struct {
    uint16_t width, height; // pixels of one byte, row by row
    uint16_t dpi;
    bool bright_ridges;
} rid_sensor;

// Scratch memory, passed by value. It holds nothing between calls, but biometric data stays in it
// until the caller wipes it.
typedef struct {
    uint8_t *memory;
    size_t size;
} rid_work;

// What is kept of a finger: one or more parts, each a ridge map with its distinct points. A view is
// the template of a single touch. A template depends on no model. Its size is a multiple of 4.
typedef struct {
    const uint8_t *data;
    size_t size;
} rid_template;

// The descriptor, the vocabulary tree and the scorer, used in place.
typedef struct rid_model rid_model;

// One indexed point. Only `slot` means anything outside the core.
typedef struct {
    uint8_t signs[8];
    uint16_t slot; // the caller's number for the finger
    uint16_t place[2];
} rid_posting;

// The fingers to search, wherever they are stored. An answer does not depend on the order of the
// postings, on how they are split into runs, or on which slots the fingers have. Postings of
// fingers that are not live cost time, and count towards the cap on what one point may scan.
typedef struct {
    void *context;
    uint32_t fingers;    // how many are live; the threshold follows it
    uint32_t slots;      // postings of this slot or above are ignored
    const uint8_t *live; // bit (slot % 8) of byte (slot / 8); other fingers are ignored

    // The next run of a word's postings, or 0 after the last. `cursor` starts at 0 for each word.
    size_t (*postings)(void *context, const rid_posting **run, uint32_t *cursor, uint16_t word);
    // A live finger's template. It may be damaged: the core stays inside its size.
    rid_template (*template_of)(void *context, uint16_t slot);
    // Asked before a finger becomes the answer; one that fails is passed over. May be NULL.
    bool (*intact)(void *context, uint16_t slot);
} rid_gallery;

typedef struct {
    uint16_t slot; // the best candidate whatever the threshold, or RID_NO_SLOT
    int32_t score;
    uint16_t shortlisted;
    uint16_t shortlist[RID_SHORTLIST]; // the slot of each part that the index chose
} rid_answer;

typedef struct {
    int32_t score;   // INT32_MIN if no alignment was found
    uint8_t part;    // of the template
    uint8_t overlap; // percent of the view's contact that lies on that part
    int32_t pose[6]; // Q16 rows (a b x, c d y): from the view's pixels to the part's, at 363 dpi
} rid_comparison;

// Checks a model's size, version and checksum: RID_OK or RID_BAD_MODEL.
rid_status rid_model_open(const rid_model **model, const uint8_t *data, size_t size);

// The checksum of a model, which also names it: postings hold only under the same id.
uint32_t rid_model_id(const rid_model *model);

// RID_OK if the template is well formed, else RID_BAD_TEMPLATE. It carries no checksum of its own.
rid_status rid_template_check(rid_template finger);

// How many parts a well-formed template has, and the contact of the largest in square millimetres.
uint32_t rid_template_parts(rid_template finger);
uint32_t rid_template_area(rid_template finger);

// Turns a frame into a view of at most RID_VIEW_BYTES: RID_OK, RID_POOR_IMAGE or RID_NO_FINGER.
rid_status rid_extract(uint8_t *view, size_t *size, const uint8_t *frame, const rid_sensor *sensor,
                       rid_work work);

// Merges templates of one finger into a mosaic of at most RID_TEMPLATE_BYTES. Those that overlap no
// other become parts of their own. Views merge best: a finger has lost the detail that places its
// points. Beyond RID_MERGE_VIEWS parts in all, it needs RID_VIEW_BYTES more work memory for each.
// `finger` must not overlap an input.
rid_status rid_merge(uint8_t *finger, size_t *size, const rid_template *views, size_t count,
                     const rid_model *model, rid_work work);

// Fills at most RID_FINGER_POSTINGS postings and the word of each, in rising order of word.
rid_status rid_index(rid_posting *postings, uint16_t *words, size_t *count, rid_template finger,
                     uint16_t slot, const rid_model *model, rid_work work);

// Whose finger is this? RID_MATCH or RID_NO_MATCH. `view` may be any template: its first part
// counts.
rid_status rid_search(rid_answer *answer, rid_template view, const rid_gallery *gallery,
                      const rid_model *model, rid_work work);

// Is it this finger? RID_MATCH if the score reaches rid_threshold(1), else RID_NO_MATCH.
rid_status rid_compare(rid_comparison *comparison, rid_template view, rid_template finger,
                       const rid_model *model, rid_work work);

// The lowest score that is a match, for one false accept in 10,000 searches. A stranger reaches a
// score of s * RID_SCORE_ONE against about one finger in 10^s.
int32_t rid_threshold(uint32_t fingers);

// CRC-32 as zlib computes it. Start with 0.
uint32_t rid_crc32(uint32_t crc, const uint8_t *data, size_t size);

#endif
