#include "client/capture.h"

#include <stdio.h>
#include <string.h>

#include "base/units.h"
#include "client/flight.h"
#include "client/forwarder.h"
#include "client/output.h"
#include "client/process.h"
#include "client/snapshot.h"
#include "event/wire.h"

enum { DEFAULT_RING_BYTES = 16 << 20, SUFFIX_BYTES = 32 };

typedef struct {
    reader_kind kind;
    char place[OS_PATH_SIZE]; // a path is absolute, since programs change directory
    char token[TOKEN_LIMIT + 2];
    size_t ring_bytes;
} capture_request;

// All under the process's lock.
static capture_request running;
static char path_in_use[OS_PATH_SIZE + SUFFIX_BYTES];
static bool is_child;

// ---- Files

static bool cannot_write(file_opening opening, jd_error *error) {
    return jd_fail(error, "cannot write %s: %s", path_in_use,
                   opening == FILE_IN_USE ? "it is being written to" : jd_os_last_error());
}

// The environment is inherited, so several processes may be given one path. The first gets it.
static bool open_own_file(os_handle *file, jd_error *error) {
    bool is_ring = running.kind == READER_RING;
    snprintf(path_in_use, sizeof path_in_use, "%s", running.place);
    file_opening opening = is_child ? FILE_IN_USE : jd_os_open_file(path_in_use, is_ring, file);
    if (opening == FILE_IN_USE) {
        snprintf(path_in_use, sizeof path_in_use, "%s.%u", running.place, jd_os_process_id());
        opening = jd_os_open_file(path_in_use, is_ring, file);
    }
    return opening == FILE_OPENED || cannot_write(opening, error);
}

static bool start_file(jd_error *error) {
    os_handle file;
    if (!open_own_file(&file, error)) return false;
    if (jd_os_empty_file(&file)) return jd_forward_to_file(file, path_in_use, error);
    jd_os_close_file(&file);
    return cannot_write(FILE_FAILED, error);
}

// It may hold the only account of a crash.
static bool set_old_ring_aside(os_handle *file, jd_error *error) {
    char magic[RING_MAGIC_BYTES + 1], aside[sizeof path_in_use + SUFFIX_BYTES];
    if (jd_os_file_size(path_in_use) <= 0) return true;
    jd_read_small_file(path_in_use, magic, sizeof magic);
    if (strcmp(magic, RING_MAGIC) != 0)
        return jd_fail(error, "%s is not a ring, and is left as it is", path_in_use);
    snprintf(aside, sizeof aside, "%s.previous", path_in_use);
    if (!jd_os_rename(path_in_use, aside))
        return jd_fail(error, "cannot keep the last ring as %s: %s", aside, jd_os_last_error());
    jd_os_close_file(file);
    return open_own_file(file, error);
}

static bool start_ring(jd_error *error) {
    os_handle file = {0};
    bool is_ours = open_own_file(&file, error) && set_old_ring_aside(&file, error);
    bool started = is_ours && jd_flight_start(&file, path_in_use, running.ring_bytes, error);
    if (is_ours && !started) jd_os_empty_file(&file);
    jd_os_close_file(&file);
    if (started) jd_snapshots_start(path_in_use);
    return started;
}

// ---- Starting and stopping

static void release_capture(void) {
    running.kind = READER_NONE;
    jd_process_release();
}

static bool start_reader(const capture_request *asked, jd_error *error) {
    if (!jd_process_reserve(asked->kind, error)) return false;
    running = *asked;
    bool started = running.kind == READER_FILE ? start_file(error)
                   : running.kind == READER_RING
                       ? start_ring(error)
                       : jd_forward_to_recorder(running.place, running.token, error);
    if (!started) release_capture();
    return started;
}

static bool fill_request(capture_request *asked, const char *place, const char *token,
                         uint64_t ring_bytes, jd_error *error) {
    if (!*place) return jd_fail(error, "a capture needs a path or an address");
    snprintf(asked->token, sizeof asked->token, "%s", token);
    if (asked->kind == READER_REMOTE) snprintf(asked->place, sizeof asked->place, "%s", place);
    else if (!jd_os_absolute_path(place, asked->place))
        return jd_fail(error, "a path may have %d bytes at most", OS_PATH_SIZE - 1);
    uint64_t size = ring_bytes ? ring_bytes : DEFAULT_RING_BYTES;
    if (size < RING_LEAST_BYTES || size > RING_MOST_BYTES) {
        size = size < RING_LEAST_BYTES ? RING_LEAST_BYTES : RING_MOST_BYTES;
        jd_warn("a ring has from %d kB to %d GB; this one gets %u kB", RING_LEAST_BYTES >> 10,
                RING_MOST_BYTES >> 30, (unsigned)(size >> 10));
    }
    asked->ring_bytes = (size_t)(size - size % RING_SLOT_BYTES);
    return true;
}

