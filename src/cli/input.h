// A command's input: a trace, and a stretch of it.
#ifndef JUDDER_CLI_INPUT_H
#define JUDDER_CLI_INPUT_H

#include "table/answer.h"

// A progress_function that draws a bar on stderr, if that is a terminal.
void show_progress(const char *activity, uint64_t done, uint64_t total);

// ---- The trace

typedef struct {
    const char *frames_from;
} input_options;

// For the groups of every command that opens traces.
extern const flag input_flags[];
extern input_options input_choices;
#define INPUT_FLAGS                                                                                \
    { input_flags, &input_choices }

// Opens a trace of any format, with a progress bar if that takes long. Warns and returns NULL if it
// cannot.
trace *open_trace(const char *path, bool verify);
// Warns of lost zones and of all damage found so far, and closes the trace.
void close_trace(trace *file);

// Whether two paths lead to one regular file. "-" is stdin, or in the second place `second_stream`.
bool is_same_file(const char *first, const char *second, int second_stream);

// ---- The stretch

typedef struct {
    optional_number from, to, frame;
    const char *frame_set;
    const char *process; // whose frames are meant; only some answers have a flag for it
} range_options;

extern const flag range_flags[];
extern range_options range_choices;
#define RANGE_FLAGS                                                                                \
    { range_flags, &range_choices }

// The stretch that those flags choose. `frame_set` is 0 if the trace has no frames.
bool choose_range(query *asking, time_range *range, uint32_t *frame_set, jd_error *error);

#endif
