// How far another machine's monotonic clock is ahead of this one's, from pings.
//
// The other clock was read at some moment between a ping and its answer, so the quickest exchange
// tells most. An old one counts for less as time goes by, since clocks drift.
//
// The offset follows drift at no more than 0.05%. A process's clock error is the largest, over the
// recording, of half the round trip plus the correction that was due.
#ifndef JUDDER_RECORD_REMOTE_ALIGNMENT_H
#define JUDDER_RECORD_REMOTE_ALIGNMENT_H

#include <stdbool.h>
#include <stdint.h>

// A zeroed one knows nothing.
typedef struct {
    int64_t offset, error;
    int64_t taken_at;
} alignment;

// The other clock read `theirs` at some time from `sent` to `received`. Returns whether that is the
// best estimate now.
static inline bool alignment_add(alignment *best, int64_t sent, int64_t theirs, int64_t received) {
    enum { DRIFT = 10000 }; // quartz keeps to one part in this many
    int64_t error = (received - sent + 1) / 2;
    if (best->taken_at && error > best->error + (received - best->taken_at) / DRIFT) return false;
    *best = (alignment){theirs - (sent + error), error, received};
    return true;
}

#endif
