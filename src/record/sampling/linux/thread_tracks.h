// The tracks of the threads that the observer tells of. A client may have made one already, or may
// take it over later.
#ifndef JUDDER_RECORD_SAMPLING_LINUX_THREAD_TRACKS_H
#define JUDDER_RECORD_SAMPLING_LINUX_THREAD_TRACKS_H

#include "ingest/flame_chart.h"
#include "record/observer/linux/observation.h"
#include "store/state_track.h"

typedef struct {
    thread_id id;
    size_t place; // in the list
    char name[KERNEL_NAME_SIZE], process_name[KERNEL_NAME_SIZE];
    bool has_state;
    thread_state state;
    int64_t since;
    state_track states; // its `thread` is 0 for as long as the thread has no track
    flame_chart stacks;
    int64_t sampled;      // its running time so far
    uint64_t page_faults; // of samples that were left out, for the next one
} tracked_thread;

// Set the first two fields and zero the rest. The functions below take the trace's times.
typedef struct {
    trace_writer *writer;
    int64_t origin; // of the trace, on the monotonic clock
    ARRAY(tracked_thread *) all;
    jd_map places;             // from a tid to 1 + an index
    jd_map thread_counts;      // by pid
    jd_map ended;              // from the tid of a thread that has ended lately to its track
    uint64_t registry_changes; // as of the last sweep
    size_t next_release;       // threads take turns to have their states written
} thread_tracks;

static inline int64_t in_trace(const thread_tracks *tracks, int64_t observed) {
    return GREATER(observed - tracks->origin, 0);
}

// Adds the thread if it is new.
tracked_thread *tracked_thread_of(thread_tracks *tracks, thread_id id);
tracked_thread *find_tracked_thread(const thread_tracks *tracks, thread_id id);
void rename_thread(thread_tracks *tracks, tracked_thread *thread, const char *name,
                   const char *process_name);
bool has_tracked_process(const thread_tracks *tracks, const tracked_thread *thread);
// These two make the track if there is none.
uint32_t track_of_thread(thread_tracks *tracks, tracked_thread *thread);
flame_chart *chart_of_thread(thread_tracks *tracks, tracked_thread *thread);
void write_state(tracked_thread *thread, thread_state state, int64_t time);
void forget_states(thread_tracks *tracks, int64_t time);
// For the threads that bring no event to act on. No sample is to come that starts before `settled`.
void sweep_tracks(thread_tracks *tracks, int64_t settled);
void end_tracked_thread(thread_tracks *tracks, tracked_thread *thread, int64_t time);
// All threads must have ended.
void thread_tracks_free(thread_tracks *tracks);

#endif
