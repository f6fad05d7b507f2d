// Snapshots: copies of the ring that the program saves, when it asks or when a frame is too long.
#ifndef JUDDER_CLIENT_CAPTURE_SNAPSHOT_H
#define JUDDER_CLIENT_CAPTURE_SNAPSHOT_H

#include <stdbool.h>
#include <stdint.h>

// The callers of these four have the process's lock.
// As for judder_set_snapshot_policy().
void jd_snapshots_set_policy(int64_t budget_ns, int64_t interval_ns, uint64_t quota_bytes);
// Says that the ring has started. `path` is its file's, and has to last.
void jd_snapshots_start(const char *path);
// Waits for one that is being saved. Returns false if that is stuck.
bool jd_snapshots_stop(void);
void jd_snapshots_after_fork(void);

// As for judder_snapshot().
bool jd_snapshot(const char *path);
// Takes each mark of the default frame set, once it has been written.
void jd_snapshots_mark_frame(void);

#endif
