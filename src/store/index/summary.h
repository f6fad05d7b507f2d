// A summary: a call-path tree, as it is stored.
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
