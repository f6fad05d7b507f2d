// Captures that a program starts itself, and the flight recorder. <judder/judder.h> includes this.
//
// Events go to one place at a time. The calls that start a capture return 1, or 0 once they have
// printed why not. None of the calls here is for a signal handler.
#ifndef JUDDER_JUDDER_CAPTURE_H
#define JUDDER_JUDDER_CAPTURE_H

#include <stdint.h>

#include "judder_base.h"

#ifdef __cplusplus
extern "C" {
#endif

// Writes events to a file, which is complete at exit, as JUDDER_OUTPUT does.
JUDDER_API_ int judder_capture_to_file(const char *path);
// Streams events to `judder record --listen` at "HOST:PORT", as JUDDER_CONNECT does. It connects in
// the background, and keeps trying. `token` may be NULL.
JUDDER_API_ int judder_capture_to_recorder(const char *address, const char *token);
// Completes a capture to a file or a recorder. Another may start afterwards.
JUDDER_API_ void judder_capture_stop(void);

// Keeps the latest events in a file of so many bytes, as JUDDER_RING does; 0 is 16 MB. This flight
// recorder runs until the program ends, and the file is readable however that happens.
JUDDER_API_ int judder_capture_to_ring(const char *path, uint64_t bytes);
// Saves what the ring holds now, and returns whether it did. With NULL for `path` the file goes
// beside the ring and is numbered, if the policy allows one.
JUDDER_API_ int judder_snapshot(const char *path);
// Has a numbered snapshot saved whenever a frame takes longer than the budget, or never if that is
// 0. Numbered ones are at least `interval_ns` apart, and stop when together they would pass the
// quota. For those two, 0 is 10 s and 256 MB.
JUDDER_API_ void judder_set_snapshot_policy(int64_t frame_budget_ns, int64_t interval_ns,
                                            uint64_t quota_bytes);

#ifdef __cplusplus
}
#endif

#endif
