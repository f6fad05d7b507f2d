// The kernel's account of some processes, from perf_event_open: a ring for each processor, merged
// into one stream of events in order of time. Nothing here needs privileges.
#ifndef JUDDER_RECORD_OBSERVER_LINUX_RINGS_H
#define JUDDER_RECORD_OBSERVER_LINUX_RINGS_H

#include "base/error.h"
#include "record/stacks/linux/stacks.h"
#include "store/model.h"

enum { FAULTS_PER_SAMPLE = 250 };

typedef enum {
    KERNEL_STATE,       // the thread entered `state`
    KERNEL_SAMPLE,      // `sample`
    KERNEL_PAGE_FAULTS, // `sample`, of the last of FAULTS_PER_SAMPLE
    KERNEL_FORK,        // the thread was made by `parent`; in another process, so was its process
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
        struct {
            raw_stack stack;
            bool is_in_kernel;
        } sample;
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

typedef struct kernel_rings kernel_rings;

// Stacks come after every `period` ns that a thread runs, or never if that is 0. They are cut
// shorter if the hooks can make up for that.
kernel_rings *rings_create(int64_t period, bool has_hooks);
// Watches a thread and all that it goes on to start, threads and processes alike. Thread 0 stands
// for the programs that the caller's thread starts from now on. Returns 0 or an errno.
int rings_watch(kernel_rings *rings, uint32_t tid);
// The other events go on.
void rings_stop_sampling(kernel_rings *rings);
uint32_t rings_processors(const kernel_rings *rings);
// Whether the kernel leaves out the samples that fall into system calls and page faults.
bool rings_are_user_only(const kernel_rings *rings);
// Says why rings_watch() gave that errno, and what would help.
void rings_explain_refusal(int failure, jd_error *reason);
// The first that waits, if it is before `until`, or false. What it points at lasts until it is
// dropped.
bool rings_peek(kernel_rings *rings, int64_t until, kernel_event *event);
// Drops the event that was peeked at.
void rings_advance(kernel_rings *rings);
void rings_free(kernel_rings *rings);

#endif
