// The terminal, if a standard stream is one. base/os.h has its width.
#ifndef JUDDER_OS_TERMINAL_H
#define JUDDER_OS_TERMINAL_H

#include <stdbool.h>
#include <stdio.h>

bool is_terminal(FILE *stream);
// Whether that terminal belongs to another job for now, as after `judder record ... &`.
bool is_in_background(FILE *stream);

#endif
