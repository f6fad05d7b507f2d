// Where the library's own lines go: to the program's printer, or else to stderr.
#ifndef JUDDER_CLIENT_OUTPUT_H
#define JUDDER_CLIENT_OUTPUT_H

#include <stddef.h>

#include <judder/judder.h>

void jd_output_set(judder_printer *print, void *context);
// A judder_printer that takes no context.
void jd_output_line(void *unused, const char *line);
// Prints a line after "judder: ", with control characters spelt out.
void jd_warn(const char *format, ...) JUDDER_PRINTF_(1, 2);
// The width that a table should fit, or 0.
size_t jd_output_width(void);
void jd_output_after_fork(void);

#endif
