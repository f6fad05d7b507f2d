// Reports: the views of a call-path tree, for `judder report` and for the program itself.
// Running out of memory is an error here, not the end of the process.
#ifndef JUDDER_REPORT_REPORT_H
#define JUDDER_REPORT_REPORT_H

#include "event/paths.h"
#include "report/options.h"

typedef struct {
    const char *name, *system;
} zone_label;

// What measuring costs, in nanoseconds.
typedef struct {
    double inner; // what an empty zone reports
    double outer; // what it adds to its parent
} zone_overhead;

// The calls of all chosen threads, or of one.
typedef struct {
    const char *thread; // NULL if they are merged
    uint32_t tid;
    const path_tree *calls;
    const path_tree *worst_lap; // those in the slowest lap alone, or NULL
    zone_label (*label_of)(void *context, uint32_t site);
    void *context;
    double tick_ns; // the unit of the trees' times
    zone_overhead overhead;
} report_input;

// Times are nanoseconds.
typedef struct {
    zone_label label;
    const char *thread;
    uint32_t tid;
    size_t section;  // the same for all rows of one input; threads may share a name and an id
    uint32_t depth;  // from 0
    size_t parent;   // 1 + the index of the row before it on its path, or 0
    bool is_shown;   // if not, it is here only as part of other rows' paths
    bool is_untimed; // it has calls, and none with a length: no mean, min, max or deviation
    uint64_t count, unfinished, total, self, suspended, min, max, worst_lap;
    double mean, deviation, total_percent, self_percent;
} report_row;

// A zeroed report is empty. Rows point at the texts of their inputs.
typedef struct {
    report_row *rows;
    size_t row_count;
    size_t *shown; // the indexes of the rows to show, in order
    size_t shown_count;

    // For the caller to fill in, if there are laps.
    const char *lap_name; // "frame" or "lap"; NULL if there are none
    uint64_t worst_lap_number, worst_lap_ns;

    uint64_t lost_zones; // for the caller too, if the report is the only place to say so
    bool is_estimated;   // likewise, if any of its zones are made from samples

    zone_overhead overhead;
    uint64_t paused;
    bool has_suspended; // some zone of a fiber
} report;

// Adds the rows of one input. Returns false if memory ran out.
bool jd_report_add(report *result, const report_input *input, const report_options *options);
void jd_report_put(jd_sink *out, const report *result, const report_options *options);
void jd_report_free(report *result);

// The view that the options ask for, once --callers and --callees have had their say.
report_view jd_report_shape(const report_options *options);

#endif
