// The file that a recording goes to. If the path holds an earlier trace, the recording starts in a
// file without a name, and takes the other's place only once it has something to show.
#ifndef JUDDER_RECORD_OUTPUT_H
#define JUDDER_RECORD_OUTPUT_H

#include "base/error.h"

typedef struct {
    char *path;  // past any link
    int file;    // to write to; it keeps its number throughout
    int earlier; // the trace that the path still names, or -1
    bool is_new; // the path named nothing before
} output_file;

// Refuses a file that is being written and, unless `is_forced`, one that is no trace.
bool output_open(output_file *output, const char *path, bool is_forced, jd_error *error);
static inline bool output_is_in_place(const output_file *output) { return output->earlier < 0; }
// These return an errno, or 0.
int output_put_in_place(output_file *output);
int output_close(output_file *output);
// Tells those who follow the file that nothing more will be written to it.
void output_give_up(output_file *output);
// Closes it, and leaves the path as it was.
void output_abandon(output_file *output);

#endif
