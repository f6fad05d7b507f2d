// Catches up with a process that was running before the recording began.
#ifndef JUDDER_RECORD_PERF_LINUX_RUNNING_H
#define JUDDER_RECORD_PERF_LINUX_RUNNING_H

#include "record/perf/linux/rings.h"

// Watches each thread of the process, and tells what /proc has of its name, threads and code as the
// events that would have led there. Returns 0 or an errno.
int watch_running_process(kernel_rings *rings, uint32_t pid, kernel_event_taker *take,
                          void *context);
// The part of that which tells of its code.
void tell_of_code(uint32_t pid, int64_t time, kernel_event_taker *take, void *context);

#endif
