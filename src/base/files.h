// Whole reads and writes, and temporary files. For the executable only.
#ifndef JUDDER_BASE_FILES_H
#define JUDDER_BASE_FILES_H

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

// Returns 0 or an errno.
int write_all(int file, const void *data, size_t size);
// Returns how many bytes it read. If they are too few, errno says why, or is 0 at the end.
size_t read_at(int file, void *into, size_t size, uint64_t offset);

// Opens a file in TMPDIR that has no name, and so is gone however the process ends. Returns -1 and
// sets errno if it cannot.
int temporary_file(void);
// Explains that one could not be made or written to while working on `subject`. Returns false.
bool temporary_failure(jd_error *error, const char *subject, int code);

#endif
