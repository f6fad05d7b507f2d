// The file that a recording goes to. One that exists is left as it is until it is claimed.
#ifndef JUDDER_RECORD_OUTPUT_H
#define JUDDER_RECORD_OUTPUT_H

#include "base/error.h"

typedef struct {
    const char *path;
    int file;
    bool is_new;     // it did not exist before
    bool is_claimed; // what it held is gone, and it may be written to
} output_file;

bool output_open(output_file *output, const char *path, jd_error *error);
// These return an errno, or 0.
int output_claim(output_file *output);
int output_close(output_file *output);
// Tells those who follow the file that nothing more will be written to it.
void output_give_up(output_file *output);
// Closes a file that was never claimed, and removes it if it is new.
void output_abandon(output_file *output);

#endif
