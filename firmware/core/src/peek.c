#include "peek.h"

#include "best.h"
#include "part.h"

// What each thing adds to the log odds of a candidate, in 1,024ths: a logistic fit on the training
// prints' hard searches. A network did no better.
enum {
    A_VOTE = 67,
    A_VOTER = -2700,
    A_QUALITY = 73, // of a block that lies on the part; it and the next two are times that quality
    A_BEND = -5,
    A_WAVENUMBER_GAP = -10,
    A_PAIRED_QUALITY = 10,
    A_NEARNESS = 5,
    AN_UNPAIRED_QUALITY = -3, // times that of the ridges where its partner should be
};

enum {
    LARGEST_BEND = 20,
    LARGEST_GAP = 8,
    SECOND_PEEKS = 4, // at the points, for each candidate that is kept
    A_MERIT = 16,     // 1,024ths of log odds, above the least
    LEAST_ODDS = -16384,
};

static int32_t odds_of_blocks(const rid_alignment *alignment, const rid_probe *probe,
                              const rid_part *part) {
    int columns = probe->map.columns, rows = probe->map.rows;
    int step = rid_probe_blocks(probe) > RID_SMALL_PROBE ? 3 : 2, left = (columns - 1) % step / 2;
    int32_t odds = 0;
    for (int row = (rows - 1) % step / 2; row < rows; row += step) {
        rid_vector place = rid_affine_block(&alignment->affine, left, row);
        for (int column = left; column < columns; column += step) {
            rid_block block = rid_part_block(part, place);
            if (block != 0) {
                rid_wave own = probe->centres[row * columns + column],
                         other = rid_block_wave(block);
                int32_t bend = rid_abs(rid_bend(own.normal + alignment->turn, other.normal));
                int32_t gap = rid_abs(own.wavenumber - other.wavenumber);
                odds += rid_min(own.quality, other.quality) *
                        (A_QUALITY + A_BEND * rid_min(bend, LARGEST_BEND) +
                         A_WAVENUMBER_GAP * rid_min(gap, LARGEST_GAP));
            }
            place = rid_affine_step(&alignment->affine, place, step);
        }
    }
    return odds;
}

static int32_t odds_of_points(const rid_alignment *alignment, const rid_probe *probe,
                              const rid_part *part) {
    rid_taken taken = {{0}};
    int32_t odds = 0;
    for (int i = 0; i < probe->point_count; i++) {
        rid_point point = probe->points[i];
        rid_vector place = rid_affine_apply(&alignment->affine, rid_point_x(point) * 256,
                                            rid_point_y(point) * 256);
        int32_t ridges = rid_block_quality(rid_part_block(part, place));
        if (ridges == 0) {
            continue;
        }
        rid_partner partner =
            rid_find_partner(&taken, place, rid_point_direction(point) + alignment->turn,
                             part->points, part->point_count);
        int32_t paired = rid_min(rid_point_quality(point), rid_point_quality(partner.point));
        odds += partner.nearness > 0 ? A_PAIRED_QUALITY * paired + A_NEARNESS * partner.nearness
                                     : AN_UNPAIRED_QUALITY * rid_point_quality(point) * ridges;
    }
    return odds;
}

typedef struct {
    const rid_lookup *lookup;
    const rid_gallery *gallery;
    bool by_points; // adds to the merit that the votes and blocks gave
} sieve;

static int32_t merit_of(rid_candidate candidate, const sieve *s) {
    const rid_lookup *lookup = s->lookup;
    rid_part part;
    rid_template finger =
        s->gallery->template_of(s->gallery->context, rid_candidate_slot(candidate, lookup));
    if (!rid_part_open(&part, finger, rid_candidate_part(candidate, lookup))) {
        return 0;
    }
    rid_alignment alignment;
    rid_candidate_pairs(&alignment.pairs, candidate, lookup);
    rid_fit_affine(&alignment);
    int32_t merit = rid_candidate_merit(candidate);
    if (s->by_points) {
        return merit + odds_of_points(&alignment, &lookup->probe, &part) / A_MERIT;
    }
    int32_t odds = A_VOTE * merit + A_VOTER * alignment.pairs.count +
                   odds_of_blocks(&alignment, &lookup->probe, &part);
    return (odds - LEAST_ODDS) / A_MERIT;
}

static int sift(rid_candidate *candidates, int count, int most, const sieve *s) {
    rid_best best = {candidates, most, 0, UINT64_MAX}; // it never grows past those already read
    for (int i = 0; i < count; i++) {
        rid_offer(&best, rid_candidate_rated(candidates[i], merit_of(candidates[i], s)));
    }
    return best.count;
}

int rid_peek(rid_candidate *candidates, int count, int most, const rid_lookup *lookup,
             const rid_gallery *gallery) {
    count = sift(candidates, count, SECOND_PEEKS * most, &(sieve){lookup, gallery, false});
    count = sift(candidates, count, most, &(sieve){lookup, gallery, true});
    rid_sort(candidates, (size_t)count);
    return count;
}
