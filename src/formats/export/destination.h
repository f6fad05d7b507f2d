// A file that is written whole or not at all. It has no name until it is complete, so nothing is
// left of it however the process ends, and a file of that name stays as it is until then.
#ifndef JUDDER_FORMATS_EXPORT_DESTINATION_H
#define JUDDER_FORMATS_EXPORT_DESTINATION_H

#include "base/bytes.h"
#include "base/error.h"

typedef struct destination destination;

// "-" is stdout. That, a pipe or a device is written as it goes. NULL if it cannot be written, or
// if something is being recorded into it.
destination *destination_open(const char *path, bool is_gzipped, jd_error *error);
void destination_write(destination *self, const void *data, size_t size);
// An `on_line` for a jd_printer whose context is a destination.
void destination_line(void *self, const char *line);
// Whether a write has failed, so that there is no use in going on.
bool destination_has_failed(const destination *self);

// Both free the destination.
bool destination_commit(destination *self, jd_error *error);
void destination_abandon(destination *self);

#endif
