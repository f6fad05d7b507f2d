// Writes one stream of the segment: takes blocks, waits for them, and drops events when it must.
// With no reader it has its block summed up for statistics, and then fills it again.
// The caller makes sure that no two calls on one stream overlap.
#ifndef JUDDER_CLIENT_STREAM_H
#define JUDDER_CLIENT_STREAM_H

#include "client/capture/flight.h"

// How long a reader has been silent. A jump out of a wait does not make that start again.
typedef struct {
    uint32_t heartbeat;
    int64_t silence_ns;
    volatile int64_t asleep_since; // or 0
} reader_wait;

// A zeroed one is closed.
typedef struct {
    segment_stream *shared;
    judder_writer_ *writer; // in `shared`, or in its slot of the ring
    segment_block *block;
    uint64_t limit;   // of the cursor in `block`; one spare word lies beyond it
    uint32_t id;      // 0 for one that is not in the segment, and so can get no block
    uint32_t session; // that it has joined, or 0
    bool is_in_ring;
    uint32_t blocks_taken;
    uint64_t latest;         // the ticks of the last event that the library wrote
    struct backlog *backlog; // mapped when the stream first drops
    flight_thread flight_state;
    reader_wait wait;
    // How far a change of blocks has come, for jd_stream_recover().
    volatile bool is_changing_blocks;
    volatile uint32_t entering; // a block that may or may not be in the chain yet
} stream;

// Returns false if the segment has no stream left. This and closing need signals blocked.
bool jd_stream_open(stream *out, uint32_t thread, uint32_t flags);
// Joins the session that has begun, or leaves the one that has ended.
void jd_stream_follow_session(stream *out);
// Makes it sound again after a call on it has been left by a jump, at any point.
void jd_stream_recover(stream *out);
void jd_stream_close(stream *out);
// Lets go of a stream that belongs to the parent of a fork.
void jd_stream_forget(stream *out);

// See `runtime` for these two.
bool jd_stream_edge(stream *out, uint32_t tag);
bool jd_stream_record(stream *out, record_type type, const uint64_t *payload, uint32_t length,
                      const char *text);

#endif
