// Cluster trees: a whole touch becomes one histogram, which walks a tree to the leaves to search.
//
// A tree only narrows a search: clear the `live` bit of each finger that rid_tree_admits turns
// away, then call rid_search. tree_format.h gives the stored form.
#ifndef RIDGEID_CLUSTER_H
#define RIDGEID_CLUSTER_H

#include "ridgeid.h"

enum {
    RID_HISTOGRAM_BINS = 12, // of orientation and of frequency
    RID_TREE_LEAVES = 256,
    RID_TREE_VISITS = 16,
};

typedef enum {
    RID_FEATURE_ORIENTATION = 0,
    RID_FEATURE_FREQUENCY = 1,
    RID_FEATURE_WORDS = 2,
} rid_feature;

// Used in place, and aligned to 4 bytes.
typedef struct rid_tree rid_tree;

// The leaves to visit, the nearest first.
typedef struct {
    uint8_t count;
    uint8_t leaves[RID_TREE_VISITS];
} rid_route;

// Fills `bins` counts from a view. Orientation and frequency have RID_HISTOGRAM_BINS.
// Words have RID_WORDS, or a divisor of it, which pools neighbours in the vocabulary tree.
rid_status rid_histogram(uint32_t *counts, uint32_t bins, rid_feature feature, rid_template view,
                         const rid_model *model, rid_work work);

// Checks a tree's version, checksum and structure, and that its words, if it uses any, are those of
// this model: RID_OK or RID_BAD_MODEL.
rid_status rid_tree_open(const rid_tree **tree, const uint8_t *data, size_t size,
                         const rid_model *model);

// The leaves that a view reaches; the tree says how many.
rid_status rid_tree_walk(rid_route *route, rid_template view, const rid_tree *tree,
                         const rid_model *model, rid_work work);

// Is this finger to be searched? Yes if one of its touches lies on the route, and also if the tree
// has never heard of it, so that a later enrolment is found. `name` is UTF-8, without a terminator.
bool rid_tree_admits(const rid_tree *tree, const rid_route *route, const uint8_t *name,
                     size_t length);

#endif
