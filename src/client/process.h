// The state that the threads of a recorded process share.
#ifndef JUDDER_CLIENT_PROCESS_H
#define JUDDER_CLIENT_PROCESS_H

#include "base/clock.h"
#include "event/segment.h"

typedef struct {
    segment *shared; // set once; a forked child has its own segment at the same address
    jd_clock clock;
    _Atomic uint32_t threads; // serial numbers given out
    _Atomic uint64_t spans;   // ids given out
    _Atomic uint32_t open_streams;
    _Atomic uint64_t stalled_at; // 1 + the heartbeat at which the reader was given up on, or 0
} process_state;

extern process_state jd_process;

static inline uint64_t jd_now(void) { return jd_ticks(jd_process.clock); }

static inline void jd_count_loss(loss *lost, bool is_zone) {
    atomic_fetch_add_explicit(is_zone ? &lost->zones : &lost->events, 1, memory_order_relaxed);
}

static inline void jd_report_trouble(uint32_t trouble) {
    atomic_fetch_or(&jd_process.shared->header.trouble, trouble);
}

#endif
