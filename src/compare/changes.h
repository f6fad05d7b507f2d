// What has changed between two builds: in the frames, and in each zone.
#ifndef JUDDER_COMPARE_CHANGES_H
#define JUDDER_COMPARE_CHANGES_H

#include "compare/measure.h"

// The intervals are of 95%.
typedef struct {
    double sides[SIDES]; // the trimmed means of the runs
    estimate shift, percent;
} change;

static inline bool is_clear(const change *one) { return one->shift.low > 0 || one->shift.high < 0; }

typedef enum { IN_BOTH, ONLY_IN_HEAD, ONLY_IN_BASE } presence;

typedef struct {
    uint32_t path; // the first of those that the row sums
    presence found;
    change total, self;
    double calls[SIDES];
} zone_change;

typedef ARRAY(zone_change) zone_changes;

typedef struct {
    const char *name;
    change time;
} overall_change;

// Of a pool, or of the zones on a path.
typedef struct {
    quantity what;
    const char *pool; // or NULL
    uint32_t path;
    change amount;
} memory_change;

typedef struct {
    int64_t from, to;
    double shares[SIDES]; // of a run's frames, on average
} frame_bin;

// In the order of the flags' choices.
typedef enum { ROW_PER_PATH, ROW_PER_ZONE, ROW_PER_SYSTEM } row_grouping;
typedef enum { ORDER_BY_TOTAL, ORDER_BY_SELF } row_order;

// Zeroed, these are the defaults.
typedef struct {
    int by;   // a row_grouping
    int sort; // a row_order
    optional_number depth, limit;
} change_options;

typedef enum { INTERVALS_NONE, INTERVALS_OF_RUNS, INTERVALS_OF_SLICES } interval_source;

typedef struct {
    const comparison *all;
    change_options options;
    interval_source intervals;
    ARRAY(overall_change) overall; // of frame times, or without frames of the duration
    zone_changes rows;             // largest change first. `limit` is left to the printer.
    ARRAY(memory_change) memory;   // the pools, and then the zones whose allocations changed most
    ARRAY(frame_bin) bins;         // the first and the last hold the tails
} change_report;

typedef struct {
    const comparison_list *list;
    ARRAY(change_report) reports; // of the comparisons that have both sides
} change_list;

// Fails if there is no report. Otherwise the caller frees them.
bool list_changes(const comparison_list *list, change_options options, change_list *found,
                  jd_error *error);
void change_list_free(change_list *changes);

// The changes of some paths in some part of each run, by self time, greatest rise first.
// A side with no runs counts as one in which nothing took any time.
zone_changes find_rises(const comparison *all, const portion_array *const parts[SIDES],
                        const path_group *paths);

#endif
