// Writes what the scheduler did with one thread: a zone for each stretch in one thread_state.
#ifndef JUDDER_STORE_STATE_TRACK_H
#define JUDDER_STORE_STATE_TRACK_H

#include "store/writer.h"

// Set the first fields and zero the rest. The track is made with its first stretch.
typedef struct {
    trace_writer *writer;
    uint32_t thread; // the track that it hangs under
    // If set, a few edges wait for state_track_release(). A writer that flushes often would
    // otherwise make a tiny block for each of a thousand threads every time.
    bool holds_back;

    uint32_t track;
    uint32_t sites[THREAD_STATES];
    bool is_open;
    thread_state state; // if `is_open`
    int64_t since;
    ARRAY(edge) held;
} state_track;

// Ends the stretch before, unless it is of the same state. A time before the last counts as that.
void state_track_enter(state_track *states, thread_state state, int64_t time);
// The state is unknown from here on: the thread or the recording has ended, or events were lost.
void state_track_leave(state_track *states, int64_t time);
// Writes what was held back, and frees its memory. Returns whether there was any.
bool state_track_release(state_track *states);

#endif
