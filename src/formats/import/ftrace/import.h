// Reads the kernel's events as text: from tracefs, atrace, systrace, hitrace, trace-cmd and perf.
#ifndef JUDDER_FORMATS_IMPORT_FTRACE_IMPORT_H
#define JUDDER_FORMATS_IMPORT_FTRACE_IMPORT_H

#include "formats/import/ftrace/kernel_events.h"

// Returns false if the line is neither an event nor a comment.
bool ftrace_take_line(draft *into, kernel *events, text_view line);

#endif
