// A tally learns of a leaked zone only after it has summed later zones below it. Lifting moves
// those to its parent, so that a zone which leaks in each round does not make the tree ever deeper.
#ifndef JUDDER_CLIENT_STATISTICS_LIFTING_H
#define JUDDER_CLIENT_STATISTICS_LIFTING_H

#include "event/paths.h"

// `in_lap` has a part of `calls`, and is changed alike. Returns false if memory runs out.
bool jd_lift_out_of_leaks(path_tree *calls, path_tree *in_lap);

#endif
