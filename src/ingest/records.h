// One record of a stream, as the function that takes its type sees it. records.c has the table.
#ifndef JUDDER_INGEST_RECORDS_H
#define JUDDER_INGEST_RECORDS_H

#include "ingest/ingest_private.h"

typedef struct {
    ingest_stream *stream;
    ingest *from;
    record_type type;
    int64_t time;
    uint64_t ticks;
    const uint64_t *payload;
    uint32_t length;
} record;

static inline ingest_thread *thread_of(const ingest_stream *stream) {
    return &stream->from->threads.items[stream->thread];
}

static inline uint32_t site_in(const record *event, int field) {
    return ingest_site(event->from, (uint32_t)event->payload[field]);
}

static inline uint32_t string_in(const record *event, int field) {
    return ingest_string(event->from, (uint32_t)event->payload[field]);
}

// The trace's time for a field that holds a reading of the program's judder_now_ns().
static inline int64_t time_in(const record *event, int field) {
    return timebase_from_monotonic(event->from->time, (int64_t)event->payload[field]);
}

void take_stack(const record *event); // scripts.c

#endif
