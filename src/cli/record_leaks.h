// The last step of a recording in which zones may have been leaked.
#ifndef JUDDER_CLI_RECORD_LEAKS_H
#define JUDDER_CLI_RECORD_LEAKS_H

#include <stdbool.h>

// Replaces a trace that has just been closed by a copy with its leaked zones mended. Returns
// whether it has. If that fails it warns, and the trace stays as it is.
bool mend_recording(const char *path);

#endif
