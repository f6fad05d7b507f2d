// Writes a trace file, and its index along with it. Its memory does not grow with the trace.
//
// Tracks and sites come from the writer's catalog. Track 0, which the catalog gives out once it is
// full, swallows what is written to it.
#ifndef JUDDER_STORE_WRITER_H
#define JUDDER_STORE_WRITER_H

#include "store/events/builtin.h"
#include "store/index/indexer.h"

// Zero means the default.
typedef struct {
    size_t block_items; // edges, samples or events in a full block
    index_options index;
} writer_options;

typedef struct {
    uint64_t zones; // on thread tracks, as far as they have gone into blocks
    uint64_t lost_zones;
    uint64_t bytes;
    uint32_t diagnostics;
    int error;            // the errno of a failed write, after which nothing more is written
    bool has_other_zones; // of scripts, locks or GPU queues
    bool has_events;      // from a client, besides the switching of systems
    bool may_have_leaks;  // see formats/cut/leaks.h
} writer_status;

typedef struct trace_writer trace_writer;

// Appends to an empty file, which it does not close.
trace_writer *writer_create(int file, writer_options options);
catalog *writer_catalog(trace_writer *writer);

// The edges of a track must nest properly, at most DEPTH_LIMIT deep, and never go back in time.
void writer_edges(trace_writer *writer, uint32_t track, const edge *edges, size_t count);
void writer_zone(trace_writer *writer, uint32_t track, uint32_t site, int64_t start, int64_t end);
// Gives the begin of an open zone another site. So many zones are open inside it. Returns false if
// that begin is in the file already.
bool writer_replace_begin(trace_writer *writer, uint32_t track, size_t inner_zones, uint32_t site);
// Samples and events may come in any order.
void writer_sample(trace_writer *writer, uint32_t track, trace_sample sample);
// The same for what any process has, so that it does not make the trace one that `has_events`.
void writer_ambient_sample(trace_writer *writer, uint32_t track, trace_sample sample);
// Copies a struct of the kind, with its texts. The kind has to outlast the writer.
void writer_event(trace_writer *writer, const event_kind *kind, const void *row);
// Keeps the kind's further events out of the block of those so far. A query reads a block if any of
// its rows may bear on it, so rows of very different lengths are best kept apart.
void writer_end_block(trace_writer *writer, const event_kind *kind);
// The `owner` of what is attached to a zone that is open on its track. See builtin.h.
uint32_t writer_open_zone_owner(trace_writer *writer, uint32_t track, int64_t start);
// Adds an argument to a zone that is open on its track, and fills in `owner`.
void writer_argument(trace_writer *writer, trace_argument argument);
// Makes bytes of any sort the text of a row. It lasts until the next call.
const char *writer_text(trace_writer *writer, const void *bytes, size_t size);
void writer_lose_zones(trace_writer *writer, uint64_t count);
void writer_suspect_leaks(trace_writer *writer);
// The closed trace will last at least this long, as for work that outlives its program.
void writer_last_until(trace_writer *writer, int64_t time);

// Work for the whole trace that goes on beside the writing, and outlasts any one source of events.
typedef struct {
    void *(*start)(trace_writer *writer);
    void (*flush)(void *state);  // before each flush
    void (*finish)(void *state); // before the file is completed; it frees the state
} writer_task;

// Gives the task's state, and starts it if need be.
void *writer_task_state(trace_writer *writer, const writer_task *task);

// Puts all that has been added into the file, which then opens as a trace of that duration.
void writer_flush(trace_writer *writer, int64_t duration);
// Writes nothing more to the file, as if a write had failed with this errno.
void writer_fail(trace_writer *writer, int error);
writer_status writer_get_status(const trace_writer *writer);
// Completes the file and frees the writer. Every zone must have been ended or cut.
writer_status writer_close(trace_writer *writer, int64_t duration);

#endif
