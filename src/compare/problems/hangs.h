// Finds the processes and threads that stood still until their run was over.
#ifndef JUDDER_COMPARE_PROBLEMS_HANGS_H
#define JUDDER_COMPARE_PROBLEMS_HANGS_H

#include "compare/problems/progress.h"

// How it hung, as the words that follow its name, or NULL. The caller frees them.
char *describe_hang(const frames_in_run *at);

#endif