bool jd_capture_start(reader_kind kind, const char *place, const char *token, uint64_t ring_bytes) {
    os_errors errors = jd_os_save_errors();
    capture_request asked = {.kind = kind};
    jd_error error = {"the library is busy on this thread"};
    signal_guard guard;
    bool started = false;
    if (fill_request(&asked, place, token, ring_bytes, &error) && jd_process_lock(&guard)) {
        // A child that asks for a capture of its own gives up its parent's.
        if (atomic_exchange(&jd_process.is_dormant, false)) running.kind = READER_NONE;
        if (jd_forwarder_has_ended() && jd_forwarder_stop(false)) release_capture();
        is_child = false;
        started = start_reader(&asked, &error);
        jd_process_unlock(&guard);
    }
    if (!started) jd_warn("no capture to %.300s: %s", place, error.message);
    jd_os_restore_errors(errors);
    return started;
}

static void stop(bool at_exit) {
    signal_guard guard;
    if (!jd_process_lock(&guard)) return;
    os_errors errors = jd_os_save_errors();
    bool is_over = atomic_exchange(&jd_process.is_dormant, false);
    if (!is_over && running.kind == READER_RING && at_exit) {
        jd_snapshots_stop();
        jd_flight_close();
    } else if (!is_over && (running.kind == READER_FILE || running.kind == READER_REMOTE)) {
        is_over = jd_forwarder_stop(at_exit);
    }
    if (is_over) release_capture();
    jd_os_restore_errors(errors);
    jd_process_unlock(&guard);
}

void jd_capture_stop(void) { stop(false); }

void jd_capture_exit(void) { stop(true); }

void jd_capture_set_policy(int64_t budget_ns, int64_t interval_ns, uint64_t quota_bytes) {
    signal_guard guard;
    if (!jd_process_lock(&guard)) return;
    jd_snapshots_set_policy(budget_ns, interval_ns, quota_bytes);
    jd_process_unlock(&guard);
}

void jd_capture_after_fork(void) {
    jd_forwarder_forget();
    jd_flight_forget();
    jd_snapshots_after_fork();
    is_child = true;
    jd_process.is_dormant = running.kind != READER_NONE;
}

void jd_capture_wake(void) {
    if (!jd_process.is_dormant) return;
    jd_error error;
    capture_request again = running;
    running.kind = READER_NONE;
    if (!start_reader(&again, &error)) jd_warn("a forked child is not captured: %s", error.message);
    jd_process.is_dormant = false;
}

// ---- The environment

// These give 0, which is the default, for a variable that is not set or makes no sense.
static uint64_t size_from(const char *name) {
    const char *text = jd_setting(name);
    uint64_t bytes = 0;
    if (text && !jd_parse_size(text, &bytes))
        jd_warn("%s is ignored: '%.100s' is no size, such as 64MB", name, text);
    return bytes;
}

static int64_t duration_from(const char *name) {
    const char *text = jd_setting(name);
    int64_t ns = 0;
    if (text && !jd_parse_duration(text, &ns))
        jd_warn("%s is ignored: '%.100s' is no time, such as 50ms", name, text);
    return ns;
}

void jd_capture_from_environment(void) {
    const char *address = jd_setting("JUDDER_CONNECT"), *file = jd_setting("JUDDER_OUTPUT"),
               *ring = jd_setting("JUDDER_RING");
    const char *token = address ? jd_setting("JUDDER_TOKEN") : NULL;
    int64_t budget = duration_from("JUDDER_SNAPSHOT_BUDGET"),
            interval = duration_from("JUDDER_SNAPSHOT_INTERVAL");
    uint64_t quota = size_from("JUDDER_SNAPSHOT_QUOTA");
    if (budget || interval || quota) jd_capture_set_policy(budget, interval, quota);
    if (address) jd_capture_start(READER_REMOTE, address, token ? token : "", 0);
    if (file) jd_capture_start(READER_FILE, file, "", 0);
    if (ring) jd_capture_start(READER_RING, ring, "", size_from("JUDDER_RING_SIZE"));
}
