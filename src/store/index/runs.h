// Runs: a track at a coarser level of detail.
//
// Time is cut into buckets of 2^shift ns. At each depth, the zones that are shorter than a bucket
// and start in the same one merge into a run; longer zones stay as they are. So there are at most
// two runs per bucket and depth, and merging runs again gives what merging their zones would.
// Samples merge in the same way, as zones of no length.
//
// A tier stores the runs of a node, at the finest resolution that fits. That of an epoch has at
// most one run for every 40 zones, and each level up has a quarter as many. A tier is a count, and
// then these fields for each run:
//
//     tag            always          4 * depth, plus 2 if any zone is unfinished, plus 1 if merged
//     svar start     always          minus the end of the run before
//     length         always          end minus start
//     count          merged          of its zones or samples
//     site           zones           of the longest
//     idle, longest  merged zones    length minus the sum of the durations; the greatest duration
//     f64 last       samples         the latest value. On a track of integers, all three are int64.
//     f64 min, max   merged samples  not counting NaN
#ifndef JUDDER_STORE_INDEX_RUNS_H
#define JUDDER_STORE_INDEX_RUNS_H

#include "store/block.h"

typedef struct {
    int64_t start, end;
    uint64_t count;
    union {
        struct {
            int64_t busy;    // the sum of the durations
            int64_t longest; // the greatest of them, whose site this is
            uint32_t site;
            uint16_t depth;
            bool unfinished; // any of them
        };
        // Of samples, or of the first choice of events. `min` and `max` pass over NaN.
        struct {
            double min, max, last;
        };
        // The same, of a track of integers.
        struct {
            int64_t min_integer, max_integer, last_integer;
        };
    };
} run;

// A zeroed list is empty and holds samples, exactly.
typedef struct {
    bool of_zones, of_integers;
    int shift;
    ARRAY(run) runs;        // those of one depth are in order of time
    ARRAY(uint32_t) latest; // for each depth, 1 + the index of its last run
} run_list;

void runs_reset(run_list *list, track_kind kind, int shift);
// These add what starts in `window`, and zones too long to merge that reach into it.
void runs_add_block(run_list *list, const block *content, time_range window);
// `more` must be no coarser than the list.
void runs_add_list(run_list *list, const run_list *more, time_range window);
// The encoded runs must be no coarser than the list. Returns false if they are malformed.
bool runs_add_encoded(run_list *list, jd_reader in, time_range window);
// Coarsens the list as little as it takes to have at most `budget` runs, or as far as it helps.
void runs_fit(run_list *list, size_t budget);
// Samples and events that came late make runs out of their turn. This merges those into place.
void runs_put_in_order(run_list *list);
// Gives back memory if there is room for far more than `needed` runs.
void runs_trim(run_list *list, size_t needed);
// Encodings may be concatenated.
void runs_encode(const run_list *list, jd_buffer *out);
void runs_free(run_list *list);

#endif
