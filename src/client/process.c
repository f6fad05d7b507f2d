#include "client/process.h"

#include "base/assert.h"
#include "client/lock.h"

static attach_area private_area;
process_state jd_process = {.area = &private_area};
const atomic_bool *jd_sandbox_flag;

static spin_lock lock;
static THREAD_LOCAL bool holds_lock;
static THREAD_LOCAL bool was_cancellable;

bool jd_process_lock(signal_guard *guard) {
    if (holds_lock) return false;
    jd_os_block_signals(guard);
    was_cancellable = jd_os_allow_cancellation(false);
    jd_lock(&lock);
    return holds_lock = true;
}

void jd_process_unlock(const signal_guard *guard) {
    JD_ASSERT(holds_lock);
    holds_lock = false;
    jd_unlock(&lock);
    jd_os_allow_cancellation(was_cancellable);
    jd_os_restore_signals(guard);
}

bool jd_process_is_locked_by_caller(void) { return holds_lock; }

void jd_process_unlock_after_fork(void) {
    if (!holds_lock) jd_unlock(&lock);
}

void jd_count_unplaced(bool is_zone) {
    JD_ASSERT(jd_process.shared != NULL);
    ring_header *ring = jd_process.ring;
    jd_count_loss(&jd_process.shared->header.lost, is_zone);
    if (is_zone) jd_process.unplaced_zones++;
    if (ring) jd_count_loss(&ring->lost, is_zone);
}

void jd_report_trouble(uint32_t trouble) {
    segment *shared = jd_process.shared;
    ring_header *ring = jd_process.ring;
    if (shared) atomic_fetch_or(&shared->header.trouble, trouble);
    if (ring) atomic_fetch_or(&ring->trouble, trouble);
}

void jd_report_exit(uint32_t report) {
    segment *shared = jd_process.shared;
    if (shared && shared->header.exit_report < report) shared->header.exit_report = report;
}

double jd_process_tick_ns(void) {
    enum { SHORTEST_BASELINE_NS = 1000000 };
    clock_pair first = jd_process.first_reading;
    if (jd_process.clock == JD_CLOCK_MONOTONIC) return 1;
    while (jd_monotonic_ns() - first.ns < SHORTEST_BASELINE_NS) jd_os_back_off(0);
    clock_pair now = jd_read_clocks(jd_process.clock);
    return (double)(now.ns - first.ns) / (double)(now.ticks - first.ticks);
}
