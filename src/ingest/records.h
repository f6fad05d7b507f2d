// One record of a stream, as the function that takes its type sees it. records.c has the table of
// the common types, and a feature brings a reader for its own.
#ifndef JUDDER_INGEST_RECORDS_H
#define JUDDER_INGEST_RECORDS_H

#include "ingest/ingest_private.h"

typedef struct {
    ingest_stream *stream; // of the thread
    ingest_stream *zones;  // that has the open zones: the same, or that of the fiber which it runs
    ingest *from;
    record_type type;
    int64_t time;
    uint64_t ticks;
    const uint64_t *payload;
    uint32_t length;
    void *state; // of the feature's reader
} record;

typedef struct {
    void (*take)(const record *event);
    uint32_t length; // the least of its payload
} record_taker;

// How a feature takes the records of one process. Each function may be NULL, and is called only if
// `start` has been. Threads go by their index in the ingest.
typedef struct record_reader {
    record_taker types[RECORD_TYPES];
    const char *name; // of the records of the type RECORD_NAMED that it takes
    // Makes the state, before the first record.
    void *(*start)(trace_writer *writer);
    // The profiler has held a thread up.
    void (*note_pause)(void *state, uint32_t thread, time_range pause);
    // A thread has lost events since a time.
    void (*note_gap)(void *state, uint32_t thread, int64_t since);
    // The program has switched a system off.
    void (*note_switched_off)(void *state, const char *system, int64_t time);
    // Whether it still needs the thread to keep its track, as for a lock that is held.
    bool (*has_open)(const void *state, uint32_t thread);
    // A thread's own stream is about to close.
    void (*note_close)(void *state, ingest_stream *stream, int64_t time);
    // Lets the streams go on that it has held since before that time. It comes before any settling.
    void (*release_streams)(void *state, int64_t time);
    // A thread has logged a message.
    void (*note_message)(void *state, const record *event);
    // Looks through the dictionary, before each settling and before `finish`. A reader that has
    // this is started then, even if it has had no record.
    void (*search_dictionary)(void *state, ingest *from, int64_t time);
    // Writes what happened before a time up to which all threads have been heard.
    void (*settle)(void *state, int64_t time);
    // About how many things the next settling has to look at.
    size_t (*backlog)(const void *state);
    // Writes the rest, cuts off what is open at `time`, and frees the state.
    void (*finish)(void *state, int64_t time);
} record_reader;

// Those of all features. Past the last it gives NULL.
const record_reader *nth_record_reader(size_t index);

// A loop over the readers of an ingest that have started, and have this function.
// NOLINTBEGIN(bugprone-macro-parentheses): `each` is declared here
#define FOR_READERS_WITH(function, each, from)                                                     \
    for (const feature_reading *each = (from)->features.items;                                     \
         each < (from)->features.items + (from)->features.count; each++)                           \
        if (each->state && each->reader->function)
// NOLINTEND(bugprone-macro-parentheses)

static inline ingest_thread *thread_of(const ingest_stream *stream) {
    return &stream->from->threads.items[stream->thread];
}

static inline uint32_t site_in(const record *event, int field) {
    return ingest_site(event->from, (uint32_t)event->payload[field]);
}

static inline uint32_t string_in(const record *event, int field) {
    return ingest_string(event->from, (uint32_t)event->payload[field]);
}

// The text that came before the record.
static inline const char *text_before(const record *event) {
    return writer_text(event->from->writer, event->stream->text.items, event->stream->text.count);
}

// The trace's time for a field that holds a reading of the program's judder_now_ns().
static inline int64_t time_in(const record *event, int field) {
    return timebase_from_monotonic(event->from->time, (int64_t)event->payload[field]);
}

#endif
