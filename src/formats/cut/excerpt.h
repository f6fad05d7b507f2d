// Copies a stretch of a trace into another, which starts at 0 and needs nothing of the first.
//
// It works on the three forms of track, so a new kind is kept without a word here. Tracks keep
// their ids. Of names, sites and stacks, only those in use are taken along.
#ifndef JUDDER_FORMATS_CUT_EXCERPT_H
#define JUDDER_FORMATS_CUT_EXCERPT_H

#include "formats/import/input_stream.h"
#include "record/symbols/better_names.h"
#include "store/query.h"
#include "store/writer.h"

typedef struct {
    time_range range;        // may reach beyond the trace
    const char *frames_from; // as add_frames() takes it; NULL for none
    progress_function *progress;
} excerpt_options;

// The result lies in a temporary file, and has the path of the original. NULL if it fails.
trace *make_excerpt(trace *file, excerpt_options options, jd_error *error);
// Likewise, a whole copy with its leaked and its renamed zones mended. If it has none, that is
// `file` itself.
trace *mend_leaks(trace *file, progress_function *progress, jd_error *error);
// Likewise, a whole copy whose stacks and native zones have those names.
trace *rename_stacks(trace *file, const better_names *names, progress_function *progress,
                     jd_error *error);

#endif
