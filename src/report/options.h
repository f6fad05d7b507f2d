// The options of a report, the same for `judder report` and for a console line in the program.
#ifndef JUDDER_REPORT_OPTIONS_H
#define JUDDER_REPORT_OPTIONS_H

#include "base/flags.h"
#include "base/sink.h"

// In the order of the flags' choices.
typedef enum { BY_ZONE, BY_PATH, BY_TREE, BY_HIERARCHY, BY_SYSTEM } report_view;
typedef enum {
    SORT_TOTAL,
    SORT_SELF,
    SORT_MEAN,
    SORT_CALLS,
    SORT_MAX,
    SORT_MIN,
    SORT_WORST_LAP,
    SORT_NONE
} report_sort;
typedef enum { COLUMNS_SHORT, COLUMNS_EXTENDED } report_columns;

typedef struct {
    bool json, csv;
} format_options;

// Zeroed, these are the defaults.
typedef struct {
    int by;      // a report_view
    int sort;    // a report_sort
    int columns; // a report_columns
    optional_number depth, limit, label_width, indent, width;
    const char *callers, *callees;
    text_list threads, kinds, systems;
    bool per_thread, compensate, blocks;
    format_options format;
} report_options;

extern const flag jd_report_flags[]; // for a report_options
extern const flag jd_format_flags[]; // for a format_options

bool jd_check_format(format_options options, jd_error *error);
output_format jd_chosen_format(format_options options);
// Refuses combinations of jd_report_flags that make no sense.
bool jd_check_report_flags(const report_options *options, jd_error *error);
// The same and the format, for a console line.
bool jd_check_report_options(const report_options *options, jd_error *error);

// The worst lap takes a query of its own, so it is found only for a report that shows it.
bool jd_shows_worst_lap(const report_options *options);

// Whether one of `names` is the thread's name, its group or its id. An empty list matches all.
bool jd_thread_matches(const text_list *names, const char *name, const char *group, uint32_t tid);

#endif
