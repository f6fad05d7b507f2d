// What the observer has found out about a thread, ready to be named and written.
#ifndef JUDDER_RECORD_OBSERVER_LINUX_OBSERVATION_H
#define JUDDER_RECORD_OBSERVER_LINUX_OBSERVATION_H

#include "record/stacks/linux/proc.h"
#include "record/stacks/linux/stacks.h"
#include "store/events/stacks.h"

// Every wait that is this long has a row.
#define LONG_WAIT (1 * MILLISECONDS)

typedef enum {
    SEEN_NAMES, // the thread has begun, or it or its process has a new name
    SEEN_STATE,
    SEEN_SAMPLE,
    SEEN_WAIT, // it comes just before the state that ends it
    SEEN_FATAL_SIGNAL,
    SEEN_SURVIVAL,        // of that signal
    SEEN_EXIT_IN_HANDLER, // of that signal
    SEEN_EXIT,
    SEEN_LOSS // of events of any thread
} observation_kind;

typedef struct {
    observation_kind kind;
    thread_id thread;
    int64_t time; // on the recorder's monotonic clock, like all times here
    // Of a wait, or of the state after it: for how long before `time` it could have run.
    int64_t runnable;
    union {
        struct {
            char thread[KERNEL_NAME_SIZE], process[KERNEL_NAME_SIZE];
        } names;
        thread_state state;
        struct {
            int64_t weight;
            uint64_t page_faults;
            processor_mode mode;
            bool lacks_timer; // to stand in for perf events, and so a stack
        } sample;
        struct {
            int64_t start, omitted;
            wait_kind kind;
            const char *call;   // lasts; or NULL
            thread_id ended_by; // or zeros
            // The thread that had the processor which it then got, or zeros; and from when on.
            thread_id runs_first;
            int64_t runs_first_since;
        } wait;
        struct {
            uint32_t number;
            uint64_t address;
        } signal;
        struct {
            uint64_t count;
            int64_t since;
        } loss;
    };
    // It owns these.
    call_stack stack;
    char *object; // of a wait, or NULL
} observation;

// Those of one thread are in order of time, but for samples of the kernel, which may come late.
typedef ARRAY(observation) observation_array;

static inline void observation_free(observation *seen) {
    ARRAY_FREE(seen->stack.frames);
    free(seen->object);
    seen->object = NULL;
}

#endif
