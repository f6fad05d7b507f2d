// The fold: sums a track's edges into a call-path tree.
//
// Summaries, range queries and reports all come from this one function, so they cannot disagree.
// Self time is charged from each edge to the next, and a zone is counted at its end. So the folds
// of consecutive stretches of a track add up to the fold of the whole, wherever it was cut.
#ifndef JUDDER_EVENT_FOLD_H
#define JUDDER_EVENT_FOLD_H

#include "event/edge.h"
#include "event/paths.h"

typedef struct {
    path_tree *tree;
    int64_t last; // self time has been charged up to here
    uint32_t depth;
    struct {
        int64_t start;
        uint32_t node, site;
    } open[DEPTH_LIMIT + 1]; // entry 0 is the root
} fold;

// Starts at time `since`, with no zone open. Returns false if there is no memory for the tree.
bool jd_fold_start(fold *state, path_tree *tree, int64_t since);
// Opens a zone that began before the fold did.
void jd_fold_inherit(fold *state, uint32_t site, int64_t start);
// Goes on in another tree, with the same zones open. Returns false if there is no memory for it.
bool jd_fold_move(fold *state, path_tree *tree);
// Charges the time that lies in `range`, and counts the zones that overlap it.
void jd_fold_edges(fold *state, const edge *edges, size_t count, time_range range);

#endif
