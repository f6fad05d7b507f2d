// Files without a name, which are gone however the process ends.
#ifndef JUDDER_STORE_TEMPORARY_H
#define JUDDER_STORE_TEMPORARY_H

#include "base/error.h"

// Opens one in TMPDIR, for reading and writing. Returns -1 and sets errno if it cannot.
int temporary_file(void);
// Explains that one could not be made or written to while working on `subject`. Returns false.
bool temporary_failure(jd_error *error, const char *subject, int code);

#endif
