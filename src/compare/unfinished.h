// An unfinished call has its site's time up to the end of the recording. If it was leaked with no
// sign of that, it holds all that came later. So a zone is judged by those of its calls that ended.
#ifndef JUDDER_COMPARE_UNFINISHED_H
#define JUDDER_COMPARE_UNFINISHED_H

#include "event/paths.h"

typedef struct {
    double excess_total, excess_self; // the time that the path's ended calls cannot have taken
    // A zone of which no call ended, such as one around a whole program, keeps its time. This is
    // how long its calls had lasted, on average.
    double longest;
} unfinished_time;

// For each path of a tree that `times_only_ended`. The caller frees it.
unfinished_time *find_unfinished_time(const path_tree *paths);

#endif
