#include "ridgeid_flat.h"

static size_t postings(void *context, const rid_posting **run, uint32_t *cursor, uint16_t word) {
    const rid_flat *flat = context;
    *run = flat->postings + flat->word_starts[word];
    return (*cursor)++ == 0 ? flat->word_starts[word + 1] - flat->word_starts[word] : 0;
}

static rid_template template_of(void *context, uint16_t slot) {
    const rid_flat *flat = context;
    const uint32_t *start = flat->template_starts + slot;
    return (rid_template){flat->templates + start[0], start[1] - start[0]};
}

rid_gallery rid_flat_gallery(rid_flat *flat, const uint8_t *live, uint32_t fingers) {
    return (rid_gallery){flat, fingers, flat->slots, live, postings, template_of, NULL};
}
