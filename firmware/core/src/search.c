// One among thousands. Most enrolled fingers are found from their best few points alone.
#include "template.h"
#include "verify.h"
#include "work.h"

enum {
    MATCHES = 1152,
    MARGIN = RID_SCORE_ONE / 2, // above the threshold, ends a search
    SHORT_CUTS = 2,
    SHORT_CUT_GLANCES = 2,
    SCRUTINY_SHARE = 7, // a seventh of the budget
    MOST_SCRUTINIES = 6,
    LEAST_GLANCES = 12,
};

// Thousands of Cortex-M4 instructions, at worst. What the fixed stages leave of the budget goes on
// glances: so a probe with few points, whose vote says least, gets most.
enum {
    BUDGET = 9550,
    BUDGET_A_BLOCK = 42, // instead, for a large probe
    EXTRACTION_A_BLOCK = 9,
    VOTES = 1250,
    POINT = 140,
    GLANCE = 52,
    SCRUTINY_A_BLOCK = 2,
};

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

static rid_status try_points(rid_answer *answer, search *s, int points, int glances,
                             rid_scrutinies scrutinies, rid_work work) {
    rid_status status = rid_look_up(&s->lookup, points, s->verifier.context, work);
    if (status != RID_OK) {
        return status;
    }
    int count = rid_vote(s->candidates, glances, &s->lookup);
    shortlist(answer, s, count);
    return rid_verify(&s->leader, s->candidates, count, scrutinies, &s->verifier, work);
}

// Takes the best points a batch at a time, until one candidate has looked worth scrutiny.
static rid_status try_short_cuts(rid_answer *answer, search *s, rid_work work) {
    rid_status status = RID_OK;
    for (int points = RID_BATCH;
         status == RID_OK && s->leader.score == RID_NO_SCORE && points <= SHORT_CUTS * RID_BATCH &&
         points < s->lookup.probe.point_count;
         points += RID_BATCH) {
        status =
            try_points(answer, s, points, SHORT_CUT_GLANCES, (rid_scrutinies){.at_once = 1}, work);
    }
    return status;
}

static rid_status try_all_points(rid_answer *answer, search *s, rid_work work) {
    const rid_probe *probe = &s->lookup.probe;
    int32_t blocks = probe->map.columns * probe->map.rows;
    int32_t budget = blocks > RID_LARGE_PROBE ? BUDGET_A_BLOCK * blocks : BUDGET;
    int32_t scrutinies =
        rid_min(budget / (SCRUTINY_SHARE * SCRUTINY_A_BLOCK * blocks), MOST_SCRUTINIES);
    int32_t spent = s->leader.score != RID_NO_SCORE; // a scrutiny, by the short cut
    int32_t left = budget - VOTES - POINT * rid_min(probe->point_count, RID_SEARCH_POINTS) -
                   blocks * (EXTRACTION_A_BLOCK + SCRUTINY_A_BLOCK * (scrutinies + spent));
    int glances =
        rid_clamp(left / GLANCE, LEAST_GLANCES, RID_SHORTLIST) - SHORT_CUTS * SHORT_CUT_GLANCES;

    return try_points(answer, s, RID_SEARCH_POINTS, glances,
                      (rid_scrutinies){scrutinies - 1, scrutinies}, work);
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
    if (status == RID_OK && trace == NULL) {
        status = try_short_cuts(answer, s, work);
    }
    if (status == RID_OK && s->leader.score < s->verifier.enough) {
        status = try_all_points(answer, s, work);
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
