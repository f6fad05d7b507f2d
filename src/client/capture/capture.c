#include "client/capture/capture.h"

#include <stdio.h>
#include <string.h>

#include "base/units.h"
#include "client/capture/departure.h"
#include "client/capture/files.h"
#include "client/capture/flight.h"
#include "client/capture/forwarder.h"
#include "client/capture/side_rings.h"
#include "client/capture/snapshot.h"
#include "client/output.h"
#include "client/process.h"
#include "client/readers.h"
#include "event/wire.h"

enum { DEFAULT_RING_BYTES = 16 << 20 };

typedef struct {
    reader_kind kind;
    char place[OS_PATH_SIZE]; // a path is absolute, since programs change directory
    char token[TOKEN_LIMIT + 2];
    size_t ring_bytes;
    char run[RUN_NAME_SIZE]; // a file of the same run is added to; "" is of no run
} capture_request;

// All under the process's lock.
static capture_request running;
static char path_in_use[SUFFIXED_PATH_SIZE];
static bool is_child;

// ---- Files

// The environment is inherited, so several processes may be given one path at once. The first gets
// it. A process has several copies of the library if its plugins serve themselves.
static bool open_own_file(file_kind kind, os_handle *file, jd_error *error) {
    enum { MOST_COPIES = 256 };
    snprintf(path_in_use, sizeof path_in_use, "%s", running.place);
    if (jd_os_is_device_path(path_in_use))
        return jd_open_of_kind(path_in_use, kind, file, error) == FILE_OPENED;
    file_opening opening = is_child ? FILE_IN_USE : jd_open_of_kind(path_in_use, kind, file, error);
    for (int copy = 1; opening == FILE_IN_USE && copy <= MOST_COPIES; copy++) {
        int size =
            snprintf(path_in_use, sizeof path_in_use, "%s.%u", running.place, jd_os_process_id());
        if (copy > 1) snprintf(path_in_use + size, sizeof path_in_use - (size_t)size, "-%d", copy);
        opening = jd_open_of_kind(path_in_use, kind, file, error);
    }
    return opening == FILE_OPENED;
}

static bool has_main_path(void) { return strcmp(path_in_use, running.place) == 0; }

static bool cannot_write(os_handle *file, jd_error *error) {
    jd_fail(error, "cannot write %s: %s", path_in_use, jd_os_last_error());
    jd_os_close_file(file);
    return false;
}

static bool is_of_this_run(void) {
    char head[HELLO_BYTES], earlier[RUN_NAME_SIZE];
    size_t size = jd_read_small_file(path_in_use, head, sizeof head);
    jd_run_of_stream((const uint8_t *)head, size, earlier);
    if (!*running.run) return false;
    return strcmp(earlier, running.run) == 0 || jd_os_may_continue_run(earlier, running.run);
}

static bool start_file(jd_error *error) {
    plain_file output = {.path = path_in_use, .run = running.run};
    if (!open_own_file(KIND_WIRE, &output.file, error)) return false;
    int64_t size = jd_os_file_size(path_in_use);
    if (size > 0 && !jd_os_seek_to_end(&output.file)) return cannot_write(&output.file, error);
    if (size > 0 && !is_of_this_run()) output.earlier_bytes = (uint64_t)size;
    return jd_forward_to_file(output, error);
}

static bool is_empty_ring(const os_handle *file) {
    uint64_t taken = 0;
    jd_os_read_file(file, offsetof(ring_header, taken), &taken, sizeof taken);
    return !taken;
}

// It may hold the only account of a crash. So may the one before it, which an empty ring leaves be.
static bool set_old_ring_aside(os_handle *file, jd_error *error) {
    if (is_empty_ring(file)) return jd_os_cut_file(file, 0) || cannot_write(file, error);
    char real[OS_PATH_SIZE], aside[sizeof real + sizeof ".previous"];
    if (!jd_os_real_path(path_in_use, real)) return cannot_write(file, error);
    snprintf(aside, sizeof aside, "%s.previous", real);
    if (!jd_check_kind(aside, KIND_RING, error)) return false;
    if (!jd_os_rename(real, aside))
        return jd_fail(error, "cannot keep the last ring as %s: %s", aside, jd_os_last_error());
    jd_os_close_file(file);
    return open_own_file(KIND_RING, file, error);
}

