// What is kept of some frames of a run, or of some time in it.
#ifndef JUDDER_COMPARE_PORTION_H
#define JUDDER_COMPARE_PORTION_H

#include "analysis/range.h"
#include "base/flags.h"

typedef enum { BASE, HEAD, SIDES } side;

enum { FEWEST_RUNS = 4 }; // on each side, for an interval of 95%

// Per frame, or in all where there are no frames. `longest` is of a single call.
typedef struct {
    double total, self, calls, longest;
} zone_cost;

typedef struct {
    uint32_t label;
    double mean, min, max, last;
} counter_reading;

// Per frame too.
typedef struct {
    double allocations, growth; // the second in bytes
} memory_use;

typedef struct {
    uint32_t name; // a string of the labels
    double peak;
    memory_use use;
} pool_reading;

typedef struct {
    ARRAY(int64_t) frames; // their durations, shortest first
    int64_t duration;
    ARRAY(zone_cost) costs; // by path. Those that later runs brought lie past its end.

    // Only of a whole run.
    int64_t unfinished;     // the duration of the stall in which the process died, or 0
    ARRAY(int64_t) hitches; // their durations
    ARRAY(counter_reading) counters;
    ARRAY(pool_reading) pools;
    ARRAY(memory_use) zone_memory; // by path
} portion;

typedef ARRAY(portion) portion_array;

// The portions of one set of frames in one run, or of one run without frames.
typedef struct {
    bool is_read;         // false if there is nothing to measure
    bool is_in_warm_up;   // all of the frames are, and so their later half is read
    int64_t start;        // of the first frame that is read
    portion whole;        // after the warm-up
    portion slowest;      // the slowest hundredth of the frames
    portion typical;      // a few frames around the median
    portion_array slices; // if the runs are too few for intervals, and the frames are enough
} run_portions;

// All runs share one tree of call paths, in which a zone is its name and its system: its label.
typedef struct {
    catalog labels;
    path_tree paths; // its sites are those of `labels`, and it has no statistics
} shared_names;

// Zero means the default.
typedef struct {
    size_t run_counts[SIDES]; // that will be added: at most RUN_LIMIT
    uint64_t warm_up_frames;
    int64_t warm_up_time;
    bool ignores_frames;
    const char *frame_set;
    text_list kinds, threads, processes;
    // Counters are read only if this asks for them.
    bool (*wants_counter)(const void *context, const char *name);
    const void *context;
} comparison_options;

typedef struct {
    const comparison_options *options;
    shared_names *names;
    query *asking;
    side which;
    track_list zones, counters, pools; // the tracks to read
    bool times_unfinished;             // zones too, as in a stall that a process died in
} portion_input;

static inline uint32_t add_label(catalog *labels, const char *name, const char *system) {
    catalog_site label = {.name = catalog_add_string(labels, name)};
    label.system = catalog_add_string(labels, system);
    return catalog_add_site(labels, label);
}

// That of a call site of the trace in hand.
static inline uint32_t label_of_site(const portion_input *from, uint32_t site) {
    const catalog *own = trace_catalog(from->asking->file);
    return add_label(&from->names->labels, catalog_site_name(own, site),
                     catalog_site_system(own, site));
}

// From the first edge on any of them to the last. It ends before it starts if they are empty.
time_range time_of_tracks(const trace *file, const track_list *tracks);

run_portions read_frames(const portion_input *from, uint32_t set);
run_portions read_totals(const portion_input *from);
void run_portions_free(run_portions *portions);

#endif
