// What only the files for Linux need from base/os/linux.c.
#ifndef JUDDER_BASE_OS_LINUX_H
#define JUDDER_BASE_OS_LINUX_H

#include <stdbool.h>
#include <stdint.h>

// How far the monotonic clock of a process is ahead of the machine's, by its time namespace.
// `process` is its id in digits, or "self". Returns false, and leaves `*ns`, if /proc does not say.
bool jd_read_monotonic_offset(const char *process, int64_t *ns);

#endif
