// The reader's side of event/segment.h: follows the streams of a segment, passes on what they hold,
// and gives their blocks back. It allocates nothing, so it can run inside the program too.
#ifndef JUDDER_EVENT_PUMP_H
#define JUDDER_EVENT_PUMP_H

#include "event/segment.h"

// Each gets `context` first. Streams go by their ids, which recur once they have been closed.
typedef struct {
    // Asked before each of the others. While it says no, the pump stands still.
    bool (*is_ready)(void *context);
    void (*open)(void *context, uint32_t stream, const stream_facts *facts);
    // The words are a copy, and may be nonsense.
    void (*words)(void *context, uint32_t stream, const uint64_t *words, size_t count,
                  uint64_t base);
    void (*describe)(void *context, uint32_t stream, thread_details details);
    void (*close)(void *context, uint32_t stream, const stream_ending *ending);
} pump_hooks;

typedef struct {
    uint32_t id;
    uint32_t block; // the one in hand, or 0 before the first
    uint32_t read;  // words of it
    bool is_open;
    thread_details details; // as last passed on
} pumped_stream;

// Start from zeroed memory.
typedef struct {
    segment *shared;
    uint32_t session;
    const pump_hooks *hooks;
    void *context;

    bool is_broken; // the segment has been scribbled on, and is read no further
    bool is_in_pass;
    uint64_t until;      // ticks at which the pass began
    uint64_t words_read; // in all
    size_t freed_bytes;

    // In the order opened, so that a thread's later stream is read later. A pass has dealt with
    // those before `next`, and moved the ones that go on to before `kept`.
    uint32_t count, next, kept;
    pumped_stream streams[SEGMENT_STREAMS];
    bool is_adopted[SEGMENT_STREAMS + 1];
    uint64_t words[LARGE_BLOCK_BYTES / sizeof(uint64_t)];
} pump;

// Becomes the reader of the segment's current session.
void jd_pump_start(pump *reader, segment *shared, const pump_hooks *hooks, void *context);
// Passes on all that was committed before `now`, from open blocks too. Returns false if the hooks
// were not ready for all of it, and the next call then takes that pass up again.
bool jd_pump_pass(pump *reader, uint64_t now);
// Closes the streams that are still open. Returns false if it has to be called again.
bool jd_pump_close_all(pump *reader, bool has_exited, uint64_t now);
// Ends the session. The pump may not be used afterwards.
void jd_pump_stop(pump *reader);

#endif
