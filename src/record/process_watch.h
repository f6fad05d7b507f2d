// Finds out how each process of a recording ends, and writes that into the catalog.
//
// The system tells of the recorder's own children, and of others as far as record/pidfd.h says.
// Failing that, the process's own report counts. The catalog's processes are matched by their pid,
// so those that only the kernel's sampler knows are covered too.
#ifndef JUDDER_RECORD_PROCESS_WATCH_H
#define JUDDER_RECORD_PROCESS_WATCH_H

#include "event/segment.h"
#include "store/process_end.h"

// A process from one exec to the next.
typedef struct {
    uint32_t pid;
    uint32_t image; // as in event/handover.h, once a client has arrived
    bool has_client;
    char program[sizeof(((process_facts *)0)->program)]; // as a client has given it
    int handle;                                          // a pidfd, or -1
    uint32_t holds;                                      // segments that are being read
    uint32_t exit_report; // the most that any of its segments has said
    int64_t ended_at;     // -1 until it has been seen to end
    int64_t dying_since;  // -1 unless it has been seen dying
    int64_t next_look;    // at whether it is
    process_end end;      // END_UNKNOWN until the system has told
    ARRAY(uint32_t) rows; // its processes in the catalog
} watched_process;

// A zeroed one ignores what it is told.
typedef struct {
    catalog *all;
    int64_t origin;
    uint32_t rows_seen;
    ARRAY(watched_process *) open;
    // A process may end before its client has been met, or its row has been made.
    ARRAY(process_end) past;
    jd_map past_places;    // from a pid to 1 + an index
    uint32_t launched_pid; // of the program that the recorder has started, or 0
    const char *launched_name;
} process_watch;

// `origin` is the start of the trace on the monotonic clock.
void process_watch_start(process_watch *watch, catalog *all, int64_t origin);

// The recorder has started this program, which need not have the client. `path` has to last.
void process_watch_launched(process_watch *watch, uint32_t pid, const char *path);

// A client has arrived. This takes over `handle`, and the result lasts until it is released.
watched_process *process_watch_hold(process_watch *watch, uint32_t pid, uint32_t image, int handle);
void process_watch_release(watched_process *process, const segment_header *header);
bool process_watch_has_ended(const process_watch *watch, watched_process *process);

// `status` is what wait() gave.
void process_watch_reaped(process_watch *watch, uint32_t pid, int status);
// Writes the endings that have become known.
void process_watch_update(process_watch *watch);
// The rest are still running. Every process must have been released.
void process_watch_finish(process_watch *watch);

#endif
