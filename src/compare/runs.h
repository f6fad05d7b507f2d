// The runs of two builds, reduced to what comparing them takes, so that one trace is open at a
// time.
#ifndef JUDDER_COMPARE_RUNS_H
#define JUDDER_COMPARE_RUNS_H

#include "compare/activity.h"
#include "compare/portion.h"
#include "compare/statistics.h"
#include "store/process_end.h"

// In one run. With more processes than that, those without frames count only as a whole.
enum { COMPARED_SET_LIMIT = 256, COMPARED_PROCESS_LIMIT = 256 };

extern const char *const side_names[SIDES];

// How far some frames got, the warm-up included. Without frames, outermost zones stand in for them.
typedef struct {
    uint32_t name; // a string of the labels; 0 without frames
    uint64_t count;
    time_range time;
    int64_t longest, unfinished; // durations of frames
    bool is_start_up;            // they end within the warm-up of another set of their process
    run_portions portions;
} run_frames;

// A process that has zones or frames.
typedef struct {
    uint32_t name; // a string of the labels
    uint32_t pid;
    process_end end;
    ARRAY(run_frames) sets; // that have frames, the main one first
    run_frames totals;
    zone_activity activity;
} run_process;

// A process without zones or frames that has failed, such as the script that started the others.
typedef struct {
    uint32_t name; // a string of the labels
    process_end end;
} bare_failure;

// A diagnostic of a zone that was ended too seldom or too often.
typedef struct {
    const char *kind;
    char *message;
} zone_mistake;

typedef struct {
    char *path;
    char *flaw;           // what the trace is known to lack, or NULL
    char *crash;          // which process crashed, or NULL
    uint64_t fingerprint; // the same for a copy, in any format
    bool is_crowded;      // it passes COMPARED_PROCESS_LIMIT
    ARRAY(run_process) processes;
    ARRAY(bare_failure) failures;
    run_portions totals; // of all processes together, if frames play no part
    ARRAY(zone_mistake) mistakes;
} build_run;

// Set the options and zero the rest.
typedef struct {
    comparison_options options;
    shared_names names;
    ARRAY(build_run) sides[SIDES];
    bool has_frames; // and they play a part
} build_runs;

// Reads a number of frames, or a time with its unit.
bool parse_warm_up(const char *text, comparison_options *options);

// After a failure the runs can only be freed.
bool add_run(build_runs *runs, side which, query *asking, jd_error *error);
// If the run that was added last is a copy of another on its side, drops it and returns that one.
const build_run *drop_copied_run(build_runs *runs, side which);
void build_runs_free(build_runs *runs);

// A process's main set of frames or, if it has none, its totals.
const run_frames *main_frames(const run_process *process);
// The mean duration of a frame.
double pace_of(const run_frames *frames);

#endif
