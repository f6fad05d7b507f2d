// The state that the threads of a recorded process share.
#ifndef JUDDER_CLIENT_PROCESS_H
#define JUDDER_CLIENT_PROCESS_H

#include "base/clock.h"
#include "event/segment.h"

typedef struct {
    // NULL until something records. It is private memory if only statistics do. A forked child has
    // its own at the same address.
    _Atomic(segment *) shared;
    jd_clock clock;
    uint32_t inner_cost, outer_cost; // as in the segment's header
    _Atomic uint32_t threads;        // serial numbers given out
    _Atomic uint64_t spans;          // ids given out
    _Atomic uint32_t open_streams;
    _Atomic uint32_t last_populated; // blocks are first used in the order of their ids
    _Atomic uint64_t stalled_at;     // 1 + the heartbeat at which the reader was given up on, or 0
} process_state;

extern process_state jd_process;

static inline bool jd_has_reader(void) {
    segment *shared = jd_process.shared;
    return shared && shared->header.recording;
}

// Makes sure of a segment, for statistics. Returns false if there is no memory for one.
bool jd_process_ensure_segment(void);
// The mean length of a tick so far, in nanoseconds.
double jd_process_tick_ns(void);

static inline uint64_t jd_now(void) { return jd_ticks(jd_process.clock); }

static inline void jd_count_loss(loss *lost, bool is_zone) {
    atomic_fetch_add_explicit(is_zone ? &lost->zones : &lost->events, 1, memory_order_relaxed);
}

static inline void jd_report_trouble(uint32_t trouble) {
    segment *shared = jd_process.shared;
    if (shared) atomic_fetch_or(&shared->header.trouble, trouble);
}

#endif
