// An ingest: one process's events on their way into the trace.
//
// This side knows event words and nothing of how they arrive. Everything that it is given may be
// nonsense, and at worst marks the ingest as broken.
#ifndef JUDDER_INGEST_INGEST_H
#define JUDDER_INGEST_INGEST_H

#include "event/open_zones.h"
#include "ingest/dictionary.h"
#include "ingest/system_usage.h"
#include "ingest/timebase.h"
#include "store/writer.h"

typedef struct {
    process_facts process;
    char host[64];           // empty for this machine
    bool has_past;           // some events are the second halves of what the trace has missed
    bool may_start_early;    // some are from before the start of the trace
    const char *why_dropped; // reads on from "zones were lost"; it has to last
} ingest_facts;

typedef struct ingest ingest;
typedef struct ingest_stream ingest_stream;

ingest *ingest_create(trace_writer *writer, timebase *time, system_usage *systems,
                      const ingest_facts *facts, ingest_dictionary dictionary);
bool ingest_is_broken(const ingest *from);
void ingest_break(ingest *from);
// What the segment's header says went wrong outside any stream.
void ingest_note_trouble(ingest *from, uint32_t trouble, loss_count lost);
// States how far its times may be from those of other machines.
void ingest_state_clock_error(ingest *from, int64_t ns);
// Of the latest event that has been taken. The second takes all that are held first, so it is for
// when no more words come.
uint64_t ingest_ticks_so_far(const ingest *from);
uint64_t ingest_last_ticks(ingest *from);
// Writes the frames and spans before a time up to which every stream has been read.
void ingest_settle(ingest *from, int64_t time);
// About how many things that has to look at, and how many zones are open. Both take memory.
size_t ingest_backlog(const ingest *from);
size_t ingest_open_zones(const ingest *from);
// How many words wait for the next settling, behind switches of fibers.
size_t ingest_held_words(const ingest *from);
// Its process in the catalog, which this adds if need be.
uint32_t ingest_process(ingest *from);
// Cuts off open spans and frees the ingest. Its streams must have been closed. Returns its process
// in the catalog, or 0 if it has none.
uint32_t ingest_finish(ingest *from, int64_t time);

ingest_stream *ingest_open_stream(ingest *from, const stream_facts *opened);
// Says which zones are open before its first word, in an ingest that may start early.
void ingest_inherit_zones(ingest_stream *stream, const open_zones *open);
void ingest_read_words(ingest_stream *stream, const uint64_t *words, size_t count, uint64_t base);
void ingest_describe_thread(ingest_stream *stream, thread_details details);
// What the system says of a thread, for as long as the thread itself has not. Either may be empty.
void ingest_guess_thread(ingest_stream *stream, const char *name, uint32_t stack_kib);
// Cuts off open zones and frees the stream.
void ingest_close_stream(ingest_stream *stream, const stream_ending *ending);

#endif
