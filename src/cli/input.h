// A command's input: a trace, and a stretch of it.
#ifndef JUDDER_CLI_INPUT_H
#define JUDDER_CLI_INPUT_H

#include "base/flags.h"
#include "store/query.h"

// A progress_function that draws a bar on stderr, if that is a terminal.
void show_progress(const char *activity, uint64_t done, uint64_t total);

// How traces are opened. Every command whose usage names a TRACE has these flags.
typedef struct {
    const char *frames_from;
} input_options;

extern const flag input_flags[];
extern input_options input_choices;

// Opens a trace of any format, with a progress bar if that takes long. Warns and returns NULL if it
// cannot.
trace *open_trace(const char *path, bool verify);
// Warns of lost zones and of all damage found so far, and closes the trace.
void close_trace(trace *file);

// The flags that choose a stretch of a trace.
typedef struct {
    optional_number from, to, frame;
    const char *frame_set;
} range_options;

extern const flag range_flags[];

// `frame_set` is 0 if the trace has no frames.
bool choose_range(query *asking, const range_options *options, time_range *range,
                  uint32_t *frame_set, jd_error *error);

#endif
