// The kinds of event that have the stack of a thread: what it ran, where it waited, and where it
// crashed. Each `stack` is one of the catalog's, or 0 if it is not known.
#ifndef JUDDER_STORE_EVENTS_STACKS_H
#define JUDDER_STORE_EVENTS_STACKS_H

#include "store/events/kind.h"

// The values are stored in files.
typedef enum { MODE_USER, MODE_KERNEL } processor_mode;

// It stands for the running time that led up to it.
typedef struct {
    int64_t time, weight;
    uint64_t page_faults; // since the thread's sample before
    uint32_t thread, stack;
    uint32_t mode; // a processor_mode. In the kernel, the stack is that of the call or the fault.
} stack_sample;

// The values are stored in files.
typedef enum {
    WAIT_UNKNOWN,
    WAIT_LOCK,
    WAIT_CONDITION, // or a semaphore, a barrier or a bare futex
    WAIT_JOIN,      // for a thread or a process to end
    WAIT_SLEEP,
    WAIT_POLL,
    WAIT_FILE, // or a device
    WAIT_PIPE,
    WAIT_SOCKET,
    WAIT_PAGE_FAULT,
    WAIT_CALL,      // in any other system call
    WAIT_PROCESSOR, // the thread was preempted, or had been woken and did not run yet
    WAIT_STOPPED,   // by a signal or a debugger
    WAIT_KINDS
} wait_kind;

extern const char *const wait_kind_names[WAIT_KINDS + 1]; // up to NULL

// A stretch off the processor. All of a millisecond or more are stored, and a sample of the rest.
typedef struct {
    int64_t start, end;
    int64_t omitted; // the time in shorter waits before it, for which it stands too
    uint32_t thread, stack;
    uint32_t kind;     // a wait_kind
    uint32_t call;     // a string: the system call
    uint32_t object;   // a string: the file or socket, or another program that had the processor
    uint32_t ended_by; // the thread that woke it, held its lock or had its processor; or 0
} thread_wait;

typedef struct {
    int64_t time;
    uint64_t address; // that could not be reached or run, or 0
    uint32_t thread, stack;
    uint32_t signal; // a string, such as "SIGSEGV"
} thread_crash;

extern const event_kind stack_sample_events, wait_events, crash_events;

#endif