static bool start_ring(jd_error *error) {
    jd_tidy_side_rings(running.place, running.ring_bytes);
    os_handle file = {0};
    bool is_ours = open_own_file(KIND_RING, &file, error) && set_old_ring_aside(&file, error);
    // There may be any number of side rings, and all their processes may be killed at once.
    bool started =
        is_ours && jd_flight_start(&file, path_in_use, running.ring_bytes, !has_main_path(), error);
    if (started) jd_process_begin_session();
    if (is_ours && !started) jd_os_cut_file(&file, 0);
    jd_os_close_file(&file);
    if (started) jd_snapshots_start(path_in_use);
    return started;
}

// Returns false if the thread for snapshots is stuck.
static bool close_ring(void) {
    bool has_stopped = jd_snapshots_stop();
    jd_flight_close(EXIT_REPORT_ORDERLY);
    if (!has_main_path()) jd_shrink_own_ring(path_in_use);
    jd_tidy_side_rings(running.place, running.ring_bytes);
    return has_stopped;
}

// ---- Starting and stopping

static void release_capture(void) {
    running.kind = READER_NONE;
    jd_process_release();
}

static bool start_reader(const capture_request *asked, jd_error *error) {
    if (!jd_process_reserve(asked->kind, error)) return false;
    running = *asked;
    jd_watch_departures();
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

static bool start_in_run(const char *run, reader_kind kind, const char *place, const char *token,
                         uint64_t ring_bytes) {
    os_errors errors = jd_os_save_errors();
    capture_request asked = {.kind = kind};
    snprintf(asked.run, sizeof asked.run, "%s", run);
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

// The wait comes before the lock, which blocks the signals that could end it.
static bool start_file_in_run(const char *run, const char *path, int64_t patience_with_pipe) {
    os_errors errors = jd_os_save_errors();
    bool was_cancellable = jd_os_allow_cancellation(false);
    os_handle pipe = {0};
    jd_os_await_pipe_reader(path, patience_with_pipe, &pipe);
    bool started = start_in_run(run, READER_FILE, path, "", 0);
    jd_os_close_file(&pipe);
    jd_os_allow_cancellation(was_cancellable);
    jd_os_restore_errors(errors);
    return started;
}

bool jd_capture_start(reader_kind kind, const char *place, const char *token, uint64_t ring_bytes) {
    if (kind == READER_FILE) return start_file_in_run("", place, INT64_MAX);
    return start_in_run("", kind, place, token, ring_bytes);
}

// Returns false if a thread of the library may still be running.
static bool stop(bool at_exit) {
    signal_guard guard;
    if (!jd_process_lock(&guard)) return false;
    os_errors errors = jd_os_save_errors();
    bool has_stopped = true;
    if (atomic_exchange(&jd_process.is_dormant, false)) {
        release_capture();
    } else if (running.kind == READER_RING && at_exit) {
        has_stopped = close_ring();
    } else if (running.kind == READER_FILE || running.kind == READER_REMOTE) {
        has_stopped = jd_forwarder_stop(at_exit);
        if (has_stopped) release_capture();
    }
    jd_os_restore_errors(errors);
    jd_process_unlock(&guard);
    return has_stopped;
}

void jd_capture_stop(void) { stop(false); }

bool jd_capture_exit(void) { return stop(true); }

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

// The name is passed on, since this process may have gone by the time its children look for it.
// The reader of a pipe may well have left after an earlier program of the run.
static void start_file_from_environment(const char *path) {
    enum { LATER_PATIENCE_NS = 1000000000 };
    const char *given = jd_setting("JUDDER_RUN");
    if (given) {
        start_file_in_run(given, path, LATER_PATIENCE_NS);
        return;
    }
    char found[RUN_NAME_SIZE];
    jd_os_name_run("JUDDER_OUTPUT", found, sizeof found);
    jd_os_pass_on("JUDDER_RUN", found);
    start_file_in_run(found, path, jd_os_resident_runtime() ? INT64_MAX : LATER_PATIENCE_NS);
}

bool jd_capture_is_in_environment(void) {
    return jd_setting("JUDDER_CONNECT") || jd_setting("JUDDER_OUTPUT") || jd_setting("JUDDER_RING");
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
    if (file) start_file_from_environment(file);
    if (ring) jd_capture_start(READER_RING, ring, "", size_from("JUDDER_RING_SIZE"));
}
