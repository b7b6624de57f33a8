// Verification: a glance at every candidate, under an affine map, and then scrutiny of the most
// promising, under a relaxed one. Only scrutiny gives a score.
#ifndef RID_VERIFY_H
#define RID_VERIFY_H

#include "relax.h"
#include "vote.h"

enum { RID_NO_SCORE = INT32_MIN };

// One candidate, as it was seen. It is biometric data: only training asks for it.
typedef struct {
    uint16_t slot;
    uint8_t part;
    bool scrutinised; // otherwise only the rigid outline of the evidence is filled
    int32_t score;
    rid_evidence evidence;
    rid_pairs pairs;
} rid_sighting;

typedef struct {
    rid_sighting *sightings;
    size_t count, most;
} rid_trace;

typedef struct {
    const rid_lookup *lookup;
    const void *context;
    // Gives a candidate's map, in `work` if it must be unpacked.
    rid_status (*fetch)(rid_map *map, const void *context, uint16_t slot, uint8_t part,
                        rid_work *work);
    // Asked before a finger takes the lead. May be NULL.
    bool (*intact)(const void *context, uint16_t slot);
    int32_t enough;   // a score at which to stop
    rid_trace *trace; // may be NULL
} rid_verifier;

typedef struct {
    int32_t score; // RID_NO_SCORE if there was no candidate
    uint16_t slot;
    uint8_t part;
    int16_t overlap;   // Q8 share of the probe that lies on the part
    int16_t agreement; // Q8: how well the ridges agree there before relaxing
    rid_start start;
    rid_affine affine;
    rid_pairs pairs;
} rid_leader;

typedef struct {
    int at_once; // the most candidates to scrutinise as soon as a glance finds them promising
    int in_all;  // with those, and then the best glances; the last is a second try of a doubtful
                 // leader
} rid_scrutinies;

// Replaces the leader with any candidate that beats it. RID_OK or RID_NO_MEMORY; a malformed
// template is passed over.
rid_status rid_verify(rid_leader *leader, const rid_candidate *candidates, int count,
                      rid_scrutinies scrutinies, const rid_verifier *verifier, rid_work work);

// Looks through the postings of one finger, votes and verifies.
rid_status rid_verify_finger(rid_leader *leader, rid_lookup *lookup, const rid_posting *postings,
                             size_t count, const rid_verifier *verifier, rid_work work);

// rid_search and rid_compare, leaving a trace. A search then takes no short cuts.
rid_status rid_trace_search(rid_answer *answer, rid_trace *trace, rid_template view,
                            const rid_gallery *gallery, const rid_model *model, rid_work work);
rid_status rid_trace_compare(rid_comparison *comparison, rid_trace *trace, rid_template view,
                             rid_template finger, const rid_posting *postings, size_t count,
                             const rid_model *model, rid_work work);

#endif
