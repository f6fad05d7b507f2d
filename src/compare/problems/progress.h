// How far the runs of a side usually get, and how they usually end.
#ifndef JUDDER_COMPARE_PROBLEMS_PROGRESS_H
#define JUDDER_COMPARE_PROBLEMS_PROGRESS_H

#include "compare/matching.h"

// One set of frames, or one process without frames, in one run that has it.
typedef struct {
    const matching *matched;
    const matched_frames *frames;
    side which;
    size_t run_index;
} frames_in_run;

// Whether the system tells the signal that ended a grandchild depends on who reaps it first.
bool may_be_same_end(process_end a, process_end b);
// The commonest that is known. Of those that tie it is a clean exit, or else one that is not
// abrupt.
process_end usual_end(const matched_process *process, side which);

// What the runs of one side did, each in rising order.
typedef struct {
    run_values counts, lengths, last_marks;
    bool is_fixed_work; // the program stops by itself after a certain number of frames
} usual_progress;

usual_progress progress_of(const matched_frames *frames, side which);
double time_taken(const run_frames *frames);

// These take values in rising order, at least one.
double middle_of(const run_values *sorted);
bool is_far_below(double value, const run_values *sorted);

// ---- hangs.c

// How it hung, as the words that follow its name, or NULL. The caller frees them.
char *describe_hang(const frames_in_run *at);

#endif
