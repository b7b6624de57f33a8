// A gallery in flat arrays: the simplest that rid_search can use, for callers with memory to spare.
#ifndef RIDGEID_FLAT_H
#define RIDGEID_FLAT_H

#include "ridgeid.h"

typedef struct {
    const rid_posting *postings;     // in rising order of word
    const uint32_t *word_starts;     // RID_WORDS + 1 places among the postings
    const uint8_t *templates;        // one after another
    const uint32_t *template_starts; // a place in bytes for each slot, and one for the end
    uint32_t slots;
} rid_flat;

// `live` has `fingers` bits set, as in rid_gallery. Both pointers must outlive the gallery.
rid_gallery rid_flat_gallery(rid_flat *flat, const uint8_t *live, uint32_t fingers);

#endif
