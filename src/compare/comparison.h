// The runs of two builds, reduced to what comparing them takes, so that one trace is open at a
// time. All runs share one tree of call paths, in which a zone is its name and its system.
#ifndef JUDDER_COMPARE_COMPARISON_H
#define JUDDER_COMPARE_COMPARISON_H

#include "base/flags.h"
#include "compare/statistics.h"
#include "store/query.h"

typedef enum { BASE, HEAD, SIDES } side;

extern const char *const side_names[SIDES];

enum { FEWEST_RUNS = 4 }; // on each side, for an interval of 95%

// Per frame, or in all where there are no frames. `longest` is of a single call.
typedef struct {
    double total, self, calls, longest;
} zone_cost;

typedef struct {
    uint32_t label; // a site of the comparison's `labels`
    double mean, min, max, last;
} counter_reading;

// Some part of one run.
typedef struct {
    ARRAY(int64_t) frames; // their durations, shortest first
    int64_t duration;
    ARRAY(zone_cost) costs; // by path. Those that later runs brought lie past its end.

    // Only of a whole run.
    size_t hitches;
    ARRAY(counter_reading) counters;
} portion;

typedef ARRAY(portion) portion_array;

typedef struct {
    char *path;
    char *flaw; // what the trace is known to lack, or NULL
} run_facts;

typedef struct {
    ARRAY(run_facts) facts;
    portion_array runs;    // all of each, after the warm-up
    portion_array slowest; // the slowest hundredth of each one's frames
    portion_array typical; // a few frames of each, around its median
    portion_array slices;  // of all runs, if those are too few for intervals
} compared_side;

// Zero means the default.
typedef struct {
    size_t run_counts[SIDES]; // that will be added: at most RUN_LIMIT
    uint64_t warm_up_frames;
    int64_t warm_up_time;
    bool ignores_frames;
    const char *frame_set;
    text_list kinds, threads;
    // Counters are read only if this asks for them.
    bool (*wants_counter)(const void *context, const char *name);
    const void *context;
} comparison_options;

// Set the options and zero the rest.
typedef struct {
    comparison_options options;
    catalog labels;
    path_tree paths; // its sites are those of `labels`, and it has no statistics
    compared_side sides[SIDES];
    bool has_frames;
    bool has_slices; // of every run
} comparison;

// Reads a number of frames, or a time with its unit.
bool parse_warm_up(const char *text, comparison_options *options);

// After a failure the comparison can only be freed.
bool comparison_add(comparison *all, side which, query *asking, jd_error *error);
void comparison_free(comparison *all);

const char *label_name(const comparison *all, uint32_t label);
const char *label_system(const comparison *all, uint32_t label);

#endif
