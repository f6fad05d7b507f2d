// What the threads of a process share: its segment, its attach area, and whatever reads its events.
#ifndef JUDDER_CLIENT_PROCESS_H
#define JUDDER_CLIENT_PROCESS_H

#include "client/os.h"
#include "event/ring.h"

typedef struct {
    attach_area *area; // private memory if no recorder can attach
    // NULL until something needs it. A forked child has its own at the same address.
    _Atomic(segment *) shared;
    _Atomic(ring_header *) ring; // of the flight recorder, if that has started
    jd_clock clock;
    clock_pair first_reading;        // of when the clock was chosen
    uint32_t inner_cost, outer_cost; // as in process_facts
    _Atomic uint32_t threads;        // serial numbers given out
    _Atomic uint64_t spans;          // ids given out
    _Atomic uint32_t open_streams;
    _Atomic uint64_t unplaced_zones; // in all; the segment counts those of one session
    _Atomic uint32_t last_populated; // blocks are first used in the order of their ids
    _Atomic uint64_t stalled_at;     // 1 + the heartbeat at which the reader was given up on, or 0
    // The reader is waiting for the network, and no thread may wait for it in turn.
    atomic_bool reader_is_held_up;
    // A forked child that will go on with its parent's capture, but only once it has an event.
    atomic_bool is_dormant;
} process_state;

extern process_state jd_process;

// Only the hooks' client has one. Once it is true, a seccomp filter may kill for any system call.
extern const atomic_bool *jd_sandbox_flag;
static inline bool jd_is_sandboxed(void) { return jd_sandbox_flag && *jd_sandbox_flag; }

// 0 while nothing but statistics takes events.
static inline uint32_t jd_session(void) {
    const segment *shared = jd_process.shared;
    return shared ? jd_session_of(shared) : 0;
}

static inline uint64_t jd_now(void) { return jd_ticks(jd_process.clock); }

// The mean length of a tick so far, in nanoseconds. It waits until a millisecond has passed.
double jd_process_tick_ns(void);

// One thread at a time decides who reads. This returns false, with nothing held, to a thread that
// has the lock already: one that has come back by way of its allocator's zones.
bool jd_process_lock(signal_guard *guard);
void jd_process_unlock(const signal_guard *guard);
bool jd_process_is_locked_by_caller(void);
// In the child, where another thread that held it is gone.
void jd_process_unlock_after_fork(void);

static inline void jd_count_loss(loss *lost, bool is_zone) {
    atomic_fetch_add_explicit(is_zone ? &lost->zones : &lost->events, 1, memory_order_relaxed);
}

// An event that no stream could take.
void jd_count_unplaced(bool is_zone);
void jd_report_trouble(uint32_t trouble);
// Gives the segment an `exit_report`, unless it has one that says more.
void jd_report_exit(uint32_t report);

#endif
