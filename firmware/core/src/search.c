// One among thousands. Most enrolled fingers are found from their best few points alone.
#include "template.h"
#include "verify.h"
#include "work.h"

enum {
    MATCHES = 1536,
    MARGIN = RID_SCORE_ONE, // above the threshold, ends a search
    SHORT_CUT_POINTS = 8,
    SHORT_CUT_GLANCES = 3,
    SCRUTINIES = 3,
    // A point that is not there to look up pays for more glances, and it is then that they matter.
    LEAST_GLANCES = 36,
    GLANCES_A_POINT = 3,
};

_Static_assert(SHORT_CUT_GLANCES + LEAST_GLANCES + GLANCES_A_POINT * RID_SEARCH_POINTS <=
                   RID_SHORTLIST,
               "the shortlist holds every candidate");

static rid_status fetch(rid_map *map, const void *context, uint16_t slot, uint8_t part,
                        rid_work *work) {
    const rid_gallery *gallery = context;
    return rid_template_unpack(map, gallery->template_of(gallery->context, slot), part, work);
}

static bool intact(const void *context, uint16_t slot) {
    const rid_gallery *gallery = context;
    return gallery->intact == NULL || gallery->intact(gallery->context, slot);
}

typedef struct {
    rid_lookup lookup;
    rid_verifier verifier;
    rid_leader leader;
    rid_candidate candidates[RID_SHORTLIST];
    uint8_t parts[RID_SHORTLIST]; // beside the answer's shortlist
} search;

// A part is listed once, however many of its poses are tried.
static void shortlist(rid_answer *answer, search *s, int count) {
    for (int i = 0; i < count; i++) {
        uint16_t slot = rid_candidate_slot(s->candidates[i], &s->lookup);
        uint8_t part = rid_candidate_part(s->candidates[i], &s->lookup);
        int place = 0;
        while (place < answer->shortlisted &&
               (answer->shortlist[place] != slot || s->parts[place] != part)) {
            place++;
        }
        answer->shortlist[place] = slot, s->parts[place] = part;
        answer->shortlisted += place == answer->shortlisted;
    }
}

static rid_status try_points(rid_answer *answer, search *s, int points, int glances, int scrutinies,
                             rid_work work) {
    rid_status status = rid_look_up(&s->lookup, points, s->verifier.context, work);
    if (status != RID_OK) {
        return status;
    }
    int count = rid_vote(s->candidates, glances, &s->lookup);
    shortlist(answer, s, count);
    return rid_verify(&s->leader, s->candidates, count, scrutinies, &s->verifier, work);
}

rid_status rid_trace_search(rid_answer *answer, rid_trace *trace, rid_template view,
                            const rid_gallery *gallery, const rid_model *model, rid_work work) {
    answer->slot = RID_NO_SLOT, answer->score = RID_NO_SCORE, answer->shortlisted = 0;
    search *s = RID_TAKE(&work, search, 1);
    if (s == NULL) {
        return RID_NO_MEMORY;
    }
    int32_t threshold = rid_threshold(gallery->fingers);
    s->leader = (rid_leader){.score = RID_NO_SCORE, .slot = RID_NO_SLOT};
    s->verifier = (rid_verifier){
        &s->lookup, gallery, fetch, intact, trace ? INT32_MAX : threshold + MARGIN, trace};
    rid_status status = rid_lookup_open(&s->lookup, view, 0, MATCHES, model, &work);
    const rid_probe *probe = &s->lookup.probe;
    if (status == RID_OK && trace == NULL && probe->point_count > SHORT_CUT_POINTS) {
        status = try_points(answer, s, SHORT_CUT_POINTS, SHORT_CUT_GLANCES, 1, work);
    }
    if (status == RID_OK && s->leader.score < s->verifier.enough) {
        int glances =
            LEAST_GLANCES + GLANCES_A_POINT * rid_max(RID_SEARCH_POINTS - probe->point_count, 0);
        status = try_points(answer, s, RID_SEARCH_POINTS, glances, SCRUTINIES, work);
    }
    if (status != RID_OK) {
        return status;
    }
    answer->slot = s->leader.slot, answer->score = s->leader.score;
    return answer->score >= threshold ? RID_MATCH : RID_NO_MATCH;
}

rid_status rid_search(rid_answer *answer, rid_template view, const rid_gallery *gallery,
                      const rid_model *model, rid_work work) {
    return rid_trace_search(answer, NULL, view, gallery, model, work);
}
