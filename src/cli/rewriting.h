// Replaces a trace by a changed copy. It stays as it is if anything fails.
#ifndef JUDDER_CLI_REWRITING_H
#define JUDDER_CLI_REWRITING_H

#include "record/symbols/better_names.h"
#include "store/trace.h"

// Returns the copy, the original if there is nothing to change, or NULL if it fails.
typedef trace *trace_rewriter(trace *original, void *context, jd_error *error);

// Refuses a file that is being written, and keeps other writers from it meanwhile.
bool rewrite_trace(const char *path, trace_rewriter *rewrite, void *context, bool *is_replaced,
                   jd_error *error);

// The last steps of a recording, which warn if they fail. The second mends leaked zones, and
// returns whether there were any.
void name_recording(const char *path, better_names *names);
bool mend_recording(const char *path);

#endif
