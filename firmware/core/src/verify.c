#include "verify.h"

#include "work.h"

_Static_assert(sizeof(rid_outline) == RID_OUTLINE * sizeof(int16_t), "the scorers' inputs");
_Static_assert(sizeof(rid_evidence) == RID_EVIDENCE * sizeof(int16_t), "the scorers' inputs");

enum {
    PROMISING = 3 * 256,              // log odds at a glance that earn scrutiny at once
    DOUBTFUL = 7 * RID_SCORE_ONE / 2, // a score from which a second try may do better
    LARGEST_ODDS = 1 << 15,
    FINGER_CANDIDATES = 12,
    FINGER_SCRUTINIES = 3,
};

typedef union {
    rid_evidence named;
    int16_t values[RID_EVIDENCE];
} evidence;

static int32_t bounded(int64_t value, int32_t low) {
    return value < low ? low : value > LARGEST_ODDS ? LARGEST_ODDS : (int32_t)value;
}

// Q8, from the first `count` numbers of the evidence.
static int32_t log_odds(const rid_scorer *scorer, const int16_t *values, int count) {
    int64_t odds = (int64_t)scorer->output_bias * 256;
    for (int unit = 0; unit < RID_SCORER_HIDDEN; unit++) {
        int64_t sum = scorer->hidden_biases[unit];
#pragma GCC unroll 4
        for (int i = 0; i < count; i++) {
            sum += (int32_t)(scorer->hidden_weights[unit][i] * values[i]);
        }
        odds += (int32_t)(bounded(sum >> 8, 0) * scorer->output_weights[unit]);
    }
    return bounded(odds >> 8, -LARGEST_ODDS);
}

static int32_t calibrate(const rid_calibration *calibration, int32_t odds) {
    return bounded((((int64_t)odds * calibration->slope) >> 8) + calibration->offset,
                   -LARGEST_ODDS);
}

// One candidate, while it is looked at.
typedef struct {
    rid_leader seen; // its score is log odds after a glance
    rid_map map;
    rid_alignment alignment;
    evidence evidence;
    rid_overlay overlays[RID_VIEW_BLOCKS];
} look;

static void outline(rid_outline *result, int step, look *l, const rid_probe *probe) {
    rid_weigh_points(&result->points, &l->alignment, probe, &l->map);
    rid_weigh_ridges(&result->ridges, l->overlays, step, &l->alignment, probe, &l->map);
}

static void record(rid_trace *trace, const look *l) {
    if (trace != NULL && trace->count < trace->most) {
        trace->sightings[trace->count++] =
            (rid_sighting){l->seen.slot,  l->seen.part,      l->alignment.shifts != NULL,
                           l->seen.score, l->evidence.named, l->alignment.pairs};
    }
}

// From the alignment's pairs.
static rid_status glance_at(look *l, uint16_t slot, uint8_t part, const rid_verifier *verifier,
                            rid_work *work) {
    const rid_probe *probe = &verifier->lookup->probe;
    l->seen.slot = slot, l->seen.part = part;
    rid_status status = verifier->fetch(&l->map, verifier->context, slot, part, work);
    if (status != RID_OK) {
        return status;
    }
    rid_align(&l->alignment, probe, &l->map);
    outline(&l->evidence.named.rigid, rid_probe_blocks(probe) > RID_SMALL_PROBE ? 2 : 1, l, probe);
    l->seen.score = log_odds(&verifier->lookup->model->glance, l->evidence.values, RID_OUTLINE);
    return RID_OK;
}

static rid_status glance(look *l, rid_candidate candidate, const rid_verifier *verifier,
                         rid_work *work) {
    const rid_lookup *lookup = verifier->lookup;
    rid_candidate_pairs(&l->alignment.pairs, candidate, lookup);
    return glance_at(l, rid_candidate_slot(candidate, lookup),
                     rid_candidate_part(candidate, lookup), verifier, work);
}

