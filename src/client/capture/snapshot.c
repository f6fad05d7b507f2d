#include "client/capture/snapshot.h"

#include <stdio.h>

#include "base/units.h"
#include "client/capture/files.h"
#include "client/capture/flight.h"
#include "client/lock.h"
#include "client/output.h"
#include "client/process.h"
#include "client/thread.h"

#define DEFAULT_INTERVAL_NS INT64_C(10000000000)
#define DEFAULT_QUOTA_BYTES (UINT64_C(256) << 20)
#define SAVER_PATIENCE_NS INT64_C(10000000000)

enum { NUMBER_LIMIT = 999 };
enum { SAVE_ASKED = 1, STOP_ASKED = 2 };

static _Atomic int64_t budget_ns, interval_ns = DEFAULT_INTERVAL_NS;
static _Atomic uint64_t quota_bytes = DEFAULT_QUOTA_BYTES;

static _Atomic(const char *) ring_path;
static _Atomic int64_t last_frame_at, last_saved_at; // or 0
static spin_lock numbering;
static atomic_bool has_saver, has_warned_of_quota;
static os_thread saver;
static _Atomic uint32_t asked_of_saver;

// ---- Saving

static bool write_copy(void *file, uint64_t offset, const void *bytes, size_t size) {
    return jd_os_write_file(file, offset, bytes, size);
}

static bool save_as(const char *path) {
    ring_header header;
    uint64_t now = jd_now();
    jd_flight_read(NULL, 0, &header, sizeof header);
    header.state = RING_SNAPSHOT;
    header.ended_at = now;

    if (!header.taken && jd_os_file_size(path) > 0) {
        jd_warn("there are no events yet; %s is left as it was", path);
        return false;
    }

    os_handle file;
    jd_error error;
    if (jd_open_of_kind(path, KIND_RING, &file, &error) != FILE_OPENED) {
        jd_warn("cannot save a snapshot: %s", error.message);
        return false;
    }
    bool saved = jd_start_file_anew(path, &file) &&
                 jd_ring_copy(&(ring_copier){jd_flight_read, write_copy, &file}, &header);
    if (!saved) jd_warn("cannot save a snapshot as %s: %s", path, jd_os_last_error());
    jd_os_close_file(&file);
    if (!saved && jd_os_file_size(path) > 0) jd_os_remove(path);
    return saved;
}

// The snapshots of earlier runs count too, and none is ever deleted.
static bool save_numbered(void) {
    const ring_header *ring = jd_process.ring;
    char path[SUFFIXED_PATH_SIZE + 32], quota[UNIT_TEXT_SIZE];
    uint64_t total = jd_ring_bytes(ring);
    int last = 0;
    jd_lock(&numbering);
    for (int number = 1; number <= NUMBER_LIMIT; number++) {
        snprintf(path, sizeof path, "%s.snapshot-%d", ring_path, number);
        int64_t size = jd_os_file_size(path);
        if (size >= 0) {
            total += (uint64_t)size;
            last = number;
        }
    }
    snprintf(path, sizeof path, "%s.snapshot-%d", ring_path, last + 1);
    bool has_room = total <= quota_bytes && last < NUMBER_LIMIT, saved = has_room && save_as(path);
    jd_unlock(&numbering);
    if (!has_room && !atomic_exchange(&has_warned_of_quota, true))
        jd_warn("no more snapshots of %s are saved: one could pass the quota of %s, or the number "
                "%d; move some away",
                ring_path, jd_format_bytes(quota, quota_bytes), NUMBER_LIMIT);
    return saved;
}

// Returns whether the rate limit allows a snapshot now, and counts it.
static bool take_turn(int64_t now) {
    int64_t last = last_saved_at;
    return (!last || now - last >= interval_ns) &&
           atomic_compare_exchange_strong(&last_saved_at, &last, now);
}

bool jd_snapshot(const char *path) {
    if (!ring_path) return false;
    os_errors errors = jd_os_save_errors();
    bool was_cancellable = jd_os_allow_cancellation(false);
    signal_guard guard; // a jump out of a handler would keep the locks
    jd_os_block_signals(&guard);
    bool saved = path ? save_as(path) : take_turn(jd_monotonic_ns()) && save_numbered();
    jd_os_allow_cancellation(was_cancellable);
    jd_os_restore_signals(&guard);
    jd_os_restore_errors(errors);
    return saved;
}

// ---- Frames over the budget

// The frame's own thread does not save, which would make the next frame a hitch too.
static void save_when_asked(void) {
    enum { NAP_NS = 900000000 };
    jd_os_name_thread("judder");
    for (uint32_t asked = 0; !(asked & STOP_ASKED) && !jd_os_is_last_thread();) {
        jd_futex_wait(&asked_of_saver, 0, NAP_NS);
        asked = atomic_exchange(&asked_of_saver, 0);
        if (asked & SAVE_ASKED) save_numbered();
    }
}

static void ask_saver(uint32_t what) {
    asked_of_saver |= what;
    jd_futex_wake(&asked_of_saver, 1);
}

void jd_snapshots_mark_frame(void) {
    if (!atomic_load_explicit(&has_saver, memory_order_relaxed)) return;
    int64_t now = jd_monotonic_ns(), before = atomic_exchange(&last_frame_at, now),
            most = budget_ns;
    if (!before || !most || now - before <= most || !take_turn(now)) return;
    os_errors errors = jd_os_save_errors();
    jd_thread_record(RECORD_BOOKMARK, NULL, 0, "frame over budget");
    ask_saver(SAVE_ASKED);
    jd_os_restore_errors(errors);
}

static void start_saver_if_needed(void) {
    if (has_saver || !ring_path || !budget_ns) return;
    has_saver = jd_os_start_thread(&saver, save_when_asked);
    if (!has_saver) jd_warn("cannot start a thread for snapshots: %s", jd_os_last_error());
}

void jd_snapshots_set_policy(int64_t budget, int64_t interval, uint64_t quota) {
    budget_ns = budget > 0 ? budget : 0;
    interval_ns = interval > 0 ? interval : DEFAULT_INTERVAL_NS;
    quota_bytes = quota ? quota : DEFAULT_QUOTA_BYTES;
    start_saver_if_needed();
}

void jd_snapshots_start(const char *path) {
    ring_path = path;
    start_saver_if_needed();
}

bool jd_snapshots_stop(void) {
    if (!atomic_exchange(&has_saver, false)) return true;
    ask_saver(STOP_ASKED);
    return jd_os_join_thread(&saver, SAVER_PATIENCE_NS);
}

void jd_snapshots_after_fork(void) {
    ring_path = NULL;
    has_saver = false;
    last_frame_at = last_saved_at = 0;
    asked_of_saver = 0;
    jd_unlock(&numbering);
}
