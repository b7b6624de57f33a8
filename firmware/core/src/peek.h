// A quick look at each of many candidates, where it is stored, to choose the few worth a glance.
#ifndef RID_PEEK_H
#define RID_PEEK_H

#include "vote.h"

// Moves the likeliest candidates to the front, best first, and gives their number: at most `most`.
int rid_peek(rid_candidate *candidates, int count, int most, const rid_lookup *lookup,
             const rid_gallery *gallery);

#endif
