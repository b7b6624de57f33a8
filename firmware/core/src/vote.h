// Votes by pose: matches with one part that agree on rotation and position back each other.
#ifndef RID_VOTE_H
#define RID_VOTE_H

#include "align.h"
#include "lookup.h"

enum { RID_MOST_MERIT = 8191 };

// A match, as the anchor of a pose. Candidates sort with the most merit first: at first, their
// votes.
typedef uint64_t rid_candidate;

// Fills at most `most` candidates, the best in any order, and gives their number.
int rid_vote(rid_candidate *candidates, int most, const rid_lookup *lookup);

// The same candidate with another merit, which is held between 0 and RID_MOST_MERIT.
rid_candidate rid_candidate_rated(rid_candidate candidate, int32_t merit);

int32_t rid_candidate_merit(rid_candidate candidate);
uint16_t rid_candidate_slot(rid_candidate candidate, const rid_lookup *lookup);
uint8_t rid_candidate_part(rid_candidate candidate, const rid_lookup *lookup);

// The pairs of points that voted for a candidate.
void rid_candidate_pairs(rid_pairs *pairs, rid_candidate candidate, const rid_lookup *lookup);

#endif
