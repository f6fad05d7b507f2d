// The program that `judder record` runs: starts it, relays signals to it, and sees it end.
// One that was running already is only watched.
#ifndef JUDDER_RECORD_PROGRAM_H
#define JUDDER_RECORD_PROGRAM_H

#include <stdint.h>

#include "base/error.h"
#include "record/process_watch.h"

typedef struct {
    uint32_t pid;
    bool is_child;
    int handle;  // a pidfd, or -1
    int signals; // readable when program_poll() has something to do
    bool has_exited;
    int status;                        // as a shell gives it: 128 + N for signal N
    bool has_descendants;              // processes that it left behind are still running
    int64_t exited_at, interrupted_at; // on the monotonic clock
    int interruptions, last_signal;    // Ctrl-C and its kin
} program;

// `recorder` is the value of HANDOVER_VARIABLE in its environment, which is hooks_environment().
bool program_start(program *child, char *const *arguments, const char *recorder, jd_error *error);
// Takes over the signals alone. `pid` is 0 if there is no program to watch.
void program_watch(program *other, uint32_t pid);
// `endings` is told of each process that is reaped.
void program_poll(program *child, process_watch *endings);

#endif
