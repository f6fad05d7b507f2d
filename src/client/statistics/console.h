// The console of the statistics: a line of text in, a report out.
#ifndef JUDDER_CLIENT_STATISTICS_CONSOLE_H
#define JUDDER_CLIENT_STATISTICS_CONSOLE_H

#include <stdbool.h>

#include <judder/judder.h>

// See `runtime` for these two.
bool jd_console_run(const char *line, judder_printer *print, judder_stats_visitor *visit,
                    void *context);
void jd_console_print_at_exit(const char *options);

// Prints that report, if one was asked for. The child of a fork prints only if it has zones.
void jd_console_exit(bool is_forked);
// Whether it is JSON or CSV, which no warning may be mixed into.
bool jd_console_prints_data_at_exit(void);

#endif
