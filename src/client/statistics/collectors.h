// Collectors: where statistics read the streams. Each stream has one, named by the stream's id.
//
// A thread adds its own block to its tally when the block is full, so there is no extra thread and
// no contention. A report adds what lies in the open blocks. A lock on each collector keeps the two
// apart, and the thread takes it only when it changes blocks.
#ifndef JUDDER_CLIENT_STATISTICS_COLLECTORS_H
#define JUDDER_CLIENT_STATISTICS_COLLECTORS_H

#include "client/statistics/laps.h"
#include "event/paths.h"
#include "event/segment.h"

// Exited threads that keep a tally of their own. Those after them share one.
enum { RETIRED_LIMIT = 256 };

// For the stream's own thread.
void jd_collector_open(uint32_t id);
void jd_collector_enter_block(uint32_t id, const judder_writer_ *writer,
                              const segment_block *block);
// Returns whether there was any summing up to do.
bool jd_collector_leave_block(uint32_t id);
// Sets the stream's counts of what it has lost to 0. Statistics keep theirs.
void jd_collector_restart_loss(uint32_t id);
void jd_collector_close(uint32_t id);
// Leaves a stretch of the thread's time out of the statistics, with all that it does then.
// An `id` of 0 is a thread with no stream.
void jd_collector_mute(uint32_t id);
void jd_collector_unmute(uint32_t id);

// For any thread.
void jd_collectors_start(void);
void jd_collectors_stop(void);
void jd_collectors_clear(void);
void jd_collectors_after_fork(void);

typedef struct {
    uint32_t thread, tid; // 0 for the sum of threads that exited long ago
    const char *name, *group;
} collected_thread;

typedef struct {
    // Gives the two trees that a thread's sums are to be added to, or NULL to leave it out.
    // It runs with locks held, so it must not emit events or allocate with malloc.
    path_tree *(*trees_for)(void *context, const collected_thread *thread);
    void *context;
    bool wants_lap;

    // Results.
    lap worst_lap; // zeroed if there is none
    uint64_t lost_zones;
    bool has_ever_run, out_of_memory;
} collected_sums;

void jd_collectors_read(collected_sums *reading);

#endif
