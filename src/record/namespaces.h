// Translates for a process in another time or PID namespace, whose monotonic clock and thread ids
// are not the recorder's.
#ifndef JUDDER_RECORD_NAMESPACES_H
#define JUDDER_RECORD_NAMESPACES_H

#include "event/segment.h"
#include "store/catalog.h"

// Times of perf events are on the machine's clock. This is how far the recorder's is ahead of it.
int64_t recorder_clock_offset(void);
// How far the monotonic clock of the process that owns a segment is ahead of the recorder's.
int64_t process_clock_lead(const segment *shared, uint32_t pid);

// Set the first three fields and zero the rest.
typedef struct {
    catalog *catalog;
    uint32_t pid;       // as the recorder knows the process
    uint32_t inner_pid; // as it knows itself
    jd_map outer_ids;   // from a thread's own id to the recorder's
    jd_map listed;      // the recorder's ids of the threads that have been looked at
} thread_id_map;

// The id by which the recorder, and so the kernel's events, know a thread. Only a living thread can
// be looked up: one that has exited keeps its own id, and the trace gets a remark.
uint32_t outer_thread_id(thread_id_map *ids, uint32_t inner_tid);
void thread_id_map_free(thread_id_map *ids);

#endif
