// Writes what the scheduler did with one thread: a zone for each stretch in one thread_state.
#ifndef JUDDER_STORE_STATE_TRACK_H
#define JUDDER_STORE_STATE_TRACK_H

#include "store/writer.h"

// Set the first two fields and zero the rest. The track is made with its first stretch.
typedef struct {
    trace_writer *writer;
    uint32_t thread; // the track that it hangs under

    uint32_t track;
    uint32_t sites[THREAD_STATES];
    bool is_open;
    thread_state state; // if `is_open`
    int64_t since;
} state_track;

// Ends the stretch before, unless it is of the same state. A time before the last counts as that.
void state_track_enter(state_track *states, thread_state state, int64_t time);
// The state is unknown from here on: the thread or the recording has ended, or events were lost.
void state_track_leave(state_track *states, int64_t time);

#endif
