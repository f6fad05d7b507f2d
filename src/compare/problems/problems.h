// What makes runs unfit to be set against each other.
//
// - A crash is a death by SIGSEGV, SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGTRAP or SIGSYS, even if the
//   base has it too. An abrupt ending matches any signal that is no crash.
// - A hang is a death in a frame that had lasted ten times the mean, and a second or a tenth of the
//   run, and over twice as long as any frame of the base.
// - A run ended early if both its frames and its time fall short, by a tenth and by more than the
//   runs' own spread. Where the base's runs all exit after one number of frames, a run needs that
//   number, or else the same time.
//
// A process hung after its frames if it went on for a second, for ten mean frames, and for over
// twice as long as in any run of the base, unless it still ended no later than the base. A worker
// hung if it began and ended no zone for over twice as long as in the base, or stayed ten times as
// long in one that never ended. That has to last 100 ms, and a second or a tenth of the run, and
// leave clearly fewer zones than the base has. A run of a fixed number of frames may be short by
// one or by a fiftieth, but never by over a tenth.
#ifndef JUDDER_COMPARE_PROBLEMS_PROBLEMS_H
#define JUDDER_COMPARE_PROBLEMS_PROBLEMS_H

#include "compare/matching.h"

// Sentences without their full stops, which the array owns.
typedef ARRAY(char *) problem_array;

// Traces that have lost events or are on both sides, and processes or frames that some runs lack.
void find_flaws(const matching *matched, problem_array *found);
// Processes that crashed, hung, or ended early or otherwise than in the base.
void find_bad_endings(const matching *matched, problem_array *found);

#endif
