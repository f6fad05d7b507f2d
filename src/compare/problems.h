// What makes runs unfit to be set against each other. docs/reference/ci.md has the rules.
#ifndef JUDDER_COMPARE_PROBLEMS_H
#define JUDDER_COMPARE_PROBLEMS_H

#include "compare/matching.h"

// Sentences without their full stops, which the array owns.
typedef ARRAY(char *) problem_array;

// Traces that have lost events or are on both sides, and processes or frames that some runs lack.
void find_flaws(const matching *matched, problem_array *found);
// Processes that crashed, hung, or ended early or otherwise than in the base.
void find_bad_endings(const matching *matched, problem_array *found);

#endif
