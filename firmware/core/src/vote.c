#include "vote.h"

#include "best.h"

enum {
    ANCHORS = 8,         // of a part, the nearest matches that may anchor a pose
    VOTERS = 64,         // and that may vote
    TURN_TOLERANCE = 17, // 24 degrees
    INDEX_BITS = 12,     // of a candidate: its anchor's place among the matches
    LEAST_VOTE = 45,     // of a match at its point's cut-off; nearer ones count for more
    CONTENT_BITS = 39,   // of a match: all but its part and slot
};

// A run of matches with one part.
typedef struct {
    const rid_match *matches;
    int count;
} group;

typedef struct {
    int32_t votes;
    uint64_t voters; // a bit for each match of the group
} tally;

static bool agree(rid_point from, rid_point to, rid_point anchor_from, rid_point anchor_to) {
    int32_t turn = rid_point_direction(anchor_to) - rid_point_direction(anchor_from);
    int32_t difference = rid_wrap(rid_point_direction(to) - rid_point_direction(from) - turn);
    if (rid_abs(difference) > TURN_TOLERANCE) {
        return false;
    }
    int32_t cos = rid_cos(turn + difference / 2), sin = rid_sin(turn + difference / 2);
    int32_t x = rid_point_x(from) - rid_point_x(anchor_from);
    int32_t y = rid_point_y(from) - rid_point_y(anchor_from);
    int32_t miss_x = rid_round(x * cos - y * sin, 14) - rid_point_x(to) + rid_point_x(anchor_to);
    int32_t miss_y = rid_round(x * sin + y * cos, 14) - rid_point_y(to) + rid_point_y(anchor_to);
    return miss_x * miss_x + miss_y * miss_y <=
           20 + (x * x + y * y) / 32; // 4.5 px, and 18% further out
}

// Each of the probe's points votes once, with its nearest match that agrees.
static tally count_votes(group voters, int anchor, const rid_lookup *lookup) {
    const rid_probe *probe = &lookup->probe;
    rid_point anchor_from = probe->points[rid_match_origin(voters.matches[anchor])];
    rid_point anchor_to = rid_match_point(voters.matches[anchor]);
    tally result = {0, 0};
    uint32_t voted = 0;
    for (int i = 0; i < voters.count; i++) {
        rid_match match = voters.matches[i];
        int origin = rid_match_origin(match);
        if (!(voted >> origin & 1) &&
            (i == anchor ||
             agree(probe->points[origin], rid_match_point(match), anchor_from, anchor_to))) {
            voted |= 1U << origin;
            result.voters |= (uint64_t)1 << i;
            result.votes += LEAST_VOTE + lookup->cut_offs[origin] - rid_match_distance(match);
        }
    }
    return result;
}

static int group_end(const rid_lookup *lookup, int i) {
    uint32_t part = rid_match_group(lookup->matches[i]);
    while (i < lookup->count && rid_match_group(lookup->matches[i]) == part) {
        i++;
    }
    return i;
}

rid_candidate rid_candidate_rated(rid_candidate candidate, int32_t merit) {
    uint64_t doubt = (uint64_t)(RID_MOST_MERIT - rid_clamp(merit, 0, RID_MOST_MERIT));
    return doubt << (CONTENT_BITS + INDEX_BITS) |
           candidate % ((uint64_t)1 << (CONTENT_BITS + INDEX_BITS));
}

int rid_vote(rid_candidate *candidates, int most, const rid_lookup *lookup) {
    rid_best best = {candidates, most, 0, UINT64_MAX};
    for (int first = 0, end; first < lookup->count; first = end) {
        end = group_end(lookup, first);
        group voters = {lookup->matches + first, rid_min(end - first, VOTERS)};
        uint64_t spent = 0; // a voter for one pose anchors no other
        for (int anchor = 0; anchor < rid_min(voters.count, ANCHORS); anchor++) {
            if (!(spent >> anchor & 1)) {
                tally result = count_votes(voters, anchor, lookup);
                spent |= result.voters;
                // Ties fall to the anchor's own content, which does not depend on slots.
                rid_candidate candidate =
                    voters.matches[anchor] << INDEX_BITS | (uint64_t)(first + anchor);
                rid_offer(&best, rid_candidate_rated(candidate, result.votes));
            }
        }
    }

    return best.count;
}

static int anchor_of(rid_candidate candidate) {
    return (int)(candidate % (1 << INDEX_BITS));
}

int32_t rid_candidate_merit(rid_candidate candidate) {
    return RID_MOST_MERIT - (int32_t)(candidate >> (CONTENT_BITS + INDEX_BITS));
}

uint16_t rid_candidate_slot(rid_candidate candidate, const rid_lookup *lookup) {
    return (uint16_t)(rid_match_group(lookup->matches[anchor_of(candidate)]) >> 5);
}

uint8_t rid_candidate_part(rid_candidate candidate, const rid_lookup *lookup) {
    return rid_match_group(lookup->matches[anchor_of(candidate)]) & 31;
}

void rid_candidate_pairs(rid_pairs *pairs, rid_candidate candidate, const rid_lookup *lookup) {
    int anchor = anchor_of(candidate), first = anchor;
    while (first > 0 && rid_match_group(lookup->matches[first - 1]) ==
                            rid_match_group(lookup->matches[anchor])) {
        first--;
    }
    group voters = {lookup->matches + first, rid_min(group_end(lookup, anchor) - first, VOTERS)};
    tally result = count_votes(voters, anchor - first, lookup);
    pairs->count = 0;
    for (int i = 0; i < voters.count; i++) {
        if (result.voters >> i & 1) {
            pairs->from[pairs->count] = lookup->probe.points[rid_match_origin(voters.matches[i])];
            pairs->to[pairs->count++] = rid_match_point(voters.matches[i]);
        }
    }
}
