// The trees that a report passes through: first the calls by name, then the view of them.
#ifndef JUDDER_REPORT_VIEW_H
#define JUDDER_REPORT_VIEW_H

#include "report/report.h"

// In the input's ticks, and compensated if that was asked for.
typedef struct {
    double total, self, suspended, worst_lap, sum, min, max;
} view_times;

// The sites of `paths` are indexes into the labels, and `times` has an entry for each node.
typedef struct {
    path_tree paths;
    view_times *times;
    uint32_t times_capacity;
} view_tree;

typedef struct {
    view_tree tree;
    zone_label *labels; // no two are equal
    uint32_t label_count;
    double root_total;
    uint64_t paused;
} call_tree;

// Merges call sites by name and system, and works out totals. These return false without memory.
bool jd_calls_build(call_tree *calls, const report_input *input, const report_options *options);
bool jd_view_build(view_tree *view, const call_tree *calls, const report_options *options);
// Gives `times` an entry for every node.
bool jd_view_cover(view_tree *view);
void jd_view_free(view_tree *view);

#endif
