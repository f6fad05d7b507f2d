// Keeps the fatal signals that threads have had, until the endings of their processes show which
// were crashes.
#ifndef JUDDER_RECORD_SAMPLING_LINUX_CRASHES_H
#define JUDDER_RECORD_SAMPLING_LINUX_CRASHES_H

#include "record/observer/linux/observation.h"
#include "store/catalog.h"

typedef struct {
    observation seen;
    uint32_t track;
    int64_t thread_end;     // INT64_MAX while it lives
    bool has_ended_program; // its handler has
} fatal_signal;

typedef ARRAY(fatal_signal) fatal_signals;

// It takes over the stack, and replaces the thread's earlier signal.
void keep_signal(fatal_signals *signals, observation *seen, uint32_t track);
void forget_signal(fatal_signals *signals, thread_id thread);
void note_exit_in_handler(fatal_signals *signals, thread_id thread, int64_t time);
void note_thread_end(fatal_signals *signals, thread_id thread, int64_t time);
// Leaves only the crashes. Of several threads of a process, the first counts.
void keep_crashes(fatal_signals *signals, const catalog *all, int64_t origin);

#endif
