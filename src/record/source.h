// A source: one process's events on their way into the trace.
//
// This side knows event words and nothing of how they arrive. Everything that it is given may be
// nonsense, and at worst marks the source as broken.
#ifndef JUDDER_RECORD_SOURCE_H
#define JUDDER_RECORD_SOURCE_H

#include "event/segment.h"
#include "record/system_roll.h"
#include "record/timebase.h"
#include "store/writer.h"

// Copies entries out of the process's dictionary. Each returns false for an id that has none.
typedef struct {
    bool (*site)(void *context, uint32_t id, site_key *out);
    bool (*string)(void *context, uint32_t id, char out[TEXT_LIMIT], uint32_t *size);
    void *context;
} source_dictionary;

typedef struct {
    uint32_t pid;
    char program[64];
    uint32_t first_thread, inner_cost, outer_cost; // as in the segment's header
    uint64_t first_span;
} source_facts;

// Totals so far.
typedef struct {
    uint64_t zones, events;
} source_loss;

// What a thread may say about itself at any time. The first three are strings of the dictionary.
typedef struct {
    uint32_t name, group, os_name, stack_kib;
} thread_details;

typedef struct source source;
typedef struct source_stream source_stream;

source *source_create(trace_writer *writer, timebase *time, system_roll *systems,
                      const source_facts *facts, source_dictionary dictionary);
bool source_is_broken(const source *from);
void source_break(source *from);
// What the segment's header says went wrong outside any stream.
void source_note_trouble(source *from, uint32_t trouble, source_loss lost);
// Writes the frames and spans before a time up to which every stream has been read.
void source_settle(source *from, int64_t time);
// Cuts off open spans and frees the source. Its streams must have been closed.
void source_finish(source *from, int64_t time);

// Of `opened`, a copy, it reads the fields that never change.
source_stream *source_open_stream(source *from, const segment_stream *opened);
void source_read_words(source_stream *stream, const uint64_t *words, size_t count, uint64_t base);
void source_describe_thread(source_stream *stream, thread_details details);
// What the system says of a thread, for as long as the thread itself has not. Either may be empty.
void source_guess_thread(source_stream *stream, const char *name, uint32_t stack_kib);
// Cuts off open zones and frees the stream. `dropping_since` is 0 unless it ends in a gap.
// `has_exited` is false if only the recording has ended.
void source_close_stream(source_stream *stream, bool has_exited, uint64_t ticks,
                         uint64_t dropping_since, source_loss lost);

#endif
