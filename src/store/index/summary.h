// A summary: a call-path tree, as it is stored.
//
// It is a count, and then rows numbered from 1, parents first. Row 0 is the root, and is not
// stored. A row has its number minus its parent's minus 1, site, self time, paused time, count,
// unfinished, the svar sum of durations minus self time, minimum, maximum minus minimum, the lower
// and upper 64 bits of the sum of squares, and the svar earliest start minus that of the last row
// with a count. With a count of 0, minimum, maximum and start are 0.
//
// An unfinished zone of no length is untimed, and no part of the minimum. If any row has one, the
// rows are followed by the count of those for each row that has unfinished zones.
//
// A summary is written for a kind of track once it covers 128 zones a row, and for one track at
// 256. One of over 8 MB is left out, as is such a tier.
#ifndef JUDDER_STORE_INDEX_SUMMARY_H
#define JUDDER_STORE_INDEX_SUMMARY_H

#include "event/fold.h"
#include "store/block.h"

void summary_encode(const path_tree *tree, jd_buffer *out);
// Adds a summary's paths to a ready tree. If it is malformed, returns false and adds nothing.
bool summary_merge(path_tree *tree, jd_reader in);
// Folds a block of zones into a tree. `state` is working space.
void fold_block(fold *state, path_tree *tree, const block *content, time_range range);

#endif
