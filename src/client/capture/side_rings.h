// The rings at PATH.PID, of the processes that could not have PATH. A program may fork any number
// of those, and each starts at the full size, so the processes that are left tidy up after them.
#ifndef JUDDER_CLIENT_CAPTURE_SIDE_RINGS_H
#define JUDDER_CLIENT_CAPTURE_SIDE_RINGS_H

#include <stdint.h>

// Shrinks the rings of processes that have ended to what they hold. If those that exited in good
// order then take more than 64 MB, and more than four times `ring_bytes`, it deletes their oldest.
void jd_tidy_side_rings(const char *path, uint64_t ring_bytes);
// Shrinks this process's own ring, which has been closed.
void jd_shrink_own_ring(const char *path);

#endif
