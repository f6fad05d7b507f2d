// A source: one process's events on their way into the trace.
//
// This side knows event words and nothing of how they arrive. Everything that it is given may be
// nonsense, and at worst marks the source as broken.
#ifndef JUDDER_INGEST_SOURCE_H
#define JUDDER_INGEST_SOURCE_H

#include "event/open_zones.h"
#include "ingest/dictionary.h"
#include "ingest/system_roll.h"
#include "ingest/timebase.h"
#include "store/writer.h"

typedef struct {
    process_facts process;
    char host[64];           // empty for this machine
    bool has_past;           // some events are the second halves of what the trace has missed
    bool may_start_early;    // some are from before the start of the trace
    const char *why_dropped; // reads on from "zones were lost"; it has to last
} source_facts;

typedef struct source source;
typedef struct source_stream source_stream;

source *source_create(trace_writer *writer, timebase *time, system_roll *systems,
                      const source_facts *facts, source_dictionary dictionary);
bool source_is_broken(const source *from);
void source_break(source *from);
// What the segment's header says went wrong outside any stream.
void source_note_trouble(source *from, uint32_t trouble, loss_count lost);
// States how far its times may be from those of other machines.
void source_state_clock_error(source *from, int64_t ns);
// Of the latest event that has been read.
uint64_t source_latest_ticks(const source *from);
// Writes the frames and spans before a time up to which every stream has been read.
void source_settle(source *from, int64_t time);
// About how many things that has to look at, and how many zones are open. Both take memory.
size_t source_backlog(const source *from);
size_t source_open_zones(const source *from);
// Its process in the catalog, which this adds if need be.
uint32_t source_process(source *from);
// Cuts off open spans and frees the source. Its streams must have been closed. Returns its process
// in the catalog, or 0 if it has none.
uint32_t source_finish(source *from, int64_t time);

source_stream *source_open_stream(source *from, const stream_facts *opened);
// Says which zones are open before its first word, in a source that may start early.
void source_inherit_zones(source_stream *stream, const open_zones *open);
void source_read_words(source_stream *stream, const uint64_t *words, size_t count, uint64_t base);
void source_describe_thread(source_stream *stream, thread_details details);
// What the system says of a thread, for as long as the thread itself has not. Either may be empty.
void source_guess_thread(source_stream *stream, const char *name, uint32_t stack_kib);
// Cuts off open zones and frees the stream.
void source_close_stream(source_stream *stream, const stream_ending *ending);

#endif
