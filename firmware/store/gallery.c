// The store as rid_search sees it.
#include "internal.h"

static size_t postings(void *context, const rid_posting **run, uint32_t *cursor, uint16_t word) {
    rid_store *store = context;
    return rid_index_run(store, run, cursor, word, store->manifest.staged);
}

static rid_template template_of(void *context, uint16_t slot) {
    rid_record record = {0};
    rid_store_get(&record, context, slot);
    count_read(context, sizeof(rid_finger_entry) + record.finger.size);
    return record.finger;
}

static bool intact(void *context, uint16_t slot) {
    template_of(context, slot); // the check reads it again
    return rid_store_check(context, slot) == RID_STORE_OK;
}

rid_gallery rid_store_gallery(rid_store *store) {
    store->reads = 0;
    store->read_bytes = 0;
    return (rid_gallery){.context = store,
                         .fingers = store->finger_count,
                         .slots = RID_STORE_SLOTS,
                         .live = store->live,
                         .postings = postings,
                         .template_of = template_of,
                         .intact = intact};
}
