// The public functions that start captures and save snapshots.
#include "client/api.h"

static int start_capture(reader_kind kind, const char *place, const char *token, uint64_t bytes) {
    const runtime *host = started();
    return host && host->start_capture(kind, or_empty(place), or_empty(token), bytes);
}

int judder_capture_to_file(const char *path) { return start_capture(READER_FILE, path, NULL, 0); }

int judder_capture_to_recorder(const char *address, const char *token) {
    return start_capture(READER_REMOTE, address, token, 0);
}

int judder_capture_to_ring(const char *path, uint64_t bytes) {
    return start_capture(READER_RING, path, NULL, bytes);
}

void judder_capture_stop(void) {
    const runtime *host = started();
    if (host) host->stop_capture();
}

int judder_snapshot(const char *path) {
    const runtime *host = started();
    return host && host->snapshot(path);
}

void judder_set_snapshot_policy(int64_t frame_budget_ns, int64_t interval_ns,
                                uint64_t quota_bytes) {
    const runtime *host = started();
    if (host) host->set_snapshot_policy(frame_budget_ns, interval_ns, quota_bytes);
}
