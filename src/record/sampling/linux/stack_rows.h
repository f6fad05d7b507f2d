// Writes samples and waits, once their stacks are the catalog's.
#ifndef JUDDER_RECORD_SAMPLING_LINUX_STACK_ROWS_H
#define JUDDER_RECORD_SAMPLING_LINUX_STACK_ROWS_H

#include "record/sampling/linux/thread_tracks.h"

// Each returns whether it has written a row with that stack.
bool write_sample(thread_tracks *tracks, tracked_thread *thread, const observation *seen,
                  uint32_t stack);
bool write_wait(thread_tracks *tracks, tracked_thread *thread, const observation *seen,
                uint32_t stack);

#endif
