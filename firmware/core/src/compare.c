// One against one.
#include "template.h"
#include "verify.h"
#include "work.h"

enum { MATCHES = 128, BEYOND_DOUBT = 15 * RID_SCORE_ONE };

static rid_status fetch(rid_map *map, const void *context, uint16_t slot, uint8_t part,
                        rid_work *work) {
    (void)slot;
    return rid_template_unpack(map, *(const rid_template *)context, part, work);
}

rid_status rid_trace_compare(rid_comparison *comparison, rid_trace *trace, rid_template view,
                             rid_template finger, const rid_posting *postings, size_t count,
                             const rid_model *model, rid_work work) {
    *comparison = (rid_comparison){.score = RID_NO_SCORE};
    rid_lookup lookup;
    rid_leader leader;
    rid_verifier verifier = {&lookup, &finger, fetch, NULL, BEYOND_DOUBT, trace};
    rid_status status = rid_lookup_open(&lookup, view, 0, MATCHES, model, &work);
    if (status == RID_OK) {
        status = rid_verify_finger(&leader, &lookup, postings, count, &verifier, work);
    }
    if (status != RID_OK) {
        return status;
    }
    rid_affine m = leader.affine;
    *comparison = (rid_comparison){leader.score,
                                   leader.part,
                                   (uint8_t)(leader.overlap * 100 / 256),
                                   {m.a * 16, m.b * 16, m.x * 256, m.c * 16, m.d * 16, m.y * 256}};
    return leader.score >= rid_threshold(1) ? RID_MATCH : RID_NO_MATCH;
}

rid_status rid_compare(rid_comparison *comparison, rid_template view, rid_template finger,
                       const rid_model *model, rid_work work) {
    *comparison = (rid_comparison){.score = RID_NO_SCORE};
    rid_posting *postings = RID_TAKE(&work, rid_posting, RID_FINGER_POSTINGS);
    uint16_t *words = RID_TAKE(&work, uint16_t, RID_FINGER_POSTINGS);
    size_t count;
    rid_status status = rid_index(postings, words, &count, finger, 0, model, work);
    return status == RID_OK
               ? rid_trace_compare(comparison, NULL, view, finger, postings, count, model, work)
               : status;
}
