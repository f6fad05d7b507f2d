// Captures that the program starts itself, by a call or by its environment: to a file, to a remote
// recorder or to a ring.
#ifndef JUDDER_CLIENT_CAPTURE_CAPTURE_H
#define JUDDER_CLIENT_CAPTURE_CAPTURE_H

#include "event/attach_area.h"

// See `runtime` for these three.
bool jd_capture_start(reader_kind kind, const char *place, const char *token, uint64_t ring_bytes);
void jd_capture_stop(void);
void jd_capture_set_policy(int64_t budget_ns, int64_t interval_ns, uint64_t quota_bytes);

bool jd_capture_is_in_environment(void);
void jd_capture_from_environment(void);
// Completes the file, the stream or the ring. Returns false if a thread of the library is stuck.
bool jd_capture_exit(void);

// A child goes on with a file, a connection or a ring of its own. Most children only call exec, so
// it waits for its first event.
void jd_capture_after_fork(void);
// The caller has the process's lock.
void jd_capture_wake(void);

#endif
