// Finds the same process, and the same set of frames, in all runs of two builds. Neither pids nor
// the order in which processes started play a part.
#ifndef JUDDER_COMPARE_MATCHING_H
#define JUDDER_COMPARE_MATCHING_H

#include "compare/runs.h"

// One process of the program, across the runs.
typedef struct {
    const run_process *in[SIDES][RUN_LIMIT]; // NULL where a run lacks it
    const run_process *first;                // of those
    char *label;                             // its name, with a number if it has namesakes
    bool has_namesakes;
    bool is_chosen; // by the options
} matched_process;

// One set of frames of such a process or, if it has none, its totals.
typedef struct {
    const matched_process *process;
    const run_frames *in[SIDES][RUN_LIMIT];
    const run_frames *first;
    size_t counts[SIDES]; // of the runs that have it
} matched_frames;

typedef struct {
    const build_runs *runs;
    ARRAY(matched_process) processes; // the one with the most frames first
    ARRAY(matched_frames) frames;     // in that order, and each one's main set first
} matching;

// Fails if the options name a process that no run has. The caller frees the matching either way.
bool match_runs(const build_runs *runs, matching *found, jd_error *error);
void matching_free(matching *found);

// "game", or "the frame set 'audio' of game". The caller frees it.
char *describe_frames(const matching *matched, const matched_frames *frames);

#endif
