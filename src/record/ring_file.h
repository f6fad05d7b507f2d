// Finds the file of a flight recorder.
#ifndef JUDDER_RECORD_RING_FILE_H
#define JUDDER_RECORD_RING_FILE_H

#include "os/files.h"

bool is_ring_file(const char *path);
// The ring of a running process, by a path that this process can open.
bool find_ring_file(int64_t pid, char path[PATH_SIZE], jd_error *error);

#endif
