// The public functions for GPU queues, fences and clocks.
//
// Each record names its queue and its fence in full, and clocks are mapped here and not in the
// recorder, so that a recording can begin at any moment.
#include <errno.h>
#include <stdlib.h>

#include "client/api.h"
#include "client/lock.h"
#include "event/checked_clock.h"

static const char unknown_gate = GATE_UNKNOWN;
static judder_site_ gpu_site = {.gate = &unknown_gate, .name = "", .system = "gpu"};

static uint64_t word_of(judder_gpu_queue queue) { return (uint64_t)queue.gpu_ << 32 | queue.name_; }

// The runtime, if results for this queue are wanted.
static const runtime *recording_queue(judder_gpu_queue queue) {
    return queue.gpu_ ? recording(&gpu_site) : NULL;
}

int judder_gpu_is_recording(void) { return recording(&gpu_site) != NULL; }

// ---- Queues

judder_gpu_queue judder_gpu_queue_create(int gpu, const char *name) {
    const runtime *host = jd_host();
    if (!host->start()) return (judder_gpu_queue){0};
    return (judder_gpu_queue){1 + (uint32_t)GREATER(gpu, 0), host->name(or_empty(name))};
}

void judder_gpu_work(judder_gpu_queue queue, int64_t submit_ns, int64_t begin_ns, int64_t end_ns) {
    const runtime *host = recording_queue(queue);
    if (host)
        WRITE_RECORD(host, RECORD_GPU_WORK, NULL, word_of(queue), (uint64_t)begin_ns,
                     (uint64_t)end_ns, (uint64_t)submit_ns);
}

void judder_gpu_zone(judder_gpu_queue queue, const char *name, int64_t begin_ns, int64_t end_ns) {
    const runtime *host = recording_queue(queue);
    uint32_t site = host ? host->site(&gpu_site, or_empty(name), true) : 0;
    if (site)
        WRITE_RECORD(host, RECORD_GPU_ZONE, NULL, word_of(queue), (uint64_t)begin_ns,
                     (uint64_t)end_ns, site);
}

void judder_gpu_settle(judder_gpu_queue queue, int64_t time_ns) {
    const runtime *host = recording_queue(queue);
    if (host) WRITE_RECORD(host, RECORD_GPU_SETTLED, NULL, word_of(queue), (uint64_t)time_ns);
}

static void report_loss(judder_gpu_queue queue, gpu_loss cause, uint32_t count) {
    const runtime *host = count ? recording_queue(queue) : NULL;
    if (host) WRITE_RECORD(host, RECORD_GPU_LOSS, NULL, word_of(queue), cause, count);
}

void judder_gpu_lost(judder_gpu_queue queue, uint32_t count) {
    report_loss(queue, GPU_LOSS_UNTIMED, count);
}

// ---- Fences

judder_gpu_fence judder_gpu_fence_create(const char *name) {
    const runtime *host = jd_host();
    if (!host->start()) return (judder_gpu_fence){0};
    // Spans draw from the one counter that all copies of the library in a process share.
    uint32_t id = (uint32_t)((host->new_span() - 1) % UINT32_MAX) + 1;
    return (judder_gpu_fence){id, host->name(or_empty(name))};
}

static void act(record_type type, judder_gpu_queue queue, judder_gpu_fence fence, uint64_t value,
                int64_t time_ns) {
    const runtime *host = fence.id_ ? recording_queue(queue) : NULL;
    if (host)
        WRITE_RECORD(host, type, NULL, word_of(queue), (uint64_t)time_ns, fence.name_, fence.id_,
                     value);
}

void judder_gpu_signal(judder_gpu_queue queue, judder_gpu_fence fence, uint64_t value,
                       int64_t time_ns) {
    act(RECORD_GPU_SIGNAL, queue, fence, value, time_ns);
}

void judder_gpu_wait(judder_gpu_queue queue, judder_gpu_fence fence, uint64_t value,
                     int64_t time_ns) {
    act(RECORD_GPU_WAIT, queue, fence, value, time_ns);
}

// ---- Clocks

// The bound is repeated this often, for a recording that began or was overwritten since.
enum { RETELL_NS = 250000000 };

struct judder_gpu_clock {
    judder_gpu_queue queue;
    spin_lock lock;
    checked_clock checked;
    mapped_time told; // the bound that was recorded last, and for when
    int64_t last_end; // the latest time that judder_gpu_clock_convert() has given
};

judder_gpu_clock *judder_gpu_clock_create(judder_gpu_queue queue, double tick_ns,
                                          uint32_t valid_bits) {
    int saved_errno = errno;
    judder_gpu_clock *clock = calloc(1, sizeof *clock);
    errno = saved_errno;
    if (!clock) return NULL;
    clock->queue = queue;
    jd_checked_clock_start(&clock->checked, tick_ns, valid_bits);
    return clock;
}

