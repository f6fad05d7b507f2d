// The kernel's account of some processes, from perf_event_open: a ring for each processor, merged
// into one stream of events in order of time. Nothing here needs privileges.
#ifndef JUDDER_RECORD_PERF_LINUX_RINGS_H
#define JUDDER_RECORD_PERF_LINUX_RINGS_H

#include "base/error.h"
#include "record/perf/linux/mapped_file.h"
#include "store/model.h"

// A thread's stack at one moment.
typedef struct {
    // What the kernel found by following frame pointers: the instruction, then return addresses.
    const uint64_t *chain;
    size_t chain_length;
    // The top of the stack, from `sp` up. Empty where the registers are not known.
    uint64_t sp, fp;
    const uint64_t *words;
    size_t word_count;
} raw_stack;

typedef enum {
    KERNEL_STATE,  // the thread entered `state`
    KERNEL_SAMPLE, // `stack`
    KERNEL_FORK,   // the thread was made by `parent`; in another process, so was its process
    KERNEL_EXIT,
    KERNEL_EXEC,   // the process became the program `name`
    KERNEL_RENAME, // the thread is now `name`
    KERNEL_MAP,    // `mapped`
    KERNEL_LOST    // a ring was full, and `lost.count` events since `lost.since` are missing
} kernel_event_kind;

typedef struct {
    kernel_event_kind kind;
    int64_t time; // on the recorder's monotonic clock
    uint32_t pid, tid;
    const char *name;
    union {
        thread_state state;
        raw_stack stack;
        mapped_file mapped;
        struct {
            uint32_t pid, tid;
        } parent;
        struct {
            uint64_t count;
            int64_t since;
        } lost;
    };
    uint32_t processor;
} kernel_event;

typedef void kernel_event_taker(void *context, const kernel_event *event);

typedef struct kernel_rings kernel_rings;

// Stacks come after every `period` ns that a thread runs, or never if that is 0.
kernel_rings *rings_create(int64_t period);
// Watches a thread and all that it goes on to start, threads and processes alike. Thread 0 stands
// for the programs that the caller's thread starts from now on. Returns 0 or an errno.
int rings_watch(kernel_rings *rings, uint32_t tid);
uint32_t rings_processors(const kernel_rings *rings);
// Whether the kernel leaves out the samples that fall into system calls and page faults.
bool rings_are_user_only(const kernel_rings *rings);
// Says why rings_watch() gave that errno, and what would help.
void rings_explain_refusal(int failure, jd_error *reason);
// Empties the rings into memory, where 128 MB of events can wait. Each new KERNEL_MAP is shown to
// `preview` at once, as well as coming in its turn.
void rings_collect(kernel_rings *rings, kernel_event_taker *preview, void *context);
// Whether over half of that room is taken.
bool rings_are_crowded(const kernel_rings *rings);
// How many of all the events collected so far are samples.
uint64_t rings_samples(const kernel_rings *rings);
// The first that waits, if it is before `until`, or false. What it points at lasts until the next
// collection.
bool rings_peek(kernel_rings *rings, int64_t until, kernel_event *event);
// Drops the event that was peeked at.
void rings_advance(kernel_rings *rings);
void rings_free(kernel_rings *rings);

#endif
