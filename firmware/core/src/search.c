// One among thousands. Most enrolled fingers are found from their best few points alone.
#include "peek.h"
#include "template.h"
#include "verify.h"
#include "work.h"

enum {
    MATCHES = 1008,
    MARGIN = RID_SCORE_ONE / 2, // above the threshold, ends a search
    SHORT_CUTS = 2,
    SHORT_CUT_PEEKS = 12,
    SHORT_CUT_GLANCES = 1,
    LEAST_PEEKS = 48,
    MOST_PEEKS = 480,
    PEEKS_A_GLANCE = 20,
    SCRUTINIES = 2,
    SMALL_SCRUTINIES = 5, // a glance tells less of a small probe, and scrutiny costs less
};
_Static_assert(MOST_PEEKS / PEEKS_A_GLANCE + SHORT_CUTS * SHORT_CUT_GLANCES <= RID_SHORTLIST,
               "every glance is listed");

// Cortex-M4 instructions, at worst. What the other stages leave of the budget goes on peeks and
// glances: so a probe with few points, whose vote says least, gets most.
enum {
    BUDGET = 9500000,
    BUDGET_A_BLOCK = 42000, // instead, for a large probe
    EXTRACTION_A_BLOCK = 8000,
    SCRUTINY_A_BLOCK = 2150,
    VOTES = 1000000,
    PAIRING = 25000,     // for each of the probe's points
    POINT = 129000,      // for each that is looked up
    POINT_A_FINGER = 16, // the lists grow
    PEEK = 7500,         // with its share of a glance
    MOST_FINGERS = 2048, // on a device; a larger gallery is let cost more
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
    rid_candidate candidates[MOST_PEEKS];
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

// How far a search goes.
typedef struct {
    int points, peeks, glances;
    rid_scrutinies scrutinies;
} effort;

static rid_status try_points(rid_answer *answer, search *s, effort e, rid_work work) {
    const rid_gallery *gallery = s->verifier.context;
    rid_status status = rid_look_up(&s->lookup, e.points, gallery, work);
    if (status != RID_OK) {
        return status;
    }
    int count = rid_vote(s->candidates, e.peeks, &s->lookup);
    count = rid_peek(s->candidates, count, e.glances, &s->lookup, gallery);
    shortlist(answer, s, count);
    return rid_verify(&s->leader, s->candidates, count, e.scrutinies, &s->verifier, work);
}

// Takes the best points a batch at a time, until one candidate has looked worth scrutiny.
static rid_status try_short_cuts(rid_answer *answer, search *s, rid_work work) {
    rid_status status = RID_OK;
    for (int points = RID_BATCH; status == RID_OK && s->leader.score == RID_NO_SCORE &&
                                 points <= SHORT_CUTS * RID_BATCH && points < s->lookup.points;
         points += RID_BATCH) {
        effort e = {points, SHORT_CUT_PEEKS, SHORT_CUT_GLANCES, {.at_once = 1}};
        status = try_points(answer, s, e, work);
    }
    return status;
}

static rid_status try_all_points(rid_answer *answer, search *s, rid_work work) {
    int32_t blocks = rid_probe_blocks(&s->lookup.probe);
    int32_t budget = blocks > RID_LARGE_PROBE ? BUDGET_A_BLOCK * blocks : BUDGET;
    int scrutinies = blocks > RID_SMALL_PROBE ? SCRUTINIES : SMALL_SCRUTINIES;
    int spent = s->leader.score != RID_NO_SCORE; // a scrutiny, by a short cut
    const rid_gallery *gallery = s->verifier.context;
    int32_t point = POINT + POINT_A_FINGER * rid_min((int32_t)gallery->fingers, MOST_FINGERS);
    int32_t left = budget - VOTES - point * s->lookup.points -
                   PAIRING * s->lookup.probe.point_count -
                   blocks * (EXTRACTION_A_BLOCK + SCRUTINY_A_BLOCK * (scrutinies + spent));
    int peeks = rid_clamp(left / PEEK, LEAST_PEEKS, MOST_PEEKS);
    effort e = {s->lookup.points, peeks, peeks / PEEKS_A_GLANCE, {scrutinies - 1, scrutinies}};
    return try_points(answer, s, e, work);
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