void judder_gpu_clock_calibrate(judder_gpu_clock *clock, uint64_t ticks, int64_t earliest_ns,
                                int64_t latest_ns) {
    if (!clock) return;
    signal_guard guard;
    jd_lock_guarded(&clock->lock, &guard);
    jd_checked_clock_calibrate(&clock->checked, ticks, earliest_ns, latest_ns);
    jd_unlock_guarded(&clock->lock, &guard);
}

// Returns whether `told` has changed. It leaves some room, or a bound that creeps up would be
// recorded with every timestamp.
static bool retell(mapped_time *told, mapped_time now) {
    uint64_t since = (uint64_t)now.ns - (uint64_t)told->ns;
    bool is_later = now.ns > told->ns;
    if (now.error <= told->error &&
        !(is_later && (now.error < told->error / 2 || since > RETELL_NS)))
        return false;
    *told = (mapped_time){now.ns, now.error + now.error / 8};
    return true;
}

static void record_bound(const runtime *host, judder_gpu_queue queue, mapped_time bound) {
    WRITE_RECORD(host, RECORD_GPU_CLOCK, NULL, word_of(queue), (uint64_t)bound.ns,
                 (uint64_t)bound.error);
}

int64_t judder_gpu_clock_ns(judder_gpu_clock *clock, uint64_t ticks) {
    if (!clock) return 0;
    const runtime *host = recording_queue(clock->queue);
    mapped_time found = {0};
    signal_guard guard;
    jd_lock_guarded(&clock->lock, &guard);
    bool is_mapped = jd_clock_map_find(&clock->checked.calibrated, ticks, &found);
    bool has_news = is_mapped && host && retell(&clock->told, found);
    mapped_time told = clock->told;
    jd_unlock_guarded(&clock->lock, &guard);

    if (!is_mapped) report_loss(clock->queue, GPU_LOSS_UNCALIBRATED, 1);
    if (has_news) record_bound(host, clock->queue, told);
    return found.ns;
}

// A bound that grows applies from where the pair can have begun, since the queue may have been busy
// in what now looks like a gap. It leaves the pairs before alone.
static mapped_time bound_of(const judder_gpu_clock *clock, mapped_pair found) {
    mapped_time bound = {found.begin, found.error};
    if (found.error > clock->told.error) {
        int64_t soonest = jd_ns_after(found.begin, -(double)found.error);
        bound.ns = LESSER(found.begin, GREATER(soonest, clock->last_end));
    }
    return bound;
}

int judder_gpu_clock_convert(judder_gpu_clock *clock, const uint64_t ticks[2], int64_t earliest_ns,
                             int64_t latest_ns, int64_t times_ns[2]) {
    static const gpu_loss losses[] = {
        [CLOCK_BAD_TIMESTAMPS] = GPU_LOSS_BAD_TIMESTAMPS,
        [CLOCK_OTHER_EPOCH] = GPU_LOSS_OTHER_EPOCH,
        [CLOCK_RESTARTED] = GPU_LOSS_RESTART,
        [CLOCK_WRONG_PERIOD] = GPU_LOSS_WRONG_PERIOD,
    };
    if (times_ns) times_ns[0] = times_ns[1] = earliest_ns;
    if (!clock || !ticks) return 0;
    const runtime *host = times_ns ? recording_queue(clock->queue) : NULL;
    timestamp_pair pair = {{ticks[0], ticks[1]}, earliest_ns, latest_ns};
    mapped_pair found;
    signal_guard guard;
    jd_lock_guarded(&clock->lock, &guard);
    clock_fault fault = jd_checked_clock_find(&clock->checked, &pair, &found);
    bool is_timed = fault != CLOCK_BAD_TIMESTAMPS;
    bool has_news = host && is_timed && retell(&clock->told, bound_of(clock, found));
    mapped_time told = clock->told;
    clock->last_end = GREATER(clock->last_end, found.end);
    jd_unlock_guarded(&clock->lock, &guard);

    if (!times_ns) return is_timed;
    if (has_news) record_bound(host, clock->queue, told);
    if (fault != CLOCK_SOUND) report_loss(clock->queue, losses[fault], 1);
    times_ns[0] = found.begin;
    times_ns[1] = found.end;
    return is_timed;
}

void judder_gpu_clock_destroy(judder_gpu_clock *clock) { free(clock); }

// ---- Frequency

void judder_gpu_frequency(int gpu, double hertz, double load, int64_t time_ns) {
    const runtime *host = recording(&gpu_site);
    if (host)
        WRITE_RECORD(host, RECORD_GPU_FREQUENCY, NULL, (uint64_t)GREATER(gpu, 0), (uint64_t)time_ns,
                     bits_of(hertz), bits_of(load));
}