// Follows a glance.
static rid_status scrutinise(rid_leader *leader, look *l, rid_start start,
                             const rid_verifier *verifier, rid_work work) {
    const rid_probe *probe = &verifier->lookup->probe;
    const rid_model *model = verifier->lookup->model;
    rid_evidence *named = &l->evidence.named;
    if (rid_relax(&l->alignment, start, probe, &l->map, &work) != RID_OK) {
        return RID_NO_MEMORY;
    }
    outline(&named->relaxed, 1, l, probe);
    rid_weigh_detail(&named->detail, l->overlays, &l->alignment, probe);
    rid_weigh_texture(&named->texture, l->overlays, &l->alignment, probe, &l->map);
    l->seen.score = calibrate(&model->calibration,
                              log_odds(&model->scrutiny, l->evidence.values, RID_EVIDENCE));
    l->seen.overlap = named->relaxed.ridges.overlap_share;
    l->seen.agreement = named->rigid.ridges.far_agreement / 2;
    l->seen.start = start;
    l->seen.affine = l->alignment.affine, l->seen.pairs = l->alignment.pairs;
    record(verifier->trace, l);
    if (l->seen.score > leader->score &&
        (verifier->intact == NULL || verifier->intact(verifier->context, l->seen.slot))) {
        *leader = l->seen;
    }
    return RID_OK;
}

static rid_status try_again(rid_leader *leader, look *l, const rid_verifier *verifier,
                            rid_work work) {
    l->alignment.pairs = leader->pairs;
    rid_status status = glance_at(l, leader->slot, leader->part, verifier, &work);
    return status == RID_OK ? scrutinise(leader, l, RID_AT_THEIR_EDGE, verifier, work) : status;
}

rid_status rid_verify(rid_leader *leader, const rid_candidate *candidates, int count,
                      rid_scrutinies scrutinies, const rid_verifier *verifier, rid_work work) {
    uint64_t *waiting = RID_TAKE(&work, uint64_t, count); // the best glance first, once sorted
    look *l = RID_TAKE(&work, look, 1);
    if (l == NULL) {
        return RID_NO_MEMORY;
    }
    l->evidence = (evidence){0};
    rid_status status = RID_OK;
    int waiters = 0;
    for (int i = 0; i < count && status != RID_NO_MEMORY && leader->score < verifier->enough; i++) {
        rid_work rest = work;
        status = glance(l, candidates[i], verifier, &rest);
        if (status != RID_OK) {
            continue;
        }
        record(verifier->trace, l);
        if (l->seen.score >= PROMISING && scrutinies.at_once > 0) {
            scrutinies.at_once--, scrutinies.in_all--;
            status = scrutinise(leader, l, RID_AMID_THE_PAIRS, verifier, rest);
        } else {
            waiting[waiters++] = (uint64_t)(LARGEST_ODDS - l->seen.score) << 32 | (uint32_t)i;
        }
    }
    rid_sort(waiting, (size_t)waiters);
    for (int i = 0;
         i < scrutinies.in_all && status != RID_NO_MEMORY && leader->score < verifier->enough;
         i++) {
        rid_work rest = work;
        if (i + 1 == scrutinies.in_all && leader->score >= DOUBTFUL && leader->pairs.count > 0) {
            status = try_again(leader, l, verifier, rest);
        } else if (i < waiters) {
            status = glance(l, candidates[(uint32_t)waiting[i]], verifier, &rest);
            status = status == RID_OK ? scrutinise(leader, l, RID_AMID_THE_PAIRS, verifier, rest)
                                      : status;
        }
    }
    return status == RID_NO_MEMORY ? status : RID_OK;
}

rid_status rid_verify_finger(rid_leader *leader, rid_lookup *lookup, const rid_posting *postings,
                             size_t count, const rid_verifier *verifier, rid_work work) {
    *leader = (rid_leader){.score = RID_NO_SCORE};
    rid_status status = rid_look_through(lookup, postings, count, work);
    if (status != RID_OK) {
        return status;
    }
    rid_candidate candidates[FINGER_CANDIDATES];
    int chosen = rid_vote(candidates, FINGER_CANDIDATES, lookup);
    rid_sort(candidates, (size_t)chosen);
    return rid_verify(leader, candidates, chosen,
                      (rid_scrutinies){FINGER_SCRUTINIES - 1, FINGER_SCRUTINIES}, verifier, work);
}
